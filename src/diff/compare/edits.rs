//! Which lines differ between two texts, at a cost of O(n log n) whatever they hold.
//!
//! The author chooses the input, and imara-diff's algorithms are quadratic on some. So it gets
//! only short stretches: a long text is first cut at the lines that each side has once.

use std::ops::Range;

use imara_diff::{Algorithm, IndentHeuristic, IndentLevel, InternedInput, Token};

use crate::diff::hunk::Lines;
use crate::diff::{LineKind, without_line_end};

const CONTEXT_LINES: usize = 3;
/// The most lines, of both sides together, that imara-diff gets at once.
const MAX_STRETCH_LINES: usize = 1024;

/// Lines of the old text, from 0, and the lines of the new text that stand in their place.
struct LineEdit {
    old: Range<usize>,
    new: Range<usize>,
}

pub(super) struct Edits(Vec<LineEdit>);

impl Edits {
    pub fn between(old: &str, new: &str) -> Self {
        let (old, new) = (old.split_inclusive('\n'), new.split_inclusive('\n'));
        if old.clone().next().is_none() || new.clone().next().is_none() {
            let mut edits = Self(Vec::new());
            edits.push(0..old.count(), 0..new.count());
            return edits;
        }
        let mut input = InternedInput::default();
        input.update_before(old);
        input.update_after(new);
        let ends = (input.before.len(), input.after.len());
        let cuts =
            if ends.0 + ends.1 > MAX_STRETCH_LINES { unique_matches(&input) } else { Vec::new() };
        let mut edits = Self(Vec::new());
        let mut from = (0, 0);
        for (old, new) in cuts.into_iter().chain([ends]) {
            edits.align(&input, from.0..old, from.1..new);
            from = (old + 1, new + 1);
        }
        edits
    }

    /// The size of the hunks' lines, as a unified diff would have them.
    pub fn bytes(&self, old: &str, new: &str) -> usize {
        let mut bytes = 0;
        self.walk(old, new, |item| {
            if let HunkItem::Line(_, text) = item {
                bytes += text.len() + 2;
            }
        });
        bytes
    }

    pub fn lines(&self, old: &str, new: &str) -> Lines {
        let mut lines = Lines::default();
        self.walk(old, new, |item| match item {
            HunkItem::Hunk { old, new } => lines.start_hunk(old as u32 + 1, new as u32 + 1),
            HunkItem::Line(kind, text) => lines.push(kind, text),
        });
        lines
    }

    fn walk<'a>(&self, old: &'a str, new: &'a str, mut visit: impl FnMut(HunkItem<'a>)) {
        let (mut old, mut new) = (LineCursor::new(old), LineCursor::new(new));
        for hunk in self.0.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT_LINES) {
            let lead = hunk[0].old.start.min(CONTEXT_LINES);
            let mut reached = hunk[0].old.start - lead;
            visit(HunkItem::Hunk { old: reached, new: hunk[0].new.start - lead });
            let mut show = |kind, text| visit(HunkItem::Line(kind, text));
            for edit in hunk {
                old.take(reached..edit.old.start).for_each(|text| show(LineKind::Context, text));
                old.take(edit.old.clone()).for_each(|text| show(LineKind::Removed, text));
                new.take(edit.new.clone()).for_each(|text| show(LineKind::Added, text));
                reached = edit.old.end;
            }
            old.take(reached..reached + CONTEXT_LINES)
                .for_each(|text| show(LineKind::Context, text));
        }
    }

    fn align(&mut self, input: &InternedInput<&str>, mut old: Range<usize>, mut new: Range<usize>) {
        if old.len() + new.len() > MAX_STRETCH_LINES {
            let same = |&(old, new): &(usize, usize)| input.before[old] == input.after[new];
            let head = old.clone().zip(new.clone()).take_while(same).count();
            (old.start, new.start) = (old.start + head, new.start + head);
            let tail = old.clone().rev().zip(new.clone().rev()).take_while(same).count();
            (old.end, new.end) = (old.end - tail, new.end - tail);
        }
        let (before, after) = (&input.before[old.clone()], &input.after[new.clone()]);
        if before.is_empty() || after.is_empty() {
            self.push(old, new);
        } else if before.len() + after.len() > MAX_STRETCH_LINES {
            // Any cut gives a true diff, if not always the shortest.
            let middle = (old.start + old.len() / 2, new.start + new.len() / 2);
            self.align(input, old.start..middle.0, new.start..middle.1);
            self.align(input, middle.0..old.end, middle.1..new.end);
        } else if before != after {
            let moved = |by: usize, r: Range<u32>| by + r.start as usize..by + r.end as usize;
            for hunk in myers_diff(input, before, after).hunks() {
                self.push(moved(old.start, hunk.before), moved(new.start, hunk.after));
            }
        }
    }

    fn push(&mut self, old: Range<usize>, new: Range<usize>) {
        match self.0.last_mut() {
            _ if old.is_empty() && new.is_empty() => {}
            Some(last) if last.old.end == old.start => {
                (last.old.end, last.new.end) = (old.end, new.end);
            }
            _ => self.0.push(LineEdit { old, new }),
        }
    }
}

