//! `lockfile-source`: a package that comes from somewhere else than its name suggests.

use std::collections::{HashMap, HashSet};
use std::fmt;

use url::Url;

use super::package::{LockedPackage, Lockfile, PackageSource, SourceKind, base_name};
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::occurrence::Occurrence;

const ID: &str = "lockfile-source";

const PUBLIC_ORIGINS: [&str; 6] = [
    "registry.npmjs.org",
    "registry.yarnpkg.com",
    "files.pythonhosted.org",
    "pypi.org/simple",
    "github.com/rust-lang/crates.io-index",
    "index.crates.io",
];

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::High,
        category: "CWE-829".into(),
        title: "A locked package comes from another place".into(),
        finds: "In the lock files of npm, pnpm, yarn, Cargo, uv and Poetry: a package that moves \
            to another host, to git, to `http` or to a local file, folder or link; a new package \
            from a host that the file did not use; and a download whose name or version is not \
            the record's. A new git dependency, and the hosts of a new lock file, are at most \
            `medium`. A move from git to the default registry, or to one that the file already \
            uses, is left alone."
            .into(),
        why: "The installer fetches what the lock file says, whatever the manifest asks for, and \
            few reviewers read a lock file."
            .into(),
        remedy: "Restore the lock file and let the package manager write it again. If the move is \
            meant, the manifest or the registry settings should show it too."
            .into(),
    }
}

/// Who decides what is installed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum PackageOrigin {
    PublicRegistry,
    /// A host, or one index on it.
    Registry(String),
    Repository(String),
    Local,
}

/// What the lock file said before the change.
#[derive(Default)]
struct KnownSources<'a> {
    /// By the package's key, which is empty for records whose start is out of view.
    origins: HashMap<&'a str, HashSet<PackageOrigin>>,
    /// Key and name in the registry.
    names: HashSet<(&'a str, &'a str)>,
    /// Key, version and address.
    addresses: HashSet<(&'a str, &'a str, &'a str)>,
    /// Key and version of each package that is a downloaded program.
    binaries: HashSet<(&'a str, &'a str)>,
    binary_hashes: HashSet<&'a str>,
    from_registry: HashSet<&'a str>,
    in_use: HashSet<PackageOrigin>,
}

pub(super) fn occurrences(before: &Lockfile, after: &Lockfile) -> Vec<Occurrence> {
    let known = KnownSources::of(before);
    let is_new_file = before.packages.is_empty();
    let mut reported = HashSet::new();
    let mut occurrences = Vec::new();
    for package in &after.packages {
        let (key, version) = (package.key.as_str(), package.version.as_str());
        let earlier = known.origins.get(key).filter(|_| !key.is_empty());
        let occurrence = |line, problem: String| {
            Occurrence::new(ID, line, "", format!("{} {problem}.", package.label()))
        };
        let is_folder = earlier.is_some_and(|it| it.contains(&PackageOrigin::Local))
            && package.has_source(SourceKind::Local);
        if earlier.is_some() && !is_folder && !known.names.contains(&(key, package.name())) {
            let problem = format!("now installs the package {}", package.name());
            occurrences.push(occurrence(package.first_line, problem));
        }
        let is_new = |source: &&PackageSource| {
            !known.addresses.contains(&(key, version, source.address.as_str()))
        };
        occurrences.extend(package.sources.iter().filter(is_new).find_map(|source| {
            let origin = PackageOrigin::of(source);
            if let Some(problem) = known.problem(package, source, &origin) {
                return Some(occurrence(source.line, problem));
            }
            let is_unused = earlier.is_none()
                && origin != PackageOrigin::Local
                && !known.in_use.contains(&origin);
            (is_unused && reported.insert(origin.clone())).then(|| {
                let is_usual = is_new_file || (source.kind == SourceKind::Git && !key.is_empty());
                occurrence(source.line, format!("comes from {origin}, which this file did not use"))
                    .at_most(is_usual.then_some(Severity::Medium))
            })
        }));
    }
    occurrences
}

impl<'a> KnownSources<'a> {
    fn of(lock: &'a Lockfile) -> Self {
        let mut known = Self::default();
        for package in &lock.packages {
            let (key, version) = (package.key.as_str(), package.version.as_str());
            let origins = known.origins.entry(key).or_default();
            origins.extend(package.sources.iter().map(PackageOrigin::of));
            origins.extend(package.sources.is_empty().then_some(PackageOrigin::PublicRegistry));
            known.names.insert((key, package.name()));
            known
                .addresses
                .extend(package.sources.iter().map(|it| (key, version, it.address.as_str())));
            if package.has_source(SourceKind::Binary) {
                known.binaries.extend((!key.is_empty()).then_some((key, version)));
                known.binary_hashes.extend(package.hashes.iter().map(|hash| hash.value.as_str()));
            }
        }
        known.from_registry = lock.from_registry.iter().map(String::as_str).collect();
        known.in_use = known
            .origins
            .values()
            .flatten()
            .cloned()
            .chain([PackageOrigin::PublicRegistry])
            .collect();
        known
    }

