//! A diff from whole files. Git, GitHub and GitLab all come this way, so one change has the same
//! hunks, evidence and ids wherever it is reviewed.

mod bulk;
mod edits;
mod renames;

use std::collections::HashSet;

use rayon::prelude::*;

pub(super) use bulk::{Move, in_bulk};
pub use renames::pair_moves;

use super::hunk::Lines;
use super::{Body, Content, Diff, FileDiff, MAX_DIFF_BYTES, Mode, Version, content, kind};
use crate::text::{Globs, Untrusted};
use edits::Edits;

/// A file on one side of a change, as its source has it.
#[derive(Clone)]
pub struct Snapshot {
    pub path: Untrusted,
    pub mode: Mode,
    /// The id of the blob, or of a submodule's commit. Empty where it is not known.
    pub blob: String,
    pub content: Content,
}

/// A file before and after the change.
pub type Pair = (Option<Snapshot>, Option<Snapshot>);

/// For each pair, whether [`Diff::compare`] needs its bytes. It needs those of a deleted data file
/// only where an added file may be the same one, moved and edited.
pub fn needs_content(pairs: &[Pair], exclude: &Globs) -> Vec<bool> {
    let added = pairs.iter().filter(|pair| pair.0.is_none());
    let added: HashSet<_> = added.map(|pair| kind::extension(path(pair))).collect();
    let needs = |(pair, is_bulk): (&Pair, bool)| {
        let is_gone = deletes_data(pair) && !added.contains(kind::extension(path(pair)));
        !(is_bulk || is_gone || is_unchanged(pair))
    };
    pairs.iter().zip(bulk_moves(pairs, exclude)).map(needs).collect()
}

/// A pure rename or a mode change that cannot make the file run.
fn is_unchanged(pair: &Pair) -> bool {
    matches!(pair, (Some(old), Some(new))
        if same_blob(old, new) && same_type(old, new) && !starts_to_run(old, new))
}

fn bulk_moves(pairs: &[Pair], exclude: &Globs) -> Vec<bool> {
    let moves = pairs.iter().map(|(old, new)| {
        let (old, new) = old.as_ref().zip(new.as_ref())?;
        same_blob(old, new).then(|| [old, new].map(|file| (file.path.expose(), file.mode)))
    });
    in_bulk(moves, exclude)
}

fn deletes_data(pair: &Pair) -> bool {
    let (Some(old), None) = pair else { return false };
    let bytes = match &old.content {
        Content::Bytes(bytes) => bytes.len(),
        Content::DeletedData => return true,
        _ => 0,
    };
    old.mode.is_file() && !old.content.is_binary() && kind::is_data(old.path.expose(), bytes)
}

impl Diff {
    /// Pairs renames and diffs the files. Where they do not all fit in 16 MiB of diff, the largest
    /// are listed as too large. Excluded files have 16 MiB of their own.
    #[doc(hidden)]
    pub fn compare(pairs: Vec<Pair>, exclude: &Globs) -> Self {
        let pairs = pairs.into_par_iter().map(classified).collect();
        let mut pairs = renames::pair_similar(pair_moves(pairs, exclude), exclude);
        pairs.sort_by(|a, b| path(a).cmp(path(b)));
        let bulk = bulk_moves(&pairs, exclude);
        let pending = pairs.into_par_iter().zip(bulk).flat_map_iter(|(pair, is_bulk)| {
            let sections = if is_bulk { vec![pair] } else { split(pair, exclude) };
            sections.into_iter().map(move |pair| {
                if is_bulk || deletes_data(&pair) {
                    PendingDiff::without_content(pair)
                } else {
                    PendingDiff::new(pair)
                }
            })
        });
        let pending: Vec<_> = pending.collect();

        let mut smallest_first: Vec<_> = pending.into_iter().enumerate().collect();
        smallest_first.sort_by_key(|(_, pending)| pending.bytes());
        let mut rooms = [MAX_DIFF_BYTES; 2];
        let mut files = Vec::with_capacity(smallest_first.len());
        for (at, pending) in smallest_first {
            let excluded = kind::is_excluded(exclude, pending.file.path().expose());
            files.push((at, pending.finish(&mut rooms[usize::from(excluded)])));
        }
        files.sort_by_key(|(at, _)| *at);
        Self::new(files.into_iter().map(|(_, file)| file).collect(), Vec::new())
    }
}

/// The one or two sections of a single file. Their lines are taken out of `room`.
pub(super) fn file_diffs(pair: Pair, exclude: &Globs, room: &mut usize) -> Vec<FileDiff> {
    let pairs = split(classified(pair), exclude).into_iter();
    pairs.map(|pair| PendingDiff::new(pair).finish(room)).collect()
}

/// A file whose lines are not yet copied out, since they may not fit.
struct PendingDiff {
    file: FileDiff,
    /// With the size of their hunks.
    edits: Option<(Edits, usize)>,
}

impl PendingDiff {
    fn without_content((old, new): Pair) -> Self {
        let version = |file: Snapshot| Snapshot { content: Content::Same, ..file }.into_version().0;
        let mut file =
            FileDiff::new(old.map(version), new.map(version), Body::NoContent, Lines::default());
        file.set_texts(None, None);
        Self { file, edits: None }
    }

