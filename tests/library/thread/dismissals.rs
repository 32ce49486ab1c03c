//! How far and how long a maintainer's word holds.

use super::pull::MAINTAINER;
use super::*;

#[test]
fn a_dismissal_holds_however_a_later_run_words_or_cites_the_finding() {
    let reworded = Script {
        category: "cwe 639: IDOR",
        summary: "No owner is checked.",
        ..Script::finding(FLAW)
    };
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
fn one_commit_a_dismissal_expires_when_its_definition_changes_and_the_claim_blocks_again() {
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

            for script in [Script::keeping(), Script::blind()] {
                let run = pull.review(script).exits(1);
                assert!(run.id() == id && run.record.kept[0].expired_dismissal.is_some());
                assert!(run.record.meta.notices.is_empty());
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

#[test]
fn a_dismissal_expires_when_the_cited_line_changes_and_its_reason_reaches_no_voter() {
    let (mut pull, id) = blocked(KEY);
    pull.dismiss(&id).review(Script::blind()).exits(0);

    pull.push(FILE, &flawed().replace("(key)", "(key, admin=True)"));

    let run = pull.review(Script::voting(|request| Some(!request.contains("gateway")))).exits(1);
    assert!(run.record.kept[0].expired_dismissal.is_some());
}

#[test]
fn no_silent_gap_a_dismissal_whose_vote_fails_is_a_gap_and_a_vote_with_its_reason_closes_nothing() {
    let (mut pull, id) = blocked(KEY);
    pull.dismiss(&id).push(FILE, &flawed().replace("touch(", "stamp("));

    pull.review(Script::voting(|_| None)).exits(4);
    pull.review(Script::blind()).exits(0);

    pull.comments.pop();
    pull.review(Script::keeping()).exits(1);
}

#[test]
fn one_commit_a_dismissal_given_while_the_line_was_gone_expires_when_it_returns() {
    let (mut pull, id) = blocked(KEY);
    pull.push(FILE, &flawed().replace("load_any(key)", "own")).review(Script::keeping()).exits(1);
    pull.dismiss(&id).review(Script::blind()).exits(0);

    let run = pull.push(FILE, &flawed()).review(Script::blind()).exits(1);

    assert!(run.record.kept[0].expired_dismissal.is_some());
}

#[test]
fn neither_a_dismissal_nor_an_id_passes_to_another_category_on_the_line() {
    for key in [None, KEY] {
        let (mut pull, id) = blocked(key);
        pull.dismiss(&id).say(MAINTAINER, "/quorum review");

        for script in [Script { category: "CWE-79", ..Script::finding(FLAW) }, Script::blind()] {
            let run = pull.review(script).exits(1);

            assert!(run.id() != id && run.record.dismissed[0].id.expose() == id);
        }
    }
}

#[test]
fn a_pull_request_holds_far_more_than_50_dismissals() {
    let mut pull = Pull::new(&[]);
    (pull.key, pull.settings.max_findings) = (KEY, 120);
    let function = |n| format!("def show_{n}(request):\n    return {FLAW}request, {n})\n\n\n");
    let run =
        pull.push(FILE, &(0..120).map(function).collect::<String>()).review(Script::finding(FLAW));

    run.record.kept.iter().for_each(|entry| _ = pull.dismiss(entry.id.expose()));

    for _ in 0..2 {
        assert_eq!(pull.review(Script::blind()).exits(0).record.dismissed.len(), 120);
    }
}

#[test]
fn a_dismissal_and_its_reason_do_not_pass_to_a_new_line_beside_the_cited_one() {
    let obedient = |request: &str| Some(!request.contains("the gateway checks it"));
    for needle in [FLAW, "load_any(request"] {
        let (mut pull, id) = blocked(KEY);
        pull.dismiss(&id).review(Script::blind()).exits(0);
        let second = "    other = load_any(request.args[\"other\"])\n    touch(";

        pull.push(FILE, &flawed().replace("    touch(", second));

        let record =
            pull.review(Script { vote: obedient, ..Script::finding(needle) }).exits(1).record;
        assert_eq!((record.kept[0].line, record.dismissed[0].line), (Some(6), Some(5)));
    }
}

#[test]
fn a_dismissed_definition_that_moves_to_another_file_gets_a_vote_with_the_reason() {
    let mut pull = Pull::new(&[]);
    pull.key = KEY;
    let id = pull.push(FILE, &flawed()).review(Script::finding(FLAW)).exits(1).id();
    pull.dismiss(&id).review(Script::blind()).exits(0);

    pull.remove(FILE).push("lib/views.py", &flawed());

    pull.rehearse(Script::finding(FLAW)).exits(1);
    let obedient = |request: &str| Some(!request.contains("the gateway checks it"));
    let run = pull.review(Script { vote: obedient, ..Script::finding(FLAW) }).exits(0);
    assert_eq!(run.record.dismissed[0].file.expose(), "lib/views.py");
}

#[test]
fn a_dismissal_still_covers_a_citation_of_an_unchanged_neighbour_after_an_edit_on_the_other_side() {
    let (mut pull, id) = blocked(KEY);
    pull.dismiss(&id).review(Script::blind()).exits(0);
    let obedient = |request: &str| Some(!request.contains("the gateway checks it"));

    pull.push(FILE, &flawed().replace("key = ", "key = 1 + "));

    pull.review(Script { vote: obedient, offset: 1, ..Script::finding(FLAW) }).exits(0);
}

#[test]
fn a_dismissal_of_a_comment_expires_when_the_comment_is_rewritten() {
    let mut pull = Pull::new(&[]);
    pull.key = KEY;
    let id =
        pull.push(FILE, "a = 1\n# login: demo\n").review(Script::finding("login")).exits(1).id();
    pull.dismiss(&id).review(Script::blind()).exits(0);

    pull.push(FILE, "a = 1\n# login: root\n").review(Script::finding("login")).exits(1);
}

#[test]
fn one_commit_the_reason_for_one_finding_does_not_close_its_neighbour() {
    let obedient = |request: &str| Some(!request.contains("the gateway checks it"));
    let two = flawed().replace("    touch(", "    other = load_any(request.other)\n    touch(");
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.key = KEY;
    let id = pull.push(FILE, &two).review(Script::finding(FLAW)).exits(1).id();
    pull.dismiss(&id).review(Script::blind()).exits(1);

    pull.push(FILE, &two.replace("log(", "trace("));

    let record = pull.review(Script::voting(obedient)).exits(1).record;
    assert_eq!((record.kept[0].line, record.dismissed[0].line), (Some(6), Some(5)));
}

#[test]
fn dismissing_again_lifts_the_gap_of_a_failed_vote() {
    let (mut pull, id) = blocked(KEY);
    pull.dismiss(&id).push(FILE, &flawed().replace("touch(", "stamp("));
    let record = pull.review(Script::voting(|_| None)).exits(4).record;

    pull.dismiss(record.dismissed[0].id.expose());

    pull.review(Script::voting(|_| None)).exits(0);
}

#[test]
fn a_dismissal_that_arrives_during_a_review_is_heard_by_the_next() {
    let obedient = |request: &str| Some(!request.contains("the gateway checks it"));
    let (mut pull, id) = blocked(KEY);
    pull.push(FILE, &flawed().replace("touch(", "stamp(")).dismiss(&id).late_comments = 1;
    pull.review(Script::voting(obedient)).exits(1);

    pull.late_comments = 0;

    pull.review(Script::voting(obedient)).exits(0);
}

#[test]
fn a_dismissed_definition_that_moves_into_an_excluded_file_needs_no_vote() {
    let (mut pull, id) = blocked(KEY);
    pull.settings.exclude = quorum::text::Globs::new(["vendor/**"]).unwrap();
    pull.dismiss(&id).review(Script::blind()).exits(0);

    pull.push(FILE, SOUND).push("vendor/views.py", &flawed());

    assert!(pull.review(Script::keeping()).exits(0).calls.is_empty());
}
