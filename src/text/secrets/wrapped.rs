//! A password that a formatter moved below its name, onto a line of its own.

use super::password::{self, Password};

/// A longer line holds more than one name or one value.
const MAX_LINE_BYTES: usize = 400;

/// The password that is all of `line`, where the line `above` ends by assigning to its name.
pub fn find(above: &str, line: &str) -> Option<Password> {
    if above.len().max(line.len()) > MAX_LINE_BYTES {
        return None;
    }
    // An open bracket, a continued line and YAML's signs for a block all lead on to the value.
    let (name, value) =
        (above.trim().trim_end_matches(['(', '\\', '>', '|', '-', ' ']), line.trim());
    if !name.ends_with(['=', ':']) || value.ends_with(':') || value.contains(char::is_whitespace) {
        return None;
    }
    let joined = format!("{name} {value}");
    let in_value = password::find(&joined).filter(|found| found.range.start > name.len());
    let found = in_value.max_by_key(|found| found.is_certain)?;
    let indent = line.len() - line.trim_start().len();
    let in_line = |at: usize| at - (name.len() + 1) + indent;
    Some(Password { range: in_line(found.range.start)..in_line(found.range.end), ..found })
}
