//! The place of a finding. Only a [`Diff`] makes one, so evidence is always read by code.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::anchor_cache::Surroundings;
use super::{Diff, FileDiff, FileIndex, LineKind};
use crate::text::{Audience, Digest, Redactor, Untrusted};

const NO_FILE: FileIndex = FileIndex::MAX;
const LINES_AROUND: usize = 2;
const EVIDENCE_CHARS: usize = 2000;
/// Long neighbours must leave most of the room to the cited line.
const NEIGHBOUR_CHARS: usize = 250;
/// The text at the focus by which it is found again in a line without its comments.
const FOCUS_BYTES: usize = 24;
/// Longer surroundings are shared, since each part of an enormous line can cite it again.
const MIN_SHARED_BYTES: usize = 4096;

/// Which file a line number counts in.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    /// The file after the change.
    #[default]
    New,
    /// The file before the change: the line was removed.
    Old,
}

/// A new line, a removed line or a whole file.
#[derive(Clone, Debug)]
pub struct Anchor {
    file: FileIndex,
    position: Option<usize>,
    path: Untrusted,
    line: Option<u32>,
    side: Side,
    surroundings: Arc<Surroundings>,
    /// The byte of the cited line that the evidence must show.
    focus: usize,
}

impl Diff {
    #[doc(hidden)]
    pub fn anchor_file(&self, index: FileIndex) -> Anchor {
        let file = &self.files[index];
        // A whole file has no evidence, so its content tells one version from the next.
        let blob = file.after().and_then(|after| after.blob.as_deref());
        let content = match blob {
            Some(blob) if file.line_count() == 0 => Digest::default().field(blob),
            _ => digest(file, 0..file.line_count()),
        };
        Anchor {
            file: index,
            position: None,
            path: file.path().clone(),
            line: None,
            side: Side::New,
            surroundings: Arc::new(Surroundings {
                fingerprint: content.bytes(),
                ..Surroundings::default()
            }),
            focus: 0,
        }
    }

    /// The line at position `at`. Of a very long line, the part near byte `focus` is the evidence.
    #[doc(hidden)]
    pub fn anchor_line(&self, index: FileIndex, at: usize, focus: usize) -> Anchor {
        let file = &self.files[index];
        let line = file.line(at);
        let (side, number) = match line.kind {
            LineKind::Removed => (Side::Old, line.old),
            _ => (Side::New, line.new),
        };
        Anchor {
            file: index,
            position: Some(at),
            path: file.path().clone(),
            line: Some(number),
            side,
            surroundings: Surroundings::of(file, at),
            focus,
        }
    }
}

impl Anchor {
    /// For an earlier review's finding in a file that this change does not hold. It has no evidence.
    pub(crate) fn outside_diff(path: Untrusted) -> Self {
        let (side, surroundings) = (Side::New, Arc::default());
        Self { file: NO_FILE, position: None, path, line: None, side, surroundings, focus: 0 }
    }

    pub(crate) fn is_in_diff(&self) -> bool {
        self.file != NO_FILE
    }

    pub(crate) fn focus(&self) -> usize {
        self.focus
    }

    /// Past the last file for an anchor outside the diff.
    pub fn file(&self) -> FileIndex {
        self.file
    }

    /// The position among the lines of the file's hunks. `None` for a whole file.
    pub fn position(&self) -> Option<usize> {
        self.position
    }

    pub fn path(&self) -> &Untrusted {
        &self.path
    }

    pub fn line(&self) -> Option<u32> {
        self.line
    }

    pub fn side(&self) -> Side {
        self.side
    }

    /// The cited line and two on each side, each after its `+`, `-` or space, masked and then cut.
    pub fn evidence(&self, redactor: &Redactor, audience: Audience) -> String {
        let Surroundings { lines, cited, .. } = &*self.surroundings;
        let signed = |at: usize, focus: usize, limit: usize| {
            let (kind, text) = &lines[at];
            format!("{}{}", kind.sign(), redactor.excerpt(text.expose(), focus, limit, audience))
        };
        let neighbours = (0..lines.len()).filter(|at| at != cited);
        let mut shown: Vec<_> = neighbours.map(|at| signed(at, 0, NEIGHBOUR_CHARS)).collect();
        let taken: usize = shown.iter().map(|line| line.chars().count() + 1).sum();
        if !lines.is_empty() {
            shown.insert(*cited, signed(*cited, self.focus, EVIDENCE_CHARS - taken - 1));
        }
        shown.join("\n")
    }

