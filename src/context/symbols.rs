//! The names that a change or a claim raises a question about.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::ChangedLine;
use super::paths::module_word;
use super::removals::{edited_by, removed_fields};
use super::selection::Relation;
use super::source::SourceFile;
use crate::diff::{FileDiff, FileIndex, LineKind};
use crate::syntax::{
    Definition, DefinitionKind, Language, Parsed, declared_name, is_constant, last_word, words,
};

/// For each file of a request, and each question.
pub(super) const MAX_NAMES: usize = 100;
const CONSTRUCTORS: [&str; 4] = ["__init__", "__construct", "constructor", "initialize"];

#[derive(Clone)]
pub(super) struct Symbol {
    pub word: String,
    /// The `b` of the call `a.b.word()`, or the class that defines the word. Else empty.
    pub owner: String,
    /// The changed file in which the name stands.
    pub home: Arc<SourceFile>,
    pub relation: Relation,
    pub origin: ChangedLine,
    /// The change adds its definition. Older code uses it only if it takes another one's place.
    pub is_new: bool,
    /// It is its file's default export, which each importer names anew. The word is the module's.
    pub is_default_export: bool,
}

impl Symbol {
    /// Whether a library is unlikely to have the same name. `price_of` is, and `log` is not.
    pub fn is_distinctive(&self) -> bool {
        let word = self.word.trim_matches('_');
        let has_hump = word
            .chars()
            .zip(word.chars().skip(1))
            .any(|(a, b)| a.is_lowercase() && b.is_uppercase());
        word.len() >= 8 || word.contains('_') || has_hump
    }
}

/// The lines of a changed file that one request is about.
pub(super) struct FileFocus {
    pub source: Arc<SourceFile>,
    pub file: FileIndex,
    /// New-file lines whose definition is changed or cited, in order.
    pub edited: Vec<u32>,
    /// Lines whose calls are of interest, the most important first.
    pub calling: Vec<u32>,
    /// Added lines that take the place of removed ones, in order.
    pub replacing: Vec<u32>,
    /// Names that removed lines defined, each with the line that now stands there.
    removed: Vec<(String, u32)>,
}

impl FileFocus {
    pub fn of_change(
        source: Arc<SourceFile>,
        parsed: &Parsed,
        file: FileIndex,
        diff: &FileDiff,
        positions: Range<usize>,
    ) -> Self {
        let (mut edited, mut calling, mut removed) = (Vec::new(), Vec::new(), Vec::new());
        let (mut run, mut replacing, mut follows_removal) = (Vec::new(), Vec::new(), false);
        let mut fields_left = MAX_NAMES;
        for line in positions.map(|at| diff.line(at)).filter(|it| !it.text.trim().is_empty()) {
            if line.kind == LineKind::Removed {
                removed
                    .extend(declared_name(line.text).map(|(name, _)| (name.to_owned(), line.new)));
                run.push(line);
                follows_removal = true;
                continue;
            }
            edited.extend(edited_by(&source, parsed, &run));
            removed.extend(removed_fields(&source, parsed, &run, &mut fields_left));
            run.clear();
            follows_removal &= line.kind == LineKind::Added;
            if line.kind == LineKind::Added {
                edited.push(line.new);
                calling.push(line.new);
                replacing.extend(follows_removal.then_some(line.new));
            }
        }
        edited.extend(edited_by(&source, parsed, &run));
        removed.extend(removed_fields(&source, parsed, &run, &mut fields_left));
        edited.sort_unstable();
        edited.dedup();
        Self { source, file, edited, calling, replacing, removed }
    }

    /// One line, and the calls of the definition around it.
    pub fn of_claim(source: Arc<SourceFile>, origin: ChangedLine, definition: Range<u32>) -> Self {
        let mut calling: Vec<_> = source.lines().clamp(definition).collect();
        calling.sort_by_key(|line| line.abs_diff(origin.line));
        let (replacing, removed) = Default::default();
        Self { source, file: origin.file, edited: vec![origin.line], calling, replacing, removed }
    }

    /// Also asks about the name that a cited removed line defined.
    pub fn with_removed(mut self, line: &str) -> Self {
        let name = declared_name(line).map(|(name, _)| (name.to_owned(), self.edited[0]));
        self.removed.extend(name);
        self
    }

    pub fn origins(&self) -> impl Iterator<Item = ChangedLine> {
        self.edited.iter().map(|&line| ChangedLine { file: self.file, line })
    }

