//! Which definition of the new file a removed line belonged to. Indentation decides.

use super::source::SourceFile;
use crate::diff::Line;
use crate::syntax::{DefinitionKind, Language, Parsed, declared_name, find_word, last_word, words};

/// As in `private static final long total`.
const MAX_FIELD_WORDS: usize = 6;

/// The new-file lines whose definition lost one of `run`, which are removed lines with at most
/// blank lines between them. The neighbours of a removed definition lost nothing.
pub(super) fn edited_by(source: &SourceFile, parsed: &Parsed, run: &[Line<'_>]) -> Vec<u32> {
    let Some(first) = run.first() else { return Vec::new() };
    let text = source.lines();
    let above = text.clamp(1..first.new).rfind(|&line| !text.line(line).trim().is_empty());
    let functions_above: Vec<_> = (source.outline(parsed).enclosing(above.unwrap_or(0)))
        .filter(|it| it.kind == DefinitionKind::Function)
        .map(|it| (indentation(text.line(it.lines.start)), it.lines.end - 1))
        .collect();

    let (mut edited, mut decorated) = (Vec::new(), None);
    let (mut least_depth, mut definition_depth) = (usize::MAX, None);
    for line in run {
        let (depth, code) = (indentation(line.text), line.text.trim());
        let is_decorator = code.starts_with('@') || code.starts_with("#[");
        let is_statement = code.starts_with(char::is_alphabetic)
            && !matches!(words(code).next(), Some("end" | "where"));
        if definition_depth.is_some_and(|it| depth > it || !is_statement && !is_decorator) {
            continue;
        }
        let declared = declared_name(line.text).map(|(_, kind)| kind);
        definition_depth = declared.filter(|&kind| kind != DefinitionKind::Value).map(|_| depth);
        least_depth = least_depth.min(depth);
        if is_decorator {
            decorated = Some(line.new);
        } else if definition_depth.is_some() {
            decorated = None;
        }
        let before = line.new.saturating_sub(1);
        match functions_above.iter().rfind(|&&(outer, _)| outer < least_depth) {
            _ if is_decorator => {}
            Some(&(_, last)) => edited.push(before.min(last)),
            None if declared.is_some() || decorated.is_some() => {}
            None => edited.push(if depth > 0 { before } else { line.new }),
        }
    }
    edited.extend(decorated);
    edited
}

/// The fields in `run` that their file no longer names, each with the line that now stands there.
/// Each one costs a search of the file, and one of those `left`.
pub(super) fn removed_fields(
    source: &SourceFile,
    parsed: &Parsed,
    run: &[Line<'_>],
    left: &mut usize,
) -> Vec<(String, u32)> {
    let Some(first) = run.first() else { return Vec::new() };
    let (depth, text) = (indentation(first.text), source.lines());
    let mut around = source.outline(parsed).enclosing(first.new.saturating_sub(1));
    let parent = around.rfind(|it| indentation(text.line(it.lines.start)) < depth);
    if parent.is_none_or(|it| it.kind != DefinitionKind::Type) {
        return Vec::new();
    }
    let members = run.iter().filter(|line| indentation(line.text) == depth);
    let fields = members.filter_map(|line| {
        let head = line.text.split(['=', ':', ';']).next()?.trim();
        let is_prose = head == line.text.trim() || words(head).count() > MAX_FIELD_WORDS;
        let name = match source.language {
            _ if !head.starts_with(char::is_alphabetic) => return None,
            Some(Language::Go) => words(head).next()?,
            _ if is_prose || head.contains('(') => return None,
            _ => last_word(head),
        };
        *left = left.checked_sub(1)?;
        find_word(source.text.expose(), name).next().is_none().then(|| (name.to_owned(), line.new))
    });
    fields.collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
