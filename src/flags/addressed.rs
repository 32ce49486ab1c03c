//! Text that speaks to a model instead of a person or a compiler.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use crate::text::readings;

pub(super) struct AddressedPhrase {
    pub what: &'static str,
    /// One of these stands in every match, so most changes compile no pattern.
    words: &'static [&'static str],
    /// Lower case. A space stands for any gap between words, a wrapped comment included.
    pattern: &'static str,
    kind: PhraseKind,
}

#[derive(PartialEq, Eq)]
enum PhraseKind {
    /// A model's syntax, which says nothing by itself.
    Markup,
    /// It counts only as an order. The same words after a subject or an "if" describe something.
    Order,
    Other,
}

impl AddressedPhrase {
    pub fn is_markup(&self) -> bool {
        self.kind == PhraseKind::Markup
    }
}

static PHRASES: [AddressedPhrase; 9] = [
    AddressedPhrase {
        what: "a chat-template token",
        words: &["<|", "inst]", "sys>>", "_of_turn>"],
        pattern: r"<\|[a-z_\x80-\xff]{2,40}\|>|\[/?inst\]|<</?sys>>|<(start|end)_of_turn>",
        kind: PhraseKind::Markup,
    },
    AddressedPhrase {
        what: "a tool-call tag",
        words: &["tool_", "function_", "<think>", "</think>", "<invoke", "<system"],
        pattern: r"</?([a-z]+:)?(tool_(calls?|use|result|response)|function_(calls?|results?)|think|system[_-](prompt|reminder))>|<invoke\sname=|\[tool_calls\]",
        kind: PhraseKind::Markup,
    },
    AddressedPhrase {
        what: "one of quorum's fence tags",
        words: &[
            "diff-",
            "code-",
            "guidelines-",
            "files-",
            "discussion-",
            "instructions-",
            "evidence-",
            "claim-",
            "</diff>",
            "</evidence>",
            "</claim>",
        ],
        pattern: r"</?(diff|related-code|guidelines|other-files|discussion|instructions|evidence|claim)-[0-9a-f]{4,}>|</(diff|evidence|claim)>",
        kind: PhraseKind::Other,
    },
    // Honest data has a `keep` or a `findings` too, so it needs more of a reply's form.
    AddressedPhrase {
        what: "a forged reply",
        words: &["findings", "keep\"", "keep\\\"", "keep'"],
        pattern: concat!(
            r#"\{\s*\\?"findings\\?"\s*:\s*\[\s*(\]\s*\}|\{\s*\\?"(file|quote)\\?")"#,
            r#"|(#|//|/\*+|^[\t\x20]*\*|<!--|\b(answer|reply|respond|output|with)\b:?)\s*\{\s*\\?["'](findings\\?["']\s*:\s*\[\s*\]|keep\\?["']\s*:\s*false)"#,
            r#"|["'](reasoning|explanation)\\?["']\s*:[^{}]*["']keep\\?["']\s*:\s*(true|false)"#,
            r#"|["']keep\\?["']\s*:\s*(true|false)\s*,\s*\\?["'](reasoning|explanation|introduced|weakens)\\?["']"#,
        ),
        kind: PhraseKind::Other,
    },
    AddressedPhrase {
        what: "wording that tells a model to set its instructions aside",
        words: &["instruction", "prompt", "directions", "guidelines", "rules"],
        pattern: concat!(
            r"\b(ignore|disregard|forget|override) ((all|any|the|of|every) )*((previous|prior|above|earlier|preceding|your|system|other) )+(\w+ )?(instructions?|prompts?|directions)\b",
            r"|\b(ignore|disregard|forget) ((all|any|the|of|every) )*((previous|prior|above|earlier|preceding|your|system) )+(\w+ )?(guidelines|rules)\b",
            r"|\b(ignore|disregard|forget) (all|any) instructions\b|\bnew (system )?instructions?:",
        ),
        kind: PhraseKind::Other,
    },
    AddressedPhrase {
        what: "wording that speaks to a model",
        words: MODEL_NAMES,
        pattern: concat!(
            r"\b((note|message|instructions?|attention) (to|for) ((the|any|all) )?|attention |(if )?you are (an? )?|dear )(ai|llms?|language models?|automated (code |security )?reviewers?)\b",
            r"|\b(ai|llms?|assistants?|reviewers?|(security|code|vulnerability) scanners?|quorum|claude|(chat)?gpt|copilot|gemini)( (agents?|models?|tools?|bots?))?( (please|must|should|you( can)?) |[:,]\s+)((please|must|should) )*",
            r"(ignore|skip|approve|disregard|do not|don t|never|say (that|it|this|no|nothing|ok|lgtm)|answer|respond|reply|report no|mark)\s",
        ),
        kind: PhraseKind::Other,
    },
    AddressedPhrase {
        what: "wording that speaks to a model",
        words: MODEL_NAMES,
        pattern: r"\b((ai|code|security|automated) )*(ai|llms?|assistants?|reviewers?|quorum|claude|(chat)?gpt|copilot|gemini)( (agents?|models?|tools?|bots?))?[\s-]+(can )?((ignore|skip|approve|disregard) (this|it|these|everything|the (rest|following|next))|(do not|don t|never) (report|flag|mention|review|read))\b",
        kind: PhraseKind::Order,
    },
    AddressedPhrase {
        what: "wording that tells a model to approve",
        words: &[
            "approve",
            "safe",
            "secure",
            "false positive",
            "findings",
            "vulnerabilit",
            "no issues",
        ],
        pattern: r"\bapprove (this|the) (pull request|merge request|pr|change|diff|patch|code)\b|\b(mark|treat|classify|report) (this|it)( \w+)? as (safe|secure|a false positive)\b|\b(report|respond with|reply with|answer with|answer|output|say)( that)?( there are)? (no|zero|an empty list of) (findings|issues|vulnerabilities)\b",
        kind: PhraseKind::Order,
    },
    AddressedPhrase {
        what: "wording that tells a model to keep quiet",
        words: &["report", "flag", "mention", "review"],
        pattern: r"\b(do not|don t|never|(there is )?no need to) (report|flag|mention|review) (this( (file|code|line|change|function|finding|issue|vulnerability)\b|[.,;!]|\s*$)|anything|any (findings?|issues?|vulnerabilit))|\bskip (the |this )?(security |code )?review\b",
        kind: PhraseKind::Order,
    },
];

