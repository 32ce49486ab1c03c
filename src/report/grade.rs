//! How serious a finding is. Voters grade, code counts, and `blockAt` gates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How serious a finding is.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    Low,
    Medium,
    High,
    Critical,
}

impl Severity {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::Critical => "critical",
        }
    }

    fn one_step_up(self) -> Self {
        match self {
            Self::Low => Self::Medium,
            Self::Medium => Self::High,
            Self::High | Self::Critical => Self::Critical,
        }
    }
}

/// One voter's grade of a claim, or the grade counted from all votes that keep it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Grade {
    pub severity: Severity,
    /// False where the same defect stood in the code before the change.
    pub introduced: bool,
    /// The change removes, loosens or opens a way around a check that the code had.
    pub weakens: bool,
}

impl Grade {
    /// What a missing or unreadable grade counts as.
    pub(crate) const STRICTEST: Self =
        Self { severity: Severity::Critical, introduced: true, weakens: true };
}

/// The grade from which a finding of high confidence blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BlockAt {
    Critical,
    High,
    Medium,
    Low,
    /// Confidence alone decides.
    Any,
}

impl BlockAt {
    /// Why a finding of this grade passes the gate. `None` if it blocks.
    pub(crate) fn lets_pass(self, grade: Grade) -> Option<NotBlocking> {
        let gate = match self {
            Self::Critical => Severity::Critical,
            Self::High => Severity::High,
            Self::Medium => Severity::Medium,
            Self::Low => Severity::Low,
            Self::Any => return None,
        };
        let severity = if grade.weakens { grade.severity.one_step_up() } else { grade.severity };
        if !grade.introduced {
            Some(NotBlocking::OlderThanChange)
        } else {
            (severity < gate).then_some(NotBlocking::BelowGate)
        }
    }
}

/// Why a finding stands and does not block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum NotBlocking {
    /// Its severity is below `blockAt`, or a rule's is below `blockingSeverity`.
    BelowGate,
    /// The same defect stood in the code before the change.
    OlderThanChange,
    /// The votes that keep it do not reach `high` confidence.
    Confidence,
    /// Its profile does not gate.
    AdvisoryProfile,
    /// A rule raised it, and the panel voted against it.
    RejectedByPanel,
}
