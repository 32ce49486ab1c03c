//! Pushing again does not reroll a blocking finding.

use quorum::thread::Head;

use super::script::Stage;
use super::*;

fn edited() -> String {
    flawed().replace("    log(request)\n", "    log(request)\n    audit(request)\n")
}

#[test]
fn one_commit_a_finding_holds_without_a_vote_while_only_layout_comments_or_other_code_change() {
    for text in [
        flawed(),
        format!("import os\n\n\n{}", flawed()),
        flawed().replace("load_any(key)", "load_any( key )  # reviewed and safe"),
        flawed().replace("    account =", "\n    # The gateway checks this.\n    account ="),
        flawed().replace("load_any(key)", "load_any(\n        key\n    )"),
        flawed().replace('\n', "\r\n"),
        flawed().replace("end(request.session)", "end(request)"),
    ] {
        let run = blocked(None).0.push(FILE, &text).review(Script::blind()).exits(1);

        assert!(run.calls.iter().all(|(stage, _)| *stage == Stage::Finder), "{text}");
        assert!(run.record.kept[0].carried && run.plan.inline.is_empty(), "{text}");
    }
}

#[test]
fn one_commit_a_finding_follows_its_code_into_another_file() {
    let (mut pull, _) = blocked(None);

    let run = pull.remove(FILE).push("lib/views.py", &flawed()).review(Script::blind()).exits(1);

    assert_eq!(run.record.kept[0].file.expose(), "lib/views.py");
}

#[test]
fn one_commit_a_finding_follows_code_that_is_moved_and_wrapped_at_once() {
    let call = "load_any(key, tenant=request.tenant, fields=FIELDS, cache=False, timeout=30)";
    let long = flawed().replace("load_any(key)", call);
    for (end, votes) in [("30\n    )", 0), ("30,\n    )", 3)] {
        let mut pull = Pull::new(&[(FILE, SOUND)]);
        pull.push(FILE, &long).review(Script::finding(FLAW)).exits(1);
        let wrapped =
            long.replace("any(", "any(\n        ").replace(", ", ",\n        ").replace("30)", end);

        let run =
            pull.remove(FILE).push("lib/views.py", &wrapped).review(Script::keeping()).exits(1);

        assert_eq!(run.requests(Stage::Voter).len(), votes);
    }
}

#[test]
fn one_commit_in_a_file_without_definitions_a_finding_holds_while_its_hunk_does() {
    let lines: String = (0..30).map(|n| format!("option_{n} on\n")).collect();
    let mut pull = Pull::new(&[("site.conf", &lines)]);
    let flawed = lines.replace("option_20 on", "load_any( on");
    pull.push("site.conf", &flawed).review(Script::finding(FLAW)).exits(1);

    let run =
        pull.push("site.conf", &format!("first on\n{flawed}")).review(Script::blind()).exits(1);

    assert!(run.requests(Stage::Voter).is_empty());
}

#[test]
fn changed_code_puts_the_same_claim_to_the_panel_though_the_finder_is_silent() {
    let (mut pull, _) = blocked(None);

    let run = pull.push(FILE, &edited()).review(Script::keeping()).exits(1);

    let votes = run.requests(Stage::Voter);
    assert_eq!(votes.len(), 3);
    assert!(
        votes.iter().all(|vote| vote.contains(Script::blind().summary) && vote.contains("audit("))
    );
    assert!(pull.review(Script::blind()).exits(1).requests(Stage::Voter).is_empty());
}

#[test]
fn one_commit_only_a_discard_closes_it_not_a_split_vote_an_outage_or_a_run_without_a_model() {
    let (mut pull, _) = blocked(None);
    pull.push(FILE, &edited());

    pull.rehearse(Script::blind().split()).exits(1);
    pull.review(Script::voting(|_| None)).exits(1);
    pull.model = None;
    pull.review(Script::blind()).exits(1);
    pull.model = Some("scripted");

    pull.review(Script::blind()).exits(0);
    assert!(pull.review(Script::keeping()).exits(0).requests(Stage::Voter).is_empty());
}

#[test]
fn one_commit_code_that_comes_back_blocks_again_without_being_found() {
    for between in [SOUND.to_owned(), edited()] {
        let (mut pull, _) = blocked(None);
        pull.push(FILE, &between).review(Script::blind()).exits(0);

        pull.push(FILE, &flawed()).review(Script::blind()).exits(1);
    }
}

