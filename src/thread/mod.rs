//! What quorum remembers of a pull request, what maintainers tell it, and what it says back.
//!
//! Everything here is a function of the change, the report and the existing comments. A blocking
//! finding outlives the run that found it, and state that is not authenticated never makes a
//! verdict milder than no state would.

mod answer;
mod blockers;
mod carry;
mod claim;
mod command;
mod comment;
mod dismissals;
mod identity;
mod inline;
mod memory;
mod packing;
mod plan;
mod prose;
mod sketch;
mod spot;
mod state;

pub use answer::{check_now, refusal_reply};
pub use carry::TITLE;
pub use command::{Command, Refusal, Request, Ruling, holds_command, requests};
pub use comment::{Author, Comment, CommentId, Dialect, InlineComment};
pub use identity::{Identity, is_marked};
pub use memory::{Head, Memory, Subject};
pub use plan::{Edit, MAX_COMMENT_CHARS, Plan};
