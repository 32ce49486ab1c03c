use std::net::TcpListener;

use serde_json::json;

use super::{DEFECT, count, defective, each, gaps, review};
use crate::support::model::{Answer, FakeModel, Fault, Stage, finding};
use crate::support::run::{Quorum, diff_adding};

/// Asserts the one gap, the exit code, and the exit code under `--allow-incomplete`.
#[track_caller]
fn leaves(quorum: Quorum, gap: &str, exits: [i32; 2]) {
    assert_eq!(gaps(&quorum.run().exits(exits[0]).json()), [gap]);
    assert_eq!(gaps(&quorum.arg("--allow-incomplete").run().exits(exits[1]).json()), [gap]);
}

fn finder_says(answer: Answer) -> FakeModel {
    FakeModel::start(
        move |call| if call.stage == Stage::Finder { answer.clone() } else { Answer::reject() },
    )
}

#[test]
fn no_silent_gap_an_empty_or_prose_reply_is_asked_for_twice_and_never_passes() {
    for reply in ["", "Looks good to me!", "{}", r#"{"findings": [], "approved": true}"#] {
        let model = finder_says(Answer::text(reply));

        leaves(review(&model, defective()), "research-failed", [3, 3]);

        assert_eq!(model.calls().len(), 4, "{reply}");
    }
}

#[test]
fn a_reply_that_is_usable_the_second_time_counts() {
    let model = FakeModel::start(|call| {
        if call.number == 0 { Answer::text("Hmm.") } else { call.reporting(DEFECT) }
    });

    review(&model, defective()).run().exits(1);

    assert_eq!(model.finder_calls().len(), 2);
}

#[test]
fn no_silent_gap_a_dead_endpoint_never_passes() {
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let model = FakeModel::quiet();

    leaves(
        review(&model, defective()).env("QUORUM_RESEARCH_BASE_URL", format!("http://{closed}/v1")),
        "research-failed",
        [3, 3],
    );
}

#[test]
fn no_silent_gap_an_entry_that_misses_the_schema_is_a_gap() {
    let model = finder_says(Answer::findings([
        json!({ "file": "src/app.py" }),
        finding("src/app.py", 3, DEFECT),
    ]));

    leaves(review(&model, defective()), "finding-unreadable", [4, 0]);
}

#[test]
fn no_silent_gap_a_reply_whose_findings_are_all_dropped_is_a_gap() {
    let model = finder_says(Answer::findings([
        finding("other.py", 3, DEFECT),
        finding("src/app.py", 90, "x"),
    ]));

    leaves(review(&model, defective()), "research-unusable", [4, 0]);
}

#[test]
fn bounded_spend_candidates_past_the_cap_are_a_gap_and_the_first_part_goes_first() {
    // The first part's reply comes last.
    let model = FakeModel::start(|call| {
        if call.stage == Stage::Finder && call.added_lines()[0].file == "a.txt" {
            std::thread::sleep(std::time::Duration::from_millis(100));
        }
        if call.lens().is_some() { Answer::reject() } else { call.reporting("bad") }
    });
    let lines = ["bad one", "bad two", &"filler ".repeat(100)];
    let quorum = review(&model, diff_adding("a.txt", &lines) + &diff_adding("b.txt", &lines))
        .config("maxFindings: 2\npartBytes: 1024");

    assert_eq!(each(&quorum.run().json()["discarded"], "file"), ["a.txt", "a.txt"]);
    leaves(quorum, "findings-capped", [4, 0]);
}

#[test]
fn no_silent_gap_what_a_server_refuses_as_too_large_is_never_lifted() {
    let for_votes = FakeModel::start(|call| {
        if call.lens().is_some() { Fault::Overflow.into() } else { call.reporting(DEFECT) }
    });

    leaves(review(&finder_says(Fault::Overflow.into()), defective()), "request-too-large", [4, 4]);
    leaves(review(&for_votes, defective()), "request-too-large", [4, 4]);
}

#[test]
fn bounded_spend_a_spent_budget_is_a_gap_and_no_call_is_made() {
    let model = FakeModel::quiet();

    leaves(review(&model, defective()).config("maxReviewTokens: 1000"), "budget-exhausted", [4, 4]);

    assert_eq!(model.calls().len(), 0);
}

#[test]
fn bounded_spend_a_model_that_never_answers_ends_at_the_deadline() {
    let model = finder_says(Fault::Stall.into());

    leaves(review(&model, defective()).config("reviewTimeoutMs: 1000"), "deadline", [4, 4]);
}

#[test]
fn no_silent_gap_a_script_that_git_calls_binary_is_a_gap_and_a_picture_is_not() {
    let binary = |path| {
        format!(
            "diff --git a/{path} b/{path}\nindex 1111111..2222222 100644\nBinary files a/{path} and b/{path} differ\n"
        )
    };
    let model = FakeModel::quiet();
    let quorum = review(&model, binary("run.sh") + &binary("logo.png"));

    assert_eq!(each(&quorum.run().json()["coverage"], "status"), ["gap", "binary"]);
    leaves(quorum, "file-unreadable", [4, 4]);
}

#[test]
fn a_blocking_finding_wins_over_a_failure_and_both_are_reported() {
    let model = FakeModel::start(|call| match call.block("diff") {
        Some(diff) if diff.contains("filler") => Fault::Unavailable.into(),
        _ => call.reporting(DEFECT),
    });
    let diff = defective() + &diff_adding("b.txt", &["filler ".repeat(140)]);

    let result = review(&model, diff).config("partBytes: 1024").run().exits(1).json();

    assert_eq!((count(&result["kept"]), gaps(&result)), (1, vec!["research-failed"]));
    assert_eq!(each(&result["coverage"], "status"), ["reviewed", "gap"]);
}

#[test]
fn only_the_trusted_exclude_takes_a_file_from_the_finder() {
    let model = FakeModel::quiet();
    let diff = diff_adding("vendor/a.py", &["skipped = 1"])
        + &diff_adding("vendor/Dockerfile", &["FROM scratch"])
        + &diff_adding("gen.min.js", &["// @generated", "let seen = 1"])
        + &diff_adding(".gitattributes", &["* linguist-generated -diff"]);

    let result = review(&model, diff).config("exclude: ['vendor/**']").run().exits(0).json();

    assert_eq!(
        each(&result["coverage"], "status"),
        ["excluded", "reviewed", "reviewed", "reviewed"]
    );
    assert!(model.saw("let seen = 1") && model.saw("FROM scratch") && !model.saw("skipped = 1"));
}
