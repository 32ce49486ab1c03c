//! What the lock files of all tools have in common.

use std::collections::HashSet;
use std::ops::RangeInclusive;

/// One record, or as much of it as a hunk shows.
#[derive(Default)]
pub(super) struct LockedPackage {
    /// Pairs the record with itself on the other side of the change.
    pub id: String,
    /// The name that dependents ask for. Empty where the record's start is out of view.
    pub key: String,
    /// The name in the registry, where it differs: an alias.
    pub alias_of: Option<String>,
    pub version: String,
    pub first_line: u32,
    /// Where it comes from. Empty for the tool's default registry.
    pub sources: Vec<PackageSource>,
    pub hashes: Vec<PackageHash>,
    /// The tool writes its hash only at times, as yarn does for a package of one platform.
    pub is_hash_optional: bool,
}

pub(super) struct PackageSource {
    pub line: u32,
    pub address: String,
    pub kind: SourceKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SourceKind {
    /// A registry's index, of which one host can serve many.
    Index,
    /// An archive in npm's layout.
    Tarball,
    /// A wheel or a source archive.
    Distribution,
    /// A program that pnpm downloads, such as Node.js.
    Binary,
    Git,
    /// A file, a folder or a link on the installing machine.
    Local,
}

pub(super) struct PackageHash {
    pub line: u32,
    /// The file that it is of, for a record with several.
    pub file: String,
    pub algorithm: String,
    pub value: String,
}

/// The records of one side of a lock file.
#[derive(Default)]
pub(super) struct Lockfile {
    pub packages: Vec<LockedPackage>,
    /// Names that a list of dependencies takes from a registry, whose records may be out of view.
    pub from_registry: HashSet<String>,
    /// The first line that could not be parsed.
    pub invalid_line: Option<u32>,
    /// The prefix that Yarn gives a new checksum. It checks none that has another.
    pub cache_key: Option<String>,
    pub is_whole: bool,
    /// The index of the hunk that is being read.
    pub hunk: usize,
    /// The lines of each record, and its index in `packages`.
    spans: Vec<(RangeInclusive<u32>, usize)>,
}

impl Lockfile {
    pub fn new(is_whole: bool) -> Self {
        Self { is_whole, ..Self::default() }
    }

    /// Starts a record. One whose start is out of view has an empty `id`, and is known by its hunk.
    pub fn open(&mut self, id: &str, key: &str, lines: RangeInclusive<u32>) -> &mut LockedPackage {
        let id = if id.is_empty() { format!("hunk {}", self.hunk) } else { id.to_owned() };
        let (index, first_line) = (self.packages.len(), *lines.start());
        self.packages.push(LockedPackage {
            id,
            key: key.to_owned(),
            first_line,
            ..LockedPackage::default()
        });
        self.add_lines(index, lines)
    }

    /// Gives the record at `index` more lines, from another section of the file.
    pub fn add_lines(&mut self, index: usize, lines: RangeInclusive<u32>) -> &mut LockedPackage {
        self.spans.push((lines, index));
        &mut self.packages[index]
    }

    #[must_use]
    pub fn finish(mut self) -> Self {
        self.spans.sort_by_key(|(lines, _)| *lines.start());
        self
    }

    /// The record that a line is part of. A line of closing brackets is part of the one before it.
    pub fn package_at(&self, line: u32, text: &str) -> Option<&LockedPackage> {
        let after = self.spans.partition_point(|(lines, _)| *lines.start() <= line);
        let (lines, index) = &self.spans[after.checked_sub(1)?];
        let is_closing = text.trim_matches(['}', ']', ',']).is_empty();
        (lines.contains(&line) || is_closing).then(|| &self.packages[*index])
    }
}

impl LockedPackage {
    pub fn name(&self) -> &str {
        self.alias_of.as_deref().unwrap_or(&self.key)
    }

    pub fn label(&self) -> String {
        match (self.key.as_str(), self.version.as_str()) {
            ("", _) => "A package".to_owned(),
            (key, "") => key.to_owned(),
            (key, version) => format!("{key} {version}"),
        }
    }

    pub fn has_source(&self, kind: SourceKind) -> bool {
        self.sources.iter().any(|source| source.kind == kind)
    }

    /// Whether it is a published release, whose bytes never change under one version.
    pub fn is_published(&self) -> bool {
        !self.has_source(SourceKind::Git) && !self.has_source(SourceKind::Local)
    }

    /// `kind` holds unless the address shows itself to be a git repository or a path.
    pub fn add_source(&mut self, line: u32, address: &str, kind: SourceKind) {
        let starts_with = |starts: &[&str]| starts.iter().any(|start| address.starts_with(start));
        let is_git = starts_with(&[
            "git+",
            "git:",
            "git@",
            "ssh:",
            "github:",
            "gitlab:",
            "bitbucket:",
            "https://codeload.github.com/",
        ]) || address.contains(".git#");
        let is_remote = address.contains("://") || starts_with(&["http:", "https:"]);
        let kind = match kind {
            _ if is_path(address) => SourceKind::Local,
            _ if is_git => SourceKind::Git,
            SourceKind::Git => kind,
            _ if is_remote => kind,
            _ => SourceKind::Local,
        };
        self.sources.push(PackageSource { line, address: address.to_owned(), kind });
    }

    /// `hashes` are separated by spaces, and each follows its algorithm and `separator`.
    pub fn add_hashes(&mut self, line: u32, file: &str, hashes: &str, separator: char) {
        for hash in hashes.split_whitespace() {
            let (algorithm, value) = hash.split_once(separator).unwrap_or(("", hash));
            let (file, algorithm) = (file.to_owned(), algorithm.to_owned());
            self.hashes.push(PackageHash { line, file, algorithm, value: value.to_owned() });
        }
    }
}

/// Whether a range or an address is plainly a path.
pub(super) fn is_path(address: &str) -> bool {
    ["file:", "link:", "portal:", "workspace:", "./", "../", "/"]
        .iter()
        .any(|start| address.starts_with(start))
}

/// The last step of an address.
pub(super) fn base_name(address: &str) -> &str {
    address.rsplit('/').next().unwrap_or_default()
}

/// `@scope/name@range` as its name and what follows.
pub(super) fn split_at_sign(spec: &str) -> (&str, &str) {
    match spec.match_indices('@').find(|&(at, _)| at > 0) {
        Some((at, _)) => (&spec[..at], &spec[at + 1..]),
        None => (spec, ""),
    }
}
