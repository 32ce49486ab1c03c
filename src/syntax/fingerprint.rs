//! A digest of code that stays the same when only comments or meaningless whitespace change.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memchr_iter;
use regex::Regex;

use super::comments::spans_of;
use super::fragment::Fragment;
use super::lexer::{Span, SpanKind};
use super::style::{Layout, Style};
use super::{Language, Parsed};
use crate::diff::{FileDiff, LineKind, Side};
use crate::text::{Digest, Untrusted};

/// Comments that a compiler or an interpreter obeys, and that are therefore code: Go's directives,
/// a script's interpreter and encoding, and what MySQL runs inside a comment.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        r"^(?://(?:go:|export | \+build )|#!|#\s*(?:-\*-|vim:.*)?\s*(?:fileen|en)?coding[:=]|/\*!)";
    Regex::new(pattern).expect("the pattern is fixed")
});

/// How the indentation of a statement goes into a digest.
enum Indents<'a> {
    Exact,
    /// As its depth, so that tabs and any number of spaces agree. This holds the open levels.
    Levels(Vec<&'a str>),
}

/// The digest of a whole file.
pub fn text_fingerprint(parsed: &Parsed, path: &str, text: &Untrusted) -> String {
    let language = Language::detect(path, text.expose());
    let style = Style::of(language, path);
    let spans = spans_of(parsed, language, style, text);
    let code =
        normalised(text.expose(), 0, &spans, style.layout, Indents::Levels(Vec::new()), |_| true);
    Digest::default().field(code).short_hex()
}

/// The new-file lines of the definition around a position.
pub fn definition_lines(parsed: &Parsed, file: &FileDiff, at: usize) -> Option<Range<u32>> {
    let outline = parsed.outline(Language::of(file)?, file.after()?.text.as_ref()?).ok()?;
    let line = file.line(at);
    let lines = outline.definition_at(line.new)?.lines.clone();
    // A removed line that stood above a definition was no part of it.
    (line.kind != LineKind::Removed || lines.start < line.new).then_some(lines)
}

/// The digest and the new-file lines of the definition around a position, or else of its hunk.
pub fn code_fingerprint(parsed: &Parsed, file: &FileDiff, at: usize) -> (String, Range<u32>) {
    let language = Language::of(file);
    let style = Style::of(language, file.path().expose());
    if at >= file.line_count() {
        let blob = file.after().and_then(|after| after.blob.as_deref());
        return (Digest::default().fields(blob).short_hex(), 0..0);
    }
    let of_definition = || {
        let lines = definition_lines(parsed, file, at)?;
        let text = file.after()?.text.as_ref()?;
        let outline = parsed.outline(language?, text).ok()?;
        let text = text.expose();
        let mut starts =
            std::iter::once(0).chain(memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1));
        let start = starts.nth((lines.start as usize).saturating_sub(1))?;
        let end = starts.nth(lines.len().saturating_sub(1)).unwrap_or(text.len());
        let code =
            normalised(&text[..end], start, &outline.spans, style.layout, Indents::Exact, |_| true);
        Some((Digest::default().field(code).short_hex(), lines))
    };
    of_definition().unwrap_or_else(|| of_hunk(file, at, style))
}

/// Hashes only the changed lines, because a new comment at a hunk's edge changes its context lines.
fn of_hunk(file: &FileDiff, at: usize, style: Style) -> (String, Range<u32>) {
    let hunk = file.hunk_at(at);
    let sides = [Side::Old, Side::New].map(|side| {
        let fragment = Fragment::new(file, hunk, side);
        let counts = |&other: &usize| other == at || file.line(other).kind != LineKind::Context;
        let wanted = |row: usize| fragment.positions.get(row).is_some_and(counts);
        normalised(&fragment.text, 0, &fragment.spans(style), style.layout, Indents::Exact, wanted)
    });
    let (first, last) = (file.line(hunk.lines.start), file.line(hunk.lines.end - 1));
    let end = last.new.saturating_add(u32::from(last.kind != LineKind::Removed));
    (Digest::default().fields(sides).short_hex(), first.new..end)
}

