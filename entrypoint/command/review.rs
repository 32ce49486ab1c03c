//! `quorum [DIFF]`: reviews a change on this machine.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use quorum::diff::MAX_DIFF_BYTES;
use quorum::discussion::{MAX_DISCUSSION_BYTES, Post};
use quorum::panel::{OnProgress, Progress};
use quorum::review::{Change, Reviewer};
use quorum::text::{LogLine, json_pretty};
use quorum::{Diff, Record};

use super::{Format, ReportArgs, deliver, recorded};
use crate::config::{self, LocalConfig, Overrides, Resolved};
use crate::{Context, Env, Output, RunError, folder, git, input};

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// A diff or a patch series; standard input if it is - or left out
    #[arg(value_name = "DIFF")]
    diff: Option<PathBuf>,
    /// Review what HEAD adds to BASE, from the git repository here
    #[arg(long, value_name = "BASE...HEAD", conflicts_with_all = ["diff", "staged", "tree"])]
    range: Option<String>,
    /// Review what is staged for the next commit
    #[arg(long, conflicts_with_all = ["diff", "tree"])]
    staged: bool,
    /// The files after the change, for context beside a DIFF
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    tree: Option<PathBuf>,
    /// Issue or pull request text, for the trust-boundary profile (repeatable)
    #[arg(long, value_name = "FILE")]
    discussion: Vec<PathBuf>,
    /// The config; none is read unless it is named here or in QUORUM_CONFIG
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Run this profile and no other, or with +ID add it to the rest (repeatable)
    #[arg(short, long, value_name = "ID", conflicts_with = "rules_only")]
    profile: Vec<String>,
    /// Run the rules alone, even where a model is set up
    #[arg(long)]
    rules_only: bool,
    /// Pass despite failed votes and unusable claims. An author can cause those, so use it only for
    /// changes that you trust
    #[arg(long)]
    allow_incomplete: bool,
    /// Print the files, parts and calls, and the most that the review can spend; call no model
    #[arg(long, conflicts_with_all = ["output", "audit_path"])]
    dry_run: bool,
    /// Print the config in force, with secrets masked
    #[arg(long, conflicts_with_all = ["dry_run", "output", "audit_path"])]
    print_config: bool,
    #[command(flatten)]
    report: ReportArgs,
}

pub async fn run(args: &ReviewArgs, context: &Context) -> Result<ExitCode, RunError> {
    if args.print_config {
        print_config(args, context).await
    } else if args.dry_run {
        print_plan(args, context).await
    } else {
        let config = args.config.as_deref().or(context.env.get("QUORUM_CONFIG").map(Path::new));
        let diff = args.diff.as_deref().filter(|path| *path != "-");
        let inputs = args.discussion.iter().map(PathBuf::as_path).chain(config);
        args.report.spare(inputs.chain([diff.unwrap_or(Path::new("/dev/stdin"))]))?;
        deliver(&recorded(review(args, context), &context.output).await, &args.report, context)
    }
}

async fn review(args: &ReviewArgs, context: &Context) -> Result<Record, RunError> {
    let mut resolved = configure(args, context).await?;
    resolved.settings.progress = Some(progress(&context.output));
    let reviewer = resolved.reviewer()?;
    let change = change(args, &reviewer, &context.env).await?;
    args.report.reserve_files(&context.output)?;
    Ok(reviewer.review(&change).await)
}

async fn print_plan(args: &ReviewArgs, context: &Context) -> Result<ExitCode, RunError> {
    let reviewer = configure(args, context).await?.reviewer()?;
    let plan = reviewer.plan(&change(args, &reviewer, &context.env).await?);
    if plan.largest_call > plan.max_review_tokens {
        let warning = LogLine::new("warning: one call may take ").number(plan.largest_call);
        context.output.log(warning.words(" tokens, so it will not be made; raise maxReviewTokens"));
    }
    context.output.report(&match Format::or_default(args.report.format, &context.output) {
        Format::Text => super::plan::text(&plan),
        Format::Json => json_pretty(&plan) + "\n",
        _ => return Err(RunError::refused("--dry-run prints text or json; choose one of those")),
    })?;
    Ok(ExitCode::SUCCESS)
}

async fn print_config(args: &ReviewArgs, context: &Context) -> Result<ExitCode, RunError> {
    let mut config = serde_json::json!(configure(args, context).await?.config);
    context.output.redact_json(&mut config);
    context.output.report(&(json_pretty(&config) + "\n")).map(|()| ExitCode::SUCCESS)
}

async fn configure(args: &ReviewArgs, context: &Context) -> Result<Resolved, RunError> {
    let local = LocalConfig::named(args.config.as_deref(), &context.env)?;
    let overrides = Overrides {
        inputs: false,
        profiles: args.profile.clone(),
        rules_only: args.rules_only,
        allow_incomplete: args.allow_incomplete,
    };
    config::load(local.as_ref().map(LocalConfig::file), &overrides, context).await
}

async fn change(args: &ReviewArgs, reviewer: &Reviewer, env: &Env) -> Result<Change, RunError> {
    let exclude = &reviewer.settings().exclude;
    let mut change = match &args.range {
        Some(range) => git::range(range, exclude, env).await?,
        None if args.staged => git::staged(exclude, env).await?,
        None => Change::new(read_diff(args.diff.as_deref())?),
    };
    if let Some(tree) = &args.tree {
        folder::complete(&mut change, tree, exclude).await?;
    }
    for path in &args.discussion {
        // More is read than the profile takes: the rules check it all, and the excess is a gap.
        let bytes = input::read_file(path, "the discussion", 4 * MAX_DISCUSSION_BYTES)?;
        let source = format!("the file {}", path.display());
        let text = input::exact_text(&bytes)
            .map_err(|why| RunError::refused(format!("in {source}, {why}")))?;
        let post = Post { source: source.into(), text: text.into(), bystander: false };
        change.discussion.posts.push(post);
    }
    Ok(change)
}

fn read_diff(path: Option<&Path>) -> Result<Diff, RunError> {
    if path.is_none() && input::stdin_is_terminal() {
        return Err(RunError::refused(
            "name a diff file, --range or --staged, or pipe a diff in (see --help)",
        ));
    }
    if let Some(word) = path.filter(|path| input::is_missing(path)).and_then(Path::to_str)
        && let Some(advice) = meant_by(word)
    {
        return Err(RunError::refused(format!(
            "cannot read the diff {word}: there is no such file; {advice}"
        )));
    }
    let bytes =
        input::read_file_or_stdin(path.unwrap_or(Path::new("-")), "the diff", MAX_DIFF_BYTES)?;
    Diff::parse(&bytes).map_err(|error| RunError::refused(format!("cannot read the diff: {error}")))
}

/// Advice for an argument that names no file but looks like a range, a command or a branch.
fn meant_by(word: &str) -> Option<&'static str> {
    if word.split('/').any(|step| step != ".." && step.contains("..")) {
        Some("for a range of commits, put --range before it")
    } else if word != "-" && !word.contains(['.', '/']) {
        Some("a command's name stands before any option, and a branch takes --range (see --help)")
    } else {
        None
    }
}

fn progress(output: &Output) -> OnProgress {
    let output = output.clone();
    Arc::new(move |Progress { parts_done, parts, votes_done, votes, .. }| {
        let stage = if parts_done < parts { "reading" } else { "voting" };
        output.progress(stage, parts_done + votes_done, parts + votes);
    })
}
