//! What to write to a pull request. A forge only carries it out.

use super::{Comment, Identity, InlineComment};
use crate::text::{Markdown, Untrusted};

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

impl Plan {
    /// Takes down an earlier verdict where the review of `head` could not start. The state stays.
    pub fn withdrawing(identity: &Identity, comments: &[Comment], head: &Untrusted) -> Self {
        let Some(&summary) = identity.summaries(comments).first() else { return Self::default() };
        let mut text = Markdown::default();
        text.markup("❗ **Quorum:** no verdict on ").code(head);
        text.markup(", because the review is set up wrongly. The job's log says how.\n");
        Self {
            summary: Some(format!("{}\n{}", summary.first_line(), text.as_str())),
            summary_comment: Some(summary.clone()),
            ..Self::default()
        }
    }
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub comment: Comment,
    pub body: String,
    /// Whether to resolve its thread, or to open it again.
    pub resolved: Option<bool>,
}
