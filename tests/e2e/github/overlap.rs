//! Two runs post a status on one commit at the same time.

use std::sync::Arc;

use super::*;
use crate::support::github::Fault;
use crate::support::github::state::{Access, State, Status};
use crate::support::model::Stage;

const CONTEXT: &str = "quorum/review";

fn job<'a>(github: &'a GitHub, number: u64, model: &FakeModel) -> Job<'a> {
    github.grant("statuses", Access::Write);
    github.on_workflow_run(number).envs(model.inputs()).input("status", CONTEXT)
}

/// Other runs post these statuses, each a context and a state.
fn posting(commit: String, statuses: Vec<(&'static str, &'static str)>) -> Fault {
    Fault::Meanwhile(Arc::new(move |state: &mut State| {
        state.statuses.extend(statuses.iter().map(|(context, state)| Status {
            commit: commit.clone(),
            context: (*context).into(),
            state: (*state).into(),
            description: "Blocked by 1 finding".into(),
        }));
    }))
}

#[test]
fn one_commit_a_blocking_run_that_ends_during_a_passing_one_has_the_last_word() {
    for comments in ["true", "false"] {
        let (github, number) = flawed_pull();
        let github = Arc::new(github);
        let (forge, alert) = (github.clone(), FakeModel::finding(FLAW));
        let inputs = alert.inputs();
        let blind = FakeModel::start(move |call| {
            if call.stage == Stage::Finder {
                let other = forge.on_workflow_run(number).envs(inputs.clone());
                other.input("status", CONTEXT).input("comments", comments).run().exits(1);
            }
            call.nothing()
        });

        let step = job(&github, number, &blind).input("comments", comments).run();

        assert_ne!(step.code, Some(0), "{}", step.log);
        assert_eq!(
            github.statuses(&github.head(number)),
            ["pending", "pending", "failure", "failure"]
        );
    }
}

#[test]
fn one_commit_a_failure_that_arrives_at_any_call_before_the_pass_is_written_stands() {
    let (github, number) = clean_pull();
    let (model, head) = (FakeModel::quiet(), github.head(number));
    let job = job(&github, number, &model);
    job.run().exits(0);
    let requests = github.requests();
    let posts = |state| requests.iter().position(|it| it.body["state"] == state).unwrap();
    // Other checks push the failure off the first page.
    let mut statuses = vec![(CONTEXT, "failure")];
    statuses.extend([("build", "success"); 120]);

    for at in posts("pending") + 1..=posts("success") {
        github.reset();
        github.with(|state| (state.comments, state.statuses) = Default::default());
        github.fail_at(at, posting(head.clone(), statuses.clone()));

        let step = job.run().exits(3).logs("another run failed this commit");

        assert_eq!(step.outputs["outcome"], "error");
        assert_eq!(github.statuses(&head).last().unwrap(), "failure");
    }
}

#[test]
fn another_runs_pass_or_outage_and_another_checks_failure_leave_a_pass_alone() {
    let (github, number) = clean_pull();
    let (model, head) = (FakeModel::quiet(), github.head(number));
    let others = vec![(CONTEXT, "error"), (CONTEXT, "success"), ("build", "failure")];
    github.fail_when(|request| request.body["state"] == "success", posting(head.clone(), others));

    job(&github, number, &model).run().exits(0);

    assert_eq!(github.statuses(&head).last().unwrap(), "success");
}

#[test]
fn no_silent_gap_a_pass_is_not_posted_while_the_statuses_cannot_be_read() {
    let (github, number) = clean_pull();
    github.fail_when(|request| request.path.ends_with("/statuses"), Fault::Status(403));

    job(&github, number, &FakeModel::quiet()).run().exits(3);

    assert_eq!(github.statuses(&github.head(number)), ["pending", "error"]);
}
