//! Moves the expressions of a shell script into its step's `env`.
//!
//! A fix is offered only where the quoting is unambiguous, and only after the fixed file was
//! parsed and found to hold the intended script and variables.

use std::ops::Range;

use super::expression;
use super::trust::ContextTrust;
use crate::diff::FileDiff;
use crate::report::Fix;
use crate::rules::data::{DataDocument, DataNode};
use crate::rules::occurrence::is_added;

const CAUTION: &str = "The value becomes one word. A script that relied on the shell splitting \
    it, or reading it as code, behaves differently.";

/// With any of these, a variable is not expanded, or its value is read as code again.
const NOT_PLAIN: [&str; 8] = ["<<", "eval ", " -c ", " -e ", "ssh ", "`", "$(", "$'"];

pub(super) fn fix(
    file: &FileDiff,
    step: DataNode<'_>,
    script: DataNode<'_>,
    trust: &ContextTrust,
) -> Option<Fix> {
    let document = step.document;
    let (run_key, _) = step.entry("run").filter(|(_, run)| run.id == script.id)?;
    let is_posix = match step.text_of("shell") {
        Some(shell) => matches!(shell, "bash" | "sh"),
        None => {
            let lower = document.text.to_ascii_lowercase();
            let other_default = document.all().any(|node| node.get("defaults").is_some())
                && lower.contains("shell:")
                && !lower.contains("shell: bash");
            !lower.contains("windows") && !other_default
        }
    };
    if !is_posix || script.source().starts_with(['"', '\'']) {
        return None;
    }
    let (source, variables) = rewrite(script.source(), &document.text, trust)?;
    let (meant, _) = rewrite(script.as_str()?, &document.text, trust)?;

    let column =
        |node: DataNode<'_>| node.bytes().start.checked_sub(document.line_bytes(node.line()).start);
    let entries = |depth: usize| -> String {
        variables.iter().map(|(name, value)| format!("\n{:depth$}{name}: {value}", "")).collect()
    };
    let last_byte = script.bytes().start + script.source().trim_end().len();
    let (after_line, added) = match step.entry("env") {
        Some((key, env)) => (key.line(), entries(column(env.entries().next()?.0)?)),
        None => {
            let depth = column(run_key)?;
            (document.line_at(last_byte), format!("\n{:depth$}env:{}", "", entries(depth + 2)))
        }
    };
    let insert_at = document.line_bytes(after_line).end;
    let mut edits =
        [(script.bytes().start..last_byte, source.trim_end()), (insert_at..insert_at, &added)];
    edits.sort_by_key(|(at, _)| at.start);
    if edits[0].0.end > edits[1].0.start {
        return None;
    }
    let mut fixed = document.text.clone();
    edits.into_iter().rev().for_each(|(at, text)| fixed.replace_range(at, text));

    let fixed = DataDocument::yaml(fixed, 1).ok()?;
    let as_meant = |step: DataNode<'_>| {
        let value_of = |name: &str| step.get("env")?.text_of(name);
        step.text_of("run") == Some(&meant)
            && variables.iter().all(|(name, value)| value_of(name) == Some(value))
    };
    let fix = changed_lines(&document.text, &fixed.text)?;
    let on_changed_lines = (fix.start_line..=fix.end_line).all(|number| is_added(file, number));
    (on_changed_lines && fixed.all().any(as_meant)).then_some(fix)
}

/// The script with variables for its unsafe expressions, and each variable's name and value.
fn rewrite(
    script: &str,
    file: &str,
    trust: &ContextTrust,
) -> Option<(String, Vec<(String, String)>)> {
    const MAX_VARIABLES: usize = 10;
    let (mut rewritten, mut variables) = (String::new(), Vec::<(String, String)>::new());
    let (mut done, mut quote) = (0, None);
    for at in expression::find(script) {
        let (code, value) = (&script[done..at.start], &script[at.clone()]);
        quote = quote_after(code, quote)?;
        rewritten.push_str(code);
        done = at.end;
        let Some((_, path)) = trust.least_trusted(value) else {
            rewritten.push_str(value);
            continue;
        };
        let is_command = rewritten
            .trim_end_matches([' ', '"', '\''])
            .chars()
            .next_back()
            .is_none_or(|c| "\n;&|".contains(c));
        if is_command || variables.len() == MAX_VARIABLES {
            return None;
        }
        let known =
            variables.iter().find(|(_, known)| known == value).map(|(name, _)| name.clone());
        let name = match known {
            Some(name) => name,
            None => {
                let is_free = |name: &String| {
                    !file.contains(name) && variables.iter().all(|(n, _)| n != name)
                };
                let name = names(&path).find(is_free)?;
                variables.push((name.clone(), value.to_owned()));
                name
            }
        };
        rewritten.push_str(&match quote {
            None => format!("\"${{{name}}}\""),
            Some('"') => format!("${{{name}}}"),
            Some(_) => format!("'\"${{{name}}}\"'"),
        });
    }
    quote_after(&script[done..], quote)?.is_none().then(|| (rewritten + &script[done..], variables))
}

/// The quote that is open after `code`. `None` where that is ambiguous.
fn quote_after(code: &str, mut quote: Option<char>) -> Option<Option<char>> {
    if NOT_PLAIN.iter().any(|word| code.contains(word)) {
        return None;
    }
    let (mut chars, mut last) = (code.chars(), 'x');
    while let Some(c) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(chars.next()?),
            (None, '#') if last.is_whitespace() => drop(chars.find(|&c| c == '\n')),
            (None, '"' | '\'') => quote = Some(c),
            (Some(open), _) if open == c => quote = None,
            _ => {}
        }
        last = c;
    }
    Some(quote)
}

/// `github.event.issue.title` gives `ISSUE_TITLE`. The runner refuses names that start `GITHUB_`.
fn names(path: &str) -> impl Iterator<Item = String> {
    let words = path.split(|c: char| !c.is_ascii_alphanumeric());
    let words: Vec<_> = words.filter(|word| !["", "github", "event"].contains(word)).collect();
    let name = if words.is_empty() { "EVENT".into() } else { words.join("_").to_ascii_uppercase() };
    (1..10).map(move |n| if n == 1 { name.clone() } else { format!("{name}_{n}") })
}

fn changed_lines(old: &str, new: &str) -> Option<Fix> {
    let (old, new): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let same_start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
    let same_end = ends.take_while(|(a, b)| a == b).count();
    let lines: Range<usize> = same_start..old.len() - same_end;
    (!lines.is_empty()).then(|| Fix {
        start_line: lines.start as u32 + 1,
        end_line: lines.end as u32,
        replacement: new[same_start..new.len() - same_end].join("\n").into(),
        caution: CAUTION.into(),
    })
}
