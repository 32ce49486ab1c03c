//! `quorum gitlab`, against the fake GitLab.

mod change;
mod client;
mod config;
mod discussion;
mod faults;
mod inert;
mod notes;
mod parity;
mod story;

use serde_json::Value;

use crate::github::{ACCOUNTS, FLAW, SOUND, flawed, offered};
use crate::support::gitlab::{Fault, GitLab};
use crate::support::model::FakeModel;
use crate::support::repo::Repo;
use crate::support::tokens;

/// A merge request that only a model can block.
fn flawed_request() -> (GitLab, u64) {
    let gitlab = GitLab::new(&[(ACCOUNTS, SOUND)]);
    let iid = gitlab.open(|repo| repo.write(ACCOUNTS, flawed()));
    (gitlab, iid)
}

/// A line that the rules block alone.
fn leaked_token() -> String {
    format!("TOKEN = \"{}\"\n", tokens::github_token(7))
}

/// One field of each entry of a list in the result.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap_or_default()).collect()
}

fn notices(result: &Value) -> String {
    result["meta"]["notices"].to_string()
}
