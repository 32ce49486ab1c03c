//! Splits a sentence into text, which is safe once it is escaped, and code spans.
//!
//! Forges look for mentions, references and emoji after unescaping, but never inside code. So a
//! word that could become one goes into a span, and so does what the writer marked as code.

use std::sync::LazyLock;

use regex::Regex;

static ACTIVE_WORD: LazyLock<Regex> = LazyLock::new(|| {
    let forms = [
        // Mentions, e-mail addresses, HTML, math and a stray backtick.
        "[@<$`]",
        // Issues, GitLab's other references, entities, URLs and emoji.
        "[#!~%&^:].",
        // GitLab's project references and inline diffs.
        r"[[:word:]]>|[\[{][+-]",
        // Host names.
        r"(?i-u:www)|[[:alpha:]]{2}\.[[:alpha:]]|[[:alpha:]]\.[[:alpha:]]{2}",
        // Commit ids.
        r"(?-u:\b)[[:xdigit:]]{7,}(?-u:\b)",
        // `GH-1`, and the ticket numbers that a repository can set up as links.
        "[[:alpha:]].*[0-9]|[0-9].*[[:alpha:]]",
    ];
    Regex::new(&forms.join("|")).expect("the pattern is fixed")
});

/// Chinese, Japanese and Thai set no spaces, so one word can be a sentence. Only ASCII can act, so
/// the runs in those scripts stay outside a span.
static SCRIPT_RUN: LazyLock<Regex> = LazyLock::new(|| {
    let scripts = r"\x{0E00}-\x{0E7F}\x{3000}-\x{9FFF}\x{FF00}-\x{FFEF}";
    Regex::new(&format!("[{scripts}]+|[^{scripts}]+")).expect("the pattern is fixed")
});

pub(super) enum Inline<'a> {
    /// Already escaped.
    Text(String),
    Code(&'a str),
}

/// `line` must hold no line end or hidden character.
pub(super) fn inlines(line: &str) -> Vec<Inline<'_>> {
    let mut inlines = Vec::new();
    let mut rest = line.trim();
    while let Some((before, code, after)) = first_span(rest) {
        push_words(&mut inlines, before);
        inlines.push(Inline::Code(code));
        rest = after;
    }
    push_words(&mut inlines, rest);
    inlines
}

/// The text before, inside and after the first pair of equally long runs of backticks.
fn first_span(text: &str) -> Option<(&str, &str, &str)> {
    let mut runs: Vec<(usize, usize)> = Vec::new();
    for (at, _) in text.match_indices('`') {
        match runs.last_mut() {
            Some((_, end)) if *end == at => *end += 1,
            _ => runs.push((at, at + 1)),
        }
    }
    runs.iter().enumerate().find_map(|(index, &(start, end))| {
        let &(close, after) =
            runs[index + 1..].iter().find(|(from, to)| to - from == end - start)?;
        Some((&text[..start], text[end..close].trim(), &text[after..]))
    })
}

fn push_words<'a>(inlines: &mut Vec<Inline<'a>>, text: &'a str) {
    for (index, word) in text.split(char::is_whitespace).enumerate() {
        if index > 0 {
            inlines.push(Inline::Text(" ".into()));
        }
        let (opening, core, closing) = split_punctuation(word);
        if ACTIVE_WORD.is_match(core) {
            inlines.push(Inline::Text(opening.into()));
            inlines.extend(SCRIPT_RUN.find_iter(core).map(|run| match run.as_str() {
                run if is_plain_run(run) => Inline::Text(run.into()),
                run => Inline::Code(run),
            }));
            inlines.push(Inline::Text(closing.into()));
        } else {
            // As the first word, `-`, `1.` or `>` would start a block.
            let may_start_block = inlines.is_empty() && !word.starts_with(char::is_alphabetic);
            inlines.push(Inline::Text(escape(word, may_start_block)));
        }
    }
}

/// Whether part of an active word can stay text: it has no ASCII, or only a stop or a short number.
fn is_plain_run(run: &str) -> bool {
    let is_plain = |c: char| !c.is_ascii() || c.is_ascii_digit() || ".,:;!?()".contains(c);
    run.chars().all(is_plain) && !ACTIVE_WORD.is_match(run)
}

/// Sets apart the sentence's own quotes, brackets and stops, which stay outside a span.
fn split_punctuation(word: &str) -> (&str, &str, &str) {
    let rest = word.trim_start_matches(['(', '"', '\'', '“', '‘']);
    let mut unopened = rest.matches(')').count().saturating_sub(rest.matches('(').count());
    let core = rest.trim_end_matches(|c: char| {
        let closes_sentence = c == ')' && unopened > 0;
        unopened -= usize::from(closes_sentence);
        let ends_emoji = c == ':' && rest.starts_with(':');
        closes_sentence || !ends_emoji && ".,;:!?\"'”’…".contains(c)
    });
    (&word[..word.len() - rest.len()], core, &rest[core.len()..])
}

fn escape(word: &str, all_punctuation: bool) -> String {
    let mut escaped = String::new();
    for (at, c) in word.char_indices() {
        let is_markup = match c {
            _ if all_punctuation => c.is_ascii_punctuation(),
            // Between two letters it starts no emphasis.
            '_' => {
                !(word[..at].ends_with(char::is_alphanumeric)
                    && word[at + 1..].starts_with(char::is_alphanumeric))
            }
            _ => r"\*[|~&#".contains(c),
        };
        if is_markup {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