    /// The same place with other text, such as its code without comments. `texts` has one entry
    /// for each line of the file's hunks.
    #[must_use]
    pub(crate) fn with_texts(&self, texts: &[String]) -> Self {
        let Surroundings { fingerprint, lines, cited } = &*self.surroundings;
        let Some(at) = self.position else { return self.clone() };
        let line = lines[*cited].1.expose();
        let rest = &line[line.floor_char_boundary(self.focus)..];
        let focus = texts[at].find(&rest[..rest.floor_char_boundary(FOCUS_BYTES)]);
        let lines = lines.iter().zip(&texts[at - cited..]);
        let lines = lines.map(|((kind, _), text)| (*kind, text.as_str().into())).collect();
        Self {
            surroundings: Arc::new(Surroundings {
                fingerprint: *fingerprint,
                lines,
                cited: *cited,
            }),
            focus: focus.unwrap_or(self.focus),
            ..self.clone()
        }
    }

    /// Which line of the evidence is the cited one, from 0.
    pub(crate) fn evidence_line(&self) -> usize {
        self.surroundings.cited
    }

    /// The id of what this profile or rule finds here. It does not depend on line numbers.
    pub fn id(&self, finder: &str) -> String {
        Digest::default()
            .field(finder)
            .field(self.path.expose())
            .field(self.surroundings.fingerprint)
            .short_hex()
    }

    /// Bare hunks have no path, so the finder's name for the file is shown.
    #[must_use]
    pub(crate) fn or_named(mut self, name: &Untrusted) -> Self {
        if self.path.is_empty() {
            self.path = name.clone();
        }
        self
    }
}

fn window(file: &FileDiff, at: usize) -> Range<usize> {
    let hunk = &file.hunk_at(at).lines;
    at.saturating_sub(LINES_AROUND).max(hunk.start)..(at + LINES_AROUND + 1).min(hunk.end)
}

fn digest(file: &FileDiff, lines: Range<usize>) -> Digest {
    lines.map(|at| file.line(at)).fold(Digest::default(), |digest, line| {
        digest.field([line.kind.sign() as u8]).field(line.text)
    })
}

/// For each line, how many earlier lines have the same evidence.
fn occurrences(file: &FileDiff) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let lines: Vec<u32> = file
        .lines()
        .map(|(at, line)| *numbers.entry((line.kind, line.text)).or_insert(at as u32))
        .collect();
    let mut seen = HashMap::new();
    (0..lines.len())
        .map(|at| {
            let around = window(file, at);
            let count = seen.entry((at - around.start, &lines[around])).or_insert(0);
            *count += 1;
            *count - 1
        })
        .collect()
}

impl Surroundings {
    fn of(file: &FileDiff, at: usize) -> Arc<Self> {
        let read = || Arc::new(Self::read(file, at));
        if window(file, at).map(|at| file.line(at).text.len()).sum::<usize>() < MIN_SHARED_BYTES {
            return read();
        }
        let long = file.anchor_cache.long.get_or_init(Arc::default);
        long.lock().unwrap_or_else(PoisonError::into_inner).entry(at).or_insert_with(read).clone()
    }

    fn read(file: &FileDiff, at: usize) -> Self {
        let around = window(file, at);
        let occurrence = file.anchor_cache.occurrences.get_or_init(|| occurrences(file))[at];
        Self {
            fingerprint: digest(file, around.clone())
                .field([(at - around.start) as u8])
                .field(occurrence.to_be_bytes())
                .bytes(),
            cited: at - around.start,
            lines: around.map(|at| (file.line(at).kind, file.line(at).text.into())).collect(),
        }
    }
}
