//! The config file, as it is written. Its JSON Schema is generated from these types.

use quorum::report::Severity;
use quorum::review::Settings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::profile::ProfileSections;
use super::provider::section::{ProviderSections, RoleNames};
use super::rules::{FlagsConfig, RulesConfig};

pub const VERSION: u32 = 1;

/// The configuration of quorum.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct Config {
    /// The version of this format.
    #[schemars(extend("const" = VERSION))]
    pub version: u32,
    /// Models by name.
    pub providers: ProviderSections,
    /// Which provider finds, and which votes.
    pub roles: RoleNames,
    /// Profiles by id. They run beside `security` and `trust-boundary`.
    pub profiles: ProfileSections,
    /// The rules that need no model.
    pub rules: RulesConfig,
    /// The flags, which show a person where to look and never block.
    pub flags: FlagsConfig,
    /// Paths that no model reads. The rules still do.
    pub exclude: Vec<String>,
    /// Code beyond the diff, for each request. 0 turns it off.
    pub related_code_bytes: usize,
    /// Claims that reach the panel, for each profile.
    #[schemars(range(min = 1))]
    pub max_findings: usize,
    /// Model calls in flight.
    #[schemars(range(min = 1))]
    pub concurrency: usize,
    /// The most diff in one request.
    #[schemars(range(min = 1))]
    pub part_bytes: usize,
    /// The tokens of all calls of one review.
    #[schemars(range(min = 1))]
    pub max_review_tokens: u64,
    /// The tokens of all reviews of one pull request.
    #[schemars(range(min = 1))]
    pub max_pull_request_tokens: Option<u64>,
    /// A finding below this severity gets no comment on its line, unless it blocks.
    pub inline_at: Severity,
    /// The time for one review.
    #[schemars(range(min = 1))]
    pub review_timeout_ms: u64,
}

impl Default for Config {
    fn default() -> Self {
        let settings = Settings::default();
        Self {
            version: VERSION,
            providers: ProviderSections::new(),
            roles: RoleNames::default(),
            profiles: ProfileSections::new(),
            rules: RulesConfig::default(),
            flags: FlagsConfig::default(),
            exclude: Vec::new(),
            related_code_bytes: settings.related_code_bytes,
            max_findings: settings.max_findings,
            concurrency: settings.concurrency,
            part_bytes: settings.part_bytes,
            max_review_tokens: settings.max_review_tokens,
            max_pull_request_tokens: settings.max_pull_request_tokens,
            inline_at: settings.inline_at,
            review_timeout_ms: settings.review_timeout.as_millis() as u64,
        }
    }
}

impl Config {
    /// The files that it names, as it names them.
    pub fn files(&self) -> impl Iterator<Item = &str> {
        self.profiles
            .values()
            .flatten()
            .flat_map(|profile| profile.files())
            .chain(self.rules.files())
    }

    /// The providers that lenses name.
    pub fn lens_providers(&self) -> impl Iterator<Item = &str> {
        let lenses = self.profiles.values().flatten().flat_map(|profile| &profile.lenses);
        lenses.flatten().filter_map(|lens| lens.provider.as_deref())
    }

    /// The limits that are 0, under which nothing could be reviewed.
    pub fn zeros(&self) -> impl Iterator<Item = &'static str> {
        let limits = [
            ("maxFindings", self.max_findings as u64),
            ("concurrency", self.concurrency as u64),
            ("partBytes", self.part_bytes as u64),
            ("maxReviewTokens", self.max_review_tokens),
            ("maxPullRequestTokens", self.max_pull_request_tokens.unwrap_or(1)),
            ("reviewTimeoutMs", self.review_timeout_ms),
        ];
        limits.into_iter().filter(|&(_, limit)| limit == 0).map(|(key, _)| key)
    }
}
