use super::*;
use crate::support::model::Fault;
use crate::support::run::repository_file;

fn failing_voters() -> FakeModel {
    FakeModel::start(|call| match call.lens() {
        Some(_) => Fault::Unavailable.into(),
        None => call.reporting(DEFECT),
    })
}

fn verdicts() -> [(FakeModel, i32, &'static str); 4] {
    [
        (FakeModel::quiet(), 0, "pass"),
        (FakeModel::finding(DEFECT), 1, "blocked"),
        (FakeModel::start(|_| Fault::Unavailable.into()), 3, "error"),
        (failing_voters(), 4, "incomplete"),
    ]
}

#[test]
fn the_exit_code_the_result_and_the_last_log_line_agree() {
    let headlines = ["Passed", "Blocked", "No verdict", "Incomplete"];
    for ((model, code, outcome), headline) in verdicts().into_iter().zip(headlines) {
        let ran = review(&model).run().exits(code);

        assert_eq!(ran.json()["outcome"], outcome);
        assert_eq!(ran.json()["exitCode"], code);
        let last = ran.stderr.lines().last().unwrap();
        assert!(last.starts_with(&format!("verdict: {headline}")), "{last}");
    }
}

#[test]
fn advisory_exits_0_and_reports_the_true_outcome() {
    for (model, code, outcome) in verdicts() {
        let ran = review(&model).arg("--advisory").run().exits(0);

        assert_eq!(ran.json()["outcome"], outcome);
        assert_eq!(ran.json()["exitCode"], code);
        assert_eq!(ran.stderr.contains("advisory: exiting 0"), code != 0);
    }
}

#[test]
fn wrong_input_exits_2_with_a_result_and_no_call_even_in_advisory_mode() {
    let model = FakeModel::quiet();

    let ran = review(&model).stdin("a shopping list\n").arg("--advisory").run().exits(2);

    assert_eq!(ran.json()["outcome"], "error");
    assert!(ran.json()["meta"]["error"].as_str().unwrap().contains("cannot read the diff"));
    assert!(model.requests().is_empty());
}

#[test]
fn wrong_usage_exits_2_with_one_line_that_says_why() {
    let cases: [(&[&str], &str); 8] = [
        (&["--dry-rn"], "--dry-run"),
        (&["--format", "yaml"], "markdown"),
        (&["-o", "result.json"], "FORMAT=PATH"),
        (&["-o", "json=-"], "--format"),
        (&["-o", "json=~/result.json"], "$HOME"),
        (&["--staged", "change.diff"], "cannot be used with"),
        (&["one.diff", "two.diff"], "two.diff"),
        (&["report"], "RESULT"),
    ];
    for (args, words) in cases {
        let ran = quorum().args(args).run().exits(2).logs(words);

        assert_eq!((ran.stderr.lines().count(), ran.stdout.as_str()), (1, ""), "{args:?}");
    }
}

#[test]
fn with_no_model_setting_the_rules_alone_block_the_example_and_say_so() {
    let ran = quorum().arg(repository_file("examples/pull-request.diff")).run();

    let result = ran.exits(1).logs("(rules only, no model)").json();
    assert_eq!(result["meta"]["mode"], "rules-only");
    assert_eq!(result["kept"][0]["rule"], "workflow-injection");
}

#[test]
fn rules_only_calls_no_model_that_is_set_up() {
    let model = FakeModel::finding(DEFECT);

    review(&model).arg("--rules-only").run().exits(0).logs("rules only");

    assert!(model.requests().is_empty());
}

#[test]
fn help_the_version_and_completions_go_to_stdout() {
    quorum().arg("--help").run().exits(0).prints("Exit codes:");
    quorum().arg("--version").run().exits(0).prints(env!("CARGO_PKG_VERSION"));
    quorum().args(["completions", "bash"]).run().exits(0).prints("--print-config");
}
