//! From two listings of a repository and a store of blobs to a change. Git, GitHub and GitLab
//! share it. Blobs are checked against their ids, and a file that could not be fetched is a gap of
//! that file alone.

mod fetch;
mod listed;

use std::cmp::Ordering;
use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use quorum::Change;
use quorum::diff::{Content, Diff, Mode, Pair, Snapshot, kind, needs_content, pair_moves};
use quorum::report::{Gap, GapReason};
use quorum::text::{Globs, Untrusted};

use super::archive::{ArchiveSource, ArchiveTree};
use super::failure::ApiError;
use super::names::ObjectId;
use crate::RunError;
pub use fetch::blob_id;
pub use listed::ListedTree;

const MAX_FILES: usize = 100_000;
/// In a change that deletes more files, those that the forge calls binary are not downloaded.
const MAX_DELETIONS_DOWNLOADED: usize = 100;

/// A file, symlink or submodule of a commit. Folders are not listed.
#[derive(Clone, Debug)]
pub struct TreeEntry {
    pub path: Untrusted,
    pub mode: Mode,
    /// 40 or 64 hex digits.
    pub id: String,
    pub size: Option<u64>,
}

/// What a batched request told about a blob. The default says nothing.
#[derive(Default)]
pub struct Preview {
    pub size: Option<u64>,
    pub binary: bool,
    /// May be cut or re-encoded. If the blob cannot be restored from them, it is downloaded.
    pub bytes: Option<Vec<u8>>,
}

/// The answer to a request for one blob.
pub enum Download {
    Whole(Vec<u8>),
    /// It is over `max_bytes`. These are its first bytes, if the store has them.
    Start(Vec<u8>),
    /// This blob cannot be had, for this reason, though others may.
    Unreadable(Untrusted),
    /// The store has reached a stated cap of its own, which this names.
    Capped(Untrusted),
}

impl Download {
    /// From a forge's answer to a request for one byte more than `max_bytes`.
    pub fn of(answer: Result<Vec<u8>, ApiError>, max_bytes: usize) -> Result<Self, ApiError> {
        match answer {
            Ok(bytes) if bytes.len() <= max_bytes => Ok(Self::Whole(bytes)),
            Ok(mut bytes) => {
                bytes.truncate(max_bytes);
                Ok(Self::Start(bytes))
            }
            Err(ApiError::Limit(cap)) => Ok(Self::Capped(cap.into())),
            // As for a blob over 100 MB on GitHub.
            Err(error @ ApiError::Status { status: 403 | 404 | 422, .. }) => {
                Ok(Self::Unreadable(error.to_string().into()))
            }
            Err(error) => Err(error),
        }
    }
}

/// Where blobs come from. An `Err` ends the review, so it is not for a fault of one blob.
#[async_trait]
pub trait BlobStore: Send + Sync {
    /// One preview for each entry, in order. A batch has at most 250 entries, and 4 MiB of text as
    /// far as sizes and names tell. Blobs that get no preview are downloaded one by one.
    async fn preview(&self, entries: &[TreeEntry]) -> Result<Vec<Preview>, RunError>;

    /// The exact bytes of one blob. The store keeps no more than `max_bytes` of it.
    async fn download(&self, entry: &TreeEntry, max_bytes: usize) -> Result<Download, RunError>;
}

/// The change from `base` to `head`, with `head` as its tree. An entry that is the same on both
/// sides may be left out of both, at the cost of context.
pub async fn change_between(
    base: Vec<TreeEntry>,
    head: Vec<TreeEntry>,
    merge_base: &str,
    store: Arc<impl BlobStore + ArchiveSource + 'static>,
    exclude: &Globs,
) -> Result<Change, RunError> {
    let mut change = Change::new(diff_between(base, head.clone(), &*store, exclude).await?);
    let head = ListedTree::new(head, store.clone());
    change.tree = Some(Arc::new(ArchiveTree::new(head, store, merge_base)));
    Ok(change)
}

/// A change whose listing is past this limit. It is one gap, which a maintainer can accept.
pub fn unlisted(limit: &str) -> Change {
    let mut change = Change::default();
    let detail = format!("the change could not be listed: {limit}");
    change.gaps.push(Gap::new(GapReason::RequestTooLarge, None, detail));
    change
}

