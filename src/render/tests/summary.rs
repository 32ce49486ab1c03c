use serde_json::{Value, json};

use super::{record, runner, sample};
use crate::render::{self, Colour};
use crate::text::Level;

const ACCEPT: &str = "`/quorum accept 9f2c4e6a8b0d1f3e5a7c9b1d3f5e7a9c0b2d4f6e REASON`";
const DISMISS: &str = "`/quorum dismiss 5b0e7c1d9a424f6e8c3b2a1d0f9e8d7c REASON`";

pub fn clean() -> Value {
    let mut json = sample();
    (json["outcome"], json["exitCode"]) = (json!("pass"), json!(0));
    for list in ["kept", "unreviewed", "dismissed"] {
        json[list] = json!([]);
    }
    for list in ["incomplete", "flags", "notices"] {
        json["meta"][list] = json!([]);
    }
    json
}

fn incomplete(files: usize) -> Value {
    let mut json = clean();
    (json["outcome"], json["exitCode"]) = (json!("incomplete"), json!(4));
    let gap = |n| json!({"profile": "security", "reason": "deadline", "file": format!("f{n}.py"), "detail": "no time was left"});
    json["meta"]["incomplete"] = (0..files).map(gap).collect();
    json
}

/// The summary without the JSON at its end, which holds every text anyway.
pub fn summary(json: Value) -> String {
    let summary = render::job_summary(&record(json)).finish();
    summary.split("<details><summary>The result as JSON").next().unwrap().to_owned()
}

#[test]
fn version_1_of_the_result_reads_and_writes_back_every_field() {
    let written: Value = serde_json::from_str(&render::json(&record(sample()))).unwrap();

    let mut expected = sample();
    expected["minor"] = json!([]);
    assert_eq!(written, expected);
}

#[test]
fn the_summary_goes_from_the_verdict_to_what_to_do_to_the_details() {
    let summary = summary(sample());
    let in_order = [
        "## ❌ Blocked by 2 findings",
        "**Author:**",
        "**Maintainer:**",
        ACCEPT,
        "The change edits `.github/quorum.yml`. This review",
        "`app/users.py:7`",
        "3 of 3 votes",
        DISMISS,
        "Also post the environment",
        "from an earlier review",
        "budget-exhausted",
        "1 of 3 votes to keep, 2 failed",
        "medium severity, below the level at which a rule blocks",
        "`app/admin.py:21` (removed)",
        "too few votes to block · 2 of 3 votes",
        "Stored digests no longer match.",
        "ai-addressed-text",
        "by `config`: dummy values",
        "The rules read 7 whole files",
        "Dropped 1 claim",
        "41,250 tokens in (22,800 cached) and 1,930 out, 0.0910 USD",
    ];

    in_order.iter().fold(summary.as_str(), |rest, words| {
        rest.split_once(words).unwrap_or_else(|| panic!("no {words} in its place:\n{summary}")).1
    });
}

#[test]
fn above_its_first_section_a_summary_says_what_happened_why_and_what_to_do() {
    let (mut flagged, mut refused) = (clean(), clean());
    flagged["meta"]["flags"] = sample()["meta"]["flags"].take();
    (refused["outcome"], refused["exitCode"]) = (json!("error"), json!(2));
    refused["meta"]["error"] = json!("one slip\nanother");
    let cases: [(Value, &[&str]); 4] = [
        (clean(), &["✅ Passed with no findings; 1 binary file not read\n", "Nothing to fix"]),
        (flagged, &["but 1 place is worth a look", "Read what follows"]),
        (incomplete(1), &["Incomplete", "no time was left", "raise reviewTimeoutMs", ACCEPT]),
        (refused, &["Not reviewed", "Correct this", "- one slip\n- another"]),
    ];
    for (json, expected) in cases {
        let summary = summary(json);
        let top = summary.split("\n###").next().unwrap();

        assert!(expected.iter().all(|words| top.contains(words)), "{top}");
    }
}

#[test]
fn commands_are_offered_only_where_there_is_a_pull_request_to_comment_on() {
    let mut local = sample();
    local["meta"]["pullRequest"] = Value::Null;

    assert!(!summary(local).contains("`/quorum"));
    assert!(!render::text(&record(sample()), Colour::Off).contains("/quorum dismiss"));
}

#[test]
fn a_comment_is_one_line_when_all_is_well_and_only_then() {
    let mut flagged = clean();
    flagged["meta"]["flags"] = sample()["meta"]["flags"].take();
    let lines = |json| render::markdown(&record(json), 65_000).as_str().lines().count();

    assert_eq!(lines(clean()), 1);
    assert!(lines(flagged) > 1);
}

