//! Fits state into its share of a comment. What has to go costs a review or a gap, never a pass.

use std::collections::HashSet;

use serde::Serialize;

use super::state::State;

/// Bytes of JSON, which are 50,000 characters in the comment.
const ROOM: usize = 37_500;
/// Kept for reviewed files: 120 of them under three profiles.
const CARRY_ROOM: usize = 9_000;
const SHORT_SUMMARY: usize = 160;
const FEW_SHOWN: usize = 5;

impl State {
    pub(super) fn packed(mut self) -> Self {
        if size(&self) <= ROOM {
            return self;
        }
        let reviewed = std::mem::take(&mut self.reviewed);
        let (mut notes, flags) = (std::mem::take(&mut self.notes), self.flags.take());
        notes.iter_mut().for_each(|note| note.claim.forget_reasoning());
        self.shrink_to(ROOM - CARRY_ROOM.min(size(&reviewed) + size(&notes) + size(&flags)));
        // A file must not be carried without its blocking findings, or without the flags.
        if self.lost || size(&self) + size(&flags) > ROOM {
            return self;
        }
        self.flags = flags;
        let noted: HashSet<_> = notes.iter().map(|note| note.file.clone()).collect();
        let (costly, cheap): (Vec<_>, Vec<_>) =
            reviewed.into_iter().partition(|key| noted.contains(key));
        let mut room = ROOM.saturating_sub(size(&self));
        for key in cheap.into_iter().chain(costly) {
            let own: Vec<_> = notes.extract_if(.., |note| note.file == key).collect();
            let needed = size(&key) + 1 + own.iter().map(|note| size(note) + 1).sum::<usize>();
            if let Some(left) = room.checked_sub(needed) {
                room = left;
                self.reviewed.push(key);
                self.notes.extend(own);
            }
        }
        self
    }

    fn shrink_to(&mut self, room: usize) {
        let savings: [fn(&mut Self); 3] = [
            |state| state.blockers.iter_mut().for_each(|blocker| blocker.claim.forget_reasoning()),
            |state| state.shown.truncate(FEW_SHOWN),
            |state| {
                state.blockers.iter_mut().for_each(|blocker| blocker.claim.shorten(SHORT_SUMMARY))
            },
        ];
        for save in savings {
            if size(self) > room {
                save(self);
            }
        }
        let mut excess = size(self).saturating_sub(room);
        while excess > 0
            && let Some(blocker) = self.blockers.pop()
        {
            self.lost = true;
            excess = excess.saturating_sub(size(&blocker));
        }
        // Only forged state is still too large.
        if excess > 0 {
            *self = Self { lost: true, ..Self::default() };
        }
    }
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(usize::MAX / 2, |json| json.len())
}
