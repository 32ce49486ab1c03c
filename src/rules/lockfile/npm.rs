//! `package-lock.json`, versions 1 to 3, as npm writes it: one key or bracket a line.

use super::package::{Lock, Role, split_at_sign};
use crate::rules::view::Block;

/// Objects inside a record, or around records, whose keys are no fields of one.
const NOT_RECORDS: [&str; 13] = [
    "packages",
    "dependencies",
    "devDependencies",
    "peerDependencies",
    "optionalDependencies",
    "peerDependenciesMeta",
    "acceptDependencies",
    "requires",
    "engines",
    "bin",
    "funding",
    "workspaces",
    "license",
];

enum Line<'a> {
    Opens(Option<&'a str>),
    Closes,
    Field(&'a str, &'a str),
    Other,
}

struct Frame {
    /// The record that this is, or lies in.
    package: Option<usize>,
    is_record: bool,
    holds_records: bool,
}

pub(super) fn read(block: &Block<'_>, lock: &mut Lock) {
    let mut open: Vec<Frame> = Vec::new();
    // A hunk can start inside a record.
    let mut cut_off = None;
    for (number, text) in block.numbered_lines() {
        let mut owner = open.last().map_or(cut_off, |frame| frame.package);
        match parse(text.trim()) {
            None => lock.irregular.push(number),
            Some(Line::Opens(key)) => {
                let is_listed = open.last().is_some_and(|frame| frame.holds_records);
                let name =
                    key.filter(|key| is_listed || (open.is_empty() && !NOT_RECORDS.contains(key)));
                if let Some(name) = name {
                    owner = Some(
                        lock.open(name.rsplit("node_modules/").next().unwrap_or(name), number),
                    );
                }
                let holds_records =
                    name.is_none() && matches!(key, Some("packages" | "dependencies"));
                open.push(Frame { package: owner, is_record: name.is_some(), holds_records });
            }
            Some(Line::Closes) => {
                if open.pop().is_none() {
                    cut_off = None;
                }
            }
            Some(Line::Field(key @ ("name" | "version" | "resolved" | "integrity"), value))
                if open.last().is_none_or(|frame| frame.is_record) =>
            {
                let at = *owner.get_or_insert_with(|| *cut_off.insert(lock.open("", number)));
                let package = &mut lock.packages[at];
                match key {
                    _ if value.contains('\\') => lock.irregular.push(number),
                    "name" => package.alias_of = Some(value.to_owned()),
                    "integrity" => package.add_hashes(number, "", value, '-'),
                    "resolved" => package.add_source(number, value, Role::Tarball),
                    // Version 1 writes an alias or an address in the version's place.
                    _ => match value.strip_prefix("npm:").map(split_at_sign) {
                        Some((name, version)) => {
                            (package.alias_of, package.version) =
                                (Some(name.to_owned()), version.to_owned());
                        }
                        None => {
                            package.version = value.to_owned();
                            package.add_source(number, value, Role::Tarball);
                        }
                    },
                }
            }
            Some(Line::Field(..) | Line::Other) => {}
        }
        lock.owners.extend(owner.map(|owner| (number, owner)));
    }
}

fn parse(line: &str) -> Option<Line<'_>> {
    let line = line.strip_suffix(',').unwrap_or(line);
    let is_plain = |value: &str| {
        matches!(value, "{}" | "[]")
            || value.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.')
    };
    match line {
        "{" | "[" => return Some(Line::Opens(None)),
        "}" | "]" => return Some(Line::Closes),
        _ if is_plain(line) => return Some(Line::Other),
        _ => {}
    }
    let (key, rest) = string(line)?;
    if rest.is_empty() {
        return Some(Line::Other);
    }
    match rest.strip_prefix(':').filter(|_| !key.contains('\\'))?.trim_start() {
        "{" | "[" => Some(Line::Opens(Some(key))),
        value if !value.is_empty() && is_plain(value) => Some(Line::Other),
        // A formatter puts a short list on one line.
        list if list.starts_with('[') && !list.contains('{') && list.ends_with(']') => {
            serde_json::from_str::<Vec<String>>(list).ok().map(|_| Line::Other)
        }
        value => string(value)
            .filter(|(_, rest)| rest.is_empty())
            .map(|(value, _)| Line::Field(key, value)),
    }
}

/// The inside of the string that `text` starts with, and what follows it.
fn string(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('"')?;
    let mut escaped = false;
    let end = inside.bytes().position(|byte| {
        let ends = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        ends
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}
