//! The files after a change, wherever they come from.

use async_trait::async_trait;

use crate::text::{Untrusted, terminal_text};

const MAX_MESSAGE_CHARS: usize = 1000;

/// The files after the change, at one commit or under one folder. Related code comes from them.
#[async_trait]
pub trait Tree: Send + Sync {
    /// The path of every regular file, from the root and with `/` between its parts. List no
    /// symlink, and nothing that is reached through one.
    async fn paths(&self) -> Result<Vec<String>, TreeError>;

    /// One entry for each path: `None` unless it is a regular file of at most `max_bytes`.
    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError>;

    /// The files that are cheap enough to read all of, for a search by name. By default that is
    /// every file. Any other, and every file after an error, is read only where an import names it.
    async fn searchable_paths(&self) -> Result<Vec<String>, TreeError> {
        self.paths().await
    }
}

/// Why a [`Tree`] could not be read. It becomes a notice in the result.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}", terminal_text(.0, MAX_MESSAGE_CHARS))]
pub struct TreeError(pub(super) Untrusted);

impl TreeError {
    /// The message reaches the result, so it must hold no key.
    pub fn new(message: impl Into<Untrusted>) -> Self {
        Self(message.into())
    }
}
