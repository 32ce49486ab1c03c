//! Which key a provider gets. A vendor's usual variable goes to that vendor alone, and a forge's
//! token to no model.

use quorum::provider::Preset;

use super::draft::Draft;
use super::section::{Auth, ProtocolName};
use crate::Env;
use crate::config::Problem;
use crate::config::layers::Setting;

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

pub enum Lookup {
    Found(Setting),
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

/// Catches the same credential under another name.
pub fn is_forge_secret(value: &str, env: &Env) -> bool {
    let inputs = ["github-token", "config-token", "state-key"].map(|name| env.input(name));
    FORGE_SECRETS.map(|name| env.get(name)).into_iter().chain(inputs).any(|it| it == Some(value))
}

/// A key that is given would otherwise lie unused.
pub fn claude_auth(draft: &Draft) -> Auth {
    let has_key = draft.key.is_some() || draft.section.api_key_env.is_some();
    draft.section.auth.unwrap_or(if has_key { Auth::ApiKey } else { Auth::Inherit })
}

pub fn look_up(draft: &Draft, env: &Env, warnings: &mut Vec<String>) -> Lookup {
    let read = |name: &str| Some(Setting { value: env.get(name)?.into(), source: name.into() });
    let is_claude = draft.protocol() == ProtocolName::ClaudeCode;
    if draft.section.auth == Some(Auth::None) || (is_claude && claude_auth(draft) != Auth::ApiKey) {
        return Lookup::NotNeeded;
    }
    if let Some(key) = &draft.key {
        return Lookup::Found(key.clone());
    }
    if let Some(name) = &draft.section.api_key_env {
        return read(name)
            .map_or_else(|| Lookup::Missing(unset(draft, "apiKeyEnv", name)), Lookup::Found);
    }
    let vendor = if is_claude { Preset::named("anthropic") } else { draft.vendor() };
    let Some((vendor, usual)) = vendor.and_then(|it| Some((it, it.key.as_ref()?.variables))) else {
        return Lookup::NotNeeded;
    };
    let found = usual.iter().find_map(|name| read(name));
    if draft.base().is_none_or(|base| vendor.is_origin(&base)) {
        let what = format!("a key, and {} is not set", usual.join(" or "));
        return found
            .map_or_else(|| Lookup::Missing(draft.lacks("apiKeyEnv", &what)), Lookup::Found);
    }
    if let Some(key) = found {
        warnings.push(format!(
            "provider {} is not at the address of {}, so it is not sent {}; \
             to send that key, name it in apiKeyEnv",
            draft.name, vendor.id, key.source
        ));
    }
    if is_claude { Lookup::Missing(draft.lacks("apiKeyEnv", "a key")) } else { Lookup::NotNeeded }
}

pub fn unset(draft: &Draft, key: &str, variable: &str) -> Problem {
    // What has small letters in it may be a key that was pasted in the name's place.
    let shown = if variable.contains(char::is_lowercase) { "a variable" } else { variable };
    draft.problem(key, format!("names {shown}, which is not set; set it to the secret"))
}
