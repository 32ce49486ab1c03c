//! Threads on lines, suggestions, saved state, and who may give a command.

use std::sync::Arc;

use serde_json::json;

use super::*;
use crate::support::forge::Exchange;
use crate::support::gitlab::state::{BOT, DEVELOPER, On, STRANGER, State};
use crate::support::model::{Answer, Stage, finding};

#[test]
fn a_thread_stands_on_an_added_an_unchanged_and_a_removed_line() {
    let lines: String = (1..=20).map(|n| format!("step_{n}()\n")).collect();
    let gitlab = GitLab::new(&[("old.py", &lines), ("gone.py", "check_access()\n")]);
    let edited = format!("start()\n{}", lines.replace("step_15()", "skip()"));
    let iid = gitlab.open(|repo| repo.remove("old.py").remove("gone.py").write("new.py", edited));
    let model = FakeModel::start(|call| match call.stage {
        Stage::Finder => Answer::findings([
            finding("gone.py", 1, "check_access()"),
            finding("new.py", 1, "start()"),
            finding("new.py", 18, "step_17()"),
        ]),
        _ => call.reporting(FLAW),
    });

    gitlab.job(iid).envs(model.env()).run().exits(1);

    let positions = gitlab.inline(iid).into_iter().filter_map(|note| note.position);
    let fields = ["old_path", "new_path", "old_line", "new_line"];
    let mut places: Vec<_> = positions.map(|at| json!(fields.map(|key| &at[key]))).collect();
    places.sort_by_key(Value::to_string);
    let expected = json!([
        ["gone.py", "gone.py", 1, null],
        ["old.py", "new.py", 17, 18],
        ["old.py", "new.py", null, 1],
    ]);
    assert_eq!(json!(places), expected);
}

#[test]
fn a_suggestion_applied_as_gitlab_applies_it_fixes_its_finding() {
    let path = ".github/workflows/ci.yml";
    let workflow = "on: issues\npermissions: {}\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n      \
        - run: |\n          echo ${{ github.event.issue.title }}\n          date\n";
    let gitlab = GitLab::new(&[]);
    let iid = gitlab.open(|repo| repo.write(path, workflow));
    gitlab.job(iid).run();

    let note = gitlab.inline(iid).remove(0);
    let (above, rest) =
        note.body.split_once("```suggestion:-").unwrap().1.split_once("+0\n").unwrap();
    let last = note.position.unwrap()["new_line"].as_u64().unwrap() as usize;
    let mut lines: Vec<_> = workflow.lines().collect();
    let first = last - 1 - above.parse::<usize>().unwrap();
    lines.splice(first..last, rest.split_once("\n```").unwrap().0.lines());
    let fixed = lines.join("\n") + "\n";
    assert!(first + 1 < last && fixed.contains("date\n        env:"), "{fixed}");
    gitlab.push(iid, |repo| repo.write(path, fixed));

    let result = gitlab.job(iid).run().exits(0).json();
    assert_eq!(result["kept"], json!([]));
    // A Reporter's token can mark the finding, and cannot resolve its thread.
    let note = gitlab.inline(iid).remove(0);
    assert!(note.body.contains("Fixed") && !note.resolved);
    assert!(notices(&result).contains("takes the Developer role"));
}

#[test]
fn with_a_state_key_an_unchanged_file_is_carried_with_its_finding() {
    let (gitlab, iid) = flawed_request();
    let model = FakeModel::finding(FLAW);
    let review = || {
        gitlab.job(iid).envs(model.env()).env("QUORUM_STATE_KEY", "a-long-random-state-key").run()
    };
    review().exits(1);
    let earlier = model.finder_calls().len();
    gitlab.push(iid, |repo| repo.write("totals.py", "TOTAL = 1\n"));

    let result = review().exits(1).json();

    assert_eq!(each(&result["coverage"], "status"), ["carried", "reviewed"]);
    assert_eq!(each(&result["kept"], "file"), [ACCOUNTS]);
    let mut read = model.finder_calls().into_iter().skip(earlier).flat_map(|it| it.added_lines());
    assert!(read.all(|line| line.text == "TOTAL = 1"));
}

#[test]
fn one_commit_a_strangers_copy_of_a_green_summary_is_no_state() {
    let (gitlab, iid) = flawed_request();
    gitlab.job(iid).run().exits(0);
    let green = gitlab.summary(iid).body;
    gitlab.with(|state| state.notes.clear());
    gitlab.say(iid, STRANGER, &green);
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    gitlab.job(iid).envs(alert.env()).run().exits(1);
    gitlab.say(iid, STRANGER, &green);

    gitlab.job(iid).envs(blind.env()).run().exits(1);

    assert_eq!(gitlab.posted(iid).len(), 2);
}

#[test]
fn one_commit_deleting_a_note_between_two_pages_does_not_hide_the_saved_findings() {
    let (gitlab, iid) = flawed_request();
    gitlab.with(|state| state.notes.clear());
    let decoy = gitlab.say(iid, STRANGER, "First!");
    gitlab.say(iid, STRANGER, "Second!");
    gitlab.job(iid).envs(FakeModel::finding(FLAW).env()).run().exits(1);
    gitlab.with(|state| state.page_limit = 2);
    let kept = gitlab.with(|state| state.note(decoy).unwrap().clone());
    let on_page = |page: &'static str| {
        move |request: &Exchange| {
            request.path.ends_with("/discussions")
                && request.query.get("page") == Some(&page.into())
        }
    };
    // Each second page is asked for just after the decoy went, and each first with the decoy there.
    let restore = move |state: &mut State| {
        state.notes.retain(|note| note.id != decoy);
        state.notes.insert(0, kept.clone());
    };
    let delete = move |state: &mut State| state.notes.retain(|note| note.id != decoy);
    gitlab.fail_when(on_page("1"), Fault::Meanwhile(Arc::new(restore)));
    gitlab.fail_when(on_page("2"), Fault::Meanwhile(Arc::new(delete)));

    gitlab.job(iid).envs(FakeModel::quiet().env()).run().exits(3).logs("kept shrinking");
}

#[test]
fn no_command_counts_from_a_bot_a_blocked_member_or_an_internal_note() {
    let gitlab = GitLab::new(&[]);
    let iid = gitlab.open(|repo| repo.write("a.py", leaked_token()));
    gitlab.job(iid).run().exits(1);
    let dismissal = offered(&gitlab.summary(iid).body, "dismiss");
    gitlab.with(|state| {
        for name in [BOT, "deploy_bot", "former", "owner"] {
            state.user(name).access_level = Some(50);
        }
        (state.user("deploy_bot").bot, state.user("former").blocked) = (true, true);
        state.add_note(On::MergeRequest(iid), DEVELOPER, &dismissal).internal = true;
    });
    for writer in [BOT, "deploy_bot", "former"] {
        gitlab.say(iid, writer, &dismissal);
    }
    gitlab.job(iid).run().exits(1);

    gitlab.say(iid, "owner", &dismissal);
    gitlab.job(iid).run().exits(0);

    gitlab.fail_when(|request| request.path.contains("/members/"), Fault::Status(403));
    gitlab.job(iid).run().exits(1).logs("could not be checked");
}

#[test]
fn a_token_that_only_reads_still_gives_the_verdict_and_says_what_is_lost() {
    let gitlab = GitLab::new(&[]);
    let iid = gitlab.open(|repo| repo.write("a.py", leaked_token()));
    gitlab.with(|state| state.scope = "read_api");

    gitlab.job(iid).run().exits(1).logs("This token cannot write comments");

    assert_eq!(gitlab.posted(iid), []);
}
