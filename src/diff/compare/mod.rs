//! A diff from whole files. Git, GitHub and GitLab all come this way, so one change has the same
//! hunks, evidence and ids wherever it is reviewed.

mod edits;
mod renames;

use rayon::prelude::*;

pub use renames::pair_moves;

use super::hunk::Lines;
use super::{Body, Diff, FileDiff, MAX_DIFF_BYTES, Mode, Version, kind, looks_binary};
use crate::text::{Globs, Untrusted};
use edits::Edits;

const FIRST_BYTES: usize = 64;

/// A file on one side of a change, as its source has it.
#[derive(Clone)]
pub struct Snapshot {
    pub path: Untrusted,
    pub mode: Mode,
    /// The id of the blob, or of a submodule's commit.
    pub blob: String,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    /// Of a file for which [`is_binary`] holds, the start is enough.
    Bytes(Vec<u8>),
    /// Called binary by its source, and not downloaded.
    Binary,
    /// Not downloaded, because [`needs_content`] is false.
    Same,
    Unreadable(Untrusted),
    TooLarge(Untrusted),
}

/// A file before and after the change.
pub type Pair = (Option<Snapshot>, Option<Snapshot>);

/// Whether these bytes are listed and not read. A NUL is not enough where the name or a shebang
/// says that they are code.
pub fn is_binary(path: &str, mode: Mode, bytes: &[u8]) -> bool {
    looks_binary(bytes)
        && mode.is_file()
        && !bytes.starts_with(b"#!")
        && !kind::is_always_text(path)
        && !(is_utf16(bytes) && kind::may_be_script(path, mode))
        && !(kind::is_command(path, mode) && a_shell_would_run(bytes))
}

fn is_utf16(bytes: &[u8]) -> bool {
    matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
}

/// It needs no shebang, and refuses only a NUL in the first line, which every compiled program has.
fn a_shell_would_run(bytes: &[u8]) -> bool {
    bytes.iter().find(|byte| matches!(byte, 0 | b'\n')) == Some(&b'\n')
}

/// False for a pure rename or a mode change.
pub fn needs_content(pair: &Pair) -> bool {
    !matches!(pair, (Some(old), Some(new))
        if old.blob == new.blob && !old.blob.is_empty() && same_type(old, new))
}

impl Diff {
    /// Pairs renames and diffs the files. One that does not fit in 16 MiB of diff is listed as too
    /// large. Excluded files have 16 MiB of their own, so that they crowd out nothing.
    #[doc(hidden)]
    pub fn compare(pairs: Vec<Pair>, exclude: &Globs) -> Self {
        let mut pairs = renames::pair_similar(pair_moves(pairs, exclude), exclude);
        pairs.sort_by(|a, b| path(a).cmp(path(b)));
        let sections: Vec<_> =
            pairs.into_par_iter().flat_map_iter(|pair| split(pair, exclude)).map(section).collect();
        let mut rooms = [MAX_DIFF_BYTES; 2];
        let files = sections.into_iter().map(|section| {
            let excluded = kind::is_excluded(exclude, section.file.path().expose());
            section.within(&mut rooms[usize::from(excluded)])
        });
        Self::new(files.collect(), Vec::new())
    }
}

/// A file whose lines are not yet copied out, since they may not fit.
pub(super) struct Section {
    file: FileDiff,
    edits: Option<(Edits, usize)>,
}

impl Section {
    pub fn of_texts(old: Option<Version>, new: Option<Version>) -> Self {
        let file = FileDiff::new(old, new, Body::NoContent, Lines::default());
        let (old, new) = texts(&file);
        let edits = Edits::between(old, new);
        let bytes = edits.bytes(old, new);
        Self { edits: (bytes > 0).then_some((edits, bytes)), file }
    }

