//! The command line. A usage error repeats what was typed, so it is logged like any other text.

use std::process::ExitCode;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Parser, Subcommand};

use crate::{Context, Output, RunError, command};

const EXIT_CODES: &str = "\
Exit codes:
  0    pass: nothing blocks, and no gating gap is left
  1    blocked by a finding
  2    usage, config or input is wrong
  3    a model or the forge failed, or quorum crashed
  4    incomplete: part of the change was not reviewed
  130  interrupted";

/// Reviews a change that a stranger wrote, with code rules and a panel of model voters
#[derive(Parser)]
#[command(name = "quorum", version, args_conflicts_with_subcommands = true)]
#[command(after_help = EXIT_CODES, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    review: command::review::ReviewArgs,
}

#[derive(Subcommand)]
enum CliCommand {
    /// Review a GitHub pull request: the Action's entry
    Github(command::github::GithubArgs),
    /// Review a GitLab merge request, from a job of its pipeline
    Gitlab(command::gitlab::GitlabArgs),
    /// Render a saved result in another format
    Report(command::report::RenderArgs),
    /// List the rules, or explain one
    Rules(command::rules::RulesArgs),
    /// Write the CI files and a config into the repository here; never overwrite
    Init(command::init::InitArgs),
    /// Check the config, and try each provider with one small call
    Doctor(command::doctor::DoctorArgs),
    /// Score configs on changes with known defects
    Bench(crate::bench::Args),
    /// Print the JSON Schema of the config or of the result
    Schema { of: command::schema::SchemaName },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub async fn run(self, context: &Context) -> Result<ExitCode, RunError> {
        match self.command {
            None => command::review::run(&self.review, context).await,
            Some(CliCommand::Github(args)) => command::github::run(&args, context).await,
            Some(CliCommand::Gitlab(args)) => command::gitlab::run(&args, context).await,
            Some(CliCommand::Report(args)) => command::report::run(&args, context),
            Some(CliCommand::Rules(args)) => command::rules::run(&args, context),
            Some(CliCommand::Init(args)) => command::init::run(&args, context).await,
            Some(CliCommand::Doctor(args)) => command::doctor::run(&args, context).await,
            Some(CliCommand::Bench(args)) => crate::bench::run(&args, context).await,
            Some(CliCommand::Schema { of }) => command::schema::run(of, context),
            Some(CliCommand::Completions { shell }) => completions(shell, &context.output),
        }
    }
}

/// `None` once help or the version is printed.
pub fn parse(output: &Output) -> Result<Option<Cli>, RunError> {
    match Cli::try_parse() {
        Ok(cli) => Ok(Some(cli)),
        Err(help) if !help.use_stderr() => output.report(&help.to_string()).map(|()| None),
        Err(error) => {
            if let Some(word) = second_word(&error) {
                return Err(RunError::refused(format!(
                    "{word} is one argument too many: a review is `quorum DIFF`, so pipe several \
                     in with cat, and a command's name stands before any option (see --help)"
                )));
            }
            let text = error.to_string();
            let (problem, hints) = text.split_once("\n\n").unwrap_or((&text, ""));
            let words: Vec<_> = problem.trim_start_matches("error:").split_whitespace().collect();
            let tips = hints.lines().filter_map(|line| line.trim().strip_prefix("tip: "));
            let tip = tips.take(1).map(|tip| format!("; {tip}")).collect::<String>();
            Err(RunError::refused(format!("{}{tip} (see --help)", words.join(" "))))
        }
    }
}

/// Clap takes any word after the diff for a command, and would call a second file one.
fn second_word(error: &clap::Error) -> Option<&ContextValue> {
    let is_conflict = error.kind() == ErrorKind::ArgumentConflict;
    error.get(ContextKind::InvalidSubcommand).filter(|_| is_conflict)
}

fn completions(shell: clap_complete::Shell, output: &Output) -> Result<ExitCode, RunError> {
    let mut script = Vec::new();
    let mut command = <Cli as clap::CommandFactory>::command();
    clap_complete::generate(shell, &mut command, "quorum", &mut script);
    output.report(&String::from_utf8_lossy(&script)).map(|()| ExitCode::SUCCESS)
}
