//! Votes are counted here, by code. No model states a confidence.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Vote;

/// How many votes kept a finding, in the words of its profile's policy.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Confidence {
    Low,
    Medium,
    High,
}

impl Confidence {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

/// The votes that one confidence level takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threshold {
    Unanimous,
    Majority,
    Any,
    MinVotes(usize),
    Off,
}

impl Threshold {
    pub(crate) fn needed(self, voters: usize) -> Option<usize> {
        let needed = match self {
            Self::Unanimous => voters,
            Self::Majority => voters / 2 + 1,
            Self::Any => 1,
            Self::MinVotes(votes) => votes,
            Self::Off => return None,
        };
        Some(needed.max(1))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Policy {
    pub high: Threshold,
    pub medium: Threshold,
    pub low: Threshold,
}

impl Default for Policy {
    fn default() -> Self {
        Self { high: Threshold::Unanimous, medium: Threshold::Majority, low: Threshold::Off }
    }
}

impl Policy {
    pub fn levels(self) -> [(Confidence, Threshold); 3] {
        [
            (Confidence::High, self.high),
            (Confidence::Medium, self.medium),
            (Confidence::Low, self.low),
        ]
    }

    fn level(self, keep: usize, voters: usize) -> Option<Confidence> {
        let reached = |threshold: Threshold| threshold.needed(voters).is_some_and(|n| keep >= n);
        self.levels().into_iter().find(|&(_, threshold)| reached(threshold)).map(|(level, _)| level)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub keep: usize,
    pub reject: usize,
    pub failed: usize,
}

/// What the count says. Ordered from weakest to strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Discarded,
    /// It reaches no level, but would with its failed votes.
    Unreviewed,
    Kept(Confidence),
}

impl Tally {
    pub fn of(votes: &[Vote]) -> Self {
        let count = |answer| votes.iter().filter(|vote| vote.keep == answer).count();
        Self { keep: count(Some(true)), reject: count(Some(false)), failed: count(None) }
    }

    pub(crate) fn verdict(self, policy: Policy) -> Verdict {
        match policy.level(self.keep, self.voters()) {
            Some(level) => Verdict::Kept(level),
            None if self.is_open(policy) => Verdict::Unreviewed,
            None => Verdict::Discarded,
        }
    }

    /// Whether the failed votes could have changed the verdict.
    pub fn is_open(self, policy: Policy) -> bool {
        let voters = self.voters();
        policy.level(self.keep + self.failed, voters) > policy.level(self.keep, voters)
    }

    fn voters(self) -> usize {
        self.keep + self.reject + self.failed
    }
}
