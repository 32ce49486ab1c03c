//! One changed file: its two versions and its lines.

use std::fmt;

use super::anchor_cache::AnchorCache;
use super::hunk::{Hunk, Line, LineKind, Lines};
use super::{Mode, kind};
use crate::text::Untrusted;

/// A file on one side of the change.
#[derive(Clone, Debug, Default)]
pub struct Version {
    /// From the repository's root. Empty for bare hunks.
    pub path: Untrusted,
    pub mode: Mode,
    /// The full id of the blob, where the source gives one.
    pub blob: Option<String>,
    /// The whole text with its own line ends, where it is at hand.
    pub text: Option<Untrusted>,
    /// It is compiled code, or other binary content that can run.
    pub is_binary_code: bool,
}

/// What there is to read in a file's section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    Text,
    /// Binary data, or any deleted binary file.
    Binary,
    /// A pure rename, a mode change, an empty file, or deleted data whose lines are left out.
    NoContent,
    /// It should be read, but its bytes are not at hand or are binary code, as this says.
    Unreadable(Untrusted),
    /// It lies past a stated limit, which this names.
    TooLarge(Untrusted),
}

/// One file's section of a diff. Lines are addressed by their position among all its hunks.
#[derive(Clone)]
pub struct FileDiff {
    old: Option<Version>,
    new: Option<Version>,
    path: Untrusted,
    body: Body,
    lines: Lines,
    /// The earlier path still exists.
    pub(super) copied: bool,
    pub(super) anchor_cache: AnchorCache,
}

impl FileDiff {
    pub(super) fn new(
        old: Option<Version>,
        new: Option<Version>,
        body: Body,
        lines: Lines,
    ) -> Self {
        let path = new.as_ref().or(old.as_ref()).map(|v| v.path.clone()).unwrap_or_default();
        let lines = lines.shrunk();
        Self { old, new, path, body, lines, copied: false, anchor_cache: AnchorCache::default() }
    }

    pub(super) fn set_body(&mut self, body: Body, lines: Lines) {
        (self.body, self.lines, self.anchor_cache) = (body, lines.shrunk(), AnchorCache::default());
    }

    pub(super) fn set_texts(&mut self, old: Option<Untrusted>, new: Option<Untrusted>) {
        for (version, text) in [(&mut self.old, old), (&mut self.new, new)] {
            if let Some(version) = version {
                version.text = text;
            }
        }
    }

    /// The path after the change, or before it for a deleted file.
    pub fn path(&self) -> &Untrusted {
        &self.path
    }

    /// `None` for an added file.
    pub fn before(&self) -> Option<&Version> {
        self.old.as_ref()
    }

    /// `None` for a deleted file.
    pub fn after(&self) -> Option<&Version> {
        self.new.as_ref()
    }

    /// The whole text before the change, where it is at hand.
    pub(crate) fn old_text(&self) -> Option<&str> {
        Some(self.old.as_ref()?.text.as_ref()?.expose())
    }

    /// The whole text after the change, where it is at hand.
    pub fn new_text(&self) -> Option<&str> {
        Some(self.new.as_ref()?.text.as_ref()?.expose())
    }

    /// The earlier path of a renamed or copied file.
    pub(crate) fn renamed_from(&self) -> Option<&Untrusted> {
        self.old.as_ref().map(|old| &old.path).filter(|&old| *old != self.path)
    }

    /// Whether the change adds or edits binary code. That is a gap unless the file is excluded.
    pub(crate) fn adds_binary_code(&self) -> bool {
        self.new.as_ref().is_some_and(|new| new.is_binary_code)
    }

    /// Whether a rename makes the file run while its unchanged lines stay unseen. Only a plain
    /// diff leaves it so: a comparison of blobs decides for itself what to read as new.
    pub(crate) fn is_renamed_to_run(&self) -> bool {
        let is_compared = self.new.as_ref().is_some_and(|new| new.blob.is_some());
        !is_compared && self.renamed_from().is_some() && self.starts_to_run()
    }

    fn starts_to_run(&self) -> bool {
        self.old.as_ref().zip(self.new.as_ref()).is_some_and(|(old, new)| {
            kind::starts_to_run((old.path.expose(), old.mode), (new.path.expose(), new.mode))
        })
    }

    pub fn body(&self) -> &Body {
        &self.body
    }

    pub fn hunks(&self) -> &[Hunk] {
        self.lines.hunks()
    }

    /// The hunk that holds the line at this position.
    pub(crate) fn hunk_at(&self, at: usize) -> &Hunk {
        &self.hunks()[self.hunks().partition_point(|hunk| hunk.lines.end <= at)]
    }

    pub(crate) fn line_count(&self) -> usize {
        self.lines.len()
    }

    pub fn line(&self, at: usize) -> Line<'_> {
        self.lines.get(at)
    }

    /// The line above a changed one in its own version of the file. Empty where no hunk shows it.
    pub(crate) fn text_above(&self, at: usize) -> &str {
        let side = self.line(at).kind;
        let mut above = (self.hunk_at(at).lines.start..at).rev().map(|at| self.line(at));
        above.find(|line| [side, LineKind::Context].contains(&line.kind)).map_or("", |it| it.text)
    }

    /// Every line of every hunk, with its position.
    pub fn lines(&self) -> impl DoubleEndedIterator<Item = (usize, Line<'_>)> + Clone {
        (0..self.line_count()).map(|at| (at, self.line(at)))
    }

    pub fn added(&self) -> impl Iterator<Item = (usize, Line<'_>)> + Clone {
        self.lines().filter(|(_, line)| line.kind == LineKind::Added)
    }

    pub fn removed(&self) -> impl Iterator<Item = (usize, Line<'_>)> + Clone {
        self.lines().filter(|(_, line)| line.kind == LineKind::Removed)
    }

    /// The position of a new-file line, if a hunk shows it.
    pub fn position_of_new(&self, number: u32) -> Option<usize> {
        self.lines.position_of_new(number)
    }

    /// The position of an old-file line, if a hunk shows it.
    pub fn position_of_old(&self, number: u32) -> Option<usize> {
        self.lines.position_of_old(number)
    }
}

impl fmt::Debug for FileDiff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "FileDiff({:?}, {} lines)", self.body, self.line_count())
    }
}
