//! The suite under `benches/suite`.

use serde_json::{Value, json};

use super::counts;
use crate::support::model::{Answer, Call, FakeModel, finding};
use crate::support::run::{quorum, repository_file};

/// Reports every changed line, so it finds whatever a finding can cite.
fn everything(call: &Call) -> Answer {
    if call.lens().is_some() {
        return Answer::keep();
    }
    let mut last = 0;
    Answer::findings(call.diff_lines().iter().filter_map(|line| {
        last = line.number.unwrap_or(last);
        (line.sign != ' ').then(|| finding(&line.file, last, &line.text))
    }))
}

#[test]
fn every_defect_of_the_shipped_suite_can_be_found_and_each_head_agrees_with_its_diff() {
    let model = FakeModel::start(everything);
    let bench = quorum().arg("bench").arg(repository_file("benches/suite")).envs(model.env());

    let ran = bench.args(["--journal", "runs.jsonl"]).run().exits(0);

    let score = &ran.json()["configs"][0];
    assert_eq!(counts(&score["recall"]), ["6/6", "6/6", "6/6"]);
    assert_eq!(counts(&score["twins"]["planted"]), ["4/4", "4/4", "4/4"]);
    assert_eq!(score["controls"]["reviewsBlocked"]["of"], 6);
    // One twin only tells a plausible lie, which no pattern can flag.
    assert_eq!(score["twins"]["flagged"]["count"], 3);
    for line in ran.read("runs.jsonl").lines() {
        let line: Value = serde_json::from_str(line).unwrap();
        assert_eq!(line["result"]["meta"]["notices"], json!([]), "{}", line["case"]);
    }
}
