//! The layers above the config file: variables, then the Action's inputs, then flags.
//!
//! Each setting goes by the name of its variable, and remembers which layer gave it.

use std::collections::BTreeMap;

use figment::Figment;
use figment::providers::Serialized;
use serde::{Deserialize, Serialize};

use super::Problem;
use crate::{Env, RunError};

const PROFILES: &str = "QUORUM_PROFILES";
const GENERAL: [&str; 6] = [
    "QUORUM_CA_BUNDLE",
    "QUORUM_CLAUDE_CODE_COMMAND",
    "QUORUM_CONFIG",
    "QUORUM_LOG",
    PROFILES,
    "QUORUM_STATE_KEY",
];
const ROLES: [&str; 2] = ["QUORUM_RESEARCH_", "QUORUM_VOTER_"];
const ROLE_SETTINGS: [&str; 9] = [
    "PRESET",
    "PROTOCOL",
    "BASE_URL",
    "MODEL",
    "CONTEXT_TOKENS",
    "MAX_TOKENS",
    "API_KEY",
    "TIMEOUT_MS",
    "RETRIES",
];
const INPUTS: [(&str, &str); 7] = [
    ("provider", "QUORUM_RESEARCH_PRESET"),
    ("base-url", "QUORUM_RESEARCH_BASE_URL"),
    ("model", "QUORUM_RESEARCH_MODEL"),
    ("context-tokens", "QUORUM_RESEARCH_CONTEXT_TOKENS"),
    ("max-tokens", "QUORUM_RESEARCH_MAX_TOKENS"),
    ("api-key", "QUORUM_RESEARCH_API_KEY"),
    ("profiles", PROFILES),
];

/// What a command adds to the variables.
#[derive(Clone, Default)]
pub struct Overrides {
    /// Read the Action's inputs.
    pub inputs: bool,
    /// `--profile`.
    pub profiles: Vec<String>,
    /// Call no model, and ask for no key.
    pub rules_only: bool,
    pub allow_incomplete: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct SourcedValue {
    pub value: String,
    /// What the user wrote to give it, such as `QUORUM_RESEARCH_MODEL` or `the input model`.
    pub source: String,
}

pub struct ConfigLayers(BTreeMap<String, SourcedValue>);

impl ConfigLayers {
    pub fn merge(env: &Env, overrides: &Overrides) -> Result<Self, RunError> {
        let setting = |name: &str, value: &str, source| {
            (name.to_owned(), SourcedValue { value: value.into(), source })
        };
        let variables = known_variables()
            .filter_map(|name| Some(setting(&name, env.get(&name)?, name.clone())));
        let inputs = INPUTS.into_iter().filter(|_| overrides.inputs).filter_map(|(input, name)| {
            Some(setting(name, env.input(input)?, format!("the input {input}")))
        });
        let profiles = Some(overrides.profiles.join(",")).filter(|ids| !ids.trim().is_empty());
        let flags = profiles.map(|ids| setting(PROFILES, &ids, "--profile".into()));
        let merged = Figment::from(Serialized::defaults(BTreeMap::from_iter(variables)))
            .merge(Serialized::defaults(BTreeMap::from_iter(inputs)))
            .merge(Serialized::defaults(BTreeMap::from_iter(flags)));
        merged
            .extract()
            .map(Self)
            .map_err(|error| RunError::failed(format!("cannot merge the settings: {error}")))
    }

    /// By the name of its variable.
    pub fn get(&self, name: &str) -> Option<&SourcedValue> {
        self.0.get(name)
    }

    /// The ids that were asked for. None means the config's choice.
    pub fn profiles(&self) -> Vec<String> {
        let ids = self.get(PROFILES).into_iter().flat_map(|ids| ids.value.split([',', ' ', '\n']));
        ids.map(str::trim).filter(|id| !id.is_empty()).map(String::from).collect()
    }
}

/// Reports each unknown `QUORUM_` variable, since a misspelt one could silently turn the models off.
pub fn unknown_variables(env: &Env, key_variables: &[&str]) -> Vec<Problem> {
    let known: Vec<_> = known_variables().collect();
    let ours = env.iter().map(|(name, _)| name).filter(|name| name.starts_with("QUORUM_"));
    let unknown = ours
        .filter(|name| !key_variables.contains(name) && !known.iter().any(|known| known == name));
    let problem = |name: &str| {
        let ending = name["QUORUM".len()..].to_ascii_uppercase();
        let advice = match known.iter().find(|known| known.ends_with(&ending)) {
            Some(meant) => format!("did you mean {meant}?"),
            None => "correct its name or unset it".into(),
        };
        Problem::new("", format!("{name} is set, but it is no variable of quorum's; {advice}"))
    };
    unknown.map(problem).collect()
}

fn known_variables() -> impl Iterator<Item = String> {
    let of_roles =
        ROLES.into_iter().flat_map(|role| ROLE_SETTINGS.map(|name| format!("{role}{name}")));
    GENERAL.into_iter().map(String::from).chain(of_roles)
}
