//! The hunks of a file, and their numbered lines.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    Context,
    Added,
    Removed,
}

impl LineKind {
    pub fn sign(self) -> char {
        match self {
            Self::Context => ' ',
            Self::Added => '+',
            Self::Removed => '-',
        }
    }
}

/// A line of a hunk, without its sign or line end.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub kind: LineKind,
    /// The number in the old file. An added line has that of the next old line.
    pub old: u32,
    /// The number in the new file. A removed line has that of the next new line.
    pub new: u32,
    pub text: &'a str,
}

/// A run of lines, as positions among all the lines of its file's hunks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hunk {
    pub lines: Range<usize>,
}

/// The lines of one file's hunks in one buffer, since a change can have millions.
#[derive(Clone, Default)]
pub struct Lines {
    text: String,
    rows: Vec<StoredLine>,
    hunks: Vec<Hunk>,
    next: (u32, u32),
}

#[derive(Clone, Copy)]
struct StoredLine {
    kind: LineKind,
    old: u32,
    new: u32,
    end: u32,
}

impl Lines {
    /// Starts a hunk whose first old and new lines have these numbers.
    pub fn start_hunk(&mut self, old: u32, new: u32) {
        self.next = (old, new);
        self.hunks.push(Hunk { lines: self.rows.len()..self.rows.len() });
    }

    pub fn push(&mut self, kind: LineKind, text: &str) {
        let (old, new) = self.next;
        self.text.push_str(text);
        let end = u32::try_from(self.text.len()).expect("a diff is capped far below 4 GiB");
        self.rows.push(StoredLine { kind, old, new, end });
        self.next = (
            old.saturating_add(u32::from(kind != LineKind::Added)),
            new.saturating_add(u32::from(kind != LineKind::Removed)),
        );
        if let Some(hunk) = self.hunks.last_mut() {
            hunk.lines.end = self.rows.len();
        }
    }

    /// Gives back the room that growing left spare, which for millions of lines is tens of megabytes.
    pub(super) fn shrunk(mut self) -> Self {
        self.text.shrink_to_fit();
        self.rows.shrink_to_fit();
        self
    }

    pub(super) fn get(&self, at: usize) -> Line<'_> {
        let StoredLine { kind, old, new, end } = self.rows[at];
        let start = at.checked_sub(1).map_or(0, |before| self.rows[before].end);
        Line { kind, old, new, text: &self.text[start as usize..end as usize] }
    }

    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// The old and new numbers of the line after the last one.
    pub(super) fn next_numbers(&self) -> (u32, u32) {
        self.next
    }

    pub(super) fn hunks(&self) -> &[Hunk] {
        &self.hunks
    }

    /// The position of the new-file line with this number. Hunks must be in order.
    pub(super) fn position_of_new(&self, number: u32) -> Option<usize> {
        let at = self.rows.partition_point(|row| row.new <= number).checked_sub(1)?;
        let row = self.rows[at];
        (row.new == number && row.kind != LineKind::Removed).then_some(at)
    }

    /// The position of the old-file line with this number. Hunks must be in order.
    pub(super) fn position_of_old(&self, number: u32) -> Option<usize> {
        let at = self.rows.partition_point(|row| row.old <= number).checked_sub(1)?;
        let row = self.rows[at];
        (row.old == number && row.kind != LineKind::Added).then_some(at)
    }
}
