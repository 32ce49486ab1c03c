//! Runs a search on both sides of a change, and reports what only the new side has.

use std::collections::{BTreeSet, HashMap};
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

use super::{SyntaxNode, php};
use crate::diff::{Body, FileDiff, Hunk, LineKind, Mode, Side};
use crate::report::{Fix, Severity};
use crate::rules::Scan;
use crate::rules::occurrence::{Occurrence, is_added, report_new};
use crate::syntax::{Fragment, Language, MAX_PARSE_BYTES, Syntax, Unparsed};
use crate::text::{Digest, Untrusted};

/// Each fix costs one more parse of its file.
const MAX_FIXES_IN_FILE: usize = 10;

pub trait CodeSearch: Sync {
    /// The rules that `find` could report in this text, by a test that parses nothing.
    fn possible(&self, text: &str) -> impl Iterator<Item = &str>;

    fn may_find(&self, text: &str) -> bool {
        self.possible(text).next().is_some()
    }

    fn find(&self, syntax: &Syntax, deadline: Instant) -> Result<Vec<CodeMatch>, Unparsed>;
}

pub struct CodeMatch {
    pub rule: String,
    /// The rows of the text that make up the finding, from 0, the best one to cite first.
    pub rows: Vec<RangeInclusive<usize>>,
    /// The row where it starts, and the byte in that row.
    pub start: (usize, usize),
    pub fingerprint: String,
    pub summary: String,
    pub at_most: Option<Severity>,
    pub edit: Option<SourceEdit>,
    /// The bytes of the function around it, or its own outside a function.
    pub scope: Range<usize>,
}

pub struct SourceEdit {
    pub bytes: Range<usize>,
    pub text: String,
    pub caution: String,
}

pub fn rows(node: &SyntaxNode<'_>) -> RangeInclusive<usize> {
    node.start_pos().line()..=node.end_pos().line()
}

pub fn start(node: &SyntaxNode<'_>) -> (usize, usize) {
    let point = node.get_inner_node().start_position();
    (point.row, point.column)
}

/// A digest that stays the same when code is moved or goes through a formatter.
pub fn fingerprint<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let tight =
        |text: &str| text.replace(|c: char| c.is_whitespace() || "'\"\\,;()".contains(c), "");
    Digest::default().fields(texts.into_iter().map(tight)).short_hex()
}

/// The grammars to try on a file. Bare hunks have no file name, so they get several.
pub fn languages(file: &FileDiff) -> Vec<Language> {
    let is_code =
        file.after().is_some_and(|after| matches!(after.mode, Mode::Regular | Mode::Executable));
    match Language::of(file) {
        _ if !is_code || *file.body() != Body::Text => Vec::new(),
        None if file.path().is_empty() => {
            vec![Language::Python, Language::Tsx, Language::Go, Language::Java]
        }
        language => Vec::from_iter(language),
    }
}

pub fn check(scan: &mut Scan<'_>, language: Language, search: &impl CodeSearch) {
    let file_search = FileSearch::new(scan, language, search);
    let fell_back =
        !file_search.whole && scan.file.new_text().is_some_and(|text| search.may_find(text));
    let sides = file_search.occurrences(Side::New).map(|after| match after.is_empty() {
        true => (Vec::new(), after),
        // Without the old side, everything on the new one is reported.
        false => (file_search.occurrences(Side::Old).unwrap_or_default(), after),
    });
    scan.fell_back_to_hunks |= fell_back;
    match sides {
        Ok((before, after)) => report_new(scan, &before, after),
        Err(why) => report_unread(scan, search, why),
    }
}

pub fn move_keys(
    scan: &Scan<'_>,
    language: Language,
    search: &impl CodeSearch,
    side: Side,
) -> Vec<String> {
    let occurrences = FileSearch::new(scan, language, search).occurrences(side).unwrap_or_default();
    occurrences.into_iter().filter_map(|occurrence| occurrence.move_key).collect()
}

