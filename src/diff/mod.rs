//! A change as files, hunks and lines, and the anchors that tie a finding to it.

mod anchor;
mod file;
mod hunk;
mod tree;

pub use anchor::{Anchor, Side};
pub use file::{Body, FileDiff, Mode, Version};
pub use hunk::{Hunk, Line, LineKind};
pub use tree::{Tree, TreeError};

use crate::text::Untrusted;

/// The most diff that one review reads.
pub const MAX_DIFF_BYTES: usize = 16 << 20;

/// The files of a change, in the order of their sections. A series can name a path twice.
#[derive(Clone, Debug, Default)]
pub struct Diff {
    files: Vec<FileDiff>,
    messages: Vec<Untrusted>,
}

/// The place of a file section in its [`Diff`].
pub type FileIndex = usize;

impl Diff {
    #[doc(hidden)]
    pub fn new(files: Vec<FileDiff>, messages: Vec<Untrusted>) -> Self {
        Self { files, messages }
    }

    #[doc(hidden)]
    pub fn files(&self) -> &[FileDiff] {
        &self.files
    }

    /// Commit messages, and any other text around the patches.
    #[doc(hidden)]
    pub fn messages(&self) -> &[Untrusted] {
        &self.messages
    }
}
