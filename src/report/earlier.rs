//! What earlier reviews of a pull request hand to this one, and the answers that they get.

use std::collections::HashSet;
use std::ops::{AddAssign, RangeInclusive};

use serde::{Deserialize, Serialize};

use super::{Candidate, Gap, GapReason, PanelResult};
use crate::diff::{Anchor, FileIndex};
use crate::text::Untrusted;

/// What earlier reviews of the same pull request hand to this one.
#[derive(Clone, Debug, Default)]
pub struct Earlier {
    /// For each profile, the files that are unchanged since a complete review and are not sent again.
    pub carried: HashSet<(Untrusted, FileIndex)>,
    /// They get the full panel, beyond `maxFindings`.
    pub revotes: Vec<Revote>,
    pub dismissed: Vec<DismissedClaim>,
    /// What they took of `maxPullRequestTokens`. `None` outside a pull request.
    pub charged: Option<TokensCharged>,
}

/// An earlier claim that goes to the panel again.
#[derive(Clone, Debug)]
pub struct Revote {
    pub key: RevoteKey,
    pub profile: Untrusted,
    pub claim: Candidate,
    pub reason: RevoteReason,
}

/// Under which its result is found in the report.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum RevoteKey {
    Finding(String),
    Dismissal(String),
    Dispute(String),
}

#[derive(Clone, Debug)]
pub enum RevoteReason {
    CodeChanged {
        /// They have changed since the claim last blocked.
        files: Vec<FileIndex>,
        /// They changed before that, and after it first did.
        earlier_files: Vec<FileIndex>,
        /// Paths that have left the change.
        restored: Vec<Untrusted>,
        is_line_missing: bool,
    },
    /// Someone's argument against the claim.
    Dispute(Untrusted),
}

#[derive(Clone, Debug)]
pub struct RevoteResult {
    pub result: PanelResult,
    /// Set where votes failed that could have changed the result.
    pub failure: Option<(GapReason, Untrusted)>,
}

impl RevoteResult {
    /// The gap for a vote on `what` that was needed, and that failed or was never held.
    pub(crate) fn gap(vote: Option<&Self>, file: &Untrusted, what: &str) -> Gap {
        let failure = vote.and_then(|vote| vote.failure.clone());
        let (reason, why) = failure.unwrap_or((GapReason::VoteFailed, "no panel was asked".into()));
        let detail = format!("{what} needs a new vote, since code has changed: {}", why.expose());
        Gap::new(reason, Some(file.clone()), detail)
    }
}

/// A maintainer's reason for dismissing a claim. Every voter on that claim gets it.
#[derive(Clone, Debug)]
pub struct DismissedClaim {
    pub profile: Untrusted,
    pub anchor: Anchor,
    /// Where in that file a finder may cite the same claim.
    pub positions: RangeInclusive<usize>,
    pub category: Untrusted,
    pub reason: Untrusted,
}

/// Tokens as the budget counts them: a server's figures, or an estimate where it gives none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct TokensCharged {
    pub total: u64,
    /// The share of the profiles that gate.
    pub gating: u64,
}

impl AddAssign for TokensCharged {
    fn add_assign(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        self.gating = self.gating.saturating_add(other.gating);
    }
}
