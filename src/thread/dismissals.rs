//! A dismissal covers one claim, on the code that its writer had been shown. It expires when the
//! cited line changes. When only the code around that line does, a panel votes with the reason.

use std::collections::HashSet;

use super::code::Position;
use super::inputs::StepContext;
use super::locate::{LineMatch, Located, Locations};
use super::saved::FindingRef;
use super::state::{SavedDismissal, SavedFinding, State};
use super::{Command, PostedCommand, Refusal};
use crate::report::{
    Dismissal, DismissedClaim, Finding, Report, ResultList, RevoteKey, RevoteResult,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Validity {
    Holds,
    NeedsVote,
    Expired,
}

impl SavedDismissal {
    pub fn validity(&self, located: &Located) -> Validity {
        match located {
            _ if self.overruled => Validity::Expired,
            Located { is_unchanged: true, .. } => Validity::Holds,
            // The maintainer saw the code without that line, so its return is a change.
            Located { line, .. } if self.finding.location.missing_in.is_some() => {
                if *line == LineMatch::Missing { Validity::NeedsVote } else { Validity::Expired }
            }
            Located { in_own_file: true, line: LineMatch::Same, .. }
            | Located { has_same_definition: true, line: LineMatch::Same, .. } => {
                Validity::NeedsVote
            }
            _ => Validity::Expired,
        }
    }

    pub fn saved_finding<'s>(
        &self,
        state: &'s State,
        locations: &Locations,
    ) -> Option<&'s SavedFinding> {
        let (own, position) = (&self.finding, locations[&self.finding].position);
        let is_it = |it: &&SavedFinding| {
            let is_on_line = position.is_some() && locations[&it.finding].position == position;
            (it.finding.id == own.id || is_on_line)
                && it.finding.origin == own.origin
                && own.has_category(&it.claim.category)
        };
        state.findings.iter().filter(is_it).min_by_key(|it| it.finding.id != own.id)
    }

    /// The reason, for the voters on this claim, unless the dismissal holds whatever they say.
    pub fn note(
        &self,
        saved: &SavedFinding,
        located: &Located,
        by: &Dismissal,
        context: &StepContext<'_>,
    ) -> Option<DismissedClaim> {
        let anchor = saved.anchor(located, context);
        let finding = Finding::from_panel(saved.claim.result(anchor, saved.profile(context)?));
        let is_asked = match self.validity(located) {
            Validity::Holds => !self.is_proven(&finding, context),
            Validity::NeedsVote => true,
            Validity::Expired => false,
        };
        is_asked.then(|| DismissedClaim {
            profile: saved.claim.profile.clone(),
            anchor: finding.anchor,
            positions: located.same_claim_at(),
            category: finding.description.category,
            reason: by.reason.clone(),
        })
    }

    /// Whether the maintainer is known to have meant this finding. Without signed state, only the
    /// id in the command shows that: it is a hash of the lines that were cited, or of their neighbours.
    fn is_proven(&self, finding: &Finding, context: &StepContext<'_>) -> bool {
        self.finding.is_authentic || is_named_by(&self.id, finding, context)
    }
}

/// Ties each new command to the finding that it names, and forgets those whose comment is gone.
/// Gives the dismissals in force, as their index in the state and their writer's words.
pub(super) fn bind<'c>(
    commands: &'c [PostedCommand],
    state: &mut State,
    findings: &[Finding],
    context: &StepContext<'_>,
    refused: &mut Vec<(&'c PostedCommand, Refusal)>,
) -> Vec<(usize, Dismissal)> {
    let posted: HashSet<_> = commands.iter().map(|it| &it.key).collect();
    state.dismissals.retain(|it| posted.contains(&it.command));
    let (mut bound, mut room) = (Vec::new(), None);
    for posted in commands {
        let Ok(Command::Dismiss { id, reason }) = &posted.command else { continue };
        let index = match state.dismissals.iter().position(|it| it.command == posted.key) {
            // Forged state must not point a real command at another finding.
            Some(index) if posted.names_id && state.dismissals[index].id != *id => {
                Err(Refusal::UnknownFinding)
            }
            Some(index) => Ok(index),
            None => named(id, state, findings, context).ok_or(Refusal::UnknownFinding).and_then(
                |finding| {
                    let room = room.get_or_insert_with(|| state.room_for_dismissals());
                    *room = room.checked_sub(1).ok_or(Refusal::NoRoom)?;
                    let command = posted.key.clone();
                    state.dismissals.push(SavedDismissal {
                        command,
                        id: id.clone(),
                        finding,
                        overruled: false,
                    });
                    Ok(state.dismissals.len() - 1)
                },
            ),
        };
        match index {
            Ok(index) => bound.push((index, Dismissal::new(posted.by.clone(), reason.clone()))),
            Err(refusal) => refused.push((posted, refusal)),
        }
    }
    bound
}

