//! `--audit-path`.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;

use serde_json::json;

use super::*;
use crate::support::model::MODEL;
use crate::support::run::{Ran, repository_file};

const AUDIT: [&str; 2] = ["--audit-path", "audit.jsonl"];

fn records(ran: &Ran) -> Vec<Value> {
    let text = ran.read("audit.jsonl");
    assert!(text.ends_with('\n'));
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

/// A review with a blocking finding of each origin, a suppression and a gap; and its two commits.
fn eventful() -> (Value, [String; 2]) {
    let (model, repo) = (FakeModel::finding("grant("), Repo::new());
    let base = repo.commit("Start");
    let key = format!("key = '{}'\n", github_token(1));
    repo.write("app.py", "grant(request.user)\n").write("keys.py", &key);
    repo.write("fixtures/keys.py", key).write(".github/workflows/ci.yml", "on: [push\n");
    let head = repo.commit("Change");
    let config = "rules: { suppress: [{ rule: secret, paths: [fixtures/], reason: Revoked }] }";
    let run = last_commit(&repo).envs(model.env()).config(format!("version: 1\n{config}"));
    (records(&run.args(AUDIT).run().exits(1)).remove(0), [base, head])
}

/// The path of every value, with its type.
fn fields(value: &Value, path: &str) -> BTreeSet<String> {
    match value {
        Value::Object(map) => {
            map.iter().flat_map(|(key, value)| fields(value, &format!("{path}.{key}"))).collect()
        }
        Value::Array(items) => items.iter().flat_map(|item| fields(item, path)).collect(),
        Value::String(_) => [format!("{path}: text")].into(),
        Value::Null => [format!("{path}: null")].into(),
        Value::Bool(_) => [format!("{path}: boolean")].into(),
        Value::Number(_) => [format!("{path}: number")].into(),
    }
}

#[test]
fn a_record_says_what_was_decided_with_what_and_holds_no_code_or_prose() {
    let (record, [base, head]) = eventful();

    assert_eq!(
        brief(&json!([record]), &["auditVersion", "version", "base", "head", "outcome"]),
        [format!("1 {} {base} {head} blocked", env!("CARGO_PKG_VERSION"))]
    );
    assert_eq!(record["models"], json!([MODEL]));
    assert_eq!(
        brief(&record["blocking"], &["file", "line", "rule", "profile"]),
        ["app.py 1 null security", "keys.py 1 secret null"]
    );
    assert_eq!(
        brief(&record["dismissed"], &["file", "by", "reason"]),
        ["fixtures/keys.py config Revoked"]
    );
    assert_eq!(brief(&record["gaps"], &["reason"]), ["file-unreadable"]);
    assert_eq!(record["profiles"]["security"]["usage"]["calls"], 4);
    for text in ["grant(", "key =", "request parameter", "reaches the query", "CWE-89"] {
        assert!(!record.to_string().contains(text), "{text}");
    }
}

#[test]
fn a_record_keeps_every_field_of_version_1_and_the_docs_name_each() {
    let read = |path| fs::read_to_string(repository_file(path)).unwrap();
    let sample = serde_json::from_str(&read("tests/samples/audit-v1.jsonl")).unwrap();

    let (record, _) = eventful();

    let (then, now) = (fields(&sample, ""), fields(&record, ""));
    assert!(then.is_subset(&now), "lost {:?} from\n{record}", then.difference(&now));
    assert_eq!(sample["auditVersion"], record["auditVersion"]);
    let page = read("docs/result.md");
    let (_, section) = page.split_once("## The audit record\n").unwrap();
    for key in record.as_object().unwrap().keys() {
        assert!(section.contains(&format!("`{key}`")), "{key}");
    }
}

#[test]
fn each_digest_changes_with_what_it_covers() {
    let model = FakeModel::quiet();
    let digests = |config: &str| {
        let run = quorum().envs(model.env()).config(format!("version: 1\n{config}")).args(AUDIT);
        records(&run.stdin(diff_adding("a.py", &["a = 1"])).run().exits(0))[0]["digests"].clone()
    };
    let plain = digests("");

    for (config, changed) in [
        ("# a comment", None),
        ("exclude: [vendor/]", Some("config")),
        ("rules: { severity: { xss: off } }", Some("rules")),
        ("profiles: { security: { prompts: { vote: Be strict. } } }", Some("prompts")),
    ] {
        let other = digests(config);
        let differ = ["config", "rules", "prompts"].into_iter().filter(|&k| other[k] != plain[k]);
        assert_eq!(Vec::from_iter(differ), Vec::from_iter(changed), "{config}");
    }
}

#[test]
fn every_run_appends_one_line_and_so_does_one_that_fails() {
    let outage = FakeModel::start(|_| Fault::Status(400, "words of a server".into()).into());
    let run = quorum().args(AUDIT).stdin(diff_adding("a.py", &["a = 1"]));

    run.run().exits(0);
    run.clone().stdin("no diff").run().exits(2);
    run.clone().config("version: 1\nnonsense: 1").run().exits(2);
    run.clone().envs(outage.env()).run().exits(3);
    let ran = run.arg("--advisory").stdin(leak("a.py")).run().exits(0);

    assert_eq!(
        brief(&records(&ran).into(), &["outcome", "exitCode"]),
        ["pass 0", "error 2", "error 2", "error 3", "blocked 1"]
    );
    assert!(!ran.read("audit.jsonl").contains("words of a server"));
}

#[test]
fn no_output_file_follows_a_symlink_and_no_model_is_paid_first() {
    let model = FakeModel::quiet();
    let run = quorum().envs(model.env()).file("real/log", "kept\n").stdin(leak("a.py"));
    for (target, link) in [("real/log", "link"), ("real", "folder"), ("real/new", "dangling")] {
        symlink(target, run.path(link)).unwrap();
    }

    for path in ["link", "folder/log", "dangling"] {
        for flag in ["--audit-path=", "--output=sarif="] {
            run.clone().arg(format!("{flag}{path}")).run().exits(2).logs("symlink");
        }
    }

    assert_eq!(fs::read_to_string(run.path("real/log")).unwrap(), "kept\n");
    assert!(!run.path("real/new").exists() && model.requests().is_empty());
}

#[test]
fn parallel_runs_do_not_tear_a_line() {
    const RUNS: usize = 8;
    // Each line is far longer than any buffer.
    let diff: String = (0..300).map(|n| leak(&format!("{}{n}", "folder/".repeat(30)))).collect();
    let run = quorum().args(AUDIT).stdin(diff);

    let ran = std::thread::scope(|scope| {
        let runs = [(); RUNS].map(|()| scope.spawn(|| run.run().exits(1)));
        runs.map(|run| run.join().unwrap())
    });

    let blocking = |record: &Value| record["blocking"].as_array().unwrap().len();
    assert_eq!(records(&ran[0]).iter().map(blocking).collect::<Vec<_>>(), [300; RUNS]);
}
