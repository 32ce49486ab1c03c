//! `lockfile-integrity`: other bytes under a version that was already locked.

use std::collections::{HashMap, HashSet};

use super::package::{LockedPackage, Lockfile, PackageHash, SourceKind};
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::occurrence::Occurrence;

const ID: &str = "lockfile-integrity";

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::High,
        category: "CWE-494".into(),
        title: "A locked package's hash changed or was removed".into(),
        finds: "In the lock files of npm, pnpm, yarn, Cargo, uv and Poetry, and in `go.sum`: a \
            hash that is removed, or that changes or falls back to SHA-1 while the package's \
            name and version stay. A move to a stronger algorithm is left alone."
            .into(),
        why: "A published version never changes, so the new hash accepts other bytes than the \
            ones that were in use."
            .into(),
        remedy: "Restore the hash and install again. If the registry really serves other bytes, \
            find out why before you accept them."
            .into(),
    }
}

pub(super) fn occurrences(before: &Lockfile, after: &Lockfile) -> Vec<Occurrence> {
    let mut values = HashSet::new();
    let mut algorithms = HashSet::new();
    let mut strong: HashMap<_, bool> = HashMap::new();
    // A hunk can end before a record's hash, but then it does so on both sides.
    let mut always_hashed: HashMap<&str, bool> = HashMap::new();
    for package in &before.packages {
        *always_hashed.entry(&package.id).or_insert(true) &=
            !package.hashes.is_empty() && !package.is_hash_optional;
        for hash in &package.hashes {
            let Some(release) = release(package, &hash.file) else { continue };
            values.insert((release, &hash.file, &hash.value));
            algorithms.insert((release, &hash.file, &hash.algorithm));
            *strong.entry(release).or_default() |= hash.algorithm != "sha1";
        }
    }
    let occurrences = after.packages.iter().filter_map(|package| {
        let occurrence = |line, problem| {
            Occurrence::new(ID, line, "", format!("{} {problem}.", package.label()))
        };
        let differs = |hash: &&PackageHash| {
            release(package, &hash.file).is_some_and(|release| {
                let mut kinds = [&hash.algorithm].into_iter().chain(&after.cache_key);
                kinds.any(|algorithm| algorithms.contains(&(release, &hash.file, algorithm)))
                    && !values.contains(&(release, &hash.file, &hash.value))
            })
        };
        if let Some(hash) = package.hashes.iter().find(differs) {
            return Some(occurrence(hash.line, "has another hash, though its version is the same"));
        }
        if package.hashes.is_empty()
            && package.is_published()
            && always_hashed.get(package.id.as_str()) == Some(&true)
        {
            return Some(occurrence(package.first_line, "no longer has a hash"));
        }
        let release = release(package, "")?;
        let was_strong = *strong.get(&release)?;
        match package.hashes.as_slice() {
            [] if after.is_whole && !package.sources.is_empty() => {
                Some(occurrence(package.first_line, "no longer has a hash"))
            }
            [hash]
                if was_strong
                    && hash.algorithm == "sha1"
                    && !values.contains(&(release, &hash.file, &hash.value)) =>
            {
                Some(occurrence(hash.line, "now has only a SHA-1 hash"))
            }
            _ => None,
        }
    });
    occurrences.collect()
}

/// The name and version of a release. Where a hunk hides those, its file or address stands in.
fn release<'a>(package: &'a LockedPackage, file: &'a str) -> Option<(&'a str, &'a str)> {
    match package.sources.first() {
        _ if !package.is_published() => None,
        _ if !package.key.is_empty() && !package.version.is_empty() => {
            Some((package.name(), &package.version))
        }
        _ if !file.is_empty() => Some((file, "")),
        source => source
            .filter(|source| source.kind == SourceKind::Tarball)
            .map(|source| (source.address.as_str(), "")),
    }
}
