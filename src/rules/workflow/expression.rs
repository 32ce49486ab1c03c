//! `${{ }}` expressions, and who chooses the text that they expand to.

use std::ops::Range;

use github_actions_expressions::{Expr, SpannedExpr};

/// The parser's tree is walked by recursion, so a longer expression is read as words.
const MAX_PARSED_BYTES: usize = 1000;

/// How a context's path ends when anyone can choose its text.
const BY_ANYONE: [&str; 21] = [
    ".title",
    ".body",
    ".message",
    ".display_title",
    ".page_name",
    ".head.ref",
    ".head.label",
    ".head_branch",
    ".author.name",
    ".author.email",
    ".committer.name",
    ".committer.email",
    ".head.repo.description",
    ".head.repo.homepage",
    ".head.repo.default_branch",
    ".head_repository.description",
    ".forkee.description",
    ".title.from",
    ".body.from",
    ".diff_hunk",
    ".comment.path",
];

/// Objects that hold such a text, which `toJSON` writes out.
const OBJECTS_WITH_TEXT: [&str; 13] = [
    "github",
    "event",
    "issue",
    "pull_request",
    "comment",
    "review",
    "discussion",
    "head",
    "head_commit",
    "commits",
    "pages",
    "workflow_run",
    "answer",
];

/// Objects whose free text only someone with write access can choose.
const MEMBER_OBJECTS: [&str; 6] =
    [".release.", ".milestone.", ".label.", ".labels.", ".inputs.", ".client_payload."];

const BY_MEMBERS: [&str; 11] = [
    ".name",
    ".description",
    ".tag_name",
    ".ref",
    ".ref_name",
    ".base_ref",
    ".email",
    ".label",
    ".default_branch",
    ".environment",
    ".target_commitish",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ControlledBy {
    /// Someone with write access, or the workflow that calls this one.
    Member,
    Anyone,
}

/// The place of each expression, with its braces.
pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    let (mut found, mut from) = (Vec::new(), 0);
    while let Some(start) = text[from..].find("${{").map(|at| from + at) {
        let mut quoted = false;
        let end = text.as_bytes()[start..].windows(2).position(|pair| {
            quoted ^= pair[0] == b'\'';
            !quoted && pair == b"}}"
        });
        let Some(end) = end else { break };
        from = start + end + 2;
        found.push(start..from);
    }
    found
}

/// The contexts whose text can be the value of an expression, as dotted paths in lower case.
pub(super) fn contexts(with_braces: &str) -> Vec<String> {
    let code = with_braces[3..with_braces.len() - 2].trim();
    let mut paths = Vec::new();
    match (code.len() <= MAX_PARSED_BYTES).then(|| Expr::parse(code)) {
        Some(Ok(expression)) => collect(&expression, &mut paths),
        _ => {
            let dotted = code.replace("['", ".").replace("']", "").to_ascii_lowercase();
            let words = dotted.split(|c: char| !c.is_ascii_alphanumeric() && !"._-*".contains(c));
            paths.extend(words.filter(|word| word.contains('.')).map(String::from));
        }
    }
    paths
}

fn collect(expression: &SpannedExpr<'_>, paths: &mut Vec<String>) {
    for (context, _) in expression.dataflow_contexts() {
        match (context.as_pattern(), context.parts.first()) {
            (Some(path), _) => paths.push(path),
            // `fromJSON(text).field` is as free as the text.
            (None, Some(call)) => collect(call, paths),
            (None, None) => {}
        }
    }
}

pub(super) fn controlled_by(path: &str) -> Option<ControlledBy> {
    let ends_in = |ends: &[&str]| ends.iter().any(|end| path.ends_with(end));
    if path != "github" && !path.starts_with("github.") {
        return None;
    }
    let last = path.trim_end_matches(".*").rsplit('.').next()?;
    let is_free = path == "github.head_ref" || ends_in(&BY_ANYONE);
    if MEMBER_OBJECTS.iter().any(|object| path.contains(object)) {
        let is_given = path.contains(".inputs.") || path.contains(".client_payload.");
        (is_free || is_given || ends_in(&BY_MEMBERS)).then_some(ControlledBy::Member)
    } else if is_free
        || (OBJECTS_WITH_TEXT.contains(&last)
            && !path.ends_with("workflow_run.event")
            && !path.ends_with("pull_request.commits"))
    {
        Some(ControlledBy::Anyone)
    } else {
        // The name of a repository or an account has no character that a shell reads.
        let is_plain = [".repo.name", "repository.name", ".owner.name"];
        (ends_in(&BY_MEMBERS) && !ends_in(&is_plain)).then_some(ControlledBy::Member)
    }
}
