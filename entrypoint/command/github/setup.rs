//! The settings of a review, from a place that the author of the change cannot write to.

use quorum::report::Stop;
use quorum::review::Reviewer;
use quorum::text::Untrusted;

use super::inputs::MissingKey;
use super::job::ActionJob;
use crate::RunError;
use crate::config::{self, Overrides};
use crate::forge::github::{GitHubBranchFiles, GitHubClient, PullTarget, default_branch};
use crate::forge::trusted::{ConfigSource, Steering};

const DEFAULT_CONFIG: &str = ".github/quorum.yml";

const NO_SECRETS: &str =
    "This run has no secrets, as for a fork on pull_request or for Dependabot.";
const SET_UPS: &str = "To review it with a model, run quorum on pull_request_target or \
    workflow_run. To go on with the rules alone, set missing-key: rules-only.";

pub struct Setup {
    pub reviewer: Reviewer,
    pub notices: Vec<Untrusted>,
    /// What to add if the model fails, where a missing secret is the likely cause.
    pub advice: Option<String>,
    pub steering: Steering,
}

impl Setup {
    pub async fn load(job: &ActionJob<'_>, target: &PullTarget) -> Result<Self, RunError> {
        let path = job.inputs.config.as_deref().unwrap_or(DEFAULT_CONFIG);
        let source = source(job, target, path).await?;
        let load = async |rules_only| {
            let overrides = Overrides { inputs: true, rules_only, ..Overrides::default() };
            config::load(source.file(), &overrides, job.context).await
        };
        let (mut notices, mut advice) = (Vec::new(), None);
        let mut resolved = load(target.queued).await;
        if job.has_no_secrets(target.pull.as_ref()) {
            let refused = resolved.as_ref().is_err_and(|error| error.stop == Stop::Refused);
            if refused || may_lack_a_key(job) {
                // An error that remains without a model is not caused by the missing secrets.
                let rules_alone = load(true).await?;
                if job.inputs.missing_key == MissingKey::RulesOnly {
                    notices.push(format!("{NO_SECRETS} The rules ran alone.").into());
                    resolved = Ok(rules_alone);
                } else {
                    advice = Some(format!("{NO_SECRETS} {SET_UPS}"));
                }
            }
        }
        let resolved = resolved.map_err(|error| RunError {
            message: advised(&error.message, advice.as_deref()),
            ..error
        })?;
        let here =
            job.inputs.config_repository.as_ref().is_none_or(|it| it == job.client.repository());
        let steering = if here { source.steering(path) } else { Steering::default() };
        Ok(Self { reviewer: resolved.reviewer()?, notices, advice, steering })
    }
}

/// The error, with the advice on a line of its own.
pub fn advised(error: &Untrusted, advice: Option<&str>) -> Untrusted {
    advice.map_or_else(|| error.clone(), |advice| format!("{}\n{advice}", error.expose()).into())
}

/// Whether a server is named without a key. The config allows that,
/// since a self-hosted one may need none.
fn may_lack_a_key(job: &ActionJob<'_>) -> bool {
    let env = &job.context.env;
    let given = |input, variable| env.input(input).or(env.get(variable)).is_some();
    given("base-url", "QUORUM_RESEARCH_BASE_URL") && !given("api-key", "QUORUM_RESEARCH_API_KEY")
}

async fn source(
    job: &ActionJob<'_>,
    target: &PullTarget,
    path: &str,
) -> Result<ConfigSource, RunError> {
    let inputs = &job.inputs;
    if let Some(local) = ConfigSource::local(&job.context.env, "GITHUB_WORKSPACE")? {
        return Ok(local);
    }
    let (client, branches) = match &inputs.config_repository {
        Some(repository) => {
            let token = inputs.config_token.unwrap_or(inputs.token);
            let client = GitHubClient::new(&job.api, repository.clone(), token)?;
            let branch = default_branch(&client).await.map_err(|error| RunError {
                message: advised(&error.message, Some("Check config-repository and config-token.")),
                ..error
            })?;
            (client, vec![branch])
        }
        None => (job.client.clone(), target.branches.clone()),
    };
    match ConfigSource::first_of(GitHubBranchFiles::of_each(&client, branches.clone()), path)
        .await?
    {
        Some(config) => Ok(config),
        None if inputs.config.is_none() && inputs.config_repository.is_none() => {
            Ok(ConfigSource::None)
        }
        None => Err(RunError::refused(format!(
            "the config {path} is not on {} of {}; it is read there, never from the change",
            branches.first().map_or("any branch", |branch| &branch.name),
            client.repository(),
        ))),
    }
}
