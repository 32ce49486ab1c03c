//! The command line: what goes in, what comes out, and how a run ends.

mod ending;
mod exits;
mod inert;
mod input;
mod outputs;
mod plan;
mod reference;
mod report;

use serde_json::Value;

use crate::support::model::FakeModel;
use crate::support::run::{Quorum, diff_adding, quorum};

/// No rule fires on it, so whatever is found came through the finder.
const DEFECT: &str = "grant(request.user)";

fn defective() -> String {
    diff_adding("src/app.py", &["user = load(request)", DEFECT])
}

fn review(model: &FakeModel) -> Quorum {
    quorum().envs(model.env()).stdin(defective())
}

fn without_time(mut result: Value) -> Value {
    result["meta"]["durationMs"] = 0.into();
    result
}
