//! One review of a pull request. [`PendingReview::new`] says what the review can skip and must
//! vote on again. [`step`] then takes the saved state, the review's report and the commands, and
//! gives the findings and the new state.

use std::collections::{HashMap, HashSet};

use super::action::Action;
use super::carry::Carry;
use super::code::CodeIndex;
use super::dismissals::{self, Validity};
use super::findings;
use super::inline::InlinePlanner;
use super::inputs::{Head, PullSnapshot, StepContext};
use super::locate::locate;
use super::saved::{FindingRef, SavedClaim};
use super::state::{FindingState, ShownFinding, State, add_new};
use super::{Access, Command, Comment, CommentPlan, Identity, PostedCommand, Refusal};
use super::{commands, disputes, replies, stored};
use crate::report::{
    Acceptance, Earlier, Finding, Gap, GapReason, Outcome, Record, Report, ResultList, ReviewMode,
    RevoteKey, TokensCharged,
};
use crate::review::{Change, Reviewer};
use crate::text::Untrusted;

/// Findings whose code is remembered in case a command names them.
const MAX_SHOWN: usize = 50;
/// Refusals that a report explains.
const MAX_REFUSALS: usize = 5;
const OVERFLOWED: &str = "this pull request has had more blocking findings than quorum can remember, so an earlier one may still be open";
const REPLACED: &str =
    "This commit is no longer the head of its branch, so its findings were not posted.";
const HEAD_UNKNOWN: &str = "The branch's head could not be read again, so no findings were posted.";
const ADVISORY: &str = "Quorum runs in advisory mode, so its job passes all the same.";
const QUEUED: &str = "This is a merge queue's commit. Its pull request has met the panel already, so the rules ran alone, with that pull request's dismissals and accept.";

/// A review that knows the pull request's earlier ones, and has yet to be decided.
pub struct PendingReview<'a> {
    context: StepContext<'a>,
    identity: &'a Identity,
    state: State,
    notice: Option<&'static str>,
    carry: Carry<'a>,
    earlier: Earlier,
}

impl<'a> PendingReview<'a> {
    pub fn new(
        reviewer: &'a Reviewer,
        change: &'a Change,
        identity: &'a Identity,
        comments: &[Comment],
        access: &Access,
    ) -> Self {
        let is_partial = change.gaps.iter().any(|gap| {
            let is_unread =
                matches!(gap.reason, GapReason::RequestTooLarge | GapReason::FileUnreadable);
            is_unread && gap.file.is_none()
        });
        let (mut state, notice) = stored::state_of_job(identity, comments);
        let commands = commands(comments, access);
        let context = StepContext {
            code: CodeIndex::new(change),
            settings: reviewer.settings(),
            is_partial,
            commands_at_start: commands.iter().map(|it| it.key.clone()).collect(),
        };
        let mut carry = match identity.has_key() {
            true => Carry::new(reviewer, change, &state, &context.code),
            false => Carry::default(),
        };
        let mut earlier = votes_due(state.clone(), &commands, &context);
        let full_reviews = commands.iter().filter(|it| it.command == Ok(Command::Review));
        let done = state.full_reviews.len();
        state.full_reviews.extend(full_reviews.map(|it| it.key.clone()));
        if state.full_reviews.len() > done {
            state.charged = TokensCharged::default();
            carry.is_full_review = true;
        }
        earlier.carried = carry.carried();
        earlier.charged = Some(state.charged);
        Self { context, identity, state, notice, carry, earlier }
    }

    /// What to hand to [`Reviewer::report`].
    pub fn earlier(&self) -> &Earlier {
        &self.earlier
    }

