//! Pairs deleted files with added ones, in time that grows with their size and not with the
//! number of pairs. A wrong pairing hides nothing, since the two texts are then diffed.

use std::collections::HashMap;

use super::{Content, Pair, Snapshot};
use crate::diff::kind;
use crate::text::Globs;

/// A line that more deleted files than this share, such as a licence header's, is ignored.
const MAX_FILES_SHARING_LINE: usize = 8;
const MAX_LINES_COMPARED: usize = 10_000;

/// Joins each added file to a deleted one with the same blob. It needs no content, so a source
/// can call it first and spare itself the download.
pub fn pair_moves(pairs: Vec<Pair>, exclude: &Globs) -> Vec<Pair> {
    let mut links = Vec::new();
    let mut linked = vec![false; pairs.len()];
    // Of several copies, the one that kept its name is the likeliest.
    for by_name in [true, false] {
        let key = |file| key(file, by_name, exclude);
        let mut sources: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, file) in deleted(&pairs).rev().filter(|&(at, _)| !linked[at]) {
            sources.entry(key(file)).or_default().push(at);
        }
        if sources.is_empty() {
            break;
        }
        for (to, file) in added(&pairs) {
            if !linked[to]
                && let Some(from) = sources.get_mut(&key(file)).and_then(Vec::pop)
            {
                (linked[from], linked[to]) = (true, true);
                links.push((from, to));
            }
        }
    }
    join(pairs, links)
}

fn key<'a>(
    file: &'a Snapshot,
    by_name: bool,
    exclude: &Globs,
) -> (&'a str, &'a str, kind::FileRole) {
    let path = file.path.expose();
    (&file.blob, if by_name { kind::name(path) } else { "" }, kind::role(exclude, path))
}

/// Joins each added text to the deleted one with which it shares most, and at least half, of its
/// distinct lines.
pub(super) fn pair_similar(pairs: Vec<Pair>, exclude: &Globs) -> Vec<Pair> {
    if added(&pairs).next().is_none() || deleted(&pairs).next().is_none() {
        return pairs;
    }
    let line_index = deleted(&pairs)
        .flat_map(|(at, file)| line_hashes(file).into_iter().map(move |hash| (hash, at as u32)));
    let mut line_index: Vec<_> = line_index.collect();
    line_index.sort_unstable();
    let mut sizes = vec![0; pairs.len()];
    let distinctive =
        line_index.chunk_by(|a, b| a.0 == b.0).filter(|all| all.len() <= MAX_FILES_SHARING_LINE);
    distinctive.flatten().for_each(|&(_, at)| sizes[at as usize] += 1);

    let mut candidates = Vec::new();
    for (to, file) in added(&pairs) {
        let mut shared: HashMap<usize, usize> = HashMap::new();
        let mut size = 0;
        for hash in line_hashes(file) {
            let sharing = &line_index[line_index.partition_point(|entry| entry.0 < hash)..];
            let sharing = &sharing[..sharing.partition_point(|entry| entry.0 == hash)];
            if sharing.len() <= MAX_FILES_SHARING_LINE {
                size += 1;
                sharing.iter().for_each(|&(_, at)| *shared.entry(at as usize).or_default() += 1);
            }
        }
        let scores = shared.into_iter().map(|(from, n)| (100 * n / sizes[from].max(size), from));
        let plain = |from: usize| {
            let from = pairs[from].0.as_ref().map_or("", |old| old.path.expose());
            kind::is_plain_rename(exclude, from, file.path.expose())
        };
        let alike = scores.filter(|&(score, from)| score >= 50 && plain(from));
        candidates.extend(alike.map(|(score, from)| (100 - score, from, to)));
    }
    candidates.sort_unstable();
    let mut linked = vec![false; pairs.len()];
    let mut links = Vec::new();
    for (_, from, to) in candidates {
        if !linked[from] && !linked[to] {
            (linked[from], linked[to]) = (true, true);
            links.push((from, to));
        }
    }
    join(pairs, links)
}

fn line_hashes(file: &Snapshot) -> Vec<u32> {
    let bytes = match &file.content {
        Content::Bytes(bytes) => bytes.as_slice(),
        _ => &[],
    };
    let lines = bytes.split(|&byte| byte == b'\n').take(MAX_LINES_COMPARED).map(<[u8]>::trim_ascii);
    let mut hashes: Vec<_> = lines.filter(|line| !line.is_empty()).map(crc32fast::hash).collect();
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}

fn deleted(pairs: &[Pair]) -> impl DoubleEndedIterator<Item = (usize, &Snapshot)> {
    pairs.iter().enumerate().filter_map(|(at, (old, new))| Some((at, unpaired(old, new)?)))
}

fn added(pairs: &[Pair]) -> impl Iterator<Item = (usize, &Snapshot)> {
    pairs.iter().enumerate().filter_map(|(at, (old, new))| Some((at, unpaired(new, old)?)))
}

/// The side, if the other is missing. Only files count, since a moved symlink points elsewhere.
fn unpaired<'a>(side: &'a Option<Snapshot>, other: &Option<Snapshot>) -> Option<&'a Snapshot> {
    side.as_ref().filter(|file| other.is_none() && file.mode.is_file() && !file.blob.is_empty())
}

fn join(mut pairs: Vec<Pair>, links: Vec<(usize, usize)>) -> Vec<Pair> {
    for (from, to) in links {
        pairs[to].0 = pairs[from].0.take();
    }
    pairs.retain(|(old, new)| old.is_some() || new.is_some());
    pairs
}
