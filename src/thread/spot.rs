//! Finds, in this change, the code that a finding cited in an earlier one.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::sketch::{Key, Sketch};
use crate::diff::{Anchor, Body, Diff, FileDiff, FileIndex, Line, LineKind, Side};
use crate::syntax::{Parsed, blank_comments, code_fingerprint};

/// How far a model's citation of one defect strays. The evidence reaches as far.
pub(super) const NEIGHBOURS: usize = 2;
/// The likeliest lines whose definitions are compared, beside every exact copy of the line.
const LIKELIEST: usize = 8;
/// Each comparison reads a file. Past this many, the search gives up and says so.
const MAX_COMPARISONS: usize = 200;
/// A line with fewer words has them all in much other code.
const FEWEST_WORDS: usize = 4;
/// The most lines that one line is spread over.
const WRAPPED_LINES: usize = 40;

/// Where a finding stood, in terms that outlive line numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Spot {
    pub file: Key,
    /// The definition or hunk, without comments and layout.
    pub code: Key,
    side: Side,
    /// `None` for a whole file.
    line: Option<u32>,
    words: Sketch,
    around: Sketch,
}

/// A line of this change, or a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Place {
    pub file: FileIndex,
    pub at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Found {
    Unchanged(Place),
    /// The most similar code. Its definition or hunk differs.
    Changed(Place),
    /// This file could not be searched, so the code may be there still.
    Unsure(FileIndex),
    Gone,
}

/// The code of one change. Each file is read at most once, and only if it is asked about.
pub(super) struct Code<'a> {
    pub diff: &'a Diff,
    parsed: Parsed,
    rows: HashMap<FileIndex, Vec<Row>>,
    units: HashMap<Place, (Key, Range<u32>)>,
}

struct Row {
    words: Sketch,
    is_code: bool,
}

struct Lead {
    place: Place,
    is_copy: bool,
    score: usize,
    distance: u32,
}

impl Place {
    pub fn of(anchor: &Anchor) -> Self {
        Self { file: anchor.file(), at: anchor.position() }
    }
}

impl<'a> Code<'a> {
    pub fn new(diff: &'a Diff) -> Self {
        Self { diff, parsed: Parsed::default(), rows: HashMap::new(), units: HashMap::new() }
    }

    pub fn anchor(&self, place: Place) -> Anchor {
        match place.at {
            Some(at) => self.diff.anchor_line(place.file, at, 0),
            None => self.diff.anchor_file(place.file),
        }
    }

    pub fn spot(&mut self, place: Place) -> Spot {
        let (file, anchor) = (&self.diff.files()[place.file], self.anchor(place));
        let (words, around) = place.at.map_or_else(Default::default, |at| {
            let rows = self.rows(place.file);
            (rows[at].words.clone(), surroundings(file, rows, at))
        });
        let (side, line) = (anchor.side(), anchor.line());
        Spot {
            file: Key::of(file.path().expose()),
            code: self.print(place),
            side,
            line,
            words,
            around,
        }
    }

    /// The fingerprint of the definition or hunk around a place.
    pub fn print(&mut self, place: Place) -> Key {
        self.unit(place).0.clone()
    }

    /// How many lines apart two places are, if they could be two citations of one defect.
    pub fn distance(&mut self, place: Place, other: Place) -> Option<usize> {
        let (at, other_at) = (place.at?, other.at?);
        let file = &self.diff.files()[place.file];
        let distance = at.abs_diff(other_at);
        let close = place.file == other.file
            && distance <= NEIGHBOURS
            && file.hunk_at(at) == file.hunk_at(other_at);
        (close && self.unit(place).1.contains(&file.line(other_at).new)).then_some(distance)
    }

    /// Whether the line at a place reads as the cited one did.
    pub fn is_same_line(&mut self, spot: &Spot, place: Place) -> bool {
        place.at.is_some_and(|at| self.rows(place.file)[at].words == spot.words)
    }

    pub fn is_same_file(&self, spot: &Spot, place: Place) -> bool {
        let file = &self.diff.files()[place.file];
        let mut paths = std::iter::once(file.path()).chain(file.renamed_from());
        paths.any(|path| Key::of(path.expose()) == spot.file)
    }

    /// Code with one of these `prints` is unchanged, even in another file.
    pub fn find(&mut self, spot: &Spot, prints: &[Key]) -> Found {
        let files = self.diff.files();
        let is_home = |&file: &FileIndex| self.is_same_file(spot, Place { file, at: None });
        let (home, abroad): (Vec<_>, Vec<_>) = (0..files.len()).partition(is_home);
        let mut likeliest = Vec::new();
        for (indexes, at_home) in [(&home, true), (&abroad, false)] {
            let mut leads: Vec<_> =
                indexes.iter().flat_map(|&index| self.leads(spot, index, at_home)).collect();
            leads.sort_by_key(|lead| (Reverse(lead.score), lead.distance));
            let compared =
                leads.iter().enumerate().filter(|(n, lead)| *n < LIKELIEST || lead.is_copy);
            for (count, (_, lead)) in compared.enumerate() {
                if count == MAX_COMPARISONS {
                    return Found::Unsure(lead.place.file);
                }
                if prints.contains(&self.print(lead.place)) {
                    return Found::Unchanged(lead.place);
                }
            }
            likeliest.extend(leads.into_iter().next());
        }
        let rewrapped: Vec<_> =
            (0..files.len()).flat_map(|index| self.rewrapped(spot, index)).collect();
        for &place in rewrapped.iter().take(LIKELIEST) {
            if prints.contains(&self.print(place)) {
                return Found::Unchanged(place);
            }
        }
        let unread = home.iter().find(|&&index| is_unread(&files[index]));
        match (unread, likeliest.iter().min_by_key(|lead| Reverse(lead.score))) {
            (Some(&index), _) => Found::Unsure(index),
            (None, Some(lead)) => Found::Changed(lead.place),
            (None, None) => rewrapped.first().map_or(Found::Gone, |&place| Found::Changed(place)),
        }
    }

