//! `Cargo.lock`, `uv.lock` and `poetry.lock`: a `[[package]]` table for each record.

use std::collections::HashMap;

use super::package::{LockedPackage, Lockfile, SourceKind, base_name};
use crate::rules::data::{DataDocument, DataNode};

pub(super) fn read(document: &DataDocument, lock: &mut Lockfile) {
    let Some(root) = document.root() else { return };
    let records = || {
        ["package", "distribution"]
            .into_iter()
            .filter_map(|key| field(root, key))
            .flat_map(DataNode::items)
    };
    let mut indices = HashMap::new();
    for record in records().filter(|record| record.entries().next().is_some()) {
        let (name, version) = (text(record, "name"), text(record, "version"));
        indices.extend([((name, version), lock.packages.len()), ((name, ""), lock.packages.len())]);
        let package = lock.open(name, name, record.line()..=record.last_line());
        package.version = version.to_owned();
        read_record(record, package);
    }

    // Early formats list the hashes at the end of the file, where a hunk can start.
    let metadata = field(root, "metadata");
    for (key, node, hash) in metadata.into_iter().chain(records().take(1)).flat_map(DataNode::named)
    {
        if let ["checksum", name, version, _] = key.split(' ').collect::<Vec<_>>()[..] {
            let (lines, id) = (node.line()..=node.line(), format!("{name} {version}"));
            let package = match indices.get(&(name, version)) {
                Some(&index) => lock.add_lines(index, lines),
                None => lock.open(&id, name, lines),
            };
            package.version = version.to_owned();
            package.add_hashes(node.line(), "", hash.as_str().unwrap_or_default(), ':');
        }
    }
    for (name, key, files) in
        metadata.and_then(|it| field(it, "files")).into_iter().flat_map(DataNode::named)
    {
        let lines = key.line()..=files.last_line();
        let package = match indices.get(&(name, "")) {
            Some(&index) => lock.add_lines(index, lines),
            None => lock.open(name, name, lines),
        };
        files.items().for_each(|file| read_file(file, package));
    }
}

fn read_record(record: DataNode<'_>, package: &mut LockedPackage) {
    // A hunk can start inside Poetry's `[package.source]`.
    read_source(record, package);
    for (key, _, value) in record.named() {
        match (key, value.as_str()) {
            ("source", Some(address)) => {
                package.add_source(value.line(), address, SourceKind::Index)
            }
            ("source", None) => read_source(value, package),
            ("checksum", Some(hash)) => package.add_hashes(value.line(), "", hash, ':'),
            ("sdist", _) => read_file(value, package),
            ("wheels" | "files", _) => value.items().for_each(|file| read_file(file, package)),
            // A list whose name is out of view. A dependency has a `name`, and a file has none.
            _ => value
                .items()
                .filter(|item| field(*item, "name").is_none())
                .for_each(|file| read_file(file, package)),
        }
    }
}

fn read_source(source: DataNode<'_>, package: &mut LockedPackage) {
    for (key, _, value) in source.named() {
        let kind = match (key, text(source, "type")) {
            ("git", _) | ("url", "git") => SourceKind::Git,
            ("registry", _) | ("url", "legacy") => SourceKind::Index,
            ("url", "") if field(source, "reference").is_some() => SourceKind::Index,
            ("url", _) => SourceKind::Distribution,
            ("path" | "directory" | "editable" | "virtual", _) => SourceKind::Local,
            _ => continue,
        };
        // A hunk can start among dependencies, where such a key is a package with its range.
        let is_range = |text: &&str| text.starts_with(['*', '^', '~', '<', '>', '=', '!']);
        if let Some(address) =
            value.as_str().filter(|text| !package.key.is_empty() || !is_range(text))
        {
            package.add_source(value.line(), address, kind);
        }
    }
}

fn read_file(file: DataNode<'_>, package: &mut LockedPackage) {
    let address = field(file, "url").or(field(file, "path")).and_then(DataNode::as_str);
    if let Some(address) = address {
        package.add_source(file.line(), address, SourceKind::Distribution);
    }
    package.add_hashes(
        file.line(),
        address.map_or(text(file, "file"), base_name),
        text(file, "hash"),
        ':',
    );
}

/// By its exact name: TOML's keys are case-sensitive, and `DataNode::get` is not.
fn field<'a>(table: DataNode<'a>, name: &str) -> Option<DataNode<'a>> {
    table.named().find(|(key, ..)| *key == name).map(|(_, _, value)| value)
}

fn text<'a>(table: DataNode<'a>, name: &str) -> &'a str {
    field(table, name).and_then(DataNode::as_str).unwrap_or_default()
}
