//! A comment event. A command takes effect at once, and any other comment costs no model call.

use quorum::text::LogLine;
use quorum::thread::CommentId;

use super::job::Job;
use crate::RunError;
use crate::forge::github::{EventTarget, Pull, PullComments, PullDiscussion, rerun};
use crate::forge::thread::Answer;

pub enum Reaction {
    Review(EventTarget),
    /// With the words for the log.
    Done(&'static str),
}

const NO_COMMAND: Reaction = Reaction::Done("the comment holds no command");

pub async fn remark(job: &Job<'_>, number: u64, is_check: bool) -> Result<Reaction, RunError> {
    if is_check {
        keep_from_passing_the_review(job, &read(job, number).await?.1)?;
    }
    Ok(NO_COMMAND)
}

pub async fn command(job: &Job<'_>, number: u64, id: CommentId) -> Result<Reaction, RunError> {
    let (pull, comments) = read(job, number).await?;
    if matches!(id, CommentId::Inline(_)) {
        keep_from_passing_the_review(job, &comments)?;
    }
    if !pull.is_open() {
        return Ok(Reaction::Done("the pull request is closed"));
    }
    let output = &job.context.output;
    match job.thread(&comments, number).answer(id, output.redactor()).await? {
        Answer::NoCommand => return Ok(NO_COMMAND),
        Answer::Refused(why) => {
            output.log(LogLine::new("refused: ").text(&why));
            return Ok(Reaction::Done("the command was refused"));
        }
        Answer::Granted if job.inputs.comments => comments.acknowledge(id).await,
        Answer::Granted => {}
    }
    // A review by any other workflow would not know the findings that this one has saved.
    let reviews_here = comments.is_signed_by(job.workflow()) || !comments.is_signed();
    if job.inputs.status.is_some() && reviews_here {
        return Ok(Reaction::Review(EventTarget::Pull { number, head: None }));
    }
    let named = job.inputs.review_workflow.as_deref();
    let reviews = |path: &str| named.map_or_else(|| comments.is_signed_by(path), |it| it == path);
    rerun(&job.client, &pull.head_ref_oid, reviews).await?;
    Ok(Reaction::Done("the command holds, and the review's own job runs again"))
}

async fn read(job: &Job<'_>, number: u64) -> Result<(Pull, PullComments), RunError> {
    let client = &job.client;
    let (pull, writings) =
        tokio::try_join!(Pull::read(client, number), PullDiscussion::read(client, number))?;
    let comments = PullComments::new(client, number, &pull.head_ref_oid, None);
    comments.start_from(&writings)?;
    Ok((pull, comments))
}

/// A job of this event is a check of the pull request, and only a workflow's newest run counts.
fn keep_from_passing_the_review(job: &Job<'_>, comments: &PullComments) -> Result<(), RunError> {
    if job.inputs.status.is_some() || !comments.is_signed_by(job.workflow()) {
        return Ok(());
    }
    Err(RunError::refused(
        "this workflow both reviews and runs on pull_request_review_comment, so any reply could \
         turn its check green; give that event a workflow of its own",
    ))
}
