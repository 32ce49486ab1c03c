//! A finding as state holds it, and the way back to a finding.

use serde::{Deserialize, Serialize};

use super::spot::{Code, Place, Spot};
use crate::diff::Anchor;
use crate::report::{
    BlockAt, Candidate, Confidence, Description, Finding, FindingOrigin, Grade, Instruction,
    PanelResult, Verdict, Vote,
};
use crate::text::{Redactor, Untrusted, cut, remove_hidden};

const SUMMARY_CHARS: usize = 500;
const REASONING_CHARS: usize = 240;
const NAME_CHARS: usize = 80;

/// Which finding was shown, and on what code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Mark {
    pub id: String,
    /// The rule or the profile, as in the id.
    pub finder: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cwe: Option<u32>,
    #[serde(flatten)]
    pub spot: Spot,
    /// Nobody but quorum can have written it. Only then may its spot widen a dismissal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub vouched: bool,
}

/// What a panel judged, and how it voted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub profile: Untrusted,
    category: Untrusted,
    summary: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    title: Untrusted,
    #[serde(default, skip_serializing_if = "Untrusted::is_empty")]
    advice: Untrusted,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    grade: Option<Grade>,
    /// `None` where it was discarded.
    confidence: Option<Confidence>,
    votes: Vec<(Untrusted, Option<bool>, Untrusted)>,
    quoted: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    blanked: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    instruction: Option<Instruction>,
}

impl Mark {
    pub fn new(finding: &Finding, code: &mut Code<'_>) -> Self {
        Self::at(Place::of(&finding.anchor), finding.id.clone(), finding, code)
    }

    /// For `finding` as it would be called at another place.
    pub fn at(place: Place, id: String, finding: &Finding, code: &mut Code<'_>) -> Self {
        let (finder, cwe) = (finder(finding), cwe(finding));
        Self { id, finder, cwe, spot: code.spot(place), vouched: true }
    }

    /// Whether a finding a line or two away can be this one in other words. Rules do not stray.
    pub fn may_stray_to(&self, finding: &Finding) -> bool {
        let differs = self.cwe.zip(cwe(finding)).is_some_and(|(this, that)| this != that);
        finding.rule().is_none() && finder(finding) == self.finder && !differs
    }
}

impl Claim {
    /// `None` unless a panel kept the finding, or rejected a rule's, which stands all the same.
    pub fn new(finding: &Finding, redactor: &Redactor) -> Option<Self> {
        let panel = finding.panel()?;
        let confidence = match panel.verdict {
            Verdict::Kept(confidence) => Some(confidence),
            Verdict::Discarded if finding.rule().is_some() => None,
            _ => return None,
        };
        let safe = |text: &Untrusted, limit| shortened(&redactor.mask(text.expose()), limit);
        let vote = |vote: &Vote| {
            (safe(&vote.lens, NAME_CHARS), vote.keep, safe(&vote.reasoning, REASONING_CHARS))
        };
        Some(Self {
            profile: panel.profile.clone(),
            category: safe(&finding.description.category, NAME_CHARS),
            summary: safe(&finding.description.summary, SUMMARY_CHARS),
            title: safe(&finding.description.title, NAME_CHARS),
            advice: safe(&finding.description.advice, SUMMARY_CHARS),
            grade: panel.grade(),
            confidence,
            votes: panel.votes.iter().map(vote).collect(),
            quoted: panel.candidate.quote_matched,
            blanked: panel.candidate.without_comments,
            instruction: panel.candidate.instruction.as_ref().map(|said| Instruction {
                quote: safe(&said.quote, SUMMARY_CHARS),
                source: safe(&said.source, NAME_CHARS),
            }),
        })
    }

    pub fn is_high(&self) -> bool {
        self.confidence == Some(Confidence::High)
    }

