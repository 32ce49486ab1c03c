//! Code without its comments. Every line keeps its number.

use super::fragment::{Fragment, number_on};
use super::lexer::{self, Span, SpanKind, Start};
use super::style::Style;
use super::{Language, Parsed};
use crate::diff::{FileDiff, LineKind, Side};
use crate::text::Untrusted;

/// The text of every hunk line, by position, with comments and docstrings taken out.
pub fn blank_comments(parsed: &Parsed, file: &FileDiff) -> Vec<String> {
    let language = Language::of(file);
    let style = Style::of(language, file.path().expose());
    let mut lines = vec![String::new(); file.line_count()];
    // A context line stands on both sides, and the new one decides.
    for (side, version) in [(Side::Old, file.before()), (Side::New, file.after())] {
        if side == Side::Old && file.lines().all(|(_, line)| line.kind != LineKind::Removed) {
            continue;
        }
        if let Some(text) = version.and_then(|version| version.text.as_ref()) {
            let blanked = without(text.expose(), &spans_of(parsed, language, style, text));
            let whole: Vec<_> = blanked.lines().collect();
            for (at, line) in file.lines() {
                let row = number_on(side, line).and_then(|number| number.checked_sub(1));
                if let Some(text) = row.and_then(|row| whole.get(row as usize)) {
                    lines[at] = (*text).to_owned();
                }
            }
            continue;
        }
        for hunk in file.hunks() {
            let fragment = Fragment::new(file, hunk, side);
            let blanked = without(&fragment.text, &fragment.spans(style));
            for (&at, text) in fragment.positions.iter().zip(blanked.lines()) {
                lines[at] = text.to_owned();
            }
        }
    }
    lines
}

/// A whole file with comments and docstrings taken out.
pub fn blank_text(parsed: &Parsed, path: &str, text: &Untrusted) -> String {
    let language = Language::detect(path, text.expose());
    without(text.expose(), &spans_of(parsed, language, Style::of(language, path), text))
}

pub fn spans_of(
    parsed: &Parsed,
    language: Option<Language>,
    style: Style,
    text: &Untrusted,
) -> Vec<Span> {
    match language.and_then(|language| parsed.outline(language, text).ok()) {
        Some(outline) => outline.spans.clone(),
        None => lexer::spans(style, text.expose(), Start::Top),
    }
}

fn without(text: &str, spans: &[Span]) -> String {
    let mut kept = String::with_capacity(text.len());
    let mut reached = 0;
    for span in spans.iter().filter(|span| span.kind == SpanKind::Comment) {
        kept.push_str(&text[reached..span.bytes.start]);
        reached = span.bytes.end;
        let breaks = text[span.bytes.clone()].matches('\n').count();
        if breaks > 0 || text[reached..].chars().next().is_none_or(|c| matches!(c, '\n' | '\r')) {
            kept.truncate(kept.trim_end_matches([' ', '\t']).len());
            kept.extend(std::iter::repeat_n('\n', breaks));
        } else {
            // `a/**/b` is two words.
            kept.push(' ');
        }
    }
    kept + &text[reached..]
}
