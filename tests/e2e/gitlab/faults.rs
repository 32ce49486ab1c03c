//! One fault at each API call in turn: no run passes wrongly, and none duplicates a note.

use std::sync::Arc;

use super::*;
use crate::support::gitlab::state::{STRANGER, State};

/// First a run that finds the flaw. Then one that is blocked only by what the first has saved.
fn survives(fault: impl Fn(&GitLab, u64) -> Fault) {
    let (gitlab, iid) = flawed_request();
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    let (versions, fault) = (vec![gitlab.version(iid)], fault(&gitlab, iid));
    for model in [&alert, &blind] {
        let (job, notes) = (gitlab.job(iid).envs(model.env()), gitlab.with(|it| it.notes.clone()));
        let undo_push =
            || gitlab.with(|state| state.merge_request(iid).versions = versions.clone());
        let restore = || {
            gitlab.reset();
            gitlab.with(|state| state.notes = notes.clone());
            undo_push();
        };
        restore();
        job.run().exits(1);
        let (calls, after) = (gitlab.requests().len(), gitlab.with(|state| state.notes.clone()));
        for at in 0..calls {
            restore();
            gitlab.fail_at(at, fault.clone());
            let ran = job.run();
            let spoiled = gitlab.requests().remove(at);
            let case = format!("{}\n{}", spoiled.path, ran.stderr);
            assert!(matches!(ran.code, 1 | 3 | 4), "{case}");
            if spoiled.is_write() {
                undo_push();
                job.run().exits(1);
                assert_eq!((gitlab.posted(iid).len(), gitlab.inline(iid).len()), (2, 1), "{case}");
            }
            assert!(gitlab.posted(iid).len() <= 2 && gitlab.inline(iid).len() <= 1, "{case}");
        }
        restore();
        gitlab.with(|state| state.notes = after);
        // This makes the second run check someone's rank too.
        gitlab.say(iid, STRANGER, &offered(&gitlab.summary(iid).body, "dismiss"));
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
fn one_commit_a_502_after_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::BadGatewayAfter);
}

#[test]
fn one_commit_a_connection_dropped_at_any_call_neither_passes_nor_duplicates() {
    survives(|_, _| Fault::Dropped);
}

#[test]
fn one_commit_a_fix_pushed_at_any_call_does_not_pass_the_commit_before_it() {
    survives(|gitlab, iid| {
        gitlab.repo.write(ACCOUNTS, SOUND).commit("Fix it");
        Fault::Meanwhile(Arc::new(move |state: &mut State| state.refresh(iid)))
    });
}
