//! From the votes on each claim to its one finding. Failed votes that could matter become a gap.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::profile::Profile;
use super::queue::{CandidateId, CandidateSource, ClaimState, QueuedClaim};
use super::voter::VoteResults;
use crate::report::{
    Candidate, Confidence, Dismissal, Finding, FindingOrigin, GapReason, Grade, Ledger,
    PanelResult, RevoteResult, Tally, Verdict, Vote,
};
use crate::text::Untrusted;

/// A profile's findings, and its results on the rules' findings by their index.
#[derive(Default)]
pub struct Counted {
    pub findings: Vec<Finding>,
    pub on_rule_findings: Vec<(usize, PanelResult)>,
}

/// The counted votes on one candidate.
pub(super) struct VotedCandidate {
    result: PanelResult,
    /// The limit that a failed vote ran into, if any did.
    limit: Option<(GapReason, Untrusted)>,
}

impl VotedCandidate {
    pub fn new(profile: &Profile, candidate: Candidate, votes: VoteResults) -> Self {
        let result = PanelResult {
            profile: profile.id.as_str().into(),
            gate: profile.gate(),
            verdict: verdict(profile, &candidate, &votes.votes),
            votes: votes.votes,
            candidate,
            shown: votes.shown,
            carried: false,
        };
        Self { result, limit: votes.limit }
    }

    /// Whether the votes make its claim block, or where it cannot, keep it.
    pub fn settles_claim(&self) -> bool {
        let result = &self.result;
        result.blocks() || result.gate.is_none() && result.verdict != Verdict::Discarded
    }
}

pub(super) fn count(
    profile: &Profile,
    claims: Vec<QueuedClaim>,
    mut votes: HashMap<CandidateId, VotedCandidate>,
    ledger: &mut Ledger<'_>,
) -> Counted {
    let mut counted = Counted::default();
    for QueuedClaim { number, mut candidates, state, .. } in claims {
        let rule_finding = candidates.iter().find_map(|(_, source)| match source {
            CandidateSource::Rule(index) => Some(*index),
            _ => None,
        });
        if !matches!(state, ClaimState::Admitted(_)) {
            let finding = unvoted(profile, candidates.swap_remove(0).0);
            counted.findings.extend(Some(finding).filter(|_| rule_finding.is_none()));
            continue;
        }
        let voted = (0..candidates.len())
            .map(|nth| votes.remove(&(number, nth)).expect("every admitted candidate is voted on"));
        let result = strictest(profile, voted, rule_finding.is_some(), ledger);
        match rule_finding {
            Some(index) => counted.on_rule_findings.push((index, result)),
            None => counted.findings.push(Finding::from_panel(result)),
        }
    }
    counted.findings.sort_by_key(|finding| Reverse(finding.panel().map(PanelResult::strictness)));
    let mut ids = HashSet::new();
    for finding in &mut counted.findings {
        if !ids.insert(finding.id.clone()) {
            finding.id = finding.id_with_category();
        }
    }
    counted
}

fn unvoted(profile: &Profile, candidate: Candidate) -> Finding {
    let Candidate { anchor, description, severity, .. } = candidate;
    let suppression = profile.suppression(description.category.expose(), anchor.path().expose());
    let origin = FindingOrigin::Unvoted { profile: profile.id.as_str().into(), severity };
    Finding {
        dismissal: suppression.map(|it| Dismissal::by_config(&it.reason)),
        ..Finding::new(anchor, description, origin)
    }
}

/// The result that stands for a claim which was voted on in one or more forms.
fn strictest(
    profile: &Profile,
    voted: impl Iterator<Item = VotedCandidate>,
    is_rule_finding: bool,
    ledger: &mut Ledger<'_>,
) -> PanelResult {
    let (mut results, mut failure, mut limit) = (Vec::new(), None, None);
    for VotedCandidate { result, limit: met } in voted {
        if failed_votes_matter(profile, &result) {
            failure = failure.or_else(|| result.votes.iter().find_map(|vote| vote.error.clone()));
            limit = limit.or(met);
        }
        results.push(result);
    }
    // Of equals `max_by_key` takes the last, and the first is the one that was read as written.
    let result = results.into_iter().rev().max_by_key(PanelResult::strictness);
    let result = result.expect("a claim has a candidate");
    let is_final =
        result.blocks() || !profile.gating && result.verdict == Verdict::Kept(Confidence::High);
    if let Some(error) = failure.filter(|_| !is_final) {
        let file = Some(result.candidate.anchor.file());
        match limit {
            Some((reason, detail)) => ledger.gap(file, reason, detail),
            // The list of unreviewed findings says it already.
            None if result.verdict == Verdict::Unreviewed && !is_rule_finding => {}
            None => ledger.gap(file, GapReason::VoteFailed, error),
        }
    }
    result
}

pub(super) fn count_revote(
    profile: &Profile,
    candidate: Candidate,
    votes: VoteResults,
) -> RevoteResult {
    let VotedCandidate { result, limit } = VotedCandidate::new(profile, candidate, votes);
    let error = result.votes.iter().find_map(|vote| vote.error.clone());
    let failure = limit.or(error.map(|error| (GapReason::VoteFailed, error)));
    let is_open = !result.blocks() && !result.closes_finding();
    RevoteResult { failure: failure.filter(|_| is_open), result }
}

/// The policy is written for the full panel. One vote in its place gives `medium` at most.
fn verdict(profile: &Profile, candidate: &Candidate, votes: &[Vote]) -> Verdict {
    let is_reduced = profile.lenses.len() > 1 || !profile.gets_full_panel(candidate.severity);
    match votes {
        [only] if is_reduced => match only.keep {
            Some(true) => Verdict::Kept(Confidence::Medium),
            Some(false) => Verdict::Discarded,
            None => Verdict::Unreviewed,
        },
        _ => Tally::of(votes).verdict(profile.policy),
    }
}

/// Whether the failed votes, had they kept the claim at the strictest grade, would have made it
/// block. Where it cannot block, or is not kept, whether they would have raised its confidence.
fn failed_votes_matter(profile: &Profile, result: &PanelResult) -> bool {
    if result.votes.iter().all(|vote| vote.keep.is_some()) {
        return false;
    }
    let mut worst = result.clone();
    for vote in worst.votes.iter_mut().filter(|vote| vote.keep.is_none()) {
        (vote.keep, vote.grade) = (Some(true), Some(Grade::STRICTEST));
    }
    worst.verdict = verdict(profile, &worst.candidate, &worst.votes);
    let is_settled = profile.gating && matches!(result.verdict, Verdict::Kept(_));
    worst.blocks() != result.blocks() || !is_settled && worst.verdict != result.verdict
}
