//! One question to a model, with the reply read strictly.

use super::Panel;
use super::profile::Profile;
use super::reply::ReplyError;
use crate::model::{CallErrorKind, Prompt, Provider};
use crate::report::GapReason;
use crate::text::Untrusted;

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

    /// Whether asking about less could work.
    pub fn is_about_size(&self) -> bool {
        matches!(self.kind, CallErrorKind::TooLarge | CallErrorKind::CutOff)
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

impl Panel<'_> {
    /// An unusable reply is asked for once more. A usable one never is, whatever it says.
    pub(super) async fn ask<T>(
        &self,
        profile: &Profile,
        provider: &Provider,
        prompt: &Prompt,
        read: fn(&str) -> Result<T, ReplyError>,
    ) -> Result<T, Unanswered> {
        let attempt = async || match self.caller.call(provider, &profile.id, prompt).await {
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
            detail: format!(
                "provider {} gave no usable reply in two tries: {error}",
                provider.name()
            )
            .into(),
        })
    }
}
