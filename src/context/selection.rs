//! Lines picked from whole files, each at most once, until the room is used.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use super::source::{NumberedText, SourceFile};
use super::{ChangedLine, CodeContext, RelatedCode, Snippet};
use crate::diff::FileIndex;
use crate::model::token_bound;
use crate::text::Untrusted;

/// The most that one request takes, whatever `relatedCodeBytes` says.
const MAX_BYTES: usize = 200_000;
/// The number and spaces that a line is shown with.
const LINE_OVERHEAD: usize = 7;
/// The words that a count is shown with.
const COUNT_OVERHEAD: usize = 80;

/// Why lines are shown. A request has them in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Relation {
    Enclosing,
    AskedFor,
    UseOfEdited,
    Called,
    /// Named on an added line, and not called there.
    Mentioned,
    Caller,
    Import,
}

/// Lines that belong together, such as one definition.
#[derive(Clone)]
pub(super) struct Excerpt {
    pub file: Arc<SourceFile>,
    pub lines: Range<u32>,
    /// Where not all lines fit, those nearest to this one are taken.
    pub focus: u32,
    pub relation: Relation,
    pub origin: ChangedLine,
}

pub(super) struct Selection<'c> {
    context: &'c CodeContext<'c>,
    without_comments: bool,
    left: usize,
    /// In the order of their first use.
    files: Vec<TakenLines>,
    places: HashMap<Untrusted, usize>,
    picks: Vec<Pick>,
    counts: Vec<(String, usize)>,
    sources: BTreeSet<(FileIndex, Untrusted)>,
}

struct TakenLines {
    file: Arc<SourceFile>,
    /// By line number. The request shows these, in the diff or as related code.
    is_taken: Vec<bool>,
}

struct Pick {
    relation: Relation,
    /// The place in [`Selection::files`].
    file: usize,
    line: u32,
    origin: ChangedLine,
}

impl<'c> Selection<'c> {
    pub fn new(context: &'c CodeContext<'c>, bytes: usize, without_comments: bool) -> Self {
        let (files, places, picks, counts, sources) = Default::default();
        let left = bytes.min(MAX_BYTES);
        Self { context, without_comments, left, files, places, picks, counts, sources }
    }

    pub fn left(&self) -> usize {
        self.left
    }

    /// Marks lines that the request shows anyway.
    pub fn leave_out(&mut self, file: &Arc<SourceFile>, shown: impl Iterator<Item = u32>) {
        let place = self.place(file);
        for line in shown {
            if let Some(is_taken) = self.files[place].is_taken.get_mut(line as usize) {
                *is_taken = true;
            }
        }
    }

    pub fn shows_file(&self, file: &SourceFile) -> bool {
        self.places.contains_key(&file.path)
    }

    pub fn has(&self, file: &SourceFile, line: u32) -> bool {
        self.missing(file, line..line.saturating_add(1)).next().is_none()
    }

    /// Those of `lines` that the file has and the request does not show yet.
    fn missing(&self, file: &SourceFile, lines: Range<u32>) -> impl Iterator<Item = u32> {
        let taken = self.places.get(&file.path).map_or(&[][..], |&at| &self.files[at].is_taken);
        file.lines().clamp(lines).filter(move |&line| taken.get(line as usize) != Some(&true))
    }

    /// About the bytes that the rest of an excerpt takes. It masks nothing, so it is cheap.
    pub fn missing_bytes(&self, excerpt: &Excerpt) -> usize {
        let text = excerpt.file.lines();
        self.missing(&excerpt.file, excerpt.lines.clone()).map(|line| cost(text, line)).sum()
    }

    /// Takes as much as fits in `bytes`: the focus, the first line, then outward from the focus.
    pub fn take(&mut self, excerpt: &Excerpt, bytes: usize) {
        self.pick(excerpt, bytes);
        let is_other = *self.context.diff.files()[excerpt.origin.file].path() != excerpt.file.path;
        // Also where the lines were shown already, in the diff or for another changed file's sake.
        if is_other && self.has(&excerpt.file, excerpt.focus) {
            self.sources.insert((excerpt.origin.file, excerpt.file.path.clone()));
        }
    }

    fn pick(&mut self, excerpt: &Excerpt, bytes: usize) {
        let Excerpt { file, relation, origin, .. } = excerpt;
        let header = token_bound(file.path.expose()) + LINE_OVERHEAD;
        let mut room = bytes.min(self.left).saturating_sub(header);
        let lines = file.lines().clamp(excerpt.lines.clone());
        if room == 0 || self.missing(file, lines.clone()).next().is_none() {
            return;
        }
        let (text, place) = (self.text(file), self.place(file));
        let is_taken = &mut self.files[place].is_taken;
        let focus = excerpt.focus.clamp(lines.start, lines.end - 1);
        let outward =
            (1..lines.len() as u32).flat_map(|step| [focus.checked_sub(step), Some(focus + step)]);
        let outward = outward.flatten().filter(|line| lines.contains(line));
        let mut picked = Vec::new();
        for line in [focus, lines.start].into_iter().chain(outward) {
            if !is_taken[line as usize] {
                let Some(rest) = room.checked_sub(cost(text, line)) else { break };
                (room, is_taken[line as usize]) = (rest, true);
                picked.push(line);
            }
        }
        picked.sort_unstable();
        let headers = picked.chunk_by(|line, next| line + 1 == *next).count() * header;
        let used = headers + picked.iter().map(|&line| cost(text, line)).sum::<usize>();
        self.left = self.left.saturating_sub(used);
        let pick = |line| Pick { relation: *relation, file: place, line, origin: *origin };
        self.picks.extend(picked.into_iter().map(pick));
    }

    /// Says in how many files a name stands, of which only some uses are shown.
    pub fn count(&mut self, name: &str, files: usize) {
        if let Some(left) = self.left.checked_sub(token_bound(name) + COUNT_OVERHEAD) {
            self.left = left;
            self.counts.push((name.to_owned(), files));
        }
    }

    pub fn finish(mut self) -> RelatedCode {
        self.picks.sort_by_key(|pick| (pick.relation, pick.file, pick.line));
        let runs = self.picks.chunk_by(|a, b| a.file == b.file && a.line + 1 == b.line);
        let snippet = |run: &[Pick]| {
            let (first, file) = (&run[0], &self.files[run[0].file].file);
            let text = self.text(file).text_of(first.line..first.line + run.len() as u32);
            (!text.trim().is_empty()).then(|| Snippet {
                path: file.path.clone(),
                first_line: first.line,
                text: text.to_owned(),
                origin: first.origin,
            })
        };
        let snippets = runs.filter_map(snippet).collect();
        RelatedCode { snippets, counts: self.counts, sources: self.sources }
    }

    fn text<'f>(&self, file: &'f SourceFile) -> &'f NumberedText {
        self.context.masked(file, self.without_comments)
    }

    fn place(&mut self, file: &Arc<SourceFile>) -> usize {
        let place = *self.places.entry(file.path.clone()).or_insert(self.files.len());
        if place == self.files.len() {
            self.files.push(TakenLines { file: file.clone(), is_taken: Vec::new() });
        }
        // A series can hold two versions of one path.
        let lines = file.lines().clamp(0..u32::MAX).end as usize;
        let is_taken = &mut self.files[place].is_taken;
        is_taken.resize(lines.max(is_taken.len()), false);
        place
    }
}

fn cost(text: &NumberedText, line: u32) -> usize {
    token_bound(text.line(line)) + LINE_OVERHEAD
}