    /// What is wrong with a source that the package did not have.
    fn problem(
        &self,
        package: &LockedPackage,
        source: &PackageSource,
        origin: &PackageOrigin,
    ) -> Option<String> {
        let key = package.key.as_str();
        let earlier = self.origins.get(key);
        let is_known = earlier.is_some_and(|earlier| earlier.contains(origin));
        let is_plain_http =
            source.address.starts_with("http:") || source.address.contains("+http:");
        let keeps_its_hash = || {
            let file = base_name(&source.address);
            package
                .hashes
                .iter()
                .any(|hash| hash.file == file && self.binary_hashes.contains(hash.value.as_str()))
        };
        if is_plain_http && !is_known {
            return Some(format!("is fetched over plain http, from {origin}"));
        }
        if let Some(file) =
            foreign_file(package, source).filter(|_| *origin == PackageOrigin::PublicRegistry)
        {
            return Some(format!("is fetched as {file}, which is another package or version"));
        }
        if source.kind == SourceKind::Binary
            && (self.binaries.contains(&(key, package.version.as_str())) || keeps_its_hash())
        {
            return Some("is fetched from another address, though its version is the same".into());
        }
        if *origin == PackageOrigin::Local && !is_known && self.from_registry.contains(key) {
            return Some(format!("now comes from {origin}"));
        }
        // A record whose start is out of view is an old one, but its other sources may be unseen.
        let earlier = earlier
            .filter(|_| !is_known && (!key.is_empty() || *origin == PackageOrigin::Local))?;
        let is_released = !earlier.iter().any(PackageOrigin::is_registry)
            && origin.is_registry()
            && self.in_use.contains(origin);
        (!is_released).then(|| format!("now comes from {origin}"))
    }
}

impl PackageOrigin {
    fn of(source: &PackageSource) -> Self {
        if source.kind == SourceKind::Local {
            return Self::Local;
        }
        let address = source
            .address
            .split_once("+http")
            .map_or(source.address.clone(), |(_, rest)| format!("http{rest}"));
        let Some(url) = Url::parse(&address).ok().filter(Url::has_host) else {
            return Self::Repository(
                address.split(['#', '?']).next().unwrap_or_default().to_owned(),
            );
        };
        let scheme = if url.scheme() == "http" { "http://" } else { "" };
        let host = format!("{scheme}{}", &url[url::Position::BeforeHost..url::Position::AfterPort]);
        let path = url.path().trim_end_matches('/').trim_end_matches(".git");
        let registry = match source.kind {
            SourceKind::Index => format!("{host}{path}"),
            SourceKind::Git => {
                return Self::Repository(format!(
                    "{host}{}",
                    path.split("/tar.gz/").next().unwrap_or(path)
                ));
            }
            // Anyone can publish on these, so the owner and the repository count too.
            _ if host == "github.com" || (host == "gitlab.com" && !path.starts_with("/api/")) => {
                return Self::Repository(
                    host + &path.split('/').take(3).collect::<Vec<_>>().join("/"),
                );
            }
            _ if host == "gitlab.com" => host + path.split("/packages/").next().unwrap_or(path),
            _ => host,
        };
        if PUBLIC_ORIGINS.contains(&registry.as_str()) {
            Self::PublicRegistry
        } else {
            Self::Registry(registry)
        }
    }

    fn is_registry(&self) -> bool {
        matches!(self, Self::PublicRegistry | Self::Registry(_))
    }
}

impl fmt::Display for PackageOrigin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::PublicRegistry => f.write_str("the public registry"),
            Self::Registry(address) => f.write_str(address),
            Self::Repository(address) => write!(f, "the repository {address}"),
            Self::Local => f.write_str("a local file, folder or link"),
        }
    }
}

/// The name of a public registry's file, if it is not the file of the record's name and version.
fn foreign_file(package: &LockedPackage, source: &PackageSource) -> Option<String> {
    let (name, version) = (package.name(), &package.version);
    let url =
        Url::parse(&source.address).ok().filter(|_| !name.is_empty() && !version.is_empty())?;
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let file = path.rsplit('/').next()?;
    let matches = match source.kind {
        SourceKind::Tarball => {
            let unscoped = name.rsplit('/').next()?;
            let version = version.split(['+', '_']).next()?;
            let stem = path
                .strip_prefix(&format!("/{name}/-/"))
                .map(|file| file.strip_prefix(name).or(file.strip_prefix(unscoped)));
            stem.flatten().is_some_and(|rest| rest == format!("-{version}.tgz"))
                || version.contains("://")
        }
        SourceKind::Distribution => {
            let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '.'], "-");
            let rest = plain(file).strip_prefix(&format!("{}-", plain(name))).map(String::from);
            // Old uploads spell versions in ways that the lock file has normalised.
            rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        }
        _ => true,
    };
    (!matches).then(|| {
        if source.kind == SourceKind::Tarball { path[1..].to_owned() } else { file.to_owned() }
    })
}
