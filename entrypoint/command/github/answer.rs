//! A comment event. A command takes effect at once, and any other comment changes no verdict.

use quorum::text::LogLine;
use quorum::thread::Answer;

use super::Reaction;
use super::check::ReviewCheck;
use super::job::ActionJob;
use crate::RunError;
use crate::forge::github::{CommentEvent, EventTarget, Pull, PullComments, PullDiscussion, rerun};

const NO_COMMAND: &str = "the comment holds no command";

pub async fn react(job: &ActionJob<'_>, event: &CommentEvent) -> Result<Reaction, RunError> {
    if event.command.is_none() && event.checked_commit.is_none() {
        return Ok(Reaction::Done(NO_COMMAND));
    }
    let (client, number) = (&job.client, event.pull);
    let ((pull, branches), discussion) = tokio::try_join!(
        Pull::read_with_branches(client, number),
        PullDiscussion::read(client, number),
    )?;
    let comments = PullComments::new(client, number, &pull.head_ref_oid, None);
    comments.start_from(&discussion)?;
    let check = match &event.checked_commit {
        Some(commit) => ReviewCheck::find(job, &pull, branches, commit, &comments).await?,
        None => None,
    };
    let output = &job.context.output;
    let answer = async |id| {
        let (answer, notices) = job.thread(&comments, number).answer(id).await?;
        for notice in &notices {
            output.log(LogLine::new("notice: ").text(&output.redactor().redact(notice)));
        }
        Ok::<_, RunError>(answer)
    };
    let why_no_review = match event.command {
        None => NO_COMMAND,
        Some(_) if !pull.is_open() => "the pull request is closed",
        Some(id) => match answer(id).await? {
            Answer::NoCommand => NO_COMMAND,
            Answer::Help => "the commands are listed in the pull request",
            Answer::Refused(refusal) => {
                output.log(LogLine::new("refused: ").words(refusal.why()));
                "the command was refused"
            }
            Answer::Granted => {
                if job.inputs.comments {
                    comments.acknowledge(id).await;
                }
                return match check {
                    Some(check) => check.review(),
                    None => apply_command(job, &pull, &comments).await,
                };
            }
        },
    };
    check.map_or(Ok(Reaction::Done(why_no_review)), ReviewCheck::repeat_verdict)
}

/// Reviews again in this job if it posts the status, and else reruns the review's workflow.
async fn apply_command(
    job: &ActionJob<'_>,
    pull: &Pull,
    comments: &PullComments,
) -> Result<Reaction, RunError> {
    let named = job.inputs.review_workflow.as_deref();
    // A review by any other workflow would not know the findings that the review has saved.
    let reviews_here = comments.is_signed_by(job.workflow())
        || (!comments.is_signed() && named.is_none_or(|named| named == job.workflow()));
    if job.inputs.status.is_some() && reviews_here {
        return Ok(Reaction::Review(EventTarget::Pull { number: pull.number, head: None }));
    }
    let reviews = |path: &str| named.map_or_else(|| comments.is_signed_by(path), |it| it == path);
    rerun(&job.client, &pull.head_ref_oid, reviews).await?;
    Ok(Reaction::Done("the command holds, and the review's own job runs again"))
}
