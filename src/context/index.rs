//! Which files hold a word, and which seem to define it. The repository is read once and no text
//! is kept: each distinct word of a file takes five bytes.
//!
//! Two words can share a hash, so a caller looks for the word itself before it shows a file.

use std::hash::Hasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHasher};

use crate::syntax::{declared_name, words};

/// The position of a file in the repository's list of paths.
pub(super) type FileId = usize;

/// A file's place in its segment must fit in a byte.
pub(super) const SEGMENT_FILES: usize = 128;

#[derive(Default)]
pub(super) struct WordIndex {
    segments: Vec<Segment>,
    /// A common word is asked for by most changed files, and has a list as long as the repository.
    found: Mutex<FxHashMap<u32, Arc<[FileId]>>>,
}

/// The index of a few files. Segments are built side by side.
pub(super) struct Segment {
    files: Vec<FileId>,
    /// Sorted.
    hashes: Vec<u32>,
    /// For each hash, its file's place in `files`.
    places: Vec<u8>,
}

#[derive(Clone, Copy)]
enum IndexKey {
    Word,
    Definition,
}

impl Segment {
    /// Takes at most [`SEGMENT_FILES`] files.
    pub fn new<T: AsRef<str>>(texts: impl Iterator<Item = (FileId, T)>) -> Self {
        let mut files = Vec::new();
        let mut entries: Vec<u64> = Vec::new();
        // Most words are repeats. Dropping them here is far cheaper than sorting them.
        let mut recent = vec![u64::MAX; 4096];
        for (file, text) in texts {
            let (text, place) = (text.as_ref(), files.len() as u64);
            files.push(file);
            let mut add = |hash: u32| {
                let entry = u64::from(hash) << 8 | place;
                if std::mem::replace(&mut recent[hash as usize % 4096], entry) != entry {
                    entries.push(entry);
                }
            };
            for word in words(text).filter(|word| word.len() > 1) {
                add(hash(IndexKey::Word, word));
            }
            for (name, _) in text.lines().filter_map(declared_name) {
                add(hash(IndexKey::Definition, name));
            }
        }
        entries.sort_unstable();
        entries.dedup();
        let hashes = entries.iter().map(|entry| (entry >> 8) as u32).collect();
        Self { files, hashes, places: entries.iter().map(|&entry| entry as u8).collect() }
    }

    pub fn entries(&self) -> usize {
        self.hashes.len()
    }

    fn find(&self, hash: u32) -> impl Iterator<Item = FileId> {
        let first = self.hashes.partition_point(|&other| other < hash);
        let found = (first..self.hashes.len()).take_while(move |&at| self.hashes[at] == hash);
        found.map(|at| self.files[usize::from(self.places[at])])
    }
}

impl WordIndex {
    pub fn push(&mut self, segment: Segment) {
        self.segments.push(segment);
        self.found = Mutex::default();
    }

    /// Sorted.
    pub fn holding(&self, word: &str) -> Arc<[FileId]> {
        self.find(hash(IndexKey::Word, word))
    }

    /// Sorted. It goes by the look of a line, so a parser may disagree.
    pub fn defining(&self, word: &str) -> Arc<[FileId]> {
        self.find(hash(IndexKey::Definition, word))
    }

    fn find(&self, hash: u32) -> Arc<[FileId]> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        let search = || {
            let mut files: Vec<_> = self.segments.iter().flat_map(|it| it.find(hash)).collect();
            files.sort_unstable();
            files.into()
        };
        found.entry(hash).or_insert_with(search).clone()
    }
}

fn hash(key: IndexKey, word: &str) -> u32 {
    let mut hasher = FxHasher::with_seed(key as usize);
    hasher.write(word.as_bytes());
    hasher.finish() as u32
}
