//! Reads hunks, and refuses one that is out of order or disagrees with the counts in its header.

use super::DiffError;
use super::input::DiffLines;
use crate::diff::LineKind;
use crate::diff::hunk::Lines;

/// The lines of one side that a hunk has yet to show.
#[derive(Clone, Copy)]
struct HunkRange {
    first: u32,
    count: u32,
}

/// Reads every hunk that stands here. There may be none.
pub(super) fn read(input: &mut DiffLines<'_>) -> Result<Lines, DiffError> {
    let mut lines = Lines::default();
    let mut reached = (0, 0);
    while let Some(header) = input.peek().filter(|line| line.starts_with("@@")) {
        let line = input.number();
        let damaged = |cause| DiffError::Hunk { line, cause };
        if header.starts_with("@@@") {
            return Err(DiffError::Combined { line });
        }
        let (old, new) =
            spans(header).ok_or(damaged("has no header of the form `@@ -1,2 +1,3 @@`"))?;
        if old.first < reached.0 || new.first < reached.1 {
            return Err(damaged("overlaps the one before it, or is out of order"));
        }
        reached = (old.first + old.count, new.first + new.count);
        input.advance();
        lines.start_hunk(old.first, new.first);
        read_body(input, &mut lines, (old.count, new.count), line)?;
        skip_blank_lines_before_hunk(input);
    }
    Ok(lines)
}

fn read_body(
    input: &mut DiffLines<'_>,
    lines: &mut Lines,
    mut left: (u32, u32),
    hunk: usize,
) -> Result<(), DiffError> {
    let damaged = |cause| DiffError::Hunk { line: hunk, cause };
    let mut changes = false;
    while left != (0, 0) {
        let text = input.peek().ok_or(damaged(if left.0 == left.1 {
            "is cut short by the end of the input, perhaps by the loss of its last blank lines"
        } else {
            "is cut short by the end of the input"
        }))?;
        let miscounted = DiffError::Miscounted { line: input.number(), hunk };
        let mut rest = text.chars();
        let kind = match rest.next() {
            Some('+') => LineKind::Added,
            Some('-') => LineKind::Removed,
            // Editors strip the space of an empty context line, and web pages make it unbreakable.
            Some(' ' | '\u{a0}') | None => LineKind::Context,
            _ => return Err(miscounted),
        };
        let old = left.0.checked_sub(u32::from(kind != LineKind::Added));
        let new = left.1.checked_sub(u32::from(kind != LineKind::Removed));
        left = old.zip(new).ok_or(miscounted)?;
        changes |= kind != LineKind::Context;
        lines.push(kind, rest.as_str());
        input.advance();
        // "No newline at end of file", in any language.
        input.take("\\ ");
    }
    if changes { Ok(()) } else { Err(damaged("adds and removes nothing, as in a word diff")) }
}

fn skip_blank_lines_before_hunk(input: &mut DiffLines<'_>) {
    let mut ahead = input.clone();
    while ahead.peek().is_some_and(|line| line.trim().is_empty()) {
        ahead.advance();
    }
    if ahead.peek().is_some_and(|line| line.starts_with("@@")) {
        *input = ahead;
    }
}

fn spans(header: &str) -> Option<(HunkRange, HunkRange)> {
    let mut words = header.strip_prefix("@@")?.split_ascii_whitespace();
    let old = span(words.next()?.strip_prefix('-')?)?;
    let new = span(words.next()?.strip_prefix('+')?)?;
    words.next()?.starts_with("@@").then_some((old, new))
}

fn span(text: &str) -> Option<HunkRange> {
    let (start, count) = text.split_once(',').unwrap_or((text, "1"));
    let (start, count): (u32, u32) = (start.parse().ok()?, count.parse().ok()?);
    // An empty side names the line before the hunk.
    let first = if count == 0 { start.checked_add(1)? } else { start.max(1) };
    first.checked_add(count).map(|_| HunkRange { first, count })
}
