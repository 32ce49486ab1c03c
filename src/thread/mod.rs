//! What quorum remembers of a pull request, what people tell it, and what it says back.
//!
//! Everything here is a function of the change, the report and the existing comments. A blocking
//! finding outlives the run that found it, and state that is not authenticated never hides what
//! this run finds.

mod action;
mod carry;
mod code;
mod command;
mod comment;
mod dismissals;
mod disputes;
mod findings;
mod fingerprint;
mod identity;
mod inline;
mod inputs;
mod locate;
mod packing;
mod plan;
mod prose;
mod replies;
mod saved;
mod state;
mod step;
mod stored;
mod v1;

pub use carry::TITLE;
pub(crate) use command::PostedCommand;
pub use command::{Access, Command, Refusal, accounts_to_check, commands};
pub use comment::{Author, Comment, CommentId, Dialect, InlineComment};
pub use identity::{Identity, is_marked};
pub use inputs::{Head, PullSnapshot};
pub use plan::{CommentPlan, Edit, MAX_COMMENT_CHARS};
pub use prose::holds_command;
pub use replies::{Answer, answer};
pub use step::PendingReview;