    /// The definitions that are removed, edited or new, in this order.
    pub fn defined(
        &self,
        parsed: &Parsed,
        relation: Relation,
        is_new: impl Fn(&Definition) -> bool,
    ) -> Vec<Symbol> {
        let outline = self.source.outline(parsed);
        let mut names = Vec::new();
        let language = self.source.language;
        let is_module_exports = |it: &Definition| {
            &*it.name == "exports" && language.is_some_and(Language::is_ecmascript)
        };
        let mut previous: Option<&Definition> = None;
        for &line in &self.edited {
            let Some(found) = outline.definition_at(line) else { continue };
            let is_repeat = previous.replace(found).is_some_and(|it| std::ptr::eq(it, found));
            if is_repeat {
                continue;
            }
            let class = outline.enclosing(line).rfind(|it| it.kind == DefinitionKind::Type);
            let class = class.map_or("", |class| &class.name);
            // An edit of a local helper is also one of the function that holds it, and a function
            // with no name goes by that of its value, as in `const guard = wrap(() => {`.
            let outer = outline.enclosing(line).filter(|it| !it.name.is_empty()).find(|it| {
                it.kind == DefinitionKind::Function
                    || it.kind == DefinitionKind::Value && found.name.is_empty()
            });
            // Callers know `UserServiceImpl` by its interface.
            let owner = class
                .strip_suffix("Impl")
                .filter(|_| language == Some(Language::Java))
                .unwrap_or(class);
            for found in [found].into_iter().chain(outer).filter(|it| !is_module_exports(it)) {
                let word = if CONSTRUCTORS.contains(&&*found.name) { class } else { &found.name };
                names.push(Symbol {
                    is_new: is_new(found),
                    ..self.name(word, owner, relation, line)
                });
            }
            let is_exported = |it: &Definition| {
                !it.name.is_empty() && it.name == found.name
                    || it.lines.start == found.lines.start && !is_new(found)
            };
            if outline.default_export.as_ref().is_some_and(is_exported) {
                let module = self.name(module_word(self.source.path.expose()), "", relation, line);
                names.push(Symbol { is_default_export: true, ..module });
            }
        }
        let (new, names): (Vec<_>, Vec<_>) = names.into_iter().partition(|name| name.is_new);
        // A name on a removed line that the file still defines was edited, not removed.
        let removed = self.removed.iter().map(|(word, line)| self.name(word, "", relation, *line));
        let (kept, gone): (Vec<_>, Vec<_>) =
            removed.partition(|gone| names.iter().any(|name| name.word == gone.word));
        distinct(gone.into_iter().chain(names).chain(kept).chain(new))
    }

    /// What the lines call, and the constants that they read.
    pub fn called(&self, parsed: &Parsed) -> Vec<Symbol> {
        let mut calls: Vec<_> = self.source.outline(parsed).calls.iter().collect();
        calls.sort_by_key(|call| call.line);
        let on = |line: u32| {
            let from = calls.partition_point(|call| call.line < line);
            calls[from..].iter().take_while(move |call| call.line == line)
        };
        let called = self.calling.iter().flat_map(|&line| on(line));
        let called = called.map(|call| (&*call.name, &*call.receiver, call.line));
        // Without a grammar any word can be a call, as in a shell script.
        let counts = |word: &&str| self.source.language.is_none() || is_constant(word);
        let mentioned = self.calling.iter().flat_map(|&line| {
            words(self.source.lines().line(line)).filter(counts).map(move |word| (word, "", line))
        });
        let mut seen = HashSet::new();
        let mut seen_words = HashSet::new();
        let mut names = Vec::new();
        for (word, receiver, line) in called {
            if names.len() < MAX_NAMES && seen.insert((word, receiver)) {
                seen_words.insert(word);
                names.push(self.name(word, receiver, Relation::Called, line));
            }
        }
        let mentioned = mentioned.filter(|(word, ..)| seen_words.insert(word)).take(MAX_NAMES);
        names.extend(mentioned.map(|(word, _, line)| self.name(word, "", Relation::Called, line)));
        names.retain(|name| !name.word.is_empty());
        names
    }

    /// A name that the finder asked about, with its receiver where the file calls it.
    pub fn asked_for(&self, parsed: &Parsed, word: &str) -> Symbol {
        let line = self.edited[0];
        let calls = self.source.outline(parsed).calls.iter().filter(|call| *call.name == *word);
        let nearest = calls.min_by_key(|call| call.line.abs_diff(line));
        self.name(word, nearest.map_or("", |call| &call.receiver), Relation::AskedFor, line)
    }

    pub fn name(&self, word: &str, owner: &str, relation: Relation, line: u32) -> Symbol {
        Symbol {
            word: last_word(word).to_owned(),
            owner: last_word(owner).to_owned(),
            home: self.source.clone(),
            relation,
            origin: ChangedLine { file: self.file, line },
            is_new: false,
            is_default_export: false,
        }
    }
}

fn distinct(names: impl Iterator<Item = Symbol>) -> Vec<Symbol> {
    let mut seen = HashSet::new();
    names
        .filter(|name| {
            !name.word.is_empty() && seen.insert((name.word.clone(), name.is_default_export))
        })
        .take(MAX_NAMES)
        .collect()
}
