//! Changes that `diff -r` and git report in one sentence, with no section. Read as prose, each
//! would be a file that nobody reviewed and nobody was told about.

use super::names;
use super::section::version;
use crate::diff::hunk::Lines;
use crate::diff::{Body, FileDiff, LineKind, Mode};

pub(super) fn read(line: &str) -> Option<FileDiff> {
    let line = line.trim_end();
    let (path, why) = if let Some(rest) = line.strip_prefix("Submodule ") {
        return submodule(rest);
    } else if let Some(path) = differing(line, "Binary files ") {
        let version = Some(version(&path, Mode::Regular));
        return Some(FileDiff::new(version.clone(), version, Body::Binary, Lines::default()));
    } else if let Some(rest) = line.strip_prefix("Only in ") {
        let (folder, name) = rest.split_once(": ")?;
        let path =
            format!("{}/{}", names::unquote(folder).trim_end_matches('/'), names::unquote(name));
        let why = "it is on one side only, and the diff leaves it out; use `diff -ruN`";
        (names::below_root(&path).to_owned(), why)
    } else if let Some(path) = differing(line, "Files ").or(differing(line, "Symbolic links ")) {
        (path, "the diff says that it differs, but not how")
    } else {
        let (_, new) = line.strip_prefix("File ")?.split_once(" while file ")?;
        let path = names::unquote(new.rsplit_once(" is a ")?.0);
        (names::below_root(&path).to_owned(), "its type changed, and the diff leaves it out")
    };
    let version = Some(version(&path, Mode::Regular));
    Some(FileDiff::new(version.clone(), version, Body::Unreadable(why.into()), Lines::default()))
}

fn differing(line: &str, start: &str) -> Option<String> {
    let (old, new) = names::split(line.strip_prefix(start)?.strip_suffix(" differ")?, " and ")?;
    Some(names::unprefixed(&old, &new).1.to_owned())
}

/// `Submodule PATH OLD..NEW:`, as `diff.submodule = log` writes it.
fn submodule(rest: &str) -> Option<FileDiff> {
    let rest = rest.trim_end_matches(':');
    let rest = rest.strip_suffix(')').and_then(|r| r.rsplit_once(" (")).map_or(rest, |(r, _)| r);
    let (path, ids) = rest.rsplit_once(' ')?;
    let (old, new) = ids.split_once("...").or_else(|| ids.split_once(".."))?;
    if ![old, new].iter().all(|id| id.len() >= 4 && id.bytes().all(|b| b.is_ascii_hexdigit())) {
        return None;
    }
    let mut lines = Lines::default();
    lines.start_hunk(1, 1);
    let [old, new] = [(old, LineKind::Removed), (new, LineKind::Added)].map(|(id, kind)| {
        id.bytes().any(|digit| digit != b'0').then(|| {
            lines.push(kind, &format!("Subproject commit {id}"));
            version(path, Mode::Submodule)
        })
    });
    (lines.len() > 0).then(|| FileDiff::new(old, new, Body::Text, lines))
}