/// Makes the file a gap, unless every rule that could have fired in it is suppressed.
fn report_unread(scan: &mut Scan<'_>, search: &impl CodeSearch, why: Unparsed) {
    let hunks = || scan.file.lines().flat_map(|(_, line)| [line.text, "\n"]).collect();
    let text: String = scan.file.new_text().map_or_else(hunks, str::to_owned);
    let missed: BTreeSet<_> = search.possible(&text).filter(|id| !scan.is_suppressed(id)).collect();
    if !missed.is_empty() {
        let missed = Vec::from_iter(missed).join(", ");
        scan.unread(format!(
            "the syntax rules could not read it: {why}; split the file, or suppress {missed} for its path"
        ));
    }
}

struct FileSearch<'a, S> {
    scan: &'a Scan<'a>,
    language: Language,
    search: &'a S,
    whole: bool,
}

impl<'a, S> FileSearch<'a, S> {
    /// Reads the whole file where both sides are at hand and small enough, and else the hunks.
    fn new(scan: &'a Scan<'a>, language: Language, search: &'a S) -> Self {
        let mut versions = [scan.file.before(), scan.file.after()].into_iter().flatten();
        let whole = versions
            .all(|it| it.text.as_ref().is_some_and(|text| text.expose().len() <= MAX_PARSE_BYTES));
        Self { scan, language, search, whole }
    }
}

/// A whole file, or one side of a hunk.
struct CodeChunk {
    text: Untrusted,
    /// The text as it is parsed, where that differs. Every byte keeps its offset.
    repaired: Option<String>,
    first_line: u32,
}

impl<S: CodeSearch> FileSearch<'_, S> {
    fn occurrences(&self, side: Side) -> Result<Vec<Occurrence>, Unparsed> {
        let mut occurrences = Vec::new();
        let mut fixes_left = if self.scan.wants_fixes() { MAX_FIXES_IN_FILE } else { 0 };
        for chunk in self.chunks(side) {
            occurrences.extend(self.scan.parsed.in_turn(chunk.text.expose(), |is_large| {
                if is_large {
                    // Checking a fix takes a second tree.
                    fixes_left = 0;
                }
                self.sites_in(&chunk, side, &mut fixes_left)
            })?);
        }
        Ok(occurrences)
    }

    fn sites_in(
        &self,
        chunk: &CodeChunk,
        side: Side,
        fixes_left: &mut usize,
    ) -> Result<Vec<Occurrence>, Unparsed> {
        let Scan { file, parsed, .. } = self.scan;
        let mut occurrences = Vec::new();
        let syntax = match (&chunk.repaired, side) {
            (None, Side::New) => parsed.file(self.language, &chunk.text)?,
            (None, Side::Old) => parsed.scratch(self.language, chunk.text.expose())?,
            (Some(repaired), _) => parsed.scratch(self.language, repaired)?,
        };
        let mut scopes = HashMap::new();
        for found in parsed.in_time(|deadline| self.search.find(&syntax, deadline))? {
            let number = |row: usize| chunk.first_line.saturating_add(row as u32);
            let mut lines = found.rows.iter().cloned().flatten().map(number);
            let first = lines.clone().next().unwrap_or(chunk.first_line);
            let added = lines.find(|&line| side == Side::New && is_added(file, line));
            let mut fix = None;
            if let (Some(edit), Some(_), 1..) = (&found.edit, added, *fixes_left) {
                *fixes_left -= 1;
                fix = self.fix(chunk, &syntax, &found.rule, edit);
            }
            let scope = scopes
                .entry(found.scope.clone())
                .or_insert_with(|| fingerprint(syntax.source().get(found.scope)));
            let move_key = Some(format!("{} {} {scope}", found.rule, found.fingerprint));
            let (line, (row, column)) = (added.unwrap_or(first), found.start);
            let focus = if number(row) == line { column } else { 0 };
            let occurrence = Occurrence::new(found.rule, line, found.fingerprint, found.summary);
            occurrences.push(Occurrence {
                focus,
                fix,
                move_key,
                ..occurrence.at_most(found.at_most)
            });
        }
        Ok(occurrences)
    }

    fn chunks(&self, side: Side) -> Vec<CodeChunk> {
        let file = self.scan.file;
        let without_html = |text: &str| {
            (self.language == Language::Php).then(|| php::without_html(text)).flatten()
        };
        if self.whole {
            let version = if side == Side::New { file.after() } else { file.before() };
            let text = version.and_then(|version| version.text.clone());
            let text = text.filter(|text| self.search.may_find(text.expose()));
            return Vec::from_iter(text.map(|text| CodeChunk {
                repaired: without_html(text.expose()),
                text,
                first_line: 1,
            }));
        }
        let hunks = file.hunks().iter().flat_map(|hunk| parsable_pieces(file, hunk));
        let chunks = hunks.filter_map(|hunk| {
            let fragment = Fragment::new(file, &hunk, side);
            let first = file.line(*fragment.positions.first()?);
            let changes = hunk.lines.clone().any(|at| file.line(at).kind != LineKind::Context);
            (changes && self.search.may_find(&fragment.text)).then(|| CodeChunk {
                repaired: without_html(&fragment.text)
                    .or_else(|| Some(fragment.mended(self.language))),
                text: fragment.text.into(),
                first_line: if side == Side::New { first.new } else { first.old },
            })
        });
        chunks.collect()
    }

    /// `None` unless the edited text parses, and the rule is silent on the edited lines. A hunk
    /// seldom parses cleanly, so there the edit must add no error.
    fn fix(
        &self,
        chunk: &CodeChunk,
        syntax: &Syntax,
        rule: &str,
        edit: &SourceEdit,
    ) -> Option<Fix> {
        let (parsed, text) = (self.scan.parsed, chunk.text.expose());
        let (above, below) = (text.get(..edit.bytes.start)?, text.get(edit.bytes.end..)?);
        let read = syntax.source();
        let fixed =
            [read.get(..edit.bytes.start)?, &edit.text, read.get(edit.bytes.end..)?].concat();
        let fixed = parsed.scratch(self.language, &fixed).ok()?;
        let allowed = if self.whole { 0 } else { errors(syntax) };
        let first_row = above.matches('\n').count();
        let edited = first_row..=first_row + edit.text.matches('\n').count();
        let remaining = parsed.in_time(|deadline| self.search.find(&fixed, deadline)).ok()?;
        let still_fires = remaining.iter().filter(|found| found.rule == rule).any(|found| {
            found
                .rows
                .iter()
                .any(|rows| rows.start() <= edited.end() && edited.start() <= rows.end())
        });
        if still_fires || errors(&fixed) > allowed {
            return None;
        }
        let head = above.rsplit('\n').next().unwrap_or_default();
        let tail = below.lines().next().unwrap_or_default();
        let start_line = chunk.first_line.checked_add(first_row as u32)?;
        Some(Fix {
            start_line,
            end_line: start_line
                .checked_add(text[edit.bytes.clone()].matches('\n').count() as u32)?,
            replacement: [head, &edit.text, tail].concat().replace("\r\n", "\n").into(),
            caution: edit.caution.as_str().into(),
        })
    }
}

