//! Quorum's requests and the fake GitHub's replies against GitHub's published schemas, and quorum
//! against GitHub's sample payloads.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::setup::{isolated, required, root, succeed};
use crate::support::github::state::{Access, MAINTAINER, Place};
use crate::support::github::{Exchange, GitHub};
use crate::support::tokens::github_token;
use crate::workflows::workflows_in;

/// A pull request that the rules block.
fn leaking() -> (GitHub, u64) {
    let github = GitHub::new(&[(".github/quorum.yml", "version: 1\n")]);
    github.grant("statuses", Access::Write);
    github.grant("actions", Access::Write);
    let leak = format!("TOKEN = \"{}\"\n", github_token(1));
    let number = github.open(|repo| repo.write("settings.py", leak).write("run.sh", "#\0\n"));
    (github, number)
}

fn check(exchanges: &[Value]) -> String {
    let scratch = TempDir::new().unwrap();
    fs::write(scratch.path().join("exchanges.json"), json!(exchanges).to_string()).unwrap();
    succeed(
        isolated("node", scratch.path())
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("NODE_PATH", required("LIVE_NODE_MODULES"))
            .arg(root().join("tests/live/github-schemas.cjs"))
            .arg("exchanges.json"),
    )
}

fn as_json(exchange: &Exchange) -> Value {
    let Exchange { method, path, query, body, status, reply, .. } = exchange;
    json!({ "method": method, "path": path, "query": query, "body": body, "status": status,
        "reply": reply })
}

#[test]
fn every_request_and_every_reply_of_the_fake_fits_githubs_schemas() {
    let (github, number) = leaking();
    let [linked, named] =
        ["Linked", "Named"].map(|title| github.file_issue("reporter", title, "Do."));
    let review = || github.on_pull_request_target(number).input("status", "quorum");
    review().run().exits(1);
    let finding = github.inline(number)[0].id;
    github.with(|state| {
        state.pull(number).closes.push(linked);
        state.pull(number).text.body = format!("Fixes #{named}, fixes #{number}");
        let line = state.comment(finding).unwrap().place.clone();
        let mut other = state.pull(number).clone();
        other.head = other.base_snapshot.clone();
        // Makes quorum ask who its token is.
        state.flags_own_comments = false;
        // A second page of every list.
        for n in 0..101 {
            state.pulls.insert(100 + n, other.clone());
            state.add_comment(linked, "ghost", "A word.", Place::Conversation);
            for place in
                [Place::Conversation, Place::Review, line.clone(), Place::Reply { to: finding }]
            {
                state.add_comment(number, "reader", "A word.", place);
            }
        }
    });
    github.on_workflow_run(number).run().exits(1);
    github.on_merge_group(number).0.run().exits(1);
    for command in [
        github.reply(finding, MAINTAINER, "/quorum dismiss it is a dummy"),
        github.say(number, MAINTAINER, &format!("/quorum accept {} fine", github.head(number))),
    ] {
        github.on_comment(command).workflow("commands").run().exits(0);
        review().run().exits(0);
    }
    github.push(number, |repo| repo.remove("settings.py"));
    review().run().exits(0);

    let checked = check(&github.requests().iter().map(as_json).collect::<Vec<_>>());

    let operations = [
        "actions/list-workflow-runs-for-repo",
        "actions/re-run-workflow",
        "git/get-blob",
        "git/get-tree",
        "graphql",
        "issues/create-comment",
        "issues/update-comment",
        "pulls/create-review",
        "pulls/update-review-comment",
        "reactions/create-for-issue-comment",
        "reactions/create-for-pull-request-review-comment",
        "repos/compare-commits-with-basehead",
        "repos/create-commit-status",
        "repos/get-collaborator-permission-level",
        "repos/get-content",
        "repos/list-commit-statuses-for-ref",
    ];
    assert_eq!(checked.lines().collect::<Vec<_>>(), operations);
}

#[test]
fn the_schema_check_catches_a_wrong_reply_and_a_wrong_query() {
    let (github, number) = leaking();
    github.on_pull_request_target(number).run().exits(1);
    let spoiled = |from: &str, to: &str| -> Value {
        let mut all = github.requests().into_iter().map(|exchange| as_json(&exchange).to_string());
        serde_json::from_str(&all.find(|text| text.contains(from)).unwrap().replace(from, to))
            .unwrap()
    };

    let checked = check(&[
        spoiled("\"truncated\":false", "\"truncated\":0"),
        spoiled("\"RIGHT\"", "7"),
        spoiled("isCrossRepository", "isFork"),
        spoiled("\"state\":\"OPEN\"", "\"state\":\"open\""),
    ]);

    assert_eq!(checked.matches("problem: ").count(), 4, "{checked}");
}

