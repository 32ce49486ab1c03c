//! The `Model` for every HTTP protocol.

use async_trait::async_trait;
use serde_json::Value;

use super::transport::Transport;
use super::wire::{Dialect, Messages, Options, Protocol, Request, StructuredOutput};
use super::{Cuts, Endpoint, Network, anthropic, gemini, ollama, openai};
use crate::model::{Failure, FailureKind, Model, Prompt, Reply};

/// A model behind an [`Endpoint`]. It opens no connection and loads no root before its first call.
pub struct HttpModel {
    transport: Transport,
    options: Options,
    cuts: Cuts,
}

impl HttpModel {
    pub fn new(mut endpoint: Endpoint, network: Network, options: Options) -> Self {
        if options.protocol == Protocol::Anthropic {
            endpoint.default_header(anthropic::VERSION);
        }
        Self { transport: Transport::new(endpoint, network), options, cuts: Cuts::default() }
    }

    fn request(&self, prompt: &Prompt) -> Result<Request, Failure> {
        let options = &self.options;
        let messages = Messages::new(prompt, options)?;
        let Request { path, body: own } = match options.protocol {
            Protocol::OpenAi(dialect) => openai::request(&messages, options, dialect),
            Protocol::Anthropic => anthropic::request(&messages, options),
            Protocol::Gemini => gemini::request(&messages, options),
            Protocol::Ollama => ollama::request(&messages, options),
        };
        let mut body = Value::Object(options.extra_body.clone());
        overlay(&mut body, own);
        Ok(Request { path, body })
    }

    async fn exchange(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let request = self.request(prompt)?;
        let reply = self.transport.send(&request.path, Some(&request.body)).await?;
        let answer = match self.options.protocol {
            Protocol::OpenAi(_) => openai::answer(&reply),
            Protocol::Anthropic => anthropic::answer(&reply),
            Protocol::Gemini => gemini::answer(&reply),
            Protocol::Ollama => ollama::answer(&reply),
        };
        // Some gateways write zeros where they did not count.
        let tokens = answer.tokens.filter(|tokens| tokens.input > 0);
        let read_whole = tokens.map_or(Ok(()), |tokens| self.cuts.check(prompt, tokens.input));
        match read_whole.and(answer.text) {
            Ok(text) => Ok(Reply { text: text.into(), tokens }),
            Err(failure) => Err(Failure { tokens, ..failure }),
        }
    }

    /// The failure as it may be shown. A server names its own fields, so this adds quorum's option.
    fn explained(&self, failure: Failure) -> Failure {
        let failure = self.transport.masked(failure);
        let said = failure.detail.expose();
        let names = |fields: &[&str]| fields.iter().any(|field| said.contains(field));
        let hint = match failure.kind {
            FailureKind::BadKey if !self.transport.sends_key() => {
                "this provider has no key, so set apiKeyEnv, the input api-key or QUORUM_RESEARCH_API_KEY"
            }
            FailureKind::Rejected
                if self.options.protocol == Protocol::OpenAi(Dialect::MaxTokens)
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
            _ => return failure,
        };
        Failure { detail: format!("{}; {hint}", said.trim_end_matches('.')).into(), ..failure }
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
