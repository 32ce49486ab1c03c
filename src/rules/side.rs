//! One side of a file as runs of consecutive lines: the whole file where it is at hand, and else
//! each hunk. A rule written against this works on both.

use crate::diff::{FileDiff, LineKind};

pub(super) struct FileSide<'a> {
    blocks: Vec<LineRun<'a>>,
    whole: bool,
}

pub(super) struct LineRun<'a> {
    file: &'a FileDiff,
    /// The kind of the changed lines on this side.
    side: LineKind,
    first_number: u32,
    /// The index of its hunk, which is the same on both sides.
    pub hunk: usize,
    /// Without line ends or a byte order mark.
    pub lines: Vec<&'a str>,
}

impl<'a> FileSide<'a> {
    pub fn after(file: &'a FileDiff) -> Self {
        Self::of(file, LineKind::Added, file.new_text())
    }

    pub fn before(file: &'a FileDiff) -> Self {
        Self::of(file, LineKind::Removed, file.old_text())
    }

    fn of(file: &'a FileDiff, side: LineKind, text: Option<&'a str>) -> Self {
        let block = |hunk, first_number, mut lines: Vec<&'a str>| {
            if let Some(first) = lines.first_mut().filter(|_| first_number == 1) {
                *first = first.strip_prefix('\u{FEFF}').unwrap_or(first);
            }
            LineRun { file, side, first_number, hunk, lines }
        };
        if let Some(text) = text {
            return Self { blocks: vec![block(0, 1, text.lines().collect())], whole: true };
        }
        let hunks = file.hunks().iter().enumerate().filter_map(|(index, hunk)| {
            let lines = hunk.lines.clone().map(|at| file.line(at));
            let mut lines =
                lines.filter(|l| l.kind == side || l.kind == LineKind::Context).peekable();
            let first =
                lines.peek().map(|l| if side == LineKind::Added { l.new } else { l.old })?;
            Some(block(index, first, lines.map(|line| line.text.trim_end_matches('\r')).collect()))
        });
        // The one hunk of an added or deleted file is all of it.
        Self { blocks: hunks.collect(), whole: file.before().is_none() || file.after().is_none() }
    }

    pub fn is_whole(&self) -> bool {
        self.whole
    }

    pub fn blocks(&self) -> &[LineRun<'a>] {
        &self.blocks
    }

    pub fn numbered_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        self.blocks.iter().flat_map(LineRun::numbered_lines)
    }

    /// The whole text with `\n` line ends, if every line is at hand.
    pub fn whole_text(&self) -> Option<String> {
        match self.blocks.as_slice() {
            [] if self.whole => Some(String::new()),
            [block] if self.whole => Some(block.lines.join("\n") + "\n"),
            _ => None,
        }
    }
}

impl<'a> LineRun<'a> {
    pub fn numbered_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        self.lines.iter().enumerate().map(|(index, &line)| (self.number(index), line))
    }

    /// The number in the file of the line at `index`.
    pub fn number(&self, index: usize) -> u32 {
        self.first_number.saturating_add(u32::try_from(index).unwrap_or(u32::MAX))
    }

    /// The position among the hunks of the line at `index`, if a hunk shows it.
    pub fn position(&self, index: usize) -> Option<usize> {
        match self.side {
            LineKind::Added => self.file.position_of_new(self.number(index)),
            _ => self.file.position_of_old(self.number(index)),
        }
    }

    /// The position of the line at `index`, if the change added it.
    pub fn added(&self, index: usize) -> Option<usize> {
        self.position(index).filter(|&at| self.file.line(at).kind == LineKind::Added)
    }
}
