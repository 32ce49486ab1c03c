//! One question to a model, with the reply read strictly.

use super::profile::Profile;
use super::reply::ReplyError;
use crate::model::{CallErrorKind, Caller, Prompt, Provider};
use crate::report::GapReason;
use crate::text::Untrusted;

const SMALL_PART_ROWS: usize = 64;

/// A question that got no usable answer.
#[derive(Clone)]
pub(super) struct Unanswered {
    kind: CallErrorKind,
    pub detail: Untrusted,
}

impl Unanswered {
    pub fn too_large(detail: &str) -> Self {
        Self { kind: CallErrorKind::TooLarge, detail: detail.into() }
    }

    /// Whether asking about half of a part with this many rows could work. A reply about a small part is
    /// cut off because the model thinks at length, and only a higher `maxTokens` mends that.
    pub fn may_work_halved(&self, rows: usize) -> bool {
        self.kind == CallErrorKind::TooLarge
            || self.kind == CallErrorKind::CutOff && rows > SMALL_PART_ROWS
    }

    /// The limit that was hit, if the model is not to blame.
    pub fn limit(&self) -> Option<GapReason> {
        match self.kind {
            CallErrorKind::TooLarge => Some(GapReason::RequestTooLarge),
            CallErrorKind::Budget => Some(GapReason::BudgetExhausted),
            CallErrorKind::Deadline => Some(GapReason::Deadline),
            CallErrorKind::CutOff | CallErrorKind::Malformed | CallErrorKind::Failed => None,
        }
    }

    pub fn research_gap(&self) -> GapReason {
        self.limit().unwrap_or(GapReason::ResearchFailed)
    }
}

/// An unusable reply is asked for once more. A usable one never is, whatever it says.
pub(super) async fn ask<T>(
    caller: &Caller,
    profile: &Profile,
    provider: &Provider,
    prompt: &Prompt,
    read: fn(&str) -> Result<T, ReplyError>,
) -> Result<T, Unanswered> {
    let attempt = async || match caller.call(provider, &profile.id, prompt).await {
        Ok(reply) => Ok(read(reply.expose())),
        Err(error) => Err(Unanswered { kind: error.kind, detail: error.detail }),
    };
    match attempt().await {
        Ok(Ok(answer)) => return Ok(answer),
        Err(failed) if failed.kind != CallErrorKind::Malformed => return Err(failed),
        _ => {}
    }
    attempt().await?.map_err(|error| Unanswered {
        kind: CallErrorKind::Failed,
        detail: format!("provider {} gave no usable reply in two tries: {error}", provider.name())
            .into(),
    })
}
