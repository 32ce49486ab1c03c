//! The `Model` for every HTTP protocol.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use async_trait::async_trait;
use serde_json::Value;

use super::completion::Completion;
use super::error::blames_streaming;
use super::framing::MAX_EVENT_BYTES;
use super::transport::{BodyLimits, ModelTransport, ResponseEvents};
use super::truncation::check_ollama_window;
use super::wire::{Messages, OpenAiDialect, Protocol, RequestOptions, StructuredOutput};
use super::{
    Endpoint, Network, TruncationCheck, anthropic, check_reply_cap, gemini, ollama, openai,
};
use crate::model::{Failure, FailureKind, Model, Prompt, Reply, Tokens};

/// A stream wraps each token in an event of a few hundred bytes.
const MAX_STREAM_BYTES_PER_TOKEN: usize = 1024;

/// A model behind an [`Endpoint`]. It opens no connection and loads no root before its first call.
pub struct HttpModel {
    transport: ModelTransport,
    options: RequestOptions,
    truncation: TruncationCheck,
    /// Cleared once the server has refused to stream.
    streams: AtomicBool,
}

impl HttpModel {
    pub fn new(mut endpoint: Endpoint, network: Network, options: RequestOptions) -> Self {
        if options.protocol == Protocol::Anthropic {
            endpoint.default_header(anthropic::VERSION);
        }
        Self {
            transport: ModelTransport::new(endpoint, network),
            options,
            truncation: TruncationCheck::default(),
            streams: AtomicBool::new(true),
        }
    }

    async fn send(&self, messages: &Messages<'_>) -> Result<ResponseEvents<'_>, Failure> {
        let options = &self.options;
        let mut request = match options.protocol {
            Protocol::OpenAi(dialect) => openai::request(messages, options, dialect),
            Protocol::Anthropic => anthropic::request(messages, options),
            Protocol::Gemini => gemini::request(messages, options),
            Protocol::Ollama => ollama::request(messages, options),
        };
        request.body = request.body.map(|own| {
            let mut body = Value::Object(options.extra_body.clone());
            overlay(&mut body, own);
            body
        });
        let framing = messages.reply_cap.saturating_mul(MAX_STREAM_BYTES_PER_TOKEN);
        let limits = BodyLimits {
            bytes: framing.saturating_add(MAX_EVENT_BYTES),
            idle: options.idle_timeout.filter(|_| messages.stream),
        };
        self.transport.open(&request, limits).await
    }

    async fn exchange(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let protocol = self.options.protocol;
        let mut messages = Messages::new(prompt, &self.options, self.streams.load(Relaxed))?;
        let mut body = match self.send(&messages).await {
            Err(failure) if messages.stream && blames_streaming(&failure) => {
                self.streams.store(false, Relaxed);
                messages.stream = false;
                self.send(&messages).await?
            }
            sent => sent?,
        };
        let mut completion = Completion::default();
        while !completion.is_closed
            && let Some(events) = body.next().await?
        {
            events.iter().for_each(|event| read_event(protocol, event, &mut completion));
        }
        completion.is_closed |= body.decoder.saw_done();

        let reported = reported_tokens(protocol, &completion.usage);
        // Some gateways write zeros where they did not count.
        let tokens = Some(reported).filter(|tokens| tokens.input > 0);
        let prompt_check =
            tokens.map_or(Ok(()), |tokens| self.check_prompt(prompt, tokens, &completion));
        let cap_check = check_reply_cap(&completion.text, reported.output, messages.reply_cap);
        let text = match completion.into_text(protocol, body.decoder.is_stream()) {
            Ok(text) => cap_check.map(|()| text),
            // With a missing or unknown stop reason, a spent cap is the better explanation.
            Err(failure) if matches!(failure.kind, FailureKind::Rejected | FailureKind::Outage) => {
                cap_check.and(Err(failure))
            }
            Err(failure) => Err(failure),
        };
        match prompt_check.and(text) {
            Ok(text) => Ok(Reply { text: text.into(), tokens }),
            // A stream that broke off has reported only part of what it used.
            Err(failure) if failure.kind == FailureKind::Outage && body.decoder.is_stream() => {
                Err(failure)
            }
            Err(failure) => Err(Failure { tokens, ..failure }),
        }
    }

    /// Fails if the server's count shows that it read only part of the prompt.
    fn check_prompt(
        &self,
        prompt: &Prompt,
        tokens: Tokens,
        completion: &Completion,
    ) -> Result<(), Failure> {
        // Ollama's own API is told to refuse rather than cut, and some of its versions leave the
        // cached prefix out of the count.
        if self.options.protocol == Protocol::Ollama {
            return Ok(());
        }
        self.truncation.check(prompt, tokens.input)?;
        if completion.is_ollama_v1 { check_ollama_window(tokens.input) } else { Ok(()) }
    }

    /// Masks the failure. A server names its own fields, so this advises the option that sets them.
    fn explained(&self, failure: Failure) -> Failure {
        let failure = self.transport.masked(failure);
        let said = failure.detail.expose();
        let names = |fields: &[&str]| fields.iter().any(|field| said.contains(field));
        let advice = match failure.kind {
            FailureKind::BadKey if !self.transport.sends_key() => {
                "this provider has no key, so set apiKeyEnv, the input api-key or QUORUM_RESEARCH_API_KEY"
            }
            FailureKind::Rejected
                if self.options.protocol == Protocol::OpenAi(OpenAiDialect::MaxTokens)
                    && names(&["max_completion_tokens"]) =>
            {
                "to send that field, set preset to openai and keep baseUrl"
            }
            FailureKind::Rejected
                if self.options.structured_output != StructuredOutput::Prompt
                    && names(&["response_format", "json_schema", "output_config"]) =>
            {
                "to leave that field out, set structuredOutput to prompt"
            }
            FailureKind::Rejected if failure.blames_reply_cap => "lower maxTokens",
            _ => return failure,
        };
        failure.with_advice(advice)
    }
}

#[async_trait]
impl Model for HttpModel {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        self.exchange(prompt).await.map_err(|failure| self.explained(failure))
    }

    async fn preflight(&self) -> Result<(), Failure> {
        if self.options.protocol != Protocol::Ollama {
            return Ok(());
        }
        let checked = ollama::preflight(&self.transport, &self.options).await;
        checked.map_err(|failure| self.explained(failure))
    }
}

/// Merges objects; anywhere else `top` wins, so `extraBody` can add and never replace.
fn overlay(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (name, value) in top {
                overlay(base.entry(name).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

fn read_event(protocol: Protocol, event: &Value, completion: &mut Completion) {
    let result = match protocol {
        Protocol::OpenAi(_) => openai::read(event, completion),
        Protocol::Anthropic => anthropic::read(event, completion),
        Protocol::Gemini => gemini::read(event, completion),
        Protocol::Ollama => ollama::read(event, completion),
    };
    completion.note(result);
}

/// The counts that the server left out are 0.
fn reported_tokens(protocol: Protocol, usage: &Value) -> Tokens {
    match protocol {
        Protocol::OpenAi(_) => openai::tokens(usage),
        Protocol::Anthropic => anthropic::tokens(usage),
        Protocol::Gemini => gemini::tokens(usage),
        Protocol::Ollama => ollama::tokens(usage),
    }
}
