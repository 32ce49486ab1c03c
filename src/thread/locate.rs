//! Finds, in this change, the lines that saved findings cited. One pass over a file serves all of
//! them. The answer places a finding and its evidence; it never closes one.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::code::{CodeIndex, Position};
use super::fingerprint::{Fingerprint, word_hashes};
use super::saved::{FindingRef, SAMPLED_BYTES, SavedLocation};
use crate::diff::{Anchor, FileIndex, Line, LineKind, Side};

/// The best matches of one line, whose definitions are then compared.
const MAX_MATCHES: usize = 200;
/// Unchanged lines are compared only among this many, since each costs a pass over its hunk.
const MAX_CONTEXT_MATCHES: usize = 8;
/// Fewer words stand together in much unrelated code.
const MIN_MOVED_WORDS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum LineMatch {
    Missing,
    Similar,
    Same,
}

/// What has become of a saved location.
#[derive(Clone, Copy, Debug)]
pub(super) struct Located {
    /// For a missing line, the nearest one. `None` where its file has left the change.
    pub position: Option<Position>,
    /// The byte of the line at which the cited words start.
    pub focus: usize,
    pub line: LineMatch,
    pub in_own_file: bool,
    pub has_same_definition: bool,
    /// It stands in its own file, and the code of that file or of its definition is as it was.
    /// For a line that was already missing, the whole change is.
    pub is_unchanged: bool,
    /// How many lines above and below a finder may cite the same claim. Zero on a side that was
    /// edited while the line was not, since a new neighbour can have a defect of its own.
    reach: [usize; 2],
}

impl Located {
    /// The positions at which a finder may cite the same claim.
    pub fn same_claim_at(&self) -> RangeInclusive<usize> {
        let at = self.position.and_then(|position| position.at);
        at.map_or(0..=usize::MAX, |at| at.saturating_sub(self.reach[0])..=at + self.reach[1])
    }

    /// How many lines away an anchor lies, if it could cite the same defect.
    pub fn distance(&self, code: &CodeIndex<'_>, anchor: &Anchor) -> Option<usize> {
        let is_in_reach = anchor.position().is_none_or(|at| self.same_claim_at().contains(&at));
        code.distance(self.position?, anchor).filter(|_| is_in_reach)
    }
}

/// Ordered from the worst match to the best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Match {
    line: LineMatch,
    words: u32,
    nearness: Reverse<u32>,
    position: Position,
    focus: usize,
}

/// The words of one saved line that were met close together on the line that is being read.
#[derive(Clone, Copy, Default)]
struct Window {
    start: usize,
    met: u16,
    /// The most words in any window of this line, and where that window starts.
    best: (u32, usize),
}

pub(super) type Locations = HashMap<FindingRef, Located>;

pub(super) fn locate<'r>(
    code: &CodeIndex<'_>,
    wanted: impl IntoIterator<Item = &'r FindingRef>,
) -> Locations {
    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    wanted.into_iter().for_each(|it| by_path.entry(&it.location.path).or_default().push(it));
    let (mut found, mut elsewhere) = (Locations::new(), Vec::new());
    for (path, wanted) in by_path {
        let files = code.files_at(path);
        for (&saved, matches) in wanted.iter().zip(search(code, files, &wanted, true)) {
            let located = choose(code, saved, &matches, files);
            if located.line != LineMatch::Same && !located.has_same_definition {
                elsewhere.push(saved);
            }
            found.insert(saved.clone(), located);
        }
    }
    elsewhere.retain(|saved| saved.location.side == Side::New);
    let files: Vec<_> = (0..code.diff.files().len()).filter(|_| !elsewhere.is_empty()).collect();
    for (&saved, matches) in elsewhere.iter().zip(search(code, &files, &elsewhere, false)) {
        let moved = choose(code, saved, &matches, &[]);
        if moved.has_same_definition || found[saved].line == LineMatch::Missing {
            found.extend(moved.position.map(|_| (saved.clone(), moved)));
        }
    }
    found
}

/// For each saved line, its matches from the best to the worst. Outside its own file only added
/// lines count, and they must hold more of its words.
fn search(
    code: &CodeIndex<'_>,
    files: &[FileIndex],
    wanted: &[&FindingRef],
    in_own_file: bool,
) -> Vec<Vec<Match>> {
    let mut by_word = FxHashMap::<u16, Vec<_>>::default();
    for (nth, saved) in wanted.iter().enumerate() {
        for (bit, &word) in saved.location.words.hashes().iter().enumerate() {
            by_word.entry(word).or_default().push((nth, 1_u16 << bit));
        }
    }
    let mut heaps = vec![BinaryHeap::new(); wanted.len()];
    let (mut windows, mut touched) = (vec![Window::default(); wanted.len()], Vec::new());
    for &file in files {
        let lines = code.diff.files()[file].lines();
        for (at, line) in lines.filter(|(_, line)| in_own_file || may_hold_moved_code(line)) {
            for (offset, word) in word_hashes(line.text) {
                for &(nth, bit) in by_word.get(&word).into_iter().flatten() {
                    touched.extend((windows[nth].met == 0).then_some(nth));
                    windows[nth].add(offset, bit);
                }
            }
            let mut text = None;
            for nth in touched.drain(..) {
                let saved = &wanted[nth].location;
                let (words, focus) = std::mem::take(&mut windows[nth]).best;
                let all = saved.words.hashes().len() as u32;
                let needed =
                    if in_own_file { all.div_ceil(2) } else { (all * 3 / 4).max(MIN_MOVED_WORDS) };
                if words < needed || saved.side == Side::New && line.kind == LineKind::Removed {
                    continue;
                }
                let text = &*text.get_or_insert_with(|| Fingerprint::of_line(line.text));
                // Version 1 sampled a line's punctuation as one more word.
                let is_same = saved.text.as_ref().map_or(words + 1 >= all, |saved| saved == text);
                heaps[nth].push(Reverse(Match {
                    line: if is_same { LineMatch::Same } else { LineMatch::Similar },
                    words,
                    nearness: Reverse(distance(saved, line)),
                    position: Position { file, at: Some(at) },
                    focus,
                }));
                if heaps[nth].len() > MAX_MATCHES {
                    heaps[nth].pop();
                }
            }
        }
    }
    let sorted = |heap: BinaryHeap<Reverse<Match>>| heap.into_sorted_vec().into_iter();
    heaps.into_iter().map(|heap| sorted(heap).map(|found| found.0).collect()).collect()
}

