//! Builds a callable provider from a checked draft, and binds its key to its URL.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::time::Duration;

use quorum::model::{Model, Provider};
use quorum::provider::{
    BaseUrl, Endpoint, HttpModel, KeyHeader, Network, OpenAiDialect, Preset, Protocol,
    RequestOptions, StructuredOutput,
};
use quorum::text::{Digest, MASK};

use super::draft::ProviderDraft;
use super::key::{self, KeyLookup};
use super::section::{Auth, HeaderSetting, ProtocolName, ProviderSection, Scalar};
use crate::Context;
use crate::claude_code::{self, ClaudeCode, SignIn};
use crate::config::Problem;
use crate::config::layers::SourcedValue;

const OLLAMA_PORT: u16 = 11434;

/// The default reply cap of a hosted model. Thinking counts toward the cap, and vendors advise
/// 25,000 to 32,768 tokens for it.
const HOSTED_REPLY_TOKENS: usize = 32_768;

pub struct ProviderBuilder<'a> {
    context: &'a Context,
    network: Network,
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

/// What every protocol needs, with the defaults filled in.
struct CommonOptions<'a> {
    model: &'a str,
    context_tokens: usize,
    /// Always kept for the reply.
    reply_tokens: usize,
    /// Allowed where the window and the budget have room.
    reply_ceiling: usize,
    structured_output: StructuredOutput,
    key: Option<SourcedValue>,
}

impl<'a> ProviderBuilder<'a> {
    pub fn new(context: &'a Context, network: Network) -> Self {
        Self { context, network, problems: Vec::new(), warnings: Vec::new() }
    }

