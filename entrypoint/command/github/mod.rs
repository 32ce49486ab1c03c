//! `quorum github`: the Action's entry, and a review of a pull request from a laptop.

mod answer;
mod check;
mod inputs;
mod job;
mod review;
mod setup;
mod step;

use std::process::ExitCode;

use quorum::Record;
use quorum::text::LogLine;

use super::{ReportArgs, deliver, recorded};
use crate::forge::github::{ActionEvent, EventTarget, Repository};
use crate::{Context, RunError, supervisor};
use job::ActionJob;
use step::ActionStep;

#[derive(clap::Args)]
pub struct GithubArgs {
    /// Review this pull request with the token in GH_TOKEN or GITHUB_TOKEN, and post nothing
    #[arg(long, value_name = "OWNER/REPO#N", value_parser = pull_request)]
    pr: Option<(Repository, u64)>,
    #[command(flatten)]
    report: ReportArgs,
}

/// What a job does about its event.
enum Reaction {
    Review(EventTarget),
    /// It passes without a review, for this reason.
    Done(&'static str),
}

pub async fn run(args: &GithubArgs, context: &Context) -> Result<ExitCode, RunError> {
    let mut report = args.report.clone();
    let Some((repository, number)) = &args.pr else {
        let mut step = ActionStep::default();
        let acted = supervisor::caught(act(&mut report, &mut step, context)).await;
        return step.finish(acted, &report, context).await;
    };
    let review = async {
        let job = ActionJob::new(repository.clone(), context)?;
        let target = EventTarget::Pull { number: *number, head: None }.resolve(&job.client).await?;
        report.reserve_files(&context.output)?;
        review::from_laptop(&job, &target).await
    };
    deliver(&recorded(review, &context.output).await, &report, context)
}

/// `None` for an event that asks for no review.
async fn act(
    report: &mut ReportArgs,
    step: &mut ActionStep,
    context: &Context,
) -> Result<Option<Record>, RunError> {
    inputs::add_to_report(report, &context.env)?;
    let job = ActionJob::of_runner(context)?;
    let reaction = match ActionEvent::read(&context.env, job.inputs.pull_request)? {
        ActionEvent::Change(named) => Reaction::Review(named),
        ActionEvent::Comment(comment) => answer::react(&job, &comment).await?,
        ActionEvent::Elsewhere => Reaction::Done("the comment is not on a pull request"),
    };
    match reaction {
        Reaction::Review(named) => {
            let target = step.start(&job, &named).await?;
            report.reserve_files(&context.output)?;
            review::in_workflow(&job, &target, report.advisory).await.map(Some)
        }
        Reaction::Done(words) => {
            context.output.log(LogLine::new("no review in this job: ").words(words));
            Ok(None)
        }
    }
}

/// Parses `OWNER/REPO#N`, or the address of a pull request's page.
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
