//! `package-lock.json`, versions 1 to 3.

use super::package::{Lockfile, SourceKind, split_at_sign};
use crate::rules::data::{DataDocument, DataNode};

/// Objects inside a record, which a hunk can show without their parent.
const RECORD_DETAILS: [&str; 11] = [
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

pub(super) fn read(document: &DataDocument, lock: &mut Lockfile) {
    document.roots().for_each(|root| read_object(root, "", lock));
}

/// Reads the records in an object that is the root, a record, or out of view. The parser limits
/// the depth of nesting, and so of this recursion.
fn read_object(object: DataNode<'_>, path: &str, lock: &mut Lockfile) {
    let is_out_of_view = !lock.is_whole && path.is_empty();
    if is_out_of_view
        && ["resolved", "integrity", "version"].iter().any(|key| object.text_of(key).is_some())
    {
        read_fields("", "", object, lock);
    }
    for (name, _, child) in object.named().filter(|(_, _, child)| child.is_map()) {
        match name {
            "packages" | "dependencies" => {
                for (key, _, record) in child.named().filter(|(_, _, record)| record.is_map()) {
                    let id = format!("{path}/{key}");
                    read_fields(&id, key, record, lock);
                    // A workspace's folder has a record beside that of its link.
                    if name == "packages" && !key.is_empty() && !key.contains("node_modules/") {
                        lock.packages.last_mut().into_iter().for_each(|folder| {
                            folder.add_source(record.line(), key, SourceKind::Local)
                        });
                    }
                    read_object(record, &id, lock);
                }
            }
            "" if is_out_of_view => read_object(child, "", lock),
            _ if is_out_of_view && !RECORD_DETAILS.contains(&name) => {
                let id = format!("/{name}");
                read_fields(&id, name, child, lock);
                read_object(child, &id, lock);
            }
            _ => {}
        }
    }
}

fn read_fields(id: &str, key: &str, record: DataNode<'_>, lock: &mut Lockfile) {
    let name = key.rsplit("node_modules/").next().unwrap_or(key);
    let package = lock.open(id, name, record.line()..=record.last_line());
    for (field, _, node) in record.named() {
        let (line, value) = (node.line(), node.as_str().unwrap_or_default());
        match field {
            "name" => package.alias_of = Some(value.to_owned()),
            "integrity" => {
                // Of two equal keys, npm takes the last.
                package.hashes.clear();
                package.add_hashes(line, "", value, '-');
            }
            "resolved" if !matches!(value, "" | "false") => {
                package.add_source(line, value, SourceKind::Tarball)
            }
            "link" if value == "true" => package.add_source(line, "", SourceKind::Local),
            // Version 1 writes an alias or an address in the version's place.
            "version" => match value.strip_prefix("npm:").map(split_at_sign) {
                Some((name, version)) => {
                    (package.alias_of, package.version) =
                        (Some(name.to_owned()), version.to_owned());
                }
                None => {
                    package.version = value.to_owned();
                    if value.contains([':', '/']) {
                        package.add_source(line, value, SourceKind::Tarball);
                    }
                }
            },
            _ => {}
        }
    }
}
