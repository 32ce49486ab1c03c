//! Comments on lines: one for each finding, however often it is found and however it is worded.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::claim::{Mark, finder, is_unseen};
use super::identity::Kind;
use super::spot::{Code, Found, Place};
use super::{Comment, Dialect, Edit, Identity, InlineComment};
use crate::diff::{FileDiff, LineKind};
use crate::render::finding_comment;
use crate::report::{Entry, Finding, Fix, Mode, Record, Report};
use crate::text::Markdown;

/// Findings that get a comment, and comments that one run edits.
const MAX_INLINE_COMMENTS: usize = 30;
/// The newest comments that are looked for in the code. Each search reads the change.
const MAX_SEARCHED: usize = 200;

/// What the marker of an inline comment stores.
#[derive(Serialize, Deserialize)]
pub(super) struct Posted {
    pub mark: Mark,
    label: Label,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Label {
    Blocking,
    Advice,
    Dismissed,
    Outdated,
    Fixed,
}

pub(super) struct Annotator<'r, 'a> {
    pub identity: &'r Identity,
    pub dialect: Dialect,
    pub code: &'r mut Code<'a>,
    pub record: &'r Record,
}

/// A finding of this run, and whether a comment stands for it.
struct Current<'r> {
    finding: &'r Finding,
    entry: &'r Entry,
    place: Place,
    has_comment: bool,
}

impl Label {
    fn of(entry: &Entry) -> Self {
        match entry {
            Entry { dismissal: Some(_), .. } => Self::Dismissed,
            Entry { blocking: true, .. } => Self::Blocking,
            _ => Self::Advice,
        }
    }

    fn is_open(self) -> bool {
        matches!(self, Self::Blocking | Self::Advice)
    }
}

impl Annotator<'_, '_> {
    pub fn plan(
        &mut self,
        report: &Report,
        comments: &[Comment],
    ) -> (Vec<InlineComment>, Vec<Edit>) {
        let by_id: HashMap<_, _> = report.findings.iter().map(|f| (f.id.as_str(), f)).collect();
        let record = self.record;
        let mut current = Vec::new();
        for entry in record.kept.iter().chain(&record.dismissed) {
            current.extend(by_id.get(entry.id.expose()).map(|finding| Current {
                finding,
                entry,
                place: Place::of(&finding.anchor),
                has_comment: false,
            }));
        }
        let marked = self.identity.marked(Kind::Finding, comments);
        let posted: Vec<_> =
            marked.filter_map(|(c, marker)| Some((c, marker.read::<Posted>()?))).collect();

        let (mut edits, mut strays) = (Vec::new(), Vec::new());
        for (comment, posted) in posted.iter().rev() {
            match current.iter_mut().find(|now| now.finding.id == posted.mark.id) {
                Some(now) if now.has_comment => {}
                Some(now) => edits.extend(self.refresh(comment, posted, now)),
                None => strays.push((comment, posted)),
            }
        }
        for (comment, posted) in strays.into_iter().take(MAX_SEARCHED) {
            edits.extend(self.follow(comment, posted, &mut current));
        }
        edits.truncate(MAX_INLINE_COMMENTS);
        let first = current.iter().take(record.kept.len().min(MAX_INLINE_COMMENTS));
        let new = first.filter(|now| !now.has_comment).filter_map(|now| self.new_comment(now));
        (new.collect(), edits)
    }

