//! The `providers` and `roles` keys, as they are written.

use std::collections::BTreeMap;
use std::num::{NonZeroU64, NonZeroUsize};

use quorum::model::Price;
use quorum::provider::{PRESETS, StructuredOutput, SystemPrompt};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type ProviderSections = BTreeMap<String, ProviderSection>;

/// A model, and how to reach it.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
#[schemars(rename = "Provider")]
pub struct ProviderSection {
    /// A vendor or a server that quorum knows. It sets the protocol, the URL and the key's variable.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(extend("enum" = PRESETS.iter().map(|preset| preset.id).collect::<Vec<_>>()))]
    pub preset: Option<String>,
    /// What the server speaks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub protocol: Option<ProtocolName>,
    /// Where the server is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base_url: Option<String>,
    /// The model's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// The model's window, as the server runs it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<NonZeroUsize>,
    /// The most for one reply, reasoning included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_tokens: Option<NonZeroUsize>,
    /// The name of the variable that holds the key.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_key_env: Option<String>,
    /// The header that carries the key, or how `claude-code` signs in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth: Option<Auth>,
    /// Further request headers. Their values are masked like keys.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, HeaderSetting>,
    /// Parameters of the URL. Their values are not masked.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub query: BTreeMap<String, Scalar>,
    /// Further fields of the request's body.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra_body: Map<String, Value>,
    /// How the server is asked to hold the reply to its schema.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub structured_output: Option<StructuredOutput>,
    /// Where the instructions go.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_prompt: Option<SystemPrompt>,
    /// Sent only when it is set. Many current models refuse it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 2))]
    pub temperature: Option<f64>,
    /// The time for one attempt.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<NonZeroU64>,
    /// The longest silence in a stream. Without it, only `timeoutMs` applies.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub idle_timeout_ms: Option<NonZeroU64>,
    /// The provider that takes a request which this one refuses or stays down for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fallback: Option<String>,
    /// How often a call is repeated after an outage, a timeout or a rate limit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    /// Calls in flight to this provider.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub concurrency: Option<NonZeroUsize>,
    /// US dollars for a million tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub price: Option<Price>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Protocol")]
pub enum ProtocolName {
    OpenaiCompatible,
    Anthropic,
    Gemini,
    Ollama,
    ClaudeCode,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Auth {
    /// `Authorization: Bearer KEY`.
    Bearer,
    /// The header `api-key`. For `claude-code`, the provider's key and nothing else.
    ApiKey,
    /// The header `x-api-key`.
    XApiKey,
    /// The header `x-goog-api-key`.
    XGoogApiKey,
    /// No key is sent.
    None,
    /// For `claude-code`: whatever `claude` would use in this shell.
    Inherit,
    /// For `claude-code`: its saved login, and never an API key.
    Login,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields, expecting = "expected text, or { env: VARIABLE }")]
#[schemars(rename = "Header")]
pub enum HeaderSetting {
    Written(Scalar),
    Named {
        /// The name of the variable that holds the value.
        env: String,
    },
}

/// YAML reads `1` and `true` as other things than text, but a URL or a header has only text.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected text, a number, true or false")]
pub enum Scalar {
    Text(String),
    Number(serde_json::Number),
    Switch(bool),
}

impl Scalar {
    pub fn text(&self) -> String {
        match self {
            Self::Text(text) => text.trim().to_owned(),
            Self::Number(number) => number.to_string(),
            Self::Switch(on) => on.to_string(),
        }
    }
}

/// Which provider does what. With one provider, it does everything.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
#[schemars(rename = "Roles")]
pub struct RoleNames {
    /// The finder's provider. With a list, each reads the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub research: Option<FinderNames>,
    /// The panel's provider. The default is the first finder's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub voter: Option<String>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a provider's name, or a list of names")]
#[schemars(rename = "Names")]
pub enum FinderNames {
    One(String),
    Several(Vec<String>),
}

impl RoleNames {
    pub fn finders(&self) -> &[String] {
        match &self.research {
            None => &[],
            Some(FinderNames::One(name)) => std::slice::from_ref(name),
            Some(FinderNames::Several(names)) => names,
        }
    }
}

impl ProviderSection {
    /// The variables that it takes secrets from, each with the key that names it.
    pub fn variables(&self) -> impl Iterator<Item = (String, &str)> {
        let headers = self.headers.iter().filter_map(|(name, header)| match header {
            HeaderSetting::Named { env } => Some((format!("headers.{name}"), env.trim())),
            HeaderSetting::Written(_) => None,
        });
        self.api_key_env.iter().map(|name| ("apiKeyEnv".to_owned(), name.trim())).chain(headers)
    }
}
