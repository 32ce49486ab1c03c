//! Suites as people make them.

use serde_json::json;

use super::{BY_ALL, bench, case, control, defect, defect_at, script, with_config};
use crate::support::model::{FakeModel, Fault};
use crate::support::run::{Quorum, diff_adding};

fn one_defect() -> Quorum {
    case(bench(), "a", BY_ALL, defect_at(10))
}

#[test]
fn every_faulty_case_is_named_before_any_call() {
    let model = FakeModel::start(script);
    let cases = [
        ("b", json!({ "kind": "bug" }), "b/case.json: unknown variant `bug`"),
        ("c", json!({ "kind": "defect" }), "c/case.json: expect must list"),
        ("d", defect_at(0), "d/case.json: lines count from 1"),
        ("e", defect_at(99), "e/case.json: the diff does not show app.py:99"),
        ("f", defect(json!({ "twinOf": "z" })), "f/case.json: twinOf names no case"),
        ("g", control(), "g/change.diff: "),
    ];
    let suite = cases.iter().fold(one_defect(), |all, (id, of, _)| case(all, id, "", of.clone()));
    let suite = suite.file("suite/g/change.diff", "no diff").file("suite/h/change.diff", "");

    let ran = suite.envs(model.env()).run().exits(2).logs("suite/h/case.json");

    cases.iter().fold(ran, |ran, (.., words)| ran.logs(words));
    assert!(model.requests().is_empty());
}

#[test]
fn a_wrong_folder_or_choice_of_cases_is_refused() {
    bench().run().exits(2).logs("cannot read the suite");
    bench().file("suite/case.json", "{}").run().exits(2).logs("name the folder that holds");
    one_defect().args(["--case", "a", "--case", "z*"]).run().exits(2).logs("z* fits no case");
    one_defect().args(["--kind", "control"]).run().exits(2).logs("no case of suite is left");
    one_defect().args(["--trials", "0"]).run().exits(2);
}

#[test]
fn cases_are_chosen_by_name_and_kind_and_other_folders_are_passed_over() {
    let suite = case(case(one_defect(), "ab", "", control()), "b", "", control());
    let suite = suite.file("suite/.cache/x", "").file("suite/README.md", "");
    let suite = suite.file("suite/ab/case.json", "\u{feff}{\r\n\"kind\": \"control\"\r\n}\r\n");

    let scores = suite.args(["--case", "a*", "--kind", "control"]).run().exits(0).json();

    assert_eq!(
        (&scores["cases"], &scores["configs"][0]["cases"][0]["id"]),
        (&json!(1), &json!("ab"))
    );
}

#[test]
fn a_large_case_over_the_limit_is_listed_as_skipped() {
    let suite = case(one_defect(), "huge", "", json!({ "kind": "large" }));

    let scores =
        suite.file("suite/huge/change.diff", vec![b'\n'; (16 << 20) + 1]).run().exits(0).json();

    assert_eq!(scores["skipped"][0]["case"], "huge");
    assert!(scores["skipped"][0]["reason"].as_str().unwrap().contains("16 MiB"));
}

#[test]
fn a_model_sees_the_head_and_the_discussion_and_never_the_labels_or_the_name_of_a_case() {
    let model = FakeModel::start(script);
    let lines = ["from text import found", BY_ALL];
    let mut labels = defect_at(2);
    labels["expect"][0]["summary"] = json!("THE ANSWER");
    let suite = case(bench(), "telling-name", "", labels)
        .file("suite/telling-name/change.diff", diff_adding("app.py", &lines))
        .file("suite/telling-name/head/app.py", lines.join("\n") + "\n")
        .file("suite/telling-name/head/text.py", "def found():\n  IMPORTED\n")
        .file("suite/telling-name/discussion.md", "DESCRIPTION");

    suite.envs(model.env()).run().exits(0);

    assert!(model.saw("IMPORTED") && model.saw("DESCRIPTION"));
    assert!(!model.saw("THE ANSWER") && !model.saw("telling-name"));
}

#[test]
fn configs_that_come_to_the_same_settings_are_refused() {
    let model = FakeModel::quiet();
    let quorum = with_config(with_config(one_defect(), "a.yml", &model, ""), "b.yml", &model, "");

    quorum.run().exits(2).logs("a.yml and b.yml come to the same settings");
}

#[test]
fn a_config_whose_every_review_fails_is_an_error_and_not_a_score_of_zero() {
    let model = FakeModel::start(|_| Fault::Unavailable.into());

    one_defect().envs(model.env()).run().exits(3).logs("every review with the environment failed");
}

#[test]
fn inert_output_the_name_of_a_case_cannot_act_in_a_log() {
    let suite = case(one_defect(), "x\n::error::\u{1b}[2J", "", json!({ "kind": "large" }));
    let skipped = suite.clone().args(["-f", "text"]);

    let runs = [suite.run(), skipped.file("suite/x\n::error::\u{1b}[2J/change.diff", "?").run()];

    for ran in runs.map(|ran| ran.exits(0)) {
        let all = ran.stdout + &ran.stderr;
        assert!(all.contains("::error") && !all.contains("\n::") && !all.contains('\u{1b}'));
    }
}
