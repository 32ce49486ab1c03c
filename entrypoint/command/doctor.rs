//! `quorum doctor`: checks the config, and tries each provider with one small call.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Instant;

use futures_util::future::join_all;
use quorum::model::{Caller, Prompt, Provider};
use quorum::panel::reply;
use quorum::panel::vote_schema;
use quorum::text::{LogLine, Untrusted};

use crate::config::{self, LocalConfig, Overrides};
use crate::{Context, RunError};

const QUESTION: &str = r#"This is a test of the connection. Answer {"explanation":"ok","keep":true,"introduced":true,"weakens":false,"severity":"low"}"#;

#[derive(clap::Args)]
pub struct DoctorArgs {
    /// The config; none is read unless it is named here or in QUORUM_CONFIG
    #[arg(short, long, value_name = "FILE")]
    config: Option<PathBuf>,
}

pub async fn run(args: &DoctorArgs, context: &Context) -> Result<ExitCode, RunError> {
    let local = LocalConfig::named(args.config.as_deref(), &context.env)?;
    let file = local.as_ref().map(LocalConfig::file);
    let resolved = config::load(file, &Overrides::default(), context).await?;
    let providers = resolved.providers.clone();
    let reviewer = resolved.reviewer()?;
    let settings = reviewer.settings();
    let print = |line: LogLine| context.output.report(&(line.finish() + "\n"));
    let shown = |text: &str| context.output.redactor().redact(&text.into());

    print(match file {
        Some(file) => LogLine::new("ok: the config ").text(&shown(file.name)).words(" is valid"),
        None => LogLine::new("note: no config is named, so only variables were read"),
    })?;
    let unread = file.is_none().then(super::init::existing_config).flatten();
    if let Some(path) = &unread {
        let line = LogLine::new("warning: ").text(&shown(path)).words(" was not checked; ");
        print(line.words("if you trust it, run: quorum doctor --config ").text(&shown(path)))?;
    }
    if settings.roles.is_none() {
        if unread.is_none() {
            print(LogLine::new("note: no model is set, so a review runs the rules alone"))?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let caller = Caller::new(settings.concurrency, u64::MAX, settings.review_timeout);
    let trials = join_all(providers.values().flatten().map(|it| try_once(it, &caller))).await;
    for trial in &trials {
        print(match trial {
            Ok(words) => LogLine::new("ok: ").text(&shown(words)),
            Err(words) => LogLine::new("failed: ").text(&shown(words.expose())),
        })?;
    }
    for problem in providers.values().filter_map(|it| it.as_ref().err()?.first()) {
        let line = LogLine::new("note: a provider that no review calls was not tried: ");
        print(line.text(&shown(&problem.to_string())))?;
    }
    match trials.iter().filter(|trial| trial.is_err()).count() {
        0 => Ok(ExitCode::SUCCESS),
        failed => Err(RunError::failed(format!("{failed} of {} providers failed", trials.len()))),
    }
}

async fn try_once(provider: &Provider, caller: &Caller) -> Result<String, Untrusted> {
    let (name, started) = (provider.name(), Instant::now());
    let schema = vote_schema().json.replace(char::is_whitespace, "");
    let system = format!("Answer with one JSON object of this schema: {schema}");
    let prompt = Prompt::new(system, QUESTION.into(), String::new(), vote_schema());
    let once = provider.clone().with_retries(0);
    let text = caller.call(&once, name, &prompt).await.map_err(|error| error.detail)?;
    reply::vote(text.expose()).map_err(|error| {
        format!(
            "provider {name}: the model answered, but not as it was asked to ({error}); \
             if structuredOutput is schema already, choose a stronger model"
        )
    })?;
    let counts = match caller.spent(name).input_tokens {
        0 => "; it reports no token counts, so a prompt that it cuts would go unseen",
        _ => "",
    };
    Ok(format!(
        "provider {name}: {} answered in {:.1} s, and has room for {} bytes in a request{counts}",
        provider.model_id(),
        started.elapsed().as_secs_f64(),
        provider.room(),
    ))
}
