//! `/quorum dismiss` and `/quorum accept`. A command takes effect only as a [`Ruling`], which
//! needs the forge's word on its writer's access.

use super::claim::shortened;
use super::identity::{Kind, Marker};
use super::inline::Posted;
use super::prose::own_lines;
use super::sketch::Key;
use super::{Author, Comment, CommentId, is_marked};
use crate::text::Untrusted;

const PREFIX: &str = "/quorum";
const REASON_CHARS: usize = 500;
/// Of one comment.
const MAX_COMMANDS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Command {
    Dismiss { id: String, reason: Untrusted },
    Accept { head: String, reason: Untrusted },
}

/// Why a command has no effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NoAccess,
    Unchecked,
    Edited,
    UnknownVerb,
    NoId,
    NoCommit,
    NoReason,
    OtherCommit,
    UnknownFinding,
    CodeChanged,
    TooMany,
}

impl Refusal {
    pub fn why(self) -> &'static str {
        match self {
            Self::NoAccess => {
                "it takes write access to this repository (on GitLab, the Developer role)"
            }
            Self::Unchecked => "its writer's access could not be checked; run the review again",
            Self::Edited => {
                "its comment was edited, so others may have changed it; post it as a new comment"
            }
            Self::UnknownVerb => "the commands are dismiss ID REASON and accept HEAD_SHA REASON",
            Self::NoId => {
                "dismiss needs the finding's whole id of 32 digits, unless it is a reply to the finding's own comment"
            }
            Self::NoCommit => {
                "accept needs the head commit's whole SHA, since a short one can be forged"
            }
            Self::NoReason => "it needs a reason in your own words, on the same line",
            Self::OtherCommit => "the commit that it names is not the head of this pull request",
            Self::UnknownFinding => "no finding has that id; copy the line from the latest summary",
            Self::CodeChanged => "the code that it dismissed a finding in has changed since",
            Self::TooMany => {
                "quorum remembers at most 50 dismissals; delete the comment of one that is no longer needed"
            }
        }
    }
}

/// A command as someone wrote it.
#[derive(Clone, Debug)]
pub struct Request {
    pub comment: CommentId,
    pub author: Author,
    key: Key,
    names_id: bool,
    command: Result<Command, Refusal>,
}

/// A command after its writer's access was looked up.
#[derive(Clone, Debug)]
pub struct Ruling {
    pub by: Untrusted,
    pub command: Result<Command, Refusal>,
    /// The same in every run, even once the comment that it replies to has another id.
    pub(super) key: Key,
    /// Its own text holds the finding's id, which so cannot change.
    pub(super) names_id: bool,
}

impl Request {
    /// `may_write` is `None` where the forge did not say.
    pub fn rule(self, may_write: Option<bool>) -> Ruling {
        let command = match may_write {
            Some(true) => self.command,
            Some(false) => Err(Refusal::NoAccess),
            None => Err(Refusal::Unchecked),
        };
        Ruling { by: self.author.login, command, key: self.key, names_id: self.names_id }
    }
}

/// Whether a comment speaks to quorum, rightly or wrongly.
pub fn holds_command(body: &str) -> bool {
    command_lines(body).next().is_some()
}

/// The commands of people, in the order of the comments.
pub fn requests(comments: &[Comment]) -> Vec<Request> {
    let mut requests = Vec::new();
    for comment in comments {
        let Some(author) = comment.author.as_ref().filter(|author| !author.bot) else { continue };
        let replied_to = || {
            let parent = comments.iter().find(|parent| Some(parent.id) == comment.reply_to)?;
            Some(Marker::of(Kind::Finding, parent)?.read::<Posted>()?.mark.id)
        };
        for line in command_lines(comment.body.expose()).take(MAX_COMMANDS) {
            let command =
                if comment.edited { Err(Refusal::Edited) } else { parse(line, replied_to) };
            let named = hex(word(word(line).1).0, &[32]).unwrap_or_default();
            let key = Key::of(&match comment.id {
                CommentId::General(number) => format!("general {number} {named}"),
                CommentId::Inline(number) => format!("inline {number} {named}"),
            });
            requests.push(Request {
                comment: comment.id,
                author: author.clone(),
                key,
                names_id: !named.is_empty(),
                command,
            });
        }
    }
    requests
}

/// What follows the prefix, on each line that starts with it.
fn command_lines(body: &str) -> impl Iterator<Item = &str> {
    let body = if is_marked(body) { "" } else { body };
    own_lines(body)
        .map(word)
        .filter(|(first, _)| first.eq_ignore_ascii_case(PREFIX))
        .map(|(_, rest)| rest)
}

fn parse(line: &str, replied_to: impl Fn() -> Option<String>) -> Result<Command, Refusal> {
    let (verb, arguments) = word(line);
    let (target, rest) = word(arguments);
    let reason = |text: &str| match text {
        "" | "REASON" => Err(Refusal::NoReason),
        _ => Ok(shortened(text, REASON_CHARS)),
    };
    match verb.to_ascii_lowercase().as_str() {
        "dismiss" => match hex(target, &[32]) {
            Some(id) => Ok(Command::Dismiss { id, reason: reason(rest)? }),
            None => {
                let id = replied_to().ok_or(Refusal::NoId)?;
                Ok(Command::Dismiss { id, reason: reason(arguments)? })
            }
        },
        "accept" => {
            let head = hex(target, &[40, 64]).ok_or(Refusal::NoCommit)?;
            Ok(Command::Accept { head, reason: reason(rest)? })
        }
        _ => Err(Refusal::UnknownVerb),
    }
}

fn word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

fn hex(word: &str, lengths: &[usize]) -> Option<String> {
    let digits = word.trim_matches(['`', ':', ',']);
    let fits = lengths.contains(&digits.len()) && digits.bytes().all(|b| b.is_ascii_hexdigit());
    fits.then(|| digits.to_ascii_lowercase())
}
