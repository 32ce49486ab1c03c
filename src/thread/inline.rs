//! Comments on lines: one for the findings of a line, however often they are found and however
//! they are worded.

use std::collections::{HashMap, HashSet};

use super::code::Position;
use super::identity::MarkerKind;
use super::inputs::StepContext;
use super::locate::{LineMatch, Located, locate};
use super::saved::{FindingRef, Label, PostedFinding, category_tag};
use super::stored;
use super::{Comment, CommentPlan, Dialect, Edit, Identity, InlineComment};
use crate::diff::{FileDiff, LineKind};
use crate::render::{Resolution, inline_comment, resolved_comment};
use crate::report::{Entry, Finding, Fix, NotBlocking, Record, Report, ReviewMode};
use crate::text::Markdown;

/// Comments that a pull request's findings get, and comments that one run edits.
const MAX_INLINE_COMMENTS: usize = 30;
/// The newest comments that are looked for in the code.
const MAX_SEARCHED: usize = 200;
const MAX_FINDINGS_IN_COMMENT: usize = 8;

pub(super) struct InlinePlanner<'r, 'a> {
    pub identity: &'r Identity,
    pub dialect: Dialect,
    pub context: &'r StepContext<'a>,
    pub record: &'r Record,
    /// The ids of the saved findings that are closed.
    pub closed: HashSet<&'r str>,
}

/// A kept or dismissed finding of this run.
#[derive(Clone, Copy)]
struct Listed<'r> {
    finding: &'r Finding,
    entry: &'r Entry,
}

/// A comment of an earlier run, and the findings that it now stands for.
struct PostedComment<'r> {
    comment: &'r Comment,
    posted: Vec<PostedFinding>,
    listed: Vec<Listed<'r>>,
    is_stale: bool,
}

impl Listed<'_> {
    fn label(&self) -> Label {
        match self.entry {
            Entry { dismissal: Some(_), .. } => Label::Dismissed,
            Entry { blocking: true, .. } => Label::Blocking,
            _ if self.is_rejected() => Label::Rejected,
            _ => Label::Advice,
        }
    }

    fn remarks(&self) -> [bool; 2] {
        [self.entry.dispute.is_some(), self.entry.expired_dismissal.is_some()]
    }

    fn position(&self) -> Option<Position> {
        Position::of(&self.finding.anchor).filter(|position| position.at.is_some())
    }

    fn is_rejected(&self) -> bool {
        self.entry.not_blocking == Some(NotBlocking::RejectedByPanel)
    }
}

impl PostedFinding {
    fn says_the_same_as(&self, listed: &Listed<'_>) -> bool {
        (self.label, self.remarks) == (listed.label(), listed.remarks())
    }

    /// A model names one defect in many ways, so only two CWE numbers are sure to differ.
    fn may_be(&self, finding: &Finding) -> bool {
        let (own, other) = (&self.finding.category, category_tag(&finding.description.category));
        let is_other_cwe =
            |own: &String| [own, &other].iter().all(|it| it.starts_with("cwe-")) && *own != other;
        self.finding.origin == finding.origin.name() && !own.as_ref().is_some_and(is_other_cwe)
    }
}

