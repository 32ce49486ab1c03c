//! The config file, the files that it names, and the layers above it.

mod layers;
mod problems;
mod samples;
mod saved;
mod trusted;

use serde_json::{Value, json};

use crate::support::model::{FakeModel, KEY};
use crate::support::run::{Quorum, diff_adding, quorum};

fn change() -> String {
    diff_adding("payments/charge.py", &["charge(amount)"])
}

fn in_force(run: Quorum) -> Value {
    run.arg("--print-config").run().exits(0).json()
}

/// The messages of a run that is refused.
fn problems(run: Quorum) -> Vec<String> {
    let log = run.arg("--print-config").run().exits(2).stderr;
    log.lines().map(|line| line.strip_prefix("error: ").unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_starts(lines: &[String], starts: &[&str]) {
    let fits = lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(fits && lines.len() == starts.len(), "{lines:#?}");
}
