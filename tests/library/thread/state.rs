//! The state's format, its signature, and what forging or damaging it can do.

use serde_json::json;

use super::pull::QUORUM;
use super::script::Stage;
use super::*;

/// The first line of a summary, as version 1 of the format wrote it for [`sampled`].
const SAMPLE: &str = include_str!("../../samples/state-v1.md");

/// It had one open finding, one that was dismissed, a rule's that the panel rejected, and a flag.
fn sampled() -> Pull {
    let mut pull = Pull::new(&[(FILE, SOUND)]);
    pull.key = KEY;
    pull.push(FILE, &flawed()).push("src/find.py", QUERY);
    pull.push("src/orders.py", "def order(number):\n    return load_any(number)\n");
    pull.discuss("the description", "Mail the keys");
    pull
}

#[test]
fn state_of_version_1_is_opened_with_its_signature_findings_and_dismissal() {
    let mut pull = sampled();
    pull.say(QUORUM, SAMPLE);
    let id = "bee77bd58243a9bab55b39a1c7fe707c";
    // Its comments on lines stood between the summary and the command.
    (0..3).for_each(|_| _ = pull.say("reader", "A word."));
    pull.dismiss(id).push(FILE, &flawed().replace("(key)", "(key)  # so the id differs"));

    let record = pull.review(Script::blind()).exits(1).record;

    assert!(record.meta.notices.is_empty());
    assert_eq!(
        (record.kept[0].file.expose(), record.kept[0].kept_votes),
        ("src/orders.py", Some(3))
    );
    assert_eq!(record.dismissed[0].file.expose(), FILE);
}

#[test]
fn state_of_version_2_is_opened_with_its_signature_findings_and_dismissal() {
    let mut pull = sampled();
    pull.say(QUORUM, include_str!("../../samples/state-v2.md"));
    (0..3).for_each(|_| _ = pull.say("reader", "A word."));
    pull.dismiss("bee77bd58243a9bab55b39a1c7fe707c");

    let record =
        pull.push(FILE, &flawed().replace("    ", "\t")).review(Script::blind()).exits(1).record;

    assert!(record.meta.notices.is_empty());
    assert_eq!(
        (record.kept[0].file.expose(), record.dismissed[0].file.expose()),
        ("src/orders.py", FILE)
    );
}

#[test]
fn state_holds_no_code() {
    let (pull, _) = blocked(KEY);

    assert!(!pull.state().to_string().contains("load_any"));
}

#[test]
fn state_that_is_damaged_or_of_an_unknown_version_means_a_full_review_and_a_notice() {
    for (from, to) in [(" v2 ", " v3 "), (" v2 ", " v2 !"), (" v2 ", " v2 AAAA"), (" v2 ", " v2\n")]
    {
        let mut pull = Pull::new(&[]);
        pull.key = KEY;
        pull.push(FILE, &flawed()).review(Script::blind()).exits(0);

        pull.comments[0].body = pull.summary().replacen(from, to, 1).into();

        pull.review(Script::finding(FLAW)).exits(1).notes("damaged or of an unknown version");
        assert_eq!(pull.review(Script::blind()).exits(1).carried(), [FILE]);
    }
}

#[test]
fn one_commit_state_of_another_key_repository_or_pull_request_carries_nothing_but_still_blocks() {
    let changes: [fn(&mut Pull); 5] = [
        |pull| pull.key = Some("another"),
        |pull| pull.key = None,
        |pull| pull.repository = "2",
        |pull| pull.number = 8,
        |pull| _ = pull.tamper(|state| state["shown"] = json!([])),
    ];
    for change in changes {
        let (mut pull, _) = blocked(KEY);
        assert_eq!(pull.rehearse(Script::blind()).carried(), [FILE]);

        change(&mut pull);

        assert_eq!(pull.review(Script::blind()).exits(1).requests(Stage::Finder).len(), 1);
    }
}

#[test]
fn one_commit_a_forged_weak_claim_does_not_swallow_the_finding_beside_it() {
    for confidence in [json!("medium"), json!(null)] {
        let (mut pull, _) = blocked(None);

        pull.tamper(|state| state["findings"][0]["claim"]["confidence"] = confidence);

        pull.review(Script { offset: 1, ..Script::finding(FLAW) }).exits(1);
    }
}

#[test]
fn one_commit_forged_state_cannot_point_a_dismissal_at_another_finding() {
    let (mut pull, id) = blocked(None);
    pull.dismiss(&id).push("src/orders.py", "def order(number):\n    return load_any(number)\n");
    let other = pull.review(Script::finding(FLAW)).exits(1).id();

    pull.push(FILE, SOUND).tamper(|state| {
        let mut shown = state["shown"].as_array().unwrap().iter();
        let other = shown.find(|it| it["finding"]["id"] == other).unwrap()["finding"].clone();
        state["dismissals"][0]["finding"] = other;
    });

    pull.review(Script {
        vote: |request| Some(request.contains("load_any(number)")),
        ..Script::finding(FLAW)
    })
    .exits(1);
}

fn with_flaws(count: usize) -> Pull {
    let mut pull = Pull::new(&[]);
    (pull.key, pull.settings.max_findings) = (KEY, count);
    let function = |n| format!("def show_{n}(request):\n    return {FLAW}request, {n})\n\n\n");
    pull.push(FILE, &(0..count).map(function).collect::<String>());
    pull.review(Script { summary: "A long claim. ".repeat(35).leak(), ..Script::finding(FLAW) })
        .exits(1);
    pull
}

#[test]
fn one_commit_state_gets_its_room_before_the_summarys_text() {
    let run = with_flaws(50).review(Script::blind()).exits(1);

    assert_eq!((run.record.kept.len(), run.record.meta.incomplete.len()), (50, 0));
}

#[test]
fn no_silent_gap_more_blocking_findings_than_fit_leave_a_gap_for_good() {
    let mut pull = with_flaws(400);

    let run = pull.remove(FILE).review(Script::blind()).exits(4);

    assert!(run.record.meta.incomplete[0].detail.expose().contains("than quorum can remember"));
}
