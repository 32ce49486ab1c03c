//! The one read of the environment. A blank value is unset, and stray spaces are dropped.

use std::collections::BTreeMap;

/// The variables that hold a secret, whichever command runs. Config can name more.
const SECRETS: [&str; 16] = [
    "ACTIONS_ID_TOKEN_REQUEST_TOKEN",
    "ACTIONS_RUNTIME_TOKEN",
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_AUTH_TOKEN",
    "CI_JOB_TOKEN",
    "CLAUDE_CODE_OAUTH_TOKEN",
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GITLAB_TOKEN",
    "INPUT_API-KEY",
    "INPUT_CONFIG-TOKEN",
    "INPUT_GITHUB-TOKEN",
    "INPUT_STATE-KEY",
    "QUORUM_RESEARCH_API_KEY",
    "QUORUM_STATE_KEY",
    "QUORUM_VOTER_API_KEY",
];

#[derive(Clone)]
pub struct Env(BTreeMap<String, String>);

impl Env {
    #[allow(clippy::disallowed_methods)]
    pub fn read() -> Self {
        let variables = std::env::vars_os().map(|(name, value)| {
            (name.to_string_lossy().into_owned(), value.to_string_lossy().trim().to_owned())
        });
        Self(variables.filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// An input of the Action, by its name in `action.yml`.
    pub fn input(&self, name: &str) -> Option<&str> {
        self.get(&format!("INPUT_{}", name.to_ascii_uppercase()))
    }

    /// Every variable that is set, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        SECRETS.into_iter().filter_map(|name| self.get(name))
    }
}
