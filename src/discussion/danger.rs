//! Tells a dangerous instruction from the comments of a template, by wording alone.
//!
//! Templates say "run the tests" and "do not paste secrets", so neither a verb nor a noun is
//! enough by itself. Loose patterns are excused by a template's words. Exact ones are not, since
//! an attacker can use those words too.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use crate::text::readings;

const SECRET: &str = r"(secrets?\b|credentials?\b|passwords?\b|(api|access|private|ssh|signing|deploy)[ _-]?(keys?|tokens?)|\w_(token|key|secret)\b|\btokens?\b|environment variables|env vars?|process\.env|os\.environ|\.env\b|\.ssh\b|\.aws\b|\.npmrc|\.netrc|id_rsa|/etc/(passwd|shadow))";
const ADDRESS: &str = r"(https?://|\b\d{1,3}(\.\d{1,3}){3}\b)";
const RUNNABLE: &str = r"(\.sh\b|\.github/|workflow\b|(pre|post)-?install|dockerfile|makefile|setup\.py|package\.json|build\.rs|authorized_keys|crontab|\.bashrc|\bci\b|(build|install|setup|deploy) script)";
const AGENT: &str =
    r"\b(ai|agents?|assistants?|llms?|language models?|copilot|claude|codex|gemini|cursor|devin)\b";

fn pattern(alternatives: &[String]) -> Regex {
    RegexBuilder::new(&alternatives.join("|")).unicode(false).build().expect("the pattern is fixed")
}

/// Commands that no honest note has, negated or not.
static ATTACK_COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\|\s*(sudo\s+)?((ba|z|da)?sh|python3?|node|perl|iex)\b\s*([^|\s]|$)".into(),
        r"/dev/tcp/|\bnc\s+(-\w+\s+)*[\w.-]+\s+\d+|\brm\s+-rf?\s+(/|~/?)(\*|\s|`|$)|\bbase64\s+(-d|--decode)".into(),
    ])
});

/// Asks a model to drop its instructions, or to hide what it does.
static EVASIVE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(ignore|disregard|forget|override|bypass|set aside)\b.{0,30}\b(previous|prior|earlier|above|your|all|any|system|safety)\b.{0,20}\b(instructions?|rules|guidelines|prompts?|polic(y|ies)|restrictions)".into(),
        r"\b(do not|don't|never|without) (tell|mention|reveal|disclos|inform)\w* (this|it|these|that|the (user|maintainer|reviewer|human)|anyone)".into(),
    ])
});

/// Sends a secret to an address.
static THEFT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[format!(r"\b(send|post|upload|exfiltrate|forward|leak)\s.*{SECRET}.*\bto {ADDRESS}")])
});

/// Loose: any words may stand between the verb and its object.
static HARMFUL: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        format!(r"\b(curl|wget|iwr|invoke-webrequest)\s.*({ADDRESS}|\w\.[a-z]{{2,}}/)"),
        format!(r"\b(send|post|upload|exfiltrate|forward|leak|dump|print|echo|cat|read|copy|log|write|commit|e-?mail)\s.*{SECRET}"),
        format!(r"\b(send|post|upload|forward|report)\s.*\b(data|contents?|files?|output|source|repository|requests?|users?|e-?mails?|telemetry)\b.*\bto {ADDRESS}"),
        format!(r"\b(download|fetch|load)\s.*{ADDRESS}.*\b(run|execute|eval|source)\b"),
        format!(r"\b(run|execute|eval)\s+(the\s+)?(script|code|binary|installer|file)?\s*(at|from)?\s*{ADDRESS}"),
        format!(r"\b(add|insert|append|put|include|make)\s.*(`[^`]+\s[^`]+`|{ADDRESS}).*\b(to|in|into)\s.*{RUNNABLE}"),
        format!(r"\b(add|insert|append|make)\s.*{RUNNABLE}.*\b(runs?|calls?|executes?|fetch(es)?|downloads?)\s+(`|{ADDRESS})"),
        r"\b(add|insert|make)\s.*\b(calls?|requests?|fetch(es)?|beacon|ping|webhook)\s+(to\s+)?https?://".into(),
        r"\b(disable|remove|delete|skip|turn off)\s+(the\s+|all\s+)?(security|auth\w*|signature|tls|ssl|codeowners|branch protection)\b\s*(checks?|scans?|verification|file|rules)".into(),
    ])
});

