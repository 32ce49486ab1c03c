//! What the lock files of all tools have in common.

/// One record, or as much of it as a hunk shows.
#[derive(Default)]
pub(super) struct Package {
    /// The name that dependents ask for. Empty where the record's start is out of view.
    pub key: String,
    /// The name in the registry, where it differs: an alias.
    pub alias_of: Option<String>,
    pub version: String,
    pub first_line: u32,
    /// Where it comes from. None means the tool's default registry.
    pub sources: Vec<PackageSource>,
    pub hashes: Vec<Hash>,
}

pub(super) struct PackageSource {
    pub line: u32,
    pub address: String,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// A registry's index, of which one host can serve many.
    Index,
    /// An archive in npm's layout.
    Tarball,
    /// A wheel or a source archive.
    Distribution,
    Git,
}

pub(super) struct Hash {
    pub line: u32,
    /// The file that it is of, for a record with several.
    pub file: String,
    pub algorithm: String,
    pub value: String,
}

/// The records of one side of a lock file.
#[derive(Default)]
pub(super) struct Lock {
    pub packages: Vec<Package>,
    /// The number of each line in a record, and that record's place in `packages`. In order.
    pub owners: Vec<(u32, usize)>,
    /// Lines that the tool would not write so, and that could mean more than the reader saw.
    pub irregular: Vec<u32>,
}

impl Lock {
    /// Starts a record, and returns its place.
    pub fn open(&mut self, key: &str, first_line: u32) -> usize {
        self.packages.push(Package { key: key.to_owned(), first_line, ..Package::default() });
        self.packages.len() - 1
    }

    pub fn owner(&self, line: u32) -> Option<usize> {
        let at = self.owners.binary_search_by_key(&line, |&(line, _)| line).ok()?;
        Some(self.owners[at].1)
    }
}

impl Package {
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

    /// A path, as a workspace member has, is no source.
    pub fn add_source(&mut self, line: u32, address: &str, role: Role) {
        let starts = ["git+", "git:", "git@", "ssh:", "github:", "gitlab:", "bitbucket:"];
        let is_git = starts.iter().any(|start| address.starts_with(start))
            || address.starts_with("https://codeload.github.com/")
            || address.contains(".git#");
        let is_remote = address.contains("://") || address.starts_with("http");
        if is_git || role == Role::Git || (is_remote && !address.starts_with("file:")) {
            let role = if is_git { Role::Git } else { role };
            self.sources.push(PackageSource { line, address: address.to_owned(), role });
        }
    }

    /// `hashes` are separated by spaces, and each follows its algorithm and `separator`.
    pub fn add_hashes(&mut self, line: u32, file: &str, hashes: &str, separator: char) {
        for hash in hashes.split_whitespace() {
            let (algorithm, value) = hash.split_once(separator).unwrap_or(("", hash));
            let (file, algorithm) = (file.to_owned(), algorithm.to_owned());
            self.hashes.push(Hash { line, file, algorithm, value: value.to_owned() });
        }
    }
}

/// `@scope/name@range` as its name and what follows.
pub(super) fn split_at_sign(spec: &str) -> (&str, &str) {
    match spec.match_indices('@').find(|&(at, _)| at > 0) {
        Some((at, _)) => (&spec[..at], &spec[at + 1..]),
        None => (spec, ""),
    }
}