#[test]
fn the_documented_sarif_step_uploads_the_report_for_the_pull_requests_ref() {
    let page = fs::read_to_string(root().join("docs/required-check.md")).unwrap();
    let (_, workflow) = workflows_in(&page).into_iter().find(|it| it.1.contains("sarifs")).unwrap();
    let workflow: Value = serde_saphyr::from_str(&workflow).unwrap();
    let [review, upload] = [0, 1].map(|at| &workflow["jobs"]["quorum"]["steps"][at]);
    let (github, number) = leaking();
    github.grant("security-events", Access::Write);
    let file = review["with"]["sarif-file"].as_str().unwrap();
    let job = github.on_pull_request_target(number).input("sarif-file", file);
    let head = job.run().exits(1).outputs["head-sha"].clone();
    let workspace = job.folder().join("workspace");
    let value = |expression: &Value| match expression.as_str().unwrap() {
        "${{ github.token }}" => github.token(),
        "${{ steps.quorum.outputs.head-sha }}" => head.clone(),
        "${{ github.event.pull_request.number }}" => number.to_string(),
        other => panic!("no value for {other}"),
    };
    let mut shell = isolated("bash", &workspace);
    shell.envs(job.variables(job.folder()));
    shell.envs(upload["env"].as_object().unwrap().iter().map(|(name, it)| (name, value(it))));

    succeed(shell.args(["-ec", upload["run"].as_str().unwrap()]));

    let sent = github.requests().pop().unwrap();
    assert_eq!(sent.body["ref"], format!("refs/pull/{number}/head"));
    assert_eq!(sent.body["commit_sha"], head);
    let unpack = ["-c", "base64 -d <<< $0 | gunzip", sent.body["sarif"].as_str().unwrap()];
    let unpacked = succeed(isolated("bash", &workspace).args(unpack));
    assert_eq!(unpacked, fs::read_to_string(workspace.join(file)).unwrap());
    assert_eq!(check(&[as_json(&sent)]).trim(), "code-scanning/upload-sarif");
}

fn samples(event: &str) -> Vec<Value> {
    let index = "@octokit/webhooks-examples/api.github.com/index.json";
    let index = fs::read(Path::new(&required("LIVE_NODE_MODULES")).join(index)).unwrap();
    let events: Vec<Value> = serde_json::from_slice(&index).unwrap();
    let found = events.into_iter().find(|it| it["name"] == event).unwrap();
    let samples = found["examples"].as_array().unwrap().clone();
    assert!(!samples.is_empty());
    samples
}

/// Gives the fake's pull request the names that a payload uses, and gives its head's id.
fn stage(github: &GitHub, payload: &Value, number: u64, head: &Value) -> String {
    let real = github.repo.rev("change-1");
    let head = head.as_str().unwrap_or(&real).to_owned();
    github.with(|state| {
        let mut pull = state.pulls.pop_first().unwrap().1;
        pull.head = head.clone();
        if let Some(fork) = payload["workflow_run"]["head_repository"]["full_name"].as_str() {
            state.fork = fork.to_owned();
        }
        pull.branch = payload["workflow_run"]["head_branch"].as_str().unwrap_or("any").to_owned();
        state.pulls.insert(number, pull);
        state.name = payload["repository"]["full_name"].as_str().unwrap().to_owned();
        state.aliases.insert(head.clone(), real.clone());
        state.comments.clear();
    });
    head
}

#[test]
fn every_sample_payload_that_names_a_change_is_reviewed_at_its_head() {
    let (github, _) = leaking();
    let events = [
        ("pull_request", "pull_request", "/pull_request/head/sha"),
        ("pull_request_target", "pull_request", "/pull_request/head/sha"),
        ("merge_group", "merge_group", "/merge_group/head_sha"),
        ("workflow_run", "workflow_run", "/workflow_run/head_sha"),
        ("workflow_dispatch", "workflow_dispatch", "/none"),
    ];

    for (event, kind, head) in events {
        for payload in samples(kind) {
            // The queue's sample branch names this number.
            let number = payload["pull_request"]["number"].as_u64().unwrap_or(104);
            let head =
                stage(&github, &payload, number, payload.pointer(head).unwrap_or(&Value::Null));
            if let Some(parent) = payload["merge_group"]["base_sha"].as_str() {
                github.with(|state| state.aliases.insert(parent.into(), "main".into()));
            }
            let mut job = github.on(event, payload);
            if event == "workflow_dispatch" {
                job.run().exits(2).logs("names no change");
                job = job.input("pull-request", "104");
            }
            assert_eq!(job.run().exits(1).outputs["head-sha"], head, "{event}");
        }
    }
}

#[test]
fn every_sample_comment_is_passed_over_and_obeyed_once_it_holds_a_command() {
    let (github, _) = leaking();
    let line =
        Place::Line { path: "run.sh".into(), line: 1, side: "RIGHT".into(), commit: "0".into() };

    for (event, place) in
        [("issue_comment", Place::Conversation), ("pull_request_review_comment", line)]
    {
        for mut payload in samples(event) {
            let number =
                payload["issue"]["number"].as_u64().or(payload["pull_request"]["number"].as_u64());
            let number = number.unwrap();
            let head = stage(&github, &payload, number, &Value::Null);
            github.on_pull_request_target(number).run().exits(1);
            let run =
                |payload: &Value| github.on(event, payload.clone()).workflow("commands").run();
            assert_eq!(run(&payload).exits(0).outputs["outcome"], "skipped");

            let command = format!("/quorum accept {head} it was read");
            github.with(|state| {
                state.add_comment(number, MAINTAINER, &command, place.clone());
                state.comments.last_mut().unwrap().id = payload["comment"]["id"].as_u64().unwrap();
            });
            payload["comment"]["body"] = command.into();
            if event == "issue_comment" {
                payload["issue"]["pull_request"] = json!({});
            }
            let obeyed = run(&payload).exits(0).log.contains("runs again");
            assert_eq!(obeyed, payload["action"] == "created");
        }
    }
}
