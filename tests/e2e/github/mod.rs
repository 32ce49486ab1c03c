//! `quorum github`, against the fake GitHub.

mod change;
mod check;
mod client;
mod commands;
mod comments;
mod config;
mod discussion;
mod events;
mod faults;
mod hostile;
mod overlap;
mod posting;
mod quirks;
mod reference;
mod step;

use serde_json::Value;

use crate::support::github::{GitHub, Job, Step};
use crate::support::model::FakeModel;
use crate::support::tokens::github_token;

pub const ACCOUNTS: &str = "src/accounts.py";
pub const SOUND: &str = "\
def show(request):
    account = load_own(request.user, request.args[\"id\"])
    return render(account)
";
/// What the scripted finder reports. No rule knows it.
pub const FLAW: &str = "load_any(";

pub fn flawed() -> String {
    SOUND.replace("load_own(request.user, ", FLAW)
}

/// A pull request that only a model can block.
fn flawed_pull() -> (GitHub, u64) {
    let github = GitHub::new(&[(ACCOUNTS, SOUND)]);
    let number = github.open(|repo| repo.write(ACCOUNTS, flawed()));
    (github, number)
}

fn clean_pull() -> (GitHub, u64) {
    let github = GitHub::new(&[(ACCOUNTS, SOUND)]);
    let number = github.open(|repo| repo.write("src/totals.py", "TOTAL = 1\n"));
    (github, number)
}

/// A line that the rules block alone.
fn leaked_token() -> String {
    format!("TOKEN = \"{}\"\n", github_token(1))
}

fn reviewing<'a>(github: &'a GitHub, number: u64, model: &FakeModel) -> Job<'a> {
    github.on_pull_request_target(number).envs(model.inputs())
}

/// Runs a job, and also gives its result.
pub fn with_result(job: Job<'_>) -> (Step, Value) {
    let job = job.input("result-file", "result.json");
    let step = job.run();
    let result = std::fs::read(job.folder().join("workspace/result.json"));
    let result = serde_json::from_slice(&result.unwrap_or_default());
    let result = result.unwrap_or_else(|error| panic!("{error}; the log:\n{}", step.log));
    (step, result)
}

/// The line that a comment or a summary offers to paste, with a reason filled in.
pub fn offered(text: &str, verb: &str) -> String {
    let start = text.find(&format!("/quorum {verb} ")).unwrap_or_else(|| panic!("{text}"));
    let line = text[start..].split('`').next().unwrap();
    line.replace("REASON", "checked by the gateway")
}
