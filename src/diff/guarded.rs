//! The review's only way to files outside the change. Whatever path it is asked for, it returns
//! no credential file, nothing outside the tree, and no more than a fixed number of bytes.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use tokio::sync::{Mutex, OnceCell};

use super::{Tree, kind, looks_binary};
use crate::text::Untrusted;

const MAX_FILE_BYTES: usize = 200_000;
const MAX_REVIEW_BYTES: usize = 20_000_000;
const KIN_OF_CREDENTIALS: [&str; 5] = [".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"];

/// Whether a path is never read for context.
pub fn is_refused(path: &str) -> bool {
    let escapes = |part: &str| matches!(part, "" | "..") || part.eq_ignore_ascii_case(".git");
    // A template or a backup is no finding, but it often holds the real thing.
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path).to_ascii_lowercase();
    let is_kin = KIN_OF_CREDENTIALS.iter().any(|start| name.starts_with(start));
    path.split(['/', '\\']).any(escapes) || kind::is_credential(path) || is_kin
}

/// A [`Tree`] for one review. It asks for each file once.
pub struct GuardedTree {
    tree: Arc<dyn Tree>,
    paths: OnceCell<Vec<String>>,
    cache: Mutex<Cache>,
    trouble: OnceLock<Untrusted>,
    /// The first file that was left out. Wider trouble is told before it.
    left_out: OnceLock<Untrusted>,
}

#[derive(Default)]
struct Cache {
    texts: HashMap<String, Option<Untrusted>>,
    bytes: usize,
}

impl GuardedTree {
    pub fn new(tree: Arc<dyn Tree>) -> Self {
        Self {
            tree,
            paths: OnceCell::new(),
            cache: Mutex::default(),
            trouble: OnceLock::new(),
            left_out: OnceLock::new(),
        }
    }

    /// The same as the free function [`is_refused`].
    pub fn is_refused(path: &str) -> bool {
        is_refused(path)
    }

    /// Every path that may be read, sorted. Empty if the tree cannot be listed.
    pub async fn paths(&self) -> &[String] {
        let list = async || {
            let mut paths = self.tree.paths().await.unwrap_or_else(|error| {
                self.note(error.0.expose());
                Vec::new()
            });
            paths.retain(|path| !is_refused(path));
            paths.sort_unstable();
            paths
        };
        self.paths.get_or_init(list).await
    }

    /// The text of each path: `None` if it is refused, missing, binary or past a limit.
    pub async fn read(&self, paths: &[String]) -> Vec<Option<Untrusted>> {
        let mut cache = self.cache.lock().await;
        let unread = paths.iter().filter(|&path| !cache.texts.contains_key(path));
        let unread: BTreeSet<_> = unread.filter(|path| !is_refused(path)).cloned().collect();
        let mut unread = unread.into_iter().peekable();
        while unread.peek().is_some() {
            // Ask only for as many as would fit if each were of the largest size.
            let room = MAX_REVIEW_BYTES.saturating_sub(cache.bytes) / MAX_FILE_BYTES;
            if room == 0 {
                self.note("the review has read its 20 MB of files outside the change");
                break;
            }
            let batch: Vec<_> = unread.by_ref().take(room).collect();
            let files = self.tree.read(&batch, MAX_FILE_BYTES).await.unwrap_or_else(|error| {
                self.note(error.0.expose());
                vec![None; batch.len()]
            });
            for (path, bytes) in batch.into_iter().zip(files) {
                cache.bytes += bytes.as_ref().map_or(0, Vec::len);
                let text = bytes
                    .filter(|bytes| bytes.len() <= MAX_FILE_BYTES && !looks_binary(bytes))
                    .map(|bytes| String::from_utf8_lossy(&bytes).as_ref().into());
                if text.is_none() {
                    self.left_out.get_or_init(|| {
                        unread_because(&format!("{path} is over 200 KB, or is not text"))
                    });
                }
                cache.texts.insert(path, text);
            }
        }
        paths.iter().map(|path| cache.texts.get(path).cloned().flatten()).collect()
    }

    /// Says why some context is missing, if any is.
    pub fn notice(&self) -> Option<Untrusted> {
        self.trouble.get().or(self.left_out.get()).cloned()
    }

    fn note(&self, why: &str) {
        self.trouble.get_or_init(|| unread_because(why));
    }
}

fn unread_because(why: &str) -> Untrusted {
    format!("Some related code was not read: {why}").into()
}
