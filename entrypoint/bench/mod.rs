//! `quorum bench`: reviews changes whose defects are known, and scores the results by code alone.

mod config;
mod grades;
mod journal;
mod lenses;
mod rate;
mod review;
mod score;
mod suite;
mod table;

use std::path::PathBuf;
use std::process::ExitCode;

use quorum::Outcome;
use quorum::text::{LogLine, json_pretty};

use self::config::BenchConfig;
use self::journal::{Journal, ReviewKey};
use self::review::Review;
use self::score::{Score, Scores};
use self::suite::{Case, CaseKind, Suite};
use crate::{Context, RunError, supervisor};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of cases, each a folder with change.diff, case.json and head/
    #[arg(value_name = "SUITE", value_hint = clap::ValueHint::DirPath)]
    suite: PathBuf,
    /// A config to score (repeatable); without one, the variables alone set the model
    #[arg(short, long, value_name = "FILE")]
    config: Vec<PathBuf>,
    /// Run this profile and no other (repeatable)
    #[arg(short, long, value_name = "ID")]
    profile: Vec<String>,
    /// How often each config reviews each case
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1000))]
    trials: u32,
    /// Only the cases whose name fits this glob (repeatable)
    #[arg(long, value_name = "GLOB")]
    case: Vec<String>,
    /// Only the cases of this kind (repeatable)
    #[arg(long, value_name = "KIND")]
    kind: Vec<CaseKind>,
    /// Append each finished review to this file, and repeat none that it already holds
    #[arg(long, value_name = "FILE")]
    journal: Option<PathBuf>,
    /// Repeat the journal's reviews that ended in an error, as after an outage
    #[arg(long, requires = "journal")]
    retry_failed: bool,
    /// Text on a terminal, else json
    #[arg(short, long, value_name = "FORMAT")]
    format: Option<ScoreFormat>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScoreFormat {
    Text,
    Json,
}

pub async fn run(args: &Args, context: &Context) -> Result<ExitCode, RunError> {
    let output = &context.output;
    let suite = Suite::read(&args.suite, &args.case, &args.kind)?;
    let configs = BenchConfig::all(&args.config, &args.profile, context).await?;
    let mut journal = Journal::open(args.journal.as_deref(), output)?;
    run_missing_reviews(args, &suite, &configs, &mut journal, context).await?;

    let score = |config: &BenchConfig| {
        let keys = suite.cases.iter().flat_map(|case| {
            (1..=args.trials).map(move |trial| (case, ReviewKey::new(config, case, trial)))
        });
        let reviews = keys.filter_map(|(case, key)| Some(Review::new(case, journal.get(&key)?)));
        Score::new(&config.name, &reviews.collect::<Vec<_>>(), args.trials)
    };
    let scores = Scores::new(&suite, args.trials, configs.iter().map(score).collect());
    let usual = if output.is_terminal() { ScoreFormat::Text } else { ScoreFormat::Json };
    output.report(&match args.format.unwrap_or(usual) {
        ScoreFormat::Text => output.redactor().mask(&table::text(&scores)).into_owned(),
        ScoreFormat::Json => {
            let mut json = serde_json::json!(scores);
            output.redact_json(&mut json);
            json_pretty(&json) + "\n"
        }
    })?;
    match scores.configs.iter().find(|score| score.gaps.failed_reviews == score.reviews) {
        None => Ok(ExitCode::SUCCESS),
        Some(score) => Err(RunError::failed(format!(
            "every review with {} failed, so its score says nothing; try it with quorum doctor",
            score.name
        ))),
    }
}

/// Runs the reviews that the journal lacks, one at a time so that their times are comparable. The
/// configs take turns, so that an outage affects them alike.
async fn run_missing_reviews(
    args: &Args,
    suite: &Suite,
    configs: &[BenchConfig],
    journal: &mut Journal,
    context: &Context,
) -> Result<(), RunError> {
    let output = &context.output;
    let mut due: Vec<(&BenchConfig, &Case, u32)> = Vec::new();
    for trial in 1..=args.trials {
        for case in &suite.cases {
            due.extend(configs.iter().map(|config| (config, case, trial)));
        }
    }
    let all = due.len();
    due.retain(|&(config, case, trial)| {
        let earlier = journal.get(&ReviewKey::new(config, case, trial));
        earlier.is_none_or(|record| args.retry_failed && record.outcome == Outcome::Error)
    });
    let line = LogLine::new("bench: reviews to run: ").number(due.len() as u64);
    output.log(line.words("; taken from the journal: ").number((all - due.len()) as u64));

    for (number, &(config, case, trial)) in (1..).zip(&due) {
        let change = case.change(&config.reviewer.settings().exclude).await?;
        let record =
            supervisor::caught(async { Ok(config.reviewer.review(&change).await) }).await?;
        let mut line = LogLine::new("bench: ").number(number).words("/").number(due.len() as u64);
        line = line.words(" ").text(&case.id.as_str().into());
        line = line.words(" with ").text(&config.name.as_str().into());
        line = line.words(": ").words(record.outcome.as_str());
        if let Some(error) = &record.meta.error {
            line = line.words(": ").text(error);
        }
        journal.add(config, case, trial, record, output)?;
        output.log(line);
    }
    Ok(())
}
