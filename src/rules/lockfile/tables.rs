//! `Cargo.lock`, `uv.lock` and `poetry.lock`: a `[[package]]` table for each record.

use std::collections::HashMap;

use super::package::{Lock, Package, Role};
use crate::rules::view::Block;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Table {
    Record,
    /// Poetry's `[package.source]`.
    PackageSource {
        is_git: bool,
    },
    /// Dependencies and the like, which name no download.
    Detail,
    Outside,
}

pub(super) fn read(block: &Block<'_>, lock: &mut Lock) {
    let mut table = if block.number(0) == 1 { Table::Outside } else { Table::Record };
    let mut current = None;
    let (first, mut releases) = (lock.packages.len(), None);
    for (number, line) in block.numbered_lines() {
        let text = line.trim();
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        if let Some([name, version, hash]) = checksum_entry(text) {
            let releases: &mut HashMap<_, _> = releases.get_or_insert_with(|| {
                let records = lock.packages.iter().enumerate().skip(first);
                records
                    .map(|(at, record)| ((record.key.clone(), record.version.clone()), at))
                    .collect()
            });
            let release = releases.entry((name.to_owned(), version.to_owned()));
            let at = *release.or_insert_with(|| lock.open(name, number));
            lock.packages[at].version = version.to_owned();
            lock.packages[at].add_hashes(number, "", hash, ':');
            lock.owners.push((number, at));
            continue;
        }
        // In a string of several lines, any line can pose as a header.
        let mut is_regular = !text.ends_with("= \"\"\"")
            && !text.contains("'''")
            && (!text.contains("\"\"\"") || text.contains("\\\"\""));
        if line.starts_with('[') {
            table = match text {
                "[[package]]" => Table::Record,
                "[package.source]" => Table::PackageSource { is_git: false },
                _ if text.starts_with("[package.") || text.starts_with("[[package.") => {
                    Table::Detail
                }
                _ => Table::Outside,
            };
            is_regular &= table != Table::Outside
                || !text.contains("package")
                || text.starts_with("[options.");
            is_regular &= table != Table::Detail
                || !["source", "wheels", "sdist", "files"].iter().any(|name| text.contains(name));
            is_regular &= !text.contains('\\');
            current = match table {
                Table::Record => Some(lock.open("", number)),
                Table::Outside => None,
                _ => current,
            };
        } else if matches!(table, Table::Record | Table::PackageSource { .. }) {
            let at = *current.get_or_insert_with(|| lock.open("", number));
            is_regular &= field(&mut lock.packages[at], &mut table, number, text).is_some();
        } else {
            is_regular &= table == Table::Detail
                || !(text.starts_with(['p', '"', '\'']) && text.contains("://"));
        }
        lock.irregular.extend((!is_regular).then_some(number));
        lock.owners.extend(current.map(|owner| (number, owner)));
    }
}

/// Cargo's first format lists hashes at the end: `"checksum NAME VERSION (SOURCE)" = "HASH"`.
fn checksum_entry(text: &str) -> Option<[&str; 3]> {
    let (key, hash) =
        text.strip_prefix("\"checksum ")?.strip_suffix('"')?.split_once(")\" = \"")?;
    let (name, rest) = key.split_once(' ')?;
    let is_plain = [key, hash].iter().all(|part| !part.contains(['"', '\\']));
    is_plain.then_some([name, rest.split_once(" (")?.0, hash])
}

/// `None` for a line that could name a source in a way that is not understood.
fn field(package: &mut Package, table: &mut Table, line: u32, text: &str) -> Option<()> {
    let key = text.split(['=', ' ']).next().unwrap_or_default();
    // The items of a list of dependencies or markers. Each dependency has a record of its own.
    let is_item = key.starts_with('"') && (text.ends_with("\",") && !text.contains("\" ="));
    if is_item || key == "description" || key == "markers" || text.starts_with("{ name = ") {
        return Some(());
    }
    if !["name", "version", "source", "checksum", "type", "url", "sdist", "wheels", "files"]
        .contains(&key)
        && !key.starts_with('{')
    {
        let is_bare =
            key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_],".contains(&byte));
        return (is_bare && !text.contains("://")).then_some(());
    }
    let mut file = "";
    for (key, value) in strings(text)? {
        match (key, *table) {
            ("type", Table::PackageSource { .. }) => {
                *table = Table::PackageSource { is_git: value == "git" }
            }
            ("url", Table::PackageSource { is_git }) => {
                package.add_source(line, value, if is_git { Role::Git } else { Role::Index });
            }
            ("name", _) => package.key = value.to_owned(),
            ("version", _) => package.version = value.to_owned(),
            ("source" | "registry", _) => package.add_source(line, value, Role::Index),
            ("git", _) => package.add_source(line, value, Role::Git),
            ("url", _) => {
                file = value.rsplit('/').next().unwrap_or_default();
                package.add_source(line, value, Role::Distribution);
            }
            ("file", _) => file = value,
            ("checksum" | "hash", _) => package.add_hashes(line, file, value, ':'),
            _ if value.contains("://") => return None,
            _ => {}
        }
    }
    Some(())
}

/// Each `key = "value"` of a line, inside braces too. `None` for any other way to write a string.
fn strings(text: &str) -> Option<Vec<(&str, &str)>> {
    if text.contains(['\\', '\'']) {
        return None;
    }
    let parts: Vec<_> = text.split('"').collect();
    let pairs = parts.chunks_exact(2).map(|pair| {
        let before = pair[0].trim_end().strip_suffix('=')?.trim_end();
        Some((before.rsplit([' ', '{', ',']).next()?, pair[1]))
    });
    pairs.collect()
}
