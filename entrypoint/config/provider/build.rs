//! From a checked draft to a provider that can be called. This is where a key meets its URL.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use quorum::model::{Model, Provider};
use quorum::provider::{
    BaseUrl, Dialect, Endpoint, HttpModel, KeyHeader, Network, Options, Preset, Protocol,
    StructuredOutput,
};
use quorum::text::{Digest, MASK};

use super::draft::Draft;
use super::key::{self, Lookup};
use super::section::{Auth, Header, ProtocolName, Scalar, Section};
use crate::Context;
use crate::claude_code::{self, ClaudeCode, SignIn};
use crate::config::Problem;
use crate::config::layers::Setting;

const OLLAMA_PORT: u16 = 11434;

pub struct Builder<'a> {
    context: &'a Context,
    network: Network,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// What every protocol needs, with the defaults filled in.
struct Basics<'a> {
    model: &'a str,
    context_tokens: usize,
    reply_tokens: usize,
    structured_output: StructuredOutput,
    key: Option<Setting>,
}

impl<'a> Builder<'a> {
    pub fn new(context: &'a Context, network: Network) -> Self {
        Self { context, network, problems: Vec::new(), warnings: Vec::new() }
    }

    /// The provider, and its settings in force as they may be printed.
    pub fn build(&mut self, draft: &Draft) -> Option<(Provider, Section)> {
        let basics = self.basics(draft)?;
        let model: Arc<dyn Model> = match http_protocol(draft) {
            Some(protocol) => Arc::new(self.http(draft, protocol, &basics)?),
            None => Arc::new(self.claude_code(draft, &basics)?),
        };
        let shown = shown(draft, &basics);
        let mut provider = Provider::new(&draft.name, model, basics.context_tokens)
            .with_identity(basics.model, &identity(draft, &shown))
            .with_reply_tokens(basics.reply_tokens)
            .with_timeout(Duration::from_millis(shown.timeout_ms?.get()))
            .with_retries(shown.retries?)
            .with_price(shown.price)
            .with_marked_cache(draft.protocol() == ProtocolName::Anthropic);
        if let Some(concurrency) = shown.concurrency {
            provider = provider.with_concurrency(concurrency.get());
        }
        if draft.protocol() == ProtocolName::ClaudeCode {
            provider = provider.with_template_tokens(claude_code::ADDED_TOKENS);
        }
        Some((provider, shown))
    }

