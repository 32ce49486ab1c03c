//! Whether a value is the inside of a string literal, so that masking all of it hides no code.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::randomness::has_words;

/// The type of a Rust constant can start with this, and its quote opens no string.
pub const STATIC: &str = "&'static ";

/// Quotes mislead in a comment, a pattern, a template or a string that began on an earlier line.
/// Text that leaves one of those, calls a function or starts a command is not taken for a literal.
static LEAVES_QUOTES: LazyLock<Regex> = LazyLock::new(|| {
    let leaves = r"(\*/|-->|<[%?]|[@{]\{|\{%).*[a-z]{3}";
    let runs = r"(?-u:\b)[a-z_]{3,}\(.*\)|[;|&][a-z]{3,}(?-u:\b)";
    Regex::new(&format!("{leaves}|{runs}")).expect("the pattern is fixed")
});

pub fn is_literal(line: &str, value: &Range<usize>, quotes: &mut QuoteTracker) -> bool {
    let text = &line[value.clone()];
    // Interpolation, and a backslash that some languages do not take for an escape.
    if ["${", "$(", "#{", "`", "\\(", "\\\"", "\\'"].iter().any(|start| text.contains(start))
        || LEAVES_QUOTES.is_match(text)
    {
        return false;
    }
    let Some(before) = line[..value.start].strip_suffix(['"', '\'']) else {
        // One field of a connection string.
        return line[value.end..].starts_with(';')
            && !has_words(text)
            && !quotes.is_outside(line, value.start)
            && quotes.open.is_some_and(|quote| quote != b'`');
    };
    let is_format = before.ends_with(['f', 'F', '$']) && text.contains('{');
    let has_variable = text.split('$').skip(1).any(|after| {
        let name = after.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
        name.is_some_and(|name| {
            name.len() > 2 && name == name.to_uppercase()
                || has_words(name) && name == name.to_lowercase()
        })
    });
    let interpolates = is_format || has_variable && line[..value.start].ends_with('"');
    // Code between two strings starts and ends with an operator, and a string that began on an
    // earlier line makes it look quoted.
    let is_operator = |c: char| "+,;.%|&()[]{}<>=:".contains(c);
    let may_be_code =
        text.starts_with(is_operator) && text.ends_with(is_operator) && has_words(text);
    line[value.end..].starts_with(&line[before.len()..value.start])
        && !(interpolates || may_be_code)
        && quotes.is_outside(line, before.len())
}

/// Follows the quotes of a line from left to right, so that a long line is read once.
#[derive(Default)]
pub struct QuoteTracker {
    reached: usize,
    open: Option<u8>,
}

impl QuoteTracker {
    fn is_outside(&mut self, line: &str, at: usize) -> bool {
        while self.reached < at {
            match (self.open, line.as_bytes()[self.reached]) {
                (_, b'\\') => self.reached += 1,
                (None, b'&') if line[self.reached..].starts_with(STATIC) => self.reached += 1,
                (None, quote @ (b'"' | b'\'' | b'`')) => self.open = Some(quote),
                (Some(quote), byte) if quote == byte => self.open = None,
                _ => {}
            }
            self.reached += 1;
        }
        self.reached == at && self.open.is_none()
    }
}
