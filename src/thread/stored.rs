//! Reads what quorum's comments store, in any version of the format.

use super::identity::{Marker, MarkerKind};
use super::saved::PostedFinding;
use super::state::State;
use super::v1::{InlineV1, StateV1};
use super::{Comment, Identity};

const UNREADABLE: &str = "The state in quorum's summary comment is damaged or of an unknown version. The change was reviewed in full, and findings of earlier runs are forgotten.";
const UNSIGNED: &str = "The state in quorum's summary comment was not signed with this state key. Its open findings still count, and the change was reviewed in full.";

/// The state of all of this job's summaries, and a notice if something was wrong with it.
pub(super) fn state_of_job(
    identity: &Identity,
    comments: &[Comment],
) -> (State, Option<&'static str>) {
    let (mut merged, mut notice) = (State::default(), None);
    for (_, marker) in identity.marked(MarkerKind::Summary, comments) {
        let Some(mut stored) = state(&marker) else {
            notice = Some(UNREADABLE);
            continue;
        };
        if !identity.signed(&marker) {
            stored.distrust();
            notice = notice.or(identity.has_key().then_some(UNSIGNED));
        }
        merged.merge(stored);
    }
    (merged, notice)
}

pub(super) fn state(summary: &Marker<'_>) -> Option<State> {
    summary.read::<StateV1, _>()
}

pub(super) fn posted(inline: &Marker<'_>) -> Option<Vec<PostedFinding>> {
    inline.read::<InlineV1, _>()
}
