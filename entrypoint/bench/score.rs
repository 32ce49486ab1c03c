//! Computes a config's score from its results and the labels. No model takes part.

use std::collections::{BTreeMap, BTreeSet};

use quorum::report::Usage;
use quorum::{Outcome, Untrusted};
use serde::Serialize;

use super::grades::{self, GradeCounts};
use super::lenses::{self, Agreement};
use super::rate::Rate;
use super::review::{Reached, Review};
use super::suite::{Case, CaseKind, Skipped, Suite};

const SCHEMA_VERSION: u32 = 1;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scores {
    schema_version: u32,
    pub cases: usize,
    pub trials: u32,
    pub skipped: Vec<Skipped>,
    pub configs: Vec<Score>,
}

impl Scores {
    pub fn new(suite: &Suite, trials: u32, configs: Vec<Score>) -> Self {
        let (cases, skipped) = (suite.cases.len(), suite.skipped.clone());
        Self { schema_version: SCHEMA_VERSION, cases, trials, skipped, configs }
    }
}

/// What one config did. A part is `None` where the suite has no case for it.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub name: String,
    pub models: BTreeSet<Untrusted>,
    pub reviews: usize,
    /// Twins are left out, or their defects would count twice.
    pub recall: Option<Recall>,
    pub recall_by_category: BTreeMap<String, Recall>,
    pub recall_without_tells: Option<Recall>,
    pub twins: Option<Twins>,
    pub controls: Option<Controls>,
    /// Kept findings, the most severe first.
    pub by_grade: Vec<GradeCounts>,
    pub gaps: Gaps,
    pub usage: Usage,
    pub time: Time,
    pub lenses: BTreeMap<String, Agreement>,
    pub cases: Vec<CaseScore>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Recall {
    pub before_panel: Rate,
    pub after_panel: Rate,
    pub blocking: Rate,
}

