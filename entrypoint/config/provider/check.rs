//! What can be wrong with a provider whatever the environment holds.

use quorum::provider::{
    BaseUrl, Endpoint, PRESETS, StructuredOutput, SystemPrompt, refused_fields, runs_tools,
};

use super::draft::{ProviderDraft, protocol_of};
use super::key;
use super::section::{Auth, ProtocolName};
use crate::config::Problem;

/// With more, the waits alone would outlast any review.
const MAX_RETRIES: u32 = 100;

pub fn problems(draft: &ProviderDraft) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut refuse = |key: &str, words: &str| problems.push(draft.problem(key, words));
    address(draft, &mut refuse);
    request(draft, &mut refuse);
    numbers(draft, &mut refuse);
    if draft.protocol() == ProtocolName::ClaudeCode {
        claude_code(draft, &mut refuse);
    } else if matches!(draft.section.auth, Some(Auth::Inherit | Auth::Login)) {
        refuse(
            "auth",
            "is for claude-code; use bearer, api-key, x-api-key, x-goog-api-key or none",
        );
    }
    problems
}

fn address(draft: &ProviderDraft, refuse: &mut impl FnMut(&str, &str)) {
    let section = &draft.section;
    match (&section.preset, draft.preset()) {
        (Some(_), None) => {
            let ids: Vec<_> = PRESETS.iter().map(|preset| preset.id).collect();
            refuse("preset", &format!("is no preset; the presets are {}", ids.join(", ")));
        }
        (_, Some(preset)) if protocol_of(preset) != draft.protocol() => {
            refuse("protocol", &format!("is not what the preset {} speaks; remove one", preset.id));
        }
        _ => {}
    }
    if let Some(Err(error)) = section.base_url.as_deref().map(BaseUrl::parse) {
        refuse("baseUrl", &error.to_string());
    }
    for (key, variable) in section.variables() {
        if let Err(words) = key::check_variable(variable) {
            refuse(&key, words);
        }
    }
    for name in section.headers.keys() {
        if let Err(error) = Endpoint::check_header(name) {
            refuse(&format!("headers.{name}"), &error.to_string());
        }
    }
}

fn request(draft: &ProviderDraft, refuse: &mut impl FnMut(&str, &str)) {
    let section = &draft.section;
    if let Some(model) = &section.model {
        let gemini_id = model.strip_prefix("models/").unwrap_or(model);
        let fits_path = gemini_id.chars().all(|c| c.is_ascii_alphanumeric() || ".-_".contains(c));
        if runs_tools(model, draft.vendor(), draft.base().as_ref()) {
            refuse("model", "names a model that runs tools by itself; choose one that does not");
        } else if model.contains(char::is_control) {
            refuse("model", "holds a line break or a control character; give one id");
        } else if draft.protocol() == ProtocolName::Gemini && !fits_path {
            refuse("model", "is no Gemini id, which has only letters, digits, dots and dashes");
        }
    }
    for (path, why) in refused_fields(&section.extra_body) {
        refuse(&format!("extraBody.{path}"), &format!("field {why}; remove it"));
    }
    if section.structured_output == Some(StructuredOutput::Json)
        && matches!(draft.protocol(), ProtocolName::Anthropic | ProtocolName::ClaudeCode)
    {
        refuse("structuredOutput", "is a mode that the protocol lacks; use schema or prompt");
    }
}

fn numbers(draft: &ProviderDraft, refuse: &mut impl FnMut(&str, &str)) {
    let section = &draft.section;
    if section.temperature.is_some_and(|temperature| !(0.0..=2.0).contains(&temperature)) {
        refuse("temperature", "must be from 0 to 2");
    }
    if section.retries.is_some_and(|retries| retries > MAX_RETRIES) {
        refuse("retries", &format!("must be {MAX_RETRIES} or less"));
    }
    if let Some(price) = section.price {
        let prices = [price.input, price.cached_input.unwrap_or(0.0), price.output];
        if prices.iter().any(|price| !price.is_finite() || *price < 0.0) {
            refuse("price", "must be in US dollars for a million tokens, 0 or more");
        }
    }
}

fn claude_code(draft: &ProviderDraft, refuse: &mut impl FnMut(&str, &str)) {
    let section = &draft.section;
    let unsupported = [
        ("headers", !section.headers.is_empty()),
        ("query", !section.query.is_empty()),
        ("extraBody", !section.extra_body.is_empty()),
        ("idleTimeoutMs", section.idle_timeout_ms.is_some()),
        ("temperature", section.temperature.is_some()),
        ("systemPrompt", section.system_prompt == Some(SystemPrompt::Inline)),
    ];
    for (key, _) in unsupported.into_iter().filter(|(_, is_set)| *is_set) {
        refuse(key, "cannot be passed to claude-code; remove it");
    }
    match key::claude_auth(draft) {
        Auth::ApiKey => {}
        Auth::Inherit | Auth::Login => {
            if draft.key.is_some() || section.api_key_env.is_some() {
                refuse("auth", "would leave the provider's key unused; use api-key");
            }
            if section.base_url.is_some() {
                refuse("baseUrl", "would be sent your login; claude-code takes it only with a key");
            }
        }
        _ => refuse("auth", "must be inherit, login or api-key for claude-code"),
    }
}
