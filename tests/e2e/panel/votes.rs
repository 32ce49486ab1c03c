use serde_json::json;

use super::{DEFECT, count, defective, each, gaps, review};
use crate::support::model::{Answer, Call, FakeModel, Fault, Stage, finding};

const LENSES: [&str; 3] = ["reachability", "impact", "defenses"];

/// A letter for each lens: keep, reject or fail.
fn voting(votes: &'static str) -> FakeModel {
    FakeModel::start(move |call| ballot(call, votes).unwrap_or_else(|| call.reporting(DEFECT)))
}

fn ballot(call: &Call, votes: &str) -> Option<Answer> {
    let lens = LENSES.iter().position(|&lens| call.lens() == Some(lens))?;
    Some(match votes.as_bytes()[lens] {
        b'k' => Answer::keep(),
        b'r' => Answer::reject(),
        _ => Fault::Unavailable.into(),
    })
}

#[test]
fn counted_verdict_every_mix_of_votes_has_its_result() {
    for (votes, list, confidence, gap, exit) in [
        ("kkk", "kept", Some("high"), None, 1),
        ("kkr", "kept", Some("medium"), None, 0),
        ("kfk", "kept", Some("medium"), Some("vote-failed"), 4),
        ("rkr", "discarded", None, None, 0),
        ("krf", "unreviewed", None, None, 4),
        ("ffk", "unreviewed", None, None, 4),
        ("rrr", "discarded", None, None, 0),
        ("rfr", "discarded", None, None, 0),
        ("frf", "unreviewed", None, None, 4),
        ("fff", "unreviewed", None, None, 4),
    ] {
        let model = voting(votes);

        let result = review(&model, defective()).run().exits(exit).json();

        let finding = &result[list][0];
        assert_eq!(finding["confidence"].as_str(), confidence, "{votes}");
        assert_eq!(finding["keptVotes"], votes.matches('k').count(), "{votes}");
        assert_eq!(each(&finding["votes"], "lens"), LENSES, "{votes}");
        assert_eq!(gaps(&result), Vec::from_iter(gap), "{votes}");
        let lifted = review(&model, defective()).arg("--allow-incomplete").run();
        assert_eq!(lifted.code, if exit == 4 { 0 } else { exit }, "{votes}");
    }
}

#[test]
fn counted_verdict_vote_requests_do_not_depend_on_other_votes() {
    let requests = |votes| {
        let model = voting(votes);
        review(&model, defective()).config("concurrency: 1").run();
        let without_nonce = |call: &Call| {
            let nonce = &call.user.split_once("<diff-").unwrap().1[..32];
            call.request.body.to_string().replace(nonce, "")
        };
        model.votes().iter().map(without_nonce).collect::<Vec<_>>()
    };

    let unanimous = requests("kkk");

    assert_eq!(unanimous.len(), 3);
    for votes in ["rrr", "frk", "rfk"] {
        assert_eq!(requests(votes), unanimous, "{votes}");
    }
}

#[test]
fn counted_verdict_a_model_states_no_confidence_and_writes_no_evidence_or_fix() {
    let model = FakeModel::start(|call| match call.lens() {
        Some(lens) => {
            Answer::json(json!({ "reasoning": "", "keep": lens != "impact", "confidence": "high" }))
        }
        None => {
            let mut entry = finding("src/app.py", 3, "invented quote");
            for key in ["confidence", "evidence", "fix"] {
                entry[key] = "invented".into();
            }
            Answer::findings([entry])
        }
    });

    let ran = review(&model, defective()).run().exits(0);

    let kept = &ran.json()["kept"][0];
    assert_eq!((&kept["confidence"], &kept["quoteMatched"]), (&json!("medium"), &json!(false)));
    assert!(kept["evidence"].as_str().unwrap().contains(DEFECT));
    assert!(!ran.stdout.contains("invented"));
    assert!(model.votes().iter().all(|vote| !vote.user.contains("invented")));
}

