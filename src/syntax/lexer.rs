//! Finds comments and strings where there is no tree: in a hunk, or in a language with no grammar.
//! It takes linear time, and guesses where it must.

use std::ops::Range;

use super::style::{Layout, Style};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SpanKind {
    /// A comment or a docstring.
    Comment,
    /// A string or character literal.
    Text,
}

/// Spans are in order and never overlap.
#[derive(Clone)]
pub struct Span {
    pub kind: SpanKind,
    pub bytes: Range<usize>,
}

/// Where a text starts in its file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Top,
    /// Perhaps inside a comment or a string.
    Middle,
}

pub fn spans(style: Style, text: &str, start: Start) -> Vec<Span> {
    let mut spans = Vec::new();
    if start == Start::Middle {
        spans.extend(open_comment(style, text).or_else(|| open_string(style, text)));
    }
    let mut at = spans.last().map_or(0, |span: &Span| span.bytes.end);
    let mut depth = 0_usize;
    // A quote that found no partner before this byte need not be looked for again.
    let mut unpaired_until = [0; 2];
    while let Some(c) = text[at..].chars().next() {
        let mut found = None;
        if c.is_ascii_punctuation() {
            found = comment(style, text, at).or_else(|| long_string(style, text, at, depth));
        }
        match c {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            '\'' if style.lifetimes && !is_character(&text[at + 1..]) => {}
            '"' | '\'' if found.is_none() && at >= unpaired_until[usize::from(c == '"')] => {
                match short_string(text, at) {
                    Ok(end) => found = Some(Span { kind: SpanKind::Text, bytes: at..end }),
                    Err(end) => unpaired_until[usize::from(c == '"')] = end,
                }
            }
            _ => {}
        }
        at = found.as_ref().map_or(at + c.len_utf8(), |span| span.bytes.end);
        spans.extend(found);
    }
    spans
}

fn comment(style: Style, text: &str, at: usize) -> Option<Span> {
    let (before, rest) = text.split_at(at);
    // In a shell script or YAML, `#` and `/*` also stand inside URLs, variables and globs.
    let apart = before.chars().next_back().is_none_or(char::is_whitespace);
    let may_open = |marker: &str| {
        rest.starts_with(marker)
            && !before.ends_with('\\')
            && (apart || style.layout != Layout::Words || marker.starts_with('<'))
    };
    let length = match style.block_comments.iter().find(|(open, _)| may_open(open)) {
        Some((open, close)) => rest[open.len()..]
            .find(close)
            .map_or(rest.len(), |inner| open.len() + inner + close.len()),
        None if before.is_empty() && rest.starts_with("#!") => return None,
        None if style.layout == Layout::Free && rest.starts_with("#[") => return None,
        None if style.line_comments.iter().any(|marker| may_open(marker)) => {
            rest.find(['\n', '\r']).unwrap_or(rest.len())
        }
        None => return None,
    };
    Some(Span { kind: SpanKind::Comment, bytes: at..at + length })
}

fn long_string(style: Style, text: &str, at: usize, depth: usize) -> Option<Span> {
    let quote = style.long_quotes.iter().find(|quote| text[at..].starts_with(**quote))?;
    let mut end = at + quote.len();
    let bytes = text.as_bytes();
    while end < bytes.len() && !bytes[end..].starts_with(quote.as_bytes()) {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    let before = text[..at].trim_end_matches(['r', 'R', 'u']).trim_end_matches([' ', '\t']);
    let statement = before.is_empty()
        || before.ends_with('\n') && !before.trim_end().ends_with(['\\', ',', '(']);
    let docstring = style.docstrings && statement && depth == 0;
    let kind = if docstring { SpanKind::Comment } else { SpanKind::Text };
    Some(Span { kind, bytes: at..(end + quote.len()).min(text.len()) })
}

/// Whether the text after an apostrophe completes `'a'` or starts an escape.
fn is_character(rest: &str) -> bool {
    rest.starts_with('\\') || rest.chars().nth(1) == Some('\'')
}

/// The end of a one-line string. The error is the end of the line, where the quote never closes.
fn short_string(text: &str, at: usize) -> Result<usize, usize> {
    let bytes = text.as_bytes();
    let mut end = at + 1;
    while let Some(&byte) = bytes.get(end).filter(|&&byte| byte != b'\n') {
        if byte == bytes[at] {
            return Ok(end + 1);
        }
        end += if byte == b'\\' { 2 } else { 1 };
    }
    Err(end)
}

/// The rest of a block comment that opened above the text.
fn open_comment(style: Style, text: &str) -> Option<Span> {
    let closed = style.block_comments.iter().find_map(|(open, close)| {
        let end = text.find(close)? + close.len();
        let ends_line = text[end..].lines().next().is_none_or(|rest| rest.trim().is_empty());
        (ends_line && !text[..end].contains(open)).then_some(end)
    });
    let starred = |line: &str| line.trim() == "*" || line.trim_start().starts_with("* ");
    let all_starred = style.layout == Layout::Free && text.lines().all(starred);
    let end = closed.or(all_starred.then_some(text.len()))?;
    Some(Span { kind: SpanKind::Comment, bytes: 0..end })
}

/// The rest of a long string that opened above the text, told by what stands around the first quote.
fn open_string(style: Style, text: &str) -> Option<Span> {
    let (at, quote) = style.long_quotes.iter().filter_map(|q| Some((text.find(q)?, *q))).min()?;
    let end = at + quote.len();
    let line = text[..at].rsplit('\n').next().unwrap_or_default().trim_start();
    let after = text[end..].lines().next().unwrap_or_default().trim();
    let before = text[..at].trim_end_matches(['r', 'f', 'b', 'u', 'R', 'F']).trim_end();
    let opens = before.ends_with([':', '=', '(', ',', '[', '\\', '+', '>'])
        && !(line.is_empty() && after.starts_with([')', ';', ',']))
        || before.ends_with("return")
        || before.is_empty() && text.matches(quote).count().is_multiple_of(2);
    let commented = style.line_comments.iter().any(|marker| line.contains(marker));
    let closes = after.is_empty() && quote.len() > 1 || after.starts_with([')', ';', ',']);
    let docstring = style.docstrings && after.is_empty();
    let kind = if docstring { SpanKind::Comment } else { SpanKind::Text };
    (closes && !opens && !commented).then_some(Span { kind, bytes: 0..end })
}
