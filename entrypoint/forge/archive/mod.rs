//! The files of a forge's commit from one archive, so that all of them can be searched.
//!
//! The archive is of the merge base, whose `.gitattributes` the author did not write. A file of it
//! counts only if it hashes to an id in the head commit's listing, and none is written to disk.

mod download;
mod unpack;

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::StreamExt;
use quorum::diff::{Tree, TreeError};
use tokio::sync::{OnceCell, mpsc};

pub use self::download::{Chunks, ReplyBody, follow};
use self::unpack::{ArchivedBlobs, unpack};
use super::failure::ApiError;
use super::objects::ListedTree;

/// Chunks that wait for the thread that unpacks them.
const QUEUED_CHUNKS: usize = 16;

#[async_trait]
pub trait ArchiveSource: Send + Sync {
    /// Starts to download a commit as a gzipped tar.
    async fn archive(&self, commit: &str) -> Result<Chunks, ApiError>;
}

/// Reads from the archive what it holds, and any other file through the API.
pub struct ArchiveTree {
    head: ListedTree,
    source: Arc<dyn ArchiveSource>,
    merge_base: String,
    /// Downloaded when the first name is searched for.
    blobs: OnceCell<ArchivedBlobs>,
}

impl ArchiveTree {
    pub fn new(head: ListedTree, source: Arc<dyn ArchiveSource>, merge_base: &str) -> Self {
        Self { head, source, merge_base: merge_base.to_owned(), blobs: OnceCell::new() }
    }

    async fn download(&self) -> Result<ArchivedBlobs, String> {
        let mut chunks = self.source.archive(&self.merge_base).await.map_err(|e| e.to_string())?;
        let ids: HashMap<_, _> =
            self.head.ids().map(|(path, id)| (path.to_owned(), id.to_owned())).collect();
        // Dropping this future closes the channel, which ends the thread.
        let (sender, receiver) = mpsc::channel(QUEUED_CHUNKS);
        let mut unpacked = tokio::task::spawn_blocking(move || unpack(receiver, &ids));
        let forward = async move {
            while let Some(chunk) = chunks.next().await {
                let chunk = chunk.map_err(|error| std::io::Error::other(error.to_string()));
                if sender.send(chunk).await.is_err() {
                    break;
                }
            }
        };
        let unpacked = tokio::select! {
            unpacked = &mut unpacked => unpacked,
            () = forward => unpacked.await,
        };
        unpacked.map_err(|error| error.to_string())?.map_err(|error| error.to_string())
    }
}

#[async_trait]
impl Tree for ArchiveTree {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        self.head.paths().await
    }

    async fn searchable_paths(&self) -> Result<Vec<String>, TreeError> {
        let blobs = self.blobs.get_or_try_init(|| self.download()).await;
        let blobs =
            blobs.map_err(|why| TreeError::new(format!("the archive was not read: {why}")))?;
        let archived = self.head.ids().filter(|(_, id)| blobs.holds(id));
        Ok(archived.map(|(path, _)| path.to_owned()).collect())
    }

    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        let archived = |path: &String| {
            let (blobs, id) = self.blobs.get().zip(self.head.id(path))?;
            blobs.holds(id).then(|| blobs.bytes(id).filter(|bytes| bytes.len() <= max_bytes))
        };
        let files: Vec<_> = paths.iter().map(archived).collect();
        let missing = paths.iter().zip(&files).filter(|(_, file)| file.is_none());
        let missing: Vec<_> = missing.map(|(path, _)| path.clone()).collect();
        let mut fetched = self.head.read(&missing, max_bytes).await?.into_iter();
        Ok(files.into_iter().map(|file| file.unwrap_or_else(|| fetched.next().flatten())).collect())
    }
}
