//! What a step leaves for the runner and for the commit, however it ends: a status, annotations,
//! the job summary and the outputs. No output holds untrusted text.

use std::path::Path;
use std::process::ExitCode;

use quorum::report::Stop;
use quorum::{Outcome, Record, render};

use super::job::ActionJob;
use crate::command::deliver::{Console, ReportArgs, deliver_to};
use crate::forge::github::{CommitStatus, EventTarget, ObjectId, PullTarget};
use crate::{Context, RunError};

/// The commit and its status, kept so that a run that fails can still report on them.
#[derive(Default)]
pub struct ActionStep {
    head: Option<ObjectId>,
    status: Option<CommitStatus>,
}

impl ActionStep {
    /// Pins the change to its commits, and marks its head as being reviewed.
    pub async fn start(
        &mut self,
        job: &ActionJob<'_>,
        named: &EventTarget,
    ) -> Result<PullTarget, RunError> {
        let status =
            job.inputs.status.map(|name| CommitStatus::new(&job.client, name, &job.context.env));
        let target = named.resolve(&job.client).await;
        self.head = match &target {
            Ok(target) => Some(target.head.clone()),
            // Set the commit's status here too, so that a failed review replaces an earlier pass.
            Err(error) if error.stop == Stop::Failed => named.head().cloned(),
            Err(_) => None,
        };
        self.status = status;
        let target = target?;
        if let Some(status) = &mut self.status {
            status.begin(&target.head).await?;
        }
        Ok(target)
    }

    /// `acted` holds no record where the event asked for no review.
    pub async fn finish(
        self,
        acted: Result<Option<Record>, RunError>,
        report: &ReportArgs,
        context: &Context,
    ) -> Result<ExitCode, RunError> {
        let output = &context.output;
        let mut record = match acted {
            Ok(Some(record)) => record,
            Ok(None) => return self.write_outputs(None, context).map(|()| ExitCode::SUCCESS),
            Err(error) => Record::stopped(error.stop, &error.message, output.redactor()),
        };
        record.meta.head = self.head.as_ref().map(|head| head.as_str().into());

        let mut ended = deliver_to(Console::Step, &record, report, context);
        if let Err(error) = &ended {
            fail_if_passing(&mut record, error, context);
        }
        if let Some((status, head)) = self.status.as_ref().zip(self.head.as_ref()) {
            let passes = ended.as_ref().is_ok_and(|code| *code == ExitCode::SUCCESS);
            if let Err(error) = status.conclude(head, &record, report.advisory && passes).await {
                fail_if_passing(&mut record, &error, context);
                ended = ended.and(Err(error));
            }
        }
        render::annotations(&record).iter().for_each(|annotation| output.annotate(annotation));
        render::log_lines_without_annotation(&record).into_iter().for_each(|line| output.log(line));
        let summary = append("GITHUB_STEP_SUMMARY", render::job_summary(&record).as_str(), context);
        let outputs = self.write_outputs(Some(&record), context);
        ended.and_then(|code| summary.and(outputs).map(|()| code))
    }

    fn write_outputs(&self, record: Option<&Record>, context: &Context) -> Result<(), RunError> {
        let kept = record.map_or(&[][..], |record| &record.kept);
        let outputs = [
            ("outcome", record.map_or("skipped", |record| record.outcome.as_str()).to_owned()),
            ("exit-code", record.map_or(0, |record| record.exit_code).to_string()),
            ("findings", kept.len().to_string()),
            ("blocking", kept.iter().filter(|entry| entry.blocking).count().to_string()),
            ("gaps", record.map_or(0, |record| record.meta.incomplete.len()).to_string()),
            ("head-sha", self.head.as_ref().map(ToString::to_string).unwrap_or_default()),
        ];
        let lines = outputs.map(|(name, value)| format!("{name}={value}\n"));
        append("GITHUB_OUTPUT", &lines.concat(), context)
    }
}

/// Turns a pass into an error when a report or the status could not be written.
fn fail_if_passing(record: &mut Record, error: &RunError, context: &Context) {
    if record.outcome == Outcome::Pass {
        let stopped = Record::stopped(error.stop, &error.message, context.output.redactor());
        (record.outcome, record.exit_code) = (stopped.outcome, stopped.exit_code);
        record.meta.error = stopped.meta.error;
    }
}

fn append(variable: &str, text: &str, context: &Context) -> Result<(), RunError> {
    let path = context.env.get(variable).map(Path::new);
    path.map_or(Ok(()), |path| context.output.append_file(path, text))
}
