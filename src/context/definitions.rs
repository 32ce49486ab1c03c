//! Where is this name defined? An import decides where there is one. Without one, only a name
//! that no library is likely to share is matched across the repository.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;
use std::sync::Arc;

use super::index::FileId;
use super::paths::{self, folder, is_package_root, is_peripheral, is_same_language, shared_depth};
use super::search::{CandidateFile, Question, Searcher, SymbolQuery};
use super::selection::Relation;
use super::source::SourceFile;
use super::symbols::Symbol;
use crate::syntax::{Import, Language, find_word, is_constant};

/// A name that more files define says nothing about which of them is meant.
pub(super) const MAX_NAMESAKES: usize = 4;
/// The packages that one file is followed into when it passes on every name.
const MAX_PASSED_ON: usize = 16;

/// Of a definition that is only mentioned, the start is shown.
const MAX_MENTIONED_LINES: u32 = 20;

const OWN_FILE: u8 = 0;
const IMPORTED: u8 = 1;
const IN_NAMED_MODULE: u8 = 2;
const ANYWHERE: u8 = 3;

impl Searcher<'_> {
    pub fn definitions(self, name: Symbol) -> Option<SymbolQuery> {
        let (home, index) = (&name.home, &self.repository.index);
        let is_plain = matches!(name.owner.as_str(), "" | "self" | "this" | "Self" | "cls");
        let bound = if name.owner.is_empty() { &name.word } else { &name.owner };
        let import = home.imports(self.parsed).iter().find(|import| import.local == *bound);
        let word = import.filter(|_| is_plain).map_or(&*name.word, |it| original(it, &name.word));
        let (holding, defining) = (index.holding(word), index.defining(word));
        let may_hold = |file: &FileId| {
            !self.repository.is_searched(*file) || holding.binary_search(file).is_ok()
        };
        let candidate = |rank| {
            move |file| CandidateFile { file, word: word.to_owned(), is_default: false, rank }
        };

        let mut candidates = Vec::new();
        let definitions = &home.outline(self.parsed).definitions;
        if import.is_none() && definitions.iter().any(|it| it.is_named(word)) {
            let rank = if is_plain { OWN_FILE } else { IMPORTED };
            candidates.extend(self.repository.id(home.path.expose()).map(candidate(rank)));
        }
        let mut is_from_library = false;
        if let Some(import) = import {
            let files = self.resolve(home, import);
            is_from_library = files.is_empty();
            let is_default = is_plain
                && home.language.is_some_and(Language::is_ecmascript)
                && matches!(import.name.as_str(), "" | "default");
            // One file may only pass the name on. A whole package must hold it.
            let is_package = files.len() > 2;
            let files = files.into_iter().filter(|file| !is_package || may_hold(file));
            candidates.extend(
                files
                    .map(candidate(IMPORTED))
                    .map(|candidate| CandidateFile { is_default, ..candidate }),
            );
            // For `List.of()`, the file must define `List` too.
            let exporting = index.defining(&import.name);
            // In Go, only the standard library has no host name.
            let is_foreign = is_from_library
                && home.language == Some(Language::Go)
                && !import.module.contains('.');
            let in_module = |file: &FileId| {
                !is_foreign
                    && (is_plain || import.name.is_empty() || exporting.contains(file))
                    && paths::may_be_module(self.path(*file), &import.module, &import.name)
            };
            candidates
                .extend(defining.iter().copied().filter(in_module).map(candidate(IN_NAMED_MODULE)));
        } else if holding.len() > 1 || !self.repository.is_all_searched() {
            // An import of other names cannot be where a plain call leads.
            let imports = self.imported(home).filter(|(import, _)| {
                !name.owner.is_empty()
                    || import.local.is_empty()
                    || name.relation == Relation::AskedFor
            });
            let files = imports.flat_map(|(_, files)| files.iter().copied());
            let files = self.implicit(home, bound).into_iter().chain(files);
            candidates.extend(files.filter(may_hold).map(candidate(IMPORTED)));
        }
        if !is_from_library {
            let others = defining.iter().copied();
            let mut central = others.clone().filter(|&it| !is_peripheral(self.path(it)));
            let is_rare = central.nth(MAX_NAMESAKES).is_none();
            // Only its receiver could single out one of many namesakes.
            let others = others.take_while(|_| is_rare || !name.owner.is_empty());
            let others = others.filter(|&file| self.may_be_meant(&name, file, is_rare));
            candidates.extend(others.map(candidate(ANYWHERE)));
        }
        if import.is_none() && !is_plain {
            let owners = index.defining(&name.owner);
            candidates.retain(|it| self.fits_receiver(&name, it.file, &owners));
        }
        // Most mentioned words are variables, so no file is opened on the chance.
        if import.is_none() && name.relation == Relation::Mentioned {
            let is_variable = home.language == Some(Language::Java)
                && name.owner.is_empty()
                && word.starts_with(char::is_lowercase);
            candidates.retain(|it| {
                !is_variable && (it.rank == OWN_FILE || defining.binary_search(&it.file).is_ok())
            });
        }
        candidates.sort_by_cached_key(|candidate| {
            let path = self.path(candidate.file);
            let is_unlikely = defining.binary_search(&candidate.file).is_err();
            (
                candidate.rank,
                is_unlikely,
                is_peripheral(path),
                Reverse(shared_depth(path, home.path.expose())),
            )
        });
        let mut seen = HashSet::new();
        candidates.retain(|candidate| seen.insert(candidate.file));
        SymbolQuery::new(name, Question::Definition, candidates)
    }

    /// The lines of each definition, and its first line. A file that only imports the name adds
    /// the files that it imports to the candidates.
    pub fn definitions_in(
        self,
        file: &Arc<SourceFile>,
        candidate: &CandidateFile,
        query: &mut SymbolQuery,
    ) -> Vec<(Range<u32>, u32)> {
        let outline = file.outline(self.parsed);
        let default = outline.default_export.as_ref().filter(|_| candidate.is_default);
        let word = default.map_or(&*candidate.word, |default| &default.name);
        let imports = file.imports(self.parsed);
        // `const clean = require("./html")` looks like a definition.
        let is_imported = imports.iter().any(|import| import.local == word);
        let named = outline.definitions.iter().filter(|it| !word.is_empty() && it.is_named(word));
        let named =
            named.filter(|it| !is_imported || !file.import_lines(self.parsed).contains(&it.lines));
        let found = named.chain(default.filter(|default| default.name.is_empty()));
        let mut found: Vec<_> =
            found.map(|it| (self.bounded(file, &it.lines), it.lines.start)).collect();
        if query.name.relation == Relation::Mentioned {
            for (lines, _) in &mut found {
                lines.end = lines.end.min(lines.start + MAX_MENTIONED_LINES);
            }
        }
        // What an interface only declares is defined in some other file.
        let is_declared = |(lines, _): &(Range<u32>, u32)| {
            let last = file.lines().line(lines.end - 1).trim_end();
            file.language == Some(Language::Java) && last.ends_with(';') && !last.contains('=')
        };
        if !found.iter().all(is_declared) {
            query.candidates.retain(|other| other.rank <= candidate.rank);
        } else if candidate.rank == IMPORTED {
            let passes_all =
                |import: &Import| import.local.is_empty() && is_package_root(file.path.expose());
            let passing =
                imports.iter().filter(|import| import.local == word || passes_all(import));
            for import in passing.take(MAX_PASSED_ON) {
                let word = original(import, word);
                let holding = self.repository.index.holding(word);
                for file in self.resolve(file, import) {
                    let next = CandidateFile {
                        file,
                        word: word.to_owned(),
                        is_default: false,
                        rank: IMPORTED,
                    };
                    let is_root = is_package_root(self.path(file));
                    if is_root || !self.repository.is_searched(file) || holding.contains(&file) {
                        query.candidates.push_front(next);
                    }
                }
            }
        }
        found
    }

    /// Whether a file that lacks the name may still export it, as `export * from "./html"` does.
    pub fn may_pass_on(self, file: &SourceFile, candidate: &CandidateFile) -> bool {
        candidate.rank == IMPORTED && is_package_root(file.path.expose())
    }

    /// Whether a file can hold the method of a receiver that no import binds. `owners` are the
    /// files that define the receiver.
    fn fits_receiver(self, name: &Symbol, file: FileId, owners: &[FileId]) -> bool {
        let class = paths::module_word(self.path(file));
        if class == name.owner || owners.contains(&file) || !self.repository.is_searched(file) {
            return true;
        }
        let is_capital = name.owner.starts_with(char::is_uppercase);
        let is_built_in = is_capital && owners.is_empty();
        match name.home.language {
            // A capital marks any exported field.
            Some(Language::Go) => true,
            Some(Language::Java) if is_capital && !is_constant(&name.owner) => {
                !is_built_in && name.is_distinctive()
            }
            // A variable's type is nearly always written in the file that uses it.
            Some(Language::Java) => {
                name.is_distinctive() || find_word(name.home.text.expose(), class).next().is_some()
            }
            _ => !is_built_in || name.is_distinctive(),
        }
    }

    /// Whether a file that no import leads to can hold the definition that `name` means.
    fn may_be_meant(self, name: &Symbol, file: FileId, is_rare: bool) -> bool {
        let (path, home) = (self.path(file), name.home.path.expose());
        let is_asked_for = name.relation == Relation::AskedFor;
        let is_code = is_same_language(path, home) || is_asked_for && !paths::is_prose(path);
        if !is_code || path == home || is_peripheral(path) && !is_peripheral(home) {
            return false;
        }
        // `current_user.save()` and `user.rb`.
        let plain = |word: &str| word.replace('_', "").to_lowercase();
        let (module, owner) = (plain(paths::module_word(path)), plain(&name.owner));
        let is_named = module.len() > 2 && owner.ends_with(&module) && module != plain(&name.word);
        let is_global = name.owner.is_empty() && has_global_names(name.home.language);
        let is_near = folder(path) == folder(home);
        is_named
            || is_rare && name.is_distinctive()
            || is_rare && (is_global || is_asked_for) && (name.word.len() > 3 || is_near)
    }
}

/// Whether code can call a function of another file without naming it in an import.
pub(super) fn has_global_names(language: Option<Language>) -> bool {
    matches!(language, None | Some(Language::Ruby | Language::Php | Language::C))
}

/// What the imported module calls the name that its importer calls `local`.
fn original<'a>(import: &'a Import, local: &'a str) -> &'a str {
    let is_renamed = import.local == local && !matches!(import.name.as_str(), "" | "default");
    if is_renamed { &import.name } else { local }
}
