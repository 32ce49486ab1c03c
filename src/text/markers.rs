//! The markers that CI systems act on wherever they stand in a line of a log.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

// GitHub's runner searches by collation, which skips many characters outside ASCII.
static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(#[[:^ascii:]]*#(?i-u:vso|teamcity)?[[:^ascii:]]*)\[|((?i-u:section))_((?i-u:start|end))",
    )
    .expect("the pattern is fixed")
});

/// Puts a backslash into each marker, so that no CI system acts on it.
pub(super) fn defuse(text: &str) -> Cow<'_, str> {
    rewritten(text, r"\[", r"\_")
}

/// Replaces the bracket or the underscore of each marker with the given spelling.
pub(super) fn rewritten<'a>(text: &'a str, bracket: &str, underscore: &str) -> Cow<'a, str> {
    let may_hold_one = text.contains('#')
        || text.as_bytes().windows(8).any(|word| word.eq_ignore_ascii_case(b"section_"));
    if !may_hold_one {
        return Cow::Borrowed(text);
    }
    MARKER.replace_all(text, |found: &Captures| match found.get(1) {
        Some(hashes) => format!("{}{bracket}", hashes.as_str()),
        None => format!("{}{underscore}{}", &found[2], &found[3]),
    })
}

/// Whether a runner or a forge could take this line as a command by how it starts.
pub(super) fn starts_a_command(line: &str) -> bool {
    let mut visible = line.chars().filter(char::is_ascii_graphic);
    matches!((visible.next(), visible.next()), (Some('/'), _) | (Some(':'), Some(':')))
}
