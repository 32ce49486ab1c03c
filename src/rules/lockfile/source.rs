//! `lockfile-source`: a package that comes from somewhere else than its name suggests.

use std::collections::{HashMap, HashSet};

use url::Url;

use super::package::{Lock, Package, PackageSource, Role};
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::site::Site;

const ID: &str = "lockfile-source";

const PUBLIC: &str = "the public registry";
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
        title: "A locked package from another place".into(),
        finds: "In the lock files of npm, pnpm, yarn, Cargo, uv and Poetry: a package that moves \
            to another host, to git or to `http`; a new package from a host that the file did not \
            use; and a download whose name or version is not the record's. A new git dependency, \
            and the hosts of a new lock file, are at most `medium`."
            .into(),
        why: "The installer fetches what the lock file says, whatever the manifest asks for, and \
            few reviewers read a lock file."
            .into(),
        remedy: "Restore the lock file and let the package manager write it again. If the move is \
            meant, the manifest or the registry settings should show it too."
            .into(),
    }
}

pub(super) fn sites(before: &Lock, after: &Lock) -> Vec<Site> {
    let mut origins: HashMap<&str, HashSet<String>> = HashMap::new();
    let mut records = HashSet::new();
    let mut names = HashSet::new();
    for package in &before.packages {
        let known = origins.entry(&package.key).or_default();
        known.extend(package.sources.iter().map(origin));
        known.extend(package.sources.is_empty().then(|| PUBLIC.to_owned()));
        records.extend(
            package.sources.iter().map(|source| (&package.key, &package.version, &source.address)),
        );
        names.insert((package.key.as_str(), package.name()));
    }
    let mut in_use: HashSet<String> =
        origins.values().flatten().cloned().chain([PUBLIC.to_owned()]).collect();
    let mut sites = Vec::new();
    for package in &after.packages {
        let earlier = origins.get(package.key.as_str()).filter(|_| !package.key.is_empty());
        let site = |line, problem: String| {
            Site::new(ID, line, "", format!("{} {problem}.", package.label()))
        };
        if earlier.is_some() && !names.contains(&(package.key.as_str(), package.name())) {
            sites.push(site(
                package.first_line,
                format!("now installs the package {}", package.name()),
            ));
        }
        let is_new = |source: &&PackageSource| {
            !records.contains(&(&package.key, &package.version, &source.address))
        };
        sites.extend(package.sources.iter().filter(is_new).find_map(|source| {
            let origin = origin(source);
            let is_plain_http =
                source.address.starts_with("http:") || source.address.contains("+http:");
            let is_known = earlier.is_some_and(|earlier| earlier.contains(&origin));
            if is_plain_http && !is_known {
                Some(site(source.line, format!("is fetched over plain http, from {origin}")))
            } else if let Some(file) = foreign_file(package, source).filter(|_| origin == PUBLIC) {
                Some(site(
                    source.line,
                    format!("is fetched as {file}, which is another package or version"),
                ))
            } else if earlier.is_some() && !is_known {
                Some(site(source.line, format!("now comes from {origin}")))
            } else if earlier.is_none() && in_use.insert(origin.clone()) {
                let is_usual = before.packages.is_empty()
                    || (source.role == Role::Git && !package.key.is_empty());
                let site =
                    site(source.line, format!("comes from {origin}, which this file did not use"));
                Some(site.at_most(is_usual.then_some(Severity::Medium)))
            } else {
                None
            }
        }));
    }
    sites
}

/// Who decides what is served: a host, an index, or a git repository.
fn origin(source: &PackageSource) -> String {
    let address = source
        .address
        .split_once("+http")
        .map_or(source.address.clone(), |(_, rest)| format!("http{rest}"));
    let Some(url) = Url::parse(&address).ok().filter(Url::has_host) else {
        return address.split(['#', '?']).next().unwrap_or_default().to_owned();
    };
    let host = &url[url::Position::BeforeHost..url::Position::AfterPort];
    let path = url.path().trim_end_matches('/').trim_end_matches(".git");
    let origin = match source.role {
        Role::Git => format!("git at {host}{}", path.split("/tar.gz/").next().unwrap_or(path)),
        Role::Index => format!("{host}{path}"),
        // Anyone can publish under these.
        _ if ["github.com", "gitlab.com"].contains(&host) => path
            .split('/')
            .skip(1)
            .take(2)
            .fold(host.to_owned(), |origin, step| origin + "/" + step),
        Role::Tarball | Role::Distribution => host.to_owned(),
    };
    match url.scheme() {
        "http" => format!("http://{origin}"),
        _ if PUBLIC_ORIGINS.contains(&origin.as_str()) => PUBLIC.to_owned(),
        _ => origin,
    }
}

/// The file of a public registry, if it is not the one that the record names.
fn foreign_file(package: &Package, source: &PackageSource) -> Option<String> {
    let (name, version) = (package.name(), &package.version);
    let url =
        Url::parse(&source.address).ok().filter(|_| !name.is_empty() && !version.is_empty())?;
    let path = percent_encoding::percent_decode_str(url.path()).decode_utf8_lossy();
    let file = path.rsplit('/').next()?;
    let matches = match source.role {
        Role::Tarball => {
            let unscoped = name.rsplit('/').next()?;
            let version = version.split(['+', '_']).next()?;
            let stem = path
                .strip_prefix(&format!("/{name}/-/"))
                .map(|file| file.strip_prefix(name).or(file.strip_prefix(unscoped)));
            stem.flatten().is_some_and(|rest| rest == format!("-{version}.tgz"))
                || version.contains("://")
        }
        Role::Distribution => {
            let plain = |text: &str| text.to_ascii_lowercase().replace(['_', '.'], "-");
            let rest = plain(file).strip_prefix(&format!("{}-", plain(name))).map(String::from);
            // Old uploads spell versions in ways that the lock file has normalised.
            rest.is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
        }
        Role::Index | Role::Git => true,
    };
    (!matches)
        .then(|| if source.role == Role::Tarball { path[1..].to_owned() } else { file.to_owned() })
}
