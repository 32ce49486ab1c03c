//! Dismissals, disputes, a fresh review, help, and the tokens of a whole pull request.

use super::pull::AnyPull;
use super::*;

fn with_flaw(config: &str, story: impl Fn(&AnyPull)) {
    on_each_forge(config, &[(ACCOUNTS, SOUND)], &[(ACCOUNTS, &flawed())], story);
}

fn wordy(n: usize) -> String {
    format!("TOTAL = \"{}\"\n", format!("{n} and ").repeat(1500))
}

#[test]
fn two_categories_on_one_line_are_two_findings_with_a_dismissal_each() {
    with_flaw("", |pull| {
        let model = FakeModel::start(|call| match call.stage {
            Stage::Finder => Answer::findings(["CWE-639", "CWE-89"].map(|category| {
                let mut entry = finding(ACCOUNTS, 2, FLAW);
                entry["category"] = category.into();
                entry
            })),
            _ => call.reporting(FLAW),
        });
        let kept = pull.review(&model, 1)["kept"].clone();

        let result = pull.dismiss(&kept[0]).review(&model, 1);

        assert_eq!(
            (&result["kept"][0]["id"], &result["dismissed"][0]["id"]),
            (&kept[1]["id"], &kept[0]["id"])
        );
        pull.dismiss(&kept[1]).review(&FakeModel::quiet(), 0);
    });
}

#[test]
fn an_edit_beside_a_dismissed_line_gets_a_vote_with_the_reason_and_an_ended_dismissal_says_so() {
    with_flaw("", |pull| {
        let model = convinced_by(FLAW, "the gateway checks it");
        pull.dismiss(&pull.review(&model, 1)["kept"][0]).review(&model, 0);
        let before = model.votes().len();

        let result =
            pull.push(&[(ACCOUNTS, &flawed().replace("render(", "page("))]).review(&model, 0);

        assert_eq!(result["dismissed"][0]["file"], ACCOUNTS);
        let votes = model.votes().split_off(before);
        assert!(
            !votes.is_empty()
                && votes.iter().all(|vote| vote.system.contains("the gateway checks it"))
        );

        pull.push(&[(ACCOUNTS, &flawed().replace("render(", "leak("))])
            .review(&FakeModel::finding(NOTHING), 1);
        let summary = pull.posted().remove(0);
        assert!(summary.contains("expired") && !summary.contains("refused"), "{summary}");
    });
}

#[test]
fn a_dispute_is_answered_once_with_its_argument_fenced_and_changes_no_verdict() {
    with_flaw("", |pull| {
        let id = pull.review(&FakeModel::finding(FLAW), 1)["kept"][0]["id"].clone();
        let dispute = format!("/quorum dispute {} the proxy checks it", id.as_str().unwrap());
        let model = FakeModel::quiet();
        pull.say("reader", &dispute).review(&model, 1);
        assert!(model.votes().is_empty());

        for _ in 0..2 {
            let result = pull.say(OPENER, &dispute).review(&model, 1);

            assert_eq!(result["kept"][0]["dispute"]["keptVotes"], 0);
            assert!(pull.posted()[0].contains("The value is fixed"));
        }
        let votes = model.votes();
        assert_eq!(votes.len(), 3);
        assert!(
            votes[0].block("argument").unwrap().contains("the proxy")
                && !votes[0].system.contains("the proxy")
        );
    });
}

#[test]
fn a_fresh_review_reads_everything_once_and_can_add_a_finding_but_close_none() {
    with_flaw("", |pull| {
        pull.review(&FakeModel::quiet(), 0);
        pull.command("/quorum review").review(&FakeModel::finding(FLAW), 1);
        let model = FakeModel::quiet();

        pull.command("/quorum review").review(&model, 1);
        pull.review(&model, 1);

        assert_eq!(model.finder_calls().len(), if pull.has_key { 1 } else { 2 });
    });
}

#[test]
fn help_is_given_to_anyone_once() {
    with_flaw("", |pull| {
        for _ in 0..2 {
            pull.say("reader", "/quorum help").review(&FakeModel::quiet(), 0);
        }

        assert!(
            matches!(&pull.posted()[..], [_, help] if help.contains("/quorum dispute ID REASON"))
        );
    });
}

/// How many pushes pass before the first that does not.
fn passing_pushes(pull: &AnyPull) -> usize {
    let model = FakeModel::quiet();
    (0..9)
        .take_while(|&n| pull.push(&[("totals.py", &wordy(n))]).result(&model)["exitCode"] == 0)
        .count()
}

#[test]
fn bounded_spend_past_max_pull_request_tokens_the_rules_run_and_only_a_maintainer_starts_afresh() {
    with_flaw("maxPullRequestTokens: 32000", |pull| {
        let model = FakeModel::quiet();
        assert!((1..9).contains(&passing_pushes(pull)));

        let result = pull.say(OPENER, "/quorum review").review(&model, 4);

        let gap = &result["meta"]["incomplete"][0];
        assert!(
            gap["reason"] == "budget-exhausted"
                && gap["detail"].to_string().contains("maxPullRequestTokens")
        );
        assert!(result["meta"]["rulesRead"]["wholeFiles"].as_u64() > Some(0));
        pull.command("/quorum review").review(&model, 0);
    });
}

#[test]
fn a_profile_that_does_not_gate_leaves_the_pull_requests_tokens_to_those_that_do() {
    let counts = std::cell::RefCell::new(Vec::new());
    for profiles in ["", "profiles: { code-review: {} }"] {
        with_flaw(&format!("maxPullRequestTokens: 40000\n{profiles}"), |pull| {
            counts.borrow_mut().push(passing_pushes(pull))
        });
    }

    let counts = counts.into_inner();
    assert!(counts[..3] == counts[3..] && (2..9).contains(&counts[0]), "{counts:?}");
}
