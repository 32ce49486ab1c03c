//! What is reviewed: a diff, and what is known around it.

use std::sync::Arc;

use crate::diff::{Diff, Tree};
use crate::discussion::Discussion;
use crate::report::Gap;
use crate::text::{Globs, Untrusted};

/// What is to be reviewed.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Change {
    /// The changed files and lines.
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

    /// Adds the files after the change, as `--tree` does. The rules then read each changed file
    /// whole, and the models get related code. A file that is missing or disagrees with the diff is
    /// read from the diff alone, and the result has a notice about it.
    pub async fn with_tree(mut self, tree: Arc<dyn Tree>) -> Self {
        self.set_tree(tree, &Globs::default()).await;
        self
    }

    /// Like [`Change::with_tree`], under the config's `exclude`.
    #[doc(hidden)]
    pub async fn set_tree(&mut self, tree: Arc<dyn Tree>, exclude: &Globs) {
        self.notices.extend(self.diff.complete_from(&*tree, exclude).await);
        self.tree = Some(tree);
    }
}
