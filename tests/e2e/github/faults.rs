//! One fault at each API call in turn: no run passes wrongly, and none duplicates a comment.

use std::sync::Arc;

use super::*;
use crate::support::github::Fault;
use crate::support::github::state::{Access, Place, STRANGER, State};

fn assert_no_duplicate(github: &GitHub, number: u64, case: &str) {
    let reviews = github.posted(number).into_iter().filter(|one| one.place == Place::Review);
    let counts = [github.conversation(number).len(), github.inline(number).len(), reviews.count()];
    assert!(counts.iter().all(|count| *count <= 1), "{case}: {counts:?}");
}

/// First a run that finds the flaw. Then one that is blocked only by what the first has saved.
fn survives(fault: impl Fn(&GitHub, u64) -> Fault) {
    let (github, number) = flawed_pull();
    github.grant("statuses", Access::Write);
    let (head, fault) = (github.head(number), fault(&github, number));
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    let mut before = Vec::new();
    for model in [&alert, &blind] {
        let job = reviewing(&github, number, model).input("status", "quorum");
        let restore = || {
            github.reset();
            github.with(|state| {
                (state.comments, state.pull(number).head) = (before.clone(), head.clone());
                state.statuses.clear();
            });
        };
        restore();
        job.run().exits(1);
        let (calls, mut after) = (github.requests().len(), github.with(|s| s.comments.clone()));
        for at in 0..calls {
            restore();
            github.fail_at(at, fault.clone());
            let step = job.run();
            let case = format!("{}\n{}", github.requests()[at].path, step.log);
            assert!(matches!(step.code, Some(1 | 3)), "{case}");
            assert!(!github.statuses(&head).contains(&"success".to_owned()), "{case}");
            assert_no_duplicate(&github, number, &case);
            if github.requests()[at].is_write() {
                github.with(|state| state.pull(number).head = head.clone());
                job.run().exits(1);
                assert_no_duplicate(&github, number, &case);
                assert_eq!(github.inline(number).len(), 1, "{case}");
            }
        }
        // This makes the second run check someone's access too.
        let dismissal = offered(&after[0].text.body, "dismiss");
        let id = github.say(number, STRANGER, &dismissal);
        after.push(github.with(|state| state.comment(id).unwrap().clone()));
        before = after;
    }
}

#[test]
fn one_commit_a_403_at_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::Status(403));
}

#[test]
fn one_commit_a_429_at_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::SecondaryLimit(429, 0));
}

#[test]
fn one_commit_a_500_at_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::Status(500));
}

#[test]
fn one_commit_a_502_after_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::BadGatewayAfter);
}

#[test]
fn one_commit_a_connection_dropped_at_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::Dropped);
}

#[test]
fn one_commit_a_fix_pushed_at_any_call_does_not_pass_the_commit_before_it() {
    survives(|github, number| {
        let fix = github.repo.write(ACCOUNTS, SOUND).commit("Fix it");
        Fault::Meanwhile(Arc::new(move |state: &mut State| state.pull(number).head = fix.clone()))
    });
}
