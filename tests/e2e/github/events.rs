//! Every trigger, the commit status, runs without secrets, and a laptop.

use serde_json::json;

use super::*;
use crate::support::github::state::{Access, HeadRepository, MAINTAINER};
use crate::support::run::quorum;

#[test]
fn forks_deleted_forks_branches_and_drafts_are_all_reviewed() {
    let (github, number) = flawed_pull();
    let model = FakeModel::finding(FLAW);

    for head in [HeadRepository::Same, HeadRepository::Fork, HeadRepository::DeletedFork] {
        github.with(|state| {
            state.comments.clear();
            (state.pull(number).head_repository, state.pull(number).draft) = (head, true);
        });
        github.on_pull_request(number).envs(model.inputs()).run().exits(1);
        github.on_workflow_run(number).envs(model.inputs()).run().exits(1);
    }
}

#[test]
fn a_workflow_run_posts_pending_and_then_the_result_on_the_reviewed_commit() {
    let (github, number) = flawed_pull();
    github.grant("statuses", Access::Write);
    let model = FakeModel::finding(FLAW);
    let job =
        || github.on_workflow_run(number).envs(model.inputs()).input("status", "quorum/review");

    job().run().exits(1);
    job().input("advisory", "true").run().exits(0);
    job().input("context-tokens", "").run().exits(2);

    let states = ["pending", "failure", "pending", "success", "pending", "error"];
    assert_eq!(github.statuses(&github.head(number)), states);
    let statuses = github.with(|state| state.statuses.clone());
    assert!(statuses.iter().all(|status| status.context == "quorum/review"));
    assert_eq!(statuses[3].description, "Advisory: Blocked by 1 finding");
}

#[test]
fn a_status_that_cannot_be_posted_fails_before_a_model_is_paid() {
    let (github, number) = clean_pull();
    let model = FakeModel::quiet();

    reviewing(&github, number, &model).input("status", "q").run().exits(3).logs("statuses: write");

    assert!(model.requests().is_empty());
}

#[test]
fn no_silent_gap_an_event_that_names_no_change_is_an_error() {
    let (github, number) = clean_pull();
    let replaced = github.on_workflow_run(number);
    github.push(number, |repo| repo);

    replaced.run().exits(2).logs("names no change");
    for event in ["push", "schedule", "workflow_dispatch"] {
        github.on(event, json!({})).run().exits(2).logs("names no change");
    }
    github.on("pull_request", json!({ "pull_request": { "number": number } })).run().exits(2);
    github
        .on("workflow_dispatch", json!({}))
        .input("pull-request", "99")
        .run()
        .exits(2)
        .logs("#99");
}

#[test]
fn a_dispatch_reviews_the_present_head_of_the_pull_request_that_it_names() {
    let (github, number) = flawed_pull();
    let job =
        github.on("workflow_dispatch", json!({})).input("pull-request", &format!(" #{number}"));

    let model = FakeModel::finding(FLAW);

    assert_eq!(job.envs(model.inputs()).run().exits(1).outputs["head-sha"], github.head(number));
}

#[test]
fn a_merge_queue_runs_the_rules_alone_with_the_pull_requests_dismissals() {
    let github = GitHub::new(&[]);
    github.grant("statuses", Access::Write);
    let number = github.open(|repo| repo.write("settings.py", leaked_token()));
    let line = offered(&github.on_pull_request_target(number).run().exits(1).summary, "dismiss");
    github.repo.switch("main").write("other.txt", "merged since\n").commit("Move on");
    let model = FakeModel::quiet();
    let (job, head) = github.on_merge_group(number);
    let job = job.envs(model.inputs()).input("api-key", "").input("status", "quorum");
    let posted: Vec<_> = github.posted(number).into_iter().map(|one| one.text.body).collect();

    job.run().exits(1);
    github.say(number, MAINTAINER, &line);
    let (step, result) = with_result(job);

    assert_eq!(step.exits(0).summarises("queue").outputs["head-sha"], head);
    assert_eq!(result["coverage"].as_array().unwrap().len(), 1);
    assert_eq!(github.statuses(&head), ["pending", "failure", "pending", "success"]);
    assert!(model.requests().is_empty());
    assert!(github.posted(number).iter().map(|one| &one.text.body).eq(&posted));
}

