//! The files of a commit or of the index, for related code.

use std::collections::HashMap;
use std::sync::Arc;

use async_trait::async_trait;
use quorum::diff::{Tree, TreeError};
use tokio::sync::OnceCell;

use super::listing::NewSide;
use super::process::Git;
use super::store::ObjectStore;

pub(super) struct GitTree {
    git: Git,
    side: NewSide,
    /// The blob of each regular file, listed on first use.
    ids: OnceCell<HashMap<String, String>>,
    store: Arc<ObjectStore>,
}

impl GitTree {
    pub fn new(git: Git, side: NewSide, store: Arc<ObjectStore>) -> Self {
        Self { git, side, ids: OnceCell::new(), store }
    }

    async fn ids(&self) -> Result<&HashMap<String, String>, TreeError> {
        let list = || async {
            let entries =
                self.side.entries(&self.git).await.map_err(|e| TreeError::new(e.message))?;
            let files = entries.into_iter().filter(|entry| entry.mode.is_file());
            Ok(files.map(|entry| (entry.path.expose().to_owned(), entry.id)).collect())
        };
        self.ids.get_or_try_init(list).await
    }
}

#[async_trait]
impl Tree for GitTree {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        Ok(self.ids().await?.keys().cloned().collect())
    }

    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        let ids = self.ids().await?;
        let listed: Vec<_> =
            paths.iter().filter_map(|path| Some(ids.get(path)?.as_str())).collect();
        let blobs = self.store.blobs(&listed, max_bytes).await;
        let mut blobs = blobs.map_err(|error| TreeError::new(error.message))?.into_iter();
        Ok(paths.iter().map(|path| ids.get(path).and_then(|_| blobs.next()?)).collect())
    }
}
