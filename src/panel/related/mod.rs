//! Code beyond the diff, chosen by code and never by a model.
//!
//! It holds no line that the request shows, no line twice, and nothing from a credential file, a
//! symlink, an excluded file or outside the tree.

mod neighbours;
mod resolve;
mod selection;

use std::collections::HashSet;
use std::ops::Range;

use self::neighbours::{Neighbour, Wanted};
pub use self::selection::Snippet;
use self::selection::{Selection, Source};
use crate::diff::{Anchor, Diff, FileDiff, FileIndex, GuardedTree, LineKind};
use crate::syntax::{DefinitionKind, MAX_PARSE_BYTES, Outline, Parsed};
use crate::text::{Globs, Untrusted};

/// Lines on each side of a change, where no definition says what belongs to it.
const NEARBY_FOR_FINDER: u32 = 10;
const NEARBY_FOR_VOTER: u32 = 30;
/// Less room than this is not worth a parse.
const LEAST_BYTES: usize = 200;
/// A name such as `get` is defined all over a repository.
const DEFINITIONS_OF_A_NAME: usize = 2;
const MAX_CALLERS: usize = 6;

pub struct Related<'a> {
    diff: &'a Diff,
    parsed: &'a Parsed,
    tree: Option<&'a GuardedTree>,
    exclude: &'a Globs,
    /// Files that raised a flag. Their comments are never related code.
    flagged: HashSet<&'a Untrusted>,
}

impl<'a> Related<'a> {
    pub fn new(
        diff: &'a Diff,
        parsed: &'a Parsed,
        tree: Option<&'a GuardedTree>,
        exclude: &'a Globs,
    ) -> Self {
        Self { diff, parsed, tree, exclude, flagged: HashSet::new() }
    }

    pub fn distrusting(self, flagged: impl Iterator<Item = FileIndex>) -> Self {
        Self { flagged: flagged.map(|file| self.diff.files()[file].path()).collect(), ..self }
    }

    /// Parses what [`Related::for_finder`] would, so that several files can be parsed at once.
    pub fn prepare_for_finder(&self, file: FileIndex, shown: Range<usize>, bytes: usize) {
        if let Some(source) = unshown_source(&self.diff.files()[file], shown, bytes) {
            source.outline(self.parsed);
        }
    }

    /// The rest of the definitions that enclose the changed lines among the positions `shown`.
    pub fn for_finder(
        &self,
        file: FileIndex,
        shown: Range<usize>,
        bytes: usize,
        without_comments: bool,
    ) -> Vec<Snippet> {
        let file = &self.diff.files()[file];
        let Some(source) = unshown_source(file, shown.clone(), bytes) else { return Vec::new() };
        let mut selection = Selection::new(self, bytes, without_comments);
        selection.leave_out(&source, numbers(file, shown.clone()));
        let lines = shown.map(|at| file.line(at)).filter(|line| line.kind != LineKind::Context);
        let changed: Vec<_> = lines.map(|line| line.new).collect();
        match source.outline(self.parsed) {
            Some(outline) => enclose(&mut selection, &source, &outline, &changed),
            None => changed.iter().for_each(|&line| {
                selection.take(&source, nearby(line, NEARBY_FOR_FINDER));
            }),
        }
        selection.finish()
    }

    /// The enclosing definition, then what it calls, then what calls it.
    pub async fn for_voter(
        &self,
        anchor: &Anchor,
        shown: Range<usize>,
        bytes: usize,
        without_comments: bool,
    ) -> Vec<Snippet> {
        let file = &self.diff.files()[anchor.file()];
        let (Some(home), Some(at), true) =
            (Source::changed(file), anchor.position(), bytes >= LEAST_BYTES)
        else {
            return Vec::new();
        };
        let line = file.line(at).new;
        let mut selection = Selection::new(self, bytes, without_comments);
        selection.leave_out(&home, numbers(file, shown));
        let outline = home.outline(self.parsed);
        let definition = outline.as_ref().and_then(|outline| outline.definition_at(line));
        let lines = definition.map_or(nearby(line, NEARBY_FOR_VOTER), |found| found.lines.clone());
        selection.take_around(&home, lines.clone(), line, bytes / 2);
        let Some(outline) = &outline else { return selection.finish() };

        let called_as = definition.map_or("", |definition| &definition.name);
        let wanted = Wanted::new(outline, &lines, line, called_as);
        let mut sources = vec![Neighbour::new(home.clone(), outline.clone())];
        sources.extend(self.neighbours(&home, outline, &wanted).await);

        for name in &wanted.callees {
            let found = sources
                .iter()
                .flat_map(|file| file.definitions_of(name).map(|lines| (&file.source, lines)));
            for (source, lines) in found.take(DEFINITIONS_OF_A_NAME) {
                selection.take_around(source, lines.clone(), lines.start, bytes / 4);
            }
        }
        let callers = sources.iter().flat_map(|Neighbour { source, outline, .. }| {
            outline.calls_of(called_as).map(move |call| (source, outline, call.line))
        });
        let outside =
            callers.filter(|(source, _, at)| source.path != home.path || !lines.contains(at));
        for (source, outline, line) in outside.take(MAX_CALLERS) {
            let caller = outline.definition_at(line).map(|caller| caller.lines.clone());
            selection.take_around(source, caller.unwrap_or(nearby(line, 2)), line, bytes / 8);
        }
        selection.take_around(&home, lines, line, bytes);
        selection.finish()
    }
}

/// The file, if it has lines beyond those shown. One that is too large to parse is left out, since
/// each of its many parts would go through all of it.
fn unshown_source(file: &FileDiff, shown: Range<usize>, bytes: usize) -> Option<Source> {
    Source::changed(file).filter(|source| {
        let text = source.text.expose();
        bytes >= LEAST_BYTES
            && text.len() <= MAX_PARSE_BYTES
            && text.lines().nth(numbers(file, shown).count()).is_some()
    })
}

/// Takes each outermost function around a changed line. Of a class, or a function that would
/// take most of the room, it takes the first line and looks inside.
fn enclose(selection: &mut Selection<'_>, source: &Source, outline: &Outline, changed: &[u32]) {
    let within = |lines: &Range<u32>| {
        let from = changed.partition_point(|&line| line < lines.start);
        &changed[from..changed.partition_point(|&line| line < lines.end).max(from)]
    };
    let mut reached = 0;
    let mut too_long: Vec<Range<u32>> = Vec::new();
    for found in outline.definitions.iter().filter(|found| !within(&found.lines).is_empty()) {
        let lines = found.lines.clone();
        if lines.end <= reached {
            continue;
        }
        if found.kind != DefinitionKind::Type && selection.fits_in_half(source, lines.clone()) {
            reached = lines.end;
            selection.take(source, lines);
            continue;
        }
        selection.take(source, lines.start..lines.start + 1);
        if found.kind != DefinitionKind::Type
            && too_long.last().is_none_or(|last| last.end < lines.end)
        {
            too_long.push(lines);
        }
    }
    for lines in too_long {
        for &line in within(&lines) {
            let near = nearby(line, NEARBY_FOR_FINDER);
            selection.take(source, near.start.max(lines.start)..near.end.min(lines.end));
        }
    }
}

fn nearby(line: u32, each_side: u32) -> Range<u32> {
    line.saturating_sub(each_side).max(1)..line.saturating_add(each_side + 1)
}

/// The new-file lines at these positions.
fn numbers(file: &FileDiff, positions: Range<usize>) -> impl Iterator<Item = u32> {
    let lines = positions.map(|at| file.line(at));
    lines.filter(|line| line.kind != LineKind::Removed).map(|line| line.new)
}
