//! What is created, updated and marked as fixed.

use quorum::thread::CommentId;

use super::pull::{QUORUM, comment};
use super::*;

#[test]
fn all_is_well_takes_one_line_and_a_rerun_writes_nothing() {
    let mut pull = Pull::new(&[]);
    pull.push(FILE, SOUND).review(Script::blind()).exits(0);

    let plan = pull.review(Script::blind()).plan;

    assert_eq!(pull.summary().lines().skip(1).count(), 1, "{}", pull.summary());
    assert!(plan.summary.is_none() && plan.inline.is_empty() && plan.edits.is_empty());
}

#[test]
fn the_same_report_and_comments_give_the_same_plan() {
    let (mut pull, _) = blocked(KEY);
    pull.push(FILE, SOUND).push("src/find.py", QUERY);

    let keeps_the_query = Script::voting(|request| Some(request.contains("CWE-89")));

    let [one, other] = [(); 2].map(|()| pull.rehearse(keeps_the_query).plan);

    let edits = |plan: &quorum::thread::CommentPlan| {
        Vec::from_iter(plan.edits.iter().map(|edit| edit.body.clone()))
    };
    assert_eq!((one.inline.len(), one.edits.len()), (1, 1));
    assert_eq!((&one.inline, edits(&one)), (&other.inline, edits(&other)));
    // Further down, the summary tells how long the review took.
    assert_eq!(one.summary.unwrap().lines().next(), other.summary.unwrap().lines().next());
}

#[test]
fn an_inline_comment_has_the_vote_split_and_the_line_that_dismisses_it() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);

    let run = pull.push(FILE, &flawed()).review(Script::finding(FLAW).split()).exits(0);

    let [new] = &run.plan.inline[..] else { panic!("{:?}", run.plan.inline) };
    assert_eq!((new.path.expose(), new.old_line, new.new_line), (FILE, None, Some(5)));
    assert!(
        new.body.contains("2 of 3 votes")
            && new.body.contains(&format!("/quorum dismiss {} ", run.id()))
    );
}

#[test]
fn advice_is_not_repeated_when_it_moves_is_reworded_or_cites_the_next_line() {
    let first = Script::finding(FLAW).split();
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.push(FILE, &flawed()).review(first);

    pull.push(FILE, &format!("import os\n\n\n{}", flawed()));
    for script in [
        first,
        Script { summary: "No owner.", ..first },
        Script { offset: 1, ..first },
        Script::blind(),
        first,
    ] {
        let plan = pull.review(script).plan;
        assert!(plan.inline.is_empty() && plan.edits.is_empty(), "{plan:?}");
    }
}

#[test]
fn a_fixed_finding_is_marked_once_and_opened_again_if_it_returns() {
    let (mut pull, _) = blocked(None);

    let edits = pull.push(FILE, SOUND).review(Script::blind()).exits(0).plan.edits;
    assert!(
        matches!(&edits[..], [edit] if edit.body.contains("**Fixed**") && edit.resolved == Some(true))
    );
    assert!(pull.review(Script::blind()).plan.edits.is_empty());

    let plan = pull.push(FILE, &flawed()).review(Script::blind()).exits(1).plan;
    assert!(plan.inline.is_empty());
    assert!(
        matches!(&plan.edits[..], [edit] if !edit.body.contains("**Fixed**") && edit.resolved == Some(false))
    );
}

#[test]
fn an_incomplete_review_marks_nothing_as_fixed() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.push(FILE, &flawed()).review(Script::finding(FLAW).split());

    pull.push(FILE, &flawed().replace("(key)", "(key, 1)"));

    assert!(pull.review(Script { chokes_on: Some(""), ..Script::blind() }).plan.edits.is_empty());
}

#[test]
fn one_commit_the_summaries_of_two_runs_that_raced_are_merged_and_lose_nothing() {
    let (raced, _) = blocked(KEY);
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.key = KEY;
    pull.push(FILE, &flawed()).review(Script::blind()).exits(0);
    pull.comments.push(comment(CommentId::General(99), QUORUM, raced.summary()));

    for _ in 0..2 {
        pull.review(Script::blind()).exits(1);
    }

    assert!(pull.comments[1].body.expose().starts_with("<!-- quorum:merged"));
}

#[test]
fn findings_of_two_profiles_on_one_line_share_a_comment_and_a_reply_dismisses_the_blocking_one() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.settings.profiles.extend(quorum::panel::Profile::built_in("code-review"));

    let run = pull.push(FILE, &flawed()).review(Script::finding(FLAW)).exits(1);

    assert_eq!((run.record.kept.len(), pull.inline().len()), (2, 1));
    let run = pull.reply("/quorum dismiss it is public").review(Script::finding(FLAW)).exits(0);
    assert!(matches!(&run.plan.edits[..], [edit] if edit.resolved.is_none()));
    let body = pull.inline()[0].body.expose();
    assert!(
        body.contains("**Dismissed**") && !body.contains("**Blocking") && body.contains(&run.id())
    );
}

#[test]
fn a_finding_below_inline_at_or_a_hit_that_the_panel_rejected_stands_in_the_summary_alone() {
    let low = Script { severity: Some("low"), ..Script::finding(FLAW) };
    for (text, script) in [(flawed(), low), (QUERY.to_owned(), Script::blind())] {
        let mut pull = Pull::new(&[]);
        let run = pull.push(FILE, &text).review(script).exits(0);
        assert!(run.record.kept.len() == 1 && run.plan.inline.is_empty());

        pull.settings.inline_at = quorum::report::Severity::Low;
        assert_eq!(pull.review(script).plan.inline.len(), usize::from(text != QUERY));
    }
}

#[test]
fn the_comment_on_a_rules_hit_is_edited_when_a_later_panel_rejects_it() {
    let mut pull = Pull::new(&[]);
    pull.push(FILE, QUERY)
        .review(Script { severity: Some("medium"), ..Script::keeping() })
        .exits(0);

    pull.push("other.py", "OTHER = 1\n").review(Script::blind()).exits(0);

    assert!(pull.inline()[0].body.expose().contains("rejected by the panel"));
}
