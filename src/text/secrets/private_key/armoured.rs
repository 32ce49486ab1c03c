//! Private keys in PEM, OpenSSH and PGP armour, as files or inside string literals.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::text::secrets::randomness::looks_generated;

/// The smallest key, Ed25519 in PKCS #8, takes 64 characters.
const MIN_BODY: usize = 60;
/// Armour is wrapped at 64 or more, and an escaped `/` splits a line further.
const MIN_RUN: usize = 16;
/// Armour can have headers and a blank line before its body.
const MAX_HEADER_LINES: usize = 4;

static MARKER: LazyLock<Finder<'static>> = LazyLock::new(|| Finder::new("PRIVATE KEY"));

/// A key's base64, as runs with the index of their line.
pub struct PrivateKey<'a> {
    pub first_line: usize,
    pub runs: Vec<(usize, &'a str)>,
}

/// A hunk can start inside a key, so its end marker is enough.
pub(super) fn find_armoured<'a>(lines: &[&'a str]) -> Vec<PrivateKey<'a>> {
    if !lines.iter().any(|line| MARKER.find(line.as_bytes()).is_some()) {
        return Vec::new();
    }
    let mut keys = Vec::new();
    let mut open = Some(PrivateKey { first_line: 0, runs: Vec::new() });
    let (mut begun, mut other_lines) = (false, 0);
    for (index, &line) in lines.iter().enumerate() {
        let mut found = false;
        for piece in line.split("-----") {
            let is_marker = |word| piece.starts_with(word) && piece.contains("PRIVATE KEY");
            if is_marker("BEGIN ") {
                let next = PrivateKey { first_line: index, runs: Vec::new() };
                keys.extend(open.replace(next).filter(|_| begun));
                (begun, other_lines) = (true, 0);
            } else if is_marker("END ") {
                keys.extend(open.take());
            } else if let Some(key) = &mut open {
                let known = key.runs.len();
                let shortest = if known == 0 { MIN_RUN } else { 8 };
                let runs = base64_runs(piece).filter(|run| run.len() >= shortest);
                let runs = runs
                    .filter(|run| run.len() >= 40 || looks_generated(run) || run.ends_with('='));
                key.runs.extend(runs.map(|run| (index, run)));
                found |= key.runs.len() > known;
            }
        }
        other_lines += usize::from(!found);
        if other_lines > MAX_HEADER_LINES + 1 {
            keys.extend(open.take().filter(|_| begun));
        }
    }
    keys.extend(open.filter(|_| begun));
    keys.retain(|key| {
        let random = key.runs.iter().filter(|(_, run)| looks_generated(run));
        random.count() > 0 && key.runs.iter().map(|(_, run)| run.len()).sum::<usize>() >= MIN_BODY
    });
    keys
}

pub fn base64_runs(text: &str) -> impl Iterator<Item = &str> {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    let lines = text.split("\\n").flat_map(|line| line.split("\\r"));
    lines.flat_map(move |line| line.split(move |c| !is_base64(c)))
}