    /// For a comment whose id no finding has now.
    fn follow(
        &mut self,
        comment: &Comment,
        posted: &Posted,
        current: &mut [Current<'_>],
    ) -> Option<Edit> {
        let mark = &posted.mark;
        let found = self.code.find(&mark.spot, std::slice::from_ref(&mark.spot.code));
        let mut label = Label::Fixed;
        if let Found::Unchanged(place) | Found::Changed(place) = found {
            let is_same = self.code.is_same_file(&mark.spot, place)
                && (found == Found::Unchanged(place) || self.code.is_same_line(&mark.spot, place));
            let free = current.iter_mut().filter(|now| !now.has_comment && !is_unseen(now.finding));
            let near = free.filter_map(|now| match now.place == place {
                true => (finder(now.finding) == mark.finder).then_some((0, now)),
                false if mark.may_stray_to(now.finding) => {
                    Some((self.code.distance(place, now.place)?, now))
                }
                false => None,
            });
            match near.min_by_key(|(distance, _)| *distance) {
                Some((1.., now))
                    if found == Found::Unchanged(place) && posted.label == Label::of(now.entry) =>
                {
                    now.has_comment = true;
                    return None;
                }
                Some((_, now)) if is_same => return self.refresh(comment, posted, now),
                Some(_) => label = Label::Outdated,
                None => {}
            }
        }
        // A model's silence about code that is still there fixes nothing.
        let meta = &self.record.meta;
        let complete = meta.incomplete.is_empty() && self.record.unreviewed.is_empty();
        let is_over = match found {
            Found::Unsure(_) => false,
            _ if label == Label::Outdated => true,
            _ if mark.finder.starts_with("rule ") => complete,
            Found::Unchanged(_) => false,
            Found::Changed(_) => complete && meta.mode == Mode::Panel,
            Found::Gone => complete,
        };
        let mut note = Markdown::default();
        note.markup(match label {
            Label::Fixed => "✅ **Fixed** as of ",
            _ => "**Outdated:** the finding stands on new code as of ",
        });
        note.code(&meta.head.clone().unwrap_or_default());
        let is_marked = matches!(posted.label, Label::Fixed | Label::Outdated);
        (is_over && !is_marked)
            .then(|| self.close(comment, posted, Posted { mark: mark.clone(), label }, &note))
    }

    /// Keeps the id and the label of a finding's comment true. New wording alone changes nothing.
    fn refresh(
        &mut self,
        comment: &Comment,
        posted: &Posted,
        now: &mut Current<'_>,
    ) -> Option<Edit> {
        now.has_comment = true;
        if is_unseen(now.finding) {
            return None;
        }
        let fresh = self.posted(now);
        let (old, new) = (&posted.mark, &fresh.mark);
        if (posted.label, &old.id, &old.spot.code) == (fresh.label, &new.id, &new.spot.code) {
            return None;
        }
        if let Some(dismissal) = &now.entry.dismissal {
            let mut note = Markdown::default();
            note.markup("**Dismissed** by ")
                .code(&dismissal.by)
                .markup(": ")
                .code(&dismissal.reason);
            return Some(self.close(comment, posted, fresh, &note));
        }
        let body = self.new_comment(now)?.body;
        Some(Edit {
            comment: comment.clone(),
            body,
            resolved: (!posted.label.is_open()).then_some(false),
        })
    }

    /// Puts a note above the comment's text, in place of any earlier note.
    fn close(&self, comment: &Comment, was: &Posted, now: Posted, note: &Markdown) -> Edit {
        let text = comment.text();
        let text = text
            .split_once("\n\n")
            .filter(|_| !was.label.is_open())
            .map_or(text.as_str(), |(_, text)| text);
        let marker = self.identity.marker(Kind::Finding, &now);
        let body = format!("{marker}{}\n\n{text}", note.as_str());
        Edit { comment: comment.clone(), body, resolved: was.label.is_open().then_some(true) }
    }

    fn posted(&mut self, now: &Current<'_>) -> Posted {
        let mark = Mark { vouched: false, ..Mark::new(now.finding, self.code) };
        Posted { mark, label: Label::of(now.entry) }
    }

    fn new_comment(&mut self, now: &Current<'_>) -> Option<InlineComment> {
        let cited = now.place.at?;
        let file = &self.code.diff.files()[now.place.file];
        // A comment's address cannot be masked, so a secret in the name leaves it to the summary.
        if now.entry.file != *file.path() {
            return None;
        }
        let mut text = finding_comment(now.entry);
        let (mut at, mut start_line) = (cited, None);
        if let Some(fix) = &now.entry.fix
            && let Some((last, block)) = suggestion(self.dialect, file, fix)
        {
            text.append(&block);
            at = last;
            let spans = self.dialect == Dialect::GitHub && fix.start_line < fix.end_line;
            start_line = spans.then_some(fix.start_line);
        }
        let line = file.line(at);
        Some(InlineComment {
            path: file.path().clone(),
            old_path: file.renamed_from().unwrap_or(file.path()).clone(),
            old_line: (line.kind != LineKind::Added).then_some(line.old),
            new_line: (line.kind != LineKind::Removed).then_some(line.new),
            start_line,
            body: self.identity.marker(Kind::Finding, &self.posted(now)) + text.as_str(),
        })
    }
}

/// The block, and the position of the last line that it replaces, where its comment must stand.
fn suggestion(dialect: Dialect, file: &FileDiff, fix: &Fix) -> Option<(usize, Markdown)> {
    const GITLAB_REACH: u32 = 100;
    let (first, last) =
        (file.position_of_new(fix.start_line)?, file.position_of_new(fix.end_line)?);
    let above = fix.end_line.checked_sub(fix.start_line).filter(|&above| above <= GITLAB_REACH)?;
    let info = match dialect {
        Dialect::GitHub => "suggestion".to_owned(),
        Dialect::GitLab => format!("suggestion:-{above}+0"),
    };
    let block = Markdown::suggestion(&info, &fix.replacement)?;
    (file.hunk_at(first) == file.hunk_at(last)).then_some((last, block))
}