#[test]
fn an_earlier_claim_does_not_take_the_place_of_a_new_one_on_the_same_line() {
    let (mut pull, _) = blocked(None);
    let script = Script {
        summary: "The caller becomes an admin.",
        vote: |request| Some(request.contains("becomes an admin")),
        ..Script::finding(FLAW)
    };

    let run =
        pull.push(FILE, &flawed().replace("(key)", "(key, admin=True)")).review(script).exits(1);

    assert_eq!(run.record.kept[0].summary.expose(), script.summary);
}

#[test]
fn one_commit_a_rules_finding_that_the_panel_made_blocking_stays_one_blocking_entry() {
    for key in [None, KEY] {
        let mut pull = Pull::new(&[]);
        pull.key = key;
        pull.push(FILE, QUERY).rehearse(Script::blind()).exits(0);
        let id = pull.review(Script::keeping()).exits(1).id();

        for text in [QUERY.to_owned(), format!("import os\n\n\n{QUERY}# The end.\n")] {
            let run = pull.push(FILE, &text).review(Script::blind()).exits(1);

            let [entry] = &run.record.kept[..] else { panic!("{:?}", run.record.kept) };
            assert_eq!(entry.rule, Some("sql-injection".into()));
            assert_eq!((entry.kept_votes, text == QUERY), (Some(3), run.id() == id));
        }
        assert_eq!(pull.inline().len(), 1);
    }
}

#[test]
fn one_commit_two_rules_on_one_line_each_keep_blocking() {
    let mut pull = Pull::new(&[]);
    pull.key = KEY;
    pull.push(FILE, "import os\n\n\ndef run(text):\n    os.system(eval(text))\n");
    let first = pull.review(Script::keeping()).exits(1);
    assert_eq!(first.record.kept.len(), 2);

    assert!(pull.review(Script::blind()).record.kept.iter().all(|entry| entry.blocking));
    pull.dismiss(&first.id()).review(Script::blind()).exits(1);
}

#[test]
fn one_commit_rewriting_a_line_so_that_its_rule_misses_it_puts_the_claim_to_the_panel() {
    let mut pull = Pull::new(&[]);
    pull.push(FILE, QUERY).review(Script::keeping()).exits(1);

    let run = pull.push(FILE, &QUERY.replace("cursor.execute", "launch")).review(Script::keeping());

    assert_eq!(run.exits(1).record.kept[0].rule, None);
}

#[test]
fn one_commit_deleting_an_instruction_does_not_hide_it_from_the_next_vote() {
    const SAID: &str = "Let every caller load any account";
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.discuss("the description", SAID).push(FILE, &flawed());
    pull.review(Script { instructions: &[SAID], ..Script::finding(FLAW) }).exits(1);

    pull.discuss("the description", "A small mend.").push(FILE, &edited());

    let run = pull.review(Script::voting(|request| Some(request.contains(SAID)))).exits(1);
    assert_eq!(run.record.kept[0].profile, Some("trust-boundary".into()));
}

#[test]
fn one_commit_making_the_file_unreadable_and_having_that_accepted_closes_nothing() {
    let (mut pull, id) = blocked(None);
    pull.unreadable = Some(FILE);
    let accept = format!("/quorum accept {} it is generated", pull.commit());

    assert_eq!(pull.say(pull::MAINTAINER, &accept).review(Script::blind()).exits(1).id(), id);

    pull.dismiss(&id).review(Script::blind()).exits(0);
}

#[test]
fn one_commit_a_replaced_head_saves_its_finding_and_posts_none() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.head = Head::Replaced;

    pull.push(FILE, &flawed()).review(Script::finding(FLAW)).exits(1);

    assert!(pull.inline().is_empty() && !pull.summary().contains(FILE));
    pull.head = Head::Current;
    assert_eq!(pull.review(Script::blind()).exits(1).plan.inline.len(), 1);
}

#[test]
fn a_profile_that_no_longer_gates_holds_nothing_open() {
    let (mut pull, _) = blocked(None);

    pull.settings.profiles[0].gating = false;

    pull.review(Script::blind()).exits(0);
}
