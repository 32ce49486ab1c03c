//! What earlier reviews of a pull request hand to this one.

use std::collections::HashSet;

use super::Candidate;
use crate::diff::FileIndex;
use crate::text::Untrusted;

/// What earlier reviews of the same pull request hand to this one. Each entry names its profile.
#[derive(Clone, Debug, Default)]
pub struct Earlier {
    /// Files that are unchanged since a complete review, and are not sent again.
    pub carried: HashSet<(Untrusted, FileIndex)>,
    /// Open claims whose code has moved. They go to the panel again, beyond `maxFindings`.
    pub claims: Vec<(Untrusted, Candidate)>,
}
