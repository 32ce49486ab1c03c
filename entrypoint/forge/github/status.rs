//! A commit status, through which the events whose jobs cannot be required still gate a merge.

use http::Method;
use quorum::report::{Mode, Outcome, Record};
use serde_json::json;

use super::client::Client;
use super::names::ObjectId;
use crate::forge::transport::Repeat;
use crate::{Env, RunError};

pub struct Status {
    client: Client,
    context: String,
    /// The page of this workflow run.
    link: Option<String>,
}

impl Status {
    pub fn new(client: &Client, context: &str, env: &Env) -> Self {
        let run = env.get("GITHUB_SERVER_URL").zip(env.get("GITHUB_RUN_ID"));
        let link =
            run.map(|(host, id)| format!("{host}/{}/actions/runs/{id}", client.repository()));
        Self { client: client.clone(), context: context.to_owned(), link }
    }

    /// Also takes back an earlier pass of the same commit.
    pub async fn pending(&self, commit: &ObjectId) -> Result<(), RunError> {
        self.post(commit, "pending", "Reviewing").await
    }

    /// `passes` is whether the step does, which `advisory` can decide.
    pub async fn conclude(
        &self,
        commit: &ObjectId,
        record: &Record,
        passes: bool,
    ) -> Result<(), RunError> {
        let blocking = record.kept.iter().filter(|entry| entry.blocking).count();
        let (state, words) = match record.outcome {
            Outcome::Pass if record.meta.mode == Mode::RulesOnly => {
                ("success", "Passed the rules; no model took part".to_owned())
            }
            Outcome::Pass => ("success", "Passed".to_owned()),
            Outcome::Blocked if blocking == 1 => ("failure", "Blocked by 1 finding".to_owned()),
            Outcome::Blocked => ("failure", format!("Blocked by {blocking} findings")),
            Outcome::Incomplete => ("failure", "Part of the change was not reviewed".to_owned()),
            _ => ("error", "The review could not finish".to_owned()),
        };
        match passes && record.outcome != Outcome::Pass {
            true => self.post(commit, "success", &format!("Advisory: {words}")).await,
            false => self.post(commit, state, &words).await,
        }
    }

    async fn post(&self, commit: &ObjectId, state: &str, words: &str) -> Result<(), RunError> {
        let status = json!({ "state": state, "context": self.context, "description": words,
            "target_url": self.link });
        // Only the newest status of a context counts, so a second copy does no harm.
        let route = format!("statuses/{commit}");
        let posted = self.client.write(Method::POST, &route, &status, Repeat::Safe).await;
        posted.map_err(|error| error.stop("post the commit status", "statuses: write"))
    }
}
