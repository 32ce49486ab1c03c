//! Blobs in few round trips, checked against their ids, within caps that the change cannot raise.

use std::collections::BinaryHeap;

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use quorum::diff::{Content, MAX_DIFF_BYTES, SNIFFED_BYTES, kind};

use super::{BlobStore, Download, Preview, TreeEntry};
use crate::RunError;

const MAX_BLOB_BYTES: usize = MAX_DIFF_BYTES;
/// A routine update of fifty translations comes to about 80 MiB.
const MAX_TEXT_BYTES: usize = 128 << 20;
const MAX_EXCLUDED_TEXT_BYTES: usize = 32 << 20;
/// Git and GitLab list no sizes, so this many times a cap on text is read to find the small files.
const TEXT_READ_FACTOR: usize = 4;
/// Binary blobs are not kept, but most must be downloaded to be classified.
const MAX_DOWNLOADED_BYTES: usize = 1 << 30;

const BATCH_BLOBS: usize = 250;
const BATCH_BYTES: u64 = 4 << 20;
/// GitHub cuts the text of a preview at about this size.
const PREVIEW_BYTES: u64 = 512 << 10;
const BATCHES_AT_ONCE: usize = 4;
const DOWNLOADS_AT_ONCE: usize = 8;

/// One version of a changed file, and the slot for its content.
pub(super) struct WantedBlob<'a> {
    pub entry: TreeEntry,
    pub excluded: bool,
    pub is_deleted: bool,
    /// It is listed without a download if the forge calls it binary.
    pub is_bulk_deletion: bool,
    pub slot: &'a mut Content,
}

impl WantedBlob<'_> {
    /// What stands for a text of at least this size that is past a cap. Deleted data is not read
    /// anyway, so it is no gap.
    fn left_out(&self, bytes: usize, too_large: Content) -> Content {
        let is_data = self.is_deleted && kind::is_data(self.entry.path.expose(), bytes);
        if is_data { Content::DeletedData } else { too_large }
    }
}

struct FetchedBlob {
    content: Content,
    downloaded: usize,
}

/// Fills each slot. Excluded files come last and have a cap of their own, so they displace no other.
pub(super) async fn within_caps(
    store: &dyn BlobStore,
    wanted: Vec<WantedBlob<'_>>,
) -> Result<(), RunError> {
    let (excluded, others) = wanted.into_iter().partition(|blob| blob.excluded);
    let mut downloaded = 0;
    fill_slots(store, others, (MAX_TEXT_BYTES, "changed"), &mut downloaded).await?;
    fill_slots(store, excluded, (MAX_EXCLUDED_TEXT_BYTES, "excluded"), &mut downloaded).await
}

/// Keeps the smallest texts that fit in `max_text`, so that padding cannot push a short file out.
async fn fill_slots(
    store: &dyn BlobStore,
    mut wanted: Vec<WantedBlob<'_>>,
    (max_text, group): (usize, &str),
    downloaded: &mut usize,
) -> Result<(), RunError> {
    wanted.sort_by_key(|blob| blob.entry.size);
    let entries: Vec<_> = wanted.iter().map(|blob| blob.entry.clone()).collect();
    let bulk_deletions: Vec<_> = wanted.iter().map(|blob| blob.is_bulk_deletion).collect();
    let mut blobs = fetch(store, &entries, &bulk_deletions, MAX_BLOB_BYTES);
    let past_text_cap = format!("it does not fit in {} MiB of {group} files", max_text >> 20);
    let past_text_cap = Content::TooLarge(past_text_cap.into());
    let mut largest_first = BinaryHeap::new();
    let (mut text_read, mut text_kept) = (0, 0);
    for at in 0..wanted.len() {
        *wanted[at].slot = if *downloaded > MAX_DOWNLOADED_BYTES {
            Content::TooLarge("it comes after the first 1 GiB downloaded".into())
        } else if text_read > TEXT_READ_FACTOR * max_text {
            past_text_cap.clone()
        } else if let Some(blob) = blobs.try_next().await? {
            *downloaded += blob.downloaded;
            match blob.content {
                large @ Content::TooLarge(_) => wanted[at].left_out(blob.downloaded, large),
                content => content,
            }
        } else {
            Content::Unreadable("the store gave no answer for it".into())
        };
        if let Content::Bytes(text) = &*wanted[at].slot {
            text_read += text.len();
            text_kept += text.len();
            largest_first.push((text.len(), at));
        }
        while text_kept > max_text
            && let Some((size, largest)) = largest_first.pop()
        {
            text_kept -= size;
            *wanted[largest].slot = wanted[largest].left_out(size, past_text_cap.clone());
        }
    }
    Ok(())
}

/// The content of each entry, in order. Only that of a text has bytes.
pub(super) fn blobs<'a>(
    store: &'a dyn BlobStore,
    entries: &'a [TreeEntry],
    max_bytes: usize,
) -> BoxStream<'a, Result<Content, RunError>> {
    fetch(store, entries, &[], max_bytes).map_ok(|blob| blob.content).boxed()
}

