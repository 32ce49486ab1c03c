//! A tree whose entries are listed, and whose blobs are fetched on demand.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use futures_util::TryStreamExt;
use quorum::diff::{Content, Tree, TreeError};

use super::{BlobStore, TreeEntry, fetch};

/// The files of one commit. A path is only ever looked up in the listing, never resolved.
pub struct ListedTree {
    files: HashMap<String, TreeEntry>,
    store: Arc<dyn BlobStore>,
}

impl ListedTree {
    pub fn new(entries: Vec<TreeEntry>, store: Arc<dyn BlobStore>) -> Self {
        let files = entries.into_iter().filter(|entry| entry.mode.is_file());
        Self { files: files.map(|entry| (entry.path.expose().to_owned(), entry)).collect(), store }
    }

    /// The blob id of a regular file.
    pub fn id(&self, path: &str) -> Option<&str> {
        Some(&self.files.get(path)?.id)
    }

    /// The path and the blob id of every regular file.
    pub fn ids(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, entry)| (path.as_str(), entry.id.as_str()))
    }
}

#[async_trait]
impl Tree for ListedTree {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        let mut paths: Vec<_> = self.files.keys().cloned().collect();
        paths.sort_unstable();
        Ok(paths)
    }

    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        let fits = |entry: &&TreeEntry| entry.size.is_none_or(|size| size <= max_bytes as u64);
        let (places, entries): (Vec<_>, Vec<_>) = (paths.iter().enumerate())
            .filter_map(|(at, path)| Some((at, self.files.get(path).filter(fits)?.clone())))
            .unzip();
        let contents: Vec<_> = (fetch::blobs(&*self.store, &entries, max_bytes).try_collect())
            .await
            .map_err(|error| TreeError::new(error.message))?;
        let mut files = vec![None; paths.len()];
        for (at, content) in places.into_iter().zip(contents) {
            if let Content::Bytes(bytes) = content {
                files[at] = Some(bytes);
            }
        }
        Ok(files)
    }
}
