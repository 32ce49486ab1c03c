//! The review's only way to files outside the change. Whatever path it is asked for, it returns
//! no credential file and nothing outside the tree, within limits on bytes and time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::{Tree, TreeError, kind, looks_binary};
use crate::text::Untrusted;

const UNREAD: &str = "Some related code was not read";
const MAX_CACHED_BYTES: usize = 64_000_000;
const FILES_AT_ONCE: usize = 64;
/// A template or a backup of a credential file is no finding, but often holds a real secret.
const CREDENTIAL_PREFIXES: [&str; 5] = [".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// Whether a path is never read for context.
pub fn is_refused(path: &str) -> bool {
    let escapes = |part: &str| matches!(part, "" | "..") || part.eq_ignore_ascii_case(".git");
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let is_like_credential = CREDENTIAL_PREFIXES.iter().any(|start| name.starts_with(start));
    path.split(['/', '\\']).any(escapes) || kind::is_credential(path) || is_like_credential
}

/// A [`Tree`] for one review. A failure is never an error here: it is kept as a notice.
pub struct GuardedTree {
    tree: Arc<dyn Tree>,
    time_limit: Duration,
    cache: tokio::sync::Mutex<Cache>,
    problems: Mutex<Problems>,
}

#[derive(Default)]
struct Cache {
    by_path: HashMap<String, Option<Untrusted>>,
    /// Files with the same content share one text, so that it is parsed once.
    texts: HashSet<Untrusted>,
    bytes: usize,
}

/// Sorted, so that the notices do not depend on the order of the reads.
#[derive(Default)]
struct Problems {
    notices: BTreeSet<String>,
    unreadable: BTreeSet<String>,
    /// A read ran out of time, so no more are tried.
    is_stalled: bool,
}

impl GuardedTree {
    /// The largest file outside the change that is searched or shown.
    pub const MAX_FILE_BYTES: usize = 200_000;

    /// `time_limit` bounds each call to the tree.
    pub fn new(tree: Arc<dyn Tree>, time_limit: Duration) -> Self {
        Self { tree, time_limit, cache: Default::default(), problems: Mutex::default() }
    }

    pub(crate) fn time_limit(&self) -> Duration {
        self.time_limit
    }

    /// Every path that may be read. Empty if the tree cannot be listed.
    pub async fn paths(&self) -> Vec<String> {
        let mut paths = self.in_time(self.tree.paths()).await.unwrap_or_else(|error| {
            self.note_unread(error.0.expose());
            Vec::new()
        });
        paths.retain(|path| !is_refused(path));
        paths
    }

    /// `None` if the tree cannot be searched.
    pub(crate) async fn searchable_paths(&self) -> Option<Vec<String>> {
        let paths = self.in_time(self.tree.searchable_paths()).await;
        let note = |error: &TreeError| {
            let why = error.0.expose();
            self.note(format!("Related code comes only from changed and imported files: {why}"));
        };
        paths.inspect_err(note).ok()
    }

    /// The text of each path: `None` if it is refused, missing, binary or past a limit.
    pub async fn read(&self, paths: &[String]) -> Vec<Option<Untrusted>> {
        let mut cache = self.cache.lock().await;
        let unread = paths.iter().filter(|&path| !cache.by_path.contains_key(path));
        let unread: Vec<_> = unread.cloned().collect();
        for batch in unread.chunks(FILES_AT_ONCE) {
            if cache.bytes >= MAX_CACHED_BYTES {
                self.note_unread("the review has opened its 64 MB of files outside the change");
                break;
            }
            let texts = self.read_uncached(batch).await.unwrap_or_default().into_iter();
            for (path, text) in batch.iter().zip(texts.chain(std::iter::repeat(None))) {
                let text = text.map(|bytes| cache.intern(&String::from_utf8_lossy(&bytes)));
                cache.by_path.insert(path.clone(), text);
            }
        }
        paths.iter().map(|path| cache.by_path.get(path).cloned().flatten()).collect()
    }

    /// The bytes of each text file, for a search of more than fits in memory. `None` on a failure.
    pub(crate) async fn read_uncached(&self, paths: &[String]) -> Option<Vec<Option<Vec<u8>>>> {
        if self.problems().is_stalled {
            return None;
        }
        let is_allowed: Vec<_> = paths.iter().map(|path| !is_refused(path)).collect();
        let allowed = paths.iter().zip(&is_allowed).filter(|(_, is_allowed)| **is_allowed);
        let allowed: Vec<_> = allowed.map(|(path, _)| path.clone()).collect();
        let read = self.tree.read(&allowed, Self::MAX_FILE_BYTES);
        let files = tokio::time::timeout(self.time_limit, read).await.unwrap_or_else(|_| {
            self.problems().is_stalled = true;
            Err(self.too_slow())
        });
        let files = files.inspect_err(|error| self.note_unread(error.0.expose()));
        let mut files = files.ok()?.into_iter();
        let text = |(path, is_allowed): (&String, bool)| {
            let bytes = is_allowed.then(|| files.next().flatten())?;
            let bytes =
                bytes.filter(|bytes| bytes.len() <= Self::MAX_FILE_BYTES && !looks_binary(bytes));
            if bytes.is_none() && kind::is_source(path) {
                self.problems().unreadable.insert(path.clone());
            }
            bytes
        };
        Some(paths.iter().zip(is_allowed).map(text).collect())
    }

    /// Says why some related code is missing, if any is.
    pub fn notices(&self) -> Vec<Untrusted> {
        let Problems { notices, unreadable, .. } = &*self.problems();
        let files = unreadable.first().map(|first| {
            let others = match unreadable.len() - 1 {
                0 => String::new(),
                more => format!(", and the same holds for {more} more"),
            };
            format!("{UNREAD}: {first} is over 200 KB or cannot be read as text{others}")
        });
        notices.iter().cloned().chain(files).map(Untrusted::from).collect()
    }

    pub(crate) fn note_unread(&self, why: &str) {
        self.note(format!("{UNREAD}: {why}"));
    }

    fn note(&self, notice: String) {
        self.problems().notices.insert(notice);
    }

    async fn in_time<T>(
        &self,
        call: impl Future<Output = Result<T, TreeError>>,
    ) -> Result<T, TreeError> {
        tokio::time::timeout(self.time_limit, call).await.unwrap_or_else(|_| Err(self.too_slow()))
    }

    fn too_slow(&self) -> TreeError {
        let seconds = self.time_limit.as_secs_f32().ceil();
        TreeError(format!("reading the repository took over {seconds} s").into())
    }

    fn problems(&self) -> MutexGuard<'_, Problems> {
        self.problems.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Cache {
    fn intern(&mut self, text: &str) -> Untrusted {
        let text = Untrusted::from(text);
        if let Some(known) = self.texts.get(&text) {
            return known.clone();
        }
        self.bytes += text.expose().len();
        self.texts.insert(text.clone());
        text
    }
}
