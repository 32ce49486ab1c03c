//! What a step is given beside the state and the report.

use std::collections::HashSet;

use super::code::{CodeIndex, Position};
use super::fingerprint::Fingerprint;
use super::{Access, Comment, Dialect};
use crate::diff::kind;
use crate::review::Settings;

/// Whether the reviewed commit is still the pull request's head. If it is not known to be, the
/// state is saved and no finding is posted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Current,
    Replaced,
    Unknown,
}

/// The pull request as it stands when the review has ended.
pub struct PullSnapshot<'a> {
    pub comments: &'a [Comment],
    pub access: &'a Access,
    pub head: Head,
    pub dialect: Dialect,
}

/// The change, and what it is reviewed with.
pub(super) struct StepContext<'a> {
    pub code: CodeIndex<'a>,
    pub settings: &'a Settings,
    /// The source left out some of the change, so code that seems gone may be there.
    pub is_partial: bool,
    /// A later command was not known to this review's voters.
    pub commands_at_start: HashSet<Fingerprint>,
}

impl StepContext<'_> {
    /// Whether the config keeps the file at this position from the models.
    pub fn is_excluded(&self, position: Option<Position>) -> bool {
        let path = position.map(|it| self.code.diff.files()[it.file].path().expose());
        path.is_some_and(|path| kind::is_excluded(&self.settings.exclude, path))
    }
}
