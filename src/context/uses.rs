//! Where is this name used? Files that import its module come first, then the nearest, and tests last.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use super::definitions::{MAX_NAMESAKES, has_global_names};
use super::enclosing::nearby;
use super::index::FileId;
use super::paths::{self, folder, is_peripheral, is_same_language, is_same_package, shared_depth};
use super::resolve::Resolver;
use super::search::{CandidateFile, MAX_USES, Question, Searcher, SymbolQuery};
use super::selection::{Relation, Selection};
use super::source::SourceFile;
use super::symbols::Symbol;
use super::workspace::is_in_package;
use crate::syntax::{DefinitionKind, Import, declared_name, find_word, last_word};

/// Of a longer caller, only the lines around the use are shown.
const MAX_CALLER_LINES: usize = 40;
const LINES_EACH_SIDE: u32 = 5;
/// The hits that are examined in one file.
const MAX_HITS: usize = 200;

impl Searcher<'_> {
    pub fn uses(self, name: Symbol) -> Option<SymbolQuery> {
        let (home, index) = (name.home.path.expose(), &self.repository.index);
        let mut files = index.holding(&name.word).to_vec();
        let count = files.len();
        files.extend(self.repository.id(home));
        if !self.repository.is_all_searched() {
            let imported = self.imported(&name.home).flat_map(|(_, files)| files.iter().copied());
            let imported = imported.chain(self.implicit(&name.home, ""));
            files.extend(imported.filter(|&file| !self.repository.is_searched(file)));
        }
        files.sort_unstable();
        files.dedup();

        // A file that imports the module must write its name, so the index can tell without a parse.
        let at_go_root = Some(&*self.repository.go_module).filter(|_| folder(home).is_empty());
        let package = package_of(&name).or(at_go_root).map_or("", last_word);
        let naming =
            [paths::module_word(home), &name.owner, package].map(|word| index.holding(word));
        let namesakes = self.namesakes(&name, home);
        let rank = |file: FileId| {
            let path = self.path(file);
            let names_home = naming.iter().any(|files| files.binary_search(&file).is_ok());
            if path == home {
                Some(0)
            } else if is_same_package(path, home) || names_home && is_same_language(path, home) {
                Some(1)
            } else {
                let is_beside = folder(path) == folder(home) || !self.repository.is_searched(file);
                (is_beside || matches_anywhere(&name, path, namesakes))
                    .then(|| if is_same_language(path, home) { 2 } else { 3 })
            }
        };
        let candidate = |file| {
            Some(CandidateFile {
                file,
                word: name.word.clone(),
                is_default: false,
                rank: rank(file)?,
            })
        };
        let mut candidates: Vec<_> = files.into_iter().filter_map(candidate).collect();
        candidates.sort_by_cached_key(|candidate| {
            let path = self.path(candidate.file);
            (path != home && is_peripheral(path), candidate.rank, Reverse(shared_depth(path, home)))
        });
        SymbolQuery::new(name, Question::Uses(count), candidates)
    }

    /// The lines around each use that the request does not show yet, and the line of the use.
    pub fn uses_in(
        self,
        file: &Arc<SourceFile>,
        name: &Symbol,
        selection: &Selection<'_>,
    ) -> Vec<(Range<u32>, u32)> {
        let (outline, text) = (file.outline(self.parsed), file.lines());
        let hits = self.local_names(file, name).into_iter().flat_map(|word| {
            find_word(file.text.expose(), word).map(move |at| (at, word)).take(MAX_HITS)
        });
        // Calls come first, and an import only where it is all that the file does with the name.
        let mut ranked = Vec::new();
        let mut previous_line = 0;
        for (at, word) in hits.filter(|&(at, _)| !outline.is_comment(at)) {
            let line = text.line_at(at);
            let (before, after) =
                (&file.text.expose()[..at], &file.text.expose()[at + word.len()..]);
            // A line declares a name once. In `price: (a) => debit(price(a))` the second is a use.
            let is_first = std::mem::replace(&mut previous_line, line) != line;
            let is_named = |it: &str| last_word(it) == word;
            let is_declaration = (is_first || before.ends_with("function "))
                && (declared_name(text.line(line)).is_some_and(|(it, _)| is_named(it))
                    || outline
                        .enclosing(line)
                        .any(|it| it.lines.start == line && it.is_named(word)));
            let is_import = self.is_import_or_export(file, line);
            if is_import || !is_declaration {
                ranked.push((is_import, !after.starts_with('('), line));
            }
        }
        ranked.sort_unstable();
        let only_imports = ranked.first().is_some_and(|&(is_import, ..)| is_import);
        let mut found: Vec<(Range<u32>, u32)> = Vec::new();
        for (is_import, _, line) in ranked {
            let is_shown =
                selection.has(file, line) || found.iter().any(|(it, _)| it.contains(&line));
            if is_shown || is_import && !only_imports || found.len() > MAX_USES {
                continue;
            }
            let near = nearby(line, if is_import { 0 } else { LINES_EACH_SIDE });
            let lines = match outline.definition_at(line).map(|caller| caller.lines.clone()) {
                Some(lines) if lines.len() <= MAX_CALLER_LINES => lines,
                Some(lines) => near.start.max(lines.start)..near.end.min(lines.end),
                None if file.is_parsed(self.parsed) && !is_import => nearby(line, 1),
                None => near,
            };
            found.push((lines, line));
        }
        found
    }

    /// The words that stand for the name in this file.
    fn local_names<'a>(self, file: &'a SourceFile, name: &'a Symbol) -> Vec<&'a str> {
        let mut imports = file.imports(self.parsed).iter();
        if name.is_default_export {
            let home = self.repository.id(name.home.path.expose());
            let imports =
                imports.filter(|it| matches!(&*it.name, "" | "default") && !it.local.is_empty());
            let of_home = imports.filter(|it| self.resolve(file, it).first() == home.as_ref());
            return of_home.map(|import| &*import.local).collect();
        }
        if !self.means_the_same(file, name) {
            return Vec::new();
        }
        let alias = imports.find(|import| import.name == name.word).map(|import| &*import.local);
        [&*name.word].into_iter().chain(alias.filter(|local| *local != name.word)).collect()
    }

    /// The class of a method that no file calls by its name, since a framework does.
    pub fn class_in_place_of(self, name: &Symbol) -> Option<Symbol> {
        let index = &self.repository.index;
        let calls = &name.home.outline(self.parsed).calls;
        let is_uncalled = !name.owner.is_empty()
            && index.holding(&name.word).len() <= index.defining(&name.word).len()
            && !calls.iter().any(|call| *call.name == *name.word);
        is_uncalled.then(|| Symbol { word: name.owner.clone(), ..name.clone() })
    }

    /// Whether the line only brings names in or passes them on.
    pub fn is_import_or_export(self, file: &SourceFile, line: u32) -> bool {
        let code = file.lines().line(line);
        let is_list = file.outline(self.parsed).definition_at(line).is_some_and(|it| {
            it.kind == DefinitionKind::Value && matches!(&*it.name, "__all__" | "exports")
        });
        file.import_lines(self.parsed).iter().any(|it| it.contains(&line))
            || code.starts_with("export {")
            || is_list && (!code.contains('(') || code.starts_with("__all__"))
    }

    /// Whether the word in this file stands for the name, and not for a library's or the file's own.
    fn means_the_same(self, file: &SourceFile, name: &Symbol) -> bool {
        let (path, home) = (file.path.expose(), name.home.path.expose());
        if path == home {
            return true;
        }
        let only_home = [home.to_owned()];
        let leads_home = |import: &Import| {
            let resolver = self.resolver(file).map(|it| Resolver { paths: &only_home, ..it });
            resolver.is_some_and(|resolver| !resolver.files(import).is_empty())
                || paths::may_be_module(home, &import.module, &name.word)
                || package_of(name).is_some_and(|package| is_in_package(&import.module, package))
        };
        let imports = file.imports(self.parsed);
        let namesakes = self.namesakes(name, path);
        // The name may be defined in neither file, and the finder wants its uses all the same.
        let is_open =
            name.relation == Relation::AskedFor && matches_anywhere(name, path, namesakes);
        if let Some(import) = imports.iter().find(|import| import.name == name.word) {
            let is_passed_on = || namesakes == 0 && !self.resolve(file, import).is_empty();
            return is_open || leads_home(import) || is_passed_on();
        }
        let names =
            |word: &str| word != name.word && find_word(file.text.expose(), word).next().is_some();
        let is_linked = imports.iter().any(leads_home) || is_same_package(path, home);
        let names_home =
            is_same_language(path, home) && (names(paths::module_word(home)) || names(&name.owner));
        let outline = file.outline(self.parsed);
        let wraps_it = outline.calls.iter().any(|call| {
            *call.name == *name.word && !name.owner.is_empty() && *call.receiver == *name.owner
        });
        let has_its_own = !wraps_it && outline.definitions.iter().any(|it| it.is_named(&name.word));
        is_linked
            || is_open
            || !has_its_own && (names_home || matches_anywhere(name, path, namesakes))
    }

    /// Whether a new definition may override or shadow one in another file.
    pub fn has_older_definition(self, name: &Symbol) -> bool {
        (1..MAX_NAMESAKES).contains(&self.namesakes(name, ""))
    }

    /// How many files define the name, apart from its own, `user` and tests, up to the limit.
    fn namesakes(self, name: &Symbol, user: &str) -> usize {
        let files = self.repository.index.defining(&name.word);
        let paths = files.iter().map(|&it| self.path(it));
        let known = [name.home.path.expose(), user];
        paths
            .filter(|path| !known.contains(path) && !is_peripheral(path))
            .take(MAX_NAMESAKES)
            .count()
    }
}

fn package_of(name: &Symbol) -> Option<&str> {
    name.home.package.get()?.as_deref()
}

/// Whether the word alone is enough to count as a use in a file that nothing links to the name.
fn matches_anywhere(name: &Symbol, path: &str, namesakes: usize) -> bool {
    let home = name.home.path.expose();
    let is_asked_for = name.relation == Relation::AskedFor;
    let is_global = has_global_names(name.home.language) && namesakes == 0;
    let is_long_or_near = name.word.len() > 3 || folder(path) == folder(home);
    namesakes < MAX_NAMESAKES
        && (name.is_distinctive()
            || (is_global || is_asked_for) && is_long_or_near && is_same_language(path, home))
}
