//! The files after a change, wherever they come from.

use async_trait::async_trait;

use crate::text::Untrusted;

/// The files after the change, at one commit or under one folder.
#[async_trait]
pub trait Tree: Send + Sync {
    /// The path of every regular file. Nothing is reached through a symlink.
    async fn paths(&self) -> Result<Vec<String>, TreeError>;

    /// One entry for each path: `None` unless it is a regular file of at most `max_bytes`.
    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError>;
}

/// Why a [`Tree`] could not be read.
#[derive(Clone, Debug)]
pub struct TreeError(pub Untrusted);
