//! The answer to a command as soon as it is posted, before any review has run.

use super::identity::{Kind, Marker};
use super::state::State;
use super::{Command, Comment, CommentId, Refusal, Ruling};
use crate::text::Markdown;

/// A stranger can make quorum reply, so it stops at this many on one pull request.
const MAX_REPLIES: usize = 20;
const REPLY: &str = "quorum:refusal";

/// Whether a command can have an effect on the pull request as it stands at `head`.
pub fn check_now(ruling: &Ruling, comments: &[Comment], head: &str) -> Result<(), Refusal> {
    match ruling.command.as_ref().map_err(|&refusal| refusal)? {
        Command::Accept { head: named, .. } if !named.eq_ignore_ascii_case(head) => {
            Err(Refusal::OtherCommit)
        }
        Command::Dismiss { id, .. } if !may_be_known(id, comments) => Err(Refusal::UnknownFinding),
        _ => Ok(()),
    }
}

/// The comment that explains why. `None` if quorum has said it, or has said enough.
pub fn refusal_reply(
    to: CommentId,
    refused: &[(&Ruling, Refusal)],
    comments: &[Comment],
) -> Option<String> {
    let (kind, number) = match to {
        CommentId::General(number) => (0, number),
        CommentId::Inline(number) => (1, number),
    };
    let mut reply = Markdown::default();
    reply.comment(REPLY, &[[kind].as_slice(), &number.to_be_bytes()].concat());
    for (ruling, refusal) in refused {
        reply.markup("**Quorum refused a command** from ").code(&ruling.by);
        reply.markup(": ").markup(refusal.why()).markup(".\n\n");
    }
    let earlier =
        comments.iter().filter(|comment| comment.is_own() && comment.first_line().contains(REPLY));
    let is_due = !refused.is_empty()
        && earlier.clone().count() < MAX_REPLIES
        && !earlier.clone().any(|comment| comment.is_posting_of(reply.as_str()));
    is_due.then(|| reply.finish())
}

/// The job that answers is not the one that reviews, so the findings of every job count.
fn may_be_known(id: &str, comments: &[Comment]) -> bool {
    let states: Vec<_> =
        comments.iter().filter_map(|comment| Marker::of(Kind::Summary, comment)).collect();
    states.is_empty()
        || states.iter().filter_map(Marker::read::<State>).any(|state| state.mark(id).is_some())
        || comments.iter().any(|comment| comment.is_own() && comment.body.expose().contains(id))
}
