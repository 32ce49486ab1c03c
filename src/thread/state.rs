//! What one run leaves for the next, in the first line of its summary comment.

use std::collections::HashSet;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::claim::{Claim, Mark};
use super::identity::Kind;
use super::sketch::Key;
use super::{Comment, Identity};
use crate::report::Flag;
use crate::text::Untrusted;

/// The most dismissals of one pull request. Each needs room in the state for good.
pub(super) const MAX_BINDINGS: usize = 50;

const UNREADABLE: &str = "The state in quorum's summary comment is damaged or of an unknown version. The change was reviewed in full, and findings of earlier runs are forgotten.";
const UNSIGNED: &str = "The state in quorum's summary comment was not signed with this state key. Its open findings still count, and the change was reviewed in full.";

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct State {
    /// Every finding of a panel that ever blocked, since its code can come back.
    pub blockers: Vec<Blocker>,
    /// A blocker was dropped for want of room.
    pub lost: bool,
    pub bindings: Vec<Binding>,
    /// The findings that maintainers were last shown, newest first.
    pub shown: Vec<Mark>,
    /// A key for each file and profile that needs no new review.
    pub reviewed: Vec<Key>,
    pub notes: Vec<Note>,
    /// What a model flagged in the discussion with this key.
    pub flags: Option<(Key, Vec<Flag>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Blocker {
    /// It stays the same while the finding follows its code.
    pub origin: Key,
    pub path: Untrusted,
    pub mark: Mark,
    pub claim: Claim,
    /// Fingerprints of the versions of its code that blocked, oldest first.
    pub held: Vec<Key>,
    /// Those of the versions that a panel let go.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cleared: Vec<Key>,
    /// The last vote let it go.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub closed: bool,
    /// Its code was absent from the last change that could be read in full.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub gone: bool,
}

/// The code that a maintainer had been shown when they dismissed a finding.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Binding {
    pub command: Key,
    pub mark: Mark,
}

/// A finding that does not block, in a reviewed file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Note {
    pub file: Key,
    pub at: Option<usize>,
    pub finder: String,
    pub claim: Claim,
}

impl State {
    /// The state of all of this job's summaries, and what was wrong with it.
    pub fn read(identity: &Identity, comments: &[Comment]) -> (Self, Option<&'static str>) {
        let (mut state, mut trouble) = (Self::default(), None);
        for (_, marker) in identity.marked(Kind::Summary, comments) {
            let Some(mut stored) = marker.read::<Self>() else {
                trouble = Some(UNREADABLE);
                continue;
            };
            if !identity.signed(&marker) {
                stored.distrust();
                trouble = trouble.or(identity.has_key().then_some(UNSIGNED));
            }
            state.absorb(stored);
        }
        (state, trouble)
    }

    /// Adds what only `other` knows.
    pub fn absorb(&mut self, other: Self) {
        for blocker in other.blockers {
            match self.blockers.iter_mut().find(|known| known.origin == blocker.origin) {
                Some(known) => add_new(&mut known.held, blocker.held, Key::clone),
                None => self.blockers.push(blocker),
            }
        }
        self.lost |= other.lost;
        add_new(&mut self.bindings, other.bindings, |binding| binding.command.clone());
        self.bindings.truncate(MAX_BINDINGS);
        add_new(&mut self.shown, other.shown, |mark| mark.id.clone());
        self.absorb_reviews(other.reviewed, other.notes);
        self.flags = self.flags.take().or(other.flags);
    }

    /// A file's notes come from the same review as its key.
    pub fn absorb_reviews(&mut self, reviewed: Vec<Key>, notes: Vec<Note>) {
        self.notes.extend(notes.into_iter().filter(|note| !self.reviewed.contains(&note.file)));
        add_new(&mut self.reviewed, reviewed, Key::clone);
    }

    /// Drops all that could make a verdict milder, so that signing it later launders nothing.
    fn distrust(&mut self) {
        (self.reviewed, self.notes, self.flags) = Default::default();
        let blockers = self.blockers.iter_mut().map(|blocker| &mut blocker.mark);
        let bindings = self.bindings.iter_mut().map(|binding| &mut binding.mark);
        blockers.chain(bindings).chain(&mut self.shown).for_each(|mark| mark.vouched = false);
    }

    /// The last that was shown of the finding with this id.
    pub fn mark(&self, id: &str) -> Option<&Mark> {
        let blockers = self.blockers.iter().map(|blocker| &blocker.mark);
        self.shown.iter().chain(blockers).find(|mark| mark.id == id)
    }
}

pub(super) fn add_new<T, K: Eq + Hash>(list: &mut Vec<T>, more: Vec<T>, key: impl Fn(&T) -> K) {
    let mut known: HashSet<_> = list.iter().map(&key).collect();
    list.extend(more.into_iter().filter(|item| known.insert(key(item))));
}