/// A clean pull request whose config takes the model's key from a variable that is not set.
fn keyless(model: &FakeModel) -> (GitHub, u64) {
    let config = format!(
        "version: 1\nproviders:\n  main: {}\nroles: {{ research: main, voter: main }}\n",
        model.yaml("")
    );
    let github = GitHub::new(&[(".github/quorum.yml", &config)]);
    let number = github.open(|repo| repo.write("src/totals.py", "TOTAL = 1\n"));
    (github, number)
}

#[test]
fn no_silent_gap_a_fork_without_secrets_fails_and_is_told_which_set_up_to_use() {
    let model = FakeModel::quiet();
    let ((github, number), (plain, other)) = (keyless(&model), clean_pull());

    let refused = github.on_pull_request(number).run().exits(2);
    // A server of one's own may need no key, so only its answer tells.
    let failed =
        plain.on_pull_request(other).envs(model.inputs()).input("api-key", "").run().exits(3);

    for step in [refused, failed] {
        step.logs("pull_request_target").logs("missing-key: rules-only");
    }
}

#[test]
fn missing_key_lets_a_fork_or_dependabot_go_on_with_the_rules_and_says_so() {
    let model = FakeModel::quiet();
    let (github, number) = keyless(&model);
    let job = || github.on_pull_request(number).input("missing-key", "rules-only");

    let (step, result) = with_result(job());
    step.exits(0).summarises("no secrets");
    assert_eq!(result["meta"]["mode"], "rules-only");

    github.with(|state| state.pull(number).head_repository = HeadRepository::Same);
    job().env("GITHUB_ACTOR", "dependabot[bot]").run().exits(0).summarises("no secrets");
    assert!(model.requests().is_empty());
}

#[test]
fn no_silent_gap_missing_key_does_not_excuse_a_run_that_should_have_had_secrets() {
    let model = FakeModel::quiet();
    let (github, number) = keyless(&model);

    github.on_pull_request_target(number).input("missing-key", "rules-only").run().exits(2);
}

#[test]
fn an_enterprise_server_is_reached_below_its_own_paths() {
    let (github, number) = clean_pull();
    github.become_enterprise_server();

    github.on_pull_request_target(number).run().exits(0);
    github.on_pull_request_target(number).env("GITHUB_GRAPHQL_URL", "").run().exits(0);

    assert_eq!(github.conversation(number).len(), 1);
}

#[test]
fn hands_off_a_laptop_reviews_and_posts_nothing() {
    let (github, number) = flawed_pull();
    let model = FakeModel::finding(FLAW);
    reviewing(&github, number, &model).run().exits(1);
    github.reset();
    github.with(|state| state.viewer = MAINTAINER.into());
    let laptop = quorum().env("GITHUB_API_URL", github.api_url()).envs(model.env());
    let pull = format!("acme/shop#{number}");

    laptop.clone().args(["github", "--pr", &pull]).run().exits(2).logs("GH_TOKEN");
    let laptop = laptop.env("GH_TOKEN", github.token());
    laptop.clone().args(["github", "--pr", "shop#1"]).run().exits(2).logs("OWNER/REPO#N");
    let ran = laptop.args(["github", "--pr", &pull]).run().exits(1);

    assert_eq!(ran.json()["kept"][0]["file"], ACCOUNTS);
    assert!(!ran.stderr.contains("::error"));
    assert!(!github.requests().iter().any(|request| request.is_write()));
}

#[test]
fn a_merged_pull_request_is_reviewed_as_it_was() {
    let github = GitHub::new(&[]);
    let number = github.open(|repo| repo.write("settings.py", leaked_token()));
    github.repo.switch("main").git(&["merge", "--quiet", &github.head(number)]);
    github.with(|state| state.pull(number).open = false);

    github.on_pull_request_target(number).run().exits(1);
}

#[test]
fn a_merge_queue_takes_an_accept_of_the_pull_requests_head() {
    let github = GitHub::new(&[]);
    let number = github
        .open(|repo| (0..20).fold(repo, |repo, n| repo.write(&format!("{n}.txt"), "A word.\n")));
    github.with(|state| state.tree_limit = 10);
    let (job, _) = github.on_merge_group(number);
    job.run().exits(4);

    github.say(number, MAINTAINER, &format!("/quorum accept {} I read it", github.head(number)));

    job.run().exits(0).summarises("I read it");
}
