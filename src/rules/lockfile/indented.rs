//! `yarn.lock`, classic and modern, and `pnpm-lock.yaml`: a header, and indented fields below it.

use super::package::{Lock, Package, Role, split_at_sign};
use crate::rules::view::Block;

pub(super) fn read_yarn(block: &Block<'_>, lock: &mut Lock) {
    read(block, lock, 0, yarn_header, yarn_field);
}

pub(super) fn read_pnpm(block: &Block<'_>, lock: &mut Lock) {
    read(block, lock, 2, pnpm_header, pnpm_field);
}

/// `field` answers `None` for a value that it does not understand.
fn read(
    block: &Block<'_>,
    lock: &mut Lock,
    header_depth: usize,
    header: fn(&mut Package, &str),
    field: fn(&mut Package, u32, &str, &str) -> Option<()>,
) {
    let mut current = None;
    for (number, line) in block.numbered_lines() {
        let text = line.trim();
        let depth = line.len() - line.trim_start().len();
        if text.is_empty() || text.starts_with('#') {
            continue;
        }
        let is_regular = if depth < header_depth {
            current = None;
            !names_a_source(text)
        } else if depth == header_depth {
            let at = *current.insert(lock.open("", number));
            let name = text.trim_end_matches(" {}").strip_suffix(':');
            name.inspect(|name| header(&mut lock.packages[at], name)).is_some()
                || !names_a_source(text)
        } else {
            let at = *current.get_or_insert_with(|| lock.open("", number));
            let (key, value) = text.split_once(' ').unwrap_or((text, ""));
            let key = unquoted(key.trim_end_matches(':'));
            if key == "deprecated" {
                true
            } else if depth == header_depth + 2 {
                !text.contains('\\')
                    && field(&mut lock.packages[at], number, key, unquoted(value.trim())).is_some()
            } else {
                // A dependency's range may be an address, but its own record decides.
                let is_source = ["resolved", "resolution", "tarball", "repo"].contains(&key);
                !(text.contains('\\') || (is_source && value.contains(':')))
            }
        };
        lock.irregular.extend((!is_regular).then_some(number));
        lock.owners.extend(current.map(|owner| (number, owner)));
    }
}

fn names_a_source(text: &str) -> bool {
    text.contains('\\') || text.contains("resolution:") || text.contains("://")
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\''])
}

/// `"a@^1", a@^2` or `"alias@npm:a@^1"`
fn yarn_header(package: &mut Package, header: &str) {
    let specs = || header.split(", ").map(|spec| split_at_sign(unquoted(spec)));
    // An alias shares the record of the package that it stands for.
    let alias_of = |range: &str| {
        let (name, range) = split_at_sign(range.strip_prefix("npm:")?);
        (!range.is_empty()).then(|| name.to_owned())
    };
    if let Some((key, range)) =
        specs().find(|(_, range)| alias_of(range).is_none()).or(specs().next())
    {
        (package.key, package.alias_of) = (key.to_owned(), alias_of(range));
    }
}

fn yarn_field(package: &mut Package, line: u32, key: &str, value: &str) -> Option<()> {
    match key {
        "version" => package.version = value.to_owned(),
        "integrity" => package.add_hashes(line, "", value, '-'),
        "checksum" => package.add_hashes(line, "", value, '/'),
        "resolved" if !value.is_empty() => package.add_source(line, value, Role::Tarball),
        "resolution" if value.contains('@') => {
            let (name, reference) = split_at_sign(value);
            package.alias_of = (name != package.key).then(|| name.to_owned());
            let address =
                reference.split_once("__archiveUrl=").map_or(reference, |(_, address)| address);
            if !reference.starts_with("patch:") {
                let address = percent_encoding::percent_decode_str(address).decode_utf8_lossy();
                package.add_source(line, &address, Role::Tarball);
            }
        }
        "resolved" | "resolution" => return None,
        _ if value.contains("://") => return None,
        _ => {}
    }
    Some(())
}

/// `'@scope/a@1.0.0(peer@2)'`, `/a@1.0.0` or `/a/1.0.0_peer@2`
fn pnpm_header(package: &mut Package, header: &str) {
    let spec = unquoted(header).trim_start_matches('/').split('(').next().unwrap_or_default();
    let mut separators = spec.match_indices(['@', '/']).map(|(at, _)| at);
    let end = separators.nth(if spec.starts_with('@') { 2 } else { 0 }).unwrap_or(spec.len());
    package.key = spec[..end].to_owned();
    package.version = spec.get(end + 1..).unwrap_or_default().to_owned();
}

/// `resolution: {integrity: sha512-…, tarball: https://…}`
fn pnpm_field(package: &mut Package, line: u32, key: &str, value: &str) -> Option<()> {
    if key != "resolution" {
        return (!value.contains("resolution:") && !value.contains("tarball:")).then_some(());
    }
    // Written as a block, its addresses stand on deeper lines, which are irregular.
    if value.is_empty() {
        return Some(());
    }
    for entry in value.strip_prefix('{')?.strip_suffix('}')?.split(',') {
        let (key, value) = entry.split_once(':')?;
        let value = unquoted(value.trim());
        match unquoted(key.trim()) {
            _ if value.starts_with(['*', '&', '!']) => return None,
            "integrity" => package.add_hashes(line, "", value, '-'),
            "tarball" => package.add_source(line, value, Role::Tarball),
            "repo" => package.add_source(line, value, Role::Git),
            "registry" => package.add_source(line, value, Role::Index),
            _ => {}
        }
    }
    Some(())
}
