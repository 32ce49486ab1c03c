//! `secret` and `generic-secret`: tokens, keys and passwords that a change adds.

use std::collections::HashSet;

use super::{Family, Hit, Rule, Scan};
use crate::report::Severity;
use crate::text::secrets::{passwords, private_key};
use crate::text::shapes::{self, Secrecy, Token};

const SECRET: &str = "secret";
const GENERIC: &str = "generic-secret";

pub(super) struct Secrets;

impl Family for Secrets {
    fn rules(&self) -> Vec<Rule> {
        vec![
            Rule {
                id: SECRET.into(),
                severity: Severity::Critical,
                category: "CWE-798".into(),
                title: "A vendor's token or a private key".into(),
                finds: "A token of a known kind on an added line or in a new file name, with the \
                    right checksum where its kind has one, and private keys, also in base64. \
                    Placeholders and documented examples are left alone. It is at most `high` \
                    for kinds that are often public, and for a private key among tests."
                    .into(),
                why: "Whoever can read the pull request can use the secret, and it stays in the \
                    history after the line is removed."
                    .into(),
                remedy: "Revoke the secret first. Then read its successor from the environment \
                    or a secret store."
                    .into(),
            },
            Rule {
                id: GENERIC.into(),
                severity: Severity::Medium,
                category: "CWE-798".into(),
                title: "A password in the source".into(),
                finds: "A value of 12 characters or more that looks generated, assigned to a name \
                    such as `password`, `secret`, `token` or `api_key`, or used as the password \
                    of an address."
                    .into(),
                why: "A working password in a repository is known to everyone who can read it."
                    .into(),
                remedy: "Change the password and read it from the environment or a secret store. \
                    In tests, use a value that is plainly a dummy."
                    .into(),
            },
        ]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        let is_new_name =
            file.after().is_some() && file.before().is_none_or(|old| old.path != *file.path());
        for token in leaked_tokens(scan.path()).filter(|_| is_new_name) {
            let summary = format!("The file's name holds a secret: {}.", token.kind.name);
            scan.report(Hit::file(SECRET, summary).at_most(ceiling(&token)));
        }
        if file.added().next().is_none() {
            return;
        }
        // A line that is only moved or reworded does not introduce its secret.
        let old: HashSet<&str> =
            file.removed().flat_map(|(at, line)| values(file.text_above(at), line.text)).collect();
        for (at, line) in file.added() {
            let mut tokens = leaked_tokens(line.text).peekable();
            if tokens.peek().is_none() {
                let values = passwords(file.text_above(at), line.text)
                    .filter(|found| found.is_certain)
                    .map(|found| found.range);
                let is_new_secret = |value: &str| {
                    !old.contains(value) && !shapes::find(value).any(|it| it.kind.is_aws_key_id())
                };
                for value in values.filter(|at| is_new_secret(&line.text[at.clone()])) {
                    let summary = "A generated value is written here as a password or key.";
                    scan.report(Hit::line(GENERIC, at, summary).focus(value.start));
                }
            }
            for token in tokens.filter(|token| !old.contains(&line.text[token.range.clone()])) {
                let summary = format!("This line holds a secret: {}.", token.kind.name);
                let hit = Hit::line(SECRET, at, summary).focus(token.range.start);
                scan.report(hit.at_most(ceiling(&token)));
            }
        }
        report_keys(scan);
    }
}

fn leaked_tokens(text: &str) -> impl Iterator<Item = Token> {
    shapes::find(text).filter(|token| token.has_leaked(text))
}

fn ceiling(token: &Token) -> Option<Severity> {
    (token.kind.secrecy == Secrecy::Often).then_some(Severity::High)
}

fn values<'a>(above: &str, line: &'a str) -> impl Iterator<Item = &'a str> + use<'a> {
    let passwords = passwords(above, line).map(|found| found.range);
    shapes::find(line).map(|token| token.range).chain(passwords).map(|at| &line[at])
}

fn report_keys(scan: &mut Scan<'_>) {
    let view = super::FileSide::after(scan.file);
    // Test suites of TLS code are full of keys that protect nothing.
    let ceiling = super::mentions_tests(scan.path()).then_some(Severity::High);
    let mut old = None;
    for block in view.blocks() {
        for key in private_key::find(&block.lines) {
            let old: &HashSet<&str> = old.get_or_insert_with(|| {
                scan.file
                    .removed()
                    .flat_map(|(_, line)| private_key::base64_runs(line.text))
                    .collect()
            });
            let new_runs = key.runs.iter().filter(|(_, run)| !old.contains(run));
            if let Some(first) = new_runs.filter_map(|&(index, _)| block.added(index)).next() {
                let at = block.added(key.first_line).unwrap_or(first);
                let hit = Hit::line(SECRET, at, "A private key is written here.");
                scan.report(hit.at_most(ceiling));
            }
        }
    }
}
