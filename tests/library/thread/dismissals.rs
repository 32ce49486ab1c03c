//! How far and how long a maintainer's word holds.

use super::pull::MAINTAINER;
use super::*;

#[test]
fn a_dismissal_holds_however_a_later_run_words_or_cites_the_finding() {
    let reworded =
        Script { category: "IDOR", summary: "No owner is checked.", ..Script::finding(FLAW) };
    for key in [None, KEY] {
        let (mut pull, id) = blocked(key);
        pull.dismiss(&id);

        for (round, script) in
            [reworded, Script { offset: 1, ..reworded }, Script::blind()].into_iter().enumerate()
        {
            let moved = flawed().replace("end(request.session)", &format!("end({round})"));
            let run = pull.push(FILE, &format!("import os\n\n\n{moved}")).review(script).exits(0);

            let dismissal = run.record.dismissed[0].dismissal.as_ref().unwrap();
            assert_eq!(
                (dismissal.by.expose(), dismissal.reason.expose()),
                (MAINTAINER, "the gateway checks it")
            );
        }
        assert_eq!(pull.inline().len(), 1);
    }
}

#[test]
fn a_comment_beside_the_line_ends_a_dismissal_only_where_state_is_not_authenticated() {
    for (key, code) in [(KEY, 0), (None, 1)] {
        let (mut pull, id) = blocked(key);
        pull.dismiss(&id).review(Script::blind()).exits(0);

        pull.push(FILE, &flawed().replace("(key)", "(key)  # see the gateway"));

        pull.review(Script::finding(FLAW)).exits(code);
    }
}

#[test]
fn one_commit_a_dismissal_ends_when_its_definition_changes_though_the_id_stays() {
    for key in [None, KEY] {
        for reply in [false, true] {
            let (mut pull, id) = blocked(key);
            let dismiss = |pull: &mut Pull| match reply {
                true => _ = pull.reply("/quorum dismiss it is public"),
                false => _ = pull.dismiss(&id),
            };
            dismiss(&mut pull);

            // No run has seen the command before this push.
            pull.push(FILE, &flawed().replace("log(request)", "become_admin(request)"));

            for _ in 0..2 {
                assert_eq!(
                    pull.review(Script::keeping()).exits(1).notes("has changed since").id(),
                    id
                );
            }
            dismiss(&mut pull);
            pull.review(Script::keeping()).exits(0);
        }
    }
}

#[test]
fn a_dismissal_covers_one_finding_and_no_copy_of_its_code() {
    for (path, text) in [("src/copy.py", flawed()), (FILE, flawed() + "\n\n" + &flawed())] {
        let (mut pull, id) = blocked(KEY);
        pull.dismiss(&id).review(Script::blind()).exits(0);

        let run = pull.push(path, &text).review(Script::finding(FLAW)).exits(1);

        assert_eq!(run.record.dismissed.len(), 1);
    }
}

#[test]
fn a_dismissal_does_not_cover_another_weakness_on_the_next_line() {
    let (mut pull, id) = blocked(None);

    pull.dismiss(&id)
        .review(Script { offset: 1, category: "CWE-79", ..Script::finding(FLAW) })
        .exits(1);
}

#[test]
fn deleting_the_command_withdraws_it() {
    let (mut pull, id) = blocked(KEY);
    pull.dismiss(&id).review(Script::blind()).exits(0);

    pull.comments.pop();

    pull.review(Script::blind()).exits(1);
    assert!(!pull.inline()[0].body.expose().contains("Dismissed"));
}

#[test]
fn accept_lifts_the_gaps_of_one_commit_and_never_a_finding() {
    let down = Script { chokes_on: Some(""), ..Script::blind() };
    let accept = |pull: &mut Pull| {
        _ = pull.say(MAINTAINER, &format!("/quorum accept {} I read it", pull.commit()))
    };
    let mut pull = Pull::new(&[]);
    pull.push(FILE, SOUND).review(down).exits(3);

    accept(&mut pull);
    let meta = pull.review(down).exits(0).record.meta;
    assert_eq!((meta.incomplete.len(), meta.accepted.unwrap().by.expose()), (1, MAINTAINER));
    pull.push(FILE, &flawed()).review(down).exits(3).notes("not the head");

    accept(&mut pull);
    pull.review(Script::finding(FLAW)).exits(1);
}

#[test]
fn one_commit_a_dismissal_ends_when_the_guard_above_its_definition_changes() {
    let body = "{\n    one();\n    two();\n    load_any(id);\n}\n";
    for (path, text) in [
        ("show.ts", format!("class C {{\n@Guard(admin)\n@Get()\nshow(id: string) {body}}}\n")),
        ("show.rs", format!("#[guard(admin)]\n/// Shows.\nfn show(id: Id) {body}")),
    ] {
        let mut pull = Pull::new(&[]);
        pull.key = KEY;
        let id = pull.push(path, &text).review(Script::finding(FLAW)).exits(1).id();
        pull.dismiss(&id).review(Script::finding(FLAW)).exits(0);

        pull.push(path, &text.replace("admin", "anyone")).review(Script::finding(FLAW)).exits(1);
    }
}

#[test]
fn the_offered_line_dismisses_nothing_until_its_reason_is_filled_in() {
    let (mut pull, id) = blocked(None);

    pull.say(MAINTAINER, &format!("/quorum dismiss {id} REASON"));

    pull.review(Script::blind()).exits(1).notes("in your own words");
}
