//! A diff from whole files. Git, GitHub and GitLab all come this way, so one change has the same
//! hunks, evidence and ids wherever it is reviewed.

mod edits;
mod renames;

use rayon::prelude::*;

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

/// False for a pure rename or a mode change, unless it makes the file run.
pub fn needs_content(pair: &Pair) -> bool {
    !matches!(pair, (Some(old), Some(new))
        if same_blob(old, new) && same_type(old, new) && !starts_to_run(old, new))
}

impl Diff {
    /// Pairs renames and diffs the files. Where they do not all fit in 16 MiB of diff, the largest
    /// are listed as too large. Excluded files have 16 MiB of their own.
    #[doc(hidden)]
    pub fn compare(pairs: Vec<Pair>, exclude: &Globs) -> Self {
        let pairs = pairs.into_par_iter().map(classified).collect();
        let mut pairs = renames::pair_similar(pair_moves(pairs, exclude), exclude);
        pairs.sort_by(|a, b| path(a).cmp(path(b)));
        let pairs = pairs.into_par_iter().flat_map_iter(|pair| split(pair, exclude));
        let pending: Vec<_> = pairs.map(PendingDiff::new).collect();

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
    fn new(mut pair: Pair) -> Self {
        let unchanged = !needs_content(&pair);
        if unchanged {
            pair.0.iter_mut().chain(&mut pair.1).for_each(|file| file.content = Content::Same);
        }
        let binary_code = pair.1.as_ref().and_then(|new| match new.content {
            Content::BinaryCode(why) => Some(Body::Unreadable(why.into())),
            _ => None,
        });
        let (old, old_body) = pair.0.map(Snapshot::into_version).unzip();
        let (new, new_body) = pair.1.map(Snapshot::into_version).unzip();
        let body = match (old_body, binary_code.or(new_body)) {
            _ if unchanged => Body::NoContent,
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

/// Code that leaves the tests counts too, since it starts to run in production.
fn starts_to_run(old: &Snapshot, new: &Snapshot) -> bool {
    let (from, to) = (old.path.expose(), new.path.expose());
    kind::starts_to_run((from, old.mode), (to, new.mode)) || kind::leaves_tests(from, to)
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
        || (needs_content(&pair) && changes_format);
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
            Content::Same => Body::Unreadable("its bytes were not fetched".into()),
            Content::Unreadable(why) => Body::Unreadable(why),
            Content::TooLarge(why) => Body::TooLarge(why),
        };
        version.blob = Some(self.blob).filter(|blob| !blob.is_empty());
        (version, body)
    }
}