/// Prefers a match in the same definition, and then one that gives the same id. With no match it
/// takes the line of `fallback` that has the nearest number.
fn choose(
    code: &CodeIndex<'_>,
    saved: &FindingRef,
    matches: &[Match],
    fallback: &[FileIndex],
) -> Located {
    let (location, files) = (&saved.location, code.diff.files());
    let is_same_definition = |position| code.definition(position) == location.definition;
    let is_cheap = |&(nth, found): &(usize, &Match)| {
        let Position { file, at } = found.position;
        nth < MAX_CONTEXT_MATCHES
            || at.is_some_and(|at| files[file].line(at).kind != LineKind::Context)
    };
    let has_same_id = |found: &Match| {
        found.line == LineMatch::Same
            && code.anchor(found.position, 0).id(&saved.origin) == saved.id
    };
    let best = matches.iter().enumerate().filter(is_cheap).map(|(_, found)| found);
    let best = best.min_by_key(|found| (!is_same_definition(found.position), !has_same_id(found)));
    let nearest = || {
        let &file = fallback.last()?;
        let (diff, number) = (&files[file], location.line);
        let on_its_side = number.and_then(|number| match location.side {
            Side::New => diff.position_of_new(number),
            Side::Old => diff.position_of_old(number),
        });
        let changed = diff.lines().filter(|(_, line)| line.kind != LineKind::Context);
        let any = || Some(changed.min_by_key(|&(_, line)| distance(location, line))?.0);
        Some(Position { file, at: number.and_then(|_| on_its_side.or_else(any)) })
    };
    let position = best.map(|found| found.position).or_else(nearest);
    let own_files = code.files_at(&location.path);
    let in_own_file = position.is_none_or(|position| own_files.contains(&position.file));
    let has_same_definition = position.is_some_and(is_same_definition);
    let has_same_file = || location.file == Some(SavedLocation::file_code(&location.path, code));
    let of_no_match = match position {
        Some(_) if has_same_definition || location.line.is_none() => LineMatch::Similar,
        _ => LineMatch::Missing,
    };
    let is_unchanged = match &location.missing_in {
        Some(version) => version == code.whole(),
        None if location.is_comment && best.is_none_or(|it| it.line != LineMatch::Same) => false,
        None => in_own_file && (has_same_definition || has_same_file()),
    };
    let is_edited = !is_unchanged && !has_same_definition;
    let same_line = best.filter(|found| is_edited && found.line == LineMatch::Same);
    let reach = [0, 1].map(|side| {
        let is_as_it_was = same_line.is_none_or(|found| match &location.neighbours {
            Some(saved) => saved[side] == code.neighbours(found.position)[side],
            None => has_same_id(found),
        });
        if is_as_it_was { Position::NEAR } else { 0 }
    });
    Located {
        position,
        focus: best.map_or(0, |found| found.focus),
        line: best.map_or(of_no_match, |found| found.line),
        in_own_file,
        has_same_definition,
        is_unchanged,
        reach,
    }
}

/// The test of length spares reading each word of a table with millions of short rows.
fn may_hold_moved_code(line: &Line<'_>) -> bool {
    line.kind == LineKind::Added && line.text.len() + 1 >= 2 * MIN_MOVED_WORDS as usize
}

fn distance(saved: &SavedLocation, line: Line<'_>) -> u32 {
    let number = if saved.side == Side::Old { line.old } else { line.new };
    let is_on_other_side = (saved.side == Side::Old) != (line.kind == LineKind::Removed);
    saved.line.unwrap_or(0).abs_diff(number).saturating_mul(2) | u32::from(is_on_other_side)
}

impl Window {
    fn add(&mut self, offset: usize, bit: u16) {
        // A word that comes again before any other restarts the window, so that in a line of many
        // similar statements the window opens at the right one.
        if self.met == 0 || self.met == bit || offset - self.start > SAMPLED_BYTES {
            (self.start, self.met) = (offset, 0);
        }
        self.met |= bit;
        if self.met.count_ones() > self.best.0 {
            self.best = (self.met.count_ones(), self.start);
        }
    }
}
