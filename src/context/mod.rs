//! Code from the whole repository for a model to read, chosen by code and never by the model.
//!
//! It answers two questions: where is this name defined, and where is it used? What it gives is
//! masked, repeats no line that the request shows, and holds nothing from a credential file, a
//! symlink, an excluded file or outside the tree. The same request always gets the same code.

mod definitions;
mod enclosing;
mod index;
mod mentions;
mod paths;
mod removals;
mod repository;
mod resolve;
mod search;
mod selection;
mod skeleton;
mod source;
mod symbols;
mod uses;
mod workspace;

use std::cell::LazyCell;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;
use tokio::sync::OnceCell;

use self::repository::RepositoryIndex;
use self::search::{Searcher, SymbolQuery};
use self::selection::{Excerpt, Relation, Selection};
pub use self::skeleton::skeleton;
use self::source::{NumberedText, SourceFile};
use self::symbols::{FileFocus, Symbol};
use crate::diff::{Anchor, Diff, FileIndex, GuardedTree, LineKind, is_test_code, kind};
use crate::syntax::{Definition, MAX_PARSE_BYTES, Parsed, words};
use crate::text::{Globs, Redactor, Untrusted};

/// Lines on each side of a change, where no definition says what belongs to it.
const NEARBY_FOR_FINDER: u32 = 10;
const NEARBY_FOR_VOTER: u32 = 30;
/// Less room than this is not worth a parse.
const MIN_SNIPPET_BYTES: usize = 200;
/// For one request.
const MAX_CHANGED_FILES: usize = 100;
const MAX_NAMES: usize = 400;
/// Of the names that are only mentioned, those whose definition is shown.
const MAX_MENTIONED: usize = 4;

/// The related code of one review.
pub struct CodeContext<'a> {
    diff: &'a Diff,
    parsed: &'a Parsed,
    tree: Option<&'a GuardedTree>,
    exclude: &'a Globs,
    redactor: &'a Redactor,
    /// Files that raised a flag. Their comments are never related code.
    flagged: HashSet<&'a Untrusted>,
    changed: Vec<OnceLock<Option<Arc<SourceFile>>>>,
    /// Indexed when the first name is looked up.
    repository: OnceCell<RepositoryIndex>,
}

/// The lines of one changed file that a request shows.
pub struct DiffExcerpt {
    pub file: FileIndex,
    pub positions: Range<usize>,
    /// The request also shows the file's unchanged lines, as it does for a CI file.
    pub has_unchanged: bool,
}

/// What one request has room for.
#[derive(Clone, Copy)]
pub struct CodeBudget {
    pub bytes: usize,
    /// How much of that may go to code other than the definitions around the changed lines.
    pub other_bytes: usize,
    pub without_comments: bool,
}

#[derive(Default)]
pub struct RelatedCode {
    pub snippets: Vec<Snippet>,
    /// Names with more uses than are shown, each with the number of files that hold it.
    pub counts: Vec<(String, usize)>,
    /// For a changed file, each other file whose code is shown for its sake.
    pub sources: BTreeSet<(FileIndex, Untrusted)>,
}

/// Consecutive lines of a file after the change, with its secrets masked.
pub struct Snippet {
    pub path: Untrusted,
    pub first_line: u32,
    pub text: String,
    pub origin: ChangedLine,
}

/// The changed line for whose sake a snippet is shown.
#[derive(Clone, Copy)]
pub struct ChangedLine {
    pub file: FileIndex,
    /// In the new file.
    pub line: u32,
}

impl<'a> CodeContext<'a> {
    pub fn new(
        diff: &'a Diff,
        parsed: &'a Parsed,
        tree: Option<&'a GuardedTree>,
        exclude: &'a Globs,
        redactor: &'a Redactor,
        flagged: impl Iterator<Item = FileIndex>,
    ) -> Self {
        let flagged = flagged.map(|file| diff.files()[file].path()).collect();
        let changed = diff.files().iter().map(|_| OnceLock::new()).collect();
        Self {
            diff,
            parsed,
            tree,
            exclude,
            redactor,
            flagged,
            changed,
            repository: OnceCell::new(),
        }
    }

    /// Whether a request about these files can get any related code.
    pub fn has_code_for(&self, mut files: impl Iterator<Item = FileIndex>) -> bool {
        self.tree.is_some() || files.any(|file| self.diff.files()[file].new_text().is_some())
    }

