//! What the protocols share: their options, the request, and helpers that read a server's JSON.

use std::borrow::Cow;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::model::{Failure, FailureKind, Prompt};

/// The one header in which a key travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyHeader {
    Bearer,
    ApiKey,
    XApiKey,
    XGoogApiKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    OpenAi(OpenAiDialect),
    Anthropic,
    Gemini,
    Ollama,
}

/// Where servers that call themselves OpenAI-compatible differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OpenAiDialect {
    MaxTokens,
    MaxCompletionTokens,
    /// Refuses `stream_options`, and reports the usage of a stream unasked.
    Mistral,
    /// Has plugins that must be turned off in each request.
    OpenRouter,
}

impl Protocol {
    pub fn key_header(self) -> KeyHeader {
        match self {
            Self::OpenAi(_) | Self::Ollama => KeyHeader::Bearer,
            Self::Anthropic => KeyHeader::XApiKey,
            Self::Gemini => KeyHeader::XGoogApiKey,
        }
    }
}

/// How the server is asked to hold the reply to its schema. The prompt states it in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StructuredOutput {
    /// The server enforces the schema.
    Schema,
    /// The server enforces only that the reply is JSON.
    Json,
    /// The server is asked for nothing.
    Prompt,
}

/// Where the instructions go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum SystemPrompt {
    /// In a system message, apart from the data.
    #[default]
    System,
    /// At the start of the user message, for a model that has no system role.
    Inline,
}

/// Everything that shapes a request but the prompt.
#[derive(Clone, Debug)]
pub struct RequestOptions {
    pub protocol: Protocol,
    pub model: String,
    pub context_tokens: usize,
    /// The reply cap, unless the prompt carries a larger one.
    pub reply_tokens: usize,
    /// The longest silence in a stream.
    pub idle_timeout: Option<Duration>,
    pub structured_output: StructuredOutput,
    pub system_prompt: SystemPrompt,
    pub temperature: Option<f64>,
    pub extra_body: Map<String, Value>,
}

pub(super) struct WireRequest {
    /// Below the base URL.
    pub path: Vec<String>,
    pub query: Option<(&'static str, &'static str)>,
    /// `None` for a GET.
    pub body: Option<Value>,
}

impl WireRequest {
    pub fn get(path: &[&str]) -> Self {
        Self { path: path.iter().copied().map(String::from).collect(), query: None, body: None }
    }

    pub fn post(path: &[&str], body: Value) -> Self {
        Self { body: Some(body), ..Self::get(path) }
    }
}

/// A prompt as the options lay it out. The user message is `shared`, then `tail`.
pub(super) struct Messages<'a> {
    pub system: Option<&'a str>,
    pub shared: Cow<'a, str>,
    pub tail: &'a str,
    pub reused: bool,
    pub reply_cap: usize,
    pub stream: bool,
    pub schema_name: &'static str,
    pub schema: Value,
}

impl<'a> Messages<'a> {
    pub fn new(
        prompt: &'a Prompt,
        options: &RequestOptions,
        stream: bool,
    ) -> Result<Self, Failure> {
        let (system, shared) = match options.system_prompt {
            SystemPrompt::System => (Some(prompt.system()), prompt.shared().into()),
            SystemPrompt::Inline => {
                (None, format!("{}\n\n{}", prompt.system(), prompt.shared()).into())
            }
        };
        Ok(Self {
            system,
            shared,
            tail: prompt.tail(),
            reused: prompt.is_reused(),
            reply_cap: prompt.reply_cap().unwrap_or(options.reply_tokens),
            stream,
            schema_name: prompt.schema().name,
            schema: serde_json::from_str(prompt.schema_json())
                .map_err(|_| Failure::new(FailureKind::Rejected, "the reply schema is not JSON"))?,
        })
    }

    pub fn user(&self) -> String {
        format!("{}{}", self.shared, self.tail)
    }

    /// The list that OpenAI and Ollama take.
    pub fn by_role(&self) -> Value {
        let system = self.system.map(|text| json!({ "role": "system", "content": text }));
        system.into_iter().chain([json!({ "role": "user", "content": self.user() })]).collect()
    }
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Servers write "nothing here" as null, zero, false or an empty value, at any depth.
pub(super) fn is_present(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(set) => *set,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(fields) => fields.values().any(is_present),
    }
}

/// Fails if `object` has one of these fields, each a sign of a tool.
pub(super) fn refuse_tool_signs(object: &Value, fields: &[&str]) -> Result<(), Failure> {
    match fields.iter().find(|field| is_present(&object[**field])) {
        Some(field) => Err(Failure::new(FailureKind::ToolUsed, format!("it has {field}"))),
        None => Ok(()),
    }
}

/// The failure for a stop reason that is not the protocol's word for success.
pub(super) fn stopped(kind: FailureKind, reason: &str) -> Failure {
    Failure::new(kind, format!("it ended with {reason}"))
}
