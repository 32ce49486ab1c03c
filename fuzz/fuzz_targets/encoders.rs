//! No text leaves an encoder with a hidden character, a marker or a command in it.
#![no_main]

use quorum::text::{LogLine, Markdown, Untrusted, cut, excerpt, is_hidden, json_pretty};

fn assert_inert(output: &str) {
    assert!(!output.chars().any(|c| c != '\n' && is_hidden(c)));
    assert!(["##[", "##vso[", "##teamcity[", "section_start"].iter().all(|m| !output.contains(m)));
    assert!(!output.lines().any(|line| line.trim_start().starts_with("::")));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let untrusted = Untrusted::from(text);

    let line = LogLine::new("log: ").text(&untrusted).text(&untrusted).finish();
    assert!(!line.contains('\n'));
    assert_inert(&line);

    let json = json_pretty(&untrusted);
    assert_inert(&json);
    assert_eq!(serde_json::from_str::<String>(&json).ok().as_deref(), Some(text));

    let mut block = Markdown::default();
    block.diff(&untrusted);
    let (fence, rest) = block.as_str().split_once("diff\n").expect("a block opens with a fence");
    assert_eq!(rest.matches(fence).count(), 1);
    assert_inert(block.as_str());

    let mut spans = Markdown::default();
    assert!(!spans.cell(&untrusted).as_str().contains(['|', '\n']));
    assert_inert(spans.code(&untrusted).as_str());

    assert!(cut(text, 9).chars().count() <= 9);
    assert!(excerpt(text, text.len() / 2, 30).chars().count() <= 30);
});
