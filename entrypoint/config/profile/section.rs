//! The `profiles` section, as it is written.

use quorum::report::{BlockAt, Severity, Threshold};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a review looks for, who judges it, and how the votes count.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct ProfileSection {
    /// `false` keeps the profile from running, unless it is asked for by its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub enabled: Option<bool>,
    /// The id of the profile to start from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    /// Whether its findings and gaps decide the exit code.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gating: Option<bool>,
    /// The grade from which a finding of high confidence blocks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block_at: Option<BlockAt>,
    /// Where it does not gate, a candidate below this gets one vote, and a low one none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full_panel_at: Option<Severity>,
    /// The files that it reads. Without this key, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
    /// Kinds of finding that are listed as dismissed, with no vote.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub suppress: Vec<SuppressSection>,
    /// The votes that each confidence level takes. Only `high` blocks.
    pub policy: PolicySection,
    /// They replace the built-in prompts.
    pub prompts: Prompts,
    /// One voter for each. They replace the built-in lenses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lenses: Option<Vec<LensSection>>,
    /// The project's own conventions, given to the finder and the voters as instructions.
    pub guidelines: Vec<GuidelineSection>,
    /// Read every part a second time with its comments blanked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub without_comments: Option<bool>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicySection {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub high: Option<Needed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub medium: Option<Needed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub low: Option<Needed>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Needed {
    Unanimous,
    Majority,
    Any,
    Off,
    MinVotes(usize),
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Prompts {
    /// What the finder looks for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub research: Option<Wording>,
    /// How a voter judges a claim.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub vote: Option<Wording>,
}

/// The text itself, or a file beside the config.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected text, or a map with the one key `file`"
)]
pub enum Wording {
    Text(String),
    File { file: String },
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LensSection {
    pub id: String,
    /// A yes keeps the claim.
    pub question: String,
    /// Takes the place of the panel's provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SuppressSection {
    /// Such as `CWE-352`.
    pub category: String,
    /// The files that it applies to. Without this key, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
    /// The result shows it.
    pub reason: String,
}

/// Either `file` or `text`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GuidelineSection {
    /// A file beside the config. A leading slash is the repository's root.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The files that it applies to. Without this key, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub paths: Option<Vec<String>>,
}

impl ProfileSection {
    pub fn files(&self) -> impl Iterator<Item = &str> {
        let prompts = self.prompts.research.iter().chain(&self.prompts.vote);
        let prompts = prompts.filter_map(|wording| match wording {
            Wording::File { file } => Some(file.as_str()),
            Wording::Text(_) => None,
        });
        prompts.chain(self.guidelines.iter().filter_map(|guideline| guideline.file.as_deref()))
    }
}

impl From<Needed> for Threshold {
    fn from(votes: Needed) -> Self {
        match votes {
            Needed::Unanimous => Self::Unanimous,
            Needed::Majority => Self::Majority,
            Needed::Any => Self::Any,
            Needed::Off => Self::Off,
            Needed::MinVotes(votes) => Self::MinVotes(votes),
        }
    }
}

impl From<Threshold> for Needed {
    fn from(threshold: Threshold) -> Self {
        match threshold {
            Threshold::Unanimous => Self::Unanimous,
            Threshold::Majority => Self::Majority,
            Threshold::Any => Self::Any,
            Threshold::Off => Self::Off,
            Threshold::MinVotes(votes) => Self::MinVotes(votes),
        }
    }
}