enum HunkItem<'a> {
    Hunk { old: usize, new: usize },
    Line(LineKind, &'a str),
}

/// Reads rising ranges of a text's lines in one pass.
struct LineCursor<'a> {
    lines: std::str::SplitInclusive<'a, char>,
    next: usize,
}

impl<'a> LineCursor<'a> {
    fn new(text: &'a str) -> Self {
        Self { lines: text.split_inclusive('\n'), next: 0 }
    }

    fn take(&mut self, range: Range<usize>) -> impl Iterator<Item = &'a str> {
        self.lines.by_ref().take(range.start - self.next).for_each(drop);
        self.next = range.end;
        self.lines.by_ref().take(range.len()).map(without_line_end)
    }
}

/// Diffs one stretch as git does: Myers, then hunks slid to where the indentation suggests.
fn myers_diff(input: &InternedInput<&str>, before: &[Token], after: &[Token]) -> imara_diff::Diff {
    // imara-diff allocates by the greatest token, so a stretch gets numbers of its own.
    let mut stretch = InternedInput::default();
    stretch.update_before(before.iter().map(|token| token.0));
    stretch.update_after(after.iter().map(|token| token.0));
    let mut diff = imara_diff::Diff::compute(Algorithm::Myers, &stretch);
    let line = |token| input.interner[Token(stretch.interner[token])];
    let indent = |token| IndentLevel::for_ascii_line(line(token).bytes().take(200), 8);
    diff.postprocess_with_heuristic(&stretch, IndentHeuristic::new(indent));
    diff
}

/// The longest rising run of the lines that each side has exactly once, as (old, new) numbers.
fn unique_matches(input: &InternedInput<&str>) -> Vec<(usize, usize)> {
    let mut seen = vec![([0u8; 2], 0u32); input.interner.num_tokens() as usize];
    for (side, tokens) in [&input.before, &input.after].into_iter().enumerate() {
        for (at, token) in tokens.iter().enumerate() {
            let (counts, last) = &mut seen[token.0 as usize];
            (counts[side], *last) = (counts[side].saturating_add(1), at as u32);
        }
    }
    let unique = input.before.iter().enumerate().filter_map(|(old, token)| {
        let (counts, new) = seen[token.0 as usize];
        (counts == [1, 1]).then_some((old as u32, new))
    });
    let unique: Vec<_> = unique.collect();

    // Patience sorting: `tails[n]` ends the best run of length n + 1.
    let mut tails: Vec<u32> = Vec::new();
    let mut earlier = Vec::with_capacity(unique.len());
    for (at, &(_, new)) in unique.iter().enumerate() {
        let length = tails.partition_point(|&tail| unique[tail as usize].1 < new);
        earlier.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        match tails.get_mut(length) {
            Some(tail) => *tail = at as u32,
            None => tails.push(at as u32),
        }
    }
    let run = std::iter::successors(tails.last().copied(), |&at| earlier[at as usize]);
    let mut run: Vec<_> =
        run.map(|at| unique[at as usize]).map(|(old, new)| (old as usize, new as usize)).collect();
    run.reverse();
    run
}
