//! Providers: what is sent, where a key goes, and what becomes of each failure.
//!
//! A test that names a vendor's address runs with `--print-config`, so nothing is sent there.

mod claude_code;
mod doctor;
mod failures;
mod fallback;
mod gateways;
mod keys;
mod network;
mod options;
mod origins;
mod outages;
mod presets;
mod reply_cap;
mod spend;
mod streams;
mod tools;
mod vendors;

use serde_json::Value;

use crate::support::model::{FakeModel, KEY};
use crate::support::run::{Quorum, Ran, diff_adding, quorum};

/// No rule fires on it, so whatever is found came through the finder.
const DEFECT: &str = "grant(request.user)";

fn defective() -> String {
    diff_adding("app.py", &["def handle(request):", &format!("    {DEFECT}")])
}

/// Under `partBytes: 1024`, one part for each file.
fn parts(count: usize) -> String {
    let lines: Vec<_> = (1..=25).map(|n| format!("value_{n} = compute({n})")).collect();
    (0..count).map(|n| diff_adding(&format!("part{n}.txt"), &lines)).collect()
}

/// A review of [`defective`] whose provider comes from variables, with no retries.
fn review(model: &FakeModel) -> Quorum {
    quorum().envs(model.env()).stdin(defective())
}

/// A review of [`defective`] whose one provider is this YAML. `MODEL_KEY` is set.
fn review_by(provider: &str) -> Quorum {
    let config = format!("providers:\n  main: {provider}\n");
    quorum().config(config).env("MODEL_KEY", KEY).stdin(defective())
}

/// Resolves a provider with these fields, a model and a window, and calls nobody.
fn resolving(fields: &str) -> Quorum {
    review_by(&format!("{{ model: any, contextTokens: 200000, {fields} }}")).arg("--print-config")
}

/// The settings in force for one provider, from a run with `--print-config`.
#[track_caller]
fn shown(ran: Ran, name: &str) -> Value {
    ran.exits(0).json()["providers"][name].clone()
}

/// The reasons of a result's gaps, each once.
fn gaps(result: &Value) -> Vec<&str> {
    let gaps = result["meta"]["incomplete"].as_array().unwrap();
    let mut reasons: Vec<_> = gaps.iter().map(|gap| gap["reason"].as_str().unwrap()).collect();
    reasons.dedup();
    reasons
}

#[track_caller]
fn assert_hidden(ran: &Ran, secret: &str) {
    assert!(!ran.stdout.contains(secret) && !ran.stderr.contains(secret), "{secret} is in {ran:?}");
}

/// Whether a gap tells its reader that the error will come again.
fn needs_fix(detail: &str) -> bool {
    detail.contains("a rerun alone is unlikely to help")
}
