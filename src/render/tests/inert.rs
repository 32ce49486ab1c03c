//! Every text of a result is replaced by a hostile one, and every renderer is read as its sink would.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::hostile::{assert_inert_in_a_log, assert_inert_markdown, assert_plain, hostile_text};
use super::{record, runner, sample};
use crate::Record;
use crate::render::{self, Colour, Resolution};

fn replace_texts<'t>(json: &mut Value, texts: &mut impl Iterator<Item = &'t String>) {
    const WORDS: [&str; 8] =
        ["outcome", "origin", "severity", "side", "confidence", "status", "mode", "code"];
    match json {
        Value::String(text) => text.clone_from(texts.next().unwrap()),
        Value::Array(items) => items.iter_mut().for_each(|item| replace_texts(item, texts)),
        Value::Object(fields) => {
            let is_gap = fields.contains_key("detail");
            for (key, value) in fields {
                if !(WORDS.contains(&key.as_str()) || is_gap && key == "reason") {
                    replace_texts(value, texts);
                }
            }
        }
        _ => {}
    }
}

fn for_hostile_records(cases: u32, check: impl Fn(&Record)) {
    let verdicts =
        select(&[("blocked", 1), ("incomplete", 4), ("error", 3), ("error", 2), ("pass", 0)][..]);
    let shapes =
        (prop::collection::vec(hostile_text(), 1..24), verdicts, any::<[bool; 3]>(), 0..4usize);
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 300,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(
        &shapes,
        |(texts, (outcome, code), [accepted, bare, local], cited)| {
            let mut json = sample();
            (json["outcome"], json["exitCode"]) = (json!(outcome), json!(code));
            json["meta"]["error"] = json!("");
            json["kept"][0]["evidenceLine"] = json!(cited);
            if cited % 2 == 0 {
                for entry in json["kept"].as_array_mut().unwrap() {
                    (entry["title"], entry["advice"]) = (json!(""), json!(""));
                }
                json["minor"] = json!([json["kept"][2]]);
            }
            if accepted {
                json["meta"]["accepted"] = json!({"by": "", "head": "", "reason": ""});
            }
            if bare {
                (json["meta"]["incomplete"], json["unreviewed"]) = (json!([]), json!([]));
            }
            if local {
                json["meta"]["pullRequest"] = Value::Null;
            }
            replace_texts(&mut json, &mut texts.iter().cycle());
            check(&record(json));
            Ok(())
        },
    );
    result.unwrap();
}

#[test]
fn inert_output_log_lines_hold_no_command_and_no_escape() {
    for_hostile_records(128, |record| {
        for line in render::log_lines(record) {
            let line = line.finish();
            assert!(!line.contains('\n') && line.starts_with(|c: char| c.is_ascii_lowercase()));
            assert_inert_in_a_log(&line);
        }
    });
}

#[test]
fn inert_output_an_annotation_is_one_command_with_only_its_own_properties() {
    for_hostile_records(128, |record| {
        for annotation in render::annotations(record) {
            let line = annotation.finish();
            let [command] = &runner::commands(&line)[..] else { panic!("{line}") };
            let keys: Vec<_> = command.properties.iter().map(|(key, _)| key.as_str()).collect();

            assert_eq!(command.name, format!("{:?}", annotation.level).to_lowercase());
            assert!(
                matches!(keys[..], ["title"] | ["file", "title"] | ["file", "line", "title"]),
                "{line}"
            );
            assert_eq!(command.data, annotation.message.finish());
            assert_plain(&line);
        }
    });
}

#[test]
fn inert_output_the_text_report_holds_no_command_and_no_escape_but_its_own_colours() {
    let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    for_hostile_records(96, |record| {
        let plain = render::text(record, Colour::Off);

        assert_inert_in_a_log(&plain);
        assert_eq!(colour.replace_all(&render::text(record, Colour::On), ""), plain);
    });
}

#[test]
fn inert_output_json_holds_no_command_and_parses_back_to_the_same_result() {
    for_hostile_records(96, |record| {
        let json = render::json(record);

        assert_inert_in_a_log(&json);
        assert_eq!(&serde_json::from_str::<Record>(&json).unwrap(), record);
    });
}

#[test]
fn inert_output_markdown_yields_no_link_image_mention_or_html() {
    for_hostile_records(96, |record| {
        assert_inert_markdown(render::job_summary(record).as_str());
        for entry in &record.kept {
            assert_inert_markdown(render::inline_comment(&[entry]).as_str());
        }
        let shared =
            render::inline_comment(&Vec::from_iter(record.kept.iter().chain(&record.dismissed)));
        assert_inert_markdown(shared.as_str());
        let head = &record.meta.version;
        assert_inert_markdown(&render::resolved_comment(shared.as_str(), Resolution::Fixed, head));
    });
}

#[test]
fn inert_output_markdown_that_is_cut_stays_inert_and_within_its_limit() {
    for_hostile_records(32, |record| {
        for limit in [0, 90, 700, 2500] {
            let body = render::markdown(record, limit);

            assert!(body.len() <= limit, "{} bytes for a limit of {limit}", body.len());
            assert_inert_markdown(body.as_str());
        }
    });
}

#[test]
fn numbers_that_no_review_writes_cause_no_panic() {
    for number in [0, u64::from(u32::MAX)] {
        let mut json = sample();
        for entry in json["kept"].as_array_mut().unwrap() {
            entry["line"] = json!(number);
        }
        json["kept"][1]["evidenceLine"] = json!(u64::MAX);
        json["kept"][3]["fix"]["startLine"] = json!(number);
        json["coverage"][0]["added"] = json!(u64::MAX);
        let record = record(json);

        assert!(render::text(&record, Colour::Off).contains("Blocked by 2 findings"));
        assert_inert_markdown(render::job_summary(&record).as_str());
    }
}

#[test]
fn the_log_reader_finds_both_forms_wherever_the_runner_does() {
    let log = "\u{A0}::Error file=a%2Cb::x%0Ay\rtext #\u{200B}#[add-mask]z\nplain ::error::no";

    let found = runner::commands(log);

    assert_eq!(found.len(), 2);
    assert_eq!((found[0].name.as_str(), found[0].property("file")), ("error", Some("a,b")));
    assert_eq!(found[0].data, "x\ny");
    assert_eq!((found[1].name.as_str(), found[1].data.as_str()), ("add-mask", "z"));
}
