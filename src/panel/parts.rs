//! Splits a change into parts that each fit one request, and that together hold every row.
//!
//! Whole files stay together where they fit. A larger one is split between hunks, else between
//! lines, else inside a line.

use std::ops::Range;

use super::listing::{Listing, Listings, View};
use crate::diff::FileIndex;

const OVERLAP_ROWS: usize = 6;
const OVERLAP_BYTES: usize = 600;

/// A run of one listing's rows.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub file: FileIndex,
    pub rows: Range<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct Part {
    pub view: View,
    pub pieces: Vec<Piece>,
}

pub(super) fn pack(
    listings: &Listings<'_>,
    view: View,
    pieces: Vec<Piece>,
    capacity: usize,
) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    let mut left = 0;
    for Piece { file, rows } in pieces {
        let listing = listings.get(file, view);
        for rows in split(listing, rows, capacity) {
            let cost = listing.cost(rows.clone());
            match parts.last_mut().filter(|_| cost <= left) {
                Some(part) => part.pieces.push(Piece { file, rows }),
                None => {
                    parts.push(Part { view, pieces: vec![Piece { file, rows }] });
                    left = capacity;
                }
            }
            left = left.saturating_sub(cost);
        }
    }
    parts
}

impl Part {
    pub fn cost(&self, listings: &Listings<'_>) -> usize {
        self.pieces
            .iter()
            .map(|piece| listings.get(piece.file, self.view).cost(piece.rows.clone()))
            .sum()
    }

    /// `None` for a part of one row.
    pub fn halves(&self, listings: &Listings<'_>) -> Option<[Part; 2]> {
        let part = |pieces: &[Piece]| Part { view: self.view, pieces: pieces.to_vec() };
        let [Piece { file, rows }] = &self.pieces[..] else {
            let mut left = self.cost(listings) / 2;
            let in_first_half = self.pieces.iter().take_while(|piece| {
                left = left
                    .saturating_sub(listings.get(piece.file, self.view).cost(piece.rows.clone()));
                left > 0
            });
            let (first, second) = self.pieces.split_at(in_first_half.count().max(1));
            return Some([part(first), part(second)]);
        };
        let listing = listings.get(*file, self.view);
        let half = listing.cost(rows.clone()) / 2;
        let middle = rows.start.midpoint(rows.end);
        let end = (middle > rows.start).then(|| line_start(listing, rows.start, middle))?;
        let start = overlap(listing, rows.start..end, half);
        Some([rows.start..end, start..rows.end].map(|rows| part(&[Piece { file: *file, rows }])))
    }
}

/// The rows nearest to `centre` that cost at most `capacity` together.
pub(super) fn around(listing: &Listing, centre: usize, capacity: usize) -> Range<usize> {
    let mut rows = centre..centre;
    loop {
        let before = rows.clone();
        if rows.end < listing.len() && listing.cost(rows.start..rows.end + 1) <= capacity {
            rows.end += 1;
        }
        if rows.start > 0 && listing.cost(rows.start - 1..rows.end) <= capacity {
            rows.start -= 1;
        }
        if rows == before {
            return rows;
        }
    }
}

fn split(listing: &Listing, rows: Range<usize>, capacity: usize) -> Vec<Range<usize>> {
    let mut runs = Vec::new();
    // Rows from `start` to `fresh` were in the run before this one too.
    let (mut start, mut fresh) = (rows.start, rows.start);
    while fresh < rows.end {
        let end = if listing.cost(start..rows.end) <= capacity {
            rows.end
        } else {
            let most = fitting(listing, start, fresh + 1..rows.end, capacity);
            hunk_start(listing, fresh, most, capacity)
                .unwrap_or_else(|| line_start(listing, fresh, most))
        };
        runs.push(start..end);
        (start, fresh) = (overlap(listing, start..end, capacity), end);
    }
    runs
}

/// The furthest of `ends` that fits. Where none does it is the first, and the size guard refuses.
fn fitting(listing: &Listing, start: usize, ends: Range<usize>, capacity: usize) -> usize {
    let fits = (ends.start..=ends.end).take_while(|&end| listing.cost(start..end) <= capacity);
    fits.last().unwrap_or(ends.start)
}

/// The last start of a hunk in reach, unless that hunk has to be split anyway.
fn hunk_start(listing: &Listing, after: usize, most: usize, capacity: usize) -> Option<usize> {
    let start = (after + 1..=most).rfind(|&row| listing.starts_hunk(row))?;
    let mut ends =
        (start + 1..=listing.len()).take_while(|&end| listing.cost(start..end) <= capacity);
    ends.any(|end| listing.starts_hunk(end)).then_some(start)
}

fn line_start(listing: &Listing, after: usize, most: usize) -> usize {
    (after + 1..=most).rfind(|&row| listing.starts_line(row)).unwrap_or(most)
}

/// Where the next run starts, so that a defect on the seam is seen whole.
fn overlap(listing: &Listing, run: Range<usize>, capacity: usize) -> usize {
    let end = run.end;
    if listing.starts_hunk(end) {
        return end;
    }
    let allowed = listing.cost(end..end) + OVERLAP_BYTES.min(capacity / 6);
    let mut starts = end.saturating_sub(OVERLAP_ROWS).max(run.start + 1)..end;
    let suits = |&start: &usize| {
        (listing.starts_line(start) || !listing.starts_line(end))
            && listing.cost(start..end) <= allowed
    };
    starts.find(suits).unwrap_or(end)
}
