//! Renders a [`Record`] in each output format. Untrusted text always passes that format's encoder.

mod audit;
mod card;
mod causes;
mod codequality;
mod comment;
mod evidence;
mod finding;
mod log;
mod page;
mod phrase;
mod sarif;
mod summary;
mod terminal;
#[cfg(test)]
mod tests;
mod wording;

pub use audit::audit;
pub use codequality::codequality;
pub(crate) use comment::{Resolution, inline_comment, resolved_comment};
pub use log::{annotations, log_lines, log_lines_without_annotation};
pub use sarif::{RuleHelp, sarif};
pub use summary::job_summary;
pub(crate) use summary::markdown;
pub use terminal::{Colour, text};

use crate::report::Record;

/// The result as JSON that is inert in a log, and that parses back to the same [`Record`].
pub fn json(record: &Record) -> String {
    crate::text::json_pretty(record) + "\n"
}
