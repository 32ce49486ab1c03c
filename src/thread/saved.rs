//! A finding as the state holds it: which one it is, where it stood, and what a panel said of it.

use serde::{Deserialize, Serialize};

use super::code::{CodeIndex, Position};
use super::fingerprint::{Fingerprint, WordSample};
use crate::diff::{Anchor, Side};
use crate::panel::Profile;
use crate::report::{
    Candidate, Confidence, Description, Finding, FindingOrigin, Instruction, PanelResult, Severity,
    Verdict, Vote, category_key,
};
use crate::text::{Digest, Redactor, Untrusted, cut, remove_hidden};

const SUMMARY_CHARS: usize = 500;
const REASONING_CHARS: usize = 240;
const NAME_CHARS: usize = 80;
const MAX_LOOK_UPS: usize = 4;
/// Of a longer line, only this much from the cited place on is sampled.
pub(super) const SAMPLED_BYTES: usize = 300;

/// Identifies a finding in a later run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct FindingRef {
    pub id: String,
    /// The rule or the profile, as in the id.
    pub origin: String,
    /// As [`category_tag`] gives it. Version 1 did not always keep it.
    pub category: Option<String>,
    pub location: SavedLocation,
    /// Nobody but quorum can have written this.
    pub is_authentic: bool,
}

/// Where a finding stood, in terms that outlive line numbers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct SavedLocation {
    pub path: Fingerprint,
    /// The code of the whole file. Version 1 has none.
    pub file: Option<Fingerprint>,
    /// The code of the definition or hunk.
    pub definition: Fingerprint,
    pub side: Side,
    /// `None` for a whole file.
    pub line: Option<u32>,
    /// The cited line. Version 1 has none.
    pub text: Option<Fingerprint>,
    pub words: WordSample,
    /// The lines above it, and those below. Version 1 has none, nor has a state short of room.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub neighbours: Option<[Fingerprint; 2]>,
    /// The latest version of the change, if the line was not found in it. The rest is then older.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_in: Option<Fingerprint>,
    /// The finding is about a comment, so an edit of comments can fix it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_comment: bool,
}

/// A claim, and the votes on it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedClaim {
    pub profile: Untrusted,
    pub category: Untrusted,
    pub title: Untrusted,
    pub summary: Untrusted,
    pub advice: Untrusted,
    pub severity: Option<Severity>,
    pub look_up: Vec<String>,
    pub quote_matched: bool,
    pub without_comments: bool,
    pub instruction: Option<Instruction>,
    /// `None` where it was discarded, or got no vote.
    pub confidence: Option<Confidence>,
    pub votes: Vec<Vote>,
}

/// What the marker of an inline comment stores for each of its findings.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct PostedFinding {
    pub finding: FindingRef,
    pub label: Label,
    /// Whether the comment tells of a dispute, and of an expired dismissal.
    pub remarks: [bool; 2],
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Label {
    Blocking,
    Advice,
    /// A rule's hit that a later panel voted down.
    Rejected,
    Dismissed,
    Outdated,
    Fixed,
}

impl Label {
    pub fn is_open(self) -> bool {
        matches!(self, Self::Blocking | Self::Advice | Self::Rejected)
    }
}

impl FindingRef {
    pub fn new(finding: &Finding, code: &CodeIndex<'_>) -> Option<Self> {
        Some(Self {
            id: finding.id.clone(),
            origin: finding.origin.name(),
            category: Some(category_tag(&finding.description.category)),
            location: SavedLocation::new(&finding.anchor, code)?,
            is_authentic: true,
        })
    }

    pub fn has_category(&self, category: &Untrusted) -> bool {
        self.category.as_ref().is_none_or(|own| *own == category_tag(category))
    }

    /// Whether a finding says the same thing, wherever it stands.
    pub fn is_same_claim(&self, finding: &Finding) -> bool {
        self.origin == finding.origin.name() && self.has_category(&finding.description.category)
    }
}

impl SavedLocation {
    fn new(anchor: &Anchor, code: &CodeIndex<'_>) -> Option<Self> {
        let position = Position::of(anchor)?;
        let text = position.at.map_or("", |at| code.diff.files()[position.file].line(at).text);
        let start = if text.len() > SAMPLED_BYTES { anchor.focus() } else { 0 };
        let sampled = &text[text.floor_char_boundary(start)..];
        let path = Fingerprint::of(anchor.path().expose());
        Some(Self {
            file: Some(Self::file_code(&path, code)),
            path,
            definition: code.definition(position),
            side: anchor.side(),
            line: anchor.line(),
            text: Some(Fingerprint::of_line(text)),
            neighbours: Some(code.neighbours(position)),
            missing_in: None,
            is_comment: code.is_comment(position),
            words: WordSample::of(&sampled[..sampled.floor_char_boundary(SAMPLED_BYTES)]),
        })
    }

    /// The value of `file` for this path in this change.
    pub fn file_code(path: &Fingerprint, code: &CodeIndex<'_>) -> Fingerprint {
        code.of_path(path).unwrap_or_else(|| Fingerprint::of("as in the base"))
    }
}

