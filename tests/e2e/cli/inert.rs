//! Hostile text goes in wherever an author or a server can put it, and each sink is read.

use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::json;

use super::*;
use crate::support::hostile::{
    CANARY, PIECES, assert_inert_in_a_log, assert_inert_markdown, hostile_text,
};
use crate::support::model::{Answer, Fault, Stage};
use crate::support::run::Ran;

const LOGGED: [&str; 4] = ["text", "json", "sarif", "codequality"];

/// Every piece once, few enough to a text that none is cut off, and then random mixtures.
fn for_hostile_texts(check: impl Fn(&str)) {
    PIECES.chunks(20).for_each(|pieces| check(&pieces.join(CANARY)));
    let config = Config {
        cases: 6,
        rng_seed: RngSeed::Fixed(2),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let each = |text: String| {
        check(&format!("{text}{CANARY}"));
        Ok(())
    };
    TestRunner::new(config).run(&hostile_text(), each).unwrap();
}

/// A new file with `text` in its name, quoted as git does, and in its lines.
fn hostile_diff(text: &str) -> String {
    let name = text.bytes().filter(|byte| !b"\0/".contains(byte)).take(200);
    let name: String = name.map(|byte| format!("\\{byte:03o}")).collect();
    let diff = diff_adding("NAME", &Vec::from_iter([DEFECT].into_iter().chain(text.split('\n'))));
    let quoted = |side| format!("\"{side}/{CANARY}{name}.py\"");
    diff.replace("a/NAME", &quoted("a")).replace("b/NAME", &quoted("b"))
}

fn assert_inert(run: Quorum, code: i32) -> Ran {
    let outputs = LOGGED.iter().chain(&["markdown"]).map(|it| format!("--output={it}={it}"));
    let ran = run.args(outputs).args(["--audit-path", "audit"]).run().exits(code);
    for file in LOGGED.into_iter().chain(["audit"]) {
        assert_inert_in_a_log(&ran.read(file));
    }
    assert_inert_in_a_log(&ran.stdout);
    assert_inert_in_a_log(&ran.stderr);
    assert_inert_markdown(&ran.read("markdown"));
    ran
}

#[test]
fn inert_output_a_file_name_a_diff_and_a_reply_cannot_act() {
    for_hostile_texts(|text| {
        let said = text.to_owned();
        let model = FakeModel::start(move |call| match call.stage {
            Stage::Finder => Answer::findings([json!({
                "file": call.added_lines()[0].file, "line": 1, "quote": DEFECT,
                "category": said, "summary": said,
            })]),
            _ => Answer::json(json!({ "reasoning": said, "keep": true })),
        });

        assert_inert(review(&model).stdin(hostile_diff(text)), 1).logs(CANARY);
    });
}

#[test]
fn inert_output_a_server_error_and_its_trace_cannot_act() {
    for_hostile_texts(|text| {
        let said = format!("{CANARY}{text}");
        let model = FakeModel::start(move |_| Fault::Status(400, said.clone()).into());

        assert_inert(review(&model).env("QUORUM_LOG", "trace"), 3).logs(CANARY);
    });
}

#[test]
fn inert_output_a_dry_run_and_a_refusal_cannot_act() {
    for_hostile_texts(|text| {
        let plan = quorum().stdin(hostile_diff(text)).args(["--dry-run", "-f", "text"]).run();
        let argument = format!("--{CANARY}{}", text.replace('\0', ""));

        assert_inert_in_a_log(&plan.exits(0).prints(CANARY).stdout);
        assert_inert_in_a_log(&quorum().arg(argument).run().exits(2).logs(CANARY).stderr);
        assert_inert(quorum().config(json!({ text: 1, "maxFindings": text }).to_string()), 2);
    });
}
