//! The one read of the environment. A blank value is unset, and stray spaces are dropped.

use std::collections::BTreeMap;
use std::path::Path;

use quorum::provider::Network;

use crate::{RunError, input};

pub const MAX_BUNDLE_BYTES: usize = 4 << 20;
const PROXIES: [&str; 4] = ["HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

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

    /// An environment with this one variable, to check settings as another process would load them.
    pub fn with_only(name: &str, value: &str) -> Self {
        Self([(name.to_owned(), value.to_owned())].into())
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
        let proxies = PROXIES.into_iter().filter_map(|name| self.get(name));
        let logins = proxies.filter_map(|address| Some(address.rsplit_once('@')?.0));
        let passwords = logins.filter_map(|login| Some(login.rsplit_once(':')?.1));
        SECRETS.into_iter().filter_map(|name| self.get(name)).chain(passwords)
    }

    /// Proxies and extra roots, for the forge and the models alike.
    pub fn network(&self) -> Result<Network, RunError> {
        let either_case = |name: &str| {
            self.get(name).or_else(|| self.get(&name.to_ascii_lowercase())).map(String::from)
        };
        let mut ca_pem = Vec::from_iter(self.input("ca-bundle").map(Vec::from));
        for name in ["QUORUM_CA_BUNDLE", "SSL_CERT_FILE"] {
            if let Some(path) = self.get(name) {
                let bytes = input::read_file(Path::new(path), name, MAX_BUNDLE_BYTES)?;
                ca_pem.push(input::text(&bytes).into_bytes());
            }
        }
        let network = Network {
            https_proxy: either_case("HTTPS_PROXY"),
            http_proxy: either_case("HTTP_PROXY"),
            no_proxy: either_case("NO_PROXY"),
            ca_pem,
        };
        network.check().map_err(|error| RunError::refused(error.to_string()))?;
        Ok(network)
    }
}
