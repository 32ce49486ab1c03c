//! Runs a pull request's review again, so that a command shows in its check.

use std::collections::BTreeSet;
use std::time::Duration;

use http::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::Client;
use super::names::ObjectId;
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::transport::Repeat;

/// A run cannot start again before it ends. These add up to about half an hour.
const POLLS: u32 = 36;
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Runs {
    workflow_runs: Vec<Run>,
}

#[derive(Deserialize)]
struct Run {
    id: u64,
    path: String,
    event: String,
    conclusion: Option<String>,
}

/// Runs each reviewing workflow's newest run on `head` again, once it has ended.
pub async fn rerun(
    client: &Client,
    head: &ObjectId,
    reviews: impl Fn(&str) -> bool,
) -> Result<(), RunError> {
    let failed = |error: ApiError| {
        let why = error.explain("run the review again", "actions: write");
        RunError::failed(format!("{why}\nThe command holds; re-run the review job by hand"))
    };
    for poll in 0..POLLS {
        let route = format!("actions/runs?head_sha={head}&per_page=100");
        let mut runs = client.get::<Runs>(&route).await.map_err(failed)?.workflow_runs;
        runs.sort_by_key(|run| std::cmp::Reverse(run.id));
        let mut seen = BTreeSet::new();
        runs.retain(|run| {
            // The path of a ruleset's workflow ends in `@REF`.
            let path = run.path.split('@').next().unwrap_or_default();
            matches!(run.event.as_str(), "pull_request" | "pull_request_target")
                && reviews(path)
                && seen.insert((path.to_owned(), run.event.clone()))
        });
        if runs.is_empty() {
            return Err(RunError::failed(
                "found no review of this commit to run again; the review-workflow input can name \
                 its workflow\nThe command holds; re-run the review job by hand",
            ));
        }
        if runs.iter().any(|run| run.conclusion.is_none()) {
            tokio::time::sleep(Duration::from_secs(1u64 << poll).min(LONGEST_PAUSE)).await;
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
