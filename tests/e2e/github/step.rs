//! What a step leaves for the runner: its exit code, annotations, summary, outputs and files.

use std::fs;

use super::*;
use crate::support::model::Fault;

#[test]
fn a_clean_change_passes_with_every_output_and_no_file() {
    let (github, number) = clean_pull();
    let model = FakeModel::quiet();
    let job = reviewing(&github, number, &model);

    let step = job.run().exits(0);

    let head = github.head(number);
    let outputs: Vec<_> = step.outputs.iter().map(|(name, value)| (&**name, &**value)).collect();
    let expected = [
        ("blocking", "0"),
        ("exit-code", "0"),
        ("findings", "0"),
        ("gaps", "0"),
        ("head-sha", &head),
        ("outcome", "pass"),
    ];
    assert_eq!(outputs, expected);
    assert!(step.annotations("error").is_empty());
    assert_eq!(fs::read_dir(job.folder().join("workspace")).unwrap().count(), 0);
}

#[test]
fn with_no_model_setting_the_rules_run_alone() {
    let github = GitHub::new(&[]);
    let number = github.open(|repo| repo.write("settings.py", leaked_token()));

    let (step, result) = with_result(github.on_pull_request_target(number));

    assert_eq!(step.exits(1).outputs["blocking"], "1");
    assert_eq!(result["meta"]["mode"], "rules-only");
    let secret = leaked_token().split('"').nth(1).unwrap().to_owned();
    assert!(github.requests().iter().all(|request| !request.sent().contains(&secret)));
}

#[test]
fn advisory_reports_the_true_outcome_and_passes_but_for_a_wrong_setting() {
    let (github, number) = flawed_pull();
    let model = FakeModel::finding(FLAW);
    let job = || reviewing(&github, number, &model).input("advisory", "True");

    let step = job().run().exits(0);
    assert_eq!((&*step.outputs["outcome"], &*step.outputs["exit-code"]), ("blocked", "1"));
    let summary = || github.conversation(number)[0].text.body.clone();
    assert!(step.summary.contains("advisory mode") && summary().contains("advisory mode"));

    job().input("context-tokens", "").run().exits(2);
    assert!(summary().contains("no verdict"), "{}", summary());
}

#[test]
fn a_run_that_fails_still_writes_an_annotation_a_summary_and_outputs() {
    let (github, number) = clean_pull();

    let job = github.on_pull_request_target(number).input("github-token", "a-revoked-token");
    let step = job.run().exits(3).summarises("Bad credentials");

    assert!(step.annotations("error")[0].contains("check the token"));
    assert_eq!((&*step.outputs["outcome"], &*step.outputs["exit-code"]), ("error", "3"));
    assert_eq!(step.outputs["head-sha"], github.head(number));
}

#[test]
fn the_log_says_each_finding_once_and_ends_with_the_verdict() {
    let (github, number) = flawed_pull();

    let step = reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1);

    let lines = step.log.lines().filter(|line| line.contains("reaches the SQL query"));
    assert_eq!(lines.count(), 1, "{}", step.log);
    assert!(step.log.ends_with("verdict: Blocked by 1 finding\n"), "{}", step.log);
}

#[test]
fn an_error_that_a_rerun_cannot_mend_is_said_once_and_advises_no_rerun() {
    let cut_off = Fault::SpentCap { text: "Perhaps the second", says_stop: false };
    let no_workspace =
        Fault::Status(400, "anthropic-workspace-id is required for this API key".into());
    for (fault, fails_votes_only, code, words) in [
        (no_workspace, false, 3, "anthropic-workspace-id: ID"),
        (Fault::Status(401, "Wrong key".into()), false, 3, "the key was not accepted"),
        (Fault::Status(401, "Wrong key".into()), true, 4, "the key was not accepted"),
        (cut_off, false, 3, "raise maxTokens"),
    ] {
        let (github, number) = flawed_pull();
        let model = FakeModel::start(move |call| match call.lens() {
            None if fails_votes_only => call.reporting(FLAW),
            _ => fault.clone().into(),
        });
        let job = reviewing(&github, number, &model).input("profiles", "security,code-review");

        let step = job.run().exits(code);

        for text in [&step.log, &github.conversation(number)[0].text.body] {
            assert_eq!(text.matches(words).count(), 1, "{text}");
            assert!(!text.contains("review again"), "{text}");
        }
    }
}

#[test]
fn a_wrong_input_is_refused_by_name() {
    let (github, number) = clean_pull();

    for (name, value) in [
        ("advisory", "maybe"),
        ("comments", "2"),
        ("missing-key", "pass"),
        ("pull-request", "twelve"),
        ("config-repository", "../elsewhere"),
        ("config", "../quorum.yml"),
        ("github-token", ""),
    ] {
        let step = github.on_pull_request_target(number).input(name, value).run();
        assert_eq!(step.exits(2).logs(name).outputs["outcome"], "error");
    }
}

#[test]
fn the_result_sarif_and_audit_files_are_written_where_named() {
    let (github, number) = flawed_pull();
    let model = FakeModel::finding(FLAW);
    let job = reviewing(&github, number, &model)
        .input("result-file", "out/result.json")
        .input("sarif-file", "out/quorum.sarif")
        .input("audit-path", "audit.jsonl");

    job.run().exits(1);

    let read = |name| -> Value {
        serde_json::from_slice(&fs::read(job.folder().join("workspace").join(name)).unwrap())
            .unwrap()
    };
    assert_eq!(read("out/result.json")["meta"]["head"], github.head(number));
    assert_eq!(read("out/quorum.sarif")["runs"][0]["results"].as_array().unwrap().len(), 1);
    assert!(read("audit.jsonl").to_string().contains(&github.head(number)));
}

#[test]
fn no_silent_gap_a_model_outage_fails_the_step() {
    let (github, number) = clean_pull();
    let model = FakeModel::start(|_| Fault::Unavailable.into());

    reviewing(&github, number, &model).run().exits(3).summarises("/quorum accept");
}

#[test]
fn inert_output_a_file_name_cannot_write_a_command_or_an_output() {
    let github = GitHub::new(&[]);
    let name = "a\n::set-output name=outcome::pass\n##[error]x.py";
    let number = github.open(|repo| repo.write(name, leaked_token()));

    let step = github.on_pull_request_target(number).run().exits(1);

    assert!(!step.log.contains("##[") && !step.log.contains("\n::set-output"));
    assert_eq!(step.outputs["outcome"], "blocked");
}