/// Three claims on one line, two of them alike, with the votes that each category gets.
fn rival_claims(first: &'static str, second: &'static str) -> FakeModel {
    FakeModel::start(move |call| {
        let votes = if call.block("claim").is_some_and(|claim| claim.contains("CWE-2")) {
            second
        } else {
            first
        };
        ballot(call, votes).unwrap_or_else(|| {
            Answer::findings(["CWE-1", "cwe-1", "CWE-2"].map(|category| {
                let mut entry = finding("src/app.py", 3, DEFECT);
                entry["category"] = category.into();
                entry
            }))
        })
    })
}

#[test]
fn alike_claims_are_merged_and_two_categories_on_one_line_are_two_findings() {
    let model = rival_claims("kkk", "kkk");

    let result = review(&model, defective()).run().exits(1).json();

    let (mut categories, ids) = (each(&result["kept"], "category"), each(&result["kept"], "id"));
    categories.sort_unstable();
    assert_eq!((categories, model.votes().len()), (vec!["CWE-1", "CWE-2"], 6));
    assert_ne!(ids[0], ids[1]);
}

#[test]
fn no_silent_gap_a_weak_claim_cannot_cover_one_whose_votes_failed() {
    let result = review(&rival_claims("kkr", "fff"), defective()).run().exits(4).json();

    assert_eq!(
        (count(&result["kept"]), each(&result["unreviewed"], "category")),
        (1, vec!["CWE-2"])
    );
}

#[test]
fn a_users_profile_brings_its_prompt_lenses_policy_and_guidelines() {
    let model = FakeModel::start(|call| match call.lens() {
        Some(lens) => Answer::vote(lens == "meaning"),
        None => call.reporting(DEFECT),
    });
    let config = "profiles:
  security: { enabled: false }
  naming:
    policy: { high: any }
    prompts: { research: Find misleading names. }
    lenses: [{ id: meaning, question: Does it mislead }, { id: length, question: Is it too long }]
    guidelines: [{ file: app.md, paths: ['src/**'] }, { file: docs.md, paths: ['docs/**'] }]";
    let quorum = review(&model, defective())
        .file("app.md", "Verbs for functions.")
        .file("docs.md", "Short words.");

    let result = quorum.config(config).run().exits(1).json();

    assert_eq!(each(&result["kept"], "profile"), ["naming"]);
    assert!(model.finder_calls()[0].system.starts_with("Find misleading names."));
    assert!(
        model.calls().iter().all(|call| call.system.ends_with("fits.\n\nVerbs for functions."))
    );
    assert!(model.votes().iter().any(|vote| vote.user.ends_with("Is it too long")));
}

#[test]
fn code_review_reports_but_neither_its_findings_nor_its_failures_gate() {
    let finds = FakeModel::finding(DEFECT);
    let fails = FakeModel::start(|_| Fault::Unavailable.into());
    let run = |model| review(model, defective()).args(["-p", "code-review"]).run().exits(0).json();

    let (found, failed) = (run(&finds), run(&fails));

    assert_eq!(
        (&found["kept"][0]["confidence"], &found["kept"][0]["blocking"]),
        (&json!("high"), &json!(false))
    );
    assert_eq!(each(&found["kept"][0]["votes"], "lens"), ["trigger", "consequence", "handling"]);
    assert_eq!(
        (gaps(&failed), each(&failed["coverage"], "status")),
        (vec!["research-failed"], vec!["gap"])
    );
}

#[test]
fn the_candidates_of_several_finders_are_merged() {
    let first = FakeModel::finding(DEFECT);
    let second = FakeModel::finding("request");
    let config = format!(
        "providers: {{ a: {}, b: {} }}\nroles: {{ research: [a, b], voter: a }}",
        first.yaml(""),
        second.yaml("")
    );
    let quorum = crate::support::run::quorum().env("MODEL_KEY", crate::support::model::KEY);

    let result = quorum.config(config).stdin(defective()).run().exits(1).json();

    assert_eq!((count(&result["kept"]), first.votes().len()), (3, 9));
    assert!(second.calls().iter().all(|call| call.stage == Stage::Finder));
}
