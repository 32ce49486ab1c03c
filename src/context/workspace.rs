//! The name by which other packages of a workspace import a file's package.

use super::paths::folder;
use super::repository::RepositoryIndex;
use super::source::SourceFile;
use crate::diff::GuardedTree;
use crate::syntax::Language;

/// From the nearest manifest above the file.
pub(super) async fn package_name(
    repository: &RepositoryIndex,
    tree: Option<&GuardedTree>,
    file: &SourceFile,
) -> Option<String> {
    let is_rust = file.language? == Language::Rust;
    if !is_rust && !file.language?.is_ecmascript() {
        return None;
    }
    let name = if is_rust { "Cargo.toml" } else { "package.json" };
    let mut above = file.path.expose();
    let manifest = loop {
        above = folder(above);
        match repository.id(format!("{above}/{name}").trim_start_matches('/')) {
            Some(manifest) => break manifest,
            None if above.is_empty() => return None,
            None => {}
        }
    };
    // On a forge, any other file costs an API request.
    if !repository.is_searched(manifest) {
        return None;
    }
    let manifest = repository.open(tree, manifest).await?;
    let text = manifest.text.expose().trim_start_matches('\u{FEFF}');
    if is_rust {
        let line = text.lines().find(|line| line.trim_start().starts_with("name"))?;
        return Some(line.split(['"', '\'']).nth(1)?.replace('-', "_"));
    }
    let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
    Some(manifest["name"].as_str()?.to_owned())
}

/// Whether an import names the package or a module inside it.
pub(super) fn is_in_package(module: &str, package: &str) -> bool {
    module.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with(['/', ':']))
}
