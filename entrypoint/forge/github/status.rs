//! A commit status, through which the events whose jobs cannot be required still gate a merge.

use http::Method;
use quorum::report::{Outcome, Record, ReviewMode};
use serde::Deserialize;
use serde_json::json;

use super::client::GitHubClient;
use super::names::ObjectId;
use crate::forge::failure::ApiError;
use crate::forge::transport::Repeat;
use crate::{Env, RunError};

const POSTING: &str = "post the commit status";
const PERMISSION: &str = "statuses: write";
const PAGE_SIZE: usize = 100;
const MAX_PAGES: usize = 10;
const UNFINISHED: &str = "The review could not finish";
const OVERLAPPED: &str = "another run failed this commit while this one was reviewing it, so that \
    verdict stands; read that run's findings, then run the review again";

#[derive(Deserialize, PartialEq)]
struct PostedStatus {
    id: u64,
    context: String,
    state: String,
    description: Option<String>,
    target_url: Option<String>,
}

pub struct CommitStatus {
    client: GitHubClient,
    context: String,
    /// The page of this workflow run.
    link: Option<String>,
    /// The status that this run began with. Any newer one is from a run that overlaps it.
    pending: Option<PostedStatus>,
}

impl CommitStatus {
    pub fn new(client: &GitHubClient, context: &str, env: &Env) -> Self {
        let run = env.get("GITHUB_SERVER_URL").zip(env.get("GITHUB_RUN_ID"));
        let link =
            run.map(|(host, id)| format!("{host}/{}/actions/runs/{id}", client.repository()));
        Self { client: client.clone(), context: context.to_owned(), link, pending: None }
    }

    /// Marks the commit as being reviewed, which also replaces an earlier pass.
    pub async fn begin(&mut self, commit: &ObjectId) -> Result<(), RunError> {
        let reply = self.post(commit, "pending", "Reviewing", self.link.as_deref()).await?;
        let posted = serde_json::from_slice(&reply).map_err(ApiError::unexpected);
        self.pending = Some(posted.map_err(|error| error.stop(POSTING, PERMISSION))?);
        Ok(())
    }

    /// Posts the verdict. `advisory` is whether the step passes whatever the verdict is.
    ///
    /// A pass is an error if an overlapping run has failed the commit.
    pub async fn conclude(
        &self,
        commit: &ObjectId,
        record: &Record,
        advisory: bool,
    ) -> Result<(), RunError> {
        let blocking = record.kept.iter().filter(|entry| entry.blocking).count();
        let (state, words) = match record.outcome {
            Outcome::Pass if record.meta.mode == ReviewMode::RulesOnly => {
                ("success", "Passed the rules; no model took part".to_owned())
            }
            Outcome::Pass => ("success", "Passed".to_owned()),
            Outcome::Blocked if blocking == 1 => ("failure", "Blocked by 1 finding".to_owned()),
            Outcome::Blocked => ("failure", format!("Blocked by {blocking} findings")),
            Outcome::Incomplete => ("failure", "Part of the change was not reviewed".to_owned()),
            _ => ("error", UNFINISHED.to_owned()),
        };
        let link = self.link.as_deref();
        match (record.outcome == Outcome::Pass, advisory) {
            (true, false) => self.pass(commit, &words).await,
            (false, true) => {
                self.post(commit, "success", &format!("Advisory: {words}"), link).await.map(drop)
            }
            _ => self.post(commit, state, &words, link).await.map(drop),
        }
    }

    /// Only the newest status counts, and GitHub has no conditional write. So the statuses are read
    /// before the write and after it, and another run's failure is put back on top.
    async fn pass(&self, commit: &ObjectId, words: &str) -> Result<(), RunError> {
        let link = self.link.as_deref();
        let mut failure = self.overlapping_failure(commit).await;
        if matches!(failure, Ok(None)) {
            self.post(commit, "success", words, link).await?;
            failure = self.overlapping_failure(commit).await;
        }
        match failure {
            Ok(None) => Ok(()),
            Ok(Some(PostedStatus { description, target_url, .. })) => {
                let words = description.unwrap_or_default();
                self.post(commit, "failure", &words, target_url.as_deref()).await?;
                Err(RunError::failed(OVERLAPPED))
            }
            Err(error) => {
                self.post(commit, "error", UNFINISHED, link).await?;
                Err(error.stop("read the commit's statuses", PERMISSION))
            }
        }
    }

    /// The newest failure of this context that was posted since this run began.
    async fn overlapping_failure(
        &self,
        commit: &ObjectId,
    ) -> Result<Option<PostedStatus>, ApiError> {
        for page in 1..=MAX_PAGES {
            let route = format!("commits/{commit}/statuses?per_page={PAGE_SIZE}&page={page}");
            let newest_first: Vec<PostedStatus> = match self.client.get(&route).await {
                Err(error) if error.is_not_found() => Vec::new(),
                read => read?,
            };
            let is_last = newest_first.len() < PAGE_SIZE;
            for status in newest_first {
                if Some(&status) == self.pending.as_ref() {
                    return Ok(None);
                }
                if status.state == "failure" && status.context.eq_ignore_ascii_case(&self.context) {
                    return Ok(Some(status));
                }
            }
            if is_last {
                return Ok(None);
            }
        }
        Err(ApiError::Limit(format!("over {} arrived during the review", MAX_PAGES * PAGE_SIZE)))
    }

    async fn post(
        &self,
        commit: &ObjectId,
        state: &str,
        words: &str,
        link: Option<&str>,
    ) -> Result<Vec<u8>, RunError> {
        let status = json!({ "state": state, "context": self.context, "description": words,
            "target_url": link });
        // Only the newest status of a context counts, so a second copy does no harm.
        let route = format!("statuses/{commit}");
        let posted = self.client.write(Method::POST, &route, &status, Repeat::Safe).await;
        posted.map_err(|error| error.stop(POSTING, PERMISSION))
    }
}
