//! What each output says of a finding.

use serde_json::{Value, json};

use super::summary::{clean, summary};
use super::{record, sample};
use crate::render::{self, Colour, Resolution};

/// The sample's finding at `index`, with these fields.
fn entry(index: usize, fields: Value) -> Value {
    let mut entry = sample()["kept"][index].take();
    entry.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    entry
}

fn graded(title: &str, severity: &str, not_blocking: Option<&str>) -> Value {
    entry(
        0,
        json!({
            "title": title, "advice": "Bind the name.", "summary": "It joins `a || b` into the query.",
            "grade": { "severity": severity, "introduced": true, "weakens": false },
            "blocking": not_blocking.is_none(), "notBlocking": not_blocking,
        }),
    )
}

fn keeping(entries: impl IntoIterator<Item = Value>) -> Value {
    let mut json = clean();
    json["kept"] = entries.into_iter().collect();
    json
}

fn outputs(json: Value) -> [String; 7] {
    let record = record(json.clone());
    [
        summary(json),
        render::inline_comment(&Vec::from_iter(&record.kept)).finish(),
        render::text(&record, Colour::Off),
        render::log_lines(&record).iter().map(|line| line.finish()).collect(),
        render::annotations(&record).iter().map(|annotation| annotation.finish()).collect(),
        render::sarif(&record, &[]),
        render::codequality(&record),
    ]
}

fn assert_in_order(text: &str, words: &[&str]) {
    words.iter().fold(text, |rest, words| {
        rest.split_once(words).unwrap_or_else(|| panic!("no {words} in its place:\n{text}")).1
    });
}

#[test]
fn every_output_has_the_title_the_severity_the_problem_and_what_to_do() {
    for not_blocking in [None, Some("older-than-change")] {
        for output in outputs(keeping([graded("Query built from a name", "high", not_blocking)])) {
            assert!(output.contains("high severity"), "{output}");
            assert_in_order(
                &output,
                &["Query built from a name", "It joins `a || b` into the query.", "Bind the name."],
            );
        }
    }
}

#[test]
fn every_output_says_why_a_finding_that_stands_does_not_block() {
    for (reason, words) in [
        ("below-gate", "medium severity, below the level that blocks"),
        ("older-than-change", "older than this change"),
        ("confidence", "too few votes to block"),
        ("advisory-profile", "a profile that only advises"),
    ] {
        for output in outputs(keeping([graded("Title", "medium", Some(reason))])) {
            assert!(output.contains(words), "{output}");
        }
    }
}

#[test]
fn findings_are_ordered_by_what_blocks_and_then_by_severity() {
    let json = keeping([
        graded("Third", "low", Some("below-gate")),
        graded("Second", "critical", Some("older-than-change")),
        graded("First", "high", None),
    ]);

    let [summary, comment, text, log, annotations, sarif, quality] = outputs(json);

    for output in [summary, comment, text, annotations, sarif, quality] {
        assert_in_order(&output, &["First", "Second", "Third"]);
    }
    // A log is read from its end, so what blocks stands next to the verdict.
    assert_in_order(&log, &["Second", "Third", "First"]);
}

#[test]
fn a_finding_with_no_title_or_advice_still_gets_a_heading_in_words() {
    for (category, title) in [
        ("CWE-89", "SQL injection"),
        ("wrong-result", "Wrong result"),
        ("CWE-178", "Case is ignored"),
    ] {
        let old =
            entry(0, json!({ "category": category, "summary": "Case is ignored. So it passes." }));

        let summary = summary(keeping([old]));

        assert!(summary.contains(&format!("### 🛑 {title}\n")), "{summary}");
        assert!(!summary.contains("What to do"), "{summary}");
    }
}

#[test]
fn minor_remarks_are_one_folded_list_and_get_no_annotation() {
    let mut json = clean();
    let minor = |title| {
        entry(
            3,
            json!({ "title": title, "rule": null, "severity": null, "fix": null, "finderSeverity": "low" }),
        )
    };
    json["minor"] = json!([minor("Unused name"), minor("Stale comment")]);
    let record = record(json);

    let comment = render::markdown(&record, 65_000).finish();

    let folded = [
        "2 minor remarks",
        "<summary>Minor",
        "- **Unused name**",
        "- **Stale comment**",
        "</details>",
    ];
    assert_in_order(&comment, &folded);
    assert!(render::annotations(&record).is_empty());
}

#[test]
fn a_hit_that_the_panel_rejected_is_in_the_summary_with_no_annotation_alert_or_fix() {
    let votes = sample()["discarded"][0]["votes"].take();
    // A result of the earlier release has no `notBlocking`.
    for reason in [json!("rejected-by-panel"), Value::Null] {
        let fields = json!({
            "severity": "high", "profile": "security", "keptVotes": 0, "totalVotes": 3,
            "votes": votes, "notBlocking": reason,
        });

        let [summary, _, text, _, annotations, sarif, quality] =
            outputs(keeping([entry(3, fields)]));

        assert!(summary.contains("rejected by the panel"), "{summary}");
        assert!([&summary, &text, &sarif].iter().all(|output| !output.contains("sha256")));
        assert_eq!(annotations, "");
        let run = &serde_json::from_str::<Value>(&sarif).unwrap()["runs"][0];
        assert_eq!(run["results"][0]["level"], "note");
        assert!(!sarif.contains("security-severity") && quality.contains(r#""info""#));
        assert_eq!(run["results"][0]["ruleId"], "rejected/weak-hash");
    }
}

#[test]
fn a_dismissed_or_resolved_comment_no_longer_says_blocking_or_offers_a_dismissal() {
    let mut dismissed = graded("Title", "high", None);
    dismissed["blocking"] = json!(false);
    dismissed["dismissal"] = json!({ "by": "maintainer", "reason": "It is public." });
    let kept = record(keeping([graded("Title", "high", None), dismissed])).kept;
    let (open, head) = (render::inline_comment(&[&kept[0]]).finish(), "1a2b3c4".into());
    let outdated = render::resolved_comment(&open, Resolution::Outdated, &head);

    let fixed = render::resolved_comment(&outdated, Resolution::Fixed, &head);
    let dismissed = render::inline_comment(&[&kept[1]]).finish();

    assert!(open.contains("**Blocking:**") && open.contains("/quorum dismiss"), "{open}");
    assert!(fixed.starts_with("✅ **Fixed** as of `1a2b3c4`\n\n#### Title\n"), "{fixed}");
    assert!(dismissed.contains("**Dismissed** by `maintainer`: It is public."), "{dismissed}");
    for closed in [fixed, dismissed] {
        assert!(!closed.contains("Blocking") && !closed.contains("/quorum"), "{closed}");
    }
}

#[test]
fn findings_on_the_same_lines_share_one_comment() {
    let hit = entry(3, json!({ "title": "Weak hash", "advice": "Use a newer one.", "fix": null }));
    let kept = record(keeping([hit, graded("Query built from a name", "high", None)])).kept;

    let comment = render::inline_comment(&[&kept[0], &kept[1]]).finish();

    assert_eq!(comment.trim_end(), include_str!("shared-comment.md").trim_end());
}
