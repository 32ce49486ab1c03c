//! One voter's answer, and the grade that a claim's votes add up to.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Grade;
use crate::text::Untrusted;

/// One voter's answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Vote {
    pub lens: Untrusted,
    /// Null for a failed vote.
    pub keep: Option<bool>,
    pub reasoning: Untrusted,
    /// Why the vote failed.
    pub error: Option<Untrusted>,
    /// This voter's grade, where it keeps the claim. A part that it left out is the strictest.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
}

impl Grade {
    /// Counts the votes that keep a claim: the median severity, the higher of two, and a majority
    /// for the rest, true on a tie. `None` where no vote keeps it.
    pub(crate) fn count(votes: &[Vote]) -> Option<Self> {
        let keeping = votes.iter().filter(|vote| vote.keep == Some(true));
        let mut grades: Vec<_> =
            keeping.map(|vote| vote.grade.unwrap_or(Self::STRICTEST)).collect();
        grades.sort_by_key(|grade| grade.severity);
        let majority =
            |says: fn(&&Self) -> bool| grades.iter().filter(says).count() * 2 >= grades.len();
        Some(Self {
            severity: grades.get(grades.len() / 2)?.severity,
            introduced: majority(|grade| grade.introduced),
            weakens: majority(|grade| grade.weakens),
        })
    }
}