    /// The result, and what to write. Another run may have saved state while this one reviewed.
    pub fn decide(
        self,
        mut report: Report,
        pull: &PullSnapshot<'_>,
        advisory: bool,
    ) -> (Record, CommentPlan) {
        let Self { context, identity, state: before, notice, carry, .. } = self;
        let mut state = stored::state_of_job(identity, pull.comments).0;
        if !state.full_reviews.is_superset(&before.full_reviews) {
            state.charged = TokensCharged::default();
        }
        state.merge(before);
        report.pull_request = Some(identity.number());
        let stale = match pull.head {
            Head::Current => None,
            Head::Replaced => Some(REPLACED),
            Head::Unknown => Some(HEAD_UNKNOWN),
        };
        report.notices.extend(stale.into_iter().chain(notice).map(Untrusted::from));
        let commands = commands(pull.comments, pull.access);

        let (report, state) = step(state, report, &commands, &carry, pull.head, &context);

        let mut record = report.record();
        if advisory && record.outcome != Outcome::Pass {
            record.meta.notices.insert(0, ADVISORY.into());
        }
        let mut plan = CommentPlan::for_summary(identity, &state, &record, pull);
        if pull.head == Head::Current {
            let closed = state.findings.iter().filter(|it| it.state.is_closed());
            let closed = closed.map(|it| it.finding.id.as_str()).collect();
            let planner = InlinePlanner {
                identity,
                dialect: pull.dialect,
                context: &context,
                record: &record,
                closed,
            };
            planner.add_to(&mut plan, &report, pull.comments);
        }
        plan.help = replies::help(&commands, pull.comments);
        (record, plan)
    }

    /// For a merge queue's commit: applies the commands alone. `accept` names `pull_head`.
    pub fn decide_queued(
        self,
        mut report: Report,
        comments: &[Comment],
        access: &Access,
        pull_head: &str,
    ) -> Record {
        let Self { context, mut state, .. } = self;
        let (commands, mut refused) = (commands(comments, access), Vec::new());
        let bound =
            dismissals::bind(&commands, &mut state, &report.findings, &context, &mut refused);
        let locations = locate(&context.code, refs(&state, &[]));
        dismissals::apply(bound, &mut state, &locations, &mut report, &context);
        report.notices.push(QUEUED.into());
        accept_and_explain(&commands, pull_head, refused, &mut report);
        report.record()
    }
}

/// The votes that saved findings, dismissals and disputes need from this review.
fn votes_due(mut state: State, commands: &[PostedCommand], context: &StepContext<'_>) -> Earlier {
    let bound = dismissals::bind(commands, &mut state, &[], context, &mut Vec::new());
    let locations = locate(&context.code, refs(&state, commands));
    let (mut earlier, mut dismissed) = (Earlier::default(), HashMap::new());
    for (nth, by) in bound {
        let dismissal = &state.dismissals[nth];
        let located = &locations[&dismissal.finding];
        let validity = dismissal.validity(located);
        if let Some(saved) =
            dismissal.saved_finding(&state, &locations).filter(|_| validity != Validity::Expired)
        {
            earlier.dismissed.extend(dismissal.note(saved, located, &by, context));
            *dismissed.entry(&saved.key).or_insert(false) |= validity == Validity::Holds;
        }
    }
    for saved in &state.findings {
        let located = &locations[&saved.finding];
        let is_closed = matches!(saved.state, FindingState::Closed { .. });
        let key = match (saved.action(located, &state, context), dismissed.get(&saved.key)) {
            _ if context.is_excluded(located.position) => continue,
            (Action::Vote, dismissed) if dismissed.is_none() || is_closed => {
                RevoteKey::Finding(saved.key.clone())
            }
            (Action::Vote | Action::Hold | Action::OutOfVotes, Some(false)) => {
                RevoteKey::Dismissal(saved.key.clone())
            }
            _ => continue,
        };
        earlier.revotes.push(saved.revote(key, located, &state, context));
    }
    let open = disputes::open(commands, &state, &locations, &mut Vec::new());
    earlier.revotes.extend(open.iter().filter_map(|it| it.revote(&state, &locations, context)));
    earlier
}

