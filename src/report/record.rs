//! The redacted result as plain data. Every renderer takes this and nothing else.

use std::collections::BTreeMap;
use std::ops::AddAssign;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Acceptance, Confidence, Coverage, Dismissal, Dispute, Fix, Flag, Gap, Grade, Instruction,
    NotBlocking, Outcome, Severity, Vote,
};
use crate::diff::Side;
use crate::text::Untrusted;

/// The version of the result's format.
pub const SCHEMA_VERSION: u32 = 1;

/// The result of a run, as JSON writes it and reads it back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Record {
    pub schema_version: u32,
    pub outcome: Outcome,
    pub exit_code: u8,
    /// Blocking findings come first.
    pub kept: Vec<Entry>,
    /// Candidates that their finder called `low`, and that got no vote.
    #[serde(default)]
    pub minor: Vec<Entry>,
    pub discarded: Vec<Entry>,
    pub unreviewed: Vec<Entry>,
    pub dismissed: Vec<Entry>,
    pub coverage: Vec<Coverage>,
    pub meta: Meta,
}

/// What raised a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    Panel,
    Rule,
}

/// A finding. A rule's finding that the panel also judged has the fields of both.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Entry {
    /// 32 hex digits. It survives moved lines and reworded claims.
    pub id: Untrusted,
    pub origin: Origin,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<Untrusted>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<Untrusted>,
    /// The rule's severity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// Counted from the votes that keep it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grade: Option<Grade>,
    /// What its finder called it. This never decides what blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub finder_severity: Option<Severity>,
    pub blocking: bool,
    /// Why a kept finding does not block.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_blocking: Option<NotBlocking>,
    pub file: Untrusted,
    /// Null for a whole file.
    pub line: Option<u32>,
    pub side: Side,
    pub category: Untrusted,
    /// A heading in words. Empty in a result of an earlier release.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub title: Untrusted,
    pub summary: Untrusted,
    /// What to do. Empty where the finder gave no advice.
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    pub advice: Untrusted,
    /// Lines of the diff, each after its `+`, `-` or space.
    pub evidence: Untrusted,
    /// Which line of the evidence is the cited one, from 0.
    #[serde(default)]
    pub evidence_line: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote_matched: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confidence: Option<Confidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kept_votes: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total_votes: Option<usize>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub votes: Vec<Vote>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<Fix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<Instruction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dismissal: Option<Dismissal>,
    /// A dismissal that no longer holds, because the code has changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expired_dismissal: Option<Dismissal>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dispute: Option<Dispute>,
    /// It comes from an earlier review of the same pull request.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub carried: bool,
}

impl Entry {
    /// The severity that a reader is shown: the higher of the rule's and the panel's, or else the
    /// finder's.
    #[doc(hidden)]
    pub fn shown_severity(&self) -> Option<Severity> {
        self.severity.max(self.grade.map(|grade| grade.severity)).or(self.finder_severity)
    }
}

/// Whether a model took part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Mode")]
#[non_exhaustive]
pub enum ReviewMode {
    Panel,
    #[default]
    RulesOnly,
}

/// Everything in a result but its findings and coverage.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
#[non_exhaustive]
pub struct Meta {
    /// Quorum's version.
    pub version: Untrusted,
    pub mode: ReviewMode,
    pub base: Option<Untrusted>,
    pub head: Option<Untrusted>,
    /// The number of the pull request, where maintainers can answer with a command.
    pub pull_request: Option<u64>,
    pub duration_ms: u64,
    pub profiles: BTreeMap<Untrusted, ProfileSummary>,
    pub usage: Usage,
    pub incomplete: Vec<Gap>,
    pub flags: Vec<Flag>,
    pub notices: Vec<Untrusted>,
    pub accepted: Option<Acceptance>,
    pub error: Option<Untrusted>,
    pub rules_read: RulesRead,
    pub models: Vec<Untrusted>,
    pub digests: Digests,
}

/// What one profile did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ProfileSummary {
    pub gating: bool,
    /// Findings that were dropped because they cite no line of the diff.
    pub invalid_findings: usize,
    #[serde(default)]
    pub usage: Usage,
}

/// Calls and tokens, retries included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Usage {
    pub calls: u64,
    /// Cached tokens are part of these.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// Null where no price is known.
    pub cost_usd: Option<f64>,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.calls += other.calls;
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cost_usd = self.cost_usd.into_iter().chain(other.cost_usd).reduce(|a, b| a + b);
    }
}

/// How many files the rules saw whole, and of how many they saw only the hunks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct RulesRead {
    pub whole_files: usize,
    pub hunks_only: usize,
}

/// SHA-256 digests of what the review ran with.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Digests {
    pub config: Untrusted,
    pub rules: Untrusted,
    pub prompts: Untrusted,
}
