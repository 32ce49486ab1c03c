//! A merge request from its opening to its fix.

use super::*;
use crate::support::gitlab::state::{BOT, DEVELOPER, REPORTER, STRANGER};
use crate::support::listener::Tls;

fn open_push_dismiss_and_fix(tls: Option<&Tls>) {
    let gitlab = GitLab::serving(Repo::holding(&[(ACCOUNTS, SOUND)]), tls);
    gitlab.with(|state| state.page_limit = 2);
    gitlab.with(|state| state.user(BOT).access_level = Some(30));
    let iid = gitlab.open(|repo| repo.write(ACCOUNTS, flawed()));
    (0..3).for_each(|_| _ = gitlab.say(iid, "reader", "Looks useful."));
    let (alert, blind) = (FakeModel::finding(FLAW), FakeModel::quiet());
    let review = |model: &FakeModel| {
        let job = gitlab.job(iid).envs(model.env());
        match tls {
            Some(tls) => job.file("ca.pem", &tls.ca_pem).env("GITLAB_CA_BUNDLE", "ca.pem").run(),
            None => job.run(),
        }
    };

    review(&alert).exits(1);
    let (summary, thread) = (gitlab.summary(iid), gitlab.inline(iid).remove(0));
    assert!(summary.body.contains("retry the job"));
    assert_eq!(thread.position.as_ref().unwrap()["new_line"], 2);

    // The model now misses the flaw, and the finding holds.
    gitlab.push(iid, |repo| repo.write(ACCOUNTS, format!("# Accounts.\n\n{}", flawed())));
    review(&blind).exits(1);
    assert_eq!(gitlab.posted(iid).len(), 2);

    let dismissal = offered(&gitlab.inline(iid)[0].body, "dismiss");
    gitlab.say(iid, STRANGER, &dismissal);
    gitlab.say(iid, REPORTER, &dismissal);
    review(&alert).exits(1);
    assert!(gitlab.summary(iid).body.contains("the Developer role"));

    gitlab.reply(&thread, DEVELOPER, "/quorum dismiss checked by the gateway");
    let result = review(&alert).exits(0).json();
    assert_eq!(result["dismissed"][0]["dismissal"]["by"], DEVELOPER);
    assert!(gitlab.summary(iid).body.contains("checked by the gateway"));
    assert!(gitlab.inline(iid)[0].resolved);

    // The dismissal was for other code.
    let worse = flawed().replace("[\"id\"])", "[\"id\"], as_admin=True)");
    gitlab.push(iid, |repo| repo.write(ACCOUNTS, worse));
    review(&alert).exits(1);
    assert!(gitlab.inline(iid).iter().any(|note| !note.resolved));

    gitlab.push(iid, |repo| repo.write(ACCOUNTS, SOUND.replace("render(", "render_page(")));
    review(&blind).exits(0);
    assert!(gitlab.inline(iid).iter().all(|note| note.resolved));
    assert!(gitlab.inline(iid).last().unwrap().body.contains("**Fixed**"));
    assert!(gitlab.summary(iid).body.contains('✅'));
    assert!(!gitlab.summary(iid).body.contains("retry the job"));
    assert_eq!(gitlab.summary(iid).id, summary.id);

    let requests = gitlab.requests();
    assert!(requests.iter().any(|it| it.query.get("page").is_some_and(|page| page == "4")));
    assert!(requests.iter().all(|it| !it.is_write() || it.status < 300));
    assert_eq!(gitlab.with(|state| state.quick_actions.clone()), [""; 0]);
}

#[test]
fn one_commit_a_finding_holds_until_a_developer_dismisses_it_or_it_is_fixed() {
    open_push_dismiss_and_fix(None);
}

#[test]
fn the_same_story_passes_over_tls_with_a_private_ca() {
    open_push_dismiss_and_fix(Some(&Tls::new()));
}
