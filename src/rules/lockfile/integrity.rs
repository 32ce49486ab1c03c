//! `lockfile-integrity`: other bytes under a version that was already locked.

use std::collections::{HashMap, HashSet};

use super::package::{Hash, Lock, Package, Role};
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::site::Site;

const ID: &str = "lockfile-integrity";

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::High,
        category: "CWE-494".into(),
        title: "A changed hash for the same version".into(),
        finds: "In the lock files of npm, pnpm, yarn, Cargo, uv and Poetry, and in `go.sum`: a \
            hash that changes, is removed or falls back to SHA-1 while the package's name and \
            version stay. A move to a stronger algorithm is left alone."
            .into(),
        why: "A published version never changes, so the new hash accepts other bytes than the \
            ones that were in use."
            .into(),
        remedy: "Restore the hash and install again. If the registry really serves other bytes, \
            find out why before you accept them."
            .into(),
    }
}

/// `is_whole`: a hunk can end before a record's hash, so only then is a missing one removed.
pub(super) fn sites(before: &Lock, after: &Lock, is_whole: bool) -> Vec<Site> {
    let mut values = HashSet::new();
    let mut algorithms = HashSet::new();
    let mut strong: HashMap<_, bool> = HashMap::new();
    for package in &before.packages {
        for hash in &package.hashes {
            let Some(release) = release(package, &hash.file) else { continue };
            values.insert((release, &hash.file, &hash.value));
            algorithms.insert((release, &hash.file, &hash.algorithm));
            *strong.entry(release).or_default() |= hash.algorithm != "sha1";
        }
    }
    let sites = after.packages.iter().filter_map(|package| {
        let site =
            |line, problem| Site::new(ID, line, "", format!("{} {problem}.", package.label()));
        let differs = |hash: &&Hash| {
            release(package, &hash.file).is_some_and(|release| {
                algorithms.contains(&(release, &hash.file, &hash.algorithm))
                    && !values.contains(&(release, &hash.file, &hash.value))
            })
        };
        if let Some(hash) = package.hashes.iter().find(differs) {
            return Some(site(hash.line, "has another hash, though its version is the same"));
        }
        let release = release(package, "")?;
        let was_strong = *strong.get(&release)?;
        match package.hashes.as_slice() {
            [] if is_whole && !package.sources.is_empty() => {
                Some(site(package.first_line, "no longer has a hash"))
            }
            [hash]
                if was_strong
                    && hash.algorithm == "sha1"
                    && !values.contains(&(release, &hash.file, &hash.value)) =>
            {
                Some(site(hash.line, "now has only a SHA-1 hash"))
            }
            _ => None,
        }
    });
    sites.collect()
}

/// What names one release. Where a hunk hides the record's start, its file or address does.
fn release<'a>(package: &'a Package, file: &'a str) -> Option<(&'a str, &'a str)> {
    match package.sources.first() {
        // Commits change under one version.
        Some(source) if source.role == Role::Git => None,
        _ if !package.key.is_empty() && !package.version.is_empty() => {
            Some((package.name(), &package.version))
        }
        _ if !file.is_empty() => Some((file, "")),
        source => source
            .filter(|source| source.role == Role::Tarball)
            .map(|source| (source.address.as_str(), "")),
    }
}
