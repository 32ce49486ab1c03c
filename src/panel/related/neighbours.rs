//! The other files in which a voter's definitions and callers are looked for.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::Arc;

use super::Related;
use super::resolve::Resolver;
use super::selection::Source;
use crate::diff::kind;
use crate::syntax::{Import, Language, Outline};

const MAX_CALLEES: usize = 24;
const MAX_IMPORTS: usize = 64;
/// A Go package counts with all its files.
const MAX_IMPORTED_FILES: usize = 64;
/// For the files that imported ones pass a name on from, and for the changed files.
const MAX_FILES: usize = 16;

/// A file in which names are looked up.
pub(super) struct Neighbour {
    pub source: Source,
    pub outline: Arc<Outline>,
    /// What the importer calls this script's default export.
    default_as: Option<String>,
}

impl Neighbour {
    pub fn new(source: Source, outline: Arc<Outline>) -> Self {
        Self { source, outline, default_as: None }
    }

    pub fn definitions_of<'a>(&'a self, name: &'a str) -> impl Iterator<Item = Range<u32>> {
        let default = self.outline.default_export.as_ref();
        let default = default.filter(|_| self.default_as.as_deref() == Some(name));
        let name = default.map_or(name, |default| &default.name);
        let named = self.outline.definitions.iter();
        let named = named.filter(move |found| !name.is_empty() && *found.name == *name);
        let in_place = default.filter(|default| default.name.is_empty());
        named.chain(in_place).map(|found| found.lines.clone())
    }
}

/// The names that one vote is about.
pub(super) struct Wanted<'a> {
    /// What the definition calls, nearest the cited line first, by the names they are defined under.
    pub callees: Vec<&'a str>,
    /// The same, as the definition writes them.
    written: HashSet<&'a str>,
    called_as: &'a str,
}

impl<'a> Wanted<'a> {
    pub fn new(outline: &'a Outline, lines: &Range<u32>, line: u32, called_as: &'a str) -> Self {
        let mut calls: Vec<_> = outline.calls_in(lines).collect();
        calls.sort_by_key(|call| call.line.abs_diff(line));
        // A receiver can be a constant, such as the pattern that an input is checked against.
        let constant = |name: &&str| !name.contains(char::is_lowercase);
        let names = calls
            .iter()
            .flat_map(|call| [Some(&*call.name), Some(&*call.receiver).filter(constant)]);
        let mut written = HashSet::new();
        let names = names.flatten().filter(|name| !name.is_empty() && written.insert(*name));
        let original = |name: &'a str| {
            let renamed = outline
                .imports
                .iter()
                .find(|import| import.local == name && !import.name.is_empty());
            renamed.map_or(name, |import| &import.name)
        };
        let callees = names.take(MAX_CALLEES).map(original).collect();
        written.extend(calls.iter().map(|call| &*call.receiver).filter(|name| !name.is_empty()));
        Self { callees, written, called_as }
    }

    fn is_named_in(&self, source: &Source) -> bool {
        let mut names =
            self.callees.iter().chain([&self.called_as]).filter(|name| !name.is_empty());
        names.any(|name| {
            memchr::memmem::find(source.text.expose().as_bytes(), name.as_bytes()).is_some()
        })
    }

    /// The callee that an import binds to a script's default export.
    fn default_of(&self, import: &Import) -> Option<&'a str> {
        let name = match import.name.as_str() {
            "" => &import.local,
            "default" => "default",
            _ => return None,
        };
        self.callees.iter().copied().find(|callee| *callee == name)
    }

    /// Whether the import can be where a callee comes from.
    fn may_come_from(&self, import: &Import) -> bool {
        import.local.is_empty()
            || self.written.contains(import.local.as_str())
            || self.callees.contains(&import.local.as_str())
    }
}

