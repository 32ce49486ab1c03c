//! Text that an author, a model or a server chose, and one encoder for each place it is shown.
//!
//! Every encoder masks secret shapes, then cuts, then encodes. Values that only this process
//! knows are masked earlier, by a [`Redactor`].

mod cut;
mod digest;
mod globs;
mod hidden;
mod json;
mod log;
mod markdown;
mod markers;
mod prose;
mod redact;
pub(crate) mod secrets;
pub(crate) mod shapes;
#[cfg(test)]
mod tests;
mod untrusted;

pub use cut::{cut, excerpt};
pub use digest::Digest;
pub use globs::Globs;
pub use hidden::is_hidden;
pub(crate) use hidden::{first_hidden, readings, remove_hidden, show_hidden, untagged};
pub use json::{json_line, json_pretty};
pub use log::{Annotation, Level, LogLine, terminal_text};
pub use markdown::Markdown;
pub use redact::{Audience, Redactor};
pub(crate) use secrets::FoundSecrets;
pub use shapes::MASK;
pub use untrusted::Untrusted;
