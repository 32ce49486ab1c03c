//! What the anchors of one file share, which the file keeps once it is worked out.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use super::LineKind;
use crate::text::Untrusted;

/// What is worked out once for all anchors in a file.
#[derive(Clone, Default)]
pub(super) struct AnchorCache {
    pub occurrences: OnceLock<Vec<u32>>,
    pub long: OnceLock<Arc<Mutex<ByPosition>>>,
}

pub(super) type ByPosition = HashMap<usize, Arc<Surroundings>>;

/// A line and its neighbours, unmasked and uncut. A whole file has none.
#[derive(Debug, Default)]
pub(super) struct Surroundings {
    pub fingerprint: [u8; 32],
    pub lines: Vec<(LineKind, Untrusted)>,
    pub cited: usize,
}
