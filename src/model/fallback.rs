//! Which fallbacks answered during a review, for the result's models and notices.

use std::collections::BTreeMap;

use super::{CallError, Provider};

/// By the names of the provider that was wanted and of the one that answered.
#[derive(Default)]
pub(super) struct FallbackLog(BTreeMap<(String, String), FallbackUse>);

struct FallbackUse {
    model_id: String,
    answers: u64,
    /// The first error for which the request was passed on.
    cause: Option<String>,
}

impl FallbackLog {
    pub fn record(&mut self, wanted: &Provider, answered: &Provider, cause: Option<&CallError>) {
        let names = (wanted.name().to_owned(), answered.name().to_owned());
        let model_id = answered.model_id().to_owned();
        let entry =
            self.0.entry(names).or_insert(FallbackUse { model_id, answers: 0, cause: None });
        entry.answers += 1;
        if entry.cause.is_none() {
            entry.cause = cause.map(|error| error.detail.expose().to_owned());
        }
    }

    pub fn model_ids(&self) -> Vec<String> {
        self.0.values().map(|used| used.model_id.clone()).collect()
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|((wanted, answered), FallbackUse { model_id, answers, cause })| {
            let requests = if *answers == 1 { "request" } else { "requests" };
            let cause = cause.as_ref().map_or(String::new(), |cause| format!(", after {cause}"));
            format!(
                "the fallback {answered} ({model_id}) answered {answers} {requests} in place of \
                 {wanted}{cause}"
            )
        })
    }
}
