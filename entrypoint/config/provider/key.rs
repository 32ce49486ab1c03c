//! Which key a provider gets. A vendor's usual variable goes to that vendor alone, and a forge's
//! token to no model.

use quorum::provider::Preset;

use super::draft::ProviderDraft;
use super::section::{Auth, ProtocolName};
use crate::Env;
use crate::config::Problem;
use crate::config::layers::SourcedValue;

const FORGE_SECRETS: [&str; 15] = [
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "CI_DEPENDENCY_PROXY_PASSWORD",
    "CI_DEPLOY_PASSWORD",
    "CI_JOB_JWT",
    "CI_JOB_TOKEN",
    "CI_REGISTRY_PASSWORD",
    "CI_REPOSITORY_URL",
    "GH_ENTERPRISE_TOKEN",
    "GH_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
    "QUORUM_STATE_KEY",
    "RUNNER_TOKEN",
];
const RUNNER_PREFIXES: [&str; 2] = ["INPUT_", "ACTIONS_"];

pub enum KeyLookup {
    Found(SourcedValue),
    NotNeeded,
    Missing(Problem),
}

/// Whether a config may take a secret from a variable of this name.
pub fn check_variable(name: &str) -> Result<(), &'static str> {
    let upper = name.to_ascii_uppercase();
    if FORGE_SECRETS.contains(&upper.as_str())
        || RUNNER_PREFIXES.iter().any(|prefix| upper.starts_with(prefix))
    {
        Err("names a credential of the forge or the runner, which no model may be sent")
    } else if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        Err("must be the name of a variable, such as REVIEW_KEY, and never the secret itself")
    } else {
        Ok(())
    }
}

/// Whether `value` is a credential of the forge or the runner, under whatever name it came.
pub fn is_forge_secret(value: &str, env: &Env) -> bool {
    let inputs = ["github-token", "config-token", "state-key"].map(|name| env.input(name));
    FORGE_SECRETS.map(|name| env.get(name)).into_iter().chain(inputs).any(|it| it == Some(value))
}

/// How `claude-code` signs in. A key that is given makes `api-key` the default.
pub fn claude_auth(draft: &ProviderDraft) -> Auth {
    let has_key = draft.key.is_some() || draft.section.api_key_env.is_some();
    draft.section.auth.unwrap_or(if has_key { Auth::ApiKey } else { Auth::Inherit })
}

pub fn look_up(draft: &ProviderDraft, env: &Env, warnings: &mut Vec<String>) -> KeyLookup {
    let read =
        |name: &str| Some(SourcedValue { value: env.get(name)?.into(), source: name.into() });
    let is_claude = draft.protocol() == ProtocolName::ClaudeCode;
    if draft.section.auth == Some(Auth::None) || (is_claude && claude_auth(draft) != Auth::ApiKey) {
        return KeyLookup::NotNeeded;
    }
    if let Some(key) = &draft.key {
        return KeyLookup::Found(key.clone());
    }
    if let Some(name) = &draft.section.api_key_env {
        return read(name)
            .map_or_else(|| KeyLookup::Missing(unset(draft, "apiKeyEnv", name)), KeyLookup::Found);
    }
    let vendor = if is_claude { Preset::named("anthropic") } else { draft.vendor() };
    let Some((vendor, usual)) = vendor.and_then(|it| Some((it, it.key.as_ref()?.variables))) else {
        return KeyLookup::NotNeeded;
    };
    let found = usual.iter().find_map(|name| read(name));
    if draft.base().is_none_or(|base| vendor.is_origin(&base)) {
        let what = format!("a key, and {} is not set", usual.join(" or "));
        return found.map_or_else(
            || KeyLookup::Missing(draft.missing("apiKeyEnv", &what)),
            KeyLookup::Found,
        );
    }
    if let Some(key) = found {
        warnings.push(format!(
            "provider {} is not at the address of {}, so it is not sent {}; \
             to send that key, name it in apiKeyEnv",
            draft.name, vendor.id, key.source
        ));
    }
    if is_claude {
        KeyLookup::Missing(draft.missing("apiKeyEnv", "a key"))
    } else {
        KeyLookup::NotNeeded
    }
}

pub fn unset(draft: &ProviderDraft, key: &str, variable: &str) -> Problem {
    // A name with lower-case letters may be a key that was pasted by mistake.
    let shown = if variable.contains(char::is_lowercase) { "a variable" } else { variable };
    draft.problem(key, format!("names {shown}, which is not set; set it to the secret"))
}
