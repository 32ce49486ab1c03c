//! A diff behind a margin: quoted in a mail, indented in Markdown, or beside `git log --graph`.

use super::DiffError;

/// What stands before a header on this line. `None` if it holds no header.
pub(super) fn margin(line: &str) -> Option<&str> {
    let rest = line.trim_start_matches([' ', '\t', '>', '|']);
    let is_hunk = rest.strip_prefix("@@ -").is_some_and(|it| it.starts_with(char::is_numeric));
    (is_hunk || rest.starts_with("diff --git ")).then(|| &line[..line.len() - rest.len()])
}

/// The text without the margin of its first header, if that has one. A header with another margin
/// would be left as prose, so it is refused.
pub(super) fn unquoted(text: &str) -> Option<Result<String, DiffError>> {
    let first = text.lines().find_map(margin).filter(|it| !it.is_empty())?;
    let mut plain = String::with_capacity(text.len());
    for (number, line) in (1..).zip(text.lines()) {
        // An empty line has lost the spaces at the end of its margin.
        let inner =
            line.strip_prefix(first).or((line.trim_end() == first.trim_end()).then_some(""));
        if margin(line).is_some_and(|it| it != first || it.contains('|')) {
            return Some(Err(DiffError::Quoted { line: number }));
        }
        plain.extend([inner.unwrap_or(line), "\n"]);
    }
    Some(Ok(plain))
}