/// Decides which findings stand, and what the next run remembers.
fn step(
    mut state: State,
    mut report: Report,
    commands: &[PostedCommand],
    carry: &Carry<'_>,
    head: Head,
    context: &StepContext<'_>,
) -> (Report, State) {
    if report.mode == ReviewMode::Panel {
        carry.restore(&mut report, &context.code);
        let earlier =
            std::mem::replace(&mut state.reviewed, carry.reviewed(&report, &context.code));
        if head != Head::Current {
            add_new(&mut state.reviewed, earlier, |it| it.key.clone());
        }
        state.flags = carry.flags(&report);
    }
    if context.settings.max_pull_request_tokens.is_some() {
        state.charged += report.charged;
    }

    // A command is about what was on show before this run, so that is kept under its old id.
    let saved =
        state.findings.iter().map(|it| ShownFinding { finding: it.finding.clone(), claim: None });
    add_new(&mut state.shown, saved.collect(), |it| it.finding.id.clone());
    let mut locations = locate(&context.code, refs(&state, commands));
    findings::update(&mut state, &locations, &mut report, head, context);
    if state.overflowed {
        report.gaps.push(Gap::new(GapReason::FindingsCapped, None, OVERFLOWED));
    }

    let mut refused = Vec::new();
    let bound = dismissals::bind(commands, &mut state, &report.findings, context, &mut refused);
    let mut unlocated = refs(&state, commands);
    unlocated.retain(|it| !locations.contains_key(*it));
    locations.extend(locate(&context.code, unlocated));
    let open = disputes::open(commands, &state, &locations, &mut refused);
    disputes::apply(open, &mut state, &locations, &mut report, context);
    dismissals::apply(bound, &mut state, &locations, &mut report, context);
    let commit = report.head.clone().unwrap_or_default();
    accept_and_explain(commands, commit.expose(), refused, &mut report);

    if head == Head::Current {
        let now = shown(&state, &report, context);
        let earlier = std::mem::replace(&mut state.shown, now);
        let earlier = earlier.into_iter().map(|it| ShownFinding { claim: None, ..it });
        add_new(&mut state.shown, earlier.collect(), |it| it.finding.id.clone());
    }
    state.shown.truncate(MAX_SHOWN);
    (report, state.packed())
}

/// Every location that a step looks for.
fn refs<'s>(state: &'s State, commands: &[PostedCommand]) -> Vec<&'s FindingRef> {
    let disputed = commands.iter().filter_map(|posted| match &posted.command {
        Ok(Command::Dispute { id, .. }) => state.finding(id),
        _ => None,
    });
    let mut refs: Vec<_> = disputed.collect();
    refs.extend(state.findings.iter().map(|it| &it.finding));
    refs.extend(state.dismissals.iter().map(|it| &it.finding));
    refs.extend(state.disputes.iter().map(|it| &it.finding));
    refs
}

fn shown(state: &State, report: &Report, context: &StepContext<'_>) -> Vec<ShownFinding> {
    let mut findings: Vec<_> =
        report.findings.iter().filter(|it| it.list() != ResultList::Discarded).collect();
    findings.sort_by_key(|it| {
        (
            !it.blocks(),
            it.list() == ResultList::Minor,
            it.anchor.file(),
            it.anchor.position(),
            &it.id,
        )
    });
    let shown = |finding: &Finding| {
        let is_saved = state.open_finding(&finding.id).is_some();
        let claim = SavedClaim { votes: Vec::new(), ..SavedClaim::new(finding, &report.redactor) };
        Some(ShownFinding {
            finding: state.current_ref(finding, &context.code)?,
            claim: (!is_saved).then_some(claim),
        })
    };
    findings.into_iter().take(MAX_SHOWN).filter_map(shown).collect()
}

/// Applies `accept`, and explains the latest refusals while the review does not pass.
fn accept_and_explain<'c>(
    commands: &'c [PostedCommand],
    head: &str,
    mut refused: Vec<(&'c PostedCommand, Refusal)>,
    report: &mut Report,
) {
    for posted in commands {
        match &posted.command {
            Ok(Command::Accept { head: named, reason }) if named.eq_ignore_ascii_case(head) => {
                report.accepted =
                    Some(Acceptance::new(posted.by.clone(), head.into(), reason.clone()));
            }
            Ok(Command::Accept { .. }) if !report.gaps.is_empty() => {
                refused.push((posted, Refusal::OtherCommit))
            }
            Ok(_) => {}
            Err(refusal) => refused.push((posted, *refusal)),
        }
    }
    let unreviewed = report.findings.iter().any(|it| it.list() == ResultList::Unreviewed);
    let incomplete = report.accepted.is_none() && (unreviewed || !report.gaps.is_empty());
    if !incomplete && !report.findings.iter().any(Finding::blocks) {
        return;
    }
    refused.sort_by_key(|(posted, _)| std::cmp::Reverse(posted.comment));
    let mut said = HashSet::new();
    refused.retain(|(posted, refusal)| said.insert((&posted.by, refusal.why())));
    for (posted, refusal) in refused.into_iter().take(MAX_REFUSALS) {
        let (by, why) = (posted.by.expose(), refusal.why());
        report.notices.push(format!("A command from {by} was refused: {why}.").into());
    }
}
