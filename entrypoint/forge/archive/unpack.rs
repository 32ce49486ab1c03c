//! Reads a gzipped tar as it arrives, and keeps the files that the head commit lists.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::io::{self, Cursor, Read};

use flate2::read::MultiGzDecoder;
use quorum::diff::GuardedTree;
use tokio::sync::mpsc::Receiver;

use crate::forge::objects::blob_id;

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
/// The tar reader holds an entry's long name and extended headers in memory.
const MAX_HEADER_BYTES: u64 = 1 << 20;
const MAX_KEPT_BYTES: usize = 400 << 20;

/// Files by blob id, compressed, since a repository's text can be larger than the memory at hand.
/// A file that is too large to be related code is known, but has no bytes.
#[derive(Default)]
pub(super) struct ArchivedBlobs(HashMap<String, Option<Box<[u8]>>>);

impl ArchivedBlobs {
    pub fn holds(&self, id: &str) -> bool {
        self.0.contains_key(id)
    }

    pub fn bytes(&self, id: &str) -> Option<Vec<u8>> {
        lz4_flex::decompress_size_prepended(self.0.get(id)?.as_ref()?).ok()
    }
}

/// `ids` has the blob id of each path in the head commit.
pub(super) fn unpack(
    chunks: Receiver<io::Result<Vec<u8>>>,
    ids: &HashMap<String, String>,
) -> io::Result<ArchivedBlobs> {
    let wanted: HashSet<_> = ids.values().map(String::as_str).collect();
    let id_digits = wanted.iter().next().map_or(0, |id| id.len());
    let received = ChunkReader { chunks, current: Cursor::default() }.take(MAX_UNPACKED_BYTES);
    let end = Cell::new(MAX_HEADER_BYTES);
    let mut archive =
        tar::Archive::new(BoundedReader { inner: MultiGzDecoder::new(received), at: 0, end: &end });
    let (mut blobs, mut kept) = (ArchivedBlobs::default(), 0);
    for entry in archive.entries()? {
        let mut entry = entry?;
        let entry_end = entry.raw_file_position().saturating_add(entry.size());
        if entry_end > MAX_UNPACKED_BYTES {
            return Err(io::Error::other("it is over 1 GiB unpacked"));
        }
        end.set(entry_end + MAX_HEADER_BYTES);
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        if name.starts_with('/') || name.split('/').any(|part| part == "..") {
            return Err(io::Error::other("it holds a path outside the repository"));
        }
        if !entry.header().entry_type().is_file() {
            continue;
        }
        if entry.size() > GuardedTree::MAX_FILE_BYTES as u64 {
            // Everything stands in one top folder.
            if let Some(id) = name.split_once('/').and_then(|(_, path)| ids.get(path)) {
                blobs.0.entry(id.clone()).or_default();
            }
            continue;
        }
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut bytes)?;
        let mut id = blob_id(&bytes, id_digits);
        if !wanted.contains(id.as_str()) {
            // The attribute `eol=crlf` adds these in an archive.
            bytes.retain(|&byte| byte != b'\r');
            id = blob_id(&bytes, id_digits);
        }
        if wanted.contains(id.as_str()) {
            // The start of a binary file is enough for a reader to pass over it.
            let first_nul = memchr::memchr(0, &bytes[..bytes.len().min(8000)]);
            bytes.truncate(first_nul.map_or(bytes.len(), |at| at + 1));
            let packed: Box<[u8]> = lz4_flex::compress_prepend_size(&bytes).as_slice().into();
            kept += packed.len();
            blobs.0.insert(id, Some(packed));
        }
        if kept > MAX_KEPT_BYTES {
            return Err(io::Error::other("its text takes over 400 MiB of memory"));
        }
    }
    Ok(blobs)
}

/// Blocks until the download has more.
struct ChunkReader {
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: Cursor<Vec<u8>>,
}

impl Read for ChunkReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Some(chunk) = self.chunks.blocking_recv() else { return Ok(0) };
            self.current = Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}

/// Fails past an offset, which is moved on with each entry.
struct BoundedReader<'a, R> {
    inner: R,
    at: u64,
    end: &'a Cell<u64>,
}

impl<R: Read> Read for BoundedReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.at > self.end.get() {
            return Err(io::Error::other("one of its headers is over 1 MiB"));
        }
        let count = self.inner.read(buffer)?;
        self.at += count as u64;
        Ok(count)
    }
}
