//! What a review found and what it left unread, the gate, and the result as plain data.

mod earlier;
mod finding;
mod gap;
mod gate;
mod grade;
mod ledger;
mod record;
mod recording;
mod tally;
#[cfg(test)]
mod tests;
mod vote;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

pub use earlier::Earlier;
pub(crate) use earlier::{
    DismissedClaim, Revote, RevoteKey, RevoteReason, RevoteResult, TokensCharged,
};
pub use finding::{
    Candidate, Description, Dismissal, Dispute, Finding, Fix, Instruction, PanelResult,
};
pub(crate) use finding::{FindingOrigin, ResultList, RuleHit, category_key};
pub use gap::{Acceptance, Flag, FlagCode, Gap, GapReason};
pub use gate::Outcome;
pub use grade::{BlockAt, Grade, NotBlocking, Severity};
pub use ledger::{Coverage, Status};
pub(crate) use ledger::{Ledger, LedgerOwner, ReadStatus};
pub use record::{
    Digests, Entry, Meta, Origin, ProfileSummary, Record, ReviewMode, RulesRead, SCHEMA_VERSION,
    Usage,
};
pub use recording::Stop;
pub use tally::{Confidence, Threshold, Verdict};
pub(crate) use tally::{Policy, Tally};
pub use vote::Vote;

use crate::diff::FileIndex;
use crate::text::{Redactor, Untrusted};

/// A finished review, before the gate. Dismissals and waivers are applied to this.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    pub findings: Vec<Finding>,
    /// One entry for each file section, in the order of the diff.
    pub coverage: Vec<Coverage>,
    pub gaps: Vec<Gap>,
    pub flags: Vec<Flag>,
    pub notices: Vec<Untrusted>,
    pub profiles: BTreeMap<Untrusted, ProfileSummary>,
    pub mode: ReviewMode,
    pub base: Option<Untrusted>,
    pub head: Option<Untrusted>,
    /// Set where maintainers can answer with a command.
    pub pull_request: Option<u64>,
    pub duration: Duration,
    pub usage: Usage,
    pub rules_read: RulesRead,
    pub models: Vec<Untrusted>,
    pub digests: Digests,
    /// A maintainer's waiver of every gap of this commit.
    pub accepted: Option<Acceptance>,
    /// Lifts the gaps that only a model's answers leave.
    pub allow_incomplete: bool,
    /// For each profile and file that a finder read, the other files that it was shown code from.
    pub shown: BTreeMap<(Untrusted, FileIndex), BTreeSet<Untrusted>>,
    /// The answers to [`Earlier::revotes`]. They are no findings until the saved state is applied.
    pub revotes: HashMap<RevoteKey, RevoteResult>,
    pub charged: TokensCharged,
    /// Knows the secrets that this review has met.
    pub redactor: Redactor,
}
