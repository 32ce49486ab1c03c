//! Answers the two questions about a name, one excerpt at a time, so that a file is opened and
//! parsed only when there is room to show it.

use std::collections::{HashSet, VecDeque};
use std::ops::Range;
use std::sync::Arc;

use super::enclosing::{MAX_FUNCTION_LINES, nearby};
use super::index::FileId;
use super::repository::RepositoryIndex;
use super::resolve::Resolver;
use super::selection::{Excerpt, Relation, Selection};
use super::source::SourceFile;
use super::symbols::Symbol;
use super::{CodeContext, MIN_SNIPPET_BYTES};
use crate::syntax::{Import, Parsed, find_word};

/// The most excerpts of one name.
const MAX_DEFINITIONS: usize = 2;
pub(super) const MAX_USES: usize = 4;
/// Files that hold the name and may be parsed, for one name and for one request.
const MAX_FILES_OF_A_NAME: usize = 12;
const MAX_FILES: usize = 128;
/// Files that only import or export a name, and do not count among the files of that name.
const MAX_IMPORTING_FILES: usize = 32;
/// Files that the index does not know. On a forge they cost API requests.
const MAX_UNSEARCHED_FILES: usize = 64;
const MAX_IMPORTS: usize = 64;
/// Enough for a signature and a few lines.
const MIN_SHARE_BYTES: usize = 700;

/// The repository as one request searches it.
#[derive(Clone, Copy)]
pub(super) struct Searcher<'c> {
    pub repository: &'c RepositoryIndex,
    pub parsed: &'c Parsed,
}

/// A file that may hold an answer.
pub(super) struct CandidateFile {
    pub file: FileId,
    /// What that file calls the name.
    pub word: String,
    /// An import binds the name to this file's default export.
    pub is_default: bool,
    /// A definition ends the search before the files of a higher rank.
    pub rank: u8,
}

pub(super) enum Question {
    Definition,
    /// With the number of files that hold the name.
    Uses(usize),
}

/// One question about one name, and how far it is answered.
pub(super) struct SymbolQuery {
    pub name: Symbol,
    pub question: Question,
    /// The best first.
    pub candidates: VecDeque<CandidateFile>,
    /// Further excerpts of files that were opened. Each file gets one before any gets a second.
    spare: VecDeque<Excerpt>,
    /// Imports and exports of the name. They come after every other use.
    imports: VecDeque<Excerpt>,
    opened: usize,
}

impl SymbolQuery {
    /// `None` where no file can answer.
    pub fn new(name: Symbol, question: Question, candidates: Vec<CandidateFile>) -> Option<Self> {
        let candidates = VecDeque::from(candidates);
        let (spare, imports) = Default::default();
        (!candidates.is_empty()).then_some(Self {
            name,
            question,
            candidates,
            spare,
            imports,
            opened: 0,
        })
    }
}

impl<'c> Searcher<'c> {
    /// Gives each name its best excerpt before any gets a second, so that none crowds out the others.
    /// It leaves `kept` bytes of the room.
    pub async fn answer(
        self,
        context: &CodeContext<'_>,
        mut queries: Vec<SymbolQuery>,
        selection: &mut Selection<'_>,
        kept: usize,
    ) {
        self.fetch_unsearched(context, &mut queries).await;
        let room = |selection: &Selection<'_>| selection.left().saturating_sub(kept);
        let mut files_left = MAX_FILES;
        for round in 0..MAX_USES {
            let (count, mut taken) = (queries.len(), Vec::new());
            let mut open = Vec::new();
            for (nth, mut query) in queries.into_iter().enumerate() {
                if room(selection) < MIN_SNIPPET_BYTES {
                    return;
                }
                let next = self.next(context, &mut query, selection, &mut files_left).await;
                let Some(excerpt) = next else { continue };
                let share = (room(selection) / (count - nth)).max(MIN_SHARE_BYTES);
                selection.take(&excerpt, share.min(room(selection)));
                taken.push(excerpt);
                let more = query.candidates.len() + query.spare.len() + query.imports.len();
                match query.question {
                    _ if query.name.relation == Relation::Mentioned => continue,
                    Question::Definition if round + 1 == MAX_DEFINITIONS => continue,
                    Question::Uses(files) if round == 0 && more >= MAX_USES => {
                        selection.count(&query.name.word, files);
                    }
                    _ => {}
                }
                open.push(query);
            }
            // A whole definition is worth more than a further one.
            taken.sort_by_cached_key(|excerpt| selection.missing_bytes(excerpt));
            for excerpt in &taken {
                selection.take(excerpt, room(selection) / 2);
            }
            queries = open;
        }
    }

