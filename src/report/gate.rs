//! The only source of exit 0 for a review.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Finding, Gap, GapReason, Report, Verdict};

/// The verdict of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Outcome {
    Pass,
    Blocked,
    Error,
    Incomplete,
}

impl Outcome {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Blocked => "blocked",
            Self::Error => "error",
            Self::Incomplete => "incomplete",
        }
    }
}

impl Report {
    /// The outcome and its exit code.
    pub(super) fn gate(&self) -> (Outcome, u8) {
        if self.findings.iter().any(Finding::blocks) {
            (Outcome::Blocked, 1)
        } else if self.failed_research().is_some() {
            (Outcome::Error, 3)
        } else if self.open_gaps().next().is_some() || self.has_open_finding() {
            (Outcome::Incomplete, 4)
        } else {
            (Outcome::Pass, 0)
        }
    }

    pub(super) fn failed_research(&self) -> Option<&Gap> {
        self.open_gaps().find(|gap| gap.reason == GapReason::ResearchFailed)
    }

    fn open_gaps(&self) -> impl Iterator<Item = &Gap> {
        self.gaps.iter().filter(|gap| {
            let profile = gap.profile.as_ref().and_then(|id| self.profiles.get(id));
            let lifted = self.allow_incomplete && gap.reason.is_liftable();
            profile.is_none_or(|profile| profile.gating) && !lifted && self.accepted.is_none()
        })
    }

    fn has_open_finding(&self) -> bool {
        let undismissed = self.findings.iter().filter(|finding| finding.dismissal.is_none());
        let mut results = undismissed.filter_map(Finding::panel);
        !self.allow_incomplete
            && self.accepted.is_none()
            && results.any(|panel| panel.gate.is_some() && panel.verdict == Verdict::Unreviewed)
    }
}
