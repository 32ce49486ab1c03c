//! The settings of a review, from a place that the author of the change cannot write to.

use std::path::Path;

use quorum::diff::Diff;
use quorum::report::Stop;
use quorum::review::Reviewer;
use quorum::text::Untrusted;

use super::inputs::MissingKey;
use super::job::Job;
use crate::RunError;
use crate::config::{self, ConfigFile, LocalConfig, Overrides};
use crate::forge::github::{BranchConfig, Client, Target, default_branch};

const DEFAULT_CONFIG: &str = ".github/quorum.yml";
const PROBLEMS_SHOWN: usize = 10;

const NO_SECRETS: &str =
    "This run has no secrets, as for a fork on pull_request or for Dependabot.";
const SET_UPS: &str = "To review it with a model, run quorum on pull_request_target or \
    workflow_run. To go on with the rules alone, set missing-key: rules-only.";

pub struct Setup {
    pub reviewer: Reviewer,
    pub notices: Vec<Untrusted>,
    /// What to add if the model fails, where a missing secret is the likely cause.
    pub advice: Option<String>,
    /// Where the config stands in this repository, or would.
    config_path: Option<String>,
    /// The config and the files that it names, where they stand in this repository.
    steering: Vec<String>,
}

enum Source {
    None,
    Local(LocalConfig),
    Branch(BranchConfig),
}

impl Setup {
    pub async fn load(job: &Job<'_>, target: &Target) -> Result<Self, RunError> {
        let path = job.inputs.config.as_deref().unwrap_or(DEFAULT_CONFIG);
        let source = Source::find(job, target, path).await?;
        let load = async |rules_only| {
            let overrides = Overrides { inputs: true, rules_only, ..Overrides::default() };
            config::load(source.file(), &overrides, job.context).await
        };
        let (mut notices, mut advice) = (Vec::new(), None);
        let mut resolved = load(target.queued).await;
        if has_no_secrets(job, target) {
            let refused = resolved.as_ref().is_err_and(|error| error.stop == Stop::Refused);
            if refused || may_lack_a_key(job) {
                // What is wrong without a model too is no matter of secrets.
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
        let (config_path, steering) = match &source {
            Source::Branch(config) if here => (Some(path.to_owned()), config.paths()),
            Source::None => (Some(path.to_owned()), vec![path.to_owned()]),
            _ => (None, Vec::new()),
        };
        Ok(Self { reviewer: resolved.reviewer()?, notices, advice, config_path, steering })
    }

    /// Points out a change to what steers later reviews. A new config is checked, never used.
    pub fn self_edits(&self, diff: &Diff, workflow: &str) -> Vec<Untrusted> {
        let mut notices = Vec::new();
        for file in diff.files() {
            let paths =
                file.before().into_iter().chain(file.after()).map(|side| side.path.expose());
            let steers =
                |path: &&str| *path == workflow || self.steering.iter().any(|it| it == path);
            let Some(path) = paths.into_iter().find(steers) else { continue };
            notices.push(format!(
                "This change edits {path}, which steers quorum's reviews. Read that part yourself."
            ));
            let is_config = self.config_path.as_deref() == Some(file.path().expose());
            let text = file.new_text().filter(|_| is_config);
            let problems = text.map(|text| config::check(text.as_bytes())).unwrap_or_default();
            notices.extend(problems.iter().take(PROBLEMS_SHOWN).map(|problem| {
                let problem = problem.in_file(file.path().expose());
                format!("Once merged, this would stop every review: {problem}")
            }));
        }
        notices.into_iter().map(Untrusted::from).collect()
    }
}

pub fn advised(error: &Untrusted, advice: Option<&str>) -> Untrusted {
    advice.map_or_else(|| error.clone(), |advice| format!("{}\n{advice}", error.expose()).into())
}

/// Whether GitHub withholds the repository's secrets from this run.
fn has_no_secrets(job: &Job<'_>, target: &Target) -> bool {
    let env = &job.context.env;
    let event = env.get("GITHUB_EVENT_NAME").unwrap_or_default();
    let fork = target.pull.as_ref().is_some_and(|pull| pull.is_cross_repository);
    let dependabot = env.get("GITHUB_ACTOR") == Some("dependabot[bot]");
    event.starts_with("pull_request") && (dependabot || (fork && event != "pull_request_target"))
}

/// A server of one's own may need no key, so the config does not refuse this.
fn may_lack_a_key(job: &Job<'_>) -> bool {
    let env = &job.context.env;
    let given = |input, variable| env.input(input).or(env.get(variable)).is_some();
    given("base-url", "QUORUM_RESEARCH_BASE_URL") && !given("api-key", "QUORUM_RESEARCH_API_KEY")
}

impl Source {
    async fn find(job: &Job<'_>, target: &Target, path: &str) -> Result<Self, RunError> {
        let (env, inputs) = (&job.context.env, &job.inputs);
        if let Some((named, workspace)) = env.get("QUORUM_CONFIG").zip(env.get("GITHUB_WORKSPACE"))
            && lies_in(Path::new(named), Path::new(workspace))
        {
            return Err(RunError::refused(
                "QUORUM_CONFIG lies in the workspace, which a pull request may have filled; \
                 put the file outside it, or use the config input",
            ));
        }
        if let Some(local) = LocalConfig::named(None, env)? {
            return Ok(Self::Local(local));
        }
        let (client, branches) = match &inputs.config_repository {
            Some(repository) => {
                let token = inputs.config_token.unwrap_or(inputs.token);
                let client = Client::new(&job.api, repository.clone(), token)?;
                let branch = default_branch(&client).await?;
                (client, vec![branch])
            }
            None => (job.client.clone(), target.branches.clone()),
        };
        match BranchConfig::find(&client, &branches, path).await? {
            Some(config) => Ok(Self::Branch(config)),
            None if inputs.config.is_none() && inputs.config_repository.is_none() => Ok(Self::None),
            None => Err(RunError::refused(format!(
                "the config {path} is not on {} of {}; it is read there, never from the change",
                branches.first().map_or("any branch", |branch| &branch.name),
                client.repository(),
            ))),
        }
    }

    fn file(&self) -> Option<ConfigFile<'_>> {
        match self {
            Self::None => None,
            Self::Local(config) => Some(config.file()),
            Self::Branch(config) => Some(config.file()),
        }
    }
}

/// Also if only a link on the way does, which the pull request could point anywhere.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    path.is_absolute() && path.ancestors().any(|step| real(step).starts_with(&folder))
}
