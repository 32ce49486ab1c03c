//! Fetches the config, the change and the discussion concurrently, and runs the review.

use futures_util::future::{OptionFuture, join3};
use quorum::text::{Annotation, Level, LogLine};
use quorum::{Change, Record};

use super::job::ActionJob;
use super::setup::{Setup, advised};
use crate::RunError;
use crate::forge::github::{
    GitHubComparison, PullComments, PullDiscussion, PullTarget, discussion,
};

const SUMMARY_LOST: &str = "Quorum did not recognise the summary comment that it has just posted. \
    Until that is mended, no finding or dismissal is remembered, a push can reroll a blocking \
    finding, and each run posts a new summary. Check whether something deletes or edits the \
    comment, or set github-token to a GitHub App's token.";

pub async fn in_workflow(
    job: &ActionJob<'_>,
    target: &PullTarget,
    advisory: bool,
) -> Result<Record, RunError> {
    let gathered = gather(job, target).await;
    if let Err(error) = &gathered
        && let Some(pull) = target.pull.as_ref().filter(|_| !target.queued)
    {
        let comments =
            PullComments::new(&job.client, pull.number, &target.head, Some(job.workflow()));
        job.thread(&comments, pull.number).withdraw(error, target.head.as_str()).await;
    }
    let (setup, mut change, text) = gathered?;
    let Some(pull) = &target.pull else {
        let notice = "The queue's branch names no pull request, so the rules ran alone and \
            without any dismissal.";
        change.notices.push(notice.into());
        return Ok(setup.reviewer.review(&change).await);
    };
    let comments = PullComments::new(&job.client, pull.number, &target.head, Some(job.workflow()));
    if let Some(text) = text {
        comments.start_from(&text)?;
    }
    let thread = job.thread(&comments, pull.number);
    if target.queued {
        return thread.review_queued(&setup.reviewer, &change, pull.head_ref_oid.as_str()).await;
    }
    let mut record = thread.review(&setup.reviewer, &change, advisory).await?;
    if comments.lost_own_summary().await {
        record.meta.notices.insert(0, SUMMARY_LOST.into());
        job.context.output.annotate(&Annotation {
            level: Level::Warning,
            title: LogLine::new("quorum: saved state does not work"),
            file: None,
            line: None,
            message: LogLine::new(SUMMARY_LOST),
        });
    }
    record.meta.pull_request = Some(pull.number);
    record.meta.error = record.meta.error.map(|error| advised(&error, setup.advice.as_deref()));
    Ok(record)
}

/// Reviews without saved findings and dismissals, which only a workflow's own job reads.
pub async fn from_laptop(job: &ActionJob<'_>, target: &PullTarget) -> Result<Record, RunError> {
    let (setup, change, _) = gather(job, target).await?;
    Ok(setup.reviewer.review(&change).await)
}

async fn gather(
    job: &ActionJob<'_>,
    target: &PullTarget,
) -> Result<(Setup, Change, Option<PullDiscussion>), RunError> {
    let client = &job.client;
    let discussed = target.pull.as_ref().filter(|_| !target.queued);
    let (setup, comparison, written) = join3(
        Setup::load(job, target),
        GitHubComparison::read(client, &target.base, &target.head),
        OptionFuture::from(
            discussed.map(|pull| PullDiscussion::read_with_issues(client, pull.number)),
        ),
    )
    .await;
    let (setup, comparison, written) = (setup?, comparison?, written.transpose()?);

    let mut change = comparison.into_change(client, &setup.reviewer.settings().exclude).await?;
    change.gaps.extend(target.gaps.iter().cloned());
    change.notices.extend(setup.notices.iter().cloned());
    let edits = setup.steering.edits(&change, &[job.workflow()]).await;
    change.notices.extend(edits);
    if let Some((text, issues)) = &written {
        let notices;
        (change.discussion, notices) = discussion(client, text, issues).await;
        change.notices.extend(notices);
    }
    Ok((setup, change, written.map(|(text, _)| text)))
}
