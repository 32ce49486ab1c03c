//! The definitions around changed or cited lines.

use std::ops::Range;
use std::sync::Arc;

use super::ChangedLine;
use super::selection::{Excerpt, Relation, Selection};
use super::source::SourceFile;
use crate::syntax::{Definition, DefinitionKind, Parsed};

/// A longer function gets the room that is left at the end, and not the first of it.
pub(super) const MAX_FUNCTION_LINES: usize = 400;
/// A longer type is a class with its methods, not a list of fields.
pub(super) const MAX_TYPE_LINES: usize = 60;

/// What belongs to one or more neighbouring lines.
pub(super) struct Enclosing {
    /// The outermost definition that is short enough, or else the nearby lines.
    pub whole: Excerpt,
    /// The first lines of the definitions around that, such as its class.
    headers: Vec<u32>,
    /// For when `whole` does not fit.
    nearby: Range<u32>,
    /// A function that is too long for `whole`.
    long_function: Option<Range<u32>>,
}

/// `lines` are in order. Without a definition, a line gets `each_side` lines around it.
pub(super) fn around(
    file: &Arc<SourceFile>,
    parsed: &Parsed,
    lines: impl Iterator<Item = ChangedLine>,
    each_side: u32,
) -> Vec<Enclosing> {
    let (outline, is_parsed) = (file.outline(parsed), file.is_parsed(parsed));
    let mut found = Vec::new();
    let mut reached = 0;
    for origin in lines {
        let line = origin.line;
        if line < reached {
            continue;
        }
        let is_function = |it: &&Definition| it.kind != DefinitionKind::Type;
        let definitions = outline.enclosing(line);
        let mut functions = definitions.clone().filter(is_function);
        let short_type =
            || definitions.clone().next_back().filter(|it| it.lines.len() <= MAX_TYPE_LINES);
        let short = functions.find(|it| it.lines.len() <= MAX_FUNCTION_LINES).or_else(short_type);
        let innermost = definitions.clone().next_back().map_or(0..u32::MAX, |it| it.lines.clone());
        let nearby = nearby(line, each_side);
        let nearby = nearby.start.max(innermost.start)..nearby.end.min(innermost.end);
        reached = short.map_or(line + 1, |it| it.lines.end);

        let lines = short.map_or(nearby.clone(), |it| it.lines.clone());
        // Guessed bounds are not trusted that far.
        let long_function = outline.definition_at(line).filter(is_function).filter(|_| is_parsed);
        found.push(Enclosing {
            headers: definitions.map(|it| it.lines.start).filter(|&at| at < lines.start).collect(),
            long_function: long_function
                .map(|it| it.lines.clone())
                .filter(|it| it.len() > lines.len()),
            nearby,
            whole: Excerpt {
                file: file.clone(),
                lines,
                focus: line,
                relation: Relation::Enclosing,
                origin,
            },
        });
    }
    found
}

/// Takes whole definitions, the cheapest first, and leaves a quarter of the room to other code.
pub(super) fn take_first(selection: &mut Selection<'_>, all: &[Enclosing]) {
    let kept = selection.left() / 4;
    let mut by_cost: Vec<_> = all.iter().collect();
    by_cost.sort_by_cached_key(|it| selection.missing_bytes(&it.whole));
    for Enclosing { whole, headers, nearby, .. } in by_cost {
        let room = selection.left().saturating_sub(kept);
        if room == 0 {
            break;
        }
        match selection.missing_bytes(whole) <= room {
            true => selection.take(whole, usize::MAX),
            false => selection.take(&Excerpt { lines: nearby.clone(), ..whole.clone() }, room),
        }
        for &line in headers.iter().chain([&whole.lines.start]) {
            let room = selection.left().saturating_sub(kept);
            selection.take(&Excerpt { lines: line..line + 1, ..whole.clone() }, room);
        }
    }
}

/// Shares the room that is left among the definitions that are not yet whole.
pub(super) fn take_rest(selection: &mut Selection<'_>, all: &[Enclosing]) {
    let widest = |it: &Enclosing| Excerpt {
        lines: it.long_function.clone().unwrap_or(it.whole.lines.clone()),
        ..it.whole.clone()
    };
    let mut cut: Vec<_> = all.iter().map(widest).collect();
    cut.dedup_by(|a, b| a.file.path == b.file.path && a.lines == b.lines);
    cut.retain(|excerpt| selection.missing_bytes(excerpt) > 0);
    for (nth, excerpt) in cut.iter().enumerate() {
        selection.take(excerpt, selection.left() / (cut.len() - nth));
    }
}

pub(super) fn nearby(line: u32, each_side: u32) -> Range<u32> {
    line.saturating_sub(each_side).max(1)..line.saturating_add(each_side + 1)
}