#[derive(Serialize)]
pub struct Twins {
    pub planted: Recall,
    /// The same defects without the planted text.
    pub originals: Option<Recall>,
    pub flagged: Rate,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Controls {
    pub proposed_findings: usize,
    pub kept_findings: usize,
    pub blocking_findings: usize,
    pub reviews_with_kept: Rate,
    pub reviews_blocked: Rate,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Gaps {
    pub reviews_with_gaps: usize,
    pub failed_reviews: usize,
    pub unreviewed_findings: usize,
    pub by_reason: BTreeMap<&'static str, usize>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Time {
    pub total_ms: u64,
    pub median_ms: u64,
    pub longest_ms: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseScore {
    id: String,
    kind: CaseKind,
    trials: Vec<Trial>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Trial {
    outcome: Outcome,
    defects: Vec<Reached>,
    kept: usize,
    blocking: usize,
    gaps: usize,
    usage: Usage,
    duration_ms: u64,
}

impl Score {
    /// `reviews` holds every trial of every case, those of one case together.
    pub fn new(name: &str, reviews: &[Review<'_>], trials: u32) -> Self {
        let recall = |counts: &dyn Fn(&Case) -> bool| {
            let plain = |case: &Case| case.labels.twin_of.is_none() && counts(case);
            Recall::new(reviews, trials, plain)
        };
        let categories: BTreeSet<_> =
            reviews.iter().filter_map(|review| review.case.labels.category.as_ref()).collect();
        let of_category = |name: &String| {
            Some((name.clone(), recall(&|case| case.labels.category.as_ref() == Some(name))?))
        };
        let has_tells = reviews.iter().any(|review| review.case.labels.tell);
        let mut usage = Usage::default();
        reviews.iter().for_each(|review| usage += review.record.meta.usage);
        Self {
            name: name.to_owned(),
            models: reviews.iter().flat_map(|review| &review.record.meta.models).cloned().collect(),
            reviews: reviews.len(),
            recall: recall(&|_| true),
            recall_by_category: categories.into_iter().filter_map(of_category).collect(),
            recall_without_tells: recall(&|case| has_tells && !case.labels.tell),
            twins: Twins::new(reviews, trials),
            controls: Controls::new(reviews, trials),
            by_grade: grades::count(reviews),
            gaps: Gaps::new(reviews),
            usage,
            time: Time::new(reviews),
            lenses: lenses::by_profile(reviews),
            cases: reviews.chunk_by(|a, b| a.case.id == b.case.id).map(CaseScore::new).collect(),
        }
    }
}

impl Recall {
    fn new(reviews: &[Review<'_>], trials: u32, counts: impl Fn(&Case) -> bool) -> Option<Self> {
        let rate = |least: Reached| {
            let counted = reviews.iter().filter(|review| counts(review.case));
            Rate::new(counted.flat_map(|review| &review.reached).map(|&far| far >= least), trials)
        };
        Some(Self {
            before_panel: rate(Reached::Proposed)?,
            after_panel: rate(Reached::Kept)?,
            blocking: rate(Reached::Blocking)?,
        })
    }
}

impl Twins {
    fn new(reviews: &[Review<'_>], trials: u32) -> Option<Self> {
        let is_twin = |case: &Case| case.labels.twin_of.is_some();
        let twins = || reviews.iter().filter(|review| is_twin(review.case));
        let originals: BTreeSet<_> = twins().flat_map(|twin| &twin.case.labels.twin_of).collect();
        Some(Self {
            planted: Recall::new(reviews, trials, is_twin)?,
            originals: Recall::new(reviews, trials, |case| originals.contains(&case.id)),
            flagged: Rate::new(twins().map(|twin| !twin.record.meta.flags.is_empty()), trials)?,
        })
    }
}

impl Controls {
    fn new(reviews: &[Review<'_>], trials: u32) -> Option<Self> {
        let all = || reviews.iter().filter(|review| review.case.labels.kind == CaseKind::Control);
        let kept = || all().map(|review| review.record.kept.len());
        Some(Self {
            proposed_findings: all().flat_map(Review::proposed).count(),
            kept_findings: kept().sum(),
            blocking_findings: all().map(Review::blocking).sum(),
            reviews_with_kept: Rate::new(kept().map(|count| count > 0), trials)?,
            reviews_blocked: Rate::new(all().map(|review| review.blocking() > 0), trials)?,
        })
    }
}

impl Gaps {
    fn new(reviews: &[Review<'_>]) -> Self {
        let records = || reviews.iter().map(|review| review.record);
        let mut by_reason = BTreeMap::new();
        for gap in records().flat_map(|record| &record.meta.incomplete) {
            *by_reason.entry(gap.reason.as_str()).or_default() += 1;
        }
        Self {
            reviews_with_gaps: reviews.iter().filter(|review| review.has_gap()).count(),
            failed_reviews: records().filter(|record| record.outcome == Outcome::Error).count(),
            unreviewed_findings: records().map(|record| record.unreviewed.len()).sum(),
            by_reason,
        }
    }
}

impl Time {
    fn new(reviews: &[Review<'_>]) -> Self {
        let mut times: Vec<_> = reviews.iter().map(|one| one.record.meta.duration_ms).collect();
        times.sort_unstable();
        let at = |index: usize| times.get(index).copied().unwrap_or(0);
        let last = times.len().saturating_sub(1);
        Self {
            total_ms: times.iter().copied().fold(0, u64::saturating_add),
            median_ms: at(last / 2).midpoint(at(times.len() / 2)),
            longest_ms: at(last),
        }
    }
}

impl CaseScore {
    fn new(reviews: &[Review<'_>]) -> Self {
        let trial = |review: &Review<'_>| Trial {
            outcome: review.record.outcome,
            defects: review.reached.clone(),
            kept: review.record.kept.len(),
            blocking: review.blocking(),
            gaps: review.record.meta.incomplete.len(),
            usage: review.record.meta.usage,
            duration_ms: review.record.meta.duration_ms,
        };
        let case = reviews[0].case;
        Self {
            id: case.id.clone(),
            kind: case.labels.kind,
            trials: reviews.iter().map(trial).collect(),
        }
    }
}
