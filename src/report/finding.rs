//! A defect from its proposal to its verdict.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confidence, Verdict};
use crate::diff::Anchor;
use crate::text::Untrusted;

/// A claim that waits for the panel.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub anchor: Anchor,
    pub category: Untrusted,
    pub summary: Untrusted,
    pub quote_matched: bool,
    /// Vote on the code with its comments blanked.
    pub without_comments: bool,
    pub instruction: Option<Instruction>,
}

/// A dangerous instruction in a discussion, quoted by code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Instruction {
    /// The words as they stand in the discussion.
    pub quote: Untrusted,
    /// Where they stood.
    pub source: Untrusted,
}

/// How serious a rule's finding is.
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
}

/// A rule's replacement for whole lines of the new file. Quorum never applies it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Fix {
    pub start_line: u32,
    pub end_line: u32,
    /// The new lines, without a final line end.
    pub replacement: Untrusted,
    /// What applying it can break.
    #[serde(default)]
    pub caution: Untrusted,
}

#[derive(Clone, Debug)]
pub struct RuleHit {
    pub rule: Untrusted,
    pub severity: Severity,
    /// Whether the severity reaches `blockingSeverity`.
    pub blocks: bool,
    pub fix: Option<Fix>,
    /// A syntax rule's hit, which the panel can judge.
    pub for_panel: bool,
}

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
}

/// What a profile's panel made of a claim.
#[derive(Clone, Debug)]
pub struct Judgement {
    pub profile: Untrusted,
    pub gating: bool,
    pub verdict: Verdict,
    pub votes: Vec<Vote>,
    pub quote_matched: bool,
    pub without_comments: bool,
}

impl Judgement {
    pub fn blocks(&self) -> bool {
        self.gating && self.verdict == Verdict::Kept(Confidence::High)
    }
}

/// Who or what set a finding aside, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Dismissal {
    /// A maintainer's login, or `config` for a suppression.
    pub by: Untrusted,
    pub reason: Untrusted,
}

impl Dismissal {
    #[doc(hidden)]
    pub fn new(by: Untrusted, reason: Untrusted) -> Self {
        Self { by, reason }
    }
}

/// The list of the result that a finding belongs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Kept,
    Discarded,
    Unreviewed,
    Dismissed,
}

/// What a rule, a panel or both say of one place.
#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    pub anchor: Anchor,
    pub category: Untrusted,
    pub summary: Untrusted,
    pub rule: Option<RuleHit>,
    pub panel: Option<Judgement>,
    pub instruction: Option<Instruction>,
    pub dismissal: Option<Dismissal>,
    /// It comes from an earlier review of the same pull request.
    pub carried: bool,
}

impl Finding {
    pub fn from_rule(
        anchor: Anchor,
        category: Untrusted,
        summary: Untrusted,
        hit: RuleHit,
    ) -> Self {
        Self {
            id: anchor.id(&format!("rule {}", hit.rule.expose())),
            anchor,
            category,
            summary,
            rule: Some(hit),
            panel: None,
            instruction: None,
            dismissal: None,
            carried: false,
        }
    }

    pub fn from_panel(candidate: Candidate, judgement: Judgement) -> Self {
        Self {
            id: candidate.anchor.id(&format!("profile {}", judgement.profile.expose())),
            anchor: candidate.anchor,
            category: candidate.category,
            summary: candidate.summary,
            rule: None,
            panel: Some(judgement),
            instruction: candidate.instruction,
            dismissal: None,
            carried: false,
        }
    }

    /// A panel cannot remove a rule's finding.
    pub fn standing(&self) -> Standing {
        let verdict =
            self.panel.as_ref().filter(|_| self.rule.is_none()).map(|panel| panel.verdict);
        match verdict {
            _ if self.dismissal.is_some() => Standing::Dismissed,
            Some(Verdict::Discarded) => Standing::Discarded,
            Some(Verdict::Unreviewed) => Standing::Unreviewed,
            Some(Verdict::Kept(_)) | None => Standing::Kept,
        }
    }

    pub fn blocks(&self) -> bool {
        let by_rule = self.rule.as_ref().is_some_and(|hit| hit.blocks);
        self.dismissal.is_none() && (by_rule || self.panel.as_ref().is_some_and(Judgement::blocks))
    }
}
