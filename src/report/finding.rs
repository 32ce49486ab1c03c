//! A defect from its proposal to its verdict.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BlockAt, Confidence, Grade, NotBlocking, Severity, Verdict, Vote};
use crate::diff::Anchor;
use crate::text::Untrusted;

/// What a finding says, in the words of its rule or its finder.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub category: Untrusted,
    pub title: Untrusted,
    pub summary: Untrusted,
    pub advice: Untrusted,
}

/// A category in the form by which two claims on one line are compared: `CWE-089: SQL injection`
/// and `cwe 89` are the same.
pub fn category_key(category: &str) -> String {
    let category = category.trim().to_lowercase();
    let number = category.split_once("cwe").and_then(|(_, rest)| {
        let rest = rest.trim_start_matches(['-', ' ', '_', ':']);
        rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()
    });
    number.map_or_else(|| category.replace([' ', '_'], "-"), |number| format!("cwe-{number}"))
}

/// A claim that waits for the panel.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub anchor: Anchor,
    pub description: Description,
    /// The finder's own. It orders candidates and decides nothing about blocking.
    pub severity: Option<Severity>,
    /// Identifiers from the finder's request, whose definitions and uses the voters get.
    pub look_up: Vec<String>,
    pub quote_matched: bool,
    /// Vote on the code with its comments blanked.
    pub without_comments: bool,
    pub instruction: Option<Instruction>,
}

impl Candidate {
    /// A claim on exactly this place, with no severity.
    pub fn new(anchor: Anchor, description: Description) -> Self {
        Self {
            anchor,
            description,
            severity: None,
            look_up: Vec::new(),
            quote_matched: true,
            without_comments: false,
            instruction: None,
        }
    }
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
    /// The planted instruction that the line carries out.
    pub instruction: Option<Instruction>,
}

/// What a profile's panel made of a claim.
#[derive(Clone, Debug)]
pub struct PanelResult {
    pub profile: Untrusted,
    /// `None` for a profile that does not gate.
    pub gate: Option<BlockAt>,
    pub verdict: Verdict,
    pub votes: Vec<Vote>,
    /// The claim as the voters got it.
    pub candidate: Candidate,
    /// The other files from which the voters were shown code.
    pub shown: BTreeSet<Untrusted>,
    /// The votes come from an earlier review of the same pull request.
    pub carried: bool,
}

impl PanelResult {
    /// `None` for a claim that was discarded.
    pub fn grade(&self) -> Option<Grade> {
        Grade::count(&self.votes).filter(|_| self.verdict != Verdict::Discarded)
    }

    /// `None` if it blocks.
    pub fn not_blocking(&self) -> Option<NotBlocking> {
        let Some(gate) = self.gate else {
            let is_rejected = self.verdict == Verdict::Discarded;
            return Some(if is_rejected {
                NotBlocking::RejectedByPanel
            } else {
                NotBlocking::AdvisoryProfile
            });
        };
        let by_grade = gate.lets_pass(self.grade().unwrap_or(Grade::STRICTEST));
        match self.verdict {
            Verdict::Discarded => Some(NotBlocking::RejectedByPanel),
            Verdict::Kept(Confidence::High) => by_grade,
            _ => by_grade.or(Some(NotBlocking::Confidence)),
        }
    }

    pub fn blocks(&self) -> bool {
        self.not_blocking().is_none()
    }

    /// Whether a finding that blocked may close: the panel discards it, or no voter keeps it at a
    /// grade that reaches the gate.
    pub(crate) fn closes_finding(&self) -> bool {
        let lets_pass = |grade| self.gate.is_some_and(|gate| gate.lets_pass(grade).is_some());
        let is_below_gate =
            |vote: &Vote| vote.keep == Some(false) || vote.grade.is_some_and(lets_pass);
        self.verdict == Verdict::Discarded || self.votes.iter().all(is_below_gate)
    }

    /// Of two results on one claim, the one with the greater strictness stands.
    pub(crate) fn strictness(&self) -> impl Ord + use<> {
        let grade = self.grade().map(|grade| (grade.introduced, grade.severity, grade.weakens));
        (self.blocks(), self.gate.is_some(), self.verdict, grade)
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

    pub(crate) fn by_config(reason: &str) -> Self {
        Self::new("config".into(), reason.into())
    }
}

/// A panel's answer to an argument against a finding. It changes no verdict.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Dispute {
    /// The login of whoever disputed it.
    pub by: Untrusted,
    /// The voters who keep the claim after reading the argument.
    pub kept_votes: usize,
    pub total_votes: usize,
    /// The explanation of one voter of the majority.
    pub answer: Untrusted,
}

/// The list of the result that a finding belongs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultList {
    Kept,
    Minor,
    Discarded,
    Unreviewed,
    Dismissed,
}

