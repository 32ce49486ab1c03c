//! Which values a format string writes as numbers, which cannot carry an injection.

use std::sync::LazyLock;

use regex::Regex;

/// For each of `count` values, whether it is written as a number. `None` unless the text has
/// exactly that many placeholders, all of one style and taken in order.
pub fn numeric_values(format: &str, count: usize) -> Option<Vec<bool>> {
    static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)%[-+#0-9.]*[a-zA-Z%(\[*$<]|\{[a-zA-Z0-9_:.,]*\}")
            .expect("it is a literal")
    });
    let found = PLACEHOLDER.find_iter(format).map(|found| found.as_str());
    let placeholders: Vec<_> = found.filter(|&placeholder| placeholder != "%%").collect();
    let is_in_order = |it: &&str| it.starts_with('%') && it.ends_with(char::is_alphabetic);
    let is_brace_in_order = |it: &&str| *it == "{}" || it.starts_with("{:");
    let is_plain =
        placeholders.iter().all(is_in_order) || placeholders.iter().all(is_brace_in_order);
    (is_plain && placeholders.len() == count).then(|| {
        placeholders.iter().map(|it| is_numeric_specifier(it.trim_end_matches('}'))).collect()
    })
}

/// Such as `%d`, `%5.2f` or Python's `:d`.
pub fn is_numeric_specifier(specifier: &str) -> bool {
    specifier.ends_with(['d', 'i', 'u', 'f', 'e', 'g', 'x', 'X', 'o'])
}