    fn basics<'d>(&mut self, draft: &'d Draft) -> Option<Basics<'d>> {
        let section = &draft.section;
        let known = self.problems.len();
        let mut require = |is_set: bool, key: &str, what: &str| {
            // A value that was given and is wrong has been reported as that.
            if !is_set && !draft.is_overridden(key) {
                self.problems.push(draft.lacks(key, what));
            }
        };
        let has_server = draft.base_url().is_some() || draft.protocol() == ProtocolName::ClaudeCode;
        require(has_server, "baseUrl", "the address of its server");
        require(section.model.is_some(), "model", "a model");
        require(
            section.context_tokens.is_some(),
            "contextTokens",
            "the size of its model's window",
        );
        let key = self.key(draft);
        let (model, context_tokens) = (section.model.as_deref()?, section.context_tokens?.get());
        let vendor = habits(draft);
        let usual_reply = vendor.and_then(|it| it.reply_tokens).unwrap_or(Provider::REPLY_TOKENS);
        let usual_output = vendor.map_or(StructuredOutput::Schema, |it| it.structured_output);
        (self.problems.len() == known).then_some(Basics {
            model,
            context_tokens,
            reply_tokens: (section.max_tokens.map(NonZeroUsize::get))
                .unwrap_or(usual_reply.min(context_tokens / 4)),
            structured_output: section.structured_output.unwrap_or(usual_output),
            key,
        })
    }

    fn key(&mut self, draft: &Draft) -> Option<Setting> {
        let key = match key::look_up(draft, &self.context.env, &mut self.warnings) {
            Lookup::Found(key) => key,
            Lookup::NotNeeded => return None,
            Lookup::Missing(problem) => {
                self.problems.push(problem);
                return None;
            }
        };
        let mut refuse = |words: &str| {
            self.problems.push(Problem::new("", format!("{} {words}", key.source)));
        };
        if key::is_forge_secret(&key.value, &self.context.env) {
            refuse("holds a credential of the forge or the runner, which no model may be sent");
        } else if !key.value.is_ascii() || key.value.contains(char::is_control) {
            refuse("holds a line break or a character that no key has; copy the key again");
        } else if !draft.names_a_server() {
            self.problems
                .push(draft.lacks("preset", "a preset or a base URL, to say whose key it has"));
        } else if let Some(base) = draft.base().filter(BaseUrl::is_exposed) {
            self.warn_of_plain_http(draft, &base);
        }
        Some(key)
    }

    fn warn_of_plain_http(&mut self, draft: &Draft, base: &BaseUrl) {
        let (name, origin) = (&draft.name, base.origin());
        self.warnings
            .push(format!("provider {name} sends its key unencrypted to {origin}; use https"));
    }

    fn http(&mut self, draft: &Draft, protocol: Protocol, basics: &Basics) -> Option<HttpModel> {
        let (section, base) = (&draft.section, draft.base()?);
        if protocol != Protocol::Ollama && base.url().port() == Some(OLLAMA_PORT) {
            self.warnings.push(format!(
                "provider {} seems to be Ollama, which cuts long prompts on this protocol; \
                 use the protocol ollama, without /v1",
                draft.name
            ));
        }
        let header = match section.auth {
            Some(Auth::Bearer) => KeyHeader::Bearer,
            Some(Auth::ApiKey) => KeyHeader::ApiKey,
            Some(Auth::XApiKey) => KeyHeader::XApiKey,
            Some(Auth::XGoogApiKey) => KeyHeader::XGoogApiKey,
            _ => habits(draft).and_then(|it| it.key_header).unwrap_or(protocol.key_header()),
        };
        let has_secret = section.headers.values().any(|it| matches!(it, Header::Named { .. }));
        if has_secret && basics.key.is_none() && base.is_exposed() {
            self.warn_of_plain_http(draft, &base);
        }
        let key = basics.key.as_ref().map(|key| (header, key.value.as_str()));
        let endpoint = Endpoint::new(base, key);
        let mut endpoint =
            endpoint.map_err(|error| self.problems.push(draft.problem("apiKeyEnv", error))).ok()?;
        for (name, header) in &section.headers {
            let at = format!("headers.{name}");
            let Some(value) = self.header_value(draft, &at, header) else { continue };
            self.context.output.redactor().hold([&value]);
            let added = endpoint.add_header(name, &value);
            self.problems.extend(added.err().map(|error| draft.problem(&at, error)));
        }
        for (name, value) in &section.query {
            let added = endpoint.add_query(name, &value.text());
            self.problems.extend(added.err().map(|it| draft.problem(&format!("query.{name}"), it)));
        }
        let options = Options {
            protocol,
            model: basics.model.to_owned(),
            context_tokens: basics.context_tokens,
            reply_tokens: basics.reply_tokens,
            structured_output: basics.structured_output,
            system_prompt: section.system_prompt.unwrap_or_default(),
            temperature: section.temperature,
            extra_body: section.extra_body.clone(),
        };
        Some(HttpModel::new(endpoint, self.network.clone(), options))
    }

    fn header_value(&mut self, draft: &Draft, at: &str, header: &Header) -> Option<String> {
        let variable = match header {
            Header::Written(value) => return Some(value.text()),
            Header::Named { env } => env.trim(),
        };
        match self.context.env.get(variable) {
            None => self.problems.push(key::unset(draft, at, variable)),
            Some(value) if key::is_forge_secret(value, &self.context.env) => {
                self.problems.push(draft.problem(at, "would send a credential of the forge"));
            }
            Some(value) => return Some(value.to_owned()),
        }
        None
    }

    fn claude_code(&mut self, draft: &Draft, basics: &Basics) -> Option<ClaudeCode> {
        let env = &self.context.env;
        let sign_in = match key::claude_auth(draft) {
            Auth::ApiKey => SignIn::Key {
                key: basics.key.as_ref()?.value.clone(),
                base_url: draft.section.base_url.clone(),
            },
            Auth::Login => SignIn::Login,
            _ => SignIn::Inherit,
        };
        if matches!(sign_in, SignIn::Inherit) && env.get("ANTHROPIC_API_KEY").is_some() {
            self.warnings.push(format!(
                "provider {} will bill ANTHROPIC_API_KEY, not your login; \
                 set auth to login or to api-key to choose",
                draft.name
            ));
        }
        let options = claude_code::Options {
            model: basics.model.to_owned(),
            reply_tokens: basics.reply_tokens,
            enforces_schema: basics.structured_output == StructuredOutput::Schema,
            sign_in,
        };
        let found = ClaudeCode::new(options, self.context);
        found.map_err(|words| self.problems.push(Problem::new("", words))).ok()
    }
}