/// The gap of a change with several merge bases. A merge combines them all, so the diff from any
/// one of them can leave out lines that merging would change, such as a fix that is undone.
pub fn merge_bases_gap() -> Gap {
    let detail = "the branches have more than one merge base, or too many commits to rule that \
        out, so merging can change lines that the diff does not show; merge the base branch into \
        this one, or rebase it";
    Gap::new(GapReason::FileUnreadable, None, detail)
}

/// A commit's message after the line `commit ID`, as git writes it, so that a flag can name it.
pub fn commit_message(id: &ObjectId, message: &Untrusted) -> Untrusted {
    format!("commit {id}\n{}", message.expose()).into()
}

/// The diff alone, for a source that lists only what differs.
pub async fn diff_between(
    base: Vec<TreeEntry>,
    head: Vec<TreeEntry>,
    store: &dyn BlobStore,
    exclude: &Globs,
) -> Result<Diff, RunError> {
    let sized = base.iter().chain(&head).filter_map(|entry| Some((entry.id.clone(), entry.size?)));
    let sizes: HashMap<_, _> = sized.collect();
    let mut pairs = pair_moves(differing(base, head), exclude);

    let is_deletion = |pair: &Pair| pair.1.is_none();
    let has_many_deletions =
        pairs.iter().filter(|pair| is_deletion(pair)).count() > MAX_DELETIONS_DOWNLOADED;

    let needed = needs_content(&pairs, exclude);
    let changed = pairs.iter_mut().zip(needed).filter_map(|(pair, needed)| needed.then_some(pair));
    let mut changed: Vec<_> = changed.collect();
    changed.sort_by_cached_key(|pair| is_excluded(pair, exclude));
    let mut wanted = Vec::new();
    for (count, pair) in changed.into_iter().enumerate() {
        let excluded = is_excluded(pair, exclude);
        let is_deleted = is_deletion(pair);
        for Snapshot { path, mode, blob, content } in pair.0.iter_mut().chain(&mut pair.1) {
            if count >= MAX_FILES {
                *content = Content::TooLarge("it comes after the first 100,000 files".into());
            } else if *mode != Mode::Submodule {
                let size = sizes.get(blob).copied();
                let entry = TreeEntry { path: path.clone(), mode: *mode, id: blob.clone(), size };
                let is_bulk_deletion =
                    has_many_deletions && is_deleted && !kind::is_code(path.expose());
                wanted.push(fetch::WantedBlob {
                    entry,
                    excluded,
                    is_deleted,
                    is_bulk_deletion,
                    slot: content,
                });
            }
        }
    }
    fetch::within_caps(store, wanted).await?;
    Ok(Diff::compare(pairs, exclude))
}

fn is_excluded((old, new): &Pair, exclude: &Globs) -> bool {
    new.as_ref().or(old.as_ref()).is_some_and(|file| kind::is_excluded(exclude, file.path.expose()))
}

/// Merges the sorted listings. Names that are not UTF-8 can read alike, so a map could lose one.
fn differing(base: Vec<TreeEntry>, head: Vec<TreeEntry>) -> Vec<Pair> {
    let [mut base, mut head] = [base, head].map(|mut entries| {
        entries.sort_by(|a, b| a.path.cmp(&b.path));
        let snapshot = |TreeEntry { path, mode, id, .. }| Snapshot {
            path,
            mode,
            blob: id,
            content: Content::Same,
        };
        entries.into_iter().map(snapshot).peekable()
    });
    let mut pairs = Vec::new();
    loop {
        let order = match (base.peek(), head.peek()) {
            (Some(old), Some(new)) => old.path.cmp(&new.path),
            (Some(_), None) => Ordering::Less,
            (None, Some(_)) => Ordering::Greater,
            (None, None) => return pairs,
        };
        match (base.next_if(|_| order.is_le()), head.next_if(|_| order.is_ge())) {
            (Some(old), Some(new)) if old.blob == new.blob && old.mode == new.mode => {}
            pair => pairs.push(pair),
        }
    }
}
