//! Trees and blobs, by the id of a commit or a blob.

use async_trait::async_trait;
use quorum::diff::Mode;
use serde::Deserialize;

use super::TO_READ;
use super::client::Client;
use crate::RunError;
use crate::forge::archive::{ArchiveSource, Chunks};
use crate::forge::failure::ApiError;
use crate::forge::names::{ObjectId, segment};
use crate::forge::objects::{BlobStore, Download, Preview, TreeEntry};

const TREE_PAGES: usize = 1000;

#[derive(Deserialize)]
pub(super) struct GitLabTreeEntry {
    pub id: ObjectId,
    pub path: String,
    mode: String,
    #[serde(rename = "type")]
    kind: GitLabObjectType,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GitLabObjectType {
    Blob,
    Tree,
    Commit,
}

impl GitLabTreeEntry {
    /// `None` for a folder.
    pub fn mode(&self) -> Option<Mode> {
        match self.kind {
            GitLabObjectType::Tree => None,
            GitLabObjectType::Commit => Some(Mode::Submodule),
            GitLabObjectType::Blob => Some(Mode::from_octal(&self.mode).unwrap_or(Mode::Regular)),
        }
    }
}

impl Client {
    /// Every file of a commit, in one reply unless the server insists on pages.
    pub(super) async fn files(&self, commit: &ObjectId) -> Result<Vec<TreeEntry>, ApiError> {
        let file = |entry: GitLabTreeEntry| {
            let mode = entry.mode()?;
            Some(TreeEntry { path: entry.path.into(), mode, id: entry.id.to_string(), size: None })
        };
        let entries = self.tree(commit, "recursive=true&pagination=none").await?;
        Ok(entries.into_iter().filter_map(file).collect())
    }

    /// What stands at a path, without following a link.
    pub(super) async fn entry(
        &self,
        commit: &ObjectId,
        path: &str,
    ) -> Result<Option<GitLabTreeEntry>, ApiError> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        match self.tree(commit, &format!("path={}", segment(folder))).await {
            Ok(entries) => Ok(entries.into_iter().find(|entry| entry.path == path)),
            Err(error) if error.is_not_found() => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The first `enough` bytes.
    pub(super) async fn blob(&self, id: &str, enough: usize) -> Result<Vec<u8>, ApiError> {
        self.get_raw(&format!("{}/repository/blobs/{id}/raw", self.project), enough).await
    }

    async fn tree(&self, commit: &ObjectId, query: &str) -> Result<Vec<GitLabTreeEntry>, ApiError> {
        let route = format!("{}/repository/tree?ref={commit}&{query}", self.project);
        self.list(&route, TREE_PAGES).await?.whole("the list of its files is over 1,000 pages")
    }
}

#[async_trait]
impl ArchiveSource for Client {
    async fn archive(&self, commit: &str) -> Result<Chunks, ApiError> {
        let query = format!("sha={commit}&include_lfs_blobs=false");
        self.stream(&format!("{}/repository/archive.tar.gz?{query}", self.project)).await
    }
}

#[async_trait]
impl BlobStore for Client {
    async fn preview(&self, _: &[TreeEntry]) -> Result<Vec<Preview>, RunError> {
        Ok(Vec::new())
    }

    async fn download(&self, entry: &TreeEntry, max_bytes: usize) -> Result<Download, RunError> {
        let answer = self.blob(&entry.id, max_bytes.saturating_add(1)).await;
        Download::of(answer, max_bytes).map_err(|error| error.stop("read a changed file", TO_READ))
    }
}
