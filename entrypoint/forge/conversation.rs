//! A pull request's comments, as the shared flow needs them from a forge.

use async_trait::async_trait;
use quorum::text::Untrusted;
use quorum::thread::{Author, Comment, Dialect, InlineComment};

use crate::error::RunError;

/// A read retries as it sees fit. A write is sent again only after a rate limit turned it away:
/// the flow reads back before it repeats one.
#[async_trait]
pub trait Conversation: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Every comment of both kinds, each kind oldest first, fresh on each call. Never a part.
    async fn comments(&self) -> Result<Vec<Comment>, RunError>;

    /// Whether this account has write access, as the API says now.
    async fn may_write(&self, author: &Author) -> Result<bool, RunError>;

    /// The pull request's head commit, as the API says now.
    async fn head(&self) -> Result<String, RunError>;

    /// Adds a comment to the conversation.
    async fn create(&self, body: &str) -> Result<(), WriteError>;

    /// Replaces the body of one of quorum's comments, of either kind.
    async fn edit(&self, comment: &Comment, body: &str) -> Result<(), WriteError>;

    /// Posts all of these on the reviewed commit, or none. GitLab is given one at a time.
    async fn post_inline(&self, comments: &[InlineComment]) -> Result<(), WriteError>;

    /// Folds away the thread of a fixed finding, or opens it again, where the token can.
    async fn set_resolved(&self, _comment: &Comment, _resolved: bool) -> Result<(), WriteError> {
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub enum WriteError {
    /// The token may not write.
    Forbidden,
    /// The forge turned this content down, as with a 422. Nothing was written.
    Rejected(Untrusted),
    /// A server error or a lost connection: it may have been written all the same.
    Unknown(Untrusted),
}
