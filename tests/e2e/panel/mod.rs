//! From the finder's request to the exit code.

mod anchors;
mod gaps;
mod grades;
mod masks;
mod requests;
mod sizes;
mod spend;
mod sway;
mod trust_boundary;
mod votes;

use serde_json::Value;

use crate::support::model::FakeModel;
use crate::support::run::{Quorum, diff_adding, quorum};

/// No rule fires on it, so whatever is found came through the finder.
const DEFECT: &str = "grant(request.user)";

fn defective() -> String {
    diff_adding(
        "src/app.py",
        &[
            "def handle(request):",
            "    user = load(request)",
            &format!("    {DEFECT}"),
            "    return user",
        ],
    )
}

fn review(model: &FakeModel, diff: impl AsRef<[u8]>) -> Quorum {
    quorum().envs(model.env()).stdin(diff)
}

/// One field of each entry of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|entry| entry[field].as_str().unwrap()).collect()
}

fn gaps(result: &Value) -> Vec<&str> {
    each(&result["meta"]["incomplete"], "reason")
}

fn count(list: &Value) -> usize {
    list.as_array().unwrap().len()
}
