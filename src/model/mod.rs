//! The [`Model`] trait, which takes text and returns text, and the limits under which it is called.
//!
//! A [`Prompt`] has no place for a tool, a file or an address, and a [`Caller`] is the only way
//! to send one, so every request meets the size guard, the budget and the deadline.

mod backoff;
mod budget;
mod call_error;
mod caller;
mod fallback;
mod prompt;
mod provider;
mod provider_state;
mod reply;
mod size;
mod spent;
#[cfg(test)]
mod tests;

use async_trait::async_trait;

pub(crate) use call_error::{CallError, CallErrorKind, needs_fix};
pub use caller::Caller;
pub use prompt::Prompt;
pub(crate) use prompt::ReplySchema;
pub use provider::{Price, Provider};
pub use reply::{Failure, FailureKind, Reply, Tokens};
pub(crate) use size::token_bound;
pub(crate) use spent::Spent;

/// Anything that answers a prompt. Wrap it in a [`Provider`] to review with it.
#[async_trait]
pub trait Model: Send + Sync {
    /// Makes one attempt. Timeouts, retries and the budget are applied around it, and the future
    /// is dropped when time runs out.
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure>;

    /// Runs once in a review, before the first call. After a failure the model is not called.
    async fn preflight(&self) -> Result<(), Failure> {
        Ok(())
    }
}
