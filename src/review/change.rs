//! What is reviewed: a diff, and what is known around it.

use std::sync::Arc;

use crate::diff::{Diff, Tree};
use crate::discussion::Discussion;
use crate::report::Gap;
use crate::text::Untrusted;

/// What is to be reviewed.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Change {
    pub diff: Diff,
    /// The files after the change, for related code.
    #[doc(hidden)]
    pub tree: Option<Arc<dyn Tree>>,
    /// The commit that the diff starts from, for the result.
    pub base: Option<Untrusted>,
    /// The commit that the verdict is about, for the result.
    pub head: Option<Untrusted>,
    #[doc(hidden)]
    pub discussion: Discussion,
    /// What the source could not supply.
    #[doc(hidden)]
    pub gaps: Vec<Gap>,
    #[doc(hidden)]
    pub notices: Vec<Untrusted>,
}

impl Change {
    /// A change of which only the diff is known.
    pub fn new(diff: Diff) -> Self {
        Self { diff, ..Self::default() }
    }
}
