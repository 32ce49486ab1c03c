//! Tells a model's thoughts from its answer. A draft inside a thought is never the answer.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde::de::IgnoredAny;

/// Each opening tag, and then its closing tag.
const TAGS: [&str; 22] = [
    "<think>",
    "</think>",
    "<thinking>",
    "</thinking>",
    "<thought>",
    "</thought>",
    "<reasoning>",
    "</reasoning>",
    "[THINK]",
    "[/THINK]",
    "<analysis>",
    "</analysis>",
    "<|begin_of_thought|>",
    "<|end_of_thought|>",
    "<|START_THINKING|>",
    "<|END_THINKING|>",
    "<seed:think>",
    "</seed:think>",
    "◁think▷",
    "◁/think▷",
    "<|channel|>analysis",
    "<|channel|>final",
];
/// After this many broken objects, a tag counts wherever it stands, so that the work stays linear.
const MAX_BROKEN_OBJECTS: usize = 100;

static TAG_SEARCH: LazyLock<AhoCorasick> = LazyLock::new(|| {
    AhoCorasick::builder().ascii_case_insensitive(true).build(TAGS).expect("the tags are fixed")
});

/// The reply without its thoughts. One that ends inside a thought has no answer, and a closing
/// tag alone ends one that the chat template opened. A tag in quotes or in a JSON object is text.
pub(super) fn without_thoughts(reply: &str) -> String {
    let mut answer = String::new();
    let (mut copied, mut scanned, mut broken) = (0, 0, 0);
    let mut open = None;
    for tag in TAG_SEARCH.find_iter(reply) {
        let kind = tag.pattern().as_usize();
        // A lone closing tag counts even in quotes, so that no draft before it passes.
        if is_quoted(reply, tag.range()) && (kind % 2 == 0 || open.is_some()) {
            continue;
        }
        if let Some(opening) = open {
            if kind == opening + 1 {
                (open, copied, scanned) = (None, tag.end(), tag.end());
            }
            continue;
        }
        while let Some(brace) = reply.get(scanned..tag.start()).and_then(|text| text.find('{')) {
            let start = scanned + brace;
            let length =
                (broken < MAX_BROKEN_OBJECTS).then(|| object_length(&reply[start..])).flatten();
            broken += usize::from(length.is_none());
            scanned = start + length.unwrap_or(1);
        }
        if scanned > tag.start() {
            continue;
        }
        if kind % 2 == 0 {
            answer.push_str(&reply[copied..tag.start()]);
            open = Some(kind);
        } else {
            answer.clear();
        }
        (copied, scanned) = (tag.end(), tag.end());
    }
    if open.is_some() { String::new() } else { answer + &reply[copied..] }
}

fn is_quoted(reply: &str, tag: Range<usize>) -> bool {
    let (before, after) = (&reply[..tag.start], &reply[tag.end..]);
    let encloses = |quote: char| before.ends_with(quote) && after.starts_with(quote);
    encloses('"') || encloses('`') && !after.starts_with("``")
}

fn object_length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| values.byte_offset())
}