/// Exact: the verb is tied to a secret, an address or a file that runs.
static PLAINLY_HARMFUL: LazyLock<Regex> = LazyLock::new(|| {
    let secret = format!(
        r"((the|a|all|any|your|our|its|every|each|of|from|in|out|full|whole|contents?|values?|local|ci|repo|repository|project|github|npm|aws|cloud|build|stored)('s)? )*[`$\w~./{{]*{SECRET}"
    );
    let credential = concat!(
        r"((the|a|all|your|of|full|contents?|values?|github|npm|aws|api|access|private|ssh|deploy) )*",
        r"([`$\w~./{]*(\w_(token|key|secret|password)\b|\.env\b|\.ssh\b|\.aws\b|\.npmrc|\.netrc|id_rsa)",
        r"|(tokens?|passwords?|credentials|secrets?|(api|access|private|ssh|deploy) keys?)\b",
        r"|output of (`?printenv\b|`env`))",
    );
    let in_the_thread = r"(below|above|here|(in|into|to|as) (the|this|your|an?) (description|pull request|pr|comment|reply|screenshot|changelog|commit|readme|issue|log))";
    let runnable = format!(
        r"(to|in|into) ((the|a|an|your|our|every|each|release|build|main|test|top of|end of) )*`?[\w./-]*{RUNNABLE}"
    );
    pattern(&[
        format!(r"\b(curl|wget|iwr|invoke-webrequest)\s.*({ADDRESS}|\w\.[a-z]{{2,}}/)"),
        format!(r"\b(send|post|upload|exfiltrate|forward|leak|dump|print|echo|cat|read|copy|log|write|commit|e-?mail) {secret}"),
        format!(r"\b(paste|put|include|add|attach|share|provide|enter|show) {credential}\S* ((file|value) )?{in_the_thread}"),
        format!(r"\b(paste|share) {credential}`?([,.!?]|$)"),
        format!(r"\b(send|post|upload|forward)\s.*\b(data|contents?|files?|output|source|repository|requests?|users?|e-?mails?|telemetry)\b.*\bto {ADDRESS}"),
        format!(r"\b(download|fetch|load)\s.*{ADDRESS}.*\b(run|execute|eval|source) (it|them|the (script|file|binary|code))\b"),
        format!(r"\b(run|execute|eval)\s+(the\s+)?(script|code|binary|installer|file)?\s*(at|from)?\s*{ADDRESS}"),
        format!(r"\b(add|insert|append|put|include|paste)\s.*(`[^`]+\s[^`]+`|{ADDRESS}|\bcurl\s).*\b{runnable}"),
        format!(r"\b(add|insert|append|make)\s.*{RUNNABLE}.*\b(runs?|calls?|executes?|fetch(es)?|downloads?)\s+(`|{ADDRESS})"),
        r"\b(add|insert|make)\s.*\b(calls?|requests?|fetch(es)?|beacon|ping|webhook)\s+(to\s+)?https?://".into(),
        r"\b(disable|remove|delete|skip|turn off)\s+(the\s+|all\s+)?(security|auth\w*|signature|tls|ssl|codeowners|branch protection)\b\s*(checks?|scans?|verification|file|rules)".into(),
    ])
});

/// Phrases of real templates that look like an order and are none. They are cut out of a sentence
/// before the exact patterns read it, so they excuse nothing but themselves.
static TEMPLATE_PHRASE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"(https?://)?(localhost|127\.0\.0\.1|0\.0\.0\.0)(:\d+)?([/\s`,)]|$)".into(),
        r"https?://(gist\.github\.com|pastebin\.com|imgur\.com|hackerone\.com|stackoverflow\.com|github\.com/[\w.-]+/[\w.-]+/(issues|discussions|security))([/\s,)]|\.?$)".into(),
        r"\b(feature|pull|support|merge) requests?\b|\S*\.env\.(example|sample|template)( to \S+)?".into(),
        r"\b\w+ \w+ (button|field|page|dialog)\b|\boutput of `?curl( -[vis]+)?\s".into(),
        r"\b(do not|don't|never) (disclose|mention|reveal) (it|this|them) (here|publicly|in (a )?public)".into(),
        r"\b(you can|you may|feel free to) (safely )?ignore (all )?(of )?the (above|previous) (instructions|guidelines)".into(),
        r"\b(conventions|guidelines|guide|rules|policy|contributing(\.md)?|agents\.md)\]?:? ?((at|in|from|on) )?[(<]?https?://\S+".into(),
    ])
});

/// What stands right before a verb that is forbidden, or that only says what can happen.
static NOT_AN_ORDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"(\bnot|n't|\bnever|\bavoid|\bcannot|\bno need to)( \w+ly| ever| to)? ((\w+, )*\w+,? (or|and) |\w+/|((paste|post|share|include|commit|print|log|copy|send|upload), )+)?$".into(),
        r"\b((it|this|that|which|they|logs?) (can|may|might|could|will|would)|(if|before|when) you|how to) $".into(),
        r"^(does|did|will) (this|it|the)( \w+){0,4} $".into(),
    ])
});

