//! `quorum gitlab`: reviews a merge request, and keeps its notes up to date.

mod pipeline;

use std::process::ExitCode;

use futures_util::future::join3;
use quorum::Record;
use quorum::review::Reviewer;
use quorum::thread::Identity;

use super::{Format, ReportArgs, deliver, recorded};
use crate::config::{self, Overrides};
use crate::forge::gitlab::{
    Client, GitLabBranchFiles, Notes, Target, VersionComparison, discussion,
};
use crate::forge::thread::{Posting, Thread};
use crate::forge::trusted::{ConfigSource, Steering};
use crate::{Context, RunError};
use pipeline::Pipeline;

const CONFIG: &str = ".gitlab/quorum.yml";
/// Where `quorum init` puts the job.
const JOB: &str = ".gitlab/quorum-ci.yml";

#[derive(clap::Args)]
#[command(mut_arg("format", |format| format.help("The format on standard output [default: text]")))]
pub struct GitlabArgs {
    #[command(flatten)]
    report: ReportArgs,
}

pub async fn run(args: &GitlabArgs, context: &Context) -> Result<ExitCode, RunError> {
    let mut report = args.report.clone();
    // The default is text, since standard output goes to the job's log.
    report.format.get_or_insert(Format::Text);
    deliver(&recorded(review(&report, context), &context.output).await, &report, context)
}

async fn review(report: &ReportArgs, context: &Context) -> Result<Record, RunError> {
    let Pipeline { api, project, iid, token, head, job } = Pipeline::read(&context.env)?;
    let client = Client::new(&api, project, token, context)?;
    report.reserve_files(&context.output)?;
    let target = Target::pin(&client, iid, head.as_ref()).await?;

    let (setup, comparison, written) = join3(
        setup(&client, &target, context),
        VersionComparison::read(&client, &target),
        discussion(&client, &target),
    )
    .await;
    let state_key = context.env.get("QUORUM_STATE_KEY");
    let thread = Thread {
        conversation: &Notes::new(&client, &target),
        identity: Identity::new(&target.project_id().to_string(), iid, job, state_key),
        posting: Posting::On,
    };
    if let Err(error) = &setup {
        thread.withdraw(error, target.head().as_str()).await;
    }
    let ((reviewer, steering), comparison, (discussion, notices)) = (setup?, comparison?, written?);
    let mut change = comparison.into_change(&client, &reviewer.settings().exclude).await?;
    change.discussion = discussion;
    let edits = steering.edits(&change, &[target.ci_file(), JOB]).await;
    change.notices.extend(edits);
    change.notices.extend(notices);

    thread.review(&reviewer, &change, report.advisory).await
}

async fn setup(
    client: &Client,
    target: &Target,
    context: &Context,
) -> Result<(Reviewer, Steering), RunError> {
    let source = match ConfigSource::local(&context.env, "CI_PROJECT_DIR")? {
        Some(local) => local,
        None => {
            let branches = GitLabBranchFiles::of_each(client, target).await?;
            ConfigSource::first_of(branches, CONFIG).await?.unwrap_or(ConfigSource::None)
        }
    };
    let resolved = config::load(source.file(), &Overrides::default(), context).await?;
    Ok((resolved.reviewer()?, source.steering(CONFIG)))
}