    /// The provider, and its settings in force as they may be printed.
    pub fn build(&mut self, draft: &ProviderDraft) -> Option<(Provider, ProviderSection)> {
        let common = self.common(draft)?;
        let model: Arc<dyn Model> = match http_protocol(draft) {
            Some(protocol) => Arc::new(self.http(draft, protocol, &common)?),
            None => Arc::new(self.claude_code(draft, &common)?),
        };
        let shown = shown(draft, &common);
        let mut provider = Provider::new(&draft.name, model, common.context_tokens)
            .with_identity(common.model, &identity(draft, &shown))
            .with_reply_tokens(common.reply_tokens)
            .with_reply_ceiling(common.reply_ceiling)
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

    fn common<'d>(&mut self, draft: &'d ProviderDraft) -> Option<CommonOptions<'d>> {
        let section = &draft.section;
        let known = self.problems.len();
        let mut require = |is_set: bool, key: &str, what: &str| {
            // An invalid value from a variable has been reported already.
            if !is_set && !draft.is_overridden(key) {
                self.problems.push(draft.missing(key, what));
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
        let vendor = defaults_preset(draft);
        let is_hosted = vendor.is_some_and(Preset::is_hosted);
        let reply_cap = |default: usize| {
            section.max_tokens.map_or(default.min(context_tokens / 4), NonZeroUsize::get)
        };
        let usual_output = vendor.map_or(StructuredOutput::Schema, |it| it.structured_output);
        (self.problems.len() == known).then_some(CommonOptions {
            model,
            context_tokens,
            reply_tokens: reply_cap(Provider::REPLY_TOKENS),
            reply_ceiling: reply_cap(if is_hosted {
                HOSTED_REPLY_TOKENS
            } else {
                Provider::REPLY_TOKENS
            }),
            structured_output: section.structured_output.unwrap_or(usual_output),
            key,
        })
    }

    fn key(&mut self, draft: &ProviderDraft) -> Option<SourcedValue> {
        let key = match key::look_up(draft, &self.context.env, &mut self.warnings) {
            KeyLookup::Found(key) => key,
            KeyLookup::NotNeeded => return None,
            KeyLookup::Missing(problem) => {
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
                .push(draft.missing("preset", "a preset or a base URL, to say whose key it has"));
        } else if let Some(base) = draft.base().filter(BaseUrl::is_exposed) {
            self.warn_of_plain_http(draft, &base);
        }
        Some(key)
    }

    fn warn_of_plain_http(&mut self, draft: &ProviderDraft, base: &BaseUrl) {
        let (name, origin) = (&draft.name, base.origin());
        self.warnings
            .push(format!("provider {name} sends its key unencrypted to {origin}; use https"));
    }

    fn http(
        &mut self,
        draft: &ProviderDraft,
        protocol: Protocol,
        common: &CommonOptions,
    ) -> Option<HttpModel> {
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
            _ => {
                defaults_preset(draft).and_then(|it| it.key_header).unwrap_or(protocol.key_header())
            }
        };
        let has_secret =
            section.headers.values().any(|it| matches!(it, HeaderSetting::Named { .. }));
        if has_secret && common.key.is_none() && base.is_exposed() {
            self.warn_of_plain_http(draft, &base);
        }
        let key = common.key.as_ref().map(|key| (header, key.value.as_str()));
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
        let options = RequestOptions {
            protocol,
            model: common.model.to_owned(),
            context_tokens: common.context_tokens,
            reply_tokens: common.reply_tokens,
            idle_timeout: section.idle_timeout_ms.map(|ms| Duration::from_millis(ms.get())),
            structured_output: common.structured_output,
            system_prompt: section.system_prompt.unwrap_or_default(),
            temperature: section.temperature,
            extra_body: section.extra_body.clone(),
        };
        Some(HttpModel::new(endpoint, self.network.clone(), options))
    }

    fn header_value(
        &mut self,
        draft: &ProviderDraft,
        at: &str,
        header: &HeaderSetting,
    ) -> Option<String> {
        let variable = match header {
            HeaderSetting::Written(value) => return Some(value.text()),
            HeaderSetting::Named { env } => env.trim(),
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

    fn claude_code(&mut self, draft: &ProviderDraft, common: &CommonOptions) -> Option<ClaudeCode> {
        let env = &self.context.env;
        let sign_in = match key::claude_auth(draft) {
            Auth::ApiKey => SignIn::Key {
                key: common.key.as_ref()?.value.clone(),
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
        let options = claude_code::ClaudeCodeOptions {
            model: common.model.to_owned(),
            reply_tokens: common.reply_tokens,
            enforces_schema: common.structured_output == StructuredOutput::Schema,
            sign_in,
        };
        let found = ClaudeCode::new(options, self.context);
        found.map_err(|words| self.problems.push(Problem::new("", words))).ok()
    }
}

/// The preset whose defaults hold: the one that was named, else the one at that host.
fn defaults_preset(draft: &ProviderDraft) -> Option<&'static Preset> {
    let at_host = draft.base().as_ref().and_then(Preset::hosting);
    draft.vendor().or(at_host.filter(|it| super::draft::protocol_of(it) == draft.protocol()))
}

fn http_protocol(draft: &ProviderDraft) -> Option<Protocol> {
    Some(match draft.protocol() {
        ProtocolName::OpenaiCompatible => defaults_preset(draft)
            .map_or(Protocol::OpenAi(OpenAiDialect::MaxTokens), |it| it.protocol),
        ProtocolName::Anthropic => Protocol::Anthropic,
        ProtocolName::Gemini => Protocol::Gemini,
        ProtocolName::Ollama => Protocol::Ollama,
        ProtocolName::ClaudeCode => return None,
    })
}

/// The settings in force, with the defaults filled in and the secrets masked.
fn shown(draft: &ProviderDraft, common: &CommonOptions) -> ProviderSection {
    let section = masked(draft);
    // Ollama queues what it cannot run at once, and a call's time would pass in that queue.
    let is_own_ollama = draft.protocol() == ProtocolName::Ollama
        && defaults_preset(draft).is_none_or(|preset| !preset.is_hosted());
    ProviderSection {
        protocol: Some(draft.protocol()),
        max_tokens: NonZeroUsize::new(common.reply_ceiling),
        api_key_env: common.key.as_ref().map(|key| key.source.clone()),
        structured_output: Some(common.structured_output),
        system_prompt: Some(section.system_prompt.unwrap_or_default()),
        timeout_ms: section.timeout_ms.or(NonZeroU64::new(Provider::TIMEOUT.as_millis() as u64)),
        retries: section.retries.or(Some(Provider::RETRIES)),
        concurrency: section.concurrency.or(is_own_ollama.then_some(NonZeroUsize::MIN)),
        ..section
    }
}

/// The section without its header values and its URL's path.
pub fn masked(draft: &ProviderDraft) -> ProviderSection {
    let mut section = draft.section.clone();
    section.base_url = draft.base().map(|base| base.shown());
    for header in section.headers.values_mut() {
        if let HeaderSetting::Written(value) = header {
            *value = Scalar::Text(MASK.into());
        }
    }
    section
}

/// A fingerprint of the settings that shape answers, so that a new key or timeout discards no
/// earlier review.
fn identity(draft: &ProviderDraft, shown: &ProviderSection) -> String {
    let shaping = ProviderSection {
        base_url: draft.base_url().map(String::from),
        api_key_env: None,
        auth: None,
        timeout_ms: None,
        idle_timeout_ms: None,
        retries: None,
        concurrency: None,
        price: None,
        ..shown.clone()
    };
    Digest::default().field(serde_json::json!(shaping).to_string()).short_hex()
}
