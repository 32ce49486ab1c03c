//! No change to a lock file crashes the rules, and its compact form points at changed lines only.
#![no_main]

use std::sync::LazyLock;

use quorum::diff::{Content, LineKind, Mode, Snapshot};
use quorum::rules::compact_lockfile;
use quorum::text::{Digest, Globs};
use quorum::{Change, Diff, Reviewer, Settings};

const NAMES: [&str; 5] = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "uv.lock", "go.sum"];

static REVIEWER: LazyLock<Reviewer> =
    LazyLock::new(|| Reviewer::new(Settings::default()).expect("the default settings are valid"));

/// A line that starts with `-` or `+` is on one side only, so any real lock file is a seed.
fn side(path: &str, text: &str, own: char, other: char) -> Option<Snapshot> {
    let lines = text.split_inclusive('\n').filter(|line| !line.starts_with(other));
    let text: String = lines.map(|line| line.strip_prefix(own).unwrap_or(line)).collect();
    let blob = Digest::default().field(&text).hex();
    let content = Content::Bytes(text.as_str().into());
    (!text.is_empty()).then(|| Snapshot { path: path.into(), mode: Mode::Regular, blob, content })
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    for path in NAMES {
        let sides = (side(path, text, '-', '+'), side(path, text, '+', '-'));
        if sides.0.is_none() && sides.1.is_none() {
            continue;
        }
        let diff = Diff::compare(vec![sides], &Globs::default());
        // A plan runs the rules, and needs no runtime.
        REVIEWER.plan(&Change::new(diff.clone()));
        for file in diff.files() {
            let Some(records) = compact_lockfile(file) else { continue };
            let mut changed = file.added().chain(file.removed());
            assert_eq!(records.is_empty(), changed.all(|(_, line)| line.text.trim().is_empty()));
            assert!(records.is_sorted_by(|a, b| a.0 < b.0));
            for (at, record) in records {
                assert!(file.line(at).kind != LineKind::Context && !record.contains('\n'));
            }
        }
    }
});
