//! A change as files, hunks and lines, and the anchors that tie a finding to it.

mod anchor;
mod anchor_cache;
mod compare;
mod complete;
mod content;
mod file;
mod guarded;
mod hunk;
pub mod kind;
mod mode;
mod parse;
mod test_code;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use anchor::Anchor;
pub use anchor::Side;
pub use compare::{Pair, Snapshot, needs_content, pair_moves};
pub use content::{Content, SNIFFED_BYTES};
pub(crate) use file::Body;
pub use file::{FileDiff, Version};
pub use guarded::GuardedTree;
pub(crate) use guarded::is_refused;
pub use hunk::LineKind;
pub(crate) use hunk::{Hunk, Line};
pub use mode::Mode;
pub use parse::DiffError;
pub(crate) use parse::unquote;
pub(crate) use test_code::is_test_code;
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

/// The index of a file section in its [`Diff`].
pub(crate) type FileIndex = usize;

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

    #[doc(hidden)]
    pub fn set_messages(&mut self, messages: Vec<Untrusted>) {
        self.messages = messages;
    }
}

/// Git's test for a binary file, which is enough to leave one out of related code.
fn looks_binary(bytes: &[u8]) -> bool {
    bytes[..bytes.len().min(8000)].contains(&0)
}

/// A diff of a CRLF file that is then saved with CRLF has two CRs, and must read the same.
fn without_line_end(line: &str) -> &str {
    line.trim_end_matches(['\n', '\r'])
}
