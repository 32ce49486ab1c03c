//! Reads the markers of format version 1. Its carried files are dropped, since they belong to an
//! earlier release's prompts.

use serde::Deserialize;

use super::fingerprint::{Fingerprint, WordSample};
use super::saved::{FindingRef, Label, PostedFinding, SavedClaim, SavedLocation, category_tag};
use super::state::{FindingState, SavedDismissal, SavedFinding, ShownFinding, State};
use crate::diff::Side;
use crate::report::{Confidence, Instruction, Vote};
use crate::text::Untrusted;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct StateV1 {
    blockers: Vec<FindingV1>,
    lost: bool,
    bindings: Vec<DismissalV1>,
    shown: Vec<RefV1>,
}

#[derive(Deserialize)]
struct FindingV1 {
    origin: String,
    path: Untrusted,
    mark: RefV1,
    claim: ClaimV1,
    #[serde(default)]
    cleared: Vec<Fingerprint>,
    #[serde(default)]
    gone: bool,
}

#[derive(Deserialize)]
struct ClaimV1 {
    profile: Untrusted,
    category: Untrusted,
    summary: Untrusted,
    confidence: Option<Confidence>,
    votes: Vec<(Untrusted, Option<bool>, Untrusted)>,
    quoted: bool,
    #[serde(default)]
    blanked: bool,
    instruction: Option<Instruction>,
}

#[derive(Deserialize)]
struct DismissalV1 {
    command: Fingerprint,
    mark: RefV1,
}

#[derive(Deserialize)]
struct RefV1 {
    id: String,
    finder: String,
    cwe: Option<u32>,
    file: Fingerprint,
    code: Fingerprint,
    side: Side,
    line: Option<u32>,
    words: WordSample,
    #[serde(default)]
    vouched: bool,
}

#[derive(Deserialize)]
pub(super) struct InlineV1 {
    mark: RefV1,
    label: Label,
}

impl From<StateV1> for State {
    fn from(old: StateV1) -> Self {
        let findings: Vec<_> = old.blockers.into_iter().map(SavedFinding::from).collect();
        // Only a blocking finding kept a category that is no CWE.
        let with_category = |old: RefV1| {
            let saved = findings.iter().find(|saved| saved.finding.id == old.id);
            let new = FindingRef::from(old);
            let category = saved.and_then(|saved| saved.finding.category.clone());
            FindingRef { category: category.or(new.category.clone()), ..new }
        };
        let dismissal = |DismissalV1 { command, mark }| SavedDismissal {
            command,
            id: mark.id.clone(),
            finding: with_category(mark),
            overruled: false,
        };
        let shown = |mark| ShownFinding { finding: with_category(mark), claim: None };
        Self {
            overflowed: old.lost,
            dismissals: old.bindings.into_iter().map(dismissal).collect(),
            shown: old.shown.into_iter().map(shown).collect(),
            findings,
            ..Self::default()
        }
    }
}

impl From<FindingV1> for SavedFinding {
    fn from(FindingV1 { origin, path, mark, claim, cleared, gone }: FindingV1) -> Self {
        // A vote with no grade counts as the strictest.
        let vote =
            |(lens, keep, reasoning)| Vote { lens, keep, reasoning, error: None, grade: None };
        Self {
            key: origin,
            path,
            finding: FindingRef { category: Some(category_tag(&claim.category)), ..mark.into() },
            claim: SavedClaim {
                profile: claim.profile,
                category: claim.category,
                summary: claim.summary,
                quote_matched: claim.quoted,
                without_comments: claim.blanked,
                instruction: claim.instruction,
                confidence: claim.confidence,
                votes: claim.votes.into_iter().map(vote).collect(),
                ..SavedClaim::default()
            },
            blocked_on: Vec::new(),
            edited: Default::default(),
            unrelated_votes: 0,
            state: FindingState::Migrated { cleared, was_gone: gone },
        }
    }
}

impl From<RefV1> for FindingRef {
    fn from(old: RefV1) -> Self {
        let RefV1 { id, finder, cwe, file, code, side, line, words, vouched } = old;
        let location = SavedLocation {
            path: file,
            file: None,
            definition: code,
            side,
            line,
            text: None,
            neighbours: None,
            missing_in: None,
            is_comment: false,
            words,
        };
        let category = cwe.map(|number| format!("cwe-{number}"));
        Self { id, origin: finder, category, location, is_authentic: vouched }
    }
}

impl From<InlineV1> for Vec<PostedFinding> {
    fn from(InlineV1 { mark, label }: InlineV1) -> Self {
        vec![PostedFinding { finding: mark.into(), label, remarks: [false; 2] }]
    }
}