    /// Stored text is bounded again, since a voter will read it and it may not be quorum's.
    pub fn candidate(&self, anchor: Anchor) -> Candidate {
        let bounded = |text: &Untrusted, limit| shortened(&remove_hidden(text.expose()), limit);
        Candidate {
            anchor,
            description: Description {
                category: bounded(&self.category, NAME_CHARS),
                title: bounded(&self.title, NAME_CHARS),
                summary: bounded(&self.summary, SUMMARY_CHARS),
                advice: bounded(&self.advice, SUMMARY_CHARS),
            },
            severity: None,
            look_up: Vec::new(),
            quote_matched: self.quoted,
            without_comments: self.blanked,
            instruction: self.instruction.as_ref().map(|said| Instruction {
                quote: bounded(&said.quote, SUMMARY_CHARS),
                source: bounded(&said.source, NAME_CHARS),
            }),
        }
    }

    /// The finding that stands for this claim: that of `finder`, else the strongest one that its
    /// profile judged there. Two rules can fire on one line, and each has votes of its own.
    pub fn standing(&self, anchor: &Anchor, finder: &str, findings: &[Finding]) -> Option<usize> {
        let id = anchor.id(finder);
        let own = findings.iter().position(|finding| finding.id == id);
        own.or_else(|| self.judged_at(Place::of(anchor), findings))
    }

    /// The finding of this claim's profile at a place, be it the panel's word on a rule's.
    pub fn judged_at(&self, place: Place, findings: &[Finding]) -> Option<usize> {
        let verdict = |finding: &Finding| {
            let panel = finding.panel().filter(|panel| panel.profile == self.profile)?;
            (Place::of(&finding.anchor) == place).then_some(panel.verdict)
        };
        let judged = findings.iter().enumerate().filter_map(|(n, f)| Some((n, verdict(f)?)));
        judged.max_by_key(|&(_, verdict)| verdict).map(|(index, _)| index)
    }

    /// Puts the stored verdict in place of whatever this run said there, and returns its index.
    pub fn restore(
        &self,
        anchor: Anchor,
        finder: &str,
        gate: Option<BlockAt>,
        findings: &mut Vec<Finding>,
    ) -> usize {
        let existing = self.standing(&anchor, finder, findings);
        let restored = self.finding(anchor, gate);
        match existing.map(|index| &mut findings[index]) {
            Some(ruled) if ruled.rule().is_some() => {
                if let Some((hit, result)) = ruled.rule().zip(restored.panel()) {
                    ruled.origin = FindingOrigin::RuleAndPanel(hit.clone(), result.clone());
                }
            }
            Some(other) => *other = restored,
            None => findings.push(restored),
        }
        existing.unwrap_or(findings.len() - 1)
    }

    pub fn finding(&self, anchor: Anchor, gate: Option<BlockAt>) -> Finding {
        let vote = |(lens, keep, reasoning): &(Untrusted, Option<bool>, Untrusted)| Vote {
            lens: lens.clone(),
            keep: *keep,
            reasoning: reasoning.clone(),
            grade: self.grade.filter(|_| *keep == Some(true)),
            error: keep.is_none().then(|| "it failed in an earlier review".into()),
        };
        Finding::from_panel(PanelResult {
            profile: self.profile.clone(),
            gate,
            verdict: self.confidence.map_or(Verdict::Discarded, Verdict::Kept),
            votes: self.votes.iter().map(vote).collect(),
            candidate: self.candidate(anchor),
            shown: Default::default(),
            carried: true,
        })
    }

    pub fn forget_reasoning(&mut self) {
        self.votes.iter_mut().for_each(|(_, _, reasoning)| *reasoning = Untrusted::default());
    }

    pub fn shorten(&mut self, limit: usize) {
        self.summary = shortened(self.summary.expose(), limit);
        if let Some(said) = &mut self.instruction {
            said.quote = shortened(said.quote.expose(), limit);
        }
    }
}

/// What [`Anchor::id`] was given for this finding.
pub(super) fn finder(finding: &Finding) -> String {
    finding.origin.name()
}

/// It stays open because its code could not be searched for, so it has no place in the diff.
pub(super) fn is_unseen(finding: &Finding) -> bool {
    finding.is_carried() && finding.id != finding.anchor.id(&finder(finding))
}

fn cwe(finding: &Finding) -> Option<u32> {
    let category = finding.description.category.expose().to_ascii_lowercase();
    let digits = category.split_once("cwe")?.1.trim_start_matches(['-', ' ', '_']);
    digits.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

pub(super) fn shortened(text: &str, limit: usize) -> Untrusted {
    cut(text, limit).as_ref().into()
}
