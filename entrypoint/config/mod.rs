//! From the layers of configuration to the settings of a review.
//!
//! Nothing is searched for: a config is named by the user or comes from the base branch, and the
//! files that it names come from the same place. Every problem is reported at once.

mod document;
mod files;
mod keys;
mod layers;
mod problem;
mod profile;
mod provider;
mod rules;

use std::time::Duration;

use quorum::review::{Reviewer, Settings};
use quorum::text::{Globs, LogLine};
use serde_json::Value;

use document::ConfigNode;
use files::Texts;
pub use files::{ConfigFile, FileAfterMerge, LocalConfig, MAX_FILE_BYTES, TrustedFiles};
pub use keys::Config;
use layers::ConfigLayers;
pub use layers::Overrides;
pub use problem::Problem;
use provider::{EveryProvider, Models};

use crate::{Context, RunError, input};

pub struct Resolved {
    pub settings: Settings,
    /// The config in force, with its defaults filled in.
    pub config: Config,
    pub providers: EveryProvider,
}

impl Resolved {
    pub fn reviewer(self) -> Result<Reviewer, RunError> {
        Reviewer::new(self.settings).map_err(|error| RunError::refused(error.to_string()))
    }
}

pub async fn load(
    file: Option<ConfigFile<'_>>,
    overrides: &Overrides,
    context: &Context,
) -> Result<Resolved, RunError> {
    let layers = ConfigLayers::merge(&context.env, overrides)?;
    let mut parsed = file.map(|file| ParsedConfig::of(file.bytes)).unwrap_or_default();
    let texts = match file {
        Some(file) => file.read_all(parsed.config.files()).await?,
        None => Texts::new(),
    };
    let config = &parsed.config;
    let mut problems = layers::unknown_variables(&context.env, &provider::variables(config));
    let models = provider::resolve(config, &layers, overrides, context, &mut problems)?;
    let mut settings = settings(config, &models, &texts, &layers.profiles(), &mut problems);
    settings.allow_incomplete = overrides.allow_incomplete;
    settings.redactor = context.output.redactor().clone();

    let problems = parsed.all_problems(problems);
    if !problems.is_empty() {
        let name = file.map_or("", |file| file.name);
        let lines: Vec<_> = problems.iter().map(|problem| problem.in_file(name)).collect();
        return Err(RunError::refused(lines.join("\n")));
    }
    if settings.roles.is_none() && !overrides.rules_only && !layers.profiles().is_empty() {
        context
            .output
            .log(LogLine::new("warning: no model is set, so the chosen profiles do not run"));
    }
    let profiles = profile::shown(&parsed.config.profiles, &settings.profiles);
    let Models { shown: providers, shown_roles: roles, every, .. } = models;
    let config = Config { providers, roles, profiles, ..parsed.config };
    Ok(Resolved { settings, config, providers: every })
}

/// Checks a config as data. It reads no variable and no file, so a stranger's config is safe here.
pub fn check<'a>(
    name: &str,
    bytes: &[u8],
    look_up: impl Fn(&str) -> FileAfterMerge<'a>,
) -> Vec<Problem> {
    let mut parsed = ParsedConfig::of(bytes);
    let mut problems = Vec::new();
    let models = provider::check(&parsed.config, &mut problems);
    let texts = files::texts_after_merge(name, parsed.config.files(), look_up);
    settings(&parsed.config, &models, &texts, &[], &mut problems);
    parsed.all_problems(problems)
}

fn settings(
    config: &Config,
    models: &Models,
    texts: &Texts,
    chosen: &[String],
    problems: &mut Vec<Problem>,
) -> Settings {
    problems.extend(config.zeros().map(|key| Problem::new(key, "it must be 1 or more")));
    let providers = &models.named;
    let mut settings = Settings::default();
    settings.roles = models.roles.clone();
    let mut builder = profile::Builder { sections: &config.profiles, texts, providers, problems };
    let (profiles, notices) = builder.build(chosen);
    settings.profiles = profiles;
    settings.notices.extend(notices.into_iter().filter(|_| models.roles.is_some()));
    settings.rules = config.rules.resolve(texts, problems);
    settings.flags_off = config.flags.off.clone();
    settings.exclude = globs("exclude", &config.exclude, problems);
    settings.related_code_bytes = config.related_code_bytes;
    settings.max_findings = config.max_findings;
    settings.concurrency = config.concurrency;
    settings.part_bytes = config.part_bytes;
    settings.max_review_tokens = config.max_review_tokens;
    settings.max_pull_request_tokens = config.max_pull_request_tokens;
    settings.inline_at = config.inline_at;
    settings.review_timeout = Duration::from_millis(config.review_timeout_ms);
    settings
}