    pub fn within(self, room: &mut usize) -> FileDiff {
        let Self { mut file, edits } = self;
        match edits {
            Some((edits, bytes)) if bytes <= *room => {
                *room -= bytes;
                let (old, new) = texts(&file);
                let lines = edits.lines(old, new);
                file.set_body(Body::Text, lines);
                // The changed lines of a credential file are reviewed; the rest is nobody's context.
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

fn same_type(old: &Snapshot, new: &Snapshot) -> bool {
    old.mode == new.mode || (old.mode.is_file() && new.mode.is_file())
}

/// Two versions that cannot be diffed line by line become a deletion and an addition.
fn split(pair: Pair, exclude: &Globs) -> Vec<Pair> {
    let apart = match &pair {
        (Some(old), Some(new)) => {
            let (from, to) = (old.path.expose(), new.path.expose());
            !same_type(old, new)
                || (from != to && !kind::is_plain_rename(exclude, from, to))
                || (needs_content(&pair) && old.holds_binary() != new.holds_binary())
        }
        _ => false,
    };
    if apart { vec![(pair.0, None), (None, pair.1)] } else { vec![pair] }
}

fn section(mut pair: Pair) -> Section {
    let unchanged = !needs_content(&pair);
    if unchanged {
        pair.0.iter_mut().chain(&mut pair.1).for_each(|file| file.content = Content::Same);
    }
    let (old, old_body) = pair.0.map(Snapshot::into_version).unzip();
    let (new, new_body) = pair.1.map(Snapshot::into_version).unzip();
    let body = match (old_body, new_body) {
        _ if unchanged => Body::NoContent,
        (_, Some(gap @ (Body::Unreadable(_) | Body::TooLarge(_))))
        | (Some(gap @ (Body::Unreadable(_) | Body::TooLarge(_))), _) => gap,
        (Some(Body::Binary), _) | (_, Some(Body::Binary)) => Body::Binary,
        _ => return Section::of_texts(old, new),
    };
    let mut file = FileDiff::new(old, new, body, Lines::default());
    file.set_texts(None, None);
    Section { file, edits: None }
}

impl Snapshot {
    fn holds_binary(&self) -> bool {
        match &self.content {
            Content::Bytes(bytes) => is_binary(self.path.expose(), self.mode, bytes),
            Content::Binary => !kind::is_always_text(self.path.expose()),
            _ => false,
        }
    }

    fn into_version(self) -> (Version, Body) {
        let binary = self.holds_binary();
        let mut version = Version { path: self.path, mode: self.mode, ..Version::default() };
        let body = match self.content {
            _ if self.mode == Mode::Submodule => {
                version.text = Some(format!("Subproject commit {}\n", self.blob).into());
                Body::Text
            }
            Content::Bytes(bytes) => version.fill(&bytes),
            Content::Binary if binary => Body::Binary,
            Content::Binary => {
                Body::Unreadable("it is called binary, but its name says code".into())
            }
            Content::Same => Body::Unreadable("its bytes were not fetched".into()),
            Content::Unreadable(why) => Body::Unreadable(why),
            Content::TooLarge(why) => Body::TooLarge(why),
        };
        version.blob = Some(self.blob).filter(|blob| !blob.is_empty());
        (version, body)
    }
}

impl Version {
    /// Takes the file's bytes as its text, or notes how they start if they are binary.
    pub(super) fn fill(&mut self, bytes: &[u8]) -> Body {
        if is_binary(self.path.expose(), self.mode, bytes) {
            self.first_bytes = bytes[..bytes.len().min(FIRST_BYTES)].to_vec();
            return Body::Binary;
        }
        // The mark of UTF-16 is not obeyed: before a shell script, it would turn the code to noise.
        // Without its NULs, the ASCII of either reading is in plain sight.
        let narrowed: Option<Vec<u8>> =
            is_utf16(bytes).then(|| bytes[2..].iter().copied().filter(|&byte| byte != 0).collect());
        let text = String::from_utf8_lossy(narrowed.as_deref().unwrap_or(bytes));
        self.text = Some(text.as_ref().into());
        Body::Text
    }
}