/// Requests run only a little ahead of the reader, so one who stops early saves the rest.
fn fetch<'a>(
    store: &'a dyn BlobStore,
    entries: &'a [TreeEntry],
    bulk_deletions: &'a [bool],
    max_bytes: usize,
) -> BoxStream<'a, Result<FetchedBlob, RunError>> {
    let previewed = batches(entries).into_iter().map(|(start, batch)| async move {
        let mut previews = store.preview(batch).await?;
        previews.resize_with(batch.len(), Preview::default);
        let each = (start..).zip(previews).map(|(at, preview)| {
            let is_bulk_deletion = bulk_deletions.get(at) == Some(&true);
            Ok(fetch_one(store, &entries[at], preview, is_bulk_deletion, max_bytes))
        });
        Ok::<_, RunError>(stream::iter(each.collect::<Vec<_>>()))
    });
    let previewed = stream::iter(previewed.collect::<Vec<_>>()).buffered(BATCHES_AT_ONCE);
    previewed.try_flatten().try_buffered(DOWNLOADS_AT_ONCE).boxed()
}

/// Each batch with the index of its first entry.
fn batches(entries: &[TreeEntry]) -> Vec<(usize, &[TreeEntry])> {
    let mut batches = Vec::new();
    let (mut start, mut bytes) = (0, 0);
    for (at, entry) in entries.iter().enumerate() {
        let size = entry.size.unwrap_or(0).min(PREVIEW_BYTES);
        if at - start == BATCH_BLOBS || bytes + size > BATCH_BYTES {
            batches.push((start, &entries[start..at]));
            (start, bytes) = (at, 0);
        }
        bytes += size;
    }
    batches.extend(Some((start, &entries[start..])).filter(|(_, last)| !last.is_empty()));
    batches
}

async fn fetch_one(
    store: &dyn BlobStore,
    entry: &TreeEntry,
    preview: Preview,
    is_bulk_deletion: bool,
    max_bytes: usize,
) -> Result<FetchedBlob, RunError> {
    let (path, mode) = (entry.path.expose(), entry.mode);
    let classified = |bytes: Vec<u8>| FetchedBlob {
        downloaded: bytes.len(),
        content: Content::of_bytes(path, mode, bytes),
    };
    let without_bytes = |content| FetchedBlob { content, downloaded: 0 };
    let size = entry.size.or(preview.size);
    let oversized = size.is_some_and(|size| size > max_bytes as u64);
    let previewed = preview.bytes.filter(|bytes| !oversized && bytes.len() <= max_bytes);
    if let Some(bytes) = previewed.and_then(|bytes| original_bytes(bytes, size, &entry.id)) {
        return Ok(classified(bytes));
    }
    if preview.binary && (is_bulk_deletion || !Content::needs_bytes(path, mode)) {
        return Ok(without_bytes(Content::of_name(path, mode)));
    }
    let wanted_bytes = if oversized { SNIFFED_BYTES.min(max_bytes) } else { max_bytes };
    Ok(match store.download(entry, wanted_bytes).await? {
        Download::Whole(bytes) if has_id(&bytes, &entry.id) => classified(bytes),
        Download::Whole(_) => {
            without_bytes(Content::Unreadable("its bytes do not hash to its id".into()))
        }
        Download::Start(mut start) => {
            let downloaded = start.len();
            start.truncate(SNIFFED_BYTES);
            let content = match Content::of_bytes(path, mode, start) {
                Content::Bytes(_) => {
                    Content::TooLarge(format!("it is over {} MiB", max_bytes >> 20).into())
                }
                binary => binary,
            };
            FetchedBlob { content, downloaded }
        }
        Download::Unreadable(why) => without_bytes(Content::Unreadable(why)),
        Download::Capped(why) => without_bytes(Content::TooLarge(why)),
    })
}

/// A blob's bytes from its preview, if that gives them all. GitHub's previews are always UTF-8, and
/// downloading every Latin-1 file instead would use up the requests.
fn original_bytes(preview: Vec<u8>, size: Option<u64>, id: &str) -> Option<Vec<u8>> {
    if has_id(&preview, id) {
        return Some(preview);
    }
    let text = String::from_utf8(preview).ok()?;
    if !text.contains(char::REPLACEMENT_CHARACTER) {
        let bytes = encoding_rs::WINDOWS_1252.encode(&text).0;
        return has_id(&bytes, id).then(|| bytes.into_owned());
    }
    // A review reads U+FFFD for an invalid byte anyway. The hash is lost with those bytes, so the
    // size must show that each stands for exactly one, and that nothing was cut.
    let pieces: Vec<_> = text.split(char::REPLACEMENT_CHARACTER).map(str::as_bytes).collect();
    Some(pieces.join(&0xff)).filter(|bytes| Some(bytes.len() as u64) == size)
}

fn has_id(bytes: &[u8], id: &str) -> bool {
    blob_id(bytes, id.len()).eq_ignore_ascii_case(id)
}

/// The id that git gives these bytes, in a repository whose ids have so many hex digits.
pub fn blob_id(bytes: &[u8], digits: usize) -> String {
    fn hash<D: sha2::Digest>(bytes: &[u8]) -> String {
        let header = format!("blob {}\0", bytes.len());
        hex::encode(D::new().chain_update(header).chain_update(bytes).finalize())
    }
    if digits == 64 { hash::<sha2::Sha256>(bytes) } else { hash::<sha1::Sha1>(bytes) }
}
