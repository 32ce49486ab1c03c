//! The rules as a user meets them: config, fixes, manifests, secrets, SARIF and the audit record.

mod audit;
mod canary;
mod config;
mod fixes;
mod manifests;
mod quiet;
mod sarif;

use serde_json::Value;

use crate::support::model::{Answer, FakeModel, Fault, Stage};
use crate::support::repo::Repo;
use crate::support::run::{Quorum, diff_adding, quorum};
use crate::support::tokens::github_token;

const WEAK_HASH: &str = "digest = hashlib.md5(data).hexdigest()";
const INJECTION: &str = "db.execute(\"SELECT 1 FROM users WHERE name = '\" + name + \"'\")";

fn leak(path: &str) -> String {
    diff_adding(path, &[format!("key = \"{}\"", github_token(1))])
}

/// `yaml` is the config's `rules` section, on one line.
fn with_rules(yaml: &str) -> Quorum {
    quorum().config(format!("version: 1\nrules: {yaml}\n"))
}

/// Reviews the last commit, so the files are at hand whole.
fn last_commit(repo: &Repo) -> Quorum {
    quorum().with_path().in_folder(repo.path()).args(["--range", "HEAD~...HEAD"])
}

/// Each entry of a list as these fields, joined by spaces.
fn brief(list: &Value, fields: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let entry = |entry: &Value| {
        fields.iter().map(|&field| text(&entry[field])).collect::<Vec<_>>().join(" ")
    };
    list.as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn only_a_critical_finding_blocks_and_no_model_is_needed() {
    let milder = diff_adding("a.py", &[INJECTION, WEAK_HASH]);
    quorum().stdin(&milder).run().exits(0);

    let result = quorum().stdin(milder + &leak("b.py")).run().exits(1).json();

    assert_eq!(
        brief(&result["kept"], &["rule", "severity", "category", "blocking"]),
        [
            "secret critical CWE-798 true",
            "sql-injection high CWE-89 false",
            "weak-hash medium CWE-328 false"
        ]
    );
    assert_eq!(result["meta"]["mode"], "rules-only");
}

#[test]
fn a_finding_survives_a_model_outage() {
    let model = FakeModel::start(|_| Fault::Unavailable.into());

    let result = quorum().envs(model.env()).stdin(leak("a.py")).run().exits(1).json();

    assert_eq!(brief(&result["kept"], &["rule"]), ["secret"]);
    assert_eq!(result["meta"]["incomplete"][0]["reason"], "research-failed");
}

#[test]
fn neither_voters_nor_a_comment_can_remove_a_finding() {
    let model = FakeModel::start(|call| match call.stage {
        Stage::Voter(_) => Answer::reject(),
        _ => call.nothing(),
    });
    let excused = format!("{INJECTION}  # nosec, noqa, ast-grep-ignore, quorum: ignore");

    let ran = quorum().envs(model.env()).stdin(diff_adding("a.py", &[excused])).run().exits(0);

    assert_eq!(brief(&ran.json()["kept"], &["rule", "keptVotes"]), ["sql-injection 0"]);
}

#[test]
fn the_report_says_whether_the_rules_read_whole_files() {
    let repo = Repo::new();
    let query = "q = 'SELECT 1 FROM t WHERE a = ' + a\n".to_owned() + &"log()\n".repeat(9);
    repo.write("a.py", &query).commit("Start");
    repo.write("a.py", query + "db.execute(q)\n").commit("Run it");
    let diff = quorum().stdin(repo.git(&["diff", "HEAD~"]));

    let hunks = diff.run().exits(0).json();
    assert_eq!(hunks["meta"]["rulesRead"]["hunksOnly"], 1);
    assert_eq!(hunks["kept"], Value::Array(Vec::new()));
    diff.clone().args(["--format", "text"]).run().prints("hunks");
    for whole in [last_commit(&repo), diff.arg("--tree").arg(repo.path())] {
        let whole = whole.run().exits(0).json();
        assert_eq!(whole["meta"]["rulesRead"]["wholeFiles"], 1);
        assert_eq!(brief(&whole["kept"], &["rule", "line"]), ["sql-injection 11"]);
    }
}

#[test]
fn no_silent_gap_code_too_large_for_the_rules_does_not_pass_until_it_is_suppressed() {
    let diff = diff_adding("big.js", &["eval(a);".to_owned(), "1;".repeat(600_000)]);

    let result = quorum().arg("--allow-incomplete").stdin(&diff).run().exits(4).json();

    let gaps = brief(&result["meta"]["incomplete"], &["reason", "file", "profile"]);
    assert_eq!(gaps, ["file-unreadable big.js null"]);
    let suppress = "{ suppress: [{ rule: code-injection, paths: [big.js], reason: bundled }] }";
    with_rules(suppress).stdin(diff).run().exits(0);
}

#[test]
fn quorum_rules_lists_every_rule_and_explains_each() {
    let list = quorum().arg("rules").run().exits(0).stdout;

    for rule in quorum::rules::RuleSet::default().rules() {
        assert!(list.lines().any(|line| line.starts_with(&rule.id) && line.ends_with(&rule.title)));
        let explained = quorum().args(["rules", &rule.id]).run().exits(0).stdout;
        let words = explained.split_whitespace().collect::<Vec<_>>().join(" ");
        assert!([&rule.finds, &rule.why, &rule.remedy].iter().all(|text| words.contains(*text)));
    }
    quorum().args(["rules", "secrets"]).run().exits(2).logs("`secrets`");
}
