//! The job that quorum runs in: its repository, its inputs, and the identity of its comments.

use std::sync::Arc;

use quorum::thread::Identity;

use super::inputs::Inputs;
use crate::forge::github::{Api, GitHubClient, Pull, PullComments, Repository};
use crate::forge::thread::{Posting, Thread};
use crate::{Context, RunError};

pub struct ActionJob<'a> {
    pub context: &'a Context,
    pub inputs: Inputs<'a>,
    pub api: Arc<Api>,
    pub client: GitHubClient,
}

impl<'a> ActionJob<'a> {
    pub fn new(repository: Repository, context: &'a Context) -> Result<Self, RunError> {
        let inputs = Inputs::read(&context.env)?;
        let api = Api::new(&context.env, &context.env.network()?, context.output.clone())?;
        let client = GitHubClient::new(&api, repository, inputs.token)?;
        Ok(Self { context, inputs, api, client })
    }

    pub fn of_runner(context: &'a Context) -> Result<Self, RunError> {
        let repository = context.env.get("GITHUB_REPOSITORY").and_then(|name| name.parse().ok());
        let outside = || {
            RunError::refused(
                "GITHUB_REPOSITORY names no repository; outside a workflow, pass --pr OWNER/REPO#N",
            )
        };
        Self::new(repository.ok_or_else(outside)?, context)
    }

    /// The path of the workflow's file, which stays when its name or its branch changes.
    pub fn workflow(&self) -> &'a str {
        let env = &self.context.env;
        // As in `OWNER/NAME/.github/workflows/review.yml@refs/heads/main`.
        let reference = env.get("GITHUB_WORKFLOW_REF");
        let path =
            reference.and_then(|reference| reference.split('@').next()?.splitn(3, '/').nth(2));
        path.or(env.get("GITHUB_WORKFLOW")).unwrap_or_default()
    }

    /// Whether GitHub withholds the repository's secrets from this run.
    pub fn has_no_secrets(&self, pull: Option<&Pull>) -> bool {
        let env = &self.context.env;
        let event = env.get("GITHUB_EVENT_NAME").unwrap_or_default();
        let fork = pull.is_some_and(|pull| pull.is_cross_repository);
        let dependabot = env.get("GITHUB_ACTOR") == Some("dependabot[bot]");
        event.starts_with("pull_request")
            && (dependabot || (fork && event != "pull_request_target"))
    }

    pub fn thread<'c>(&self, comments: &'c PullComments, number: u64) -> Thread<'c> {
        let env = &self.context.env;
        let name = self.client.repository().to_string();
        let repository = env.get("GITHUB_REPOSITORY_ID").unwrap_or(&name);
        let job = format!("{} {}", self.workflow(), env.get("GITHUB_JOB").unwrap_or_default());
        Thread {
            conversation: comments,
            identity: Identity::new(repository, number, &job, self.inputs.state_key),
            posting: if self.inputs.comments { Posting::On } else { Posting::Off },
        }
    }
}