    /// The definitions around the changed lines, uses of what the change edits or removes,
    /// definitions of what it calls, and the imports of its files.
    pub async fn for_finder(&self, shown: &[DiffExcerpt], room: CodeBudget) -> RelatedCode {
        if room.bytes < MIN_SNIPPET_BYTES {
            return RelatedCode::default();
        }
        let mut selection = self.selection(shown, room);
        let mut files = Vec::new();
        for excerpt in shown.iter().filter(|excerpt| !excerpt.has_unchanged) {
            // Each of a larger file's many parts would go through all of it.
            let source = self.changed(excerpt.file);
            let source = source.filter(|it| it.text.expose().len() <= MAX_PARSE_BYTES);
            files.extend(source.map(|source| (source, excerpt)));
        }
        files.sort_by_cached_key(|(source, _)| paths::is_peripheral(source.path.expose()));
        files.truncate(MAX_CHANGED_FILES);

        let read = |&(source, excerpt): &(&Arc<SourceFile>, &DiffExcerpt)| {
            let (file, positions) = (&self.diff.files()[excerpt.file], &excerpt.positions);
            let focus = FileFocus::of_change(
                source.clone(),
                self.parsed,
                excerpt.file,
                file,
                positions.clone(),
            );
            let is_added = |line| {
                file.position_of_new(line).is_some_and(|at| file.line(at).kind == LineKind::Added)
            };
            // A second definition of an old name takes the place of the first, or of an import.
            let old_words = LazyCell::new(|| {
                HashSet::<_>::from_iter(words(file.old_text().unwrap_or_default()))
            });
            let is_new =
                |it: &Definition| it.lines.clone().all(is_added) && !old_words.contains(&*it.name);
            let (new, defined): (Vec<_>, Vec<_>) = focus
                .defined(self.parsed, Relation::UseOfEdited, is_new)
                .into_iter()
                .partition(|name| name.is_new);
            let around = enclosing::around(source, self.parsed, focus.origins(), NEARBY_FOR_FINDER);
            if file.before().is_some() && !around.is_empty() {
                // Masked here, where several cores share the work.
                self.masked(source, room.without_comments);
            }
            let is_prose = paths::is_prose(source.path.expose());
            let names =
                if is_prose { Default::default() } else { [defined, focus.called(self.parsed)] };
            let removed = positions.clone().map(|at| file.line(at));
            let removed = removed.filter(|line| line.kind == LineKind::Removed);
            let removed: Vec<_> = removed.map(|line| line.text).collect();
            // Without a grammar, every word counts as a call already.
            let mut mentioned = match source.language {
                Some(_) => focus.mentioned(self.parsed, &removed),
                None => Vec::new(),
            };
            let is_test = is_test_code(source.path.expose());
            mentioned.splice(
                ..0,
                new.into_iter()
                    .filter(|it| it.is_distinctive() && !is_prose && !is_test)
                    .take(MAX_MENTIONED),
            );
            ((focus, around), (names, mentioned))
        };
        let ((focuses, around), (names, mentioned)): ((Vec<_>, Vec<_>), (Vec<_>, Vec<_>)) =
            files.par_iter().map(read).unzip();
        let around: Vec<_> = around.into_iter().flatten().collect();

        enclosing::take_first(&mut selection, &around);
        // Other code is worth less than the change itself, so a small change gets less of it.
        let diff_bytes = shown.iter().flat_map(|excerpt| {
            let file = &self.diff.files()[excerpt.file];
            excerpt.positions.clone().map(move |at| file.line(at).text.len())
        });
        let others = (diff_bytes.sum::<usize>() / 2).max(room.other_bytes);
        let kept = selection.left().saturating_sub(others).max(selection.left() / 16);
        let mut names = in_turns(names.into_iter().flatten());
        names.extend(in_turns(mentioned.into_iter()));
        self.look_up(names, &mut selection, kept).await;
        focuses.iter().for_each(|focus| self.take_imports(focus, &mut selection));
        enclosing::take_rest(&mut selection, &around);
        selection.finish()
    }

    /// The definition around the cited line, definitions and uses of the names in `look_up`, what
    /// that definition calls, and what calls it.
    pub async fn for_voter(
        &self,
        anchor: &Anchor,
        shown: DiffExcerpt,
        look_up: &[String],
        room: CodeBudget,
    ) -> RelatedCode {
        let Some(source) = self.changed(anchor.file()).filter(|_| room.bytes >= MIN_SNIPPET_BYTES)
        else {
            return RelatedCode::default();
        };
        let cited = anchor.position().map(|at| self.diff.files()[anchor.file()].line(at));
        let origin = ChangedLine { file: anchor.file(), line: cited.map_or(0, |line| line.new) };
        let cited = cited.filter(|_| !shown.has_unchanged);
        let mut selection = self.selection(&[shown], room);
        let lines = cited.map(|_| origin).into_iter();
        let around = enclosing::around(source, self.parsed, lines, NEARBY_FOR_VOTER);
        let definition = around.first().map_or(0..0, |around| around.whole.lines.clone());
        let removed = cited.filter(|line| line.kind == LineKind::Removed).map_or("", |it| it.text);
        let focus = FileFocus::of_claim(source.clone(), origin, definition).with_removed(removed);

        enclosing::take_first(&mut selection, &around);
        let asked_for = look_up.iter().map(|word| focus.asked_for(self.parsed, word));
        let unspent = selection.left().saturating_sub(room.other_bytes);
        let kept = unspent + (selection.left() - unspent) / 3;
        self.look_up(asked_for.collect(), &mut selection, kept).await;
        if cited.is_some() && !paths::is_prose(source.path.expose()) {
            let names = [
                focus.called(self.parsed),
                focus.defined(self.parsed, Relation::Caller, |_| false),
            ];
            self.look_up(in_turns(names.into_iter()), &mut selection, unspent).await;
        }
        enclosing::take_rest(&mut selection, &around);
        selection.finish()
    }

