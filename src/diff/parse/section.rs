//! One file's section: git's, with its extended header, or a plain one.

use super::binary::BinaryPatch;
use super::input::DiffLines;
use super::names::{self, FileLabel};
use super::{DiffError, ParsedSection, hunks};
use crate::diff::{Body, FileDiff, Mode, Version};

const MAX_PATH_BYTES: usize = 4096;
/// The ids of no blob and of the empty blob, under SHA-1 and SHA-256.
const EMPTY_IDS: [&str; 3] = [
    "0000000000000000000000000000000000000000000000000000000000000000",
    "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391",
    "473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f7749120a303721813",
];

/// What the lines after `diff --git` say.
#[derive(Default)]
struct ExtendedHeader<'a> {
    old_mode: Option<&'a str>,
    new_mode: Option<&'a str>,
    added: bool,
    deleted: bool,
    copied: bool,
    from: Option<String>,
    to: Option<String>,
    /// The blob ids differ, other than by adding or deleting an empty file.
    content_changed: bool,
}

impl<'a> ExtendedHeader<'a> {
    fn read(input: &mut DiffLines<'a>) -> Self {
        let mut header = Self::default();
        loop {
            if let Some(mode) = input.take("old mode ") {
                header.old_mode = Some(mode);
            } else if let Some(mode) = input.take("new mode ") {
                header.new_mode = Some(mode);
            } else if let Some(mode) = input.take("deleted file mode ") {
                (header.old_mode, header.deleted) = (Some(mode), true);
            } else if let Some(mode) = input.take("new file mode ") {
                (header.new_mode, header.added) = (Some(mode), true);
            } else if let Some(name) = input.take("rename from ") {
                header.from = Some(names::unquote(name));
            } else if let Some(name) = input.take("copy from ") {
                (header.from, header.copied) = (Some(names::unquote(name)), true);
            } else if let Some(name) = input.take("rename to ").or_else(|| input.take("copy to ")) {
                header.to = Some(names::unquote(name));
            } else if let Some(index) = input.take("index ") {
                header.read_index(index);
            } else if let Some(share) = input.take("similarity index ") {
                header.content_changed |= share.trim() != "100%";
            } else if input.take("dissimilarity index ").is_none() {
                return header;
            }
        }
    }

    fn read_index(&mut self, index: &'a str) {
        let mut words = index.split_ascii_whitespace();
        let (old, new) = words.next().and_then(|ids| ids.split_once("..")).unwrap_or_default();
        let empty = |id: &str| EMPTY_IDS.iter().any(|empty| empty.starts_with(id));
        self.content_changed |= old != new && !(empty(old) && empty(new));
        let mode = words.next();
        (self.old_mode, self.new_mode) = (self.old_mode.or(mode), self.new_mode.or(mode));
    }

    fn says_something(&self) -> bool {
        self.content_changed || self.old_mode.or(self.new_mode).is_some() || self.to.is_some()
    }

    fn paths(&self, both: &str, labels: [Option<&str>; 2]) -> Result<[String; 2], &'static str> {
        if let (Some(from), Some(to)) = (&self.from, &self.to) {
            let agree = |label: Option<&str>, path| label.is_none_or(|name| name.ends_with(path));
            if !agree(labels[0], from.as_str()) || !agree(labels[1], to.as_str()) {
                return Err("names different files in its rename and `+++` lines");
            }
            return Ok([from.clone(), to.clone()]);
        }
        // A space at the end is the name's only if the first name has it too.
        let whole = names::split(both, " ").filter(|(old, _)| old.ends_with(' '));
        let (old, new) = (whole.or_else(|| names::split(both.trim_end(), " ")))
            .ok_or("does not name two files")?;
        let (old, new) = names::unprefixed(labels[0].unwrap_or(&old), labels[1].unwrap_or(&new));
        Ok([old.to_owned(), new.to_owned()])
    }
}

/// Reads a section that starts with `diff --git`.
pub(super) fn git(input: &mut DiffLines<'_>) -> Result<ParsedSection, DiffError> {
    let line = input.number();
    let damaged = |cause| DiffError::Header { line, cause };
    let both = input.take("diff --git ").unwrap_or_default();
    let mut header = ExtendedHeader::read(input);
    let labels = input.peek().is_some_and(|next| next.starts_with("--- "));
    let labels = labels.then(|| self::labels(input, FileLabel::of_git)).transpose()?;
    let mut named = [None, None];
    if let Some([old, new]) = &labels {
        named = [old.name.as_deref(), new.name.as_deref()];
        header.added |= old.name.is_none();
        header.deleted |= new.name.is_none();
    }
    let [old, new] = header.paths(both, named).map_err(damaged)?;
    let old = (!header.added).then(|| version(&old, mode(header.old_mode)));
    let new = (!header.deleted).then(|| version(&new, mode(header.new_mode)));

    let lines = hunks::read(input)?;
    let patch = if lines.len() == 0 { BinaryPatch::read(input) } else { None };
    let body = if lines.len() > 0 {
        Body::Text
    } else if labels.is_some() {
        return Err(damaged("has no hunk after it"));
    } else if patch.is_some() {
        Body::Binary
    } else if header.content_changed {
        Body::Unreadable("the diff says that its content changed, but shows no line of it".into())
    } else if header.says_something() {
        Body::NoContent
    } else {
        return Err(damaged("has nothing after it"));
    };
    let mut file = checked(FileDiff::new(old, new, body, lines), line)?;
    file.copied = header.copied;
    Ok((file, patch))
}

/// Reads a section that starts with `---` and `+++`.
pub(super) fn plain(input: &mut DiffLines<'_>) -> Result<FileDiff, DiffError> {
    let line = input.number();
    let [old, new] = labels(input, FileLabel::plain)?;
    let lines = hunks::read(input)?;
    if lines.len() == 0 {
        return Err(DiffError::Header { line, cause: "has no hunk after it" });
    }
    let [old_path, new_path] = match [old.name.as_deref(), new.name.as_deref()] {
        [Some(old), Some(new)] => <[_; 2]>::from(names::unprefixed(old, new)).map(Some),
        alone => alone.map(|name| name.map(names::unprefixed_alone)),
    };
    let side = |path: Option<&str>, missing: bool| {
        path.filter(|_| !missing).map(|path| version(path, Mode::Regular))
    };
    let (next_old, next_new) = lines.next_numbers();
    let old = side(old_path, old.at_epoch && next_old == 1);
    let new = side(new_path, new.at_epoch && next_new == 1);
    checked(FileDiff::new(old, new, Body::Text, lines), line)
}

pub(super) fn version(path: &str, mode: Mode) -> Version {
    Version { path: path.into(), mode, ..Version::default() }
}

/// Refuses a section with no path, or with an overlong one.
pub(super) fn checked(file: FileDiff, line: usize) -> Result<FileDiff, DiffError> {
    match file.path().expose().len() {
        0 => Err(DiffError::Header { line, cause: "names no file" }),
        1..=MAX_PATH_BYTES => Ok(file),
        _ => Err(DiffError::Header { line, cause: "has a path of over 4096 bytes" }),
    }
}

fn labels(
    input: &mut DiffLines<'_>,
    label: fn(&str) -> FileLabel,
) -> Result<[FileLabel; 2], DiffError> {
    let line = input.number();
    let labels = input.take("--- ").zip(input.take("+++ "));
    let (old, new) = labels.ok_or(DiffError::Header { line, cause: "has no `+++` line" })?;
    Ok([label(old), label(new)])
}

fn mode(octal: Option<&str>) -> Mode {
    octal.and_then(|octal| Mode::from_octal(octal.trim())).unwrap_or_default()
}
