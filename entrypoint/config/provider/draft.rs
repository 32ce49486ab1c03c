//! Merges variables and inputs into a provider's section. When they move it to another server, its
//! key and its server-specific settings are dropped, unless only its own URL was overridden.

use std::collections::BTreeMap;

use figment::Figment;
use figment::providers::Serialized;
use quorum::provider::{BaseUrl, Preset, Protocol};

use super::section::{ProtocolName, ProviderSection};
use crate::config::Problem;
use crate::config::layers::{ConfigLayers, SourcedValue};

#[derive(Clone, Copy)]
pub enum ProviderRole {
    Research,
    Voter,
}

/// Each setting of a role: the end of its variable's name, and its key in the file.
const SETTINGS: [(&str, &str); 9] = [
    ("PRESET", "preset"),
    ("PROTOCOL", "protocol"),
    ("BASE_URL", "baseUrl"),
    ("MODEL", "model"),
    ("CONTEXT_TOKENS", "contextTokens"),
    ("MAX_TOKENS", "maxTokens"),
    ("API_KEY", "apiKeyEnv"),
    ("TIMEOUT_MS", "timeoutMs"),
    ("RETRIES", "retries"),
];

/// What variables and inputs say about one role, by the file's keys.
pub struct Overlay {
    role: ProviderRole,
    settings: BTreeMap<&'static str, SourcedValue>,
}

impl ProviderRole {
    pub fn name(self) -> &'static str {
        match self {
            Self::Research => "research",
            Self::Voter => "voter",
        }
    }

    fn variable(self, ending: &str) -> String {
        format!("QUORUM_{}_{ending}", self.name().to_ascii_uppercase())
    }
}

impl Overlay {
    pub fn of(role: ProviderRole, layers: &ConfigLayers) -> Option<Self> {
        let given = SETTINGS
            .into_iter()
            .filter_map(|(ending, key)| Some((key, layers.get(&role.variable(ending))?.clone())));
        Some(Self { role, settings: given.collect() }).filter(|it| !it.settings.is_empty())
    }

    fn text(&self, key: &str) -> Option<String> {
        self.settings.get(key).map(|setting| setting.value.clone())
    }
}

#[derive(Clone, Default)]
pub struct ProviderDraft {
    pub name: String,
    pub section: ProviderSection,
    /// A key that a variable of quorum's or an input gave.
    pub key: Option<SourcedValue>,
    in_file: bool,
    role: Option<ProviderRole>,
    /// The variable or input that last set each key.
    sources: BTreeMap<&'static str, String>,
}

impl ProviderDraft {
    pub fn from_file(name: &str, section: &ProviderSection) -> Self {
        let mut section = section.clone();
        let ProviderSection { preset, base_url, model, api_key_env, fallback, .. } = &mut section;
        for text in [preset, base_url, model, api_key_env, fallback] {
            *text = text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(String::from);
        }
        Self { name: name.to_owned(), section, in_file: true, ..Self::default() }
    }

    pub fn empty(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Merges a role's settings into its own provider.
    pub fn apply(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        let (section, server) = (&self.section, self.server());
        let had_server = self.names_a_server() && (server.0 || server.1.is_some());
        if let (Some(old), Some(new)) = (&section.preset, overlay.text("preset"))
            && !old.eq_ignore_ascii_case(&new)
        {
            self.drop_server_settings();
            self.forget_address();
        }
        self.merge_address(overlay, problems);
        // Another protocol can mean another vendor, though no URL was given.
        if had_server && overlay.text("baseUrl").is_none() && self.server() != server {
            self.drop_server_settings();
        }
        self.merge_options(overlay, problems);
    }

    /// The panel's provider, from the finder's. The flag says that it is on another server.
    pub fn derive(
        &self,
        name: String,
        overlay: &Overlay,
        problems: &mut Vec<Problem>,
    ) -> (Self, bool) {
        let mut derived = Self { name, in_file: false, ..self.clone() };
        let is_own = |id: &String| {
            self.section.preset.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(id))
        };
        if overlay.text("preset").is_some_and(|id| !is_own(&id)) {
            derived.forget_address();
        }
        derived.merge_address(overlay, problems);
        let moved = derived.server() != self.server();
        if moved {
            derived.drop_server_settings();
        } else if overlay.text("model").is_some_and(|id| Some(&id) != self.section.model.as_ref()) {
            derived.section.price = None;
        }
        derived.merge_options(overlay, problems);
        (derived, moved)
    }

    /// Merges the settings that choose the server.
    fn merge_address(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        if overlay.text("protocol").is_some_and(|it| it.eq_ignore_ascii_case("claude-code")) {
            self.forget_address();
        }
        self.merge(overlay, &["protocol", "preset", "baseUrl"], problems);
    }

    /// Merges each of these keys that the overlay sets. Figment turns the text into the key's type.
    fn merge(&mut self, overlay: &Overlay, keys: &[&str], problems: &mut Vec<Problem>) {
        for &key in keys {
            let Some(SourcedValue { value, source }) = overlay.settings.get(key) else { continue };
            let (value, expected) = match key {
                "preset" | "baseUrl" | "model" => (value.clone(), "text"),
                "protocol" => (
                    value.to_ascii_lowercase(),
                    "openai-compatible, anthropic, gemini, ollama or claude-code",
                ),
                "retries" => (value.replace('_', ""), "a whole number, 0 or more, in digits alone"),
                _ => (value.replace('_', ""), "a whole number, 1 or more, in digits alone"),
            };
            let layers = Figment::from(Serialized::defaults(&self.section));
            match layers.merge(Serialized::default(key, value)).extract_lossy() {
                Ok(section) => self.section = section,
                Err(_) => problems.push(Problem::new("", format!("{source} must be {expected}"))),
            }
        }
    }

