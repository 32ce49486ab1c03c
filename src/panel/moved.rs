//! Finds the removed lines that an added line came from, in any file of the change, so that a voter
//! can tell a defect that only moved from a new one.

use std::ops::Range;

use aho_corasick::AhoCorasick;

use crate::diff::{Anchor, Diff, FileDiff, FileIndex, LineKind};

/// Lines are compared by their runs of this many bytes, so that a reworded line still matches.
const RUN_BYTES: usize = 10;
const MAX_COMPARED_BYTES: usize = 400;
/// The share of the cited line's runs that its origin must hold, in percent.
const MIN_SHARED_PERCENT: usize = 30;
/// Equal neighbours within this distance decide between lines that match equally well.
const NEIGHBOURS: usize = 3;
const LINES_AROUND: usize = 12;

/// The file and the positions around the removed line that is most like the cited one.
pub(super) fn origin(
    diff: &Diff,
    anchor: &Anchor,
    may_show: impl Fn(&FileDiff) -> bool,
) -> Option<(FileIndex, Range<usize>)> {
    let (home, cited) = (&diff.files()[anchor.file()], anchor.position()?);
    let line = Some(home.line(cited)).filter(|line| line.kind == LineKind::Added)?;
    let text = line.text.trim().as_bytes();
    let text = &text[..text.len().min(MAX_COMPARED_BYTES)];
    let mut runs: Vec<_> = text.windows(RUN_BYTES.min(text.len()).max(1)).collect();
    runs.sort_unstable();
    runs.dedup();
    let searcher = AhoCorasick::new(&runs).ok()?;
    let mut best = None;
    for (index, file) in diff.files().iter().enumerate().filter(|(_, file)| may_show(file)) {
        for (at, removed) in file.removed().filter(|(_, line)| searcher.is_match(line.text)) {
            let mut found = vec![false; runs.len()];
            searcher
                .find_overlapping_iter(removed.text)
                .for_each(|run| found[run.pattern().as_usize()] = true);
            let shared = found.iter().filter(|&&is_there| is_there).count();
            if shared * 100 >= runs.len() * MIN_SHARED_PERCENT {
                best = best.max(Some((
                    shared,
                    equal_neighbours((home, cited), (file, at)),
                    index,
                    at,
                )));
            }
        }
    }
    let (_, _, index, at) = best?;
    let hunk = &diff.files()[index].hunk_at(at).lines;
    Some((
        index,
        at.saturating_sub(LINES_AROUND).max(hunk.start)..(at + LINES_AROUND + 1).min(hunk.end),
    ))
}

fn equal_neighbours(here: (&FileDiff, usize), there: (&FileDiff, usize)) -> usize {
    fn text((file, at): (&FileDiff, usize), step: usize) -> Option<&str> {
        let at = (at + step).checked_sub(NEIGHBOURS).filter(|&at| at < file.line_count())?;
        Some(file.line(at).text.trim())
    }
    (0..=2 * NEIGHBOURS)
        .filter(|&step| text(here, step).is_some_and(|it| Some(it) == text(there, step)))
        .count()
}
