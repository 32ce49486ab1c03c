mod findings;
#[path = "../../support/hostile.rs"]
mod hostile;
mod inert;
#[path = "../../support/runner.rs"]
mod runner;
mod summary;

use quorum::Record;
use serde_json::Value;

/// A result with something of every kind in it.
fn sample() -> Value {
    serde_json::from_str(include_str!("../../samples/result-v1.json")).unwrap()
}

fn record(json: Value) -> Record {
    serde_json::from_value(json).unwrap()
}
