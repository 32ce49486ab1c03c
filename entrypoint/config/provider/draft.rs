//! A provider while variables and inputs are laid over it. What belongs to one server does not
//! follow it to another, unless the user moved that provider's own URL.

use std::collections::BTreeMap;
use std::str::FromStr;

use quorum::provider::{BaseUrl, Preset, Protocol};

use super::section::{ProtocolName, Section};
use crate::config::Problem;
use crate::config::layers::{Layers, Setting};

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
    settings: BTreeMap<&'static str, Setting>,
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
    pub fn of(role: ProviderRole, layers: &Layers) -> Option<Self> {
        let given = SETTINGS
            .into_iter()
            .filter_map(|(ending, key)| Some((key, layers.get(&role.variable(ending))?.clone())));
        Some(Self { role, settings: given.collect() }).filter(|it| !it.settings.is_empty())
    }

    fn text(&self, key: &str) -> Option<String> {
        self.settings.get(key).map(|setting| setting.value.clone())
    }

    fn number<N: FromStr>(&self, key: &str, problems: &mut Vec<Problem>) -> Option<N> {
        let setting = self.settings.get(key)?;
        let number = setting.value.replace('_', "").parse().ok();
        if number.is_none() {
            let least = if key == "retries" { 0 } else { 1 };
            let words = format!("must be a whole number, {least} or more, in digits alone");
            problems.push(Problem::new("", format!("{} {words}", setting.source)));
        }
        number
    }

    fn protocol(&self, problems: &mut Vec<Problem>) -> Option<ProtocolName> {
        let setting = self.settings.get("protocol")?;
        let protocol = serde_json::from_value(setting.value.to_ascii_lowercase().into()).ok();
        if protocol.is_none() {
            let words = "must be openai-compatible, anthropic, gemini, ollama or claude-code";
            problems.push(Problem::new("", format!("{} {words}", setting.source)));
        }
        protocol
    }
}

#[derive(Clone, Default)]
pub struct Draft {
    pub name: String,
    pub section: Section,
    /// A key that a variable of quorum's or an input gave.
    pub key: Option<Setting>,
    in_file: bool,
    role: Option<ProviderRole>,
    /// The variable or input that last set each key.
    sources: BTreeMap<&'static str, String>,
}

impl Draft {
    pub fn from_file(name: &str, section: &Section) -> Self {
        let mut section = section.clone();
        let Section { preset, base_url, model, api_key_env, .. } = &mut section;
        for text in [preset, base_url, model, api_key_env] {
            *text = text.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(String::from);
        }
        Self { name: name.to_owned(), section, in_file: true, ..Self::default() }
    }

    pub fn empty(name: String) -> Self {
        Self { name, ..Self::default() }
    }

    /// Lays a role's settings over its own provider.
    pub fn apply(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        let (section, place) = (&self.section, self.place());
        let was_placed = self.names_a_server() && (place.0 || place.1.is_some());
        if let (Some(old), Some(new)) = (&section.preset, overlay.text("preset"))
            && !old.eq_ignore_ascii_case(&new)
        {
            self.leave_server();
            self.forget_address();
        }
        self.relocate(overlay, problems);
        // Another protocol can mean another vendor, though no URL was given.
        if was_placed && overlay.text("baseUrl").is_none() && self.place() != place {
            self.leave_server();
        }
        self.adjust(overlay, problems);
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
        derived.relocate(overlay, problems);
        let moved = derived.place() != self.place();
        if moved {
            derived.leave_server();
        } else if overlay.text("model").is_some_and(|id| Some(&id) != self.section.model.as_ref()) {
            derived.section.price = None;
        }
        derived.adjust(overlay, problems);
        (derived, moved)
    }

    fn relocate(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        let section = &mut self.section;
        if let Some(protocol) = overlay.protocol(problems) {
            if protocol == ProtocolName::ClaudeCode {
                (section.preset, section.base_url) = (None, None);
            }
            section.protocol = Some(protocol);
        }
        section.preset = overlay.text("preset").or(section.preset.take());
        section.base_url = overlay.text("baseUrl").or(section.base_url.take());
    }

    fn adjust(&mut self, overlay: &Overlay, problems: &mut Vec<Problem>) {
        let section = &mut self.section;
        section.model = overlay.text("model").or(section.model.take());
        section.context_tokens =
            overlay.number("contextTokens", problems).or(section.context_tokens);
        section.max_tokens = overlay.number("maxTokens", problems).or(section.max_tokens);
        section.timeout_ms = overlay.number("timeoutMs", problems).or(section.timeout_ms);
        section.retries = overlay.number("retries", problems).or(section.retries);
        self.key = overlay.settings.get("apiKeyEnv").cloned().or(self.key.take());
        self.role = Some(overlay.role);
        self.sources.extend(overlay.settings.iter().map(|(key, it)| (*key, it.source.clone())));
    }

    fn forget_address(&mut self) {
        let section = &mut self.section;
        (section.preset, section.protocol, section.base_url) = (None, None, None);
    }

    /// Keeps only what means the same on any server, so a new field is dropped by default.
    fn leave_server(&mut self) {
        let Section { preset, protocol, base_url, context_tokens, timeout_ms, retries, .. } =
            std::mem::take(&mut self.section);
        let blank = Section::default();
        self.section =
            Section { preset, protocol, base_url, context_tokens, timeout_ms, retries, ..blank };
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

    /// The preset that was named, else that of a protocol which has one home.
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

    /// Without any of these it is Ollama on this machine, but only by default.
    pub fn names_a_server(&self) -> bool {
        let Section { preset, protocol, base_url, .. } = &self.section;
        preset.is_some() || protocol.is_some() || base_url.is_some()
    }

    /// Whether it is `claude-code`, and its origin.
    fn place(&self) -> (bool, Option<String>) {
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
    pub fn lacks(&self, key: &str, what: &str) -> Problem {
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
