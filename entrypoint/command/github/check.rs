//! Keeps a comment from changing the review's own check.
//!
//! A job for a review or a reply on a line shows as a check of the pull request, and only a
//! workflow's newest run counts. So in a workflow that also reviews, such a job repeats the
//! review's result, since a plain success would turn a red check green.

use super::Reaction;
use super::inputs::MissingKey;
use super::job::ActionJob;
use crate::RunError;
use crate::forge::github::{
    Branch, EventTarget, GitHubBranchFiles, ObjectId, Pull, PullComments, WorkflowFile, WorkflowRun,
};

const REVIEWING_EVENTS: [&str; 3] = ["pull_request", "pull_request_target", "merge_group"];
/// Inputs that a job for commands has no use for.
const REVIEWING_INPUTS: [&str; 6] =
    ["provider", "base-url", "model", "api-key", "state-key", "profiles"];
const SEPARATE: &str = "this workflow both reviews and runs on comments, so this job replaces the \
    review's check; give this event a workflow of its own";

/// The review's check on a commit, which this job is about to replace.
pub struct ReviewCheck {
    target: EventTarget,
    /// This workflow's runs on the commit, newest first. Empty without `actions: read`.
    runs: Vec<WorkflowRun>,
    /// This run lacks secrets that the review had, so its own review would be a weaker one.
    lacks_secrets: bool,
}

impl ReviewCheck {
    /// `None` if this workflow only answers commands.
    pub async fn find(
        job: &ActionJob<'_>,
        pull: &Pull,
        branches: Vec<Branch>,
        commit: &ObjectId,
        comments: &PullComments,
    ) -> Result<Option<Self>, RunError> {
        let branches = GitHubBranchFiles::of_each(&job.client, branches);
        let files = WorkflowFile::read(&branches, job.workflow()).await?;
        let reviews = |file: &WorkflowFile| REVIEWING_EVENTS.iter().any(|it| file.runs_on(it));
        if !files.is_empty() && !files.iter().any(reviews) {
            return Ok(None);
        }
        let runs = WorkflowRun::list(&job.client, commit).await.unwrap_or_default();
        if files.is_empty() && is_reviewed_elsewhere(job, &runs, comments) {
            return Ok(None);
        }
        let goes_on_keyless = job.inputs.missing_key == MissingKey::RulesOnly;
        let needs_secrets = |file: &WorkflowFile| {
            file.runs_on("pull_request_target") && (file.uses_secrets || goes_on_keyless)
        };
        let review_had_secrets =
            if files.is_empty() { goes_on_keyless } else { files.iter().any(needs_secrets) };
        let has_key = job.context.env.input("api-key").is_some();
        Ok(Some(Self {
            target: EventTarget::Pull { number: pull.number, head: Some(commit.clone()) },
            runs: runs.into_iter().filter(|run| run.workflow() == job.workflow()).collect(),
            lacks_secrets: review_had_secrets && job.has_no_secrets(Some(pull)) && !has_key,
        }))
    }

    /// Ends as the commit's review did, or reviews it where that is not known.
    pub fn repeat_verdict(self) -> Result<Reaction, RunError> {
        let at = self.runs.iter().position(WorkflowRun::is_for_change).unwrap_or(self.runs.len());
        let (later, review) = self.runs.split_at(at);
        // A command's run may have changed the verdict since, either way.
        let since = |ending| later.iter().any(|run| run.conclusion.as_deref() == Some(ending));
        match review.first().and_then(|run| run.conclusion.as_deref()) {
            Some("success") if !since("failure") => {
                Ok(Reaction::Done("the review of this commit has passed already"))
            }
            Some("failure") if !since("success") => Err(RunError::refused(format!(
                "the review of this commit did not pass, and {SEPARATE}"
            ))),
            _ => self.review(),
        }
    }

    pub fn review(self) -> Result<Reaction, RunError> {
        if self.lacks_secrets {
            return Err(RunError::refused(format!(
                "this run has no secrets to review with, and {SEPARATE}\n\
                 With `actions: read`, it can repeat the verdict of a review that has ended"
            )));
        }
        Ok(Reaction::Review(self.target))
    }
}

/// For a workflow whose file is not on a trusted branch: whether another workflow is seen to be the
/// review, and nothing suggests that this one is too.
fn is_reviewed_elsewhere(
    job: &ActionJob<'_>,
    runs: &[WorkflowRun],
    comments: &PullComments,
) -> bool {
    let runs = || runs.iter().filter(|run| run.is_for_change());
    let here = comments.is_signed_by(job.workflow())
        || runs().any(|run| run.workflow() == job.workflow())
        || REVIEWING_INPUTS.iter().any(|name| job.context.env.input(name).is_some());
    let elsewhere = comments.is_signed() || runs().next().is_some();
    match &job.inputs.review_workflow {
        Some(named) => named != job.workflow() && !here,
        None => elsewhere && !here,
    }
}
