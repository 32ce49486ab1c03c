use serde_json::json;

use super::*;
use crate::support::run::repository_file;
use crate::support::tokens;

fn sample() -> Value {
    serde_json::from_str(include_str!("../../samples/result-v1.json")).unwrap()
}

/// The sample as this release writes it: whole, and with the list that was added since.
fn reopened() -> Value {
    let mut result = sample();
    result["minor"] = json!([]);
    result
}

fn report(result: &Value) -> Quorum {
    quorum().args(["report", "-"]).stdin(result.to_string())
}

#[test]
fn a_saved_result_renders_as_the_review_did_and_exits_0() {
    let formats = ["text", "json", "markdown", "sarif", "codequality"];
    let model = FakeModel::finding(DEFECT);
    let outputs = formats.map(|format| format!("--output={format}={format}"));
    let review = review(&model).args(outputs).run().exits(1);

    for format in formats {
        let run = quorum().file("saved", review.read("json")).args(["report", "saved"]);

        assert_eq!(run.args(["--format", format]).run().exits(0).stdout, review.read(format));
    }
}

#[test]
fn version_1_of_the_result_opens() {
    let run = quorum().arg("report").arg(repository_file("tests/samples/result-v1.json"));

    assert_eq!(run.run().exits(0).json(), reopened());
}

#[test]
fn a_field_that_a_later_release_added_is_passed_over() {
    let mut later = sample();
    (later["extra"], later["kept"][0]["extra"]) = (json!(1), json!(2));

    assert_eq!(report(&later).run().exits(0).json(), reopened());
}

#[test]
fn what_is_no_result_of_this_version_is_refused_with_its_cause() {
    let (mut later, mut damaged) = (sample(), sample());
    later["schemaVersion"] = json!(2);
    damaged["kept"][1]["line"] = json!("three");

    report(&later).run().exits(2).logs("schemaVersion 2");
    report(&damaged).run().exits(2).logs("kept[1].line");
    report(&json!({"runs": []})).run().exits(2).logs("is not a result");
    report(&sample()).stdin("{\n\"outcome\": ").run().exits(2).logs("line 2");
}

#[test]
fn inert_output_a_secret_in_a_saved_result_is_masked() {
    let (mut result, token) = (sample(), tokens::github_token(1));
    result["kept"][0]["summary"] = json!(format!("It holds {token}."));

    let ran = report(&result).run().exits(0).prints("It holds [redacted].");

    assert!(!ran.stdout.contains(&token));
}
