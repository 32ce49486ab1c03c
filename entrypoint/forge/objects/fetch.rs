//! Blobs in few round trips, checked against their ids, within caps that the change cannot raise.

use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use quorum::diff::{Content, MAX_DIFF_BYTES, SNIFFED_BYTES, is_binary, kind};

use super::{BlobStore, Download, Preview, TreeEntry};
use crate::RunError;

const MAX_BLOB_BYTES: usize = MAX_DIFF_BYTES;
const MAX_TEXT_BYTES: usize = 64 << 20;
const MAX_EXCLUDED_TEXT_BYTES: usize = 32 << 20;
/// Binary blobs are not kept, but some must be downloaded to be told from scripts.
const MAX_DOWNLOADED_BYTES: usize = 1 << 30;

const BATCH_BLOBS: usize = 250;
const BATCH_BYTES: u64 = 4 << 20;
/// GitHub cuts the text of a preview at about this size.
const PREVIEW_BYTES: u64 = 512 << 10;
const BATCHES_AT_ONCE: usize = 4;
const DOWNLOADS_AT_ONCE: usize = 8;

pub(super) struct Wanted {
    pub entry: TreeEntry,
    pub excluded: bool,
}

/// One content for each blob. Caps are applied in order, so the same change is always cut alike.
pub(super) async fn within_caps(
    store: &dyn BlobStore,
    wanted: Vec<Wanted>,
) -> Result<Vec<Content>, RunError> {
    let (entries, excluded): (Vec<_>, Vec<_>) =
        wanted.into_iter().map(|wanted| (wanted.entry, wanted.excluded)).unzip();
    let mut contents = Vec::with_capacity(entries.len());
    let mut blobs = blobs(store, &entries, MAX_BLOB_BYTES);
    let mut kept = [0, 0];
    let mut downloaded = 0;
    let mut why = "the store gave no answer for it";
    while let Some(mut content) = blobs.try_next().await? {
        let (entry, excluded) = (&entries[contents.len()], excluded[contents.len()]);
        if let Content::Bytes(bytes) = &mut content {
            downloaded += bytes.len();
            if is_binary(entry.path.expose(), entry.mode, bytes) {
                *bytes = bytes[..bytes.len().min(SNIFFED_BYTES)].to_vec();
            } else {
                kept[usize::from(excluded)] += bytes.len();
            }
        }
        why = match kept {
            [text, _] if text > MAX_TEXT_BYTES => {
                "it comes after the first 64 MiB of changed files"
            }
            [_, text] if text > MAX_EXCLUDED_TEXT_BYTES => {
                "it comes after the first 32 MiB of excluded files"
            }
            _ if downloaded > MAX_DOWNLOADED_BYTES => "it comes after the first 1 GiB downloaded",
            _ => {
                contents.push(content);
                continue;
            }
        };
        break;
    }
    contents.resize(entries.len(), Content::TooLarge(why.into()));
    Ok(contents)
}

/// The content of each entry, in order. Nothing is asked for long before it is taken.
pub(super) fn blobs<'a>(
    store: &'a dyn BlobStore,
    entries: &'a [TreeEntry],
    max_bytes: usize,
) -> BoxStream<'a, Result<Content, RunError>> {
    let previewed = batches(entries).into_iter().map(|batch| async move {
        let mut previews = store.preview(batch).await?;
        previews.resize_with(batch.len(), Preview::default);
        let each = batch.iter().zip(previews);
        let each: Vec<_> =
            each.map(|(entry, preview)| Ok(content(store, entry, preview, max_bytes))).collect();
        Ok::<_, RunError>(stream::iter(each))
    });
    let previewed = stream::iter(previewed.collect::<Vec<_>>()).buffered(BATCHES_AT_ONCE);
    previewed.try_flatten().try_buffered(DOWNLOADS_AT_ONCE).boxed()
}

fn batches(entries: &[TreeEntry]) -> Vec<&[TreeEntry]> {
    let mut batches = Vec::new();
    let (mut start, mut bytes) = (0, 0);
    for (at, entry) in entries.iter().enumerate() {
        let size = entry.size.unwrap_or(0).min(PREVIEW_BYTES);
        if at - start == BATCH_BLOBS || bytes + size > BATCH_BYTES {
            batches.push(&entries[start..at]);
            (start, bytes) = (at, 0);
        }
        bytes += size;
    }
    batches.extend(Some(&entries[start..]).filter(|last| !last.is_empty()));
    batches
}

async fn content(
    store: &dyn BlobStore,
    entry: &TreeEntry,
    preview: Preview,
    max_bytes: usize,
) -> Result<Content, RunError> {
    let path = entry.path.expose();
    if let Some(bytes) = preview.bytes.filter(|b| b.len() <= max_bytes && has_id(b, &entry.id)) {
        return Ok(Content::Bytes(bytes));
    }
    if preview.binary && !kind::may_be_script(path, entry.mode) {
        return Ok(Content::Binary);
    }
    let too_large = || Content::TooLarge(format!("it is over {} MiB", max_bytes >> 20).into());
    let oversized = entry.size.or(preview.size).is_some_and(|size| size > max_bytes as u64);
    if oversized && kind::is_always_text(path) {
        return Ok(too_large());
    }
    Ok(match store.download(entry, if oversized { SNIFFED_BYTES } else { max_bytes }).await? {
        Download::Whole(bytes) if has_id(&bytes, &entry.id) => Content::Bytes(bytes),
        Download::Whole(_) => Content::Unreadable("its bytes do not hash to its id".into()),
        Download::Start(start) if is_binary(path, entry.mode, &start) => Content::Bytes(start),
        Download::Start(_) => too_large(),
        Download::Unreadable(why) => Content::Unreadable(why),
        Download::Capped(why) => Content::TooLarge(why),
    })
}

fn has_id(bytes: &[u8], id: &str) -> bool {
    fn blob_id<D: sha2::Digest>(bytes: &[u8]) -> String {
        let header = format!("blob {}\0", bytes.len());
        hex::encode(D::new().chain_update(header).chain_update(bytes).finalize())
    }
    let found =
        if id.len() == 64 { blob_id::<sha2::Sha256>(bytes) } else { blob_id::<sha1::Sha1>(bytes) };
    found.eq_ignore_ascii_case(id)
}
