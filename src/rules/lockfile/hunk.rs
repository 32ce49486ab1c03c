//! Makes a hunk of a lock file a document that its parser accepts, by opening what the hunk starts
//! inside and closing what it leaves open. Each parent that is out of view gets the empty key.

/// Whole lines to put before a hunk, and text to put after it.
#[derive(Default)]
pub(super) struct Padding {
    pub prefix: String,
    pub suffix: String,
}

/// npm writes one key or bracket a line.
pub(super) fn pad_json(lines: &[&str], first_line: u32) -> Padding {
    let (mut unopened, mut unclosed) = (Vec::new(), Vec::new());
    let mut ends_in_list = false;
    for line in lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()) {
        if line.starts_with(['}', ']']) {
            if unclosed.pop().is_none() {
                unopened.push(if line.starts_with('}') { '{' } else { '[' });
                ends_in_list = false;
            }
        } else if unclosed.is_empty() {
            ends_in_list = !line.contains("\":") || line.starts_with('{');
        }
        match line.chars().next_back() {
            Some('{') => unclosed.push('}'),
            Some('[') => unclosed.push(']'),
            _ => {}
        }
    }
    let mut padding = Padding { prefix: String::new(), suffix: unclosed.iter().rev().collect() };
    if first_line > 1 {
        unopened.push(if ends_in_list { '[' } else { '{' });
        padding.suffix.push(if ends_in_list { ']' } else { '}' });
        for (depth, &bracket) in unopened.iter().enumerate().rev() {
            padding.prefix.push(bracket);
            padding.prefix += if bracket == '{' && depth > 0 { "\"\":" } else { "" };
        }
        padding.prefix.push('\n');
    }
    padding
}

/// pnpm and yarn indent by two spaces.
pub(super) fn pad_yaml(lines: &[&str], _: u32) -> Padding {
    /// Deeper than any lock file.
    const MAX_INDENT: usize = 32;
    let indent = |line: &str| line.len() - line.trim_start().len();
    let code =
        || lines.iter().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
    let mut prefix = String::new();
    for level in (0..code().next().map_or(0, |line| indent(line)).min(MAX_INDENT)).step_by(2) {
        let sibling =
            code().find(|line| indent(line) <= level).filter(|line| indent(line) == level);
        let is_item = sibling.is_some_and(|line| line.trim_start().starts_with("- "));
        prefix += &format!("{:level$}{}\n", "", if is_item { "-" } else { "\"\":" });
    }
    Padding { prefix, suffix: String::new() }
}

/// The tools write one array item a line, and the closing bracket on a line of its own.
pub(super) fn pad_toml(lines: &[&str], first_line: u32) -> Padding {
    let mut brackets =
        lines.iter().map(|line| line.trim()).filter(|line| *line == "]" || line.ends_with('['));
    let starts_in_array = lines.first().is_some_and(|line| line.starts_with([' ', '\t', ']']));
    let ends_in_array = brackets.next_back().map_or(starts_in_array, |last| last != "]");
    let prefix = match (first_line > 1, starts_in_array) {
        (false, _) => "",
        (true, false) => "[[package]]\n",
        (true, true) => "[[package]]\n\"\" = [\n",
    };
    Padding { prefix: prefix.into(), suffix: if ends_in_array { "]" } else { "" }.into() }
}
