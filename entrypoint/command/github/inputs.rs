//! The Action's inputs, checked before anything is done.

use std::path::PathBuf;
use std::str::FromStr;

use crate::command::{Format, ReportArgs};
use crate::forge::github::Repository;
use crate::{Env, RunError};

/// The model's inputs, `profiles` and `ca-bundle` are not here: they are read with the config.
pub struct Inputs<'a> {
    pub token: &'a str,
    /// From the repository's root.
    pub config: Option<String>,
    pub config_repository: Option<Repository>,
    pub config_token: Option<&'a str>,
    pub missing_key: MissingKey,
    pub comments: bool,
    pub status: Option<&'a str>,
    pub state_key: Option<&'a str>,
    pub pull_request: Option<u64>,
    /// The path of the workflow that a command runs again.
    pub review_workflow: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MissingKey {
    Fail,
    RulesOnly,
}

impl<'a> Inputs<'a> {
    pub fn read(env: &'a Env) -> Result<Self, RunError> {
        let token = env.input("github-token").or(env.get("GH_TOKEN")).or(env.get("GITHUB_TOKEN"));
        let token = token.ok_or_else(|| {
            RunError::refused("there is no token; set the github-token input, or GH_TOKEN")
        })?;
        let missing_key = |text: &str| match text.to_ascii_lowercase().as_str() {
            "fail" => Ok(MissingKey::Fail),
            "rules-only" => Ok(MissingKey::RulesOnly),
            _ => Err("it must be fail or rules-only"),
        };
        let number = |text: &str| {
            let number = text.trim_start_matches('#').parse::<u32>();
            number.map(u64::from).map_err(|_| "it must be the number of a pull request")
        };
        let workflow = |file: &str| {
            format!(".github/workflows/{}", file.rsplit('/').next().unwrap_or_default())
        };
        Ok(Self {
            token,
            config: parsed(env, "config", repository_path)?,
            config_repository: parsed(env, "config-repository", Repository::from_str)?,
            config_token: env.input("config-token"),
            missing_key: parsed(env, "missing-key", missing_key)?.unwrap_or(MissingKey::Fail),
            comments: parsed(env, "comments", switch)?.unwrap_or(true),
            status: env.input("status"),
            state_key: env.input("state-key").or(env.get("QUORUM_STATE_KEY")),
            pull_request: parsed(env, "pull-request", number)?,
            review_workflow: env.input("review-workflow").map(workflow),
        })
    }
}

/// Adds the inputs about reports to the flags of the command line.
pub fn add_to_report(report: &mut ReportArgs, env: &Env) -> Result<(), RunError> {
    let files =
        [(Format::Json, env.input("result-file")), (Format::Sarif, env.input("sarif-file"))];
    let named = files.into_iter().filter_map(|(format, path)| Some((format, path?.into())));
    report.output.extend(named);
    report.audit_path = report.audit_path.take().or(env.input("audit-path").map(PathBuf::from));
    report.advisory |= parsed(env, "advisory", switch)?.unwrap_or(false);
    Ok(())
}

fn parsed<T>(
    env: &Env,
    name: &str,
    parse: impl Fn(&str) -> Result<T, &'static str>,
) -> Result<Option<T>, RunError> {
    let refused = |why| RunError::refused(format!("the input {name} is wrong: {why}"));
    env.input(name).map(parse).transpose().map_err(refused)
}

fn switch(text: &str) -> Result<bool, &'static str> {
    text.to_ascii_lowercase().parse().map_err(|_| "it must be true or false")
}

fn repository_path(text: &str) -> Result<String, &'static str> {
    let steps: Vec<_> = text.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    match steps.is_empty() || steps.contains(&"..") {
        true => Err("it must be the path of a file from the repository's root"),
        false => Ok(steps.join("/")),
    }
}
