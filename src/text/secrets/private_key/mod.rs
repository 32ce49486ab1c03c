//! Finds private keys.

mod armoured;
mod encoded;

use std::collections::HashSet;

pub use armoured::base64_runs;
use armoured::{PrivateKey, find_armoured};

/// Finds the keys in consecutive lines, in armour or in base64 as a whole.
pub fn find<'a>(lines: &[&'a str]) -> Vec<PrivateKey<'a>> {
    let mut keys = find_armoured(lines);
    let armoured: HashSet<_> = keys.iter().flat_map(|key| &key.runs).map(|run| run.0).collect();
    let encoded = encoded::find(lines).into_iter();
    keys.extend(encoded.filter(|key| !armoured.contains(&key.first_line)));
    // A sample of the shortest kind is all zeros after its header.
    keys.retain(|key| !matches!(key.runs[..], [(_, run)] if run.len() == 64 && run.ends_with(&"A".repeat(40))));
    keys
}