    /// Where all the words of the cited line stand close together on added lines, as they do once a
    /// formatter has spread it out or joined it to its neighbours.
    fn rewrapped(&mut self, spot: &Spot, index: FileIndex) -> Vec<Place> {
        let mut places = Vec::new();
        if spot.side == Side::Old || spot.words.len() < FEWEST_WORDS {
            return places;
        }
        let file = &self.diff.files()[index];
        let rows = self.rows(index);
        let mut last_seen = vec![None; spot.words.len()];
        for (at, _) in file.added() {
            spot.words.shared_with(&rows[at].words).for_each(|word| last_seen[word] = Some(at));
            let near = last_seen.iter().flatten().filter(|&&seen| at - seen <= WRAPPED_LINES);
            // One feature is the punctuation, which wrapping divides.
            if near.clone().count() + 1 >= last_seen.len() {
                places.push(Place { file: index, at: near.min().copied() });
                last_seen.fill(None);
            }
        }
        places
    }

    /// In the finding's own file, a line's surroundings are enough, since it may be rewritten.
    fn leads(&mut self, spot: &Spot, index: FileIndex, at_home: bool) -> Vec<Lead> {
        let Some(number) = spot.line else {
            let place = Place { file: index, at: None };
            return Vec::from_iter(at_home.then_some(Lead {
                place,
                is_copy: true,
                score: 0,
                distance: 0,
            }));
        };
        let file = &self.diff.files()[index];
        let rows = self.rows(index);
        let on_side = file
            .lines()
            .filter(|(_, line)| (line.kind == LineKind::Removed) == (spot.side == Side::Old));
        let lead = |(at, line): (usize, Line<'_>)| {
            let words = rows[at].words.likeness(&spot.words);
            let is_copy = rows[at].words == spot.words && (at_home || !spot.words.is_empty());
            if !is_copy && words < 60 && !(at_home && rows[at].is_code) {
                return None;
            }
            let around = surroundings(file, rows, at).likeness(&spot.around);
            let is_likely = match at_home {
                true => is_copy || words >= 40 || around >= 50,
                false => around >= 30 || is_copy && line.kind != LineKind::Context,
            };
            let distance =
                number.abs_diff(if spot.side == Side::Old { line.old } else { line.new });
            let place = Place { file: index, at: Some(at) };
            is_likely.then_some(Lead { place, is_copy, score: 2 * words + around, distance })
        };
        on_side.filter_map(lead).collect()
    }

    fn unit(&mut self, place: Place) -> &(Key, Range<u32>) {
        self.units.entry(place).or_insert_with(|| {
            let file = &self.diff.files()[place.file];
            let (print, lines) =
                code_fingerprint(&self.parsed, file, place.at.unwrap_or(usize::MAX));
            (Key::of(&print), lines)
        })
    }

    fn rows(&mut self, index: FileIndex) -> &[Row] {
        self.rows.entry(index).or_insert_with(|| {
            let file = &self.diff.files()[index];
            let row = |(code, (_, line)): (String, (usize, Line<'_>))| {
                let is_code = !code.trim().is_empty();
                let words =
                    if is_code { Sketch::of_code(&code) } else { Sketch::of_comment(line.text) };
                Row { words, is_code }
            };
            blank_comments(&self.parsed, file).into_iter().zip(file.lines()).map(row).collect()
        })
    }
}

fn is_unread(file: &FileDiff) -> bool {
    matches!(file.body(), Body::Binary | Body::Unreadable(_) | Body::TooLarge(_))
}

/// The nearest code above and below a line, on its side of its hunk.
fn surroundings(file: &FileDiff, rows: &[Row], at: usize) -> Sketch {
    const REACH: usize = 50;
    let hunk = &file.hunk_at(at).lines;
    let absent =
        if file.line(at).kind == LineKind::Removed { LineKind::Added } else { LineKind::Removed };
    let counts = |&other: &usize| rows[other].is_code && file.line(other).kind != absent;
    let above = (hunk.start..at).rev().take(REACH).filter(counts).take(NEIGHBOURS);
    let below = (at + 1..hunk.end).take(REACH).filter(counts).take(NEIGHBOURS);
    Sketch::merged(above.chain(below).map(|other| &rows[other].words))
}