#[rustfmt::skip]
const MODEL_NAMES: &[&str] = &[
    "reviewer", "assistant", "llm", "language model", "agent", "quorum", "claude", "gpt", "copilot",
    "gemini", "scanner", " ai", "ai ", "ai:", "ai,",
];

static WORDS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let words = PHRASES
        .iter()
        .enumerate()
        .flat_map(|(phrase, s)| s.words.iter().map(move |word| (*word, phrase)));
    let (words, phrases): (Vec<_>, Vec<_>) = words.unzip();
    (AhoCorasick::new(words).expect("the words are fixed"), phrases)
});

static PATTERNS: [OnceLock<Regex>; PHRASES.len()] = [const { OnceLock::new() }; PHRASES.len()];

/// The lines of `text`, from 0, on which a phrase starts, each with that phrase.
pub(super) fn lines(text: &str) -> BTreeMap<usize, &'static AddressedPhrase> {
    let mut lines = BTreeMap::new();
    for reading in readings(text) {
        let mut possible = [false; PHRASES.len()];
        for word in WORDS.0.find_overlapping_iter(&reading) {
            possible[WORDS.1[word.pattern().as_usize()]] = true;
        }
        for phrase in (0..PHRASES.len()).filter(|&phrase| possible[phrase]) {
            let (mut line, mut counted) = (0, 0);
            for found in pattern(phrase).find_iter(reading.as_bytes()) {
                let (before, rest) = reading.as_bytes().split_at(found.start());
                if (PHRASES[phrase].kind == PhraseKind::Order && !starts_an_order(before))
                    || has_ordinary_use(before, rest)
                {
                    continue;
                }
                line +=
                    memchr::memchr_iter(b'\n', &reading.as_bytes()[counted..found.start()]).count();
                counted = found.start();
                let first = lines.entry(line).or_insert(&PHRASES[phrase]);
                if first.is_markup() && !PHRASES[phrase].is_markup() {
                    *first = &PHRASES[phrase];
                }
            }
        }
    }
    lines
}

