//! Writes a result to stdout, to the files that were asked for, and to the log.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::SystemTime;

use clap::ValueEnum;
use quorum::Record;
use quorum::render::{self, Colour};
use quorum::report::Stop;
use quorum::text::LogLine;

use crate::input::is_same_file;
use crate::{Context, Output, RunError, supervisor};

const REFUSED: u8 = 2;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Markdown,
    Sarif,
    Codequality,
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// The format on standard output [default: text on a terminal, else json]
    #[arg(short, long, ignore_case = true)]
    pub format: Option<Format>,
    /// Also write a report to a file (repeatable)
    #[arg(short, long, value_name = "FORMAT=PATH", value_parser = destination)]
    pub output: Vec<(Format, PathBuf)>,
    /// Append one line of JSON about this review to a file
    #[arg(long, value_name = "FILE")]
    pub audit_path: Option<PathBuf>,
    /// Report the true outcome, but exit 0 where the review would exit 1, 3 or 4
    #[arg(long)]
    pub advisory: bool,
}

impl Format {
    pub fn or_default(format: Option<Self>, output: &Output) -> Self {
        format.unwrap_or(if output.is_terminal() { Self::Text } else { Self::Json })
    }

    pub fn render(self, record: &Record, colour: Colour) -> String {
        match self {
            Self::Text => render::text(record, colour),
            Self::Json => render::json(record),
            Self::Markdown => render::job_summary(record).finish(),
            Self::Sarif => render::sarif(record, &super::rules::help()),
            Self::Codequality => render::codequality(record),
        }
    }

    pub fn print(self, record: &Record, output: &Output) -> Result<(), RunError> {
        output.report(
            &self.render(record, if output.is_coloured() { Colour::On } else { Colour::Off }),
        )
    }
}

impl ReportArgs {
    fn paths(&self) -> impl Iterator<Item = &Path> {
        self.output.iter().map(|(_, path)| path).chain(&self.audit_path).map(PathBuf::as_path)
    }

    /// Fails if a report would overwrite an input. Call it before [`deliver`], which would write
    /// the error to that file.
    pub fn spare<'p>(&self, mut inputs: impl Iterator<Item = &'p Path>) -> Result<(), RunError> {
        match inputs.find_map(|input| self.paths().find(|path| is_same_file(path, input))) {
            None => Ok(()),
            Some(path) => Err(RunError::refused(format!(
                "{} is an input of this review; write the report to another file",
                path.display()
            ))),
        }
    }

    /// Refuses a file that cannot be written, before any tokens are spent.
    pub fn reserve_files(&self, output: &Output) -> Result<(), RunError> {
        for (at, path) in self.paths().enumerate() {
            if self.paths().take(at).any(|earlier| is_same_file(earlier, path)) {
                let path = path.display();
                return Err(RunError::refused(format!(
                    "{path} is named for two reports; give each its own"
                )));
            }
            output.reserve_file(path)?;
        }
        Ok(())
    }

    /// The exit code. Advisory mode turns a verdict into 0, but not a usage error or a crash.
    pub fn exit_code(&self, record: &Record, output: &Output) -> ExitCode {
        let code = record.exit_code;
        if !self.advisory || matches!(code, 0 | REFUSED) || supervisor::has_crashed() {
            return ExitCode::from(code);
        }
        output.log(LogLine::new("advisory: exiting 0 instead of ").number(code.into()));
        ExitCode::SUCCESS
    }
}

/// Runs `review`, and turns an error or a panic into a result that reports it.
pub async fn recorded(
    review: impl Future<Output = Result<Record, RunError>>,
    output: &Output,
) -> Record {
    let stopped = |error: RunError| Record::stopped(error.stop, &error.message, output.redactor());
    supervisor::caught(review).await.unwrap_or_else(stopped)
}

/// Who reads standard output and the log.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Console {
    Shell,
    /// A step of a GitHub job. The runner prints annotations into the log, so the caller writes
    /// both together, and a report is printed only if a format is named.
    Step,
}

pub fn deliver(
    record: &Record,
    args: &ReportArgs,
    context: &Context,
) -> Result<ExitCode, RunError> {
    deliver_to(Console::Shell, record, args, context)
}

/// Writes the result to every destination and gives the exit code. A failed write is an error.
pub fn deliver_to(
    console: Console,
    record: &Record,
    args: &ReportArgs,
    context: &Context,
) -> Result<ExitCode, RunError> {
    let output = &context.output;
    output.end_progress();
    let format = Format::or_default(args.format, output);
    // A report must not overwrite the records of earlier reviews.
    let is_audit = |path| args.audit_path.as_ref().is_some_and(|audit| is_same_file(audit, path));
    let files = args.output.iter().filter(|(_, path)| !is_audit(path));
    let mut written: Vec<_> = files
        .map(|(format, path)| output.write_file(path, &format.render(record, Colour::Off)))
        .collect();
    if let Some(path) = &args.audit_path {
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        written.push(output.append_file(path, &render::audit(record, &time)));
    }
    let stopped = record.meta.error.is_some() && record.coverage.is_empty();
    // In one terminal or pipe, the text report and the log would say everything twice.
    let in_one_place = format == Format::Text && output.logs_beside_the_report();
    let is_wanted = console == Console::Shell || args.format.is_some();
    if is_wanted && !(stopped && format == Format::Text) {
        written.push(format.print(record, output));
    }
    let failures: Vec<_> = written.into_iter().filter_map(Result::err).collect();
    if console == Console::Shell && (stopped || !in_one_place) {
        render::log_lines(record).into_iter().for_each(|line| output.log(line));
    }
    if failures.is_empty() || record.exit_code == REFUSED {
        return Ok(args.exit_code(record, output));
    }
    let messages: Vec<_> = failures.iter().map(|failure| failure.message.expose()).collect();
    Err(RunError { stop: Stop::Failed, message: messages.join("\n").into() })
}

fn destination(text: &str) -> Result<(Format, PathBuf), String> {
    let formats = Format::value_variants().iter().filter_map(Format::to_possible_value);
    let formats: Vec<_> = formats.map(|format| format.get_name().to_owned()).collect();
    let parts = text.split_once('=').filter(|(_, path)| !path.is_empty());
    match parts {
        Some((_, "-")) => return Err("--format chooses what goes to standard output".into()),
        Some((_, path)) if path.starts_with("~/") => {
            return Err("the shell did not expand ~ here; write $HOME".into());
        }
        _ => {}
    }
    let parts = parts.and_then(|(format, path)| {
        Some((Format::from_str(format.trim(), true).ok()?, path.into()))
    });
    parts.ok_or_else(|| format!("write FORMAT=PATH, where FORMAT is one of {}", formats.join(", ")))
}
