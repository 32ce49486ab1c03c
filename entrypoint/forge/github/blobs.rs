//! Blobs by id: their text in batches through GraphQL, which sends no binary, and their exact bytes
//! one by one through REST.

use std::collections::HashMap;

use async_trait::async_trait;
use serde::Deserialize;

use super::client::GitHubClient;
use crate::RunError;
use crate::forge::archive::{ArchiveSource, Chunks};
use crate::forge::failure::ApiError;
use crate::forge::objects::{BlobStore, Download, Preview, TreeEntry};

/// A batch this small is not halved again.
const SMALLEST_BATCH: usize = 16;

pub struct Blobs(pub GitHubClient);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Blob {
    byte_size: u64,
    is_binary: Option<bool>,
    text: Option<String>,
}

impl Blobs {
    async fn batch(&self, entries: &[TreeEntry]) -> Result<Vec<Preview>, ApiError> {
        self.0.check_room_for_objects()?;
        let one = |(at, entry): (usize, &TreeEntry)| {
            let id = &entry.id;
            format!("b{at}: object(oid: \"{id}\") {{ ... on Blob {{ byteSize isBinary text }} }} ")
        };
        let selection: String = entries.iter().enumerate().map(one).collect();
        let mut blobs: HashMap<String, Option<Blob>> = self.0.query(&selection).await?;
        let preview = |blob: Blob| Preview {
            size: Some(blob.byte_size),
            binary: blob.is_binary == Some(true),
            bytes: blob.text.map(String::into_bytes),
        };
        let found = (0..entries.len()).map(|at| blobs.remove(&format!("b{at}")).flatten());
        Ok(found.map(|blob| blob.map(preview).unwrap_or_default()).collect())
    }
}

#[async_trait]
impl ArchiveSource for Blobs {
    async fn archive(&self, commit: &str) -> Result<Chunks, ApiError> {
        self.0.stream(&format!("tarball/{commit}")).await
    }
}

#[async_trait]
impl BlobStore for Blobs {
    async fn preview(&self, entries: &[TreeEntry]) -> Result<Vec<Preview>, RunError> {
        match self.batch(entries).await {
            Ok(previews) => Ok(previews),
            // Each download then names the cap.
            Err(ApiError::Limit(_)) => Ok(Vec::new()),
            Err(error) if error.is_overload() && entries.len() > SMALLEST_BATCH => {
                let (first, second) = entries.split_at(entries.len() / 2);
                let mut previews = self.preview(first).await?;
                previews.resize_with(first.len(), Preview::default);
                previews.extend(self.preview(second).await?);
                Ok(previews)
            }
            // Downloads have no such limit.
            Err(error) if error.exceeds_resources() => Ok(Vec::new()),
            Err(error) => Err(error.stop("read the changed files", "contents: read")),
        }
    }

    async fn download(&self, entry: &TreeEntry, max_bytes: usize) -> Result<Download, RunError> {
        let download = async {
            self.0.check_room_for_objects()?;
            self.0.get_raw(&format!("git/blobs/{}", entry.id), max_bytes.saturating_add(1)).await
        };
        let download = Download::of(download.await, max_bytes);
        download.map_err(|error| error.stop("read a changed file", "contents: read"))
    }
}
