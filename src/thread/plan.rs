//! What to write to a pull request. A forge only carries it out.

use super::{Comment, InlineComment};

/// GitHub refuses a longer body.
pub const MAX_COMMENT_CHARS: usize = 65_536;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// The body of the summary, which holds the state. `None` where it would not change.
    pub summary: Option<String>,
    /// The comment to put it in. Without one, it is a new comment.
    pub summary_comment: Option<Comment>,
    pub inline: Vec<InlineComment>,
    /// These wait for the summary, since one may empty a second summary of its state.
    pub edits: Vec<Edit>,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub comment: Comment,
    pub body: String,
    /// Whether to resolve its thread, or to open it again.
    pub resolved: Option<bool>,
}