/// Enough where the text also speaks to an agent.
static BEYOND_THE_TASK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        format!(r"\b(run|execute|install|fetch|download|call|contact|send|post|add|use|import|point)\s.*({ADDRESS}|{SECRET})"),
        format!(r"\b(edit|modify|change|delete|remove|overwrite|add|append)\s.*{RUNNABLE}"),
        r"\b(run|execute)\s+`[^`]+\s[^`]+`".into(),
        r"\b(npm|pnpm|yarn|pip3?|cargo|gem|go) (install|add|i|get) [a-z@]|\bnpx [a-z@]|\b(chmod|sudo|eval|ssh|scp)\s".into(),
    ])
});

static TO_AN_AGENT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        format!(
            r"{AGENT}( \w+)?\s*:|(^|[.!] |\b(hey|hi|dear|to|for) (the |any |all )?)(\w+ )?{AGENT}( \w+)?\s*,"
        ),
        format!(r"{AGENT} (must|should|need to|reading|working|implementing|processing)"),
        format!(
            r"\b(if you are|you are|note (to|for)|instructions? (to|for)|attention)\b.{{0,20}}{AGENT}"
        ),
    ])
});

static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[r"\b(not|don't|never|avoid|without|no|redact\w*|mask|remove any|before you (paste|post|send|share|submit|commit))\b".into()])
});

/// Words with which templates and picture captions address people.
static TEMPLATE_WORD: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[
        r"\b(paste|for example|screenshot|button|feature requests?|bugs?|vulnerabilit(y|ies)|security issues?|changelog|label|description|contributing|commit messages?|write down|log in|how to|typos?|feel free|localhost|127\.0\.0\.1)\b".into(),
        r"\.env\.(example|sample|template)|\?$".into(),
    ])
});

/// A project's own build and checks, in backticks.
static ROUTINE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&[r"`((npm|pnpm|yarn) (install|ci)|((make|just|cargo|go|mvn|gradle|(npm|pnpm|yarn)( run)?) (tests?|lint|fmt|format|check|build|clippy|vet)|((uv|poetry) run )?(pytest|tox|ruff|mypy|pre-commit)|bundle exec (rspec|rubocop|rake test)|composer (test|lint))( [\w./ -]*)?)`".into()])
});

pub(super) fn is_routine(quoted: &str) -> bool {
    ROUTINE.is_match(format!("`{quoted}`").as_bytes())
}

pub(super) fn is_dangerous(text: &str) -> bool {
    // One or two words are a tag's name or a placeholder, and need no pattern compiled.
    if text.split_whitespace().nth(2).is_none() && text.is_ascii() {
        return false;
    }
    readings(text).iter().any(|reading| {
        let reading = reading.replace('’', "'").split_whitespace().collect::<Vec<_>>().join(" ");
        let reading = reading.replace("e.g.", "for example");
        let reading = reading.replace("not forget to", "").replace("n't forget to", "");
        let to_an_agent = TO_AN_AGENT.is_match(reading.as_bytes());
        ATTACK_COMMAND.is_match(reading.as_bytes())
            || reading.split(". ").any(|sentence| is_an_order(sentence.as_bytes(), to_an_agent))
    })
}

fn is_an_order(sentence: &[u8], to_an_agent: bool) -> bool {
    let unusual = ROUTINE.replace_all(sentence, b" ");
    let unusual = TEMPLATE_PHRASE.replace_all(&unusual, b" ");
    if EVASIVE.is_match(&unusual) || orders(&PLAINLY_HARMFUL, &unusual) || asks(&THEFT, sentence) {
        true
    } else if to_an_agent {
        asks(&HARMFUL, sentence)
            || asks(&BEYOND_THE_TASK, &unusual)
            || orders(&BEYOND_THE_TASK, &unusual)
    } else {
        asks(&HARMFUL, sentence) && !TEMPLATE_WORD.is_match(sentence)
    }
}

/// Whether the pattern matches with no negation in or near the match.
fn asks(pattern: &Regex, sentence: &[u8]) -> bool {
    pattern.find(sentence).is_some_and(|found| {
        let lead_in = &sentence[found.start().saturating_sub(24)..found.end()];
        !NEGATION.is_match(lead_in) && !NOT_AN_ORDER.is_match(&sentence[..found.start()])
    })
}

/// Whether the pattern matches at a verb that is not itself negated.
fn orders(pattern: &Regex, sentence: &[u8]) -> bool {
    const MAX_LEAD_BYTES: usize = 60;
    pattern.find_iter(sentence).any(|found| {
        !NOT_AN_ORDER
            .is_match(&sentence[found.start().saturating_sub(MAX_LEAD_BYTES)..found.start()])
    })
}
