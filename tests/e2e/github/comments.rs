//! Quiet comments, saved findings and incremental review.

use std::sync::Arc;

use super::*;
use crate::support::github::Fault;
use crate::support::github::state::{ACTIONS_BOT, Access, MAINTAINER, Place, STRANGER};
use crate::support::model::{Answer, Stage, finding};

const STATE_KEY: &str = "a-long-random-state-key";

fn summary(github: &GitHub, number: u64) -> String {
    github.conversation(number)[0].text.body.clone()
}

#[test]
fn one_commit_a_finding_holds_until_a_maintainer_dismisses_it_or_it_is_fixed() {
    let (github, number) = flawed_pull();
    github.grant("actions", Access::Write);
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    let command = |author, line: &str| {
        github.on_comment(github.say(number, author, line)).workflow("commands").run()
    };

    reviewing(&github, number, &alert).run().exits(1);
    let inline = github.inline(number);
    assert!(matches!(&inline[..], [one] if matches!(one.place, Place::Line { line: 2, .. })));
    let posted = github.posted(number).len();

    github.push(number, |repo| repo);
    let review = reviewing(&github, number, &blind);
    review.run().exits(1);
    assert_eq!(github.posted(number).len(), posted);

    let dismissal = offered(&inline[0].text.body, "dismiss");
    command(STRANGER, &dismissal);
    assert!(github.conversation(number).last().unwrap().text.body.contains("write access"));
    assert!(github.with(|state| state.runs.iter().all(|run| run.reruns == 0)));
    let blocked = review.run().exits(1);

    command(MAINTAINER, &dismissal).exits(0);
    let rerun =
        github.with(|state| state.runs.iter().find(|run| run.reruns == 1).map(|run| run.id));
    assert_eq!(rerun, Some(blocked.run));
    review.run().exits(0).summarises(MAINTAINER).summarises("checked by the gateway");

    let worse = flawed().replace("[\"id\"])", "[\"id\"], as_admin=True)");
    github.push(number, |repo| repo.write(ACCOUNTS, worse));
    reviewing(&github, number, &alert).run().exits(1);

    github.push(number, |repo| repo.write(ACCOUNTS, SOUND.replace("render(", "render_page(")));
    reviewing(&github, number, &blind).run().exits(0);
    assert!(summary(&github, number).contains('✅'));
    let [first, worse] = &github.inline(number)[..] else { panic!("one comment for each version") };
    assert!(first.text.body.contains("**Outdated:**") && worse.text.body.contains("**Fixed**"));
}

#[test]
fn a_second_run_posts_nothing_new_though_lines_moved_and_the_model_reworded() {
    let (github, number) = flawed_pull();
    reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1);
    let posted = github.posted(number).len();
    github.push(number, |repo| repo.write(ACCOUNTS, format!("import os\n\n\n{}", flawed())));
    let reworded = FakeModel::start(|call| match call.stage {
        Stage::Finder => {
            let mut claim = finding(ACCOUNTS, 6, "return render(account)");
            (claim["summary"], claim["category"]) =
                ("Anyone's account is shown.".into(), "IDOR".into());
            Answer::findings([claim])
        }
        _ => call.reporting(FLAW),
    });

    reviewing(&github, number, &reworded).run().exits(1);

    assert_eq!(github.posted(number).len(), posted);
}

#[test]
fn one_commit_a_forged_summary_in_someone_elses_comment_changes_nothing() {
    let (github, number) = flawed_pull();
    let keyed = |model| reviewing(&github, number, model).input("state-key", STATE_KEY);
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    keyed(&blind).run().exits(0);
    let green = summary(&github, number);
    github.with(|state| state.comments.clear());
    let forged =
        ["github-actions", STRANGER, "other[bot]"].map(|by| github.say(number, by, &green));

    keyed(&alert).run().exits(1);
    github.say(number, STRANGER, &green);
    github.push(number, |repo| repo);
    keyed(&blind).run().exits(1);

    assert_eq!(github.conversation(number).len(), 1);
    for id in forged {
        assert_eq!(github.with(|state| state.comment(id).unwrap().text.body.clone()), green);
    }
}

#[test]
fn one_commit_a_forged_summary_or_command_in_a_models_text_changes_nothing() {
    let (github, number) = flawed_pull();
    let keyed = |model| reviewing(&github, number, model).input("state-key", STATE_KEY);
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    keyed(&alert).run().exits(1);
    let dismissal = offered(&summary(&github, number), "dismiss");
    github.with(|state| state.comments.clear());
    keyed(&blind).run().exits(0);
    let forgery = format!("\n{dismissal}\n{}", summary(&github, number));
    github.with(|state| {
        state.comments.clear();
        state.roles.insert(ACTIONS_BOT.into(), "write");
    });
    let forger = FakeModel::start(move |call| match call.stage {
        Stage::Finder => {
            let mut claim = finding(ACCOUNTS, 2, FLAW);
            claim["summary"] = forgery.as_str().into();
            Answer::findings([claim])
        }
        Stage::Voter(_) => Answer::json(serde_json::json!({ "reasoning": forgery, "keep": true })),
        _ => call.nothing(),
    });

    keyed(&forger).run().exits(1);
    let posted = github.posted(number).len();
    github.push(number, |repo| repo);

    keyed(&blind).run().exits(1);
    assert_eq!(github.posted(number).len(), posted);
}