/// The wanted rows from the byte `start` on, with each run of whitespace and comments cut down to what it means.
fn normalised<'a>(
    text: &'a str,
    start: usize,
    spans: &[Span],
    layout: Layout,
    mut indents: Indents<'a>,
    wanted: impl Fn(usize) -> bool,
) -> String {
    let spans = spans[spans.partition_point(|span| span.bytes.end <= start)..].iter();
    let is_directive = |span: &Span| {
        span.kind == SpanKind::Comment
            && text.get(span.bytes.clone()).is_some_and(|comment| DIRECTIVE.is_match(comment))
    };
    let mut spans = spans.filter(|span| !is_directive(span)).peekable();
    let mut code = String::new();
    let mut gap = Some(Whitespace::Break);
    let (mut row, mut line_start, mut depth) = (0, start, 0_usize);
    for (at, c) in text[start..].char_indices().map(|(at, c)| (start + at, c)) {
        while spans.next_if(|span| span.bytes.end <= at).is_some() {}
        let within = spans.peek().filter(|span| span.bytes.contains(&at)).map(|span| span.kind);
        if !wanted(row) || c == '\r' && text[at..].starts_with("\r\n") {
        } else if within == Some(SpanKind::Comment) || within.is_none() && c.is_ascii_whitespace() {
            gap = gap.max(Some(if c == '\n' { Whitespace::Break } else { Whitespace::Space }));
        } else {
            match gap.take().and_then(|gap| significant(gap, layout, depth, &code, c)) {
                Some(Whitespace::Space) => code.push(' '),
                Some(Whitespace::Break) if layout == Layout::Free => code.push('\n'),
                Some(Whitespace::Break) => {
                    code.push('\n');
                    let line = &text[line_start..];
                    let rest = line.trim_start_matches([' ', '\t']);
                    indents.write(&line[..line.len() - rest.len()], &mut code);
                }
                None => {}
            }
            match (within, c) {
                (None, '(' | '[' | '{') => depth += 1,
                (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
                _ => {}
            }
            code.push(c);
        }
        if c == '\n' {
            (row, line_start) = (row + 1, at + 1);
        }
    }
    code
}

impl<'a> Indents<'a> {
    fn write(&mut self, indent: &'a str, code: &mut String) {
        let Self::Levels(levels) = self else { return code.push_str(indent) };
        let open = levels.len();
        levels.truncate(levels.partition_point(|level| indent.starts_with(level)));
        if levels.last().copied().unwrap_or_default() != indent {
            // A return to a level that was never opened is not the same as a return to one that was.
            code.extend((levels.len() < open).then_some('\t'));
            levels.push(indent);
        }
        code.extend(std::iter::repeat_n(' ', levels.len()));
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Whitespace {
    Space,
    Break,
}

/// The whitespace that must be kept between two characters, if any.
fn significant(
    gap: Whitespace,
    layout: Layout,
    depth: usize,
    code: &str,
    next: char,
) -> Option<Whitespace> {
    let last = code.chars().next_back().unwrap_or('\n');
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let ends_statement = match layout {
        Layout::Words => return Some(gap),
        Layout::Indented => depth == 0,
        // Go and JavaScript end a statement at the end of a line that could end one.
        Layout::Free if code.ends_with("return") && "{+".contains(next) => true,
        Layout::Free => {
            (is_word(last) || ")]\"'`".contains(last)) && !")]{}.,;?:&|+".contains(next)
        }
    };
    let would_join = is_word(last) && is_word(next) || last == next && "+-&|*/".contains(last);
    match gap {
        Whitespace::Break if ends_statement => Some(Whitespace::Break),
        _ => would_join.then_some(Whitespace::Space),
    }
}
