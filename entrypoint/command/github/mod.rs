//! `quorum github`: the Action's entry, and a review of a pull request from a laptop.

mod answer;
mod inputs;
mod job;
mod review;
mod setup;
mod step;

use std::process::ExitCode;

use quorum::Record;
use quorum::text::LogLine;

use super::{ReportArgs, deliver, recorded};
use crate::forge::github::{Event, EventTarget, Repository};
use crate::{Context, RunError, supervisor};
use answer::Reaction;
use job::Job;
use step::Step;

#[derive(clap::Args)]
pub struct Args {
    /// Review this pull request with the token in GH_TOKEN or GITHUB_TOKEN, and post nothing
    #[arg(long, value_name = "OWNER/REPO#N", value_parser = pull_request)]
    pr: Option<(Repository, u64)>,
    #[command(flatten)]
    report: ReportArgs,
}

pub async fn run(args: &Args, context: &Context) -> Result<ExitCode, RunError> {
    let mut report = args.report.clone();
    let Some((repository, number)) = &args.pr else {
        let mut step = Step::default();
        let acted = supervisor::caught(act(&mut report, &mut step, context)).await;
        return step.finish(acted, &report, context).await;
    };
    let review = async {
        let job = Job::new(repository.clone(), context)?;
        let target = EventTarget::Pull { number: *number, head: None }.resolve(&job.client).await?;
        report.reserve_files(&context.output)?;
        review::from_laptop(&job, &target).await
    };
    deliver(&recorded(review, &context.output).await, &report, context)
}

/// `None` for an event that asks for no review.
async fn act(
    report: &mut ReportArgs,
    step: &mut Step,
    context: &Context,
) -> Result<Option<Record>, RunError> {
    inputs::add_to_report(report, &context.env)?;
    let job = Job::of_runner(context)?;
    let reaction = match Event::read(&context.env, job.inputs.pull_request)? {
        Event::Change(subject) => Reaction::Review(subject),
        Event::Command { pull, comment } => answer::command(&job, pull, comment).await?,
        Event::Remark { pull, is_check } => answer::remark(&job, pull, is_check).await?,
        Event::Elsewhere => Reaction::Done("the comment is not on a pull request"),
    };
    match reaction {
        Reaction::Review(subject) => {
            let target = step.start(&job, &subject).await?;
            report.reserve_files(&context.output)?;
            review::in_workflow(&job, &target, report.advisory).await.map(Some)
        }
        Reaction::Done(words) => {
            context.output.log(LogLine::new("no review in this job: ").words(words));
            Ok(None)
        }
    }
}

/// Also takes the address of its page, as people paste it.
fn pull_request(text: &str) -> Result<(Repository, u64), &'static str> {
    let text = text.trim();
    let page = url::Url::parse(text)
        .ok()
        .map(|url| url.path().trim_start_matches('/').replacen("/pull/", "#", 1));
    let parts = page.as_deref().unwrap_or(text).split_once('#').and_then(|(repository, rest)| {
        Some((repository.parse().ok()?, rest.split('/').next()?.parse::<u32>().ok()?.into()))
    });
    parts.ok_or("write it as OWNER/REPO#N")
}
