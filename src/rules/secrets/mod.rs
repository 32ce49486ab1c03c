//! Secrets in a change: reported where it adds them, and masked wherever they stand.

mod password;
mod private_key;
mod randomness;

use std::collections::HashSet;

use super::{Family, Hit, Rule, Scan};
use crate::diff::{FileDiff, LineKind, kind};
use crate::report::Severity;
use crate::text::shapes::{self, Secrecy, Token};
use randomness::{is_placeholder, looks_generated};

const SECRET: &str = "secret";
const GENERIC: &str = "generic-secret";

/// A key on one long line is masked in pieces, so that cutting the line does not unmask it.
const PIECE: usize = 80;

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
                    right checksum where its kind has one, and private keys with their body. \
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
        let old: HashSet<&str> = file.removed().flat_map(|(_, line)| values(line.text)).collect();
        for (at, line) in file.added() {
            let mut tokens = leaked_tokens(line.text).peekable();
            if tokens.peek().is_none() {
                for value in
                    password::find(line.text).filter(|at| !old.contains(&line.text[at.clone()]))
                {
                    let summary = "A generated value is written here as a password or key.";
                    scan.report(Hit::line(GENERIC, at, summary).focus(value.start));
                }
            }
            // A signed address holds the key's id, and is made to be shared.
            let is_public =
                |token: &Token| line.text[..token.range.start].ends_with("X-Amz-Credential=");
            for token in tokens
                .filter(|token| !old.contains(&line.text[token.range.clone()]) && !is_public(token))
            {
                let summary = format!("This line holds a secret: {}.", token.kind.name);
                let hit = Hit::line(SECRET, at, summary).focus(token.range.start);
                scan.report(hit.at_most(ceiling(&token)));
            }
        }
        report_keys(scan);
    }
}

fn leaked_tokens(text: &str) -> impl Iterator<Item = Token> {
    shapes::find(text).filter(|token| {
        token.well_formed
            && token.kind.secrecy != Secrecy::Seldom
            && !is_placeholder(&text[token.tail..token.range.end])
    })
}

fn ceiling(token: &Token) -> Option<Severity> {
    (token.kind.secrecy == Secrecy::Often).then_some(Severity::High)
}

fn values(line: &str) -> impl Iterator<Item = &str> {
    shapes::find(line).map(|token| token.range).chain(password::find(line)).map(|at| &line[at])
}

fn report_keys(scan: &mut Scan<'_>) {
    let view = super::View::after(scan.file);
    // Test suites of TLS code are full of keys that protect nothing.
    let ceiling = super::is_test_path(scan.path()).then_some(Severity::High);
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

/// The secrets that no shape would mask, from both sides of the file and every line at hand:
/// related code and evidence show unchanged lines too.
pub(super) fn to_mask(file: &FileDiff) -> Vec<String> {
    let mut found = HashSet::new();
    let before = file.lines().any(|(_, line)| line.kind == LineKind::Removed);
    let views =
        [Some(super::View::after(file)), before.then(|| super::View::before_in_hunks(file))];
    let holds_keys = kind::is_credential(file.path().expose());
    for block in views.iter().flatten().flat_map(super::View::blocks) {
        found.extend(
            private_key::find(&block.lines).iter().flat_map(|key| &key.runs).map(|run| run.1),
        );
        found.extend(password::beside_aws_ids(&block.lines));
        for &line in &block.lines {
            found.extend(password::find(line).flat_map(|at| password::maskable(&line[at])));
            if holds_keys {
                found.extend(password::in_credential_file(line));
                let runs = private_key::base64_runs(line).flat_map(|run| run.split('='));
                found.extend(runs.filter(|run| run.len() >= 16 && looks_generated(run)));
            }
        }
    }
    if let Some(old) = file.old_text().filter(|old| before && old.contains("PRIVATE KEY")) {
        let keys = private_key::find(&old.lines().collect::<Vec<_>>());
        found.extend(keys.iter().flat_map(|key| &key.runs).map(|run| run.1));
    }
    let mut secrets: Vec<_> = found.into_iter().flat_map(pieces).map(String::from).collect();
    secrets.sort();
    secrets
}

/// Of even length, since a short last piece would not be masked. Every secret is ASCII.
fn pieces(secret: &str) -> impl Iterator<Item = &str> {
    let count = secret.len().div_ceil(PIECE);
    (0..count).map(move |at| &secret[at * secret.len() / count..(at + 1) * secret.len() / count])
}