    async fn next(
        self,
        context: &CodeContext<'_>,
        query: &mut SymbolQuery,
        selection: &Selection<'_>,
        files_left: &mut usize,
    ) -> Option<Excerpt> {
        while query.opened < MAX_FILES_OF_A_NAME
            && *files_left > 0
            && let Some(candidate) = query.candidates.pop_front()
        {
            let Some(file) = self.repository.open(context.tree, candidate.file).await else {
                continue;
            };
            let holds_name = find_word(file.text.expose(), &candidate.word).next();
            if holds_name.is_none() && !candidate.is_default && !self.may_pass_on(&file, &candidate)
            {
                continue;
            }
            query.opened += 1;
            *files_left -= usize::from(file.path != query.name.home.path);
            let found = match query.question {
                Question::Definition => self.definitions_in(&file, &candidate, query),
                Question::Uses(_) => self.uses_in(&file, &query.name, selection),
            };
            let mut found = found.into_iter().map(|(lines, focus)| Excerpt {
                file: file.clone(),
                lines,
                focus,
                relation: query.name.relation,
                origin: query.name.origin,
            });
            if let Some(first) = found.next() {
                let is_use = matches!(query.question, Question::Uses(_));
                if is_use && self.is_import_or_export(&file, first.focus) {
                    query.opened -= usize::from(query.imports.len() < MAX_IMPORTING_FILES);
                    query.imports.push_back(first);
                    continue;
                }
                query.spare.extend(found);
                return Some(first);
            }
            // Callers that the change updates must not use up the places of one that it forgot.
            if file.path != query.name.home.path && selection.shows_file(&file) {
                query.opened -= 1;
                *files_left += 1;
            }
        }
        query.spare.pop_front().or_else(|| query.imports.pop_front())
    }

    /// Reads them in one batch, and drops any past the limit.
    async fn fetch_unsearched(self, context: &CodeContext<'_>, queries: &mut [SymbolQuery]) {
        let mut files = HashSet::new();
        let mut paths = Vec::new();
        for query in queries {
            query.candidates.retain(|candidate| {
                let is_searched = self.repository.is_searched(candidate.file);
                if !is_searched
                    && files.len() < MAX_UNSEARCHED_FILES
                    && files.insert(candidate.file)
                {
                    paths.push(self.path(candidate.file).to_owned());
                }
                is_searched || files.contains(&candidate.file)
            });
        }
        if let Some(tree) = context.tree {
            tree.read(&paths).await;
        }
    }

    pub fn path(self, file: FileId) -> &'c str {
        &self.repository.paths[file]
    }

    /// The files that each import of `file` names.
    pub fn imported(self, file: &SourceFile) -> impl Iterator<Item = (&Import, &Vec<FileId>)> {
        let imports = file.imports(self.parsed);
        let resolve =
            || imports.iter().take(MAX_IMPORTS).map(|it| self.resolve(file, it)).collect();
        imports.iter().zip(file.imported.get_or_init(resolve))
    }

    pub fn resolve(self, file: &SourceFile, import: &Import) -> Vec<FileId> {
        self.with_resolver(file, |resolver| resolver.files(import))
    }

    /// The files that `file` sees without an import.
    pub fn implicit(self, file: &SourceFile, class: &str) -> Vec<FileId> {
        self.with_resolver(file, |resolver| resolver.implicit(class))
    }

    fn with_resolver(
        self,
        file: &SourceFile,
        find: impl FnOnce(Resolver<'_, 'c>) -> Vec<&'c str>,
    ) -> Vec<FileId> {
        let paths = self.resolver(file).map(find).unwrap_or_default();
        paths.into_iter().filter_map(|path| self.repository.id(path)).collect()
    }

    /// `None` for a file with no grammar.
    pub fn resolver(self, file: &SourceFile) -> Option<Resolver<'_, 'c>> {
        let RepositoryIndex { paths, go_module, .. } = self.repository;
        Some(Resolver { language: file.language?, from: file.path.expose(), paths, go_module })
    }

    /// Bounds that were guessed are trusted only for a definition of ordinary length.
    pub fn bounded(self, file: &Arc<SourceFile>, lines: &Range<u32>) -> Range<u32> {
        match lines.len() <= MAX_FUNCTION_LINES || file.is_parsed(self.parsed) {
            true => lines.clone(),
            false => lines.start..nearby(lines.start, 30).end,
        }
    }
}