/// Sets aside each finding whose dismissal holds, and marks those whose dismissal has expired.
pub(super) fn apply(
    mut bound: Vec<(usize, Dismissal)>,
    state: &mut State,
    locations: &Locations,
    report: &mut Report,
    context: &StepContext<'_>,
) {
    // `locations` knows a dismissal only as it was before this loop.
    let located: Vec<_> = state.dismissals.iter().map(|it| locations[&it.finding]).collect();
    // One that holds spares an older one of the same finding its vote.
    bound.sort_by_key(|&(nth, _)| state.dismissals[nth].validity(&located[nth]) != Validity::Holds);
    for (nth, by) in bound {
        let (dismissal, located) = (&state.dismissals[nth], &located[nth]);
        let Some(index) = covered(&dismissal.finding, located, &report.findings, context) else {
            continue;
        };
        let finding = &report.findings[index];
        let (validity, is_proven) =
            (dismissal.validity(located), dismissal.is_proven(finding, context));
        let by_rule = finding.rule().is_some_and(|hit| hit.blocks);
        let by_panel = finding.panel().is_some_and(|it| it.blocks() && !it.carried);
        let is_in_doubt = validity == Validity::NeedsVote || !is_proven;
        if validity == Validity::Expired || is_in_doubt && (by_rule || by_panel) {
            let was_heard = context.commands_at_start.contains(&dismissal.command);
            state.dismissals[nth].overruled |=
                validity != Validity::Expired && !by_rule && was_heard;
            report.findings[index].expired_dismissal = Some(by);
            continue;
        }
        // No panel may read an excluded file.
        let mut is_confirmed = validity == Validity::Holds || context.is_excluded(located.position);
        if let Some(saved) = state.open_finding(&finding.id).filter(|_| !is_confirmed) {
            let vote = report.revotes.get(&RevoteKey::Dismissal(saved.key.clone()));
            is_confirmed = vote.is_some_and(|vote| vote.failure.is_none());
            let gap = RevoteResult::gap(vote, &saved.path, "a dismissed finding");
            report.gaps.extend((!is_confirmed && finding.dismissal.is_none()).then_some(gap));
        }
        if is_confirmed && let Some(current) = state.current_ref(finding, &context.code) {
            state.dismissals[nth].finding = FindingRef { is_authentic: is_proven, ..current };
        }
        report.findings[index].dismissal.get_or_insert(by);
    }
    let dismissed = report.findings.iter_mut().filter(|it| it.dismissal.is_some());
    dismissed.for_each(|finding| finding.expired_dismissal = None);
}

/// The finding that makes this claim at this place. One that blocks must stand on the very line,
/// since a saved finding keeps its line, and so one beside it is another.
pub(super) fn covered(
    claim: &FindingRef,
    located: &Located,
    findings: &[Finding],
    context: &StepContext<'_>,
) -> Option<usize> {
    let rank = |(index, finding): (usize, &Finding)| {
        let distance = located.distance(&context.code, &finding.anchor);
        let is_exact = finding.rule().is_some() || finding.panel().is_some_and(|it| it.blocks());
        let distance = distance.filter(|&it| it == 0 || !is_exact);
        let rank = if finding.id == claim.id { 0 } else { distance? + 1 };
        (finding.list() != ResultList::Discarded && claim.is_same_claim(finding))
            .then_some((rank, index))
    };
    findings.iter().enumerate().filter_map(rank).min().map(|(_, index)| index)
}

/// The finding with this id as it was last shown, or else as this run has it.
fn named(
    id: &str,
    state: &State,
    findings: &[Finding],
    context: &StepContext<'_>,
) -> Option<FindingRef> {
    state.finding(id).cloned().or_else(|| {
        let beside = || findings.iter().find(|it| is_named_by(id, it, context));
        FindingRef::new(findings.iter().find(|it| it.id == id).or_else(beside)?, &context.code)
    })
}

/// Whether this is the id of the finding, or of a model's same claim a line or two away.
fn is_named_by(id: &str, finding: &Finding, context: &StepContext<'_>) -> bool {
    let Some(Position { file, at }) = Position::of(&finding.anchor) else { return false };
    let reach = if finding.rule().is_some() { 0 } else { Position::NEAR };
    let end = context.code.diff.files()[file].line_count();
    let lines = at.into_iter().flat_map(|at| at.saturating_sub(reach)..end.min(at + reach + 1));
    let anchors = lines.map(|at| context.code.anchor(Position { file, at: Some(at) }, 0));
    anchors.chain([finding.anchor.clone()]).any(|anchor| {
        let there = Finding { anchor, ..finding.clone() };
        there.anchor.id(&there.origin.name()) == id || there.id_with_category() == id
    })
}
