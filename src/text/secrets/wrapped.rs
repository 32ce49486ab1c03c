//! A password whose name stands on the line above it.

use super::password::{self, Password};

/// A longer line holds more than one name or one value.
const MAX_LINE_BYTES: usize = 400;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The password that is the value of `line`, where the line `above` names it.
pub fn find(above: &str, line: &str) -> Option<Password> {
    if above.len().max(line.len()) > MAX_LINE_BYTES {
        return None;
    }
    let above = above.trim_start_matches('\u{FEFF}');
    let (name, value) = named_entry(above, line).or_else(|| continued(above, line))?;
    let joined = format!("{name} {value}");
    let start = name.len() + 1;
    // A quote and its prefix may stand before it.
    let at_start =
        password::find(&joined).filter(|it| (start..start + 3).contains(&it.range.start));
    let found = at_start.max_by_key(|found| found.is_certain)?;
    let in_line = |at: usize| at - start + (line.len() - value.len());
    Some(Password { range: in_line(found.range.start)..in_line(found.range.end), ..found })
}

/// What [`find`] gives for each line. A password that goes on over further lines keeps its name.
pub fn in_lines<'a>(
    lines: impl Iterator<Item = &'a str>,
) -> impl Iterator<Item = (&'a str, Option<Password>)> {
    lines.scan("", |above, line| {
        let found = find(above, line);
        let goes_on = |it: &Password| {
            let rest = &line[it.range.end..];
            let rest = rest.strip_prefix(QUOTES).unwrap_or(rest);
            !rest.starts_with([',', ';', ')']) && !without_comment(rest).contains(QUOTES)
        };
        if !found.as_ref().is_some_and(goes_on) {
            *above = line;
        }
        Some((line, found))
    })
}

/// The assignment and the rest of `line`, for `name: NAME` above `value: VALUE`, as Kubernetes has it.
fn named_entry<'a>(above: &str, line: &'a str) -> Option<(String, &'a str)> {
    let value = field(line, "value")?;
    let name = field(above, "name").or_else(|| field(above, "key"))?;
    Some((format!("{}:", name.trim_matches(['"', '\'', ',', ' ', '\r'])), value))
}

/// What follows `key` in a line of YAML, JSON or HCL.
fn field<'a>(line: &'a str, key: &str) -> Option<&'a str> {
    let rest = line.trim_start_matches([' ', '\t', '-', '"']).strip_prefix(key)?;
    Some(rest.trim_start_matches(['"', ' ']).strip_prefix([':', '='])?.trim_start())
}

/// The assignment and the rest of `line`, where a formatter moved the value onto a line of its own.
fn continued<'a>(above: &str, line: &'a str) -> Option<(String, &'a str)> {
    let is_escaped = above.trim_end().ends_with('\\');
    if !is_escaped && indent(line) <= indent(above) {
        return None;
    }
    // An open bracket, an escaped line end and YAML's signs for a block all lead on to the value.
    let name =
        without_comment(above.trim_start()).trim_end_matches(['(', '\\', '|', '-', '+', ' ']);
    let name = name.strip_suffix(" >").unwrap_or(name);
    let key = name.strip_suffix(['=', ':', '>'])?.trim_start_matches("- ").trim_end();
    let value = line.trim_start().trim_start_matches("+ ").trim_start_matches(". ");
    // Without quotes it is a value only if each line holds one word, and this one no key or statement.
    let word = without_comment(value);
    let is_setting =
        (is_escaped || !key.contains(' ')) && !word.contains(' ') && !word.ends_with([':', ';']);
    let is_quoted = value.trim_start_matches(['b', 'r']).starts_with(QUOTES);
    (is_quoted || is_setting).then(|| (name.to_owned(), value))
}

fn without_comment(line: &str) -> &str {
    let end = [" #", " //"].iter().filter_map(|marker| line.find(marker)).min();
    line[..end.unwrap_or(line.len())].trim()
}

fn indent(line: &str) -> usize {
    line.bytes().take_while(|byte| b" \t".contains(byte)).count()
}
