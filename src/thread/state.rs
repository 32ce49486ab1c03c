//! What one run leaves for the next, in the first line of its summary comment.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::code::{CodeIndex, SeenCode};
use super::fingerprint::Fingerprint;
use super::saved::{FindingRef, SavedClaim};
use crate::report::{Dispute, Finding, Flag, TokensCharged};
use crate::text::Untrusted;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// Every finding that a panel ever made blocking, since its code can come back.
    pub findings: Vec<SavedFinding>,
    /// One of them was dropped for want of room.
    pub overflowed: bool,
    /// The code of each changed file, for each version of the change on which a finding last blocked.
    pub versions: BTreeMap<Fingerprint, BTreeMap<Untrusted, Fingerprint>>,
    pub dismissals: Vec<SavedDismissal>,
    pub disputes: Vec<SavedDispute>,
    /// The findings that people were last shown, and so can name in a command. Newest first.
    pub shown: Vec<ShownFinding>,
    pub reviewed: Vec<ReviewedFile>,
    /// What a model flagged in the discussion with this fingerprint.
    pub flags: Option<(Fingerprint, Vec<Flag>)>,
    pub charged: TokensCharged,
    /// The `/quorum review` commands that were carried out.
    pub full_reviews: BTreeSet<Fingerprint>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedFinding {
    /// Unlike its id, this stays the same when its code changes.
    pub key: String,
    pub path: Untrusted,
    pub finding: FindingRef,
    pub claim: SavedClaim,
    /// The versions of the whole change on which it blocked, oldest first.
    pub blocked_on: Vec<Fingerprint>,
    /// The paths that pushes changed between its first vote and its last. A fix can take several.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub edited: BTreeSet<Untrusted>,
    /// Votes that it got after pushes which touched nothing that its voters had seen.
    pub unrelated_votes: u8,
    pub state: FindingState,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum FindingState {
    /// It blocks. `seen` is its file and the related code of its last vote.
    Open { seen: SeenCode },
    /// A panel closed it. That lasts while the code which this panel saw is unchanged.
    Closed { seen: SeenCode },
    /// Its file went back to the base.
    Reverted,
    /// From version 1, which knew only its definition: the versions of that which a panel let go.
    Migrated { cleared: Vec<Fingerprint>, was_gone: bool },
}

impl FindingState {
    pub fn is_closed(&self) -> bool {
        matches!(self, Self::Closed { .. } | Self::Reverted)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedDismissal {
    pub command: Fingerprint,
    /// The id that the command named.
    pub id: String,
    /// The finding, on the latest code for which the dismissal held.
    pub finding: FindingRef,
    /// A panel that knew the maintainer's reason has made the claim block again.
    pub overruled: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct SavedDispute {
    pub command: Fingerprint,
    pub finding: FindingRef,
    pub dispute: Dispute,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ShownFinding {
    pub finding: FindingRef,
    /// For the vote on a dispute. `None` where the saved finding has it, or there was no room.
    pub claim: Option<SavedClaim>,
}

/// A file that one profile need not read again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ReviewedFile {
    /// Of the file's blobs, the profile and the settings.
    pub key: Fingerprint,
    /// The other files that its finder and voters were shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<SeenCode>,
    /// Its findings that do not block, by their position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<(Option<usize>, SavedClaim)>,
}

impl State {
    /// Adds what only `other` knows.
    pub fn merge(&mut self, other: Self) {
        for theirs in other.findings {
            match self.findings.iter_mut().find(|ours| ours.key == theirs.key) {
                Some(ours) => {
                    let known = std::mem::replace(&mut ours.blocked_on, theirs.blocked_on);
                    ours.blocked_on.retain(|version| !known.contains(version));
                    ours.blocked_on.extend(known);
                }
                None => self.findings.push(theirs),
            }
        }
        self.overflowed |= other.overflowed;
        self.versions.extend(other.versions);
        add_new(&mut self.dismissals, other.dismissals, |it| it.command.clone());
        add_new(&mut self.disputes, other.disputes, |it| it.command.clone());
        add_new(&mut self.shown, other.shown, |it| it.finding.id.clone());
        add_new(&mut self.reviewed, other.reviewed, |it| it.key.clone());
        self.flags = self.flags.take().or(other.flags);
        if other.full_reviews.is_superset(&self.full_reviews) {
            self.charged = self.charged.max(other.charged);
        }
        self.full_reviews.extend(other.full_reviews);
    }

    /// Drops all that could hide a finding, so that signing the state later does not vouch for it.
    pub fn distrust(&mut self) {
        (self.reviewed, self.flags) = Default::default();
        self.refs().for_each(|it| it.is_authentic = false);
    }

    pub fn refs(&mut self) -> impl Iterator<Item = &mut FindingRef> {
        let findings = self.findings.iter_mut().map(|it| &mut it.finding);
        let dismissed = self.dismissals.iter_mut().map(|it| &mut it.finding);
        findings.chain(dismissed).chain(self.shown.iter_mut().map(|it| &mut it.finding))
    }

    /// The finding with this id, as it was last shown.
    pub fn finding(&self, id: &str) -> Option<&FindingRef> {
        let saved = self.findings.iter().map(|it| &it.finding);
        self.shown.iter().map(|it| &it.finding).chain(saved).find(|it| it.id == id)
    }

    pub fn open_finding(&self, id: &str) -> Option<&SavedFinding> {
        let mut open =
            self.findings.iter().filter(|it| matches!(it.state, FindingState::Open { .. }));
        open.find(|it| it.finding.id == id)
    }

    /// How a later run finds this finding. One whose line is missing keeps its last location.
    pub fn current_ref(&self, finding: &Finding, code: &CodeIndex<'_>) -> Option<FindingRef> {
        let saved = self.open_finding(&finding.id).map(|it| it.finding.clone());
        saved.or_else(|| FindingRef::new(finding, code))
    }
}

pub(super) fn add_new<T, K: Eq + Hash>(list: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K) {
    let mut known: HashSet<_> = list.iter().map(&key).collect();
    list.extend(more.into_iter().filter(|item| known.insert(key(item))));
}