/// Who raised a finding, and who judged it.
#[derive(Clone, Debug)]
pub enum FindingOrigin {
    Rule(RuleHit),
    /// A syntax rule's hit that a panel also judged.
    RuleAndPanel(RuleHit, PanelResult),
    Panel(PanelResult),
    /// A finder's candidate that got no vote, because it is minor or the config suppresses it.
    Unvoted {
        profile: Untrusted,
        severity: Option<Severity>,
    },
}

/// One claim about one place.
#[derive(Clone, Debug)]
pub struct Finding {
    pub id: String,
    pub anchor: Anchor,
    pub description: Description,
    pub origin: FindingOrigin,
    pub dismissal: Option<Dismissal>,
    pub expired_dismissal: Option<Dismissal>,
    pub dispute: Option<Dispute>,
}

impl Finding {
    pub fn new(anchor: Anchor, description: Description, origin: FindingOrigin) -> Self {
        let id = anchor.id(&origin.name());
        Self {
            id,
            anchor,
            description,
            origin,
            dismissal: None,
            expired_dismissal: None,
            dispute: None,
        }
    }

    pub(crate) fn from_rule(anchor: Anchor, description: Description, hit: RuleHit) -> Self {
        Self::new(anchor, description, FindingOrigin::Rule(hit))
    }

    pub fn from_panel(result: PanelResult) -> Self {
        let Candidate { anchor, description, .. } = result.candidate.clone();
        Self::new(anchor, description, FindingOrigin::Panel(result))
    }

    /// The id for a claim whose line already has one of another category from the same profile.
    /// The first claim's id leaves the category out, since a model may word it differently.
    pub(crate) fn id_with_category(&self) -> String {
        let category = category_key(self.description.category.expose());
        self.anchor.id(&format!("{} {category}", self.origin.name()))
    }

    pub fn rule(&self) -> Option<&RuleHit> {
        match &self.origin {
            FindingOrigin::Rule(hit) | FindingOrigin::RuleAndPanel(hit, _) => Some(hit),
            _ => None,
        }
    }

    pub(crate) fn rule_mut(&mut self) -> Option<&mut RuleHit> {
        match &mut self.origin {
            FindingOrigin::Rule(hit) | FindingOrigin::RuleAndPanel(hit, _) => Some(hit),
            _ => None,
        }
    }

    pub fn panel(&self) -> Option<&PanelResult> {
        match &self.origin {
            FindingOrigin::Panel(result) | FindingOrigin::RuleAndPanel(_, result) => Some(result),
            _ => None,
        }
    }

    /// Adds a panel's result to a rule's finding, unless another profile's is stricter.
    pub(crate) fn add_panel(&mut self, result: PanelResult) {
        let is_stricter = self.panel().is_none_or(|other| result.strictness() > other.strictness());
        if let Some(hit) = self.rule().filter(|_| is_stricter) {
            self.set_panel(hit.clone(), result);
        }
    }

    /// The finding takes the wording that was judged, which may be a finder's.
    pub(crate) fn set_panel(&mut self, hit: RuleHit, result: PanelResult) {
        self.description.summary = result.candidate.description.summary.clone();
        self.origin = FindingOrigin::RuleAndPanel(hit, result);
    }

    /// Whether it comes from an earlier review of the same pull request.
    pub(crate) fn is_carried(&self) -> bool {
        self.panel().is_some_and(|result| result.carried)
    }

    /// A panel cannot remove a rule's finding.
    pub fn list(&self) -> ResultList {
        match &self.origin {
            _ if self.dismissal.is_some() => ResultList::Dismissed,
            FindingOrigin::Rule(_) | FindingOrigin::RuleAndPanel(..) => ResultList::Kept,
            FindingOrigin::Unvoted { .. } => ResultList::Minor,
            FindingOrigin::Panel(result) => match result.verdict {
                Verdict::Kept(_) => ResultList::Kept,
                Verdict::Discarded => ResultList::Discarded,
                Verdict::Unreviewed => ResultList::Unreviewed,
            },
        }
    }

    pub fn blocks(&self) -> bool {
        let by_rule = self.rule().is_some_and(|hit| hit.blocks);
        self.dismissal.is_none() && (by_rule || self.panel().is_some_and(PanelResult::blocks))
    }
}

impl FindingOrigin {
    /// The rule or the profile, as it goes into a finding's id.
    pub fn name(&self) -> String {
        match self {
            Self::Rule(hit) | Self::RuleAndPanel(hit, _) => format!("rule {}", hit.rule.expose()),
            Self::Panel(PanelResult { profile, .. }) | Self::Unvoted { profile, .. } => {
                format!("profile {}", profile.expose())
            }
        }
    }
}