impl SavedClaim {
    /// The text is masked and cut. A rule's finding that no panel judged names no profile.
    pub fn new(finding: &Finding, redactor: &Redactor) -> Self {
        let safe = |text: &Untrusted, limit| shortened(&redactor.mask(text.expose()), limit);
        let Description { category, title, summary, advice } = &finding.description;
        let mut claim = Self {
            category: safe(category, NAME_CHARS),
            title: safe(title, NAME_CHARS),
            summary: safe(summary, SUMMARY_CHARS),
            advice: safe(advice, SUMMARY_CHARS),
            quote_matched: true,
            ..Self::default()
        };
        if let FindingOrigin::Unvoted { profile, severity } = &finding.origin {
            (claim.profile, claim.severity) = (profile.clone(), *severity);
        }
        let Some(PanelResult { profile, verdict, votes, candidate, .. }) = finding.panel() else {
            return claim;
        };
        let vote = |vote: &Vote| Vote {
            reasoning: safe(&vote.reasoning, REASONING_CHARS),
            error: vote.error.as_ref().map(|error| safe(error, NAME_CHARS)),
            ..vote.clone()
        };
        let is_no_secret = |name: &&String| redactor.mask(name) == **name;
        Self {
            profile: profile.clone(),
            severity: candidate.severity,
            look_up: candidate.look_up.iter().filter(is_no_secret).cloned().collect(),
            quote_matched: candidate.quote_matched,
            without_comments: candidate.without_comments,
            instruction: candidate.instruction.as_ref().map(|said| Instruction {
                quote: safe(&said.quote, SUMMARY_CHARS),
                source: safe(&said.source, NAME_CHARS),
            }),
            confidence: match verdict {
                Verdict::Kept(confidence) => Some(*confidence),
                _ => None,
            },
            votes: votes.iter().map(vote).collect(),
            ..claim
        }
    }

    /// The text is cut again, since a voter will read it and it may not be quorum's own.
    pub fn candidate(&self, anchor: Anchor) -> Candidate {
        let bounded = |text: &Untrusted, limit| shortened(&remove_hidden(text.expose()), limit);
        let is_name = |name: &&String| {
            (1..=NAME_CHARS).contains(&name.len())
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        };
        Candidate {
            anchor,
            description: Description {
                category: bounded(&self.category, NAME_CHARS),
                title: bounded(&self.title, NAME_CHARS),
                summary: bounded(&self.summary, SUMMARY_CHARS),
                advice: bounded(&self.advice, SUMMARY_CHARS),
            },
            severity: self.severity,
            look_up: self.look_up.iter().filter(is_name).take(MAX_LOOK_UPS).cloned().collect(),
            quote_matched: self.quote_matched,
            without_comments: self.without_comments,
            instruction: self.instruction.as_ref().map(|said| Instruction {
                quote: bounded(&said.quote, SUMMARY_CHARS),
                source: bounded(&said.source, NAME_CHARS),
            }),
        }
    }

    /// The saved votes, under the gate that the profile has today.
    pub fn result(&self, anchor: Anchor, profile: &Profile) -> PanelResult {
        PanelResult {
            profile: self.profile.clone(),
            gate: profile.gate(),
            verdict: self.confidence.map_or(Verdict::Discarded, Verdict::Kept),
            votes: self.votes.clone(),
            candidate: self.candidate(anchor),
            shown: Default::default(),
            carried: true,
        }
    }

    pub fn forget_reasoning(&mut self) {
        self.votes.iter_mut().for_each(|vote| vote.reasoning = Untrusted::default());
    }
}

/// A CWE as `cwe-89`, and any other category as a hash, since a model wrote it.
pub(super) fn category_tag(category: &Untrusted) -> String {
    let key = category_key(category.expose());
    let is_cwe = key.strip_prefix("cwe-").is_some_and(|number| number.parse::<u32>().is_ok());
    if is_cwe { key } else { Digest::default().field(key).short_hex() }
}

/// Whether a result on this claim belongs to `finding`, were they on one line: the finding is
/// the same profile's, or a syntax rule's that the panel judges under that category.
pub(super) fn is_about(claim: &SavedClaim, finding: &Finding) -> bool {
    let has_same_source = match &finding.origin {
        FindingOrigin::Rule(hit) => hit.for_panel,
        FindingOrigin::Unvoted { profile, .. }
        | FindingOrigin::RuleAndPanel(_, PanelResult { profile, .. })
        | FindingOrigin::Panel(PanelResult { profile, .. }) => *profile == claim.profile,
    };
    let category = finding.description.category.expose();
    has_same_source && category_key(category) == category_key(claim.category.expose())
}

/// Puts a panel's result into a slot of the findings, or at their end, and returns its index.
pub(super) fn put(findings: &mut Vec<Finding>, slot: Option<usize>, result: PanelResult) -> usize {
    let Some(index) = slot else {
        findings.push(Finding::from_panel(result));
        return findings.len() - 1;
    };
    match findings[index].rule().cloned() {
        Some(hit) => findings[index].set_panel(hit, result),
        None => findings[index] = Finding::from_panel(result),
    }
    index
}

pub(super) fn shortened(text: &str, limit: usize) -> Untrusted {
    cut(text, limit).as_ref().into()
}
