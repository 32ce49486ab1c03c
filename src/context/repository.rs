//! The files of the head commit that may be shown, and the index of their words. A changed file
//! always comes from the diff, and every other from the tree.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};

use futures_util::{StreamExt, stream};
use rayon::prelude::*;
use tokio::time::Instant;

use super::CodeContext;
use super::index::{FileId, SEGMENT_FILES, Segment, WordIndex};
use super::source::SourceFile;
use crate::diff::{Body, GuardedTree, kind};
use crate::syntax::MAX_PARSE_BYTES;

const MAX_SEARCHED_BYTES: usize = 1 << 30;
/// 120 MB.
const MAX_INDEX_ENTRIES: usize = 24_000_000;
/// One batch is read while two are indexed.
const BATCHES_AT_ONCE: usize = 3;

pub(super) struct RepositoryIndex {
    /// Sorted. None is refused or excluded.
    pub paths: Vec<String>,
    pub index: WordIndex,
    /// The name in the root's `go.mod`, or empty.
    pub go_module: String,
    is_searched: Vec<bool>,
    is_all_searched: bool,
    opened: Mutex<HashMap<FileId, Arc<SourceFile>>>,
}

impl RepositoryIndex {
    pub async fn index(context: &CodeContext<'_>) -> Self {
        let CodeContext { diff, tree, exclude, .. } = context;
        // `None` closes a path. In a series, the last section of a path holds its final text.
        let mut changed: HashMap<&str, Option<Arc<SourceFile>>> = HashMap::new();
        for (index, file) in diff.files().iter().enumerate() {
            let source = context.changed(index);
            // A file that only moved has no text in the diff, so it comes from the tree.
            if source.is_none() || *file.body() != Body::NoContent {
                let is_usable = |source: &&Arc<SourceFile>| {
                    (1..=MAX_PARSE_BYTES).contains(&source.text.expose().len())
                };
                changed.insert(file.path().expose(), source.filter(is_usable).cloned());
            }
        }
        let mut paths = match tree {
            Some(tree) => tree.paths().await,
            None => Vec::new(),
        };
        paths.retain(|path| !changed.contains_key(path.as_str()));
        let changed: Vec<_> = changed.into_values().flatten().collect();
        paths.extend(changed.iter().map(|source| source.path.expose().to_owned()));
        paths.retain(|path| !kind::is_excluded(exclude, path));
        paths.sort_unstable();
        paths.dedup();

        let mut repository = Self {
            is_searched: vec![false; paths.len()],
            is_all_searched: false,
            paths,
            index: WordIndex::default(),
            go_module: String::new(),
            opened: Mutex::default(),
        };
        repository.index_changed(changed);
        if let Some(tree) = tree.filter(|_| repository.is_searched.contains(&false)) {
            repository.index_unchanged(tree).await;
        }
        repository.is_all_searched = !repository.is_searched.contains(&false);
        repository.go_module = repository.read_go_module(*tree).await.unwrap_or_default();
        repository
    }

    async fn read_go_module(&self, tree: Option<&GuardedTree>) -> Option<String> {
        // On a forge, a file that was not searched costs an API request.
        let file = self.open(tree, self.id("go.mod").filter(|&it| self.is_searched[it])?).await?;
        let name = file.text.expose().lines().find_map(|line| line.strip_prefix("module "))?;
        Some(name.split_whitespace().next()?.trim_matches('"').to_owned())
    }

    pub fn id(&self, path: &str) -> Option<FileId> {
        self.paths.binary_search_by(|other| other.as_str().cmp(path)).ok()
    }

    /// Whether the index knows the file's words.
    pub fn is_searched(&self, file: FileId) -> bool {
        self.is_searched[file]
    }

    pub fn is_all_searched(&self) -> bool {
        self.is_all_searched
    }

