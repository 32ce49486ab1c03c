//! A password that a formatter moved below its name, onto a line of its own.

use super::password::{self, Password};

/// A longer line holds more than one name or one value.
const MAX_LINE_BYTES: usize = 400;

/// The password that starts `line`, where the line `above` ends by assigning to its name.
pub fn find(above: &str, line: &str) -> Option<Password> {
    if above.len().max(line.len()) > MAX_LINE_BYTES || indent(line) <= indent(above) {
        return None;
    }
    // An open bracket, a continued line and YAML's signs for a block all lead on to the value.
    let name = above.trim().trim_end_matches(['(', '\\', '|', '-', '+', ' ']);
    let name = name.strip_suffix(" >").unwrap_or(name);
    let value = line.trim_start().trim_start_matches("+ ");
    // Without quotes it is a setting's value only if each line holds one word, and no second key.
    let is_word = |text: &str| !text.trim_start_matches("- ").trim_end().contains(' ');
    let is_setting = is_word(name) && is_word(value) && !value.trim_end().ends_with(':');
    if !name.ends_with(['=', ':', '>']) || !(value.starts_with(['"', '\'', '`']) || is_setting) {
        return None;
    }
    let joined = format!("{name} {value}");
    let start = name.len() + 1;
    let at_start =
        password::find(&joined).filter(|it| (start..start + 2).contains(&it.range.start));
    let found = at_start.max_by_key(|found| found.is_certain)?;
    let in_line = |at: usize| at - start + (line.len() - value.len());
    Some(Password { range: in_line(found.range.start)..in_line(found.range.end), ..found })
}

/// What [`find`] gives for each line. A literal that goes on over further lines keeps its name.
pub fn in_lines<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, Option<Password>)> {
    lines.scan("", |above, line| {
        let found = find(above, line);
        let goes_on =
            |it: &Password| it.is_literal && !line[it.range.end + 1..].starts_with([',', ';', ')']);
        if !found.as_ref().is_some_and(goes_on) {
            *above = line;
        }
        Some((line, found))
    })
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| b" \t".contains(byte)).count()
}
