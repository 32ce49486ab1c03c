//! The languages of a change that the built-in syntax rules do not read.

use std::collections::BTreeSet;

use super::pattern::has_patterns;
use crate::diff::{Diff, kind};
use crate::syntax::Language;

/// Any other source file is named by its extension.
#[rustfmt::skip]
const NAMES: &[(&str, &[&str])] = &[
    ("C", &["c", "h"]), ("C#", &["cs", "csx"]), ("C++", &["cc", "cpp", "cxx", "hh", "hpp", "hxx"]),
    ("Dart", &["dart"]), ("Elixir", &["ex", "exs"]), ("Groovy", &["groovy", "gradle"]),
    ("Haskell", &["hs"]), ("HTML", &["html", "htm"]), ("Kotlin", &["kt", "kts"]), ("Lua", &["lua"]),
    ("Perl", &["pl", "pm"]), ("PowerShell", &["ps1", "psm1"]), ("Rust", &["rs"]),
    ("Scala", &["scala", "sbt"]), ("shell", &["sh", "bash", "zsh"]), ("SQL", &["sql"]),
    ("Svelte", &["svelte"]), ("Swift", &["swift"]), ("Vue", &["vue"]),
];

/// The names of the languages in which the change adds code that no syntax rule reads.
pub fn languages_without_rules(diff: &Diff) -> BTreeSet<String> {
    let unread = diff.files().iter().filter(|file| {
        file.added().next().is_some()
            && kind::is_source(file.path().expose())
            && !Language::of(file).is_some_and(has_patterns)
    });
    let names = unread.filter_map(|file| {
        let (_, extension) = crate::rules::file_name(file.path().expose())
            .rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())?;
        let extension = extension.to_ascii_lowercase();
        let known = NAMES.iter().find(|(_, extensions)| extensions.contains(&extension.as_str()));
        Some(known.map_or(format!(".{extension} files"), |(name, _)| (*name).to_owned()))
    });
    names.collect()
}