#[test]
fn many_gaps_of_one_cause_are_one_entry() {
    let summary = summary(incomplete(500));
    let log = render::log_lines(&record(incomplete(500)));

    assert_eq!(summary.matches("no time was left").count(), 1);
    assert!(summary.contains("and 495 more files") && summary.contains(ACCEPT), "{summary}");
    assert_eq!(log.iter().filter(|line| line.finish().starts_with("gap: ")).count(), 1);
}

#[test]
fn accepted_gaps_stay_in_view_with_who_accepted_them_and_why() {
    let mut json = incomplete(1);
    (json["outcome"], json["exitCode"]) = (json!("pass"), json!(0));
    json["meta"]["accepted"] =
        json!({"by": "maintainer", "head": json["meta"]["head"], "reason": "read by hand"});

    let summary = summary(json);

    assert!(summary.contains("accepted by `maintainer`: read by hand"), "{summary}");
    assert!(summary.contains("`f0.py`") && !summary.contains("/quorum accept"));
}

#[test]
fn a_cut_body_says_so_and_keeps_the_verdict_the_blocking_findings_and_the_gaps() {
    let mut json = sample();
    let advice = json["kept"][3].clone();
    json["kept"].as_array_mut().unwrap().extend(vec![advice; 300]);

    let body = render::markdown(&record(json), 2000).finish();

    assert!(body.len() <= 2000);
    for words in
        ["Blocked by 2", "app/users.py:7", "ci/setup.sh:3", DISMISS, "data/seed.sql", "was cut"]
    {
        assert!(body.contains(words), "no {words} in\n{body}");
    }
}

#[test]
fn a_job_summary_leaves_out_the_json_before_it_would_pass_the_runners_limit() {
    let mut json = sample();
    json["coverage"] = vec![json["coverage"][0].clone(); 20_000].into();

    let summary = render::job_summary(&record(json)).finish();

    assert!(summary.len() < 1 << 20 && !summary.contains("```json"));
    assert!(summary.contains("And 19800 more."));
    assert!(render::job_summary(&record(sample())).as_str().contains("```json"));
}

#[test]
fn annotations_stop_at_ten_a_level_and_blocking_findings_come_first() {
    let mut json = sample();
    let (blocking, advice) = (json["kept"][0].clone(), json["kept"][3].clone());
    json["kept"] = [vec![advice; 15], vec![blocking; 15]].concat().into();

    let annotations = render::annotations(&record(json));

    let count = |level| annotations.iter().filter(|annotation| annotation.level == level).count();
    assert_eq!([Level::Error, Level::Warning, Level::Notice].map(count), [10, 10, 1]);
    for annotation in &annotations[..10] {
        let command = runner::commands(&annotation.finish()).remove(0);
        assert_eq!(
            (command.property("file"), command.property("line")),
            (Some("app/users.py"), Some("7"))
        );
    }
}

#[test]
fn a_removed_line_is_not_annotated_on_whatever_line_took_its_number() {
    let annotations = render::annotations(&record(sample()));
    let of_admin = |file: &crate::Untrusted| file.expose() == "app/admin.py";

    let removed = annotations
        .iter()
        .find(|annotation| annotation.file.as_ref().is_some_and(of_admin))
        .unwrap();

    assert_eq!(removed.line, None);
    assert!(removed.message.finish().contains("app/admin.py:21 (removed)"));
}

#[test]
fn the_text_report_underlines_the_cited_line_under_its_number() {
    let text = render::text(&record(sample()), Colour::Off);
    let mut lines = text.lines().skip_while(|line| !line.starts_with("7 |"));

    assert!(lines.next().unwrap().contains("cursor.execute(f\"SELECT"), "{text}");
    assert!(lines.next().unwrap().starts_with("  |     ^^^"), "{text}");
    assert!(text.contains("21 |     require_staff(user)"), "{text}");
}

#[test]
fn an_inline_comment_has_the_vote_split_and_the_line_that_dismisses_it() {
    let comment = render::inline_comment(&[&record(sample()).kept[0]]).finish();

    assert!(comment.contains("3 of 3 votes") && comment.contains(DISMISS), "{comment}");
}

#[test]
fn a_line_break_in_a_models_words_reads_as_a_space() {
    let mut json = sample();
    let mut kept = json["kept"].as_array_mut().unwrap().iter_mut();
    let judged = kept.find(|entry| entry["votes"][0]["keep"] == true).unwrap();
    judged["summary"] = json!("It leaks.\r\nAnyone can call it.");
    judged["votes"][0]["reasoning"] = json!("It is public.\n\nNothing checks.\n");

    for report in [render::text(&record(json.clone()), Colour::Off), summary(json)] {
        assert!(report.contains("It leaks. Anyone can call it."), "{report}");
        assert!(report.contains("It is public. Nothing checks."), "{report}");
    }
}
