//! Runs a search on both sides of a change, and reports what only the new side has.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::time::Instant;

use super::Node;
use crate::diff::{Body, FileDiff, LineKind, Mode, Side};
use crate::report::{Fix, Severity};
use crate::rules::Scan;
use crate::rules::site::{Site, is_added, report_new};
use crate::syntax::{Fragment, Language, Syntax, Unparsed};
use crate::text::{Digest, Untrusted};

/// Each fix costs one more parse of its file.
const MAX_FIXES_IN_FILE: usize = 10;

pub trait Search: Sync {
    /// The rules that `find` could report in this text, by a test that parses nothing.
    fn possible(&self, text: &str) -> impl Iterator<Item = &str>;

    fn may_find(&self, text: &str) -> bool {
        self.possible(text).next().is_some()
    }

    fn find(&self, syntax: &Syntax, deadline: Instant) -> Result<Vec<Found>, Unparsed>;
}

pub struct Found {
    pub rule: String,
    /// The rows of the text that make up the finding, from 0, the most telling first.
    pub rows: Vec<RangeInclusive<usize>>,
    pub identity: String,
    pub summary: String,
    pub at_most: Option<Severity>,
    pub edit: Option<Edit>,
}

pub struct Edit {
    pub bytes: Range<usize>,
    pub text: String,
    pub caution: String,
}

pub fn rows(node: &Node<'_>) -> RangeInclusive<usize> {
    node.start_pos().line()..=node.end_pos().line()
}

/// The same for code that was only moved, or went through a formatter.
pub fn identity<'t>(texts: impl IntoIterator<Item = &'t str>) -> String {
    let tight =
        |text: &str| text.replace(|c: char| c.is_whitespace() || "'\"\\,;()".contains(c), "");
    Digest::default().fields(texts.into_iter().map(tight)).short_hex()
}

/// Bare hunks have no name to go by.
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

pub fn check(scan: &mut Scan<'_>, language: Language, search: &impl Search) {
    let file = scan.file;
    let whole = file.new_text().is_some() && (file.before().is_none() || file.old_text().is_some());
    let reading = Reading { scan, language, search, whole };
    let sides = reading.sites(Side::New).and_then(|after| match after.is_empty() {
        true => Ok((Vec::new(), after)),
        false => Ok((reading.sites(Side::Old)?, after)),
    });
    match sides {
        Ok((before, after)) => report_new(scan, &before, after),
        Err(why) => report_unread(scan, search, why),
    }
}

/// Only the rules that could have fired are owed, so only those need a suppression.
fn report_unread(scan: &mut Scan<'_>, search: &impl Search, why: Unparsed) {
    let hunks = || scan.file.lines().flat_map(|(_, line)| [line.text, "\n"]).collect();
    let text: String = scan.file.new_text().map_or_else(hunks, str::to_owned);
    let owed: BTreeSet<_> = search.possible(&text).filter(|id| !scan.is_suppressed(id)).collect();
    if !owed.is_empty() {
        let owed = Vec::from_iter(owed).join(", ");
        scan.unread(format!(
            "the syntax rules could not read it: {why}; split the file, or suppress {owed} for its path"
        ));
    }
}

struct Reading<'a, S> {
    scan: &'a Scan<'a>,
    language: Language,
    search: &'a S,
    whole: bool,
}

/// A whole file, or one side of a hunk.
struct Passage {
    text: Untrusted,
    /// The text of a hunk as it is parsed.
    mended: Option<String>,
    first_line: u32,
}

impl<S: Search> Reading<'_, S> {
    fn sites(&self, side: Side) -> Result<Vec<Site>, Unparsed> {
        let mut sites = Vec::new();
        let mut fixes_left = if self.scan.wants_fixes() { MAX_FIXES_IN_FILE } else { 0 };
        for passage in self.passages(side) {
            sites.extend(self.scan.parsed.in_turn(passage.text.expose(), |is_large| {
                if is_large {
                    // Checking a fix takes a second tree.
                    fixes_left = 0;
                }
                self.sites_in(&passage, side, &mut fixes_left)
            })?);
        }
        Ok(sites)
    }

    fn sites_in(
        &self,
        passage: &Passage,
        side: Side,
        fixes_left: &mut usize,
    ) -> Result<Vec<Site>, Unparsed> {
        let Scan { file, parsed, .. } = self.scan;
        let mut sites = Vec::new();
        let syntax = match (&passage.mended, side) {
            (None, Side::New) => parsed.file(self.language, &passage.text)?,
            (None, Side::Old) => parsed.scratch(self.language, passage.text.expose())?,
            (Some(mended), _) => parsed.scratch(self.language, mended)?,
        };
        for found in parsed.in_time(|deadline| self.search.find(&syntax, deadline))? {
            let number = |row: usize| passage.first_line.saturating_add(row as u32);
            let mut lines = found.rows.iter().cloned().flatten().map(number);
            let first = lines.clone().next().unwrap_or(passage.first_line);
            let added = lines.find(|&line| side == Side::New && is_added(file, line));
            let mut fix = None;
            if let (Some(edit), Some(_), 1..) = (&found.edit, added, *fixes_left) {
                *fixes_left -= 1;
                fix = self.fix(passage, &syntax, &found.rule, edit);
            }
            let site = Site::new(found.rule, added.unwrap_or(first), found.identity, found.summary);
            sites.push(Site { fix, ..site.at_most(found.at_most) });
        }
        Ok(sites)
    }

    fn passages(&self, side: Side) -> Vec<Passage> {
        let file = self.scan.file;
        if self.whole {
            let version = if side == Side::New { file.after() } else { file.before() };
            let text = version.and_then(|version| version.text.clone());
            let text = text.filter(|text| self.search.may_find(text.expose()));
            return Vec::from_iter(text.map(|text| Passage { text, mended: None, first_line: 1 }));
        }
        let passages = file.hunks().iter().filter_map(|hunk| {
            let fragment = Fragment::new(file, hunk, side);
            let first = file.line(*fragment.positions.first()?);
            let changes = hunk.lines.clone().any(|at| file.line(at).kind != LineKind::Context);
            (changes && self.search.may_find(&fragment.text)).then(|| Passage {
                mended: Some(fragment.mended(self.language)),
                text: fragment.text.into(),
                first_line: if side == Side::New { first.new } else { first.old },
            })
        });
        passages.collect()
    }

    /// `None` unless the edited text parses, and the rule is silent on the edited lines. A hunk
    /// seldom parses cleanly, so there the edit must add no error.
    fn fix(&self, passage: &Passage, syntax: &Syntax, rule: &str, edit: &Edit) -> Option<Fix> {
        let (parsed, text) = (self.scan.parsed, passage.text.expose());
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
        let start_line = passage.first_line.checked_add(first_row as u32)?;
        Some(Fix {
            start_line,
            end_line: start_line
                .checked_add(text[edit.bytes.clone()].matches('\n').count() as u32)?,
            replacement: [head, &edit.text, tail].concat().replace("\r\n", "\n").into(),
            caution: edit.caution.as_str().into(),
        })
    }
}

fn errors(syntax: &Syntax) -> usize {
    match syntax.root().get_inner_node().has_error() {
        true => {
            syntax.root().dfs().filter(|node| node.is_error() || node.is_missing()).count().max(1)
        }
        false => 0,
    }
}
