//! Text that tries to act in a log, a terminal or Markdown, and checks that it did not.

use comrak::nodes::NodeValue;
use comrak::{Arena, Options, parse_document};
use proptest::prelude::*;
use proptest::sample::select;

use super::{is_hidden, runner};

/// Stands in every hostile text, so it must never be seen outside code.
pub const CANARY: &str = "zq9";

#[rustfmt::skip]
pub const PIECES: &[&str] = &[
    "\n", "\r", "\r\n", "\n\n", " ", "    ", "\t", "\0", "\u{85}", "\u{A0}", "\u{2028}", "\u{200B}",
    "\u{200D}", "\u{202E}", "\u{FEFF}", "\u{301}", "\u{E0041}", "\u{9B}31m", "\x1b[2J", "\x1b]8;;x\x07",
    "::", ":", "::error::x", "::stop-commands::x", "\n::add-mask::x", "#", "##", "[", "]", "##[error]x",
    "##vso[task.complete]", "##teamcity[x]", "section_start:1:x", "%0A", "%25", ",line=1", ";",
    "`", "``", "```", "\n```\n", "\n~~~\n", "````````````````````````````````````````", "\\", "\\|", "|",
    "<", ">", "<img src=x>", "</details>", "</summary>", "<!--", "-->", "&#64;x", "[a](http://e.example)",
    "![a](http://e.example)", "http://e.example", "www.e.example", "a@e.example", "@zq9", "#1", "$x$",
    "[^1]", "[!NOTE]", "- [ ] ", "*", "**", "_", "~~", "---", "===", "/quorum accept", "+", "-", "é", "漢", "🙂",
];

const OUR_HTML: [&str; 7] = [
    "<details><summary>What each voter said</summary>",
    "<details><summary>Their code, votes and fixes</summary>",
    "<details><summary>Minor remarks, which got no vote</summary>",
    "<details><summary>Claims that the panel discarded</summary>",
    "<details><summary>Coverage of each file</summary>",
    "<details><summary>The result as JSON</summary>",
    "</details>",
];

pub fn hostile_text() -> impl Strategy<Value = String> {
    let piece = prop_oneof![9 => select(PIECES).prop_map(String::from), 1 => any::<char>().prop_map(String::from)];
    let run = prop::collection::vec(piece, 0..5).prop_map(|pieces| pieces.concat()).boxed();
    let times = prop_oneof![60 => Just(1), 1 => Just(150)];
    prop_oneof![
        8 => (run.clone(), run.clone(), times).prop_map(|(a, b, times)| format!("{a}{CANARY}{b}").repeat(times)),
        1 => run,
    ]
}

pub fn assert_inert_in_a_log(text: &str) {
    assert_eq!(runner::commands(text), []);
    assert_plain(text);
}

pub fn assert_plain(text: &str) {
    assert_eq!(
        text.chars().find(|&c| c != '\n' && (c.is_control() && c != '\t' || is_hidden(c))),
        None
    );
    for marker in ["##[", "##vso[", "##teamcity[", "section_start"] {
        assert!(!text.contains(marker), "{marker} in {text}");
    }
}

pub fn assert_inert_markdown(markdown: &str) {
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
