//! Decides which candidates get votes, how many, and in what order.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use super::profile::Profile;
use crate::diff::FileIndex;
use crate::report::{Candidate, Severity, category_key};

/// Of each severity, this many candidates past `maxFindings` are still listed. More are counted.
const MAX_UNVOTED: usize = 200;

/// Other wordings of a claim that are kept in reserve, with and without comments together.
const MAX_RESERVE: usize = 4;

/// A claim is one category at one place.
type ClaimKey = (FileIndex, Option<usize>, String);

/// The number of a claim, and of a candidate within it.
pub(super) type CandidateId = (usize, usize);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CandidateSource {
    Finder,
    /// The rule finding at this index.
    Rule(usize),
}

/// One claim. It has several candidates where it is also voted on without comments, or in other words.
pub(super) struct QueuedClaim {
    pub number: usize,
    pub candidates: Vec<(Candidate, CandidateSource)>,
    /// The highest that any of its candidates was given. `None` is above all.
    severity: Option<Severity>,
    pub state: ClaimState,
    /// How many of its candidates have gone to the voters.
    started: usize,
    /// Its other wordings. They may be other problems, so they get votes unless the first settles it.
    reserve: Vec<(Candidate, CandidateSource)>,
    is_unsettled: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ClaimState {
    Waiting,
    /// The profile's first lenses vote, this many of them.
    Admitted(usize),
    Suppressed,
}

/// One candidate for the voters.
pub(super) struct VoteJob {
    pub id: CandidateId,
    pub candidate: Candidate,
    pub voters: usize,
}

pub(super) struct CandidateQueue<'a> {
    profile: &'a Profile,
    max_findings: usize,
    admitted: usize,
    claims: Vec<QueuedClaim>,
    index: HashMap<ClaimKey, usize>,
    /// For each severity and for suppressed claims, how many came.
    counts: BTreeMap<(Option<Severity>, bool), usize>,
    /// Claims above `low` that got no place.
    capped: usize,
    /// Claims that need no vote, and that are too many to list.
    unlisted: usize,
}

/// What is left when all parts are read and all votes are in.
pub(super) struct QueueResult {
    pub claims: Vec<QueuedClaim>,
    pub capped: usize,
    pub unlisted: usize,
}

impl<'a> CandidateQueue<'a> {
    pub fn new(profile: &'a Profile, max_findings: usize) -> Self {
        Self {
            profile,
            max_findings,
            admitted: 0,
            claims: Vec::new(),
            index: HashMap::new(),
            counts: BTreeMap::new(),
            capped: 0,
            unlisted: 0,
        }
    }

    pub fn add(&mut self, candidate: Candidate, source: CandidateSource) {
        let (anchor, category) = (&candidate.anchor, candidate.description.category.expose());
        let key = (anchor.file(), anchor.position(), category_key(category));
        if let Some(&at) = self.index.get(&key) {
            self.claims[at].join(candidate, source);
            return;
        }
        let is_suppressed = self.profile.suppression(category, anchor.path().expose()).is_some();
        let severity = candidate.severity;
        let count = self.counts.entry((severity, is_suppressed)).or_default();
        *count += 1;
        if *count > self.max_findings.saturating_add(MAX_UNVOTED) {
            self.count_unqueued(if is_suppressed { Some(Severity::Low) } else { severity });
            return;
        }
        let state = if is_suppressed { ClaimState::Suppressed } else { ClaimState::Waiting };
        self.index.insert(key, self.claims.len());
        self.claims.push(QueuedClaim {
            number: self.claims.len(),
            candidates: vec![(candidate, source)],
            severity,
            state,
            started: 0,
            reserve: Vec::new(),
            is_unsettled: false,
        });
    }

    /// Lets the other wordings of this candidate's claim go to the voters.
    pub fn release_reserve(&mut self, (claim, _): CandidateId) {
        self.claims[claim].is_unsettled = true;
    }

    /// Counts a claim that there was no room to hold.
    pub fn count_unqueued(&mut self, severity: Option<Severity>) {
        *if severity == Some(Severity::Low) { &mut self.unlisted } else { &mut self.capped } += 1;
    }

    /// The candidates that can go to the voters now. While parts are being read, only those of the
    /// highest severity do, since a later part may hold one that needs their place more.
    pub fn take_ready(&mut self, all_parts_read: bool) -> Vec<VoteJob> {
        let rank = |claim: &QueuedClaim| claim.severity.unwrap_or(Severity::Critical);
        let mut order: Vec<_> = (0..self.claims.len()).collect();
        order.sort_by_key(|&at| Reverse(rank(&self.claims[at])));
        let mut jobs = Vec::new();
        for at in order {
            let claim = &mut self.claims[at];
            let voters = self.profile.voters_for(claim.severity);
            let is_due = all_parts_read || rank(claim) == Severity::Critical;
            if claim.state == ClaimState::Waiting
                && is_due
                && voters > 0
                && self.admitted < self.max_findings
            {
                self.admitted += 1;
                claim.state = ClaimState::Admitted(voters);
            }
            let ClaimState::Admitted(voters) = claim.state else { continue };
            if claim.is_unsettled {
                claim.candidates.append(&mut claim.reserve);
            }
            for (nth, (candidate, _)) in claim.candidates.iter().enumerate().skip(claim.started) {
                jobs.push(VoteJob { id: (at, nth), candidate: candidate.clone(), voters });
            }
            claim.started = claim.candidates.len();
        }
        jobs
    }

    pub fn finish(self) -> QueueResult {
        let Self { mut claims, capped, unlisted, .. } = self;
        let all = claims.len();
        claims.retain(|claim| {
            claim.state != ClaimState::Waiting || claim.severity == Some(Severity::Low)
        });
        QueueResult { capped: capped + all - claims.len(), claims, unlisted }
    }
}

impl QueuedClaim {
    /// Takes another candidate for the same claim. A repeat can only raise its severity and add names.
    fn join(&mut self, candidate: Candidate, source: CandidateSource) {
        self.severity = self.severity.zip(candidate.severity).map(|(old, new)| old.max(new));
        let has_room = self.candidates.len() + self.reserve.len() < 2 + MAX_RESERVE;
        let in_view = self.candidates.iter_mut().chain(&mut self.reserve).map(|(other, _)| other);
        let mut in_view: Vec<_> =
            in_view.filter(|other| other.without_comments == candidate.without_comments).collect();
        let Some(first) = in_view.first_mut() else {
            return self.candidates.push((candidate, source));
        };
        if first.look_up.is_empty() {
            first.look_up.clone_from(&candidate.look_up);
        }
        let summary = &candidate.description.summary;
        if has_room && in_view.iter().all(|other| other.description.summary != *summary) {
            self.reserve.push((candidate, source));
        }
    }
}
