//! One side of a hunk as a text of its own.

use super::Language;
use super::lexer::{self, Span, Start};
use super::style::Style;
use crate::diff::{FileDiff, Hunk, Line, LineKind, Side};

pub struct Fragment {
    /// Every line ends in `\n`.
    pub text: String,
    /// The position in the file's hunks of each line of the text.
    pub positions: Vec<usize>,
    start: Start,
}

impl Fragment {
    pub fn new(file: &FileDiff, hunk: &Hunk, side: Side) -> Self {
        let shown = |&at: &usize| number_on(side, file.line(at)).is_some();
        let positions: Vec<_> = hunk.lines.clone().filter(shown).collect();
        let text = positions.iter().flat_map(|&at| [file.line(at).text, "\n"]).collect();
        let first = positions.first().and_then(|&at| number_on(side, file.line(at)));
        let start = if first.is_some_and(|line| line > 1) { Start::Middle } else { Start::Top };
        Self { text, positions, start }
    }

    pub(super) fn spans(&self, style: Style) -> Vec<Span> {
        lexer::spans(style, &self.text, self.start)
    }

    /// Repairs the text for a parser, and keeps every offset. The tail of a comment or string that
    /// opened above and unmatched closing brackets become spaces; open brackets are closed at the end.
    pub fn mended(&self, language: Language) -> String {
        let spans = self.spans(Style::of(Some(language), ""));
        let mut spans = spans.iter().peekable();
        let mut mended = String::with_capacity(self.text.len());
        let mut closers = Vec::new();
        for (at, c) in self.text.char_indices() {
            while spans.next_if(|span| span.bytes.end <= at).is_some() {}
            let span = spans.peek().filter(|span| span.bytes.contains(&at));
            let keep = match (span, c) {
                (Some(span), _) => span.bytes.start > 0 || self.start == Start::Top || c == '\n',
                (None, '(' | '[' | '{') => {
                    closers.push(c);
                    true
                }
                (None, ')' | ']' | '}') => closers.pop().is_some(),
                _ => true,
            };
            match keep {
                true => mended.push(c),
                false => mended.extend(std::iter::repeat_n(' ', c.len_utf8())),
            }
        }
        mended.extend(closers.iter().rev().map(|open| match open {
            '(' => ')',
            '[' => ']',
            _ => '}',
        }));
        mended
    }
}

/// The line's number on this side, if it stands there.
pub fn number_on(side: Side, line: Line<'_>) -> Option<u32> {
    match (side, line.kind) {
        (Side::New, LineKind::Removed) | (Side::Old, LineKind::Added) => None,
        (Side::New, _) => Some(line.new),
        (Side::Old, _) => Some(line.old),
    }
}