/// The hunk, or if it is too large to parse, its runs of changed lines. In a minified file one
/// unchanged line can be that large.
fn parsable_pieces(file: &FileDiff, hunk: &Hunk) -> Vec<Hunk> {
    if hunk.lines.clone().map(|at| file.line(at).text.len() + 1).sum::<usize>() <= MAX_PARSE_BYTES {
        return vec![hunk.clone()];
    }
    // A last line that only gains its line end is removed and added again.
    let repeats = |at: usize| {
        at > hunk.lines.start && {
            let [old, new] = [at - 1, at].map(|at| file.line(at));
            (old.kind, new.kind, old.text) == (LineKind::Removed, LineKind::Added, new.text)
        }
    };
    let is_changed = |&at: &usize| {
        let is_repeated = repeats(at) || at + 1 < hunk.lines.end && repeats(at + 1);
        file.line(at).kind != LineKind::Context && !is_repeated
    };
    let positions = Vec::from_iter(hunk.lines.clone().filter(is_changed));
    let runs = positions.chunk_by(|&a, &b| a + 1 == b);
    runs.map(|run| Hunk { lines: run[0]..run[0] + run.len() }).collect()
}

fn errors(syntax: &Syntax) -> usize {
    match syntax.root().get_inner_node().has_error() {
        true => {
            syntax.root().dfs().filter(|node| node.is_error() || node.is_missing()).count().max(1)
        }
        false => 0,
    }
}
