//! Comment events: a command is seen to work, and any other comment costs nothing.

use std::sync::Arc;

use super::*;
use crate::support::github::Fault;
use crate::support::github::state::{Access, MAINTAINER, STRANGER, State};
use crate::support::model::Fault as ModelFault;

/// A blocked pull request, and the line that dismisses its finding.
fn blocked() -> (GitHub, u64, String) {
    let (github, number) = flawed_pull();
    github.grant("actions", Access::Write);
    let step = reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1);
    github.reset();
    (github, number, offered(&step.summary, "dismiss"))
}

fn answer(github: &GitHub, comment: u64) -> Job<'_> {
    github.on_comment(comment).workflow("commands")
}

fn rerun_workflows(github: &GitHub) -> Vec<String> {
    let runs = github.with(|state| state.runs.clone());
    runs.into_iter().filter(|run| run.reruns > 0).map(|run| run.workflow).collect()
}

#[test]
fn a_command_is_acknowledged_and_reruns_the_review_and_no_other_workflow() {
    let (github, number, line) = blocked();
    github.on_pull_request(number).workflow("tests").input("comments", "false").run();
    let comment = github.say(number, MAINTAINER, &line);

    let step = answer(&github, comment).run().exits(0);

    assert_eq!(rerun_workflows(&github), ["review"]);
    assert_eq!(github.with(|state| state.comment(comment).unwrap().reactions.clone()), ["+1"]);
    assert_eq!(step.outputs["outcome"], "skipped");
}

#[test]
fn a_reply_to_the_findings_comment_needs_no_id() {
    let (github, number, _) = blocked();
    let reply =
        github.reply(github.inline(number)[0].id, MAINTAINER, "/quorum dismiss it is public");

    answer(&github, reply).run().exits(0);

    assert_eq!(rerun_workflows(&github), ["review"]);
    reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(0).summarises("it is public");
}

#[test]
fn a_command_waits_for_a_review_that_is_still_running() {
    let (github, number, line) = blocked();
    github.with(|state| state.runs[0].succeeded = None);
    let asked = std::sync::atomic::AtomicUsize::new(0);
    let finish = move |state: &mut State| {
        if asked.fetch_add(1, std::sync::atomic::Ordering::SeqCst) == 1 {
            state.runs[0].succeeded = Some(false);
        }
    };
    github.fail_when(|request| request.path.ends_with("/runs"), Fault::Meanwhile(Arc::new(finish)));

    answer(&github, github.say(number, MAINTAINER, &line)).run().exits(0);

    assert_eq!(rerun_workflows(&github), ["review"]);
}

#[test]
fn a_command_that_cannot_rerun_fails_and_says_what_to_do() {
    let (github, number, line) = blocked();
    github.grant("actions", Access::Read);

    let step = answer(&github, github.say(number, MAINTAINER, &line)).run();

    step.exits(3).logs("actions: write").logs("by hand");
}

#[test]
fn without_a_summary_comment_the_review_workflow_is_named() {
    let github = GitHub::new(&[]);
    github.grant("actions", Access::Write);
    let number = github.open(|repo| repo.write("settings.py", leaked_token()));
    let review = github.on_pull_request(number).input("comments", "false");
    let comment = github.say(number, MAINTAINER, &offered(&review.run().summary, "dismiss"));

    answer(&github, comment).run().exits(3).logs("review-workflow");
    answer(&github, comment).input("review-workflow", "review.yml").run().exits(0);

    assert_eq!(rerun_workflows(&github), ["review"]);
    review.run().exits(0);
}

#[test]
fn triage_a_bot_a_deleted_account_and_a_quotation_give_no_command() {
    let (github, number, line) = blocked();
    github.with(|state| {
        state.roles.extend([("helper".into(), "triage"), ("robot".into(), "write")]);
    });

    for (author, body) in [
        ("helper", line.clone()),
        ("robot[bot]", line.clone()),
        ("ghost", line.clone()),
        (MAINTAINER, format!("> {line}\n\nNo.")),
    ] {
        answer(&github, github.say(number, author, &body)).run().exits(0);
    }

    assert!(rerun_workflows(&github).is_empty());
    reviewing(&github, number, &FakeModel::quiet()).run().exits(1);
}

#[test]
fn any_other_comment_costs_no_request_and_no_model_call() {
    let (github, number) = clean_pull();
    let issue = github.file_issue(STRANGER, "Totals", "Add a total.");
    let model = FakeModel::quiet();

    for (on, body) in [(number, "Thanks!"), (issue, "/quorum accept 1234567 fine")] {
        let job = github.on_comment(github.say(on, MAINTAINER, body)).envs(model.inputs());
        assert_eq!(job.input("status", "quorum").run().exits(0).outputs["outcome"], "skipped");
    }

    assert!(github.requests().is_empty() && model.requests().is_empty());
}