impl Related<'_> {
    /// Imported files first. Only a file that holds a wanted name is parsed.
    pub(super) async fn neighbours(
        &self,
        home: &Source,
        outline: &Outline,
        wanted: &Wanted<'_>,
    ) -> Vec<Neighbour> {
        let Some(language) = home.language() else { return Vec::new() };
        let outlined =
            |source: Source| Some(Neighbour::new(source.clone(), source.outline(self.parsed)?));
        let mut seen = HashSet::from([home.path.expose()]);
        let mut found = Vec::new();
        if let Some(tree) = self.tree {
            let paths = tree.paths().await;
            let resolver = Resolver { language, from: home.path.expose(), paths };
            let mut imports: Vec<_> = outline.imports.iter().collect();
            imports.sort_by_key(|import| !wanted.may_come_from(import));
            imports.truncate(MAX_IMPORTS);
            let (likely, other) =
                imports.split_at(imports.partition_point(|import| wanted.may_come_from(import)));
            let default = |import: &&Import| {
                let name = wanted.default_of(import).filter(|_| language.is_ecmascript())?;
                Some((resolver.files(import).pop()?, name))
            };
            let defaults: HashMap<_, _> = likely.iter().filter_map(default).collect();
            let files = likely.iter().flat_map(|import| resolver.files(import));
            let files = files.chain(resolver.package(&wanted.written));
            let files = files.chain(other.iter().flat_map(|import| resolver.files(import)));
            let imported = self
                .read(files.filter(|path| seen.insert(path)).take(MAX_IMPORTED_FILES).collect())
                .await;

            // A package's front file often only passes names on.
            let worth_parsing = |source: &Source| {
                wanted.is_named_in(source)
                    || is_front(source)
                    || defaults.contains_key(source.path.expose())
            };
            found.extend(imported.into_iter().filter(worth_parsing).filter_map(outlined));
            let mut behind = Vec::new();
            for Neighbour { source, outline, default_as } in &mut found {
                *default_as = defaults.get(source.path.expose()).map(|&name| name.to_owned());
                let resolver = Resolver { from: source.path.expose(), ..resolver };
                let passed_on = outline.imports.iter().filter(|import| {
                    wanted.callees.contains(&import.local.as_str())
                        || import.local.is_empty() && is_front(source)
                });
                behind.extend(passed_on.take(MAX_FILES).flat_map(|import| resolver.files(import)));
            }
            behind.retain(|path| seen.insert(path));
            behind.truncate(MAX_FILES);
            let behind = self.read(behind).await;
            found.extend(
                behind.into_iter().filter(|source| wanted.is_named_in(source)).filter_map(outlined),
            );
        }
        let akin = |other: Language| {
            other == language || other.is_ecmascript() && language.is_ecmascript()
        };
        let changed = self.diff.files().iter().rev().filter(|file| {
            let path = file.path().expose();
            seen.insert(path) && !kind::is_excluded(self.exclude, path)
        });
        let changed = changed
            .filter_map(Source::changed)
            .filter(|source| source.language().is_some_and(akin));
        found.extend(
            changed
                .filter(|source| wanted.is_named_in(source))
                .take(MAX_FILES)
                .filter_map(outlined),
        );
        found
    }

    /// A changed file comes from the diff, whose text is already parsed.
    async fn read(&self, mut paths: Vec<&str>) -> Vec<Source> {
        paths.retain(|path| !kind::is_excluded(self.exclude, path));
        let in_diff =
            |path: &str| self.diff.files().iter().rfind(|file| file.path().expose() == path);
        let at_hand = |path: &str| in_diff(path).filter(|file| file.new_text().is_some());
        let unread: Vec<_> = paths
            .iter()
            .filter(|path| at_hand(path).is_none())
            .map(|&path| path.to_owned())
            .collect();
        let texts = match self.tree {
            Some(tree) if !unread.is_empty() => tree.read(&unread).await,
            _ => Vec::new(),
        };
        let mut texts = texts.into_iter();
        let source = |&path: &&str| match at_hand(path) {
            Some(file) => Source::changed(file),
            None => Some(Source { path: path.into(), text: texts.next()?? }),
        };
        paths.iter().filter_map(source).collect()
    }
}

fn is_front(source: &Source) -> bool {
    let name = source.path.expose().rsplit('/').next().unwrap_or_default();
    matches!(name.split('.').next(), Some("__init__" | "index" | "mod" | "lib"))
}
