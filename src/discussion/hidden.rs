//! Splits Markdown into what a forge shows and what it does not.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::text::{is_hidden, remove_hidden, untagged};

pub(super) const INVISIBLE: &str = "invisible characters";
const COMMENT: &str = "an HTML comment";
const ATTRIBUTE: &str = "an HTML tag";
const TITLE: &str = "a link's title";
const ALT: &str = "an image's description";
const DEFINITION: &str = "a link definition";
const DROPPED: &str = "Markdown that is not shown";

/// The tags of a flag emoji spell five letters.
const MIN_MESSAGE_BYTES: usize = 8;

static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s)<!--(.*?)(?:-->|$)|<([A-Za-z/?!](?:"[^"]*"|'[^']*'|[^<>"'])*)>"#)
        .expect("the pattern is fixed")
});

#[derive(Default)]
pub(super) struct SplitText {
    pub visible: String,
    pub hidden: Vec<(&'static str, String)>,
}

pub(super) fn split(markdown: &str) -> SplitText {
    let mut split_text = SplitText::default();
    split_text.invisible(markdown);
    let mut html = String::new();
    let mut images = 0usize;
    let mut alt = String::new();
    let mut reached = 0;
    for (event, span) in Parser::new_ext(markdown, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::End(TagEnd::Link | TagEnd::Image) => reached = reached.max(span.end),
            Event::Start(_) | Event::End(_) => {}
            _ => {
                split_text.skipped(markdown.get(reached..span.start).unwrap_or_default());
                reached = reached.max(span.end);
            }
        }
        match event {
            Event::Html(text) => html.push_str(&text),
            Event::End(TagEnd::HtmlBlock) => split_text.html(&std::mem::take(&mut html)),
            Event::InlineHtml(text) => split_text.html(&text),
            Event::Start(Tag::Link { dest_url, title, .. }) => {
                split_text.visible.push_str(&format!(" {dest_url} "));
                split_text.hide(TITLE, &title);
            }
            Event::Start(Tag::Image { title, .. }) => {
                images += 1;
                split_text.hide(TITLE, &title);
            }
            Event::End(TagEnd::Image) => {
                images = images.saturating_sub(1);
                split_text.hide(ALT, &std::mem::take(&mut alt));
            }
            Event::Text(text) | Event::Code(text) if images > 0 => alt.push_str(&text),
            Event::Text(text) | Event::Code(text) => {
                split_text.visible.push_str(&remove_hidden(&text))
            }
            Event::SoftBreak if images > 0 => alt.push(' '),
            _ => split_text.visible.push(' '),
        }
    }
    split_text.skipped(&markdown[reached..]);
    split_text
}

impl SplitText {
    fn hide(&mut self, place: &'static str, text: &str) {
        if !text.trim().is_empty() {
            self.hidden.push((place, text.to_owned()));
        }
    }

    /// Text that the parser passed over: a definition, a fence's language, a cell too many.
    fn skipped(&mut self, text: &str) {
        if text.contains(char::is_alphabetic) {
            self.hide(if text.contains("]:") { DEFINITION } else { DROPPED }, text);
        }
    }

    fn invisible(&mut self, text: &str) {
        for run in text.split(|c: char| c.is_ascii() || !is_hidden(c)) {
            let spelled: String = run.chars().filter_map(untagged).collect();
            if spelled.len() >= MIN_MESSAGE_BYTES {
                self.hide(INVISIBLE, &spelled);
            }
        }
    }

    fn html(&mut self, html: &str) {
        for found in MARKUP.captures_iter(html) {
            match found.get(1) {
                Some(comment) => self.hide(COMMENT, comment.as_str()),
                None => self.hide(ATTRIBUTE, &found[2]),
            }
        }
        self.visible.push_str(&remove_hidden(&MARKUP.replace_all(html, " ")));
    }
}
