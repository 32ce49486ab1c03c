//! Reads the commands in a pull request's comments, and refuses those that their writer may not give.

use std::collections::{HashMap, HashSet};

use super::fingerprint::Fingerprint;
use super::identity::{Marker, MarkerKind};
use super::prose::{command_lines, first_word};
use super::saved::shortened;
use super::{Author, Comment, CommentId, stored};
use crate::text::Untrusted;

const REASON_CHARS: usize = 500;
/// Of one comment.
const MAX_COMMANDS: usize = 250;
/// Strangers can post commands too, and each new account costs a request.
const MAX_ACCOUNTS: usize = 50;

/// For the id of each account that was looked up, whether it has write access. `None` where the
/// forge did not say.
pub type Access = HashMap<u64, Option<bool>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Dismiss { id: String, reason: Untrusted },
    Dispute { id: String, reason: Untrusted },
    Accept { head: String, reason: Untrusted },
    Review,
    Help,
}

/// Why a command has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoAccess,
    NotTheAuthor,
    Unchecked,
    Edited,
    UnknownVerb,
    NoId,
    NoCommit,
    NoReason,
    OtherCommit,
    UnknownFinding,
    AlreadyDisputed,
    NoRoom,
}

impl Refusal {
    pub fn why(self) -> &'static str {
        match self {
            Self::NoAccess => {
                "it takes write access to this repository (on GitLab, the Developer role)"
            }
            Self::NotTheAuthor => {
                "only the author of this change, or someone with write access, can dispute a finding"
            }
            Self::Unchecked => "its writer's access could not be checked; run the review again",
            Self::Edited => {
                "its comment was edited, so others may have changed it; post it as a new comment"
            }
            Self::UnknownVerb => {
                "the commands are dismiss ID REASON, dispute ID REASON, accept HEAD_SHA REASON, review and help"
            }
            Self::NoId => {
                "it needs the finding's whole id of 32 digits, unless it is a reply to the finding's own comment"
            }
            Self::NoCommit => {
                "accept needs the head commit's whole SHA, since a short one can be forged"
            }
            Self::NoReason => "it needs a reason in your own words, on the same line",
            Self::OtherCommit => "the commit that it names is not the head of this pull request",
            Self::UnknownFinding => "no finding has that id; copy the line from the latest summary",
            Self::AlreadyDisputed => "the panel has already answered a dispute of that finding",
            Self::NoRoom => {
                "quorum has no room to remember another dismissal; delete the comment of one that is no longer needed"
            }
        }
    }
}

/// One command of one comment.
#[derive(Clone, Debug)]
pub struct PostedCommand {
    pub comment: CommentId,
    pub by: Untrusted,
    pub command: Result<Command, Refusal>,
    /// Identifies it in every run, even once the comment that it replies to shows another id.
    pub(super) key: Fingerprint,
    /// Its own text holds the finding's id.
    pub(super) names_id: bool,
}

/// The commands of people, in the order of the comments.
pub fn commands(comments: &[Comment], access: &Access) -> Vec<PostedCommand> {
    let mut posted = Vec::new();
    for comment in comments {
        let Some(author) = comment.author.as_ref().filter(|author| !author.bot) else { continue };
        let replied_to = || {
            let parent = comments.iter().find(|parent| Some(parent.id) == comment.reply_to)?;
            let findings = stored::posted(&Marker::of(MarkerKind::Finding, parent)?)?;
            let first = findings.into_iter().min_by_key(|it| !it.label.is_open())?;
            Some(first.finding.id)
        };
        for line in command_lines(comment.body.expose()).into_iter().take(MAX_COMMANDS) {
            let command =
                if comment.edited { Err(Refusal::Edited) } else { parse(line, replied_to) };
            let (verb, arguments) = first_word(line);
            let named = hex(first_word(arguments).0, &[32]).unwrap_or_default();
            posted.push(PostedCommand {
                comment: comment.id,
                by: author.login.clone(),
                command: authorise(verb, author, access).and(command),
                key: Fingerprint::of(&match comment.id {
                    CommentId::General(number) => format!("general {number} {named}"),
                    CommentId::Inline(number) => format!("inline {number} {named}"),
                }),
                names_id: !named.is_empty(),
            });
        }
    }
    posted
}

/// The writers whose access [`commands`] needs and `known` lacks. The newest come first, so that
/// a crowd cannot shut a maintainer out.
pub fn accounts_to_check<'c>(comments: &'c [Comment], known: &Access) -> Vec<&'c Author> {
    let needs_access = |comment: &'c Comment| {
        let author = comment.author.as_ref().filter(|author| !author.bot)?;
        let lines = command_lines(comment.body.expose());
        let is_open = |line: &&str| authorise(first_word(line).0, author, &Access::new()).is_ok();
        (!lines.iter().all(is_open)).then_some(author)
    };
    let mut seen = HashSet::new();
    let writers = comments.iter().rev().filter_map(needs_access).filter(|it| seen.insert(it.id));
    writers.take(MAX_ACCOUNTS).filter(|author| !known.contains_key(&author.id)).collect()
}

fn authorise(verb: &str, author: &Author, access: &Access) -> Result<(), Refusal> {
    match (verb.to_ascii_lowercase().as_str(), access.get(&author.id).copied().flatten()) {
        ("help", _) | (_, Some(true)) => Ok(()),
        ("dispute", _) if author.is_opener => Ok(()),
        ("dispute", Some(false)) => Err(Refusal::NotTheAuthor),
        (_, Some(false)) => Err(Refusal::NoAccess),
        (_, None) => Err(Refusal::Unchecked),
    }
}

fn parse(line: &str, replied_to: impl Fn() -> Option<String>) -> Result<Command, Refusal> {
    let (verb, arguments) = first_word(line);
    let (target, rest) = first_word(arguments);
    let reason = |text: &str| match text {
        "" | "REASON" => Err(Refusal::NoReason),
        _ => Ok(shortened(text, REASON_CHARS)),
    };
    let id_and_reason = || match hex(target, &[32]) {
        Some(id) => Ok((id, reason(rest)?)),
        None => Ok((replied_to().ok_or(Refusal::NoId)?, reason(arguments)?)),
    };
    match verb.to_ascii_lowercase().as_str() {
        "dismiss" => id_and_reason().map(|(id, reason)| Command::Dismiss { id, reason }),
        "dispute" => id_and_reason().map(|(id, reason)| Command::Dispute { id, reason }),
        "accept" => {
            let head = hex(target, &[40, 64]).ok_or(Refusal::NoCommit)?;
            Ok(Command::Accept { head, reason: reason(rest)? })
        }
        "review" => Ok(Command::Review),
        "help" => Ok(Command::Help),
        _ => Err(Refusal::UnknownVerb),
    }
}

fn hex(word: &str, lengths: &[usize]) -> Option<String> {
    let digits = word.trim_matches(['`', ':', ',']);
    let fits = lengths.contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_hexdigit());
    fits.then(|| digits.to_ascii_lowercase())
}