impl<'r> InlinePlanner<'r, '_> {
    pub fn add_to(&self, plan: &mut CommentPlan, report: &'r Report, comments: &'r [Comment]) {
        let by_id: HashMap<_, _> = report.findings.iter().map(|it| (it.id.as_str(), it)).collect();
        let listed =
            |entry: &'r Entry| Some(Listed { finding: by_id.get(entry.id.expose())?, entry });
        let entries = self.record.kept.iter().chain(&self.record.dismissed);
        let mut free: Vec<_> = entries.filter_map(listed).collect();
        let mut earlier = Vec::new();
        for (comment, marker) in self.identity.marked(MarkerKind::Finding, comments) {
            let posted = stored::posted(&marker).filter(|it| it.len() <= MAX_FINDINGS_IN_COMMENT);
            earlier.extend(posted.map(|posted| PostedComment {
                comment,
                posted,
                listed: Vec::new(),
                is_stale: false,
            }));
        }
        earlier.reverse();
        let resolved = self.assign(&mut earlier, &mut free);

        let updated = earlier.iter().filter(|it| it.is_stale).filter_map(|it| self.update(it));
        plan.edits.extend(updated.chain(resolved).take(MAX_INLINE_COMMENTS));
        let is_open = |it: &&PostedComment<'_>| it.listed.iter().any(|it| it.label().is_open());
        let room = MAX_INLINE_COMMENTS.saturating_sub(earlier.iter().filter(is_open).count());
        free.retain(|it| self.deserves_comment(it));
        while let Some(&first) = free.first().filter(|_| plan.inline.len() < room) {
            let on_line = free.extract_if(.., |it| it.position() == first.position());
            let on_line: Vec<_> = on_line.take(MAX_FINDINGS_IN_COMMENT).collect();
            plan.inline.extend(self.comment(&on_line));
        }
    }

    /// Moves each finding that has a comment out of `free`, and gives the edits that resolve the
    /// comments which are left with none.
    fn assign(&self, earlier: &mut [PostedComment<'r>], free: &mut Vec<Listed<'r>>) -> Vec<Edit> {
        let mut unmatched = Vec::new();
        for (nth, comment) in earlier.iter_mut().enumerate() {
            for posted in &comment.posted {
                if let Some(index) = free.iter().position(|it| it.finding.id == posted.finding.id) {
                    comment.is_stale |= !posted.says_the_same_as(&free[index]);
                    comment.listed.push(free.remove(index));
                } else if nth < MAX_SEARCHED {
                    unmatched.push((nth, posted.clone()));
                }
            }
        }
        let locations = locate(&self.context.code, unmatched.iter().map(|(_, it)| &it.finding));
        let mut resolutions = HashMap::<_, Vec<_>>::new();
        for (nth, posted) in &unmatched {
            let (comment, located) = (&mut earlier[*nth], &locations[&posted.finding]);
            let near = free.iter().enumerate().filter(|(_, it)| posted.may_be(it.finding));
            let near = near.filter_map(|(index, it)| {
                let distance = self.context.code.distance(located.position?, &it.finding.anchor)?;
                (distance == 0 || it.finding.rule().is_none()).then_some((distance, index))
            });
            let is_same_line =
                located.is_unchanged || located.in_own_file && located.line == LineMatch::Same;
            match near.min().filter(|_| is_same_line) {
                Some((distance, index)) => {
                    comment.is_stale |= distance == 0 || !posted.says_the_same_as(&free[index]);
                    comment.listed.push(free.remove(index));
                }
                None => {
                    let resolution = self.resolution(posted, located, free);
                    comment.is_stale |= resolution.is_some();
                    resolutions.entry(*nth).or_default().push(resolution);
                }
            }
        }
        for comment in earlier.iter_mut() {
            let Some(line) = comment.listed.first().and_then(Listed::position) else { continue };
            let belongs =
                |it: &mut Listed<'_>| match self.context.code.distance(line, &it.finding.anchor) {
                    Some(1..) if it.finding.rule().is_some() => false,
                    Some(1..) => comment.posted.iter().any(|posted| posted.may_be(it.finding)),
                    distance => distance.is_some(),
                };
            let joining = free.extract_if(.., |it| belongs(it) && self.deserves_comment(it));
            let before = comment.listed.len();
            comment.listed.extend(joining.take(MAX_FINDINGS_IN_COMMENT - before));
            comment.is_stale |= comment.listed.len() > before;
        }
        let resolve = |(nth, comment): (usize, &PostedComment<'_>)| {
            let all = resolutions.get(&nth).filter(|_| comment.listed.is_empty())?;
            let how = all.iter().copied().collect::<Option<Vec<_>>>()?;
            Some(self.resolve(comment, how.into_iter().min_by_key(|it| *it == Resolution::Fixed)?))
        };
        earlier.iter().enumerate().filter_map(resolve).collect()
    }

    /// For a posted finding that this run does not list. A model's silence about code that is
    /// still there resolves nothing.
    fn resolution(
        &self,
        posted: &PostedFinding,
        located: &Located,
        free: &[Listed<'_>],
    ) -> Option<Resolution> {
        let (meta, finding) = (&self.record.meta, &posted.finding);
        let is_complete = meta.incomplete.is_empty() && self.record.unreviewed.is_empty();
        let has_moved = |it: &Listed<'_>| {
            let is_near =
                located.position.and_then(|at| self.context.code.distance(at, &it.finding.anchor));
            finding.is_same_claim(it.finding)
                && (is_near.is_some() || it.entry.blocking && posted.label == Label::Blocking)
        };
        let is_fixed = match located {
            _ if finding.origin.starts_with("rule ") => is_complete,
            Located { is_unchanged: true, .. } => false,
            Located { position: None, .. } => is_complete,
            _ => is_complete && meta.mode == ReviewMode::Panel,
        };
        match posted.label {
            Label::Fixed | Label::Outdated => None,
            Label::Blocking | Label::Dismissed if self.closed.contains(finding.id.as_str()) => {
                Some(Resolution::Fixed)
            }
            _ if free.iter().any(has_moved) => Some(Resolution::Outdated),
            _ => is_fixed.then_some(Resolution::Fixed),
        }
    }

    fn deserves_comment(&self, listed: &Listed<'_>) -> bool {
        let Listed { entry, finding } = listed;
        let severity = entry.grade.map(|grade| grade.severity).or(entry.shown_severity());
        let is_serious = severity.is_none_or(|it| it >= self.context.settings.inline_at);
        // A comment's address cannot be masked, so a secret in the name leaves it to the summary.
        entry.dismissal.is_none()
            && (entry.blocking || is_serious && !listed.is_rejected())
            && listed.position().is_some()
            && entry.file == *finding.anchor.path()
    }

    fn update(&self, earlier: &PostedComment<'_>) -> Option<Edit> {
        let was_open = earlier.posted.iter().any(|it| it.label.is_open());
        let is_open = earlier.listed.iter().any(|it| it.label().is_open());
        let body = match self.comment(&earlier.listed) {
            Some(new) => new.body,
            None if earlier.listed.is_empty() => return None,
            // Its findings have no line now, so the marker keeps their last one.
            None => {
                let relabelled = earlier.listed.iter().zip(&earlier.posted).map(|(now, was)| {
                    PostedFinding { label: now.label(), remarks: now.remarks(), ..was.clone() }
                });
                let entries: Vec<_> = earlier.listed.iter().map(|it| it.entry).collect();
                self.identity.marker(MarkerKind::Finding, &relabelled.collect::<Vec<_>>())
                    + inline_comment(&entries).as_str()
            }
        };
        Some(Edit {
            comment: earlier.comment.clone(),
            body,
            resolved: (was_open != is_open).then_some(was_open),
        })
    }

    fn resolve(&self, earlier: &PostedComment<'_>, how: Resolution) -> Edit {
        let label = if how == Resolution::Fixed { Label::Fixed } else { Label::Outdated };
        let posted: Vec<_> =
            earlier.posted.iter().map(|it| PostedFinding { label, ..it.clone() }).collect();
        let head = self.record.meta.head.clone().unwrap_or_default();
        let text = resolved_comment(&earlier.comment.text(), how, &head);
        Edit {
            comment: earlier.comment.clone(),
            body: self.identity.marker(MarkerKind::Finding, &posted) + &text,
            resolved: earlier.posted.iter().any(|it| it.label.is_open()).then_some(true),
        }
    }

    /// `None` where the first of these findings stands on no line of the diff.
    fn comment(&self, listed: &[Listed<'_>]) -> Option<InlineComment> {
        let mut listed = listed.to_vec();
        // A reply with no id is about the first.
        listed.sort_by_key(|it| std::cmp::Reverse((it.entry.blocking, it.entry.shown_severity())));
        let position = listed.first()?.position()?;
        let file = &self.context.code.diff.files()[position.file];
        let mut text = inline_comment(&listed.iter().map(|it| it.entry).collect::<Vec<_>>());
        let (mut at, mut start_line) = (position.at?, None);
        let mut fixable = listed.iter().filter(|it| it.label().is_open() && !it.is_rejected());
        if let Some(fix) = fixable.find_map(|it| it.entry.fix.as_ref())
            && let Some((last, block)) = suggestion(self.dialect, file, fix)
        {
            text.append(&block);
            at = last;
            let spans = self.dialect == Dialect::GitHub && fix.start_line < fix.end_line;
            start_line = spans.then_some(fix.start_line);
        }
        let posted = |it: &Listed<'_>| {
            let finding = FindingRef::new(it.finding, &self.context.code)?;
            Some(PostedFinding { finding, label: it.label(), remarks: it.remarks() })
        };
        let posted: Vec<_> = listed.iter().filter_map(posted).collect();
        let line = file.line(at);
        Some(InlineComment {
            path: file.path().clone(),
            old_path: file.renamed_from().unwrap_or(file.path()).clone(),
            old_line: (line.kind != LineKind::Added).then_some(line.old),
            new_line: (line.kind != LineKind::Removed).then_some(line.new),
            start_line,
            body: self.identity.marker(MarkerKind::Finding, &posted) + text.as_str(),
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
