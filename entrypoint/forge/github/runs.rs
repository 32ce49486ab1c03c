//! The workflow runs of a commit: how they ended, and running a review again after a command.

use std::collections::BTreeSet;
use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::GitHubClient;
use super::names::ObjectId;
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::transport::Repeat;

/// A run cannot start again before it ends. These add up to about half an hour.
const POLLS: u32 = 36;
const MAX_PAUSE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct RunList {
    workflow_runs: Vec<WorkflowRun>,
}

#[derive(Deserialize)]
pub struct WorkflowRun {
    id: u64,
    path: String,
    event: String,
    /// `None` until it ends.
    pub conclusion: Option<String>,
}

impl WorkflowRun {
    /// The latest runs on this commit, newest first.
    pub async fn list(client: &GitHubClient, head: &ObjectId) -> Result<Vec<Self>, ApiError> {
        let route = format!("actions/runs?head_sha={head}&per_page=100");
        let mut runs = client.get::<RunList>(&route).await?.workflow_runs;
        runs.sort_by_key(|run| std::cmp::Reverse(run.id));
        Ok(runs)
    }

    /// The path of its workflow, without the `@REF` that a ruleset's workflow has.
    pub fn workflow(&self) -> &str {
        self.path.split('@').next().unwrap_or_default()
    }

    /// Whether a change to the pull request started it, and not a comment.
    pub fn is_for_change(&self) -> bool {
        matches!(self.event.as_str(), "pull_request" | "pull_request_target")
    }
}

/// Runs each reviewing workflow's newest run on `head` again, once it has ended.
pub async fn rerun(
    client: &GitHubClient,
    head: &ObjectId,
    reviews: impl Fn(&str) -> bool,
) -> Result<(), RunError> {
    let failed = |error: ApiError| {
        let why = error.explain("run the review again", "actions: write");
        RunError::failed(format!("{why}\nThe command holds; re-run the review job by hand"))
    };
    for poll in 0..POLLS {
        let mut runs = WorkflowRun::list(client, head).await.map_err(failed)?;
        let mut seen = BTreeSet::new();
        runs.retain(|run| {
            run.is_for_change()
                && reviews(run.workflow())
                && seen.insert((run.workflow().to_owned(), run.event.clone()))
        });
        if runs.is_empty() {
            return Err(RunError::failed(
                "found no review of this commit to run again; the review-workflow input can name \
                 its workflow\nThe command holds; re-run the review job by hand",
            ));
        }
        if runs.iter().any(|run| run.conclusion.is_none()) {
            tokio::time::sleep(Duration::from_secs(1u64 << poll).min(MAX_PAUSE)).await;
            continue;
        }
        for run in &runs {
            let route = format!("actions/runs/{}/rerun", run.id);
            client.write(Method::POST, &route, &json!({}), Repeat::Never).await.map_err(failed)?;
        }
        return Ok(());
    }
    Err(failed(ApiError::Limit("it is still running".to_owned())))
}
