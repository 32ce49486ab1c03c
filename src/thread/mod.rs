//! What quorum remembers of a pull request, what maintainers tell it, and what it says back.

mod comment;
mod identity;

pub use comment::{Author, Comment, CommentId, Dialect, InlineComment};
pub use identity::{Identity, is_marked};
