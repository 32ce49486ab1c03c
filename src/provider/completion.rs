//! A reply while it is put together. A plain body is read as a stream of one event.

use serde_json::Value;

use super::wire::{Protocol, is_present};
use crate::model::{Failure, FailureKind};

#[derive(Default)]
pub(super) struct Completion {
    /// The answer so far, without the reasoning that a server sends apart from it.
    pub text: String,
    /// The protocol's usage object, merged over all events.
    pub usage: Value,
    /// Whether the server gave a stop reason that means success.
    pub has_finished: bool,
    /// Whether the server said that no event follows.
    pub is_closed: bool,
    /// Whether Anthropic's current content block holds thinking.
    pub in_thinking: bool,
    /// Whether the server is Ollama behind the OpenAI protocol.
    pub is_ollama_v1: bool,
    /// The first failure counts, so a later `stop` cannot undo a `length`.
    failure: Option<Failure>,
}

impl Completion {
    /// Keeps the first failure. Reading goes on after one, since the usage comes last.
    pub fn note(&mut self, result: Result<(), Failure>) {
        self.failure = self.failure.take().or(result.err());
    }

    /// Takes each count that `usage` gives. Streams repeat counts, and pad events with zeros.
    pub fn update_usage(&mut self, usage: &Value) {
        let fields = usage.as_object().into_iter().flatten();
        for (name, value) in fields.filter(|(_, value)| is_present(value)) {
            self.usage[name] = value.clone();
        }
    }

    /// The answer, if the server finished it and all of it arrived.
    pub fn into_text(self, protocol: Protocol, was_streamed: bool) -> Result<String, Failure> {
        if let Some(failure) = self.failure {
            return Err(failure);
        }
        let has_ended = match protocol {
            // Some servers send no `[DONE]`, and the usage is the last thing before it.
            Protocol::OpenAi(_) => self.is_closed || !self.usage.is_null(),
            Protocol::Anthropic | Protocol::Ollama => self.is_closed,
            Protocol::Gemini => true,
        };
        if self.has_finished && (has_ended || !was_streamed) {
            Ok(self.text)
        } else if was_streamed {
            Err(Failure::new(FailureKind::Outage, "the stream broke off"))
        } else if protocol == Protocol::Ollama && !self.is_closed && !self.text.is_empty() {
            Err(Failure::new(FailureKind::CutOff, "Ollama stops a model that repeats itself"))
        } else {
            let words = "the server does not say that the reply is complete";
            Err(Failure::new(FailureKind::Rejected, words)
                .with_advice("check baseUrl and protocol"))
        }
    }
}
