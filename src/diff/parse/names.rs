//! File names as headers write them: quoted, prefixed, and followed by a time.

use std::sync::LazyLock;

use regex::Regex;

use crate::diff::kind;

const MAX_SPLITS_TRIED: usize = 64;

/// What diff, Mercurial and Subversion write after a tab, which a terminal turns into spaces.
static SPACED_STAMP: LazyLock<Regex> = LazyLock::new(|| {
    let time = "[0-9]{2}:[0-9]{2}:[0-9]{2}[-+:.0-9 ]*";
    let day = "[0-9]{4}-[0-9]{2}-[0-9]{2}|[A-Z][a-z]{2} [A-Z][a-z]{2} +[0-9]{1,2}";
    let revision = r"\((?:revision [0-9]+|working copy|nonexistent)\)";
    Regex::new(&format!(" +((?:{day}) {time}|{revision})$")).expect("the pattern is fixed")
});

/// A name that git may have quoted as a C string. One that is not well quoted is taken as it is.
pub fn unquote(name: &str) -> String {
    quoted(name)
        .filter(|(_, rest)| rest.is_empty())
        .map_or_else(|| name.to_owned(), |(name, _)| name)
}

/// A C string at the start of `text`, and what follows it.
fn quoted(text: &str) -> Option<(String, &str)> {
    let mut bytes = text.strip_prefix('"')?.bytes();
    let mut name = Vec::new();
    loop {
        name.push(match bytes.next()? {
            b'"' => break,
            b'\\' => match bytes.next()? {
                b'a' => 7,
                b'b' => 8,
                b't' => b'\t',
                b'n' => b'\n',
                b'v' => 11,
                b'f' => 12,
                b'r' => b'\r',
                plain @ (b'"' | b'\\') => plain,
                first => {
                    let digits = [first, bytes.next()?, bytes.next()?];
                    u8::from_str_radix(str::from_utf8(&digits).ok()?, 8).ok()?
                }
            },
            plain => plain,
        });
    }
    Some((String::from_utf8_lossy(&name).into_owned(), &text[text.len() - bytes.len()..]))
}

/// What follows `--- ` or `+++ `.
pub(super) struct FileLabel {
    /// `None` for `/dev/null`.
    pub name: Option<String>,
    /// `diff -N` dates a missing file to the epoch, in the local time zone.
    pub at_epoch: bool,
}

impl FileLabel {
    /// Git writes no time, so whatever looks like one is part of the name.
    pub fn of_git(text: &str) -> Self {
        Self::new(text.rsplit_once('\t').unwrap_or((text.trim_end(), "")))
    }

    pub fn plain(text: &str) -> Self {
        let spaced = || {
            let stamp = SPACED_STAMP.find(text.trim_end())?;
            Some((&text[..stamp.start()], stamp.as_str().trim_start()))
        };
        let (name, time) = text.rsplit_once('\t').or_else(spaced).unwrap_or((text.trim_end(), ""));
        // A tool on Windows writes backslashes, and the rules go by a file's folders. Git takes a
        // backslash as part of the name, and so does this where there is only one.
        let is_windows = !name.contains(['/', '"']) && name.matches('\\').count() > 1;
        Self::new((&if is_windows { name.replace('\\', "/") } else { name.into() }, time))
    }

    fn new((name, time): (&str, &str)) -> Self {
        Self {
            name: (name != "/dev/null").then(|| unquote(name)),
            at_epoch: time.starts_with("1970-01-01") || time.starts_with("1969-12-31"),
        }
    }
}

/// Splits two names that stand around `separator`, which the names may hold too.
pub(super) fn split(text: &str, separator: &str) -> Option<(String, String)> {
    if let Some((old, rest)) = quoted(text)
        && let Some(new) = rest.strip_prefix(separator)
    {
        return Some((old, unquote(new)));
    }
    let at = |at: usize| Some((text.get(..at)?, text.get(at..)?.strip_prefix(separator)?));
    let splits = text.match_indices(separator).take(MAX_SPLITS_TRIED).filter_map(|(n, _)| at(n));
    let middle = at(text.len().saturating_sub(separator.len()) / 2);
    let (old, new) = (middle.into_iter().chain(splits.clone()))
        .find(|(old, new)| below_root(old) == below_root(new))
        .or_else(|| splits.clone().find(|(_, new)| new.starts_with("b/") || new.starts_with('"')))
        .or_else(|| splits.clone().next())?;
    Some((old.to_owned(), unquote(new)))
}

/// The two paths without the prefixes that tell the sides apart.
pub(super) fn unprefixed<'a>(old: &'a str, new: &'a str) -> (&'a str, &'a str) {
    let (old, new) = (old.trim_start_matches("./"), new.trim_start_matches("./"));
    if let (Some(old_path), Some(new_path)) = (after_git_prefix(old), after_git_prefix(new))
        && old[..1] != new[..1]
    {
        return (old_path, new_path);
    }
    let shared = old.rsplit('/').zip(new.rsplit('/')).take_while(|(old, new)| old == new);
    let length: usize = shared.map(|(part, _)| part.len() + 1).sum();
    // With nothing in common, as `x.orig` and `x`, the old name is only that of a backup.
    let path = if length > 1 { &new[new.len() + 1 - length..] } else { new };
    let path = with_ci_folder(new, path);
    (path, path)
}

/// Puts a CI folder back that was cut off as a prefix, since the workflow rules depend on it.
fn with_ci_folder<'a>(name: &'a str, path: &'a str) -> &'a str {
    let prefix = &name[..name.len() - path.len()];
    let starts = prefix.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
    let mut longer = starts.take(MAX_SPLITS_TRIED).map(|at| &name[at..]);
    longer.find(|tail| kind::is_ci(tail)).unwrap_or(path)
}

/// The path of a file whose other side is `/dev/null`.
pub(super) fn unprefixed_alone(name: &str) -> &str {
    let prefixes = ["a/", "b/", "./"];
    prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name)
}

pub(super) fn below_root(name: &str) -> &str {
    name.split_once('/').map_or(name, |(_, rest)| rest)
}

/// `a/` and `b/`, and those of `diff.mnemonicPrefix`.
fn after_git_prefix(name: &str) -> Option<&str> {
    name.strip_prefix(['a', 'b', 'c', 'i', 'o', 'w', '1', '2'])?.strip_prefix('/')
}