/// The preset whose defaults hold: the one that was named, else the one at that host.
fn habits(draft: &Draft) -> Option<&'static Preset> {
    let at_host = draft.base().as_ref().and_then(Preset::hosting);
    draft.vendor().or(at_host.filter(|it| super::draft::protocol_of(it) == draft.protocol()))
}

fn http_protocol(draft: &Draft) -> Option<Protocol> {
    Some(match draft.protocol() {
        ProtocolName::OpenaiCompatible => {
            habits(draft).map_or(Protocol::OpenAi(Dialect::MaxTokens), |it| it.protocol)
        }
        ProtocolName::Anthropic => Protocol::Anthropic,
        ProtocolName::Gemini => Protocol::Gemini,
        ProtocolName::Ollama => Protocol::Ollama,
        ProtocolName::ClaudeCode => return None,
    })
}

fn shown(draft: &Draft, basics: &Basics) -> Section {
    let section = masked(draft);
    // Ollama queues what it cannot run at once, and a call's time would pass in that queue.
    let is_own_ollama = draft.protocol() == ProtocolName::Ollama
        && habits(draft).is_none_or(|preset| preset.key.is_none());
    Section {
        protocol: Some(draft.protocol()),
        max_tokens: NonZeroUsize::new(basics.reply_tokens),
        api_key_env: basics.key.as_ref().map(|key| key.source.clone()),
        structured_output: Some(basics.structured_output),
        system_prompt: Some(section.system_prompt.unwrap_or_default()),
        timeout_ms: section.timeout_ms.or(NonZeroU64::new(Provider::TIMEOUT.as_millis() as u64)),
        retries: section.retries.or(Some(Provider::RETRIES)),
        concurrency: section.concurrency.or(is_own_ollama.then_some(NonZeroUsize::MIN)),
        ..section
    }
}

/// The section without its header values and its URL's path.
pub fn masked(draft: &Draft) -> Section {
    let mut section = draft.section.clone();
    section.base_url = draft.base().map(|base| base.shown());
    for header in section.headers.values_mut() {
        if let Header::Written(value) = header {
            *value = Scalar::Text(MASK.into());
        }
    }
    section
}

/// Leaves out what changes no answer, so that a new key or timeout discards no earlier review.
fn identity(draft: &Draft, shown: &Section) -> String {
    let shaping = Section {
        base_url: draft.base_url().map(String::from),
        api_key_env: None,
        auth: None,
        timeout_ms: None,
        retries: None,
        concurrency: None,
        price: None,
        ..shown.clone()
    };
    Digest::default().field(serde_json::json!(shaping).to_string()).short_hex()
}
