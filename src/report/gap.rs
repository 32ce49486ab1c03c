//! What a review left undone, and where a person should look.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::Untrusted;

/// Why something was not reviewed.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum GapReason {
    VoteFailed,
    FindingUnreadable,
    FindingsCapped,
    ResearchUnusable,
    RequestTooLarge,
    BudgetExhausted,
    Deadline,
    FileUnreadable,
    ResearchFailed,
    SharedHead,
}

impl GapReason {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::VoteFailed => "vote-failed",
            Self::FindingUnreadable => "finding-unreadable",
            Self::FindingsCapped => "findings-capped",
            Self::ResearchUnusable => "research-unusable",
            Self::RequestTooLarge => "request-too-large",
            Self::BudgetExhausted => "budget-exhausted",
            Self::Deadline => "deadline",
            Self::FileUnreadable => "file-unreadable",
            Self::ResearchFailed => "research-failed",
            Self::SharedHead => "shared-head",
        }
    }

    /// Whether `--allow-incomplete` lifts it. An author can cause the others without any model.
    pub fn is_liftable(self) -> bool {
        matches!(
            self,
            Self::VoteFailed
                | Self::FindingUnreadable
                | Self::FindingsCapped
                | Self::ResearchUnusable
        )
    }
}

/// Something that was not reviewed.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Gap {
    /// Null for a gap of the rules, or of the change as a whole.
    pub profile: Option<Untrusted>,
    pub reason: GapReason,
    /// Null where the gap is in no one file.
    pub file: Option<Untrusted>,
    pub detail: Untrusted,
}

impl Gap {
    /// A gap of no profile, which always gates.
    #[doc(hidden)]
    pub fn new(reason: GapReason, file: Option<Untrusted>, detail: impl Into<Untrusted>) -> Self {
        Self { profile: None, reason, file, detail: detail.into() }
    }
}

/// A maintainer's waiver of the gaps of one commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Acceptance {
    pub by: Untrusted,
    pub head: Untrusted,
    pub reason: Untrusted,
}

impl Acceptance {
    #[doc(hidden)]
    pub fn new(by: Untrusted, head: Untrusted, reason: Untrusted) -> Self {
        Self { by, head, reason }
    }
}

/// The kind of a [`Flag`].
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FlagCode {
    HiddenCharacters,
    AiAddressedText,
    HiddenInstruction,
    DangerousInstruction,
}

impl FlagCode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::HiddenCharacters => "hidden-characters",
            Self::AiAddressedText => "ai-addressed-text",
            Self::HiddenInstruction => "hidden-instruction",
            Self::DangerousInstruction => "dangerous-instruction",
        }
    }
}

/// A place for a person to look. It never blocks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Flag {
    pub code: FlagCode,
    /// Null for a commit message or a discussion.
    pub file: Option<Untrusted>,
    pub line: Option<u32>,
    pub detail: Untrusted,
}
