//! Fingerprints of a change's code, which ignore layout and comments. Each is made on first use.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::OnceLock;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::fingerprint::Fingerprint;
use crate::diff::{Anchor, Body, Diff, FileDiff, FileIndex, LineKind, Version};
use crate::review::Change;
use crate::syntax::{
    MAX_PARSE_BYTES, Parsed, blank_comments, code_fingerprint, definition_lines, text_fingerprint,
};
use crate::text::{Digest, Untrusted};

/// In a longer diff of one file, the whole file stands in for the definition around a line.
const MAX_LINES: usize = 100_000;

/// Removed lines that are passed over in the search for a neighbour.
const MAX_SKIPPED: usize = 100;

/// A line of this change, or a whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Position {
    pub file: FileIndex,
    pub at: Option<usize>,
}

/// The files that a finder or a panel was shown, and the code that they held.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SeenCode {
    paths: BTreeSet<Fingerprint>,
    code: Fingerprint,
}

/// What the fingerprint around a line covers.
#[derive(PartialEq, Eq, Hash)]
enum Scope {
    Definition(Range<u32>),
    /// The start of the hunk, and the cited line if that is an unchanged one.
    Hunk(usize, Option<usize>),
}

pub(super) struct CodeIndex<'a> {
    pub diff: &'a Diff,
    base: &'a str,
    parsed: Parsed,
    /// A renamed file stands under both of its paths.
    by_path: HashMap<Fingerprint, Vec<FileIndex>>,
    files: Vec<OnceLock<Option<Fingerprint>>>,
    words: Vec<OnceLock<Fingerprint>>,
    whole: OnceLock<Fingerprint>,
    definitions: RefCell<HashMap<(FileIndex, Scope), Fingerprint>>,
    uncommented: RefCell<HashMap<FileIndex, Vec<String>>>,
}

impl Position {
    /// How far a model's citations of one defect lie apart.
    pub const NEAR: usize = 2;

    pub fn of(anchor: &Anchor) -> Option<Self> {
        anchor.is_in_diff().then(|| Self { file: anchor.file(), at: anchor.position() })
    }
}

impl SeenCode {
    pub fn is_unchanged(&self, code: &CodeIndex<'_>) -> bool {
        self.code == code.of_paths(&self.paths)
    }
}

impl<'a> CodeIndex<'a> {
    pub fn new(change: &'a Change) -> Self {
        let diff = &change.diff;
        let mut by_path = HashMap::<_, Vec<_>>::new();
        for (index, file) in diff.files().iter().enumerate() {
            for path in std::iter::once(file.path()).chain(file.renamed_from()) {
                by_path.entry(Fingerprint::of(path.expose())).or_default().push(index);
            }
        }
        Self {
            diff,
            base: change.base.as_ref().map_or("", Untrusted::expose),
            parsed: Parsed::default(),
            by_path,
            files: vec![OnceLock::new(); diff.files().len()],
            words: vec![OnceLock::new(); diff.files().len()],
            whole: OnceLock::new(),
            definitions: RefCell::default(),
            uncommented: RefCell::default(),
        }
    }

    pub fn anchor(&self, position: Position, focus: usize) -> Anchor {
        match position.at {
            Some(at) => self.diff.anchor_line(position.file, at, focus),
            None => self.diff.anchor_file(position.file),
        }
    }

    /// How many lines lie between a position and an anchor, if they could cite one defect.
    pub fn distance(&self, position: Position, anchor: &Anchor) -> Option<usize> {
        let other = Position::of(anchor).filter(|other| other.file == position.file)?;
        if other == position {
            return Some(0);
        }
        let (file, at, other_at) = (&self.diff.files()[position.file], position.at?, other.at?);
        let definition = |at| definition_lines(&self.parsed, file, at);
        let is_near = at.abs_diff(other_at) <= Position::NEAR
            && file.hunk_at(at) == file.hunk_at(other_at)
            && definition(at) == definition(other_at);
        is_near.then(|| at.abs_diff(other_at))
    }

    /// The sections of the diff for the path with this fingerprint.
    pub fn files_at(&self, path: &Fingerprint) -> &[FileIndex] {
        self.by_path.get(path).map_or(&[], Vec::as_slice)
    }

    /// Each file whose code differs from the base's, with the fingerprint of that code.
    pub fn changed_files(&self) -> Vec<(FileIndex, &Fingerprint)> {
        let (parsed, files) = (&self.parsed, self.diff.files());
        let slots = self.files.par_iter().zip(files).enumerate();
        let changed = slots.filter_map(|(index, (slot, file))| {
            Some((index, slot.get_or_init(|| file_fingerprint(parsed, file)).as_ref()?))
        });
        changed.collect()
    }

    /// The base commit and all changed code. Paths are left out, so a rename buys no vote.
    pub fn whole(&self) -> &Fingerprint {
        self.whole.get_or_init(|| {
            let mut files: Vec<_> = self.changed_files().into_iter().map(|(_, it)| it).collect();
            files.sort();
            Fingerprint::new(Digest::default().field(self.base).fields(files))
        })
    }

