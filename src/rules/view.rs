//! One side of a file as runs of consecutive lines: the whole file where it is at hand, and else
//! each hunk. A rule written against this works on both.

use crate::diff::{FileDiff, LineKind};

pub(super) struct View<'a> {
    blocks: Vec<Block<'a>>,
    whole: bool,
}

pub(super) struct Block<'a> {
    file: &'a FileDiff,
    /// The kind of the changed lines on this side.
    side: LineKind,
    first_number: u32,
    /// Without line ends or a byte order mark.
    pub lines: Vec<&'a str>,
}

impl<'a> View<'a> {
    pub fn after(file: &'a FileDiff) -> Self {
        Self::of(file, LineKind::Added, file.new_text())
    }

    pub fn before(file: &'a FileDiff) -> Self {
        Self::of(file, LineKind::Removed, file.old_text())
    }

    pub fn before_in_hunks(file: &'a FileDiff) -> Self {
        Self::of(file, LineKind::Removed, None)
    }

    fn of(file: &'a FileDiff, side: LineKind, text: Option<&'a str>) -> Self {
        let block = |first_number, mut lines: Vec<&'a str>| {
            if let Some(first) = lines.first_mut().filter(|_| first_number == 1) {
                *first = first.strip_prefix('\u{FEFF}').unwrap_or(first);
            }
            Block { file, side, first_number, lines }
        };
        if let Some(text) = text {
            return Self { blocks: vec![block(1, text.lines().collect())], whole: true };
        }
        let hunks = file.hunks().iter().filter_map(|hunk| {
            let lines = hunk.lines.clone().map(|at| file.line(at));
            let mut lines =
                lines.filter(|l| l.kind == side || l.kind == LineKind::Context).peekable();
            let first =
                lines.peek().map(|l| if side == LineKind::Added { l.new } else { l.old })?;
            Some(block(first, lines.map(|line| line.text.trim_end_matches('\r')).collect()))
        });
        // The one hunk of an added or deleted file is all of it.
        Self { blocks: hunks.collect(), whole: file.before().is_none() || file.after().is_none() }
    }

    pub fn blocks(&self) -> &[Block<'a>] {
        &self.blocks
    }

    pub fn numbered_lines(&self) -> impl Iterator<Item = (u32, &'a str)> {
        self.blocks.iter().flat_map(Block::numbered_lines)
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

impl<'a> Block<'a> {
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
