//! What to write to a pull request. A forge only carries it out.

use super::identity::MarkerKind;
use super::state::State;
use super::{Comment, Dialect, Head, Identity, InlineComment, PullSnapshot};
use crate::render;
use crate::report::Record;
use crate::text::{Markdown, Untrusted};

/// GitHub refuses a longer body.
pub const MAX_COMMENT_CHARS: usize = 65_536;

/// Left free in the summary, for a line that the forge adds.
const FORGE_CHARS: usize = 100;
const WAITING: &str = "**Quorum:** waiting for the review of the latest commit.\n";
const RETRY: &str = "\n\nAfter a command, retry the job: a note starts no pipeline.\n";
const MERGED: &str = "<!-- quorum:merged -->\n**Quorum:** the summary is in an earlier comment.\n";

#[derive(Clone, Debug, Default)]
pub struct CommentPlan {
    /// The body of the summary, which holds the state. `None` where it would not change.
    pub summary: Option<String>,
    /// The comment to put it in. Without one, it is a new comment.
    pub summary_comment: Option<Comment>,
    pub inline: Vec<InlineComment>,
    /// These wait for the summary, since one may empty a second summary of its state.
    pub edits: Vec<Edit>,
    /// The answer to `/quorum help`, where nothing has answered it yet.
    pub help: Option<String>,
}

impl CommentPlan {
    /// Saves the state in the summary. A run whose head was replaced leaves the text as it is.
    pub(super) fn for_summary(
        identity: &Identity,
        state: &State,
        record: &Record,
        pull: &PullSnapshot<'_>,
    ) -> Self {
        let summaries = identity.summaries(pull.comments);
        let summary = summaries.first().copied();
        let marker = identity.marker(MarkerKind::Summary, state);
        let room = MAX_COMMENT_CHARS.saturating_sub(marker.len() + FORGE_CHARS + RETRY.len());
        let text = if pull.head == Head::Current {
            let text = render::markdown(record, room).finish();
            let needs_retry = pull.dialect == Dialect::GitLab && text.contains("/quorum ");
            if needs_retry { text + RETRY } else { text }
        } else if summary.is_none() && *state == State::default() {
            return Self::default();
        } else {
            summary.map(Comment::text).filter(|text| text.len() <= room).unwrap_or(WAITING.into())
        };
        let body = marker + &text;
        let is_there = summary.is_some_and(|it| it.body.expose().trim_end() == body.trim_end());
        let merged =
            |&it: &&Comment| Edit { comment: it.clone(), body: MERGED.into(), resolved: None };
        Self {
            summary: (!is_there).then_some(body),
            summary_comment: summary.cloned(),
            edits: summaries.iter().skip(1).map(merged).collect(),
            ..Self::default()
        }
    }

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
