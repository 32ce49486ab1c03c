//! Every format, from a result that holds something of every kind.

mod findings;
mod inert;
mod summary;

use serde_json::Value;

use crate::Record;
use crate::test_support::{hostile, runner};

/// A result with something of every kind in it.
fn sample() -> Value {
    serde_json::from_str(include_str!("../../../tests/samples/result-v1.json")).unwrap()
}

fn record(json: Value) -> Record {
    serde_json::from_value(json).unwrap()
}
