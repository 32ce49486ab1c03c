//! `yarn.lock`. Yarn 2 and later write YAML. Yarn 1's format is nearly that, and is turned into it.

use std::borrow::Cow;
use std::collections::HashSet;

use percent_encoding::percent_decode_str;

use super::package::{LockedPackage, Lockfile, SourceKind, is_path, split_at_sign};
use crate::rules::data::{DataDocument, DataNode, InvalidAt};

/// Yarn 1 writes no colon after a field's name, and quotes each part of a header by itself.
pub(super) fn as_yaml(line: &str) -> Cow<'_, str> {
    let text = line.trim();
    if text.starts_with(['#', '?', ':']) || text.starts_with("- ") {
        return line.into();
    }
    if !line.starts_with(' ') {
        // YAML limits the length of a key, so the ranges of one name are cut down to the first.
        let header =
            |header| format!("\"{}\":", specs(header).collect::<Vec<_>>().join(", ")).into();
        return text.strip_suffix(':').map_or(line.into(), header);
    }
    match text.split_once(' ') {
        Some((name, value)) if !name.ends_with(':') => {
            format!("{}{name}: {value}", &line[..line.len() - line.trim_start().len()]).into()
        }
        _ => line.into(),
    }
}

pub(super) fn read(document: &DataDocument, lock: &mut Lockfile) -> Result<(), InvalidAt> {
    for root in document.roots() {
        if root.as_str().is_some_and(|text| !text.is_empty()) {
            return Err(InvalidAt(root.line()));
        }
        if let Some(key) = root.get("__metadata").and_then(|it| it.text_of("cacheKey")) {
            lock.cache_key = Some(key.to_owned());
        }
        for (header, key, record) in root.named().filter(|(header, ..)| *header != "__metadata") {
            if record.as_str().is_some_and(|text| text.contains(':')) {
                return Err(InvalidAt(key.line()));
            }
            // A patched package has a second record, which names its download.
            for (name, range) in
                specs(header).map(split_at_sign).filter(|(_, range)| !range.starts_with("patch:"))
            {
                let package = lock.open(name, name, key.line()..=record.last_line());
                package.alias_of = alias_target(range).map(str::to_owned);
                if is_path(range) {
                    package.add_source(key.line(), range, SourceKind::Local);
                }
                read_fields(record, package)?;
            }
        }
    }
    Ok(())
}

/// The first of a header's `name@range` parts for each package that it names.
fn specs(header: &str) -> impl Iterator<Item = &str> {
    let mut seen = HashSet::new();
    header.split(", ").map(|spec| spec.trim_matches('"')).filter(move |&spec| {
        let (name, range) = split_at_sign(spec);
        seen.insert((name, alias_target(range)))
    })
}

/// The `a` of `npm:a@^1` or `npm:a`. In `npm:^1` there is none.
fn alias_target(range: &str) -> Option<&str> {
    let (name, range) = split_at_sign(range.strip_prefix("npm:")?);
    (!range.is_empty() || name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '@'))
        .then_some(name)
}

fn read_fields(record: DataNode<'_>, package: &mut LockedPackage) -> Result<(), InvalidAt> {
    for (field, key, node) in record.named() {
        let (line, value) = (key.line(), node.as_str().unwrap_or_default());
        match field {
            "version" => package.version = value.to_owned(),
            "conditions" => package.is_hash_optional = true,
            "integrity" => package.add_hashes(line, "", value, '-'),
            "checksum" => package.add_hashes(line, "", value, '/'),
            "resolved" if !value.is_empty() => package.add_source(line, value, SourceKind::Tarball),
            "resolution" if value.contains('@') => {
                // Yarn 1 hashes more packages, so its records are not paired with these.
                package.id += " resolution";
                let (name, reference) = split_at_sign(value);
                package.alias_of = (name != package.key).then(|| name.to_owned());
                let archive = reference.split_once("__archiveUrl=").map(|(_, address)| address);
                let is_patch_out_of_view =
                    reference.starts_with("patch:") && package.key.is_empty();
                if archive.is_some() || !(reference.starts_with("npm:") || is_patch_out_of_view) {
                    let address =
                        percent_decode_str(archive.unwrap_or(reference)).decode_utf8_lossy();
                    package.add_source(line, &address, SourceKind::Tarball);
                }
            }
            // Yarn 1 reads `a, resolved "…"` and `a b resolved "…"` as two fields.
            _ if field.starts_with("resol")
                || field.ends_with(',')
                || value.contains("resolved")
                || value.contains("://") =>
            {
                return Err(InvalidAt(line));
            }
            _ => {}
        }
    }
    Ok(())
}
