//! Finds secrets that have no vendor's shape: passwords and private keys.

mod literal;
pub mod password;
pub mod private_key;
pub mod randomness;
pub mod wrapped;

use std::collections::{HashMap, HashSet};

use password::Password;
use randomness::{generated_runs, looks_generated};

use super::shapes;

/// A key on one long line is held in pieces, so that a part of the line is still masked.
const PIECE_BYTES: usize = 80;
/// A shorter run could be part of an ordinary name.
const MIN_RUN_BYTES: usize = 12;
const MIN_KEY_RUN_BYTES: usize = 16;
/// The widths at which PEM and OpenSSH wrap a key.
const KEY_LINE_BYTES: [usize; 2] = [64, 70];
const AWS_SECRET_BYTES: usize = 40;

/// The secrets of some text, to be masked wherever else they stand.
#[derive(Default)]
pub struct FoundSecrets {
    /// Whole values, which only outputs mask.
    pub(super) values: Vec<String>,
    /// Generated runs of token characters. They can hide no code, so requests mask them too.
    pub(super) runs: Vec<String>,
    /// Such runs of passwords that no finding reports. One may be a name in other code, so
    /// requests mask it there only in quotes.
    pub(super) unreported: Vec<String>,
    pub(super) wrapped: WrappedPasswords,
}

/// Passwords whose names stand a line above, by their own lines, since a diff is masked line by line.
pub(super) type WrappedPasswords = HashMap<String, Password>;

/// The passwords of a line, whose name may also end the line above it.
pub fn passwords<'a>(above: &str, line: &'a str) -> impl Iterator<Item = Password> + use<'a> {
    password::find(line).chain(wrapped::find(above, line))
}

impl FoundSecrets {
    /// Adds the secrets of consecutive lines.
    pub fn scan(&mut self, lines: &[&str]) {
        for key in private_key::find(lines) {
            key.runs.iter().for_each(|(_, run)| self.add_key_line(run));
        }
        aws_secrets(lines).into_iter().for_each(|secret| self.add(secret));
        for (line, wrapped) in wrapped::in_lines(lines.iter().copied()) {
            self.wrapped.extend(wrapped.clone().map(|found| (line.trim_end().to_owned(), found)));
            for found in password::find(line).chain(wrapped) {
                let value = &line[found.range];
                self.values.extend(pieces(value));
                self.unreported.extend(long_runs(value).filter(|_| found.is_certain));
            }
        }
    }

    /// After [`Self::scan`], takes the added lines, whose passwords a rule reports. Each comes
    /// after the line above it.
    pub fn scan_added<'a>(&mut self, lines: impl Iterator<Item = (&'a str, &'a str)>) {
        if self.unreported.is_empty() {
            return;
        }
        for (above, line) in lines {
            let certain = passwords(above, line).filter(|found| found.is_certain);
            self.runs.extend(certain.flat_map(|found| long_runs(&line[found.range])));
        }
        let reported: HashSet<_> = self.runs.iter().collect();
        self.unreported.retain(|run| !reported.contains(run));
    }

    /// Adds a hunk that holds only base64, in quotes or comments too. It may be the middle of a
    /// key, whose markers are out of sight.
    pub fn scan_hunk(&mut self, lines: &[&str]) {
        let runs = lines.iter().map(|line| {
            let runs = private_key::base64_runs(line);
            let mut runs = runs.filter(|run| run.bytes().any(|it| it.is_ascii_alphanumeric()));
            let run = runs.next()?;
            (KEY_LINE_BYTES.contains(&run.len()) && runs.next().is_none()).then_some(run)
        });
        runs.collect::<Option<Vec<_>>>().into_iter().flatten().for_each(|run| self.add(run));
    }

    /// Adds what is secret only in a file of logins: plain passwords and keys without armour.
    pub fn scan_credential_file(&mut self, lines: &[&str]) {
        for line in lines {
            let passwords = password::in_credential_file(line);
            self.values.extend(passwords.map(|range| line[range].to_owned()));
            let runs = private_key::base64_runs(line).flat_map(|run| run.split('='));
            for run in runs.filter(|run| run.len() >= MIN_KEY_RUN_BYTES && looks_generated(run)) {
                self.add(run);
            }
        }
    }

    #[must_use]
    pub fn merged(mut self, other: Self) -> Self {
        self.values.extend(other.values);
        self.runs.extend(other.runs);
        self.unreported.extend(other.unreported);
        self.wrapped.extend(other.wrapped);
        self
    }

    fn add(&mut self, value: &str) {
        self.values.extend(pieces(value));
        self.runs.extend(long_runs(value));
    }

    /// A line of a key is masked whole, unless it is mostly words: code between the key's markers.
    fn add_key_line(&mut self, base64: &str) {
        let generated: usize = generated_runs(base64).iter().map(|run| run.len()).sum();
        if generated * 2 > base64.len() {
            self.runs.extend(pieces(base64))
        } else {
            self.add(base64)
        }
    }
}

fn long_runs(value: &str) -> impl Iterator<Item = String> {
    let runs = generated_runs(value).into_iter().map(|range| &value[range]);
    runs.filter(|run| run.len() >= MIN_RUN_BYTES && looks_generated(run)).flat_map(pieces)
}

/// The secret half of an AWS key has no prefix, and stands within two lines of its id.
fn aws_secrets<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let has_id = |line: &str| {
        (line.contains("AKIA") || line.contains("ASIA"))
            && shapes::find(line).any(|token| token.kind.is_aws_key_id())
    };
    let ids = (0..lines.len()).filter(|&at| has_id(lines[at]));
    let near = ids.flat_map(|at| &lines[at.saturating_sub(2)..lines.len().min(at + 3)]);
    let runs =
        near.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)));
    runs.filter(|run| run.len() == AWS_SECRET_BYTES && looks_generated(run)).collect()
}

/// Splits into pieces of even length, since a short last piece would not be masked. Every secret
/// is ASCII.
fn pieces(secret: &str) -> impl Iterator<Item = String> {
    let count = secret.len().div_ceil(PIECE_BYTES);
    let boundary = move |at: usize| at * secret.len() / count;
    (0..count).map(move |at| secret[boundary(at)..boundary(at + 1)].to_owned())
}
