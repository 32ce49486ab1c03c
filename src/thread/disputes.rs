//! `/quorum dispute`: once for each finding, a panel answers an argument. That changes no verdict.

use super::dismissals::covered;
use super::inputs::StepContext;
use super::locate::{LineMatch, Locations};
use super::saved::{FindingRef, shortened};
use super::state::{SavedDispute, State};
use super::{Command, PostedCommand, Refusal};
use crate::report::{Dispute, Report, Revote, RevoteKey, RevoteReason, Tally};
use crate::text::Untrusted;

const ANSWER_CHARS: usize = 500;
const UNANSWERED: &str = "A dispute has no answer yet, because its vote failed, no model is set, or no model may read that file.";

/// A dispute that has no answer yet.
pub(super) struct OpenDispute<'c> {
    posted: &'c PostedCommand,
    argument: &'c Untrusted,
    finding: FindingRef,
}

pub(super) fn open<'c>(
    commands: &'c [PostedCommand],
    state: &State,
    locations: &Locations,
    refused: &mut Vec<(&'c PostedCommand, Refusal)>,
) -> Vec<OpenDispute<'c>> {
    let mut open = Vec::<OpenDispute<'_>>::new();
    for posted in commands {
        let Ok(Command::Dispute { id, reason }) = &posted.command else { continue };
        if state.disputes.iter().any(|it| it.command == posted.key) {
            continue;
        }
        let Some(finding) = state.finding(id) else {
            refused.push((posted, Refusal::UnknownFinding));
            continue;
        };
        let is_same = |other: &FindingRef| {
            let is_same_claim =
                (&other.origin, &other.category) == (&finding.origin, &finding.category);
            other.id == finding.id
                || is_same_claim && locations[other].position == locations[finding].position
        };
        let answered = state.disputes.iter().map(|it| &it.finding);
        if answered.chain(open.iter().map(|it| &it.finding)).any(is_same) {
            refused.push((posted, Refusal::AlreadyDisputed));
        } else {
            open.push(OpenDispute { posted, argument: reason, finding: finding.clone() });
        }
    }
    open
}

impl OpenDispute<'_> {
    /// `None` where the finding's claim or its code is not at hand for a model.
    pub fn revote(
        &self,
        state: &State,
        locations: &Locations,
        context: &StepContext<'_>,
    ) -> Option<Revote> {
        let (id, located) = (&self.finding.id, locations[&self.finding]);
        let saved = state.findings.iter().find(|it| it.finding.id == *id).map(|it| &it.claim);
        let claim =
            saved.or_else(|| state.shown.iter().find(|it| it.finding.id == *id)?.claim.as_ref())?;
        // A rule's finding that no panel judged goes to the profile that judges rules' hits.
        let profiles = context.settings.profiles.iter();
        let profile =
            profiles.min_by_key(|it| (it.id != claim.profile.expose(), !it.judges_rule_hits()))?;
        let position = located.position.filter(|_| located.line != LineMatch::Missing)?;
        (!context.is_excluded(Some(position))).then(|| Revote {
            key: RevoteKey::Dispute(id.clone()),
            profile: profile.id.as_str().into(),
            claim: claim.candidate(context.code.anchor(position, located.focus)),
            reason: RevoteReason::Dispute(self.argument.clone()),
        })
    }
}

/// Saves the new answers, and shows each answer on its finding while that code is unchanged.
pub(super) fn apply(
    open: Vec<OpenDispute<'_>>,
    state: &mut State,
    locations: &Locations,
    report: &mut Report,
    context: &StepContext<'_>,
) {
    for OpenDispute { posted, finding, .. } in open {
        let vote = report.revotes.get(&RevoteKey::Dispute(finding.id.clone()));
        let Some(votes) = vote.filter(|it| it.failure.is_none()).map(|it| &it.result.votes) else {
            let stands =
                covered(&finding, &locations[&finding], &report.findings, context).is_some();
            if stands && !report.notices.contains(&UNANSWERED.into()) {
                report.notices.push(UNANSWERED.into());
            }
            continue;
        };
        let Tally { keep, reject, .. } = Tally::of(votes);
        let of_majority = votes.iter().find(|vote| vote.keep == Some(keep >= reject));
        let answer = of_majority.map_or("", |vote| vote.reasoning.expose());
        let dispute = Dispute {
            by: posted.by.clone(),
            kept_votes: keep,
            total_votes: votes.len(),
            answer: shortened(&report.redactor.mask(answer), ANSWER_CHARS),
        };
        state.disputes.push(SavedDispute { command: posted.key.clone(), finding, dispute });
    }
    for SavedDispute { finding, dispute, .. } in &state.disputes {
        let located = &locations[finding];
        if let Some(index) =
            covered(finding, located, &report.findings, context).filter(|_| located.is_unchanged)
        {
            report.findings[index].dispute = Some(dispute.clone());
        }
    }
}
