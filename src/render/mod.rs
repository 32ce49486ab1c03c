//! A [`Record`] for each kind of reader. Untrusted text reaches a sink only through its encoder.

mod audit;
mod card;
mod causes;
mod codequality;
mod evidence;
mod log;
mod page;
mod phrase;
mod sarif;
mod summary;
mod terminal;
mod wording;

pub use audit::audit;
pub use card::finding_comment;
pub use codequality::codequality;
pub use log::{annotations, log_lines};
pub use sarif::{RuleHelp, sarif};
pub use summary::{job_summary, markdown};
pub use terminal::{Colour, text};

use crate::report::Record;

/// The result as JSON that is inert in a log, and that parses back to the same [`Record`].
pub fn json(record: &Record) -> String {
    crate::text::json_pretty(record) + "\n"
}
