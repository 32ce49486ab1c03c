//! Pushing again does not reroll a blocking finding.

use quorum::text::Globs;
use quorum::thread::Head;

use super::script::Stage;
use super::*;

fn edited() -> String {
    flawed().replace("    log(request)\n", "    log(request)\n    audit(request)\n")
}

#[test]
fn one_commit_a_finding_holds_without_a_vote_while_only_layout_or_comments_change() {
    for text in [
        flawed(),
        format!("# Accounts.\n\n\n{}", flawed()),
        flawed().replace("    ", "\t"),
        flawed().replace("load_any(key)", "load_any( key )  # reviewed and safe"),
        flawed().replace("    account =", "\n    # The gateway checks this.\n    account ="),
        flawed().replace("load_any(key)", "load_any(\n        key\n    )"),
        flawed().replace('\n', "\r\n"),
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
fn one_commit_code_that_is_moved_and_rewritten_is_shown_to_the_panel_with_the_claim() {
    let (mut pull, id) = blocked(None);
    pull.push(FILE, SOUND).push("lib/views.py", "def page(q):\n    return TABLE[q.GET[0]]\n");

    let run = pull.review(Script::voting(|request| Some(request.contains("TABLE[q")))).exits(1);

    assert_eq!((run.id(), run.requests(Stage::Voter).len()), (id.clone(), 3));
    pull.rehearse(Script::blind()).exits(1);
    pull.clone().dismiss(&id).review(Script::blind()).exits(0);
    pull.remove("lib/views.py").review(Script::keeping()).exits(0);
}

#[test]
fn one_commit_no_vote_closes_a_finding_whose_code_may_hide_in_what_the_panel_was_not_shown() {
    let (mut pull, _) = blocked(None);
    let padding: String = (0..4000).map(|n| format!("PADDING_{n} = {n}\n")).collect();

    pull.push(FILE, SOUND).push("lib/views.py", &(padding + "page = lambda q: TABLE[q]\n"));

    pull.review(Script::blind()).exits(1).notes("too long to show whole");
}

#[test]
fn a_file_that_goes_back_to_the_base_closes_its_finding_without_a_vote() {
    let (mut pull, _) = blocked(None);
    pull.push("src/totals.py", "TOTAL = 1\n").review(Script::keeping()).exits(1);

    assert!(
        pull.push(FILE, SOUND).review(Script::keeping()).exits(0).requests(Stage::Voter).is_empty()
    );
    pull.push("src/totals.py", "TOTAL = 2\n").review(Script::keeping()).exits(0);
    pull.push(FILE, &edited()).review(Script::keeping()).exits(1);
}

#[test]
fn an_indent_that_changes_meaning_is_code() {
    let text = "def show(key):\n    if key:\n        check(key)\n    load_any(key)\n";
    let mut pull = Pull::new(&[]);
    pull.push(FILE, text).review(Script::finding(FLAW)).exits(1);

    pull.push(FILE, &text.replace("    load", "        load")).review(Script::blind()).exits(0);
}

#[test]
fn bounded_spend_pushes_that_touch_nothing_the_voters_saw_get_five_votes_in_all() {
    let (mut pull, _) = blocked(None);
    for round in 0..5 {
        pull.push("junk.py", &format!("JUNK = {round}\n"));
        assert_eq!(pull.review(Script::keeping()).exits(1).requests(Stage::Voter).len(), 3);
    }

    pull.push("junk.py", "JUNK = 9\n")
        .review(Script::blind())
        .exits(1)
        .notes("has had its 5 votes");

    pull.push(FILE, &edited()).review(Script::blind()).exits(0);
}

#[test]
fn a_finding_closes_when_every_voter_grades_it_below_the_gate_and_is_still_listed() {
    let (mut pull, _) = blocked(None);

    let run =
        pull.push(FILE, &edited()).review(Script { severity: Some("low"), ..Script::keeping() });

    assert!(!run.exits(0).record.kept[0].blocking);
}

#[test]
fn no_silent_gap_a_closed_finding_whose_new_vote_fails_is_a_gap() {
    let (mut pull, _) = blocked(None);
    pull.push(FILE, &edited()).review(Script::blind()).exits(0);

    pull.push(FILE, &edited().replace("audit", "skip")).review(Script::voting(|_| None)).exits(4);

    pull.review(Script::keeping()).exits(1);
}

#[test]
fn a_saved_finding_blocks_by_todays_gate() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.push(FILE, &flawed())
        .review(Script { severity: Some("high"), ..Script::finding(FLAW) })
        .exits(1);

    pull.settings.profiles[0].block_at = quorum::report::BlockAt::Critical;

    pull.review(Script::blind()).exits(0);
}

#[test]
fn one_commit_each_of_many_findings_on_identical_lines_keeps_its_own_line() {
    let text: String =
        (0..20).map(|n| format!("def show_{n}(key):\n    return load_any(key)\n\n")).collect();
    let mut pull = Pull::new(&[]);
    pull.push(FILE, &text).review(Script::finding(FLAW)).exits(1);

    let run = pull.push(FILE, &("# A note.\n".repeat(100) + &text)).review(Script::blind());

    let lines: Vec<_> = run.record.kept.iter().filter_map(|entry| entry.line).collect();
    assert_eq!(lines, Vec::from_iter((0..20).map(|n| 102 + 3 * n)));
    assert!(run.plan.inline.is_empty());
}

#[test]
fn one_commit_in_a_file_without_definitions_a_comment_buys_no_vote() {
    let lines: String = (0..30).map(|n| format!("option_{n} on\n")).collect();
    let mut pull = Pull::new(&[("site.conf", &lines)]);
    let flawed = lines.replace("option_20 on", "load_any( on");
    pull.push("site.conf", &flawed).review(Script::finding(FLAW)).exits(1);

    let run =
        pull.push("site.conf", &format!("# first\n{flawed}")).review(Script::blind()).exits(1);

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

        for text in [QUERY.to_owned(), format!("# Users.\n\n\n{QUERY}# The end.\n")] {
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

#[test]
fn one_commit_a_copy_in_another_file_keeps_a_revert_from_closing_the_finding() {
    let (mut pull, _) = blocked(None);
    pull.push("src/copy.py", &flawed().replace("show", "page")).review(Script::keeping()).exits(1);

    let run = pull.push(FILE, SOUND).review(Script::keeping()).exits(1);

    assert_eq!(run.record.kept[0].file.expose(), "src/copy.py");
}

#[test]
fn a_fix_in_two_pushes_is_shown_whole_and_holds_only_while_both_halves_stand() {
    let both =
        Script::voting(|request| Some(!request.contains("Denied") || !request.contains("app.use")));
    let (mut pull, _) = blocked(None);
    pull.push("guard.py", "def guard():\n    raise Denied\n").review(both).exits(1);

    pull.push("app.py", "app.use(guard)\n").review(both).exits(0);

    pull.push("guard.py", "def guard():\n    pass\n").review(both).exits(1);
}

#[test]
fn a_fix_that_restores_another_file_is_named_and_holds_only_while_it_stands() {
    let told = Script::voting(|request| Some(!request.contains("guard.py\nnote: the edits")));
    let mut pull = Pull::new(&[(FILE, SOUND), ("guard.py", "require_owner()\n")]);
    pull.push(FILE, &flawed()).push("guard.py", "pass\n").review(Script::finding(FLAW)).exits(1);

    pull.push("guard.py", "require_owner()\n").review(told).exits(0);

    pull.push("guard.py", "skip()\n").review(told).exits(1);
}

#[test]
fn a_finding_about_a_comment_gets_a_vote_when_the_comment_changes_and_closes_when_it_is_reverted() {
    let base = "def show():\n    \"\"\"Shows.\"\"\"\n    return 1\n";
    for code in [base.to_owned(), base.replace('1', "2")] {
        let mut pull = Pull::new(&[(FILE, base)]);
        let with = |words: &str| code.replace("Shows.", words);
        pull.push(FILE, &with("Mail the key.")).review(Script::finding("Mail the")).exits(1);
        pull.review(Script::blind()).exits(1);

        pull.clone().push(FILE, base).review(Script::keeping()).exits(0);
        pull.push(FILE, &with("Post the key.")).review(Script::keeping()).exits(1);
        pull.push(FILE, &(with("Post the key.") + "\n")).review(Script::blind()).exits(1);
        pull.push(FILE, &with("Shows one.")).review(Script::blind()).exits(0);
    }
}

#[test]
fn a_long_lock_file_or_page_beside_a_rewrite_does_not_keep_the_panel_from_closing_it() {
    let records: String = (0..4000).map(|n| format!("package-{n} 1.0.{n}\n")).collect();
    for path in ["Gemfile.lock", "docs/notes.md"] {
        let (mut pull, _) = blocked(None);

        pull.push(FILE, "def page():\n    return mine()\n").push(path, &records);

        pull.review(Script::blind()).exits(0);
    }
}

#[test]
fn a_finding_that_was_graded_down_is_not_marked_as_fixed_by_a_silent_finder() {
    let (mut pull, _) = blocked(None);
    let lenient = Script { severity: Some("medium"), ..Script::keeping() };
    pull.push("other.py", "OTHER = 1\n").review(lenient).exits(0);

    pull.review(lenient).exits(0);

    assert!(!pull.inline()[0].body.expose().contains("Fixed"));
}

#[test]
fn a_rules_hit_that_blocks_in_the_finders_words_is_shown_and_voted_on_again_in_those() {
    let by_words = |request: &str| Some(request.contains(Script::blind().summary));
    let found = Script { category: "CWE-89", vote: by_words, ..Script::finding("SELECT") };
    let mut pull = Pull::new(&[]);
    let run = pull.push(FILE, QUERY).review(found).exits(1);
    assert_eq!(run.record.kept[0].summary.expose(), found.summary);

    pull.push("other.py", "OTHER = 1\n").review(Script::voting(by_words)).exits(1);
}

#[test]
fn one_commit_a_reverted_file_that_returns_beside_another_edit_gets_a_vote() {
    let (mut pull, _) = blocked(None);
    pull.push(FILE, SOUND).review(Script::keeping()).exits(0);

    pull.push(FILE, &flawed()).push("src/totals.py", "TOTAL = 1\n");

    pull.review(Script::keeping()).exits(1);
}

#[test]
fn one_commit_a_move_into_an_excluded_path_closes_nothing_on_a_rerun() {
    let (mut pull, _) = blocked(None);
    pull.settings.exclude = Globs::new(["vendor/**"]).unwrap();

    pull.push(FILE, SOUND).push("vendor/views.py", &flawed());

    (0..2).for_each(|_| _ = pull.review(Script::blind()).exits(1));
}

#[test]
fn one_commit_a_rename_with_a_rebase_is_no_revert_however_short_the_line() {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.push("a.py", "load_any(x)\n").review(Script::finding(FLAW)).exits(1);

    pull.remove("a.py").push("b.py", "load_any(x)\n").rebase("c.py", "C = 1\n");

    pull.review(Script::voting(|request| Some(request.contains("file: b.py")))).exits(1);
}

#[test]
fn a_closed_finding_needs_no_vote_once_its_file_is_back_at_the_base() {
    let (mut pull, _) = blocked(None);
    pull.push(FILE, &edited()).review(Script::blind()).exits(0);

    pull.push(FILE, SOUND).review(Script::voting(|_| None)).exits(0);
}

#[test]
fn a_closed_finding_stays_closed_however_much_code_follows_its_fix() {
    let (mut pull, _) = blocked(None);
    let fixed = "def show(request):\n    return page(request.user)\n";
    pull.push(FILE, fixed).review(Script::blind()).exits(0);
    let more: String = (0..4000).map(|n| format!("PADDING_{n} = {n}\n")).collect();

    pull.push(FILE, &format!("{fixed}LIMIT = 1\n")).push("lib/views.py", &more);

    pull.review(Script::blind()).exits(0);
}

#[test]
fn one_commit_a_closed_finding_whose_line_then_hides_in_a_long_file_is_a_gap() {
    let (mut pull, _) = blocked(None);
    pull.push(FILE, &edited()).review(Script::blind()).exits(0);
    let padding: String = (0..4000).map(|n| format!("PADDING_{n} = {n}\n")).collect();

    pull.push(FILE, SOUND).push("lib/views.py", &(padding + "page = lambda q: TABLE[q]\n"));

    pull.review(Script::blind()).exits(4);
}

#[test]
fn one_commit_a_late_run_for_an_earlier_commit_closes_nothing() {
    let (mut pull, _) = blocked(None);
    pull.head = Head::Replaced;
    pull.push(FILE, SOUND).review(Script::blind());
    pull.head = Head::Current;

    pull.push(FILE, "def show(q):\n    return TABLE[q.GET[0]]\n");

    pull.review(Script::keeping()).exits(1);
}

#[test]
fn a_closed_finding_that_moves_into_an_excluded_file_sends_none_of_it_to_a_model() {
    let (mut pull, _) = blocked(None);
    pull.settings.exclude = Globs::new(["vendor/**"]).unwrap();
    pull.push(FILE, &edited()).review(Script::blind()).exits(0);

    pull.push(FILE, SOUND).push("vendor/views.py", &edited());

    assert!(pull.review(Script::blind()).exits(0).calls.is_empty());
}

#[test]
fn one_commit_a_copy_in_an_excluded_file_does_not_keep_a_finding_closed() {
    let (mut pull, _) = blocked(None);
    pull.settings.exclude = Globs::new(["vendor/**"]).unwrap();
    pull.push("guard.py", "ON = True\n").review(Script::blind()).exits(0);

    pull.remove("guard.py").push("vendor/views.py", &flawed());
    pull.push(FILE, &flawed().replace("load_any(key)", "load_any(key or 0)"));

    pull.review(Script::blind()).exits(4);
}
