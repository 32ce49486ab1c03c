//! Which candidates get votes, and which profile goes first.

use serde_json::{Value, json};

use super::{count, each, gaps, review};
use crate::support::model::{Answer, FakeModel, Stage, finding};
use crate::support::run::diff_adding;

/// A change with one line for each word, which the finder gives that severity.
fn lines(path: &str, severities: &[&str]) -> String {
    let lines = severities.iter().enumerate().map(|(n, severity)| format!("step_{n}({severity})"));
    diff_adding(path, &lines.collect::<Vec<_>>())
}

fn ranking() -> FakeModel {
    FakeModel::start(|call| match call.stage {
        Stage::Finder => Answer::findings(call.added_lines().iter().map(|line| {
            let mut entry = finding(&line.file, line.number.unwrap(), &line.text);
            entry["severity"] = line.text.trim_end_matches(')').rsplit('(').next().into();
            entry["title"] = "A title of the finder".into();
            entry["advice"] = "Advice of the finder.".into();
            entry["lookUp"] = json!(["step_0"]);
            entry
        })),
        _ => call.reporting(""),
    })
}

fn votes_by_line(result: &Value) -> Vec<(u64, u64, &str)> {
    let kept = result["kept"].as_array().unwrap().iter();
    let number = |value: &Value| value.as_u64().unwrap();
    let mut lines: Vec<_> = kept
        .map(|it| {
            (number(&it["line"]), number(&it["totalVotes"]), it["confidence"].as_str().unwrap())
        })
        .collect();
    lines.sort();
    lines
}

#[test]
fn a_profile_that_does_not_gate_spends_by_the_finders_severity() {
    let diff = lines("a.py", &["high", "medium", "low", "none"]);
    let run = |settings: &str| {
        let config = format!("profiles: {{ code-review: {{ {settings} }} }}");
        review(&ranking(), &diff).config(config).args(["-p", "code-review"]).run().json()
    };

    let result = run("");

    assert_eq!(votes_by_line(&result), [(1, 3, "high"), (2, 1, "medium"), (4, 3, "high")]);
    assert_eq!(
        json!([result["minor"][0]["line"], result["minor"][0]["finderSeverity"]]),
        json!([3, "low"])
    );
    for settings in ["fullPanelAt: low", "gating: true"] {
        assert!(votes_by_line(&run(settings)).iter().map(|line| line.1).eq([3; 4]), "{settings}");
    }
}

#[test]
fn counted_verdict_no_voter_sees_the_title_the_advice_or_the_finders_severity() {
    let model = ranking();

    let result = review(&model, lines("a.py", &["medium"])).run().exits(1).json();

    assert_eq!(each(&result["kept"], "title"), ["A title of the finder"]);
    assert_eq!(each(&result["kept"], "advice"), ["Advice of the finder."]);
    for vote in model.votes() {
        assert!(
            !vote.user.contains("of the finder")
                && !vote.block("claim").unwrap().contains("medium")
        );
    }
}

#[test]
fn past_max_findings_low_candidates_are_minor_and_any_other_is_a_gap() {
    let run = |last: &[&str]| {
        let diff = lines("a.py", &["low"; 12]) + &lines("z.py", last);
        review(&ranking(), diff).config("maxFindings: 2\npartBytes: 200").run().json()
    };

    let (within, past) = (run(&["medium", "high"]), run(&["medium", "medium", "critical"]));

    assert_eq!((each(&within["kept"], "file"), count(&within["minor"])), (vec!["z.py"; 2], 12));
    assert_eq!((gaps(&within), gaps(&past)), (vec![], vec!["findings-capped"]));
    assert!(each(&past["kept"], "finderSeverity").contains(&"critical"));
}

#[test]
fn a_flood_of_low_candidates_is_no_gap() {
    let model = ranking();

    let result =
        review(&model, lines("a.py", &["low"; 700])).args(["-p", "code-review"]).run().json();

    assert_eq!((gaps(&result), count(&result["minor"]), model.votes().len()), (vec![], 250, 0));
    assert!(result["meta"]["notices"].to_string().contains("450 more minor"));
}

#[test]
fn adding_code_review_never_makes_a_passing_review_incomplete() {
    let model = FakeModel::start(|call| match call.stage {
        Stage::Finder => call.reporting("step_"),
        _ => Answer::reject(),
    });
    let run = |tokens: u64, profiles: &str| {
        let quorum =
            review(&model, lines("a.py", &["x"; 6])).config(format!("maxReviewTokens: {tokens}"));
        quorum.args(["-p", profiles]).run()
    };
    let least = (20..).map(|n| n * 2000).find(|&tokens| run(tokens, "security").code == 0).unwrap();

    let result = run(least, "+code-review").exits(0).json();

    let profiles: Vec<_> = result["meta"]["profiles"].as_object().unwrap().keys().collect();
    assert_eq!(profiles, ["code-review", "security", "trust-boundary"]);
    assert!(each(&result["meta"]["incomplete"], "profile").iter().all(|it| *it == "code-review"));
}