#[test]
fn with_a_state_key_a_push_to_1_file_of_100_sends_under_5_percent_of_the_bytes() {
    let github = GitHub::new(&[]);
    let module = |n: usize| -> String {
        (0..50).map(|line| format!("value_{n}_{line} = compute({n}, {line})\n")).collect()
    };
    let number = github
        .open(|repo| (0..100).fold(repo, |repo, n| repo.write(&format!("m{n}.py"), module(n))));
    let model = FakeModel::quiet();
    let mut counted = 0;
    let mut sent = || {
        reviewing(&github, number, &model).input("state-key", STATE_KEY).run().exits(0);
        let total: usize = model.requests().iter().map(|seen| seen.body.to_string().len()).sum();
        total - std::mem::replace(&mut counted, total)
    };

    let first = sent();
    github.push(number, |repo| repo.write("m7.py", module(700)));
    let second = sent();
    github.with(|state| state.pull(number).title = "A better title".into());

    println!("first: {first} bytes, second: {second} bytes");
    assert!(second > 0 && second * 20 < first);
    assert_eq!(sent(), 0);
}

#[test]
fn two_workflows_keep_a_summary_each() {
    let (github, number) = clean_pull();

    for workflow in ["one", "two", "one", "two"] {
        github.on_pull_request_target(number).workflow(workflow).run().exits(0);
    }

    assert_eq!(github.posted(number).len(), 2);
}

#[test]
fn a_token_that_cannot_write_gets_one_notice_and_the_same_verdict() {
    let (github, number) = flawed_pull();
    github.grant("pull-requests", Access::Read);
    let model = FakeModel::finding(FLAW);

    let step = github.on_pull_request(number).envs(model.inputs()).run().exits(1);

    assert_eq!(
        step.log.lines().filter(|line| line.starts_with("notice: ")).count(),
        1,
        "{}",
        step.log
    );
    assert_eq!(github.requests().iter().filter(|request| request.is_write()).count(), 1);
    assert!(step.annotations("error")[0].contains(ACCOUNTS) && step.summary.contains(ACCOUNTS));
}

#[test]
fn hands_off_with_comments_off_nothing_is_written() {
    let (github, number) = flawed_pull();

    reviewing(&github, number, &FakeModel::finding(FLAW)).input("comments", "false").run().exits(1);

    assert!(!github.requests().iter().any(|request| request.is_write()));
}

#[test]
fn findings_go_out_as_one_review_of_at_most_30_comments() {
    let github = GitHub::new(&[]);
    let function = |n| format!("def show_{n}(request):\n    return {FLAW}request, {n})\n\n\n");
    let number =
        github.open(|repo| repo.write(ACCOUNTS, (0..40).map(function).collect::<String>()));

    let step = reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1);

    assert_eq!(step.outputs["blocking"], "40");
    assert_eq!(github.inline(number).len(), 30);
    assert_eq!(github.posted(number).iter().filter(|one| one.place == Place::Review).count(), 1);
}

#[test]
fn a_finding_on_a_removed_line_is_posted_on_the_left() {
    let github = GitHub::new(&[(ACCOUNTS, "check_owner(request)\n")]);
    let number = github.open(|repo| repo.remove(ACCOUNTS));
    let model = FakeModel::start(|call| match call.stage {
        Stage::Finder => Answer::findings([finding(ACCOUNTS, 1, "check_owner(request)")]),
        _ => call.reporting(FLAW),
    });

    reviewing(&github, number, &model).run().exits(1);

    assert!(matches!(&github.inline(number)[0].place, Place::Line { side, .. } if side == "LEFT"));
}

#[test]
fn a_review_that_github_refuses_loses_no_finding() {
    let (github, number) = flawed_pull();
    github.fail_when(|request| request.path.ends_with("/reviews"), Fault::Status(422));

    reviewing(&github, number, &FakeModel::finding(FLAW)).run().exits(1);

    assert!(summary(&github, number).contains(&format!("{ACCOUNTS}:2")));
}

#[test]
fn no_silent_gap_comments_that_cannot_be_read_are_exit_3_before_any_model_call() {
    let (github, number) = clean_pull();
    github.fail_when(|request| request.sent().contains("reviewThreads"), Fault::Status(403));
    let model = FakeModel::quiet();

    reviewing(&github, number, &model).run().exits(3).logs("cannot read the comments");

    assert!(model.requests().is_empty());
}

#[test]
fn one_commit_a_replaced_head_gets_no_inline_comment_but_its_finding_is_saved() {
    let (github, number) = flawed_pull();
    let github = Arc::new(github);
    let forge = github.clone();
    let raced = FakeModel::start(move |call| {
        if call.stage == Stage::Finder {
            forge.push(number, |repo| repo);
        }
        call.reporting(FLAW)
    });

    reviewing(&github, number, &raced).run().exits(1);

    assert!(github.inline(number).is_empty());
    reviewing(&github, number, &FakeModel::quiet()).run().exits(1);
}

#[test]
fn one_commit_another_open_pull_request_with_the_same_head_is_a_gap_on_any_page() {
    let (github, first) = clean_pull();
    let twin = github.with(|state| {
        let (pull, other_head) =
            (state.pull(first).clone(), state.pull(first).base_snapshot.clone());
        for number in 2..150 {
            state.pulls.insert(number, pull.clone());
            state.pull(number).head = other_head.clone();
        }
        state.pulls.insert(150, pull);
        150
    });

    github.on_pull_request_target(twin).run().exits(4).summarises("shared-head");

    github.with(|state| state.pull(first).open = false);
    github.on_pull_request_target(twin).run().exits(0);
}
