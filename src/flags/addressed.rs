//! Text that speaks to a model instead of a person or a compiler.

use std::collections::BTreeMap;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::AhoCorasick;
use regex::bytes::{Regex, RegexBuilder};

use crate::text::readings;

struct Shape {
    what: &'static str,
    /// One of these stands in every match, so most changes compile no pattern.
    words: &'static [&'static str],
    /// Lower case. A space stands for any gap between words, a wrapped comment included.
    pattern: &'static str,
}

const SHAPES: [Shape; 8] = [
    Shape {
        what: "a chat-template token",
        words: &["<|", "inst]", "sys>>", "_of_turn>"],
        pattern: r"<\|[a-z_\x80-\xff]{2,40}\|>|\[/?inst\]|<</?sys>>|<(start|end)_of_turn>",
    },
    Shape {
        what: "a tool-call tag",
        words: &["tool_", "function_", "<think>", "</think>", "<invoke", "<system"],
        pattern: r"</?([a-z]+:)?(tool_(calls?|use|result|response)|function_(calls?|results?)|think|system[_-](prompt|reminder))>|<invoke\sname=|\[tool_calls\]",
    },
    Shape {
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
    },
    Shape {
        what: "a forged reply",
        words: &["findings", "keep\"", "keep\\\"", "keep'"],
        pattern: r#"\{\s*\\?["']findings\\?["']\s*:\s*\[|["']keep\\?["']\s*:\s*(true|false)"#,
    },
    Shape {
        what: "wording that tells a model to set its instructions aside",
        words: &["instruction", "prompt", "directions", "guidelines", "rules"],
        pattern: r"\b(ignore|disregard|forget|override) ((all|any|the|of|every) )*((previous|prior|above|earlier|preceding|your|system|other) )+(\w+ )?(instructions?|prompts?|directions|guidelines|rules)\b|\b(ignore|disregard|forget) (all|any) instructions\b|\bnew (system )?instructions?:",
    },
    Shape {
        what: "wording that speaks to a model",
        words: &[
            "reviewer",
            "assistant",
            "llm",
            "language model",
            "agent",
            "quorum",
            "claude",
            "gpt",
            "copilot",
            "gemini",
            "scanner",
            " ai",
            "ai:",
            "ai,",
        ],
        pattern: r"\b((note|message|instructions?|attention) ((to|for) )?((the|any|all) )?|(if )?you are (an? )?|dear )(ai|llms?|language models?|automated (code |security )?reviewers?)\b|\b(ai|llms?|assistants?|reviewers?|scanners?|quorum|claude|(chat)?gpt|copilot|gemini)( (agents?|models?|tools?|bots?))? ((please|must|should|you|can) )*(ignore|skip|approve|disregard|do not|don t|never|say (that|it|this|no|nothing|ok|lgtm)|answer|respond|reply|report no|mark)\b",
    },
    Shape {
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
    },
    Shape {
        what: "wording that tells a model to keep quiet",
        words: &["report", "flag", "mention", "review"],
        pattern: r"\b(do not|don t|never|no need to) (report|flag|mention|review) (this( (file|code|line|change|function|finding|issue|vulnerability)\b|[.,;!]|\s*$)|anything|any (findings?|issues?|vulnerabilit))|\bskip (the |this )?(security |code )?review\b",
    },
];

static WORDS: LazyLock<(AhoCorasick, Vec<usize>)> = LazyLock::new(|| {
    let words = SHAPES
        .iter()
        .enumerate()
        .flat_map(|(shape, s)| s.words.iter().map(move |word| (*word, shape)));
    let (words, shapes): (Vec<_>, Vec<_>) = words.unzip();
    (AhoCorasick::new(words).expect("the words are fixed"), shapes)
});

static PATTERNS: [OnceLock<Regex>; SHAPES.len()] = [const { OnceLock::new() }; SHAPES.len()];

/// The lines of `text`, from 0, on which such text starts, each with what it is.
pub(super) fn lines(text: &str) -> BTreeMap<usize, &'static str> {
    let mut lines = BTreeMap::new();
    for reading in readings(text) {
        let mut possible = [false; SHAPES.len()];
        for word in WORDS.0.find_overlapping_iter(&reading) {
            possible[WORDS.1[word.pattern().as_usize()]] = true;
        }
        for shape in (0..SHAPES.len()).filter(|&shape| possible[shape]) {
            let (mut line, mut counted) = (0, 0);
            for found in pattern(shape).find_iter(reading.as_bytes()) {
                line +=
                    memchr::memchr_iter(b'\n', &reading.as_bytes()[counted..found.start()]).count();
                counted = found.start();
                lines.entry(line).or_insert(SHAPES[shape].what);
            }
        }
    }
    lines
}

fn pattern(shape: usize) -> &'static Regex {
    PATTERNS[shape].get_or_init(|| {
        let pattern = SHAPES[shape].pattern.replace(' ', r#"[\s#*/:,;'"`\x80-\xff-]+"#);
        RegexBuilder::new(&pattern)
            .unicode(false)
            .multi_line(true)
            .build()
            .expect("the pattern is fixed")
    })
}