fn globs(at: &str, patterns: &[String], problems: &mut Vec<Problem>) -> Globs {
    let mistake =
        patterns.iter().enumerate().find_map(|(index, it)| Some((index, pattern_mistake(it)?)));
    let built = match mistake {
        Some((index, words)) => Err((Some(index), words.into())),
        None => Globs::new(patterns).map_err(|error| {
            (patterns.iter().position(|pattern| Globs::new([pattern]).is_err()), error.to_string())
        }),
    };
    built.unwrap_or_else(|(index, message)| {
        problems
            .push(Problem::new(index.map_or(at.into(), |index| format!("{at}[{index}]")), message));
        Globs::default()
    })
}

/// Names a mistake that leaves a pattern valid, but matching nothing that its writer meant.
fn pattern_mistake(pattern: &str) -> Option<&'static str> {
    let mut escaped = pattern.split('\\').skip(1);
    if pattern.trim().starts_with('!') {
        Some("a pattern cannot be negated; list what is meant")
    } else if escaped.any(|rest| !rest.starts_with(['[', ']', '{', '}'])) {
        Some("write / between folders; a backslash only escapes a bracket or a brace")
    } else if pattern.trim().starts_with(['“', '„', '‘']) {
        Some("its quotes are curly, so they count as part of the name; type straight ones")
    } else if pattern.contains(", ") {
        Some("give each pattern an entry of its own, and put no space in {a,b}")
    } else {
        None
    }
}

/// Finds a no-break space used as layout. It comes with text copied from a web page, and is invisible.
fn no_break_space(text: &str) -> Option<Problem> {
    let is_layout = |line: &str| {
        line.trim_start_matches([' ', '-']).starts_with('\u{A0}') || line.contains(":\u{A0}")
    };
    let line = Some(text.lines().position(is_layout)? as u64 + 1);
    let words = "this line has a no-break space, which is no space to YAML; type it again";
    Some(Problem { line, ..Problem::new("", words) })
}

/// The valid part of a config file, and the problems of the rest.
#[derive(Default)]
struct ParsedConfig {
    document: Option<ConfigNode>,
    config: Config,
    problems: Vec<Problem>,
}

impl ParsedConfig {
    fn of(bytes: &[u8]) -> Self {
        let mut parsed = match Self::document(bytes) {
            Ok(mut document) => {
                let mut problems = Vec::new();
                let config = document.read(&mut problems);
                Self { document: Some(document), config, problems }
            }
            Err(problem) => Self { problems: vec![problem], ..Self::default() },
        };
        if !parsed.problems.is_empty() {
            parsed.problems.extend(no_break_space(&input::text(bytes)));
        }
        parsed
    }

    fn document(bytes: &[u8]) -> Result<ConfigNode, Problem> {
        if bytes.len() > MAX_FILE_BYTES {
            return Err(Problem::new("", "the config is over the limit of 1 MiB; shorten it"));
        }
        let text = input::exact_text(bytes)
            .map_err(|why| Problem::new("", format!("in the config, {why}")))?;
        let document = ConfigNode::parse(&text)?;
        let number = |value: Value| value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
        match document.get("version").and_then(number) {
            // Another version may have other keys, so nothing else is worth saying.
            Some(version) if version != u64::from(keys::VERSION) => {
                let message = format!(
                    "this release of quorum reads version {}, not {version}",
                    keys::VERSION
                );
                Err(Problem {
                    line: document.line_of("version"),
                    ..Problem::new("version", message)
                })
            }
            _ => Ok(document),
        }
    }

    /// The file's own problems and `further`, in the order of their lines. It leaves out those that
    /// may only follow from a value that was removed.
    fn all_problems(&mut self, further: Vec<Problem>) -> Vec<Problem> {
        let mut problems = std::mem::take(&mut self.problems);
        let is_independent =
            |problem: &Problem| !problems.iter().any(|cause| problem.may_follow_from(cause));
        let further: Vec<_> = further.into_iter().filter(is_independent).collect();
        problems.extend(further.into_iter().map(|problem| {
            let line = self.document.as_ref().and_then(|document| document.line_of(&problem.path));
            Problem { line, ..problem }
        }));
        problems.sort_by_key(|problem| problem.line.unwrap_or(u64::MAX));
        problems
    }
}
