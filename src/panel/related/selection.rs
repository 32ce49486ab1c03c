//! Lines picked from whole files, each at most once, until the room is used.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use super::Related;
use crate::diff::{FileDiff, Mode, is_refused};
use crate::syntax::{Language, Outline, Parsed, blank_text};
use crate::text::Untrusted;

/// The most that one request takes, whatever `relatedCodeBytes` says.
const MAX_BYTES: usize = 200_000;
/// The number and spaces that a line is shown with.
const LINE_OVERHEAD: usize = 7;

/// Consecutive lines of a file after the change.
#[derive(Clone)]
pub struct Snippet {
    pub path: Untrusted,
    pub first_line: u32,
    pub text: String,
}

/// A whole file that related code may come from.
#[derive(Clone)]
pub(super) struct Source {
    pub path: Untrusted,
    pub text: Untrusted,
}

impl Source {
    /// A change to a credential file does not open the rest of it, and neither does a rename.
    pub fn changed(file: &FileDiff) -> Option<Self> {
        let after =
            file.after().filter(|after| matches!(after.mode, Mode::Regular | Mode::Executable))?;
        let mut paths = [file.path()].into_iter().chain(file.renamed_from());
        let refused = paths.any(|path| is_refused(path.expose()));
        Some(Self { path: after.path.clone(), text: after.text.clone().filter(|_| !refused)? })
    }

    pub fn language(&self) -> Option<Language> {
        Language::detect(self.path.expose(), self.text.expose())
    }

    pub fn outline(&self, parsed: &Parsed) -> Option<Arc<Outline>> {
        parsed.outline(self.language()?, &self.text).ok()
    }
}

pub(super) struct Selection<'a> {
    related: &'a Related<'a>,
    without_comments: bool,
    left: usize,
    files: HashMap<Untrusted, Lines>,
    snippets: Vec<Snippet>,
}

struct Lines {
    text: Untrusted,
    /// Line `n` is the bytes from `ends[n - 1]` to `ends[n]`.
    ends: Vec<usize>,
    /// By line number. There is no line 0.
    free: Vec<bool>,
}

impl Lines {
    fn new(text: Untrusted) -> Self {
        let ends = text.expose().split_inclusive('\n').scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        let ends: Vec<_> = [0].into_iter().chain(ends).collect();
        Self { free: (0..ends.len()).map(|line| line > 0).collect(), ends, text }
    }

    fn clamp(&self, lines: Range<u32>) -> Range<usize> {
        let end = (lines.end as usize).min(self.ends.len());
        (lines.start as usize).max(1).min(end)..end
    }

    fn cost(&self, line: usize) -> usize {
        if self.free[line] { self.ends[line] - self.ends[line - 1] + LINE_OVERHEAD } else { 0 }
    }
}

impl<'a> Selection<'a> {
    pub fn new(related: &'a Related<'a>, bytes: usize, without_comments: bool) -> Self {
        let left = bytes.min(MAX_BYTES);
        Self { related, without_comments, left, files: HashMap::new(), snippets: Vec::new() }
    }

    pub fn leave_out(&mut self, source: &Source, shown: impl Iterator<Item = u32>) {
        let file = self.file(source);
        for line in shown {
            if let Some(free) = file.free.get_mut(line as usize) {
                *free = false;
            }
        }
    }

    pub fn fits_in_half(&mut self, source: &Source, lines: Range<u32>) -> bool {
        let mut room = Some(self.left / 2);
        let file = self.file(source);
        file.clamp(lines).all(|line| {
            room = room.and_then(|room| room.checked_sub(file.cost(line)));
            room.is_some()
        })
    }

    pub fn take(&mut self, source: &Source, lines: Range<u32>) {
        self.take_around(source, lines.clone(), lines.start, usize::MAX);
    }

    /// As many of `lines` as fit in `bytes`: the first, which names them, then those nearest `focus`.
    pub fn take_around(&mut self, source: &Source, lines: Range<u32>, focus: u32, bytes: usize) {
        let header = source.path.expose().len() + LINE_OVERHEAD;
        let mut room = bytes.min(self.left).saturating_sub(header);
        let file = self.file(source);
        let lines = file.clamp(lines);
        if lines.is_empty() {
            return;
        }
        let focus = (focus as usize).clamp(lines.start, lines.end - 1);
        let outward =
            (0..lines.len()).flat_map(|step| [focus.checked_sub(step), Some(focus + step)]);
        let mut picked = Vec::new();
        for line in
            [lines.start].into_iter().chain(outward.flatten().filter(|line| lines.contains(line)))
        {
            let Some(rest) = room.checked_sub(file.cost(line)) else { break };
            room = rest;
            if std::mem::take(&mut file.free[line]) {
                picked.push(line);
            }
        }
        picked.sort_unstable();
        let runs = picked.chunk_by(|line, next| line + 1 == *next).map(|run| {
            let text = &file.text.expose()[file.ends[run[0] - 1]..file.ends[run[run.len() - 1]]];
            (run[0] as u32, text.to_owned(), text.len() + run.len() * LINE_OVERHEAD)
        });
        for (first_line, text, cost) in runs.collect::<Vec<_>>() {
            self.left = self.left.saturating_sub(cost);
            self.push(Snippet { path: source.path.clone(), first_line, text }, header);
        }
    }

    pub fn finish(mut self) -> Vec<Snippet> {
        self.snippets.retain(|snippet| !snippet.text.trim().is_empty());
        self.snippets
    }

    fn push(&mut self, snippet: Snippet, header: usize) {
        let continues = |last: &&mut Snippet| {
            let next = last.first_line as usize + last.text.lines().count();
            last.path == snippet.path && next == snippet.first_line as usize
        };
        match self.snippets.last_mut().filter(continues) {
            Some(last) => last.text += &snippet.text,
            None => {
                self.left = self.left.saturating_sub(header);
                self.snippets.push(snippet);
            }
        }
    }

    fn file(&mut self, source: &Source) -> &mut Lines {
        self.files.entry(source.path.clone()).or_insert_with(|| {
            let Related { parsed, flagged, .. } = self.related;
            Lines::new(match self.without_comments || flagged.contains(&source.path) {
                true => blank_text(parsed, source.path.expose(), &source.text).into(),
                false => source.text.clone(),
            })
        })
    }
}
