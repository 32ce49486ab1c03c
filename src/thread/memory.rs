//! One run's use of the state: recall it, fold it into the report, and plan what to write.

use super::blockers::{Court, Retried};
use super::carry::Keys;
use super::claim::{Mark, is_unseen};
use super::identity::Kind;
use super::inline::Annotator;
use super::spot::Code;
use super::state::{State, add_new};
use super::{Comment, Dialect, Edit, Identity, MAX_COMMENT_CHARS, Plan, Ruling, dismissals};
use crate::diff::{Body, Diff, FileDiff};
use crate::discussion::Discussion;
use crate::panel::Profile;
use crate::render;
use crate::report::{Digests, Earlier, GapReason, Mode, Record, Report, ResultList};
use crate::text::Redactor;

/// Findings whose code is remembered in case a maintainer dismisses them.
const MAX_SHOWN: usize = 30;
/// Left free in the summary, for a line that the forge adds.
const FORGE_CHARS: usize = 100;
const WAITING: &str = "**Quorum:** waiting for the review of the latest commit.\n";
const RETRY: &str = "\n\nAfter a command, retry the job: a note starts no pipeline.\n";
const MERGED: &str = "<!-- quorum:merged -->\n**Quorum:** the summary is in an earlier comment.\n";

/// The change under review, and what it is reviewed with.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub diff: &'a Diff,
    pub discussion: &'a Discussion,
    pub profiles: &'a [Profile],
    pub digests: &'a Digests,
    pub redactor: &'a Redactor,
}

/// Whether the reviewed commit is still the pull request's head.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    Current,
    /// Or not known to be current. Its state is saved, and none of its findings is posted.
    Replaced,
}

pub struct Memory<'a> {
    subject: Subject<'a>,
    identity: &'a Identity,
    code: Code<'a>,
    keys: Keys<'a>,
    state: State,
    trouble: Option<&'static str>,
    retried: Retried,
}

impl<'a> Memory<'a> {
    pub fn recall(subject: Subject<'a>, identity: &'a Identity, comments: &[Comment]) -> Self {
        let (state, trouble) = State::read(identity, comments);
        let keys = if identity.has_key() { Keys::new(&subject) } else { Keys::default() };
        Self {
            subject,
            identity,
            code: Code::new(subject.diff),
            keys,
            state,
            trouble,
            retried: Retried::new(),
        }
    }

    /// The files that need no review, and the claims that need a new vote.
    pub fn earlier(&mut self) -> Earlier {
        let Subject { profiles, redactor, .. } = self.subject;
        let mut court = Court { code: &mut self.code, profiles, redactor, partial: false };
        let (claims, retried) = court.revotes(&self.state);
        self.retried = retried;
        Earlier { carried: self.keys.carried(&self.state), claims }
    }

    /// Adds open and carried findings to the report of a review that was given [`Self::earlier`],
    /// then applies the commands. `comments` are read anew, since another run may have saved state.
    pub fn fold(
        &mut self,
        report: &mut Report,
        comments: &[Comment],
        rulings: &[Ruling],
        head: Head,
    ) {
        let Subject { profiles, diff, .. } = self.subject;
        let redactor = &report.redactor.clone();
        report.pull_request = Some(self.identity.number());
        report.notices.extend(self.trouble.map(Into::into));
        let mut state = State::read(self.identity, comments).0;
        if report.mode == Mode::Panel {
            self.keys.restore(&self.state, &self.code, report);
        }
        // The panel's own answers decide what is complete, before an open finding replaces one.
        let mut reviewed = self.keys.reviewed(&self.state, report, redactor);
        state.absorb(std::mem::take(&mut self.state));
        // A command is tied to what was on show before this run.
        let before = state.blockers.iter().map(|blocker| blocker.mark.clone()).collect();
        add_new(&mut state.shown, before, |mark| mark.id.clone());

        let partial = is_partial(diff, report);
        Court { code: &mut self.code, profiles, redactor, partial }.settle(
            &mut state,
            &self.retried,
            report,
        );
        let commit = report.head.clone().unwrap_or_default();
        dismissals::apply(rulings, commit.expose(), &mut state, &mut self.code, report);

        if report.mode == Mode::Panel {
            if head == Head::Replaced {
                reviewed.absorb_reviews(state.reviewed, state.notes);
            }
            (state.reviewed, state.notes, state.flags) =
                (reviewed.reviewed, reviewed.notes, reviewed.flags);
        }
        if head == Head::Current {
            let earlier = std::mem::replace(&mut state.shown, self.shown(report));
            add_new(&mut state.shown, earlier, |mark| mark.id.clone());
        }
        state.shown.truncate(MAX_SHOWN);
        self.state = state.packed();
    }

    /// Applies the commands alone, to a merge queue's commit. `accept` names the pull request's head.
    pub fn fold_queued(mut self, report: &mut Report, rulings: &[Ruling], pull_head: &str) {
        dismissals::apply(rulings, pull_head, &mut self.state, &mut self.code, report);
    }

    /// What to write after [`Self::fold`]. `record` is that of `report`.
    pub fn plan(
        &mut self,
        report: &Report,
        record: &Record,
        comments: &[Comment],
        dialect: Dialect,
        head: Head,
    ) -> Plan {
        let summaries = self.identity.summaries(comments);
        let summary = summaries.first().copied();
        let marker = self.identity.marker(Kind::Summary, &self.state);
        let room = MAX_COMMENT_CHARS.saturating_sub(marker.len() + FORGE_CHARS);
        let mut plan = Plan { summary_comment: summary.cloned(), ..Plan::default() };
        let text = match head {
            Head::Current => {
                let mut annotator =
                    Annotator { identity: self.identity, dialect, code: &mut self.code, record };
                (plan.inline, plan.edits) = annotator.plan(report, comments);
                let text = render::markdown(record, room).finish();
                let needs_retry = dialect == Dialect::GitLab && text.contains("/quorum ");
                if needs_retry { text + RETRY } else { text }
            }
            Head::Replaced if summary.is_none() && self.state == State::default() => return plan,
            Head::Replaced => summary
                .map(Comment::text)
                .filter(|text| text.len() <= room)
                .unwrap_or(WAITING.into()),
        };
        let body = marker + &text;
        let is_there =
            summary.is_some_and(|summary| summary.body.expose().trim_end() == body.trim_end());
        plan.summary = (!is_there).then_some(body);
        let merged = |&comment: &&Comment| Edit {
            comment: comment.clone(),
            body: MERGED.into(),
            resolved: None,
        };
        plan.edits.extend(summaries.iter().skip(1).map(merged));
        plan
    }

    fn shown(&mut self, report: &Report) -> Vec<Mark> {
        let mut findings: Vec<_> = report.findings.iter().collect();
        findings.retain(|finding| finding.list() != ResultList::Discarded);
        findings
            .sort_by_key(|finding| (!finding.blocks(), finding.list() != ResultList::Unreviewed));
        let seen = findings.into_iter().filter(|finding| !is_unseen(finding));
        seen.take(MAX_SHOWN).map(|finding| Mark::new(finding, &mut self.code)).collect()
    }
}

/// Whether the source left out some of the change, which `accept` could then wave through.
fn is_partial(diff: &Diff, report: &Report) -> bool {
    let unread = |file: &FileDiff| matches!(file.body(), Body::Unreadable(_) | Body::TooLarge(_));
    diff.files().iter().any(unread)
        || report.gaps.iter().any(|gap| {
            let of_source =
                matches!(gap.reason, GapReason::RequestTooLarge | GapReason::FileUnreadable);
            of_source && gap.profile.is_none() && gap.file.is_none()
        })
}
