//! Comments as a forge reports them, and as quorum asks for them to be posted.

use crate::text::Untrusted;

/// How a forge differs in what it accepts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    GitHub,
    GitLab,
}

/// GitHub numbers the two kinds of comment apart, so a number alone names none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum CommentId {
    /// In the pull request's conversation.
    General(u64),
    /// On a line of the diff, or a reply to such a comment.
    Inline(u64),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Author {
    pub id: u64,
    pub login: Untrusted,
    /// The forge says that this account is a program.
    pub bot: bool,
    /// It is the account that quorum's token writes as.
    pub own: bool,
    /// It opened the pull request.
    pub is_opener: bool,
}

/// A comment that is already there.
#[derive(Clone, Debug)]
pub struct Comment {
    pub id: CommentId,
    /// The first comment of the thread that this one answers.
    pub reply_to: Option<CommentId>,
    /// `None` for a deleted account.
    pub author: Option<Author>,
    pub body: Untrusted,
    /// Its text is known to have been changed. Others can edit a comment, so it is no command.
    pub edited: bool,
}

/// A comment to post on a line that the diff shows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlineComment {
    pub path: Untrusted,
    /// The path before the change. The same as `path` unless the file was renamed.
    pub old_path: Untrusted,
    /// `None` for an added line.
    pub old_line: Option<u32>,
    /// `None` for a removed line, which is on GitHub's `LEFT`.
    pub new_line: Option<u32>,
    /// The first of several new lines that a suggestion replaces. Only for GitHub.
    pub start_line: Option<u32>,
    pub body: String,
}

impl Comment {
    /// Whether this is quorum's own posting of `body`, which a write with no answer may have left.
    pub fn is_posting_of(&self, body: &str) -> bool {
        self.is_own() && body.lines().next() == Some(self.first_line())
    }

    pub(super) fn is_own(&self) -> bool {
        self.author.as_ref().is_some_and(|author| author.own)
    }

    pub(super) fn first_line(&self) -> &str {
        self.body.expose().lines().next().unwrap_or_default().trim_end()
    }

    /// The text below the marker, to be posted again. Whoever may edit the comment could have
    /// added a line that GitLab would then run with quorum's token.
    pub(super) fn text(&self) -> String {
        let body = self.body.expose().replace('\r', "");
        let lines = body.lines().skip(1).filter(|line| !line.trim_start().starts_with('/'));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}
