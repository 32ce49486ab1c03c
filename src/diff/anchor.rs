//! The place of a finding. Only a [`Diff`] makes one, so evidence is always read by code.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Diff, FileDiff, FileIndex, LineKind};
use crate::text::{Digest, Untrusted, cut, excerpt, shapes};

const LINES_AROUND: usize = 2;
const EVIDENCE_CHARS: usize = 2000;
/// Long neighbours must leave most of the room to the cited line.
const NEIGHBOUR_CHARS: usize = 250;
/// Surroundings that are longer are kept, since each part of an enormous line can cite it again.
const KEPT_FROM_BYTES: usize = 4096;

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
    evidence: Untrusted,
    evidence_line: usize,
    fingerprint: [u8; 32],
}

/// What is worked out once for all anchors in a file.
#[derive(Clone, Default)]
pub(super) struct Anchoring {
    occurrences: OnceLock<Vec<u32>>,
    long: OnceLock<Arc<Mutex<ByPosition>>>,
}

type ByPosition = HashMap<usize, Arc<Surroundings>>;

/// All that an anchor reads of a line and its neighbours.
struct Surroundings {
    fingerprint: [u8; 32],
    neighbours: Vec<String>,
    /// The line itself, if it holds a secret.
    masked: Option<String>,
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
            evidence: Untrusted::default(),
            evidence_line: 0,
            fingerprint: content.bytes(),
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
        let surroundings = Surroundings::of(file, at);
        Anchor {
            file: index,
            position: Some(at),
            path: file.path().clone(),
            line: Some(number),
            side,
            evidence: surroundings.evidence(file, at, focus).into(),
            evidence_line: at - window(file, at).start,
            fingerprint: surroundings.fingerprint,
        }
    }
}

impl Anchor {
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

    /// The cited line and two on each side, each after its `+`, `-` or space.
    pub fn evidence(&self) -> &Untrusted {
        &self.evidence
    }

    /// Which line of the evidence is the cited one, from 0.
    pub fn evidence_line(&self) -> usize {
        self.evidence_line
    }

    /// The id of what this profile or rule finds here. It does not depend on line numbers.
    pub fn id(&self, finder: &str) -> String {
        Digest::default()
            .field(finder)
            .field(self.path.expose())
            .field(self.fingerprint)
            .short_hex()
    }

    /// Bare hunks have no path, so the finder's name for the file is shown.
    #[must_use]
    pub fn or_named(mut self, name: &Untrusted) -> Self {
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
        if window(file, at).map(|at| file.line(at).text.len()).sum::<usize>() < KEPT_FROM_BYTES {
            return read();
        }
        let long = file.anchoring.long.get_or_init(Arc::default);
        long.lock().unwrap_or_else(PoisonError::into_inner).entry(at).or_insert_with(read).clone()
    }

    fn read(file: &FileDiff, at: usize) -> Self {
        let masked = |at: usize| shapes::mask(file.line(at).text);
        let around = window(file, at);
        let occurrence = file.anchoring.occurrences.get_or_init(|| occurrences(file))[at];
        let neighbours = around.clone().filter(|&other| other != at);
        Self {
            fingerprint: digest(file, around.clone())
                .field([(at - around.start) as u8])
                .field(occurrence.to_be_bytes())
                .bytes(),
            neighbours: neighbours
                .map(|other| signed(file, other, &cut(&masked(other), NEIGHBOUR_CHARS)))
                .collect(),
            masked: match masked(at) {
                Cow::Owned(masked) => Some(masked),
                Cow::Borrowed(_) => None,
            },
        }
    }

    fn evidence(&self, file: &FileDiff, at: usize, focus: usize) -> String {
        let mut lines = self.neighbours.clone();
        let taken: usize = lines.iter().map(|line| line.chars().count() + 1).sum();
        let text = self.masked.as_deref().unwrap_or(file.line(at).text);
        let cited = signed(file, at, &excerpt(text, focus, EVIDENCE_CHARS - taken - 1));
        lines.insert(at - window(file, at).start, cited);
        lines.join("\n")
    }
}

fn signed(file: &FileDiff, at: usize, text: &str) -> String {
    format!("{}{text}", file.line(at).kind.sign())
}