    /// [`Self::whole`] with every word of one file, its comments too.
    pub fn whole_with_text_of(&self, path: &Fingerprint) -> Fingerprint {
        let words = self.files_at(path).iter().map(|&index| {
            let text = self.diff.files()[index].new_text().unwrap_or_default();
            self.words[index].get_or_init(|| Fingerprint::of_line(text))
        });
        Fingerprint::new(Digest::default().field(self.whole()).fields(words))
    }

    /// The nearest lines of the new file above a position, and those below it.
    pub fn neighbours(&self, Position { file, at }: Position) -> [Fingerprint; 2] {
        let (file, at) = (&self.diff.files()[file], at.unwrap_or_default());
        let of = |positions: &mut dyn Iterator<Item = usize>| {
            let lines = positions.take(MAX_SKIPPED).map(|at| file.line(at));
            let lines = lines.filter(|line| line.kind != LineKind::Removed).take(Position::NEAR);
            Fingerprint::short(Digest::default().fields(lines.map(|line| line.text.trim())))
        };
        [of(&mut (0..at).rev()), of(&mut (at + 1..file.line_count()))]
    }

    /// Whether the line holds a comment and no code, or the change edits no code in its file.
    pub fn is_comment(&self, Position { file: index, at }: Position) -> bool {
        let file = &self.diff.files()[index];
        let Some(at) = at.filter(|_| file.line_count() <= MAX_LINES) else { return false };
        let mut known = self.uncommented.borrow_mut();
        let code = known.entry(index).or_insert_with(|| blank_comments(&self.parsed, file));
        code[at].trim().is_empty() && !file.line(at).text.trim().is_empty()
            || self.of_path(&Fingerprint::of(file.path().expose())).is_none()
    }

    /// `None` where the code at this path is the base's.
    pub fn of_path(&self, path: &Fingerprint) -> Option<Fingerprint> {
        let of_file = |&index: &FileIndex| {
            let file = &self.diff.files()[index];
            self.files[index].get_or_init(|| file_fingerprint(&self.parsed, file)).as_ref()
        };
        let sections: Vec<_> = self.files_at(path).iter().filter_map(of_file).collect();
        (!sections.is_empty()).then(|| Fingerprint::new(Digest::default().fields(sections)))
    }

    pub fn seen<'p>(&self, paths: impl IntoIterator<Item = &'p Untrusted>) -> SeenCode {
        self.seen_beside(None, paths)
    }

    /// The files of `earlier` and these, as they are now.
    pub fn seen_beside<'p>(
        &self,
        earlier: Option<&SeenCode>,
        paths: impl IntoIterator<Item = &'p Untrusted>,
    ) -> SeenCode {
        let paths = paths.into_iter().map(|path| Fingerprint::of(path.expose()));
        let paths = paths.chain(earlier.into_iter().flat_map(|it| it.paths.clone())).collect();
        SeenCode { code: self.of_paths(&paths), paths }
    }

    /// The definition around a position, or else its hunk.
    pub fn definition(&self, position: Position) -> Fingerprint {
        let file = &self.diff.files()[position.file];
        let of_scope = |at| Fingerprint::of(&code_fingerprint(&self.parsed, file, at).0);
        let Some(at) = position.at.filter(|_| file.line_count() <= MAX_LINES) else {
            return of_scope(usize::MAX);
        };
        let unchanged_line = Some(at).filter(|_| file.line(at).kind == LineKind::Context);
        let scope = match definition_lines(&self.parsed, file, at) {
            Some(lines) => Scope::Definition(lines),
            None => Scope::Hunk(file.hunk_at(at).lines.start, unchanged_line),
        };
        let mut known = self.definitions.borrow_mut();
        known.entry((position.file, scope)).or_insert_with(|| of_scope(at)).clone()
    }

    /// A file that the change leaves alone can differ only with the base commit.
    fn of_paths(&self, paths: &BTreeSet<Fingerprint>) -> Fingerprint {
        let version = |path| self.of_path(path).unwrap_or_else(|| Fingerprint::of(self.base));
        Fingerprint::new(Digest::default().fields(paths.iter().map(version)))
    }
}

/// Whether code may stand in this file that quorum was not given.
pub(super) fn is_withheld(file: &FileDiff) -> bool {
    matches!(file.body(), Body::Unreadable(_) | Body::TooLarge(_)) && !file.adds_binary_code()
}

/// `None` where the change touches only layout and comments.
fn file_fingerprint(parsed: &Parsed, file: &FileDiff) -> Option<Fingerprint> {
    let of_version = |version: Option<&Version>| {
        let Version { path, mode, blob, text, .. } = version?;
        let code = match text.as_ref().filter(|text| text.expose().len() <= MAX_PARSE_BYTES) {
            Some(text) => text_fingerprint(parsed, path.expose(), text),
            None => blob.clone().unwrap_or_default(),
        };
        Some(format!("{mode:?} {code}"))
    };
    let (old, new) = (of_version(file.before()), of_version(file.after()));
    let is_cosmetic = old == new && file.renamed_from().is_none() && file.new_text().is_some();
    let deleted = || format!("deleted {}", file.path().expose());
    (!is_cosmetic).then(|| Fingerprint::of(&new.unwrap_or_else(deleted)))
}