    /// Merges the settings that apply once the server is chosen.
    fn merge_options(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        let keys = ["model", "contextTokens", "maxTokens", "timeoutMs", "retries"];
        self.merge(overlay, &keys, problems);
        self.key = overlay.settings.get("apiKeyEnv").cloned().or(self.key.take());
        self.role = Some(overlay.role);
        self.sources.extend(overlay.settings.iter().map(|(key, it)| (*key, it.source.clone())));
    }

    fn forget_address(&mut self) {
        let section = &mut self.section;
        (section.preset, section.protocol, section.base_url) = (None, None, None);
    }

    /// Drops the key and all that is specific to the old server. It lists what stays, so a field
    /// that is added later is dropped too.
    fn drop_server_settings(&mut self) {
        let old = std::mem::take(&mut self.section);
        self.section = ProviderSection {
            preset: old.preset,
            protocol: old.protocol,
            base_url: old.base_url,
            context_tokens: old.context_tokens,
            timeout_ms: old.timeout_ms,
            retries: old.retries,
            fallback: old.fallback,
            ..ProviderSection::default()
        };
        self.key = None;
        self.sources.retain(|key, _| !["model", "apiKeyEnv", "maxTokens"].contains(key));
    }

    pub fn preset(&self) -> Option<&'static Preset> {
        self.section.preset.as_deref().and_then(Preset::named)
    }

    /// A model alone means Ollama, and a base URL alone means `openai-compatible`.
    pub fn protocol(&self) -> ProtocolName {
        let otherwise = match self.section.base_url {
            Some(_) => ProtocolName::OpenaiCompatible,
            None => ProtocolName::Ollama,
        };
        self.section.protocol.or(self.preset().map(protocol_of)).unwrap_or(otherwise)
    }

    /// The preset that was named, else the protocol's own vendor if no base URL is set.
    pub fn vendor(&self) -> Option<&'static Preset> {
        let home = match self.protocol() {
            ProtocolName::Anthropic => Preset::named("anthropic"),
            ProtocolName::Gemini => Preset::named("gemini"),
            ProtocolName::Ollama => Preset::named("ollama"),
            ProtocolName::OpenaiCompatible | ProtocolName::ClaudeCode => None,
        };
        self.preset().or(home.filter(|_| self.section.base_url.is_none()))
    }

    pub fn base_url(&self) -> Option<&str> {
        self.section.base_url.as_deref().or_else(|| self.vendor()?.base_url)
    }

    pub fn base(&self) -> Option<BaseUrl> {
        BaseUrl::parse(self.base_url()?).ok()
    }

    /// Whether a server was chosen. Otherwise the default applies, Ollama on this machine.
    pub fn names_a_server(&self) -> bool {
        let ProviderSection { preset, protocol, base_url, .. } = &self.section;
        preset.is_some() || protocol.is_some() || base_url.is_some()
    }

    /// What identifies its server: whether it is `claude-code`, and its origin.
    fn server(&self) -> (bool, Option<String>) {
        (self.protocol() == ProtocolName::ClaudeCode, self.base().map(|base| base.origin()))
    }

    pub fn is_overridden(&self, key: &str) -> bool {
        self.sources.contains_key(key)
    }

    /// A problem with one key, placed where that key was last set. `words` follows its name.
    pub fn problem(&self, key: &str, words: impl std::fmt::Display) -> Problem {
        match self.sources.get(key) {
            Some(source) => Problem::new("", format!("{source} {words}")),
            None if self.in_file => {
                Problem::new(format!("providers.{}.{key}", self.name), format!("this {words}"))
            }
            None => Problem::new("", format!("{key} of provider {} {words}", self.name)),
        }
    }

    /// Says what is missing, and each place where it can be set.
    pub fn missing(&self, key: &str, what: &str) -> Problem {
        let ending = SETTINGS.iter().find(|(_, known)| *known == key).map_or("", |it| it.0);
        let by_input = self.sources.values().any(|source| !source.starts_with("QUORUM_"));
        let place = match self.role {
            Some(_) if self.in_file => key.to_owned(),
            Some(ProviderRole::Research) if by_input => {
                let input = if key == "preset" { "provider" } else { ending };
                format!("the input {}", input.to_ascii_lowercase().replace('_', "-"))
            }
            Some(role) => role.variable(ending),
            None => key.to_owned(),
        };
        let path = if self.in_file { format!("providers.{}", self.name) } else { String::new() };
        Problem::new(path, format!("provider {} needs {what}; set {place}", self.name))
    }
}

pub fn protocol_of(preset: &Preset) -> ProtocolName {
    match preset.protocol {
        Protocol::OpenAi(_) => ProtocolName::OpenaiCompatible,
        Protocol::Anthropic => ProtocolName::Anthropic,
        Protocol::Gemini => ProtocolName::Gemini,
        Protocol::Ollama => ProtocolName::Ollama,
    }
}
