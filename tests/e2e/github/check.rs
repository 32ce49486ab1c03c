//! A comment's job in the reviewing workflow replaces the review's check, so it must end as a
//! review would. In the workflow for commands it stays idle.

use super::*;
use crate::support::github::state::{Access, MAINTAINER, Place};

const REVIEW: &str = ".github/workflows/review.yml";
const COMMANDS: &str = ".github/workflows/commands.yml";
const ON_TARGET: &str = "on: [pull_request_target, pull_request_review_comment]\n\
    jobs: { quorum: { steps: [{ with: { api-key: '${{ secrets.KEY }}' } }] } }\n";

/// A job for each way in which a passer-by can start a check.
fn comment_jobs(github: &GitHub, number: u64) -> Vec<Job<'_>> {
    let commit = github.head(number);
    let line = Place::Line { path: ACCOUNTS.into(), line: 1, side: "RIGHT".into(), commit };
    let on_a_line = |body: &str| {
        let id = github.with(|state| state.add_comment(number, "passer-by", body, line.clone()));
        github.on_comment(id)
    };
    let accept = format!("/quorum accept {} fine", github.head(number));
    vec![on_a_line("Thanks!"), on_a_line(&accept), github.on_review(number, "passer-by", "Nice.")]
}

fn with_file(path: &str, workflow: &str, content: &str) -> (GitHub, u64) {
    let github = GitHub::new(&[(ACCOUNTS, SOUND), (path, workflow)]);
    let number = github.open(|repo| repo.write(ACCOUNTS, content));
    (github, number)
}

#[test]
fn no_silent_gap_a_comment_does_not_pass_a_commit_that_has_no_summary() {
    let model = FakeModel::finding(FLAW);
    for (input, value) in [("comments", "true"), ("comments", "false"), ("status", "quorum")] {
        let (github, number) = flawed_pull();
        github.grant("statuses", Access::Write);
        for job in comment_jobs(&github, number) {
            github.with(|state| state.comments.retain(|it| it.text.author == "passer-by"));

            job.envs(model.inputs()).input(input, value).run().exits(1);
        }
    }
}

#[test]
fn no_silent_gap_a_comment_does_not_pass_a_workflow_that_runs_the_rules_alone() {
    let github = GitHub::new(&[]);
    let number = github.open(|repo| repo.write(ACCOUNTS, leaked_token()));

    for job in comment_jobs(&github, number) {
        job.input("comments", "false").run().exits(1);
    }
}

#[test]
fn no_silent_gap_the_workflows_file_outweighs_another_workflows_summary() {
    for on in
        ["pull_request", "[issues, pull_request]", "{ pull_request_target: { types: [opened] } }"]
    {
        let (github, number) = with_file(REVIEW, &format!("on: {on}\n"), &leaked_token());
        github.grant("actions", Access::Read);
        github.on_pull_request(number).workflow("other").run().exits(1);

        comment_jobs(&github, number).remove(0).run().exits(1);
    }
}

#[test]
fn no_silent_gap_a_comment_on_a_closed_pull_request_does_not_pass_its_commit() {
    let (github, number) = flawed_pull();
    github.with(|state| state.pull(number).open = false);
    let model = FakeModel::finding(FLAW);

    for job in comment_jobs(&github, number) {
        job.envs(model.inputs()).run().exits(1);
    }
}

#[test]
fn a_passer_bys_comment_leaves_an_honest_pull_request_green() {
    let (github, number) = clean_pull();
    let model = FakeModel::quiet();
    reviewing(&github, number, &model).run().exits(0);

    for job in comment_jobs(&github, number) {
        assert_eq!(job.envs(model.inputs()).run().exits(0).outputs["outcome"], "pass");
    }
}

#[test]
fn a_run_without_secrets_repeats_the_verdict_of_the_review_and_calls_no_model() {
    for (content, code) in [(SOUND.replace("render", "draw"), 0), (flawed(), 2)] {
        let (github, number) = with_file(REVIEW, ON_TARGET, &content);
        github.grant("actions", Access::Read);
        let model = FakeModel::finding(FLAW);
        reviewing(&github, number, &model).input("comments", "false").run();
        let calls = model.requests().len();

        for job in comment_jobs(&github, number) {
            job.envs(model.inputs()).input("api-key", "").run().exits(code);
        }

        assert_eq!(model.requests().len(), calls);
    }
}

#[test]
fn no_silent_gap_a_forks_comment_does_not_replace_the_models_review_with_the_rules() {
    let model = FakeModel::finding(FLAW);
    for (github, number) in [flawed_pull(), with_file(REVIEW, ON_TARGET, &flawed())] {
        for job in comment_jobs(&github, number) {
            let job = job.envs(model.inputs()).input("api-key", "");

            job.input("missing-key", "rules-only").run().exits(2).logs("a workflow of its own");
        }
    }
}

#[test]
fn a_command_in_the_reviewing_workflow_takes_effect_and_outlasts_the_next_comment() {
    let (github, number) = flawed_pull();
    github.grant("actions", Access::Read);
    let model = FakeModel::finding(FLAW);
    reviewing(&github, number, &model).run().exits(1);
    let finding = github.inline(number)[0].id;

    for (author, body) in [(MAINTAINER, "/quorum dismiss it is public"), ("passer-by", "Thanks!")] {
        let job = github.on_comment(github.reply(finding, author, body)).envs(model.inputs());

        job.run().exits(0).summarises("it is public");
    }
}

#[test]
fn no_silent_gap_a_comment_does_not_bring_back_a_pass_that_a_full_review_overturned() {
    let (github, number) = flawed_pull();
    github.grant("actions", Access::Read);
    reviewing(&github, number, &FakeModel::quiet()).run().exits(0);
    let commit = github.head(number);
    let line = Place::Line { path: ACCOUNTS.into(), line: 1, side: "RIGHT".into(), commit };
    let model = FakeModel::finding(FLAW);

    for (author, body) in [(MAINTAINER, "/quorum review"), ("passer-by", "Thanks!")] {
        let id = github.with(|state| state.add_comment(number, author, body, line.clone()));

        github.on_comment(id).envs(model.inputs()).run().exits(1);
    }
}

#[test]
fn the_workflow_for_commands_passes_without_a_review_before_any_summary_exists() {
    let workflow = include_str!("../../../entrypoint/command/init/commands.yml");
    let (github, number) = with_file(COMMANDS, workflow, &leaked_token());

    for job in comment_jobs(&github, number) {
        assert_eq!(job.workflow("commands").run().exits(0).outputs["outcome"], "skipped");
    }
}

#[test]
fn no_silent_gap_a_job_for_commands_posts_no_status_of_its_own() {
    let (github, number) = flawed_pull();
    github.grant("actions", Access::Write);
    github.grant("statuses", Access::Write);
    let (model, head) = (FakeModel::finding(FLAW), github.head(number));
    reviewing(&github, number, &model).input("comments", "false").run().exits(1);
    let comment = github.say(number, MAINTAINER, &format!("/quorum accept {head} fine"));

    let job = github.on_comment(comment).workflow("commands").input("status", "quorum");
    job.input("review-workflow", "review.yml").run().exits(0);

    assert!(github.statuses(&head).is_empty());
}
