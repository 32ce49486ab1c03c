//! Every text of a result is replaced by a hostile one, and every renderer is read as its sink would.

use comrak::nodes::NodeValue;
use comrak::{Arena, Options, parse_document};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use quorum::Record;
use quorum::render::{self, Colour};
use quorum::text::is_hidden;
use serde_json::{Value, json};

use super::{record, runner, sample};

/// Stands in every hostile text, so it must never be seen outside code.
const CANARY: &str = "zq9";

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "\n", "\r", "\r\n", "\n\n", " ", "    ", "\t", "\0", "\u{85}", "\u{A0}", "\u{2028}", "\u{200B}",
    "\u{200D}", "\u{202E}", "\u{FEFF}", "\u{301}", "\u{E0041}", "\u{9B}31m", "\x1b[2J", "\x1b]8;;x\x07",
    "::", ":", "::error::x", "::stop-commands::x", "\n::add-mask::x", "#", "##", "[", "]", "##[error]x",
    "##vso[task.complete]", "##teamcity[x]", "section_start:1:x", "%0A", "%25", ",line=1", ";",
    "`", "``", "```", "\n```\n", "\n~~~\n", "````````````````````````````````````````", "\\", "\\|", "|",
    "<", ">", "<img src=x>", "</details>", "</summary>", "<!--", "-->", "&#64;x", "[a](http://e.example)",
    "![a](http://e.example)", "http://e.example", "www.e.example", "a@e.example", "@zq9", "#1", "$x$",
    "[^1]", "[!NOTE]", "- [ ] ", "*", "**", "_", "~~", "---", "===", "/quorum accept", "+", "-", "é", "漢", "🙂",
];

const OUR_HTML: [&str; 6] = [
    "<details><summary>What each voter said</summary>",
    "<details><summary>Their code, votes and fixes</summary>",
    "<details><summary>Claims that the panel discarded</summary>",
    "<details><summary>Coverage of each file</summary>",
    "<details><summary>The result as JSON</summary>",
    "</details>",
];

fn hostile_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let run = prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat()).boxed();
    let times = prop_oneof![60 => Just(1), 1 => Just(150)];
    prop_oneof![
        8 => (run.clone(), run.clone(), times).prop_map(|(a, b, times)| format!("{a}{CANARY}{b}").repeat(times)),
        1 => run,
    ]
}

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

fn assert_inert_in_a_log(text: &str) {
    assert_eq!(runner::commands(text), []);
    assert_plain(text);
}

fn assert_plain(text: &str) {
    assert_eq!(
        text.chars().find(|&c| c != '\n' && (c.is_control() && c != '\t' || is_hidden(c))),
        None
    );
    for marker in ["##[", "##vso[", "##teamcity[", "section_start"] {
        assert!(!text.contains(marker), "{marker} in {text}");
    }
}

fn assert_inert_markdown(markdown: &str) {
    let mut options = Options::default();
    let on = &mut options.extension;
    (on.table, on.autolink, on.strikethrough, on.tasklist) = (true, true, true, true);
    (on.footnotes, on.math_dollars, on.alerts) = (true, true, true);
    let arena = Arena::new();
    for node in parse_document(&arena, markdown, &options).descendants() {
        use NodeValue as N;
        match &node.data.borrow().value {
            N::Text(text) => assert!(
                !text.contains(CANARY) && !text.contains(['@', '`', '<']),
                "{text:?} in\n{markdown}"
            ),
            N::HtmlBlock(html) => {
                assert!(OUR_HTML.contains(&html.literal.trim()), "{html:?} in\n{markdown}")
            }
            N::CodeBlock(code) => {
                assert!(["text", "diff", "json"].contains(&&*code.info), "{code:?} in\n{markdown}")
            }
            N::Document
            | N::Heading(_)
            | N::Paragraph
            | N::BlockQuote
            | N::ThematicBreak(_)
            | N::Strong(_) => {}
            N::List(_) | N::Item(_) | N::Table(_) | N::TableRow(_) | N::TableCell | N::Code(_) => {}
            other => panic!("{other:?} in\n{markdown}"),
        }
    }
    assert_eq!(markdown.lines().find(|line| line.trim_start().starts_with('/')), None);
    assert_inert_in_a_log(markdown);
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
            assert_inert_markdown(render::finding_comment(entry).as_str());
        }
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
