//! A lock file's change with one line for each changed record.
//!
//! It is made from the changed lines themselves and not from what the reader understood of them,
//! so it cannot lose a field. Only indentation, the digits of hashes, and lines that name a file
//! of the record's own release on PyPI are left out, and each omission is written down.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use regex::{Regex, RegexBuilder};

use super::format::LockFormat;
use super::package::LockedPackage;
use crate::diff::{FileDiff, LineKind};
use crate::rules::FileSide;

/// A longer line holds many records, as in a minified file.
const MAX_LINE_BYTES: usize = 4096;

static HASH: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"(sha512-|h1:|sha256:|checksum = "|\)" = "|checksum: (?:[0-9a-z]{1,6}/)?)([A-Za-z0-9+/]{8})(?:[A-Za-z0-9+/]{78}==|[A-Za-z0-9+/]{35}=|[0-9a-f]{120}|[0-9a-f]{56})(["',} ]|$)"#,
    )
});

static PYPI_FILE: LazyLock<Regex> = LazyLock::new(|| {
    compiled(
        r#"^\{ ?(?:file = "|url = "https://files\.pythonhosted\.org/packages/[0-9a-f]{2}/[0-9a-f]{2}/[0-9a-f]{60}/)([A-Za-z0-9_.+-]+)", hash = "sha256:[0-9a-f]{64}"(?:, size = [0-9]+)?(?:, upload[-_]time = "[0-9TZ:.-]+")? ?\},?$"#,
    )
});

fn compiled(pattern: &str) -> Regex {
    RegexBuilder::new(pattern).build().expect("the patterns are fixed")
}

#[derive(Default)]
struct CompactRecord {
    position: usize,
    text: String,
    /// Files of the record's own release on PyPI that were removed, and that were added.
    files: [usize; 2],
}

/// The position of a changed line of each changed record, and all that changed in it. `None`
/// unless both sides are at hand and parse, or if a changed line is very long.
pub fn compact_lockfile(file: &FileDiff) -> Option<Vec<(usize, String)>> {
    let format = LockFormat::of(file.path().expose())?;
    if file.added().chain(file.removed()).any(|(_, line)| line.text.len() > MAX_LINE_BYTES) {
        return None;
    }
    let read = |side: FileSide<'_>| {
        let lock = format.read(&side);
        (lock.is_whole && lock.invalid_line.is_none()).then_some(lock)
    };
    let (before, after) = (read(FileSide::before(file))?, read(FileSide::after(file))?);
    let mut entries: Vec<CompactRecord> = Vec::new();
    let mut indices = HashMap::new();
    for (position, line) in file.lines() {
        let (lock, number, side) = match line.kind {
            LineKind::Removed => (&before, line.old, 0),
            LineKind::Added => (&after, line.new, 1),
            LineKind::Context => continue,
        };
        let text = line.text.trim();
        if text.is_empty() {
            continue;
        }
        let package = lock.package_at(number, text).filter(|p| !p.key.is_empty());
        // A line outside every named record stands alone.
        let place = match package {
            Some(package) => *indices.entry(&package.key).or_insert(entries.len()),
            None => entries.len(),
        };
        if place == entries.len() {
            let text = package.map_or_else(String::new, |package| format!("{}:", package.label()));
            entries.push(CompactRecord { position, text, ..CompactRecord::default() });
        }
        let entry = &mut entries[place];
        // A finding on an added line can be shown beside the new file.
        if side == 1 && file.line(entry.position).kind == LineKind::Removed {
            entry.position = position;
        }
        if package.is_some_and(|package| is_own_file(package, text)) {
            entry.files[side] += 1;
        } else {
            let _ = write!(
                entry.text,
                " {}{}",
                line.kind.sign(),
                HASH.replace_all(text, "${1}${2}…${3}")
            );
        }
    }
    entries.sort_by_key(|entry| entry.position);
    Some(entries.into_iter().map(CompactRecord::finish).collect())
}

fn is_own_file(package: &LockedPackage, line: &str) -> bool {
    let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '.'], "-");
    line.starts_with('{')
        && PYPI_FILE.captures(line).is_some_and(|found| {
            plain(&found[1]).starts_with(&plain(&format!("{}-{}-", package.key, package.version)))
        })
}

impl CompactRecord {
    fn finish(mut self) -> (usize, String) {
        if self.files != [0, 0] {
            let [removed, added] = self.files;
            let _ = write!(
                self.text,
                " (files of the release, with hashes: {removed} removed, {added} added)"
            );
        }
        (self.position, self.text.trim_start().to_owned())
    }
}
