use std::fs;
use std::os::unix::fs::symlink;

use super::*;
use crate::support::model::{Fault, KEY};
use crate::support::run::Ran;

const FORMATS: [(&str, &str); 5] = [
    ("text", "blocking[CWE-89]"),
    ("json", r#""outcome": "blocked""#),
    ("markdown", "Blocked by 1 finding"),
    ("sarif", r#""version": "2.1.0""#),
    ("codequality", r#""fingerprint""#),
];

fn to_files(run: Quorum) -> Quorum {
    run.args(FORMATS.map(|(format, _)| format!("--output={format}=out/new/{format}")))
}

#[test]
fn each_format_goes_to_stdout_and_the_log_to_stderr() {
    let model = FakeModel::finding(DEFECT);
    for (format, words) in FORMATS {
        let ran = review(&model).args(["-f", format]).run().exits(1).prints(words);

        assert!(!ran.stdout.contains("verdict: ") && !ran.stdout.contains('\x1b'));
        ran.prints("src/app.py").logs("blocking: CWE-89 in src/app.py:2");
    }
}

#[test]
fn one_review_writes_every_report_that_is_asked_for() {
    let model = FakeModel::finding(DEFECT);
    let run = review(&model).file("out/new/json", "stale ".repeat(10_000));

    let ran = to_files(run).run().exits(1);

    for (format, words) in FORMATS {
        assert!(ran.read(&format!("out/new/{format}")).contains(words), "{format}");
    }
    assert_eq!(ran.read("out/new/json"), ran.stdout);
    assert_eq!(model.finder_calls().len(), 1);
}

#[test]
fn a_run_that_is_refused_replaces_the_pass_of_an_earlier_one() {
    let run = quorum().args(["-o", "json=reports/result.json"]);
    run.clone().stdin(defective()).run().exits(0);

    let ran = run.stdin("no diff\n").run().exits(2);

    assert!(ran.read("reports/result.json").contains(r#""outcome": "error""#));
}

#[test]
fn a_report_that_cannot_be_written_is_refused_before_a_model_is_paid() {
    let model = FakeModel::quiet();
    let run = review(&model).file("taken/x", "");

    run.clone().args(["-o", "json=taken"]).run().exits(2).logs("cannot write taken");
    run.args(["-o", "json=a", "-o", "text=./a"]).run().exits(2).logs("two reports");

    assert!(model.requests().is_empty());
}

#[test]
fn no_report_is_written_over_an_input_or_the_audit_records() {
    let run = quorum().config("version: 1\n").file("x.diff", defective()).arg("x.diff");
    let run = run.file("audit.jsonl", "earlier\n");

    let ran = run.clone().args(["-o", "json=./x.diff"]).run().exits(2).logs("is an input");
    assert_eq!(ran.read("x.diff"), defective());
    let ran = run.clone().args(["--audit-path", "quorum.yml"]).run().exits(2).logs("is an input");
    assert_eq!(ran.read("quorum.yml"), "version: 1\n");
    let ran = run.args(["-o", "json=./audit.jsonl", "--audit-path", "audit.jsonl"]).run().exits(2);
    assert!(ran.read("audit.jsonl").starts_with("earlier\n"));
}

#[test]
fn hands_off_no_report_is_written_through_a_link_in_the_checkout() {
    let run = quorum().stdin(defective()).file("elsewhere/notes", "mine");
    symlink("elsewhere/notes", run.path("result.json")).unwrap();
    symlink("elsewhere", run.path("reports")).unwrap();

    for output in ["json=result.json", "json=reports/notes"] {
        run.clone().args(["-o", output]).run().exits(2).logs("symlink");
    }

    assert_eq!(fs::read_to_string(run.path("elsewhere/notes")).unwrap(), "mine");
}

#[test]
fn inert_output_a_key_that_a_server_repeats_is_masked_in_every_report_and_trace() {
    let model = FakeModel::start(|_| Fault::Status(400, format!("{KEY} is odd")).into());

    let ran = to_files(review(&model)).env("QUORUM_LOG", "trace").run().exits(3);

    let ran = ran.logs("[redacted] is odd").logs("trace: ").logs("redacted: ");
    assert!(everything(&ran).iter().all(|text| !text.contains(KEY)));
}

#[test]
fn inert_output_a_secret_in_the_change_is_in_no_report_and_the_masks_are_counted() {
    let token = crate::support::tokens::github_token(3);
    let run = quorum().stdin(diff_adding("app.py", &[format!("TOKEN = \"{token}\"")]));

    let ran = to_files(run).run().exits(1).logs("redacted: secrets masked in the result: 1");

    assert!(everything(&ran).iter().all(|text| !text.contains(&token)));
}

fn everything(ran: &Ran) -> Vec<String> {
    let files = FORMATS.map(|(format, _)| ran.read(&format!("out/new/{format}")));
    [&files[..], &[ran.stdout.clone(), ran.stderr.clone()]].concat()
}
