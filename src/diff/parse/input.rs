//! The input as numbered lines, without line ends or colour.

use std::borrow::Cow;

use crate::diff::without_line_end;

#[derive(Clone)]
pub(super) struct DiffLines<'a> {
    rest: &'a str,
    current: Option<&'a str>,
    number: usize,
}

impl<'a> DiffLines<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut input = Self { rest: text, current: None, number: 0 };
        input.advance();
        input
    }

    pub fn peek(&self) -> Option<&'a str> {
        self.current
    }

    /// The line `ahead` lines after the current one.
    pub fn look(&self, ahead: usize) -> &'a str {
        let mut input = self.clone();
        (0..ahead).for_each(|_| input.advance());
        input.current.unwrap_or_default()
    }

    /// The number of the current line, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    pub fn advance(&mut self) {
        let end = memchr::memchr(b'\n', self.rest.as_bytes()).map_or(self.rest.len(), |at| at + 1);
        let (line, rest) = self.rest.split_at(end);
        self.current = (!line.is_empty()).then(|| without_line_end(line));
        self.rest = rest;
        self.number += 1;
    }

    /// Drops a byte order mark from the start of the current line, if it has one.
    pub fn skip_byte_order_mark(&mut self) -> bool {
        let rest = self.current.and_then(|line| line.strip_prefix('\u{feff}'));
        self.current = rest.or(self.current);
        rest.is_some()
    }

    /// Takes the current line if it has this prefix, and gives the rest of it.
    pub fn take(&mut self, prefix: &str) -> Option<&'a str> {
        let rest = self.current?.strip_prefix(prefix)?;
        self.advance();
        Some(rest)
    }
}

/// Removes colour codes from a coloured diff. In a plain one they are the author's, and stay.
pub(super) fn uncoloured(text: Cow<'_, str>) -> Cow<'_, str> {
    let plain_header = |line: &str| line.starts_with("@@ -") || line.starts_with("diff --git ");
    if !text.contains('\x1b') || text.lines().any(plain_header) {
        return text;
    }
    let mut pieces = text.split('\x1b');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let after_code = piece.strip_prefix('[').and_then(|code| {
            code.trim_start_matches(|c: char| c.is_ascii_digit() || c == ';').strip_prefix('m')
        });
        plain.extend(after_code.map_or(["\x1b", piece], |rest| ["", rest]));
    }
    plain.into()
}
