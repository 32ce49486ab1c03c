//! The answer to a command as soon as it is posted, before any review has run.

use super::identity::{Marker, MarkerKind};
use super::state::State;
use super::{Access, Command, Comment, CommentId, PostedCommand, Refusal, commands, stored};
use crate::text::Markdown;

/// A stranger can make quorum reply, so it stops at this many on one pull request.
const MAX_REFUSAL_REPLIES: usize = 20;
const REFUSAL_MARKER: &str = "quorum:refusal";
const HELP: &str = "<!-- quorum:help -->
**Quorum's commands.** Start a line of a comment with one. In a reply to a finding's own comment, leave the id out.

| Command | Who | Effect |
|---|---|---|
| `/quorum dispute ID REASON` | The author, or write access | The panel answers your argument, once for each finding. That changes no verdict |
| `/quorum dismiss ID REASON` | Write access | Sets one finding aside |
| `/quorum accept HEAD_SHA REASON` | Write access | Waives what was left unreviewed in one commit |
| `/quorum review` | Write access | Reads everything again, with a fresh token budget |
| `/quorum help` | Anyone | This list |
";

/// What a new comment calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    NoCommand,
    Help,
    Refused(Refusal),
    /// It holds a command that a new run of the review will apply.
    Granted,
}

/// Checks the commands of one comment against the pull request at `head`. Also gives the replies
/// to post, which leave out what quorum has said before.
pub fn answer(
    to: CommentId,
    comments: &[Comment],
    access: &Access,
    head: &str,
) -> (Answer, Vec<String>) {
    let mut posted = commands(comments, access);
    posted.retain(|it| it.comment == to);
    // The job that answers is not the one that reviews, so the state of every job counts.
    let markers = comments.iter().filter_map(|comment| Marker::of(MarkerKind::Summary, comment));
    let states: Vec<_> = markers.filter_map(|marker| stored::state(&marker)).collect();
    let (mut refused, mut granted) = (Vec::new(), false);
    for it in &posted {
        match check(it, &states, comments, head) {
            Ok(()) => granted |= it.command != Ok(Command::Help),
            Err(refusal) => refused.push((it, refusal)),
        }
    }
    refused.dedup_by_key(|(_, refusal)| *refusal);
    let answer = match refused.first() {
        _ if granted => Answer::Granted,
        Some(&(_, refusal)) => Answer::Refused(refusal),
        None if posted.is_empty() => Answer::NoCommand,
        None => Answer::Help,
    };
    let replies = help(&posted, comments).into_iter().chain(refusal_reply(to, &refused, comments));
    (answer, replies.collect())
}

/// The list of commands, if someone asks for it and it has not been posted.
pub(super) fn help(posted: &[PostedCommand], comments: &[Comment]) -> Option<String> {
    let is_due = posted.iter().any(|it| it.command == Ok(Command::Help))
        && !comments.iter().any(|comment| comment.is_posting_of(HELP));
    is_due.then(|| HELP.to_owned())
}

fn check(
    posted: &PostedCommand,
    states: &[State],
    comments: &[Comment],
    head: &str,
) -> Result<(), Refusal> {
    let may_be_known = |id: &str| {
        states.is_empty()
            || states.iter().any(|state| state.finding(id).is_some())
            || comments.iter().any(|it| it.is_own() && it.body.expose().contains(id))
    };
    let mut disputes = states.iter().flat_map(|state| &state.disputes);
    match posted.command.as_ref().map_err(|&refusal| refusal)? {
        Command::Accept { head: named, .. } if !named.eq_ignore_ascii_case(head) => {
            Err(Refusal::OtherCommit)
        }
        Command::Dismiss { id, .. } | Command::Dispute { id, .. } if !may_be_known(id) => {
            Err(Refusal::UnknownFinding)
        }
        Command::Dispute { id, .. }
            if disputes.any(|it| it.finding.id == *id && it.command != posted.key) =>
        {
            Err(Refusal::AlreadyDisputed)
        }
        _ => Ok(()),
    }
}

fn refusal_reply(
    to: CommentId,
    refused: &[(&PostedCommand, Refusal)],
    comments: &[Comment],
) -> Option<String> {
    let (kind, number) = match to {
        CommentId::General(number) => (0, number),
        CommentId::Inline(number) => (1, number),
    };
    let mut reply = Markdown::default();
    reply.comment(REFUSAL_MARKER, &[[kind].as_slice(), &number.to_be_bytes()].concat());
    for (posted, refusal) in refused {
        reply.markup("**Quorum refused a command** from ").code(&posted.by);
        reply.markup(": ").markup(refusal.why()).markup(".\n\n");
    }
    let earlier =
        comments.iter().filter(|it| it.is_own() && it.first_line().contains(REFUSAL_MARKER));
    let is_due = !refused.is_empty()
        && earlier.clone().count() < MAX_REFUSAL_REPLIES
        && !earlier.clone().any(|comment| comment.is_posting_of(reply.as_str()));
    is_due.then(|| reply.finish())
}
