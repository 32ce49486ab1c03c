//! The claims that reach the panel, and the one verdict that stands for each place.

use std::collections::{BTreeMap, HashSet};

use super::profile::Profile;
use super::voter::Ballots;
use crate::diff::FileIndex;
use crate::report::{Candidate, Confidence, Finding, GapReason, Judgement, Ledger, Tally, Verdict};
use crate::text::Untrusted;

type Place = (FileIndex, Option<usize>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Finder,
    /// The rule finding at this index.
    Rule(usize),
    /// It is owed a vote, whatever the cap.
    Earlier,
}

struct Case {
    candidate: Candidate,
    source: Source,
    ballots: Option<Ballots>,
}

pub(super) struct Docket {
    cases: Vec<Case>,
    /// A claim counts once, even if it is voted on both with and without comments.
    claims: HashSet<(Place, String)>,
    readings: HashSet<(Place, String, bool)>,
    room: usize,
    pub capped: usize,
}

/// The panel's word on a rule's finding.
pub struct Second {
    pub finding: usize,
    pub judgement: Judgement,
    /// The finder's own claim about the same line, where that is what the votes are on.
    pub claim: Option<Untrusted>,
}

impl Second {
    pub fn apply(self, findings: &mut [Finding]) {
        let finding = &mut findings[self.finding];
        if let Some(claim) = self.claim {
            finding.summary =
                format!("{} The finder adds: {}", finding.summary.expose(), claim.expose()).into();
        }
        finding.panel = Some(self.judgement);
    }
}

struct Judged {
    candidate: Candidate,
    source: Source,
    judgement: Judgement,
}

impl Docket {
    pub fn new(max_findings: usize) -> Self {
        Self {
            cases: Vec::new(),
            claims: HashSet::new(),
            readings: HashSet::new(),
            room: max_findings,
            capped: 0,
        }
    }

    /// The number of the new case. `None` for a repeat, or past the cap.
    pub fn admit(&mut self, candidate: &Candidate, source: Source) -> Option<usize> {
        let (place, category) = (place(candidate), candidate.category.expose().to_lowercase());
        // An earlier claim is about earlier code, so it never stands in for a new one.
        let reading = (place, category.clone(), candidate.without_comments);
        if source != Source::Earlier && !self.readings.insert(reading) {
            return None;
        }
        let claim = (place, category);
        if source != Source::Earlier && !self.claims.contains(&claim) {
            if self.room == 0 {
                self.capped += 1;
                return None;
            }
            self.room -= 1;
        }
        self.claims.insert(claim);
        self.cases.push(Case { candidate: candidate.clone(), source, ballots: None });
        Some(self.cases.len() - 1)
    }

    pub fn record(&mut self, case: usize, ballots: Ballots) {
        self.cases[case].ballots = Some(ballots);
    }

    pub fn decide(self, profile: &Profile, ledger: &mut Ledger<'_>) -> (Vec<Finding>, Vec<Second>) {
        let mut places: BTreeMap<Place, Vec<Case>> = BTreeMap::new();
        for case in self.cases {
            places.entry(place(&case.candidate)).or_default().push(case);
        }
        let (mut findings, mut seconds) = (Vec::new(), Vec::new());
        for cases in places.into_values() {
            let judged = judge(cases, profile, ledger);
            let mut of_rules: Vec<Second> = Vec::new();
            for Judged { source, judgement, .. } in &judged {
                if let Source::Rule(finding) = *source
                    && of_rules.iter().all(|second| second.finding != finding)
                {
                    of_rules.push(Second { finding, judgement: judgement.clone(), claim: None });
                }
            }
            let Some(strongest) = judged.into_iter().next() else { continue };
            match of_rules.first_mut() {
                None => {
                    findings.push(Finding::from_panel(strongest.candidate, strongest.judgement))
                }
                Some(second) if strongest.judgement.verdict > second.judgement.verdict => {
                    (second.judgement, second.claim) =
                        (strongest.judgement, Some(strongest.candidate.summary));
                }
                Some(_) => {}
            }
            seconds.extend(of_rules);
        }
        (findings, seconds)
    }
}

fn place(candidate: &Candidate) -> Place {
    (candidate.anchor.file(), candidate.anchor.position())
}

/// The claims on one place, strongest first. Failed votes that could matter become a gap.
fn judge(cases: Vec<Case>, profile: &Profile, ledger: &mut Ledger<'_>) -> Vec<Judged> {
    let mut judged = Vec::new();
    let (mut open, mut limit) = (None, None);
    for Case { candidate, source, ballots } in cases {
        let ballots = ballots.expect("every admitted case is voted on");
        let tally = Tally::of(&ballots.votes);
        if tally.is_open(profile.policy) {
            open = open.or_else(|| ballots.votes.iter().find_map(|vote| vote.error.clone()));
            limit = limit.or(ballots.limit);
        }
        let judgement = Judgement {
            profile: profile.id.as_str().into(),
            gating: profile.gating,
            verdict: tally.verdict(profile.policy),
            votes: ballots.votes,
            quote_matched: candidate.quote_matched,
            without_comments: candidate.without_comments,
        };
        judged.push(Judged { candidate, source, judgement });
    }
    judged.sort_by_key(|case| std::cmp::Reverse(case.judgement.verdict));
    if let (Some(error), Some(strongest)) = (open, judged.first()) {
        let file = Some(strongest.candidate.anchor.file());
        let of_a_rule = judged.iter().any(|case| matches!(case.source, Source::Rule(_)));
        match (strongest.judgement.verdict, limit) {
            (Verdict::Kept(Confidence::High), _) => {}
            (_, Some((reason, detail))) => ledger.gap(file, reason, detail),
            // The list of unreviewed findings says it already.
            (Verdict::Unreviewed, None) if !of_a_rule => {}
            (_, None) => ledger.gap(file, GapReason::VoteFailed, error),
        }
    }
    judged
}