    /// `None` for a file that is closed to the models.
    fn changed(&self, file: FileIndex) -> Option<&Arc<SourceFile>> {
        let open = || {
            let file = &self.diff.files()[file];
            let is_excluded = kind::is_excluded(self.exclude, file.path().expose());
            (!is_excluded).then(|| SourceFile::changed(file)).flatten().map(Arc::new)
        };
        self.changed[file].get_or_init(open).as_ref()
    }

    fn masked<'f>(&self, file: &'f SourceFile, without_comments: bool) -> &'f NumberedText {
        let without_comments = without_comments || self.flagged.contains(&file.path);
        file.for_model(self.parsed, self.redactor, without_comments)
    }

    fn selection(&self, shown: &[DiffExcerpt], room: CodeBudget) -> Selection<'_> {
        let mut selection = Selection::new(self, room.bytes, room.without_comments);
        for DiffExcerpt { file, positions, has_unchanged } in shown {
            let Some(source) = self.changed(*file) else { continue };
            let lines = positions.clone().map(|at| self.diff.files()[*file].line(at));
            let numbers = lines.filter(|line| line.kind != LineKind::Removed).map(|line| line.new);
            match has_unchanged {
                true => selection.leave_out(source, source.lines().clamp(0..u32::MAX)),
                false => selection.leave_out(source, numbers),
            }
        }
        selection
    }

    async fn look_up(&self, mut names: Vec<Symbol>, selection: &mut Selection<'_>, kept: usize) {
        names.retain(|name| !name.word.is_empty());
        if names.is_empty() || selection.left() < kept + MIN_SNIPPET_BYTES {
            return;
        }
        let repository = self.repository.get_or_init(|| RepositoryIndex::index(self)).await;
        let searcher = Searcher { repository, parsed: self.parsed };
        let mut queries: Vec<SymbolQuery> = Vec::new();
        let (mut seen, mut mentioned) = (HashSet::new(), 0);
        for name in names {
            let is_first = seen.insert((name.origin.file, name.word.clone()));
            match name.relation {
                Relation::Mentioned if !is_first || mentioned == MAX_MENTIONED => {}
                Relation::Mentioned => {
                    let query = searcher.definitions(name);
                    mentioned += usize::from(query.is_some());
                    queries.extend(query);
                }
                _ if name.is_new && !searcher.has_older_definition(&name) => {}
                Relation::Called => queries.extend(searcher.definitions(name)),
                relation => {
                    if relation == Relation::AskedFor {
                        queries.extend(searcher.definitions(name.clone()));
                    }
                    if name.home.package.get().is_none() {
                        let package =
                            workspace::package_name(repository, self.tree, &name.home).await;
                        name.home.package.get_or_init(|| package);
                    }
                    let class = searcher.class_in_place_of(&name);
                    let class = class.filter(|it| seen.insert((it.origin.file, it.word.clone())));
                    queries
                        .extend([name].into_iter().chain(class).filter_map(|it| searcher.uses(it)));
                }
            }
        }
        searcher.answer(self, queries, selection, kept).await;
    }

    fn take_imports(&self, focus: &FileFocus, selection: &mut Selection<'_>) {
        let Some(origin) = focus.origins().next() else { return };
        let statements = focus.source.import_lines(self.parsed);
        for run in statements.chunk_by(|above, below| below.start <= above.end + 1) {
            let lines = run[0].start..run[run.len() - 1].end;
            let (file, focus) = (focus.source.clone(), lines.start);
            selection.take(
                &Excerpt { file, lines, focus, relation: Relation::Import, origin },
                usize::MAX,
            );
        }
    }
}

/// The first name of each list, then the second of each, and so on, so that no file crowds out another.
fn in_turns(lists: impl Iterator<Item = Vec<Symbol>>) -> Vec<Symbol> {
    let mut names: Vec<_> = lists.flat_map(|list| list.into_iter().enumerate()).collect();
    names.sort_by_key(|&(turn, _)| turn);
    names.into_iter().map(|(_, name)| name).take(MAX_NAMES).collect()
}