#[test]
fn a_bare_profile_id_names_each_gating_profile_that_it_turns_off() {
    let notices = |profiles| {
        let ran = review(&FakeModel::quiet(), lines("a.py", &["x"])).args(["-p", profiles]).run();
        ran.json()["meta"]["notices"].to_string()
    };

    assert!(["security", "trust-boundary"].iter().all(|id| notices("code-review").contains(id)));
    assert!(!notices("+code-review").contains("did not run"));
}

#[test]
fn a_file_that_no_gating_profile_reads_is_excluded() {
    let model = FakeModel::quiet();
    let diff = lines("src/a.py", &["x"]) + &lines("tools/b.py", &["outside"]);
    let config = "profiles: { security: { paths: [src/**] } }";

    let result = review(&model, diff).config(config).run().exits(0).json();

    assert_eq!(each(&result["coverage"], "status"), ["reviewed", "excluded"]);
    assert!(!model.saw("step_0(outside)"));
}

#[test]
fn a_suppressed_category_is_listed_as_dismissed_and_only_on_its_paths() {
    let model = ranking();
    let diff = lines("api/a.py", &["high"]) + &lines("web/b.py", &["high"]);
    let config = "profiles: { security: { suppress: [{ category: cwe-89, paths: [api/**], reason: No SQL. }] } }";

    let result = review(&model, diff).config(config).run().exits(1).json();

    assert_eq!((each(&result["kept"], "file"), model.votes().len()), (vec!["web/b.py"], 3));
    assert_eq!(result["dismissed"][0]["dismissal"], json!({ "by": "config", "reason": "No SQL." }));
}

#[test]
fn a_deleted_data_file_is_named_and_not_sent() {
    let deleting = |path: &str, count: usize| {
        let rows = "-1,2,three\n".repeat(count);
        format!("--- a/{path}\n+++ /dev/null\n@@ -1,{count} +0,0 @@\n{rows}")
    };
    for (path, rows, is_sent) in [
        ("rows.csv", 40_000, false),
        ("dump.xml", 40_000, false),
        ("cities.json", 40_000, false),
        ("checks.py", 40_000, true),
        ("dump.sql", 250_000, false),
    ] {
        let model = FakeModel::quiet();

        review(&model, deleting(path, rows)).run().exits(0);

        assert_eq!((model.saw(path), model.saw("1,2,three")), (true, is_sent), "{path}");
    }
}

#[test]
fn a_suppression_takes_a_rules_hit_but_no_claim_that_also_names_another_weakness() {
    let config = "profiles: { security: { suppress: [{ category: CWE-78, reason: Ours. }] } }";
    let model = FakeModel::start(|call| match call.stage {
        Stage::Finder => {
            let mut entry = finding("a.py", 3, "query(name)");
            entry["category"] = "CWE-78/89".into();
            Answer::findings([entry])
        }
        _ => call.reporting(""),
    });
    let diff = diff_adding("a.py", &["import os", "os.system(name)", "query(name)"]);

    let result = review(&model, diff).config(config).run().exits(1).json();

    assert_eq!(each(&result["dismissed"], "rule"), ["command-injection"]);
    assert_eq!(each(&result["kept"], "category"), ["CWE-78/89"]);
}

#[test]
fn another_wording_of_a_claim_gets_votes_only_if_the_first_does_not_block() {
    for (is_first_true, votes) in [(true, 3), (false, 6)] {
        let model = FakeModel::start(move |call| match call.stage {
            Stage::Finder => Answer::findings(["It is slow.", "It leaks."].map(|summary| {
                let mut entry = finding("a.py", 1, "step_0(high)");
                (entry["summary"], entry["advice"]) = (summary.into(), json!(["Mend it."]));
                entry
            })),
            _ => Answer::vote(is_first_true || call.user.contains("It leaks.")),
        });

        let result = review(&model, lines("a.py", &["high"])).run().exits(1).json();

        assert_eq!((count(&result["kept"]), model.votes().len()), (1, votes));
    }
}

#[test]
fn a_low_remark_that_cites_no_changed_line_is_no_gap() {
    for (severity, exit) in [("low", 0), ("medium", 4)] {
        let model = FakeModel::start(move |_| {
            let mut entry = finding("other.py", 9, "elsewhere");
            entry["severity"] = severity.into();
            Answer::findings([entry])
        });

        review(&model, lines("a.py", &["high"])).run().exits(exit);
    }
}

#[test]
fn the_only_lens_of_a_profile_gives_a_lesser_candidate_medium_confidence() {
    let config = "profiles: { own: { gating: false, prompts: { research: Find defects. } } }";
    let model = ranking();

    let run = review(&model, lines("a.py", &["high", "medium"])).config(config);

    let result = run.args(["-p", "own"]).run().json();
    assert_eq!(votes_by_line(&result), [(1, 1, "high"), (2, 1, "medium")]);
}