#[test]
fn no_silent_gap_a_reply_cannot_turn_the_reviews_own_job_green() {
    let (github, number, _) = blocked();
    let finding = github.inline(number)[0].id;

    for body in ["Thanks!", "/quorum dismiss it is fine"] {
        let job = github.on_comment(github.reply(finding, STRANGER, body));
        job.run().exits(2).logs("a workflow of its own");
    }
}

#[test]
fn with_a_status_accept_posts_it_anew_and_lifts_an_outage_of_that_commit_only() {
    let (github, number) = clean_pull();
    github.grant("statuses", Access::Write);
    let model = FakeModel::start(|_| ModelFault::Unavailable.into());
    let run = |job: Job| job.envs(model.inputs()).input("status", "quorum/review").run();
    let head = github.head(number);
    let line = offered(&run(github.on_workflow_run(number)).exits(3).summary, "accept");

    run(github.on_comment(github.say(number, STRANGER, &line))).exits(0);
    assert_eq!(github.statuses(&head), ["pending", "error"]);
    run(github.on_comment(github.say(number, MAINTAINER, &line))).exits(0).summarises(MAINTAINER);
    assert_eq!(github.statuses(&head), ["pending", "error", "pending", "success"]);

    github.push(number, |repo| repo);
    run(github.on_workflow_run(number)).exits(3);
}

#[test]
fn one_commit_a_command_in_another_workflow_posts_no_status_without_the_saved_findings() {
    let (github, number, _) = blocked();
    github.grant("statuses", Access::Write);
    let head = github.head(number);
    let comment = github.say(number, MAINTAINER, &format!("/quorum accept {head} fine"));

    let job = answer(&github, comment).envs(FakeModel::quiet().inputs()).input("status", "quorum");

    job.run().exits(0);
    assert_eq!(rerun_workflows(&github), ["review"]);
    assert!(github.statuses(&head).is_empty());
}

#[test]
fn who_what_and_why_stand_in_the_summaries_the_result_and_the_audit_record() {
    let (github, number, line) = blocked();
    let head = github.head(number);
    github.say(number, MAINTAINER, &format!("{line}\n/quorum accept {head} the model is down"));
    let model = FakeModel::start(|_| ModelFault::Unavailable.into());
    let job = reviewing(&github, number, &model).input("result-file", "result.json");
    let job = job.input("audit-path", "audit.jsonl");

    let step = job.run().exits(0);

    let read = |name| std::fs::read_to_string(job.folder().join("workspace").join(name)).unwrap();
    let comment = github.conversation(number).remove(0).text.body;
    let shown = step.summary.split("The result as JSON").next().unwrap().to_owned();
    for text in [comment, shown, read("result.json"), read("audit.jsonl")] {
        for words in
            [MAINTAINER, ACCOUNTS, "checked by the gateway", &head[..7], "the model is down"]
        {
            assert!(text.contains(words), "{words} is not in {text}");
        }
    }
}

#[test]
fn with_a_state_key_the_rerun_after_a_dismissal_calls_no_model() {
    let (github, number) = flawed_pull();
    let model = FakeModel::finding(FLAW);
    let job = reviewing(&github, number, &model).input("state-key", "a-long-random-state-key");
    github.say(number, MAINTAINER, &offered(&job.run().exits(1).summary, "dismiss"));
    let calls = model.requests().len();

    job.run().exits(0);

    assert_eq!(model.requests().len(), calls);
}

#[test]
fn a_dismissal_ends_when_its_writer_loses_access_or_that_cannot_be_checked() {
    let (github, number, line) = blocked();
    github.say(number, MAINTAINER, &line);
    let model = FakeModel::quiet();
    let job = reviewing(&github, number, &model);
    job.run().exits(0);

    github.fail_when(|request| request.path.ends_with("/permission"), Fault::Status(403));
    job.run().exits(1).summarises("could not be checked");
    github.reset();
    github.with(|state| state.roles.clear());
    job.run().exits(1).summarises("write access");
}

#[test]
fn through_the_commands_workflow_help_is_answered_and_a_dispute_or_a_review_reruns() {
    let (github, number, line) = blocked();
    let reruns = || github.with(|state| state.runs.iter().filter(|run| run.reruns > 0).count());

    for _ in 0..2 {
        answer(&github, github.say(number, "reader", "/quorum help")).run().exits(0);
    }
    assert_eq!((github.conversation(number).len(), reruns()), (2, 0));

    answer(&github, github.say(number, STRANGER, &line.replace("dismiss", "dispute")))
        .run()
        .exits(0);
    assert_eq!(reruns(), 1);
    reviewing(&github, number, &FakeModel::quiet()).run().exits(1).summarises("The value is fixed");
    answer(&github, github.say(number, MAINTAINER, "/quorum review")).run().exits(0);
    assert_eq!(reruns(), 2);
}