    pub async fn open(&self, tree: Option<&GuardedTree>, file: FileId) -> Option<Arc<SourceFile>> {
        let opened = || self.opened.lock().unwrap_or_else(PoisonError::into_inner);
        let known = opened().get(&file).cloned();
        if known.is_some() {
            return known;
        }
        let text = tree?.read(&self.paths[file..=file]).await.pop()??;
        let source = || Arc::new(SourceFile::new(self.paths[file].as_str().into(), text));
        Some(opened().entry(file).or_insert_with(source).clone())
    }

    fn index_changed(&mut self, changed: Vec<Arc<SourceFile>>) {
        let with_id = |source: Arc<SourceFile>| Some((self.id(source.path.expose())?, source));
        let changed: Vec<_> = changed.into_iter().filter_map(with_id).collect();
        let segment = |files: &[(FileId, Arc<SourceFile>)]| {
            Segment::new(files.iter().map(|(id, source)| (*id, source.text.expose())))
        };
        // Enough segments to share the work, and few to search.
        let size = changed.len().div_ceil(4).clamp(1, SEGMENT_FILES);
        let segments: Vec<_> = changed.par_chunks(size).map(segment).collect();
        segments.into_iter().for_each(|segment| self.index.push(segment));
        changed.iter().for_each(|&(id, _)| self.is_searched[id] = true);
        self.opened = Mutex::new(changed.into_iter().collect());
    }

    async fn index_unchanged(&mut self, tree: &GuardedTree) {
        let Some(searchable) = tree.searchable_paths().await else { return };
        let searchable: HashSet<_> = searchable.iter().filter_map(|path| self.id(path)).collect();
        let unchanged = (0..self.paths.len()).filter(|&file| !self.is_searched[file]);
        let (mut files, left_out): (Vec<_>, Vec<_>) =
            unchanged.partition(|file| searchable.contains(file));
        if let Some(&first) = left_out.first() {
            let (count, first) = (left_out.len(), &self.paths[first]);
            tree.note_unread(&format!(
                "the repository's archive left out or altered {count} of its files, starting with \
                 {first}, and those are read only where an import names them"
            ));
        }
        // Past a limit, it is the depths of a dependency folder that go unsearched.
        files.sort_by_cached_key(|&file| super::paths::is_peripheral(&self.paths[file]));

        let deadline = Instant::now() + tree.time_limit();
        let batches: Vec<_> = files
            .chunks(SEGMENT_FILES)
            .map(|batch| index_batch(tree, &self.paths, batch))
            .collect();
        let mut batches = stream::iter(batches).buffered(BATCHES_AT_ONCE);
        let (mut bytes, mut entries, mut done) = (0, 0, 0);
        while let Some(Some((segment, batch_bytes))) = batches.next().await {
            (bytes, entries) = (bytes + batch_bytes, entries + segment.entries());
            done = files.len().min(done + SEGMENT_FILES);
            self.index.push(segment);
            let is_past = bytes > MAX_SEARCHED_BYTES || entries > MAX_INDEX_ENTRIES;
            if done < files.len() && (is_past || Instant::now() > deadline) {
                let all = files.len();
                tree.note_unread(&format!("the search stopped after {done} of {all} files"));
                break;
            }
        }
        files[..done].iter().for_each(|&file| self.is_searched[file] = true);
    }
}

/// The segment, and the bytes that were read for it.
async fn index_batch(
    tree: &GuardedTree,
    paths: &[String],
    files: &[FileId],
) -> Option<(Segment, usize)> {
    let paths: Vec<_> = files.iter().map(|&file| paths[file].clone()).collect();
    let texts = files.iter().copied().zip(tree.read_uncached(&paths).await?);
    let texts: Vec<_> = texts.filter_map(|(file, bytes)| Some((file, bytes?))).collect();
    let index = move || {
        let decoded = texts.iter().map(|(file, bytes)| match std::str::from_utf8(bytes) {
            Ok(text) => (*file, text.into()),
            Err(_) => (*file, String::from_utf8_lossy(bytes)),
        });
        (Segment::new(decoded), texts.iter().map(|(_, bytes)| bytes.len()).sum())
    };
    tokio::task::spawn_blocking(index).await.ok()
}