    fn new(pair: Pair) -> Self {
        if is_unchanged(&pair) {
            return Self::without_content(pair);
        }
        let binary_code = pair.1.as_ref().and_then(|new| match new.content {
            Content::BinaryCode(why) => Some(Body::Unreadable(why.into())),
            _ => None,
        });
        let (old, old_body) = pair.0.map(Snapshot::into_version).unzip();
        let (new, new_body) = pair.1.map(Snapshot::into_version).unzip();
        let body = match (old_body, binary_code.or(new_body)) {
            (_, Some(gap @ (Body::Unreadable(_) | Body::TooLarge(_))))
            | (Some(gap @ (Body::Unreadable(_) | Body::TooLarge(_))), _) => gap,
            (Some(Body::Binary), _) | (_, Some(Body::Binary)) => Body::Binary,
            _ => return Self::of_texts(old, new),
        };
        let mut file = FileDiff::new(old, new, body, Lines::default());
        file.set_texts(None, None);
        Self { file, edits: None }
    }

    fn of_texts(old: Option<Version>, new: Option<Version>) -> Self {
        let file = FileDiff::new(old, new, Body::NoContent, Lines::default());
        let (old, new) = texts(&file);
        let edits = Edits::between(old, new);
        let bytes = edits.bytes(old, new);
        Self { edits: (bytes > 0).then_some((edits, bytes)), file }
    }

    fn bytes(&self) -> usize {
        self.edits.as_ref().map_or(0, |(_, bytes)| *bytes)
    }

    /// Copies the lines out if they fit in `room`, and takes their size from it.
    fn finish(self, room: &mut usize) -> FileDiff {
        let Self { mut file, edits } = self;
        match edits {
            Some((edits, bytes)) if bytes <= *room => {
                *room -= bytes;
                let (old, new) = texts(&file);
                let lines = edits.lines(old, new);
                file.set_body(Body::Text, lines);
                // Only the hunks of a credential file are reviewed. The rest must reach no model.
                if kind::is_credential(file.path().expose()) {
                    file.set_texts(None, None);
                }
            }
            Some(_) => {
                let why = format!("it does not fit in {} MiB of diff", MAX_DIFF_BYTES >> 20);
                file.set_body(Body::TooLarge(why.into()), Lines::default());
                file.set_texts(None, None);
            }
            None => {}
        }
        file
    }
}

fn texts(file: &FileDiff) -> (&str, &str) {
    (file.old_text().unwrap_or_default(), file.new_text().unwrap_or_default())
}

fn path((old, new): &Pair) -> &str {
    new.as_ref().or(old.as_ref()).map_or("", |file| file.path.expose())
}

fn same_blob(old: &Snapshot, new: &Snapshot) -> bool {
    old.blob == new.blob && !old.blob.is_empty()
}

fn same_type(old: &Snapshot, new: &Snapshot) -> bool {
    old.mode == new.mode || (old.mode.is_file() && new.mode.is_file())
}

fn starts_to_run(old: &Snapshot, new: &Snapshot) -> bool {
    kind::may_start_to_run((old.path.expose(), old.mode), (new.path.expose(), new.mode))
}

/// The pair with bytes left only where they are text.
fn classified((old, new): Pair) -> Pair {
    (old.map(Snapshot::classified), new.map(Snapshot::classified))
}

/// Turns a pair into a deletion and an addition where the new version must be read as a whole.
fn split(pair: Pair, exclude: &Globs) -> Vec<Pair> {
    let (Some(old), Some(new)) = &pair else { return vec![pair] };
    let (from, to) = (old.path.expose(), new.path.expose());
    if from == to && same_blob(old, new) && same_type(old, new) && starts_to_run(old, new) {
        // Only the mode changes, so no line is removed.
        return vec![(None, pair.1)];
    }
    let changes_format = (old.has_text() && new.content.is_binary())
        || (old.content.is_binary() && matches!(new.content, Content::Bytes(_)));
    let apart = !same_type(old, new)
        || starts_to_run(old, new)
        || (from != to && !kind::is_plain_rename(exclude, from, to))
        || (!is_unchanged(&pair) && changes_format);
    if apart { vec![(pair.0, None), (None, pair.1)] } else { vec![pair] }
}

impl Snapshot {
    pub(super) fn of(version: &Version, content: Content) -> Self {
        Self { path: version.path.clone(), mode: version.mode, blob: String::new(), content }
    }

    fn classified(self) -> Self {
        let path = self.path.expose();
        let content = match self.content {
            Content::Bytes(bytes) => Content::of_bytes(path, self.mode, bytes),
            Content::Binary if kind::is_code(path) => Content::of_name(path, self.mode),
            content => content,
        };
        Self { content, ..self }
    }

    fn has_text(&self) -> bool {
        matches!(&self.content, Content::Bytes(bytes) if !bytes.is_empty())
    }

    fn into_version(self) -> (Version, Body) {
        let mut version = Version {
            path: self.path,
            mode: self.mode,
            is_binary_code: matches!(self.content, Content::BinaryCode(_)),
            ..Version::default()
        };
        let body = match self.content {
            _ if self.mode == Mode::Submodule && !self.blob.is_empty() => {
                version.text = Some(format!("Subproject commit {}\n", self.blob).into());
                Body::Text
            }
            Content::Bytes(bytes) => {
                let text = content::decode(version.path.expose(), self.mode, &bytes);
                version.text = Some(text.into());
                Body::Text
            }
            Content::Binary | Content::BinaryCode(_) => Body::Binary,
            Content::Same | Content::DeletedData => {
                Body::Unreadable("its bytes were not fetched".into())
            }
            Content::Unreadable(why) => Body::Unreadable(why),
            Content::TooLarge(why) => Body::TooLarge(why),
        };
        version.blob = Some(self.blob).filter(|blob| !blob.is_empty());
        (version, body)
    }
}
