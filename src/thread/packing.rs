//! Fits the state into its share of a comment. What has to go costs a review or a gap, never a pass.

use super::identity::encode;
use super::saved::shortened;
use super::state::State;

/// Characters of the summary comment.
const ROOM: usize = 50_000;
/// The most that one dismissal takes of them.
const DISMISSAL_CHARS: usize = 260;
/// More reviewed files never fit.
const MAX_REVIEWED: usize = 2500;
const FEW_REVIEWED: usize = 300;
const FEW_SHOWN: usize = 5;
const SHORT_SUMMARY_CHARS: usize = 160;

/// Each frees some room, and returns whether it can free more. The least useful goes first.
const SAVINGS: [fn(&mut State) -> bool; 7] = [
    |state| {
        let carried = state.reviewed.iter_mut().flat_map(|file| &mut file.findings);
        let saved = state.findings.iter_mut().map(|saved| &mut saved.claim);
        carried.map(|(_, claim)| claim).chain(saved).for_each(|claim| claim.forget_reasoning());
        false
    },
    |state| drop_a_tenth(&mut state.reviewed, FEW_REVIEWED),
    |state| {
        state.shown.iter_mut().for_each(|shown| shown.claim = None);
        state.versions.pop_last().is_some()
    },
    |state| drop_a_tenth(&mut state.reviewed, 0),
    |state| {
        state.flags = None;
        state.shown.truncate(FEW_SHOWN);
        for claim in state.findings.iter_mut().map(|saved| &mut saved.claim) {
            claim.summary = shortened(claim.summary.expose(), SHORT_SUMMARY_CHARS);
            claim.advice = Default::default();
        }
        state.refs().for_each(|finding| finding.location.neighbours = None);
        false
    },
    |state| drop_a_tenth(&mut state.disputes, 0),
    |state| {
        state.overflowed |= !state.findings.is_empty();
        drop_a_tenth(&mut state.findings, 0)
    },
];

impl State {
    pub(super) fn packed(mut self) -> Self {
        // Files without findings cost least, so they are the last to go.
        self.reviewed.sort_by_key(|file| !file.findings.is_empty());
        self.reviewed.truncate(MAX_REVIEWED);
        for save in SAVINGS {
            loop {
                if self.size() <= ROOM {
                    return self;
                }
                if !save(&mut self) {
                    break;
                }
            }
        }
        // Only forged state can still be too large.
        if self.size() <= ROOM { self } else { Self { overflowed: true, ..Self::default() } }
    }

    /// How many more dismissals fit beside the saved findings and dismissals.
    pub(super) fn room_for_dismissals(&self) -> usize {
        let mut needed =
            Self { reviewed: Vec::new(), versions: Default::default(), ..self.clone() };
        // The last two drop disputes and findings, which a dismissal must not push out.
        SAVINGS[..SAVINGS.len() - 2].iter().for_each(|save| _ = save(&mut needed));
        ROOM.saturating_sub(needed.size()) / DISMISSAL_CHARS
    }

    fn size(&self) -> usize {
        encode(self).map_or(usize::MAX, |payload| payload.len())
    }
}

fn drop_a_tenth<T>(list: &mut Vec<T>, least: usize) -> bool {
    list.truncate((list.len() * 9 / 10).max(least));
    list.len() > least
}
