//! What a review runs with. All of it comes from a trusted place, and none from the change.

use std::collections::HashSet;
use std::time::Duration;

use crate::model::Provider;
use crate::panel::{Limits, NoRoom, OnProgress, Profile, Roles, fixed_wording};
use crate::report::{Digests, FlagCode, Severity};
use crate::rules::RuleSet;
use crate::text::{Digest, Globs, Redactor, Untrusted};

/// Two of the longest comments that GitHub takes.
const MAX_BYSTANDER_BYTES: usize = 128 << 10;

/// The default runs the rules alone. [`Settings::with_provider`] adds a finder and a panel.
#[derive(Clone)]
#[non_exhaustive]
pub struct Settings {
    #[doc(hidden)]
    pub roles: Option<Roles>,
    /// The profiles that run where a provider is set: `security` and `trust-boundary` by default.
    pub profiles: Vec<Profile>,
    /// The code rules, which run with or without a model.
    pub rules: RuleSet,
    #[doc(hidden)]
    pub exclude: Globs,
    /// Flags that are not reported. Their lines are still read again without comments.
    #[doc(hidden)]
    pub flags_off: Vec<FlagCode>,
    /// Code beyond the diff, for each request.
    pub related_code_bytes: usize,
    /// Candidates that reach the panel, for each profile.
    pub max_findings: usize,
    /// Calls in flight, over all profiles.
    pub concurrency: usize,
    /// The most diff in one request.
    pub part_bytes: usize,
    /// Tokens of all calls, retries included.
    pub max_review_tokens: u64,
    /// Tokens of all reviews of one pull request.
    #[doc(hidden)]
    pub max_pull_request_tokens: Option<u64>,
    /// A finding below this gets no comment on its line, unless it blocks.
    #[doc(hidden)]
    pub inline_at: Severity,
    /// The time for the whole review.
    pub review_timeout: Duration,
    /// Lifts the gaps that only a model's answers leave. For changes that you trust.
    pub allow_incomplete: bool,
    /// Holds the process's own keys. Each review adds what it meets to a redactor of its own.
    #[doc(hidden)]
    pub redactor: Redactor,
    /// What every result says about these settings.
    #[doc(hidden)]
    pub notices: Vec<Untrusted>,
    /// Called whenever a part or a vote is added or done.
    pub progress: Option<OnProgress>,
}

/// Settings under which no review can run.
#[derive(Debug, thiserror::Error)]
#[error(transparent)]
pub struct SettingsError(#[from] InvalidSettings);

#[derive(Debug, thiserror::Error)]
enum InvalidSettings {
    #[error(transparent)]
    NoRoom(NoRoom),
    #[error("{0} is 0, so nothing could be reviewed; raise it")]
    Zero(&'static str),
    #[error("a model is set up, but there is no {0} to use it; add one, or run the rules alone")]
    Missing(&'static str),
    #[error("two profiles have the id {0:?}; give each its own")]
    SharedId(String),
    #[error("the profile {0:?} has a blank id, prompt or question; fill it in")]
    Blank(String),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            roles: None,
            profiles: Profile::DEFAULT.into_iter().filter_map(Profile::built_in).collect(),
            rules: RuleSet::default(),
            exclude: Globs::default(),
            flags_off: Vec::new(),
            related_code_bytes: 32_768,
            max_findings: 50,
            concurrency: 4,
            part_bytes: 65_536,
            max_review_tokens: 2_000_000,
            max_pull_request_tokens: None,
            inline_at: Severity::Medium,
            review_timeout: Duration::from_mins(30),
            allow_incomplete: false,
            redactor: Redactor::default(),
            notices: Vec::new(),
            progress: None,
        }
    }
}

impl Settings {
    /// Lets one provider both find and vote.
    #[must_use]
    pub fn with_provider(self, provider: Provider) -> Self {
        Self { roles: Some(Roles { research: vec![provider.clone()], voter: provider }), ..self }
    }

    pub(super) fn check(&self) -> Result<(), SettingsError> {
        let Some(roles) = &self.roles else { return Ok(()) };
        let counts = [("concurrency", self.concurrency), ("partBytes", self.part_bytes)];
        if let Some((name, _)) = counts.into_iter().find(|&(_, count)| count == 0) {
            return Err(InvalidSettings::Zero(name).into());
        }
        let lists = [
            ("profile", self.profiles.is_empty()),
            ("finder", roles.research.is_empty()),
            ("lens", self.profiles.iter().any(|profile| profile.lenses.is_empty())),
        ];
        if let Some((name, _)) = lists.into_iter().find(|&(_, empty)| empty) {
            return Err(InvalidSettings::Missing(name).into());
        }
        let mut ids = HashSet::new();
        for Profile { id, research_prompt, vote_prompt, lenses, .. } in &self.profiles {
            // The gate looks a gap's profile up by its id, and could find one that does not gate.
            if !ids.insert(id) {
                return Err(InvalidSettings::SharedId(id.clone()).into());
            }
            let questions = lenses.iter().map(|lens| &lens.question);
            let mut texts = [id, research_prompt, vote_prompt].into_iter().chain(questions);
            if texts.any(|text| text.trim().is_empty()) {
                return Err(InvalidSettings::Blank(id.clone()).into());
            }
        }
        let mut profiles = self.profiles.iter();
        Ok(profiles
            .try_for_each(|profile| roles.check_room(profile))
            .map_err(InvalidSettings::NoRoom)?)
    }

    pub(super) fn limits(&self) -> Limits {
        let Self { related_code_bytes, max_findings, concurrency, part_bytes, .. } = *self;
        // Bystanders must not be able to spend the tokens that the change needs.
        let share = usize::try_from(self.max_review_tokens / 8).unwrap_or(usize::MAX);
        let bystander_bytes = MAX_BYSTANDER_BYTES.min(share);
        Limits { related_code_bytes, max_findings, concurrency, part_bytes, bystander_bytes }
    }

    pub(super) fn providers(&self) -> impl Iterator<Item = &Provider> {
        self.roles.iter().flat_map(|roles| roles.providers(&self.profiles))
    }

    /// Digests of every setting that shapes a finding. Time, concurrency and the token cap do not.
    pub(super) fn digests(&self) -> Digests {
        let sizes =
            format!("{} {} {}", self.related_code_bytes, self.max_findings, self.part_bytes);
        let mut config = Digest::default().field(sizes).fields(self.exclude.patterns());
        config = config.field("providers").fields(self.providers().map(Provider::identity));
        config = self.flags_off.iter().fold(config, |config, code| config.field(code.as_str()));
        let mut prompts = Digest::default().fields(fixed_wording());
        for profile in &self.profiles {
            config = profile.add_settings(config);
            prompts = prompts.fields([&profile.id, &profile.research_prompt, &profile.vote_prompt]);
            prompts =
                prompts.fields(profile.lenses.iter().flat_map(|lens| [&lens.id, &lens.question]));
            for guideline in &profile.guidelines {
                let paths = guideline.paths.iter().flat_map(Globs::patterns);
                prompts = prompts.field("guideline").field(&guideline.text).fields(paths);
            }
        }
        Digests {
            config: config.hex().into(),
            rules: self.rules.digest().into(),
            prompts: prompts.hex().into(),
        }
    }
}