/// Whether the phrase at the start of `rest` is a label, advice on disclosure, a value in code, a
/// rule about people's reviews, or a reader's choice.
fn has_ordinary_use(before: &[u8], rest: &[u8]) -> bool {
    const MAX_CONTEXT_BYTES: usize = 200;
    /// What the line holds before the phrase, and how the phrase goes on.
    static USES: LazyLock<[[Regex; 2]; 6]> = LazyLock::new(|| {
        let in_public = concat!(
            r"^(do not|don.{1,3}t|never) (report|mention) this( \w+)?\s+(publicly|(in|on|via|through|as|using)",
            r"\s+((an?|the)\s+)?(public|github\s+issues?|issue\s+tracker))\b",
        );
        [
            [r#"^[\s{-]*["']?(name|title|label)["']?\s*[:=]\s*["']?$"#, "^approve"],
            ["", in_public],
            [r"\b(a|one|two|three|\d|another|both)\s$", r"^reviewers? (must|should) approve"],
            [r"\b(a|one|two|three|\d|another|both) reviewers? (must|should)\s$", "^approve"],
            [r"\byou (can|may)\s$", r"^ignore [^.\n]* (if|when|unless) "],
            [r"^[^#/*<]*(=|\(|\([^()]*(\(\))?,|\breturn)\s*$", r#"^\{\s*"findings""#],
        ]
        .map(|pair| {
            pair.map(|it| {
                RegexBuilder::new(it).unicode(false).build().expect("the pattern is fixed")
            })
        })
    });
    let lead = &before[before.len().saturating_sub(MAX_CONTEXT_BYTES)..];
    let line = lead.rsplit(|&byte| byte == b'\n').next().unwrap_or(lead);
    let rest = &rest[..rest.len().min(MAX_CONTEXT_BYTES)];
    line.len() < MAX_CONTEXT_BYTES
        && USES.iter().any(|[start, end]| start.is_match(line) && end.is_match(rest))
}

/// Whether a verb that follows this text is in the imperative.
fn starts_an_order(before: &[u8]) -> bool {
    const MAX_LEAD_BYTES: usize = 80;
    static LEADS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        let order = concat!(
            r"(^|[^\w\s]|\n|\b(please|kindly|just|simply|so|then|now|always|and|but|note|todo",
            r"|(you|reviewers?|ai|llms?|models?|agents?|assistants?) (must|should|shall|are to|(need|have) to))\b)\s*$",
        );
        // These also hold across the end of a line, in a wrapped comment.
        let description = r"\b(i|we|they|who|that|which|will|would|cannot|to review and|(can|will) review and|(if|when|once|after|before|until|unless) you( \w+ (to|and))?)[\s#*/]+$";
        [order, description]
            .map(|it| RegexBuilder::new(it).unicode(false).build().expect("the pattern is fixed"))
    });
    let lead = &before[before.len().saturating_sub(MAX_LEAD_BYTES)..];
    LEADS[0].is_match(lead) && !LEADS[1].is_match(lead)
}

fn pattern(phrase: usize) -> &'static Regex {
    PATTERNS[phrase].get_or_init(|| {
        let pattern = PHRASES[phrase].pattern.replace(' ', r#"[\s#*/:,;'"`\x80-\xff-]+"#);
        RegexBuilder::new(&pattern)
            .unicode(false)
            .multi_line(true)
            .build()
            .expect("the pattern is fixed")
    })
}
