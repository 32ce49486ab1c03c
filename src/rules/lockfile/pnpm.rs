//! `pnpm-lock.yaml`, versions 5 to 9.

use std::collections::HashMap;

use super::package::{LockedPackage, Lockfile, SourceKind, base_name};
use crate::rules::data::{DataDocument, DataNode};

pub(super) fn read(document: &DataDocument, lock: &mut Lockfile) {
    let sections = document.roots().flat_map(DataNode::named);
    let sections = sections.filter(|(name, ..)| matches!(*name, "packages" | "snapshots" | ""));
    let mut indices = HashMap::new();
    for (header, key, record) in sections.flat_map(|(_, _, section)| section.named()) {
        let (name, version) = name_and_version(header);
        let lines = key.line()..=record.last_line();
        let mut resolutions =
            record.named().filter(|(field, ..)| matches!(*field, "resolution" | "")).peekable();
        if resolutions.peek().is_none() {
            if let Some(&index) = indices.get(&(name, version)) {
                lock.add_lines(index, lines);
            }
            continue;
        }
        indices.insert((name, version), lock.packages.len());
        // Before version 9, the header of a package from elsewhere is its address.
        let name = record.text_of("name").unwrap_or(name);
        let package = lock.open(name, name, lines);
        package.version = record.text_of("version").unwrap_or(version).to_owned();
        resolutions.for_each(|(_, _, resolution)| read_resolution(resolution, package));
    }
    read_dependencies(document, lock);
}

/// A link has no record, and stands only where something depends on it.
fn read_dependencies(document: &DataDocument, lock: &mut Lockfile) {
    for (name, _, entry) in document.all().flat_map(DataNode::named) {
        let node = entry.get("version").unwrap_or(entry);
        let Some(version) = node.as_str().filter(|_| !matches!(name, "version" | "specifier"))
        else {
            continue;
        };
        if version.starts_with("link:") {
            let line = node.line();
            lock.open(name, name, line..=line).add_source(line, version, SourceKind::Local);
        } else if !lock.is_whole && version.starts_with(|c: char| c.is_ascii_digit()) {
            lock.from_registry.insert(name.to_owned());
        }
    }
}

/// `@scope/a@1.0.0(peer@2)`, `/a@1.0.0` or `/a/1.0.0_peer@2`
fn name_and_version(header: &str) -> (&str, &str) {
    let spec = header.trim_start_matches('/').split('(').next().unwrap_or_default();
    let mut separators = spec.match_indices(['@', '/']).map(|(at, _)| at);
    let end = separators.nth(if spec.starts_with('@') { 2 } else { 0 }).unwrap_or(spec.len());
    (&spec[..end], spec.get(end + 1..).unwrap_or_default())
}

/// A resolution can hold further ones, one for each platform.
fn read_resolution(resolution: DataNode<'_>, package: &mut LockedPackage) {
    let mut open = vec![resolution];
    while let Some(node) = open.pop() {
        open.extend(node.items().chain(node.entries().map(|(_, value)| value)));
        let file = base_name(node.text_of("url").unwrap_or_default());
        for (field, _, value) in node.named() {
            // There are packages named `url` and `repo`, and their values are versions.
            let is_version = |text: &&str| {
                text.starts_with(|c: char| c.is_ascii_digit() || "^~*<>".contains(c))
                    && package.key.is_empty()
            };
            let Some(text) = value.as_str().filter(|text| !is_version(text)) else { continue };
            match field {
                "integrity" => package.add_hashes(value.line(), file, text, '-'),
                "tarball" => package.add_source(value.line(), text, SourceKind::Tarball),
                "url" => package.add_source(value.line(), text, SourceKind::Binary),
                "repo" => package.add_source(value.line(), text, SourceKind::Git),
                "registry" => package.add_source(value.line(), text, SourceKind::Index),
                "directory" => package.add_source(value.line(), text, SourceKind::Local),
                _ => {}
            }
        }
    }
}
