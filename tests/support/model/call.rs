//! What a script sees, and what it can answer.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::Fault;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    OpenAi,
    Anthropic,
    Gemini,
    Ollama,
}

impl Protocol {
    pub const ALL: [Self; 4] = [Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Ollama];

    pub fn name(self) -> &'static str {
        match self {
            Self::OpenAi => "openai-compatible",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
        }
    }
}

/// An HTTP request as it came.
#[derive(Clone, Debug)]
pub struct Seen {
    /// With the query.
    pub uri: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn holds(&self, text: &str) -> bool {
        let escaped = json!(text).to_string();
        self.uri.contains(text)
            || self.headers.values().any(|value| value.contains(text))
            || self.body.to_string().contains(&escaped[1..escaped.len() - 1])
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Finder,
    /// With the id of its lens.
    Voter(String),
    /// The trust boundary's first call.
    Instructions,
    Other,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// Counts from 0.
    pub number: usize,
    pub protocol: Protocol,
    pub stage: Stage,
    pub model: String,
    pub system: String,
    pub user: String,
    pub request: Seen,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DiffLine {
    pub file: String,
    /// `None` for a removed line.
    pub number: Option<u32>,
    /// `+`, `-` or a space.
    pub sign: char,
    pub text: String,
}

impl Stage {
    pub(super) fn of(system: &str, user: &str) -> Self {
        // With `systemPrompt: inline` the instructions open the user message.
        let instructions = if system.is_empty() { user } else { system };
        let stage_at = |key: &str| instructions.find(key).unwrap_or(usize::MAX);
        let keys = ["\"findings\"", "\"keep\"", "\"instructions\""];
        match keys.into_iter().filter(|key| instructions.contains(key)).min_by_key(|k| stage_at(k))
        {
            Some("\"findings\"") => Self::Finder,
            Some("\"keep\"") => {
                let question = user.rsplit_once("\nLens ").map_or("", |(_, rest)| rest);
                Self::Voter(question.split(':').next().unwrap().to_owned())
            }
            Some(_) => Self::Instructions,
            None => Self::Other,
        }
    }
}

impl Call {
    pub fn lens(&self) -> Option<&str> {
        match &self.stage {
            Stage::Voter(lens) => Some(lens),
            _ => None,
        }
    }

    /// The text of the first block of this name, such as `diff` or `claim`.
    pub fn block(&self, name: &str) -> Option<&str> {
        self.blocks(name).into_iter().next()
    }

    pub fn blocks(&self, name: &str) -> Vec<&str> {
        let (opening, mut rest, mut blocks) = (format!("<{name}-"), self.user.as_str(), Vec::new());
        while let Some((_, after)) = rest.split_once(&opening) {
            rest = after;
            if let Some((nonce, inside)) = after.split_once(">\n")
                && nonce.bytes().all(|byte| byte.is_ascii_hexdigit())
                && let Some((block, after)) = inside.split_once(&format!("</{name}-{nonce}>"))
            {
                blocks.push(block);
                rest = after;
            }
        }
        blocks
    }

    pub fn diff_lines(&self) -> Vec<DiffLine> {
        let (mut file, mut lines) = ("", Vec::new());
        for line in self.blocks("diff").into_iter().flat_map(str::lines) {
            let mut push = |number, sign, text: &str| {
                lines.push(DiffLine { file: file.to_owned(), number, sign, text: text.to_owned() });
            };
            if let Some(text) = line.trim_start().strip_prefix('-') {
                push(None, '-', text);
            } else if let Some((number, rest)) = line.trim_start().split_once(' ')
                && let Ok(number) = number.parse()
            {
                push(Some(number), rest.chars().next().unwrap_or(' '), rest.get(1..).unwrap_or(""));
            } else if let Some(path) = line.strip_prefix("file: ") {
                file = path;
            }
        }
        lines
    }

    pub fn added_lines(&self) -> Vec<DiffLine> {
        self.diff_lines().into_iter().filter(|line| line.sign == '+').collect()
    }

    /// The empty answer of this stage: no findings, no instructions, or a vote to reject.
    pub fn nothing(&self) -> Answer {
        match self.stage {
            Stage::Finder => Answer::no_findings(),
            Stage::Voter(_) => Answer::reject(),
            Stage::Instructions => Answer::json(json!({ "instructions": [] })),
            Stage::Other => Answer::json(json!({ "ok": true })),
        }
    }

    /// A finder reports each added line that holds `needle`, and a voter keeps.
    pub fn reporting(&self, needle: &str) -> Answer {
        match self.stage {
            Stage::Finder => {
                let lines =
                    self.added_lines().into_iter().filter(|line| line.text.contains(needle));
                Answer::findings(lines.map(|at| finding(&at.file, at.number.unwrap(), &at.text)))
            }
            Stage::Voter(_) => Answer::keep(),
            _ => self.nothing(),
        }
    }
}

/// One entry of a finder's reply.
pub fn finding(file: &str, line: u32, quote: &str) -> Value {
    json!({
        "file": file,
        "line": line,
        "category": "CWE-89",
        "quote": quote.trim().chars().take(200).collect::<String>(),
        "summary": "A request parameter reaches the SQL query unescaped.",
    })
}

#[derive(Clone, Debug)]
pub enum Answer {
    Text(String),
    Fault(Fault),
}

impl Answer {
    pub fn text(text: impl Into<String>) -> Self {
        Self::Text(text.into())
    }

    pub fn json(value: Value) -> Self {
        Self::Text(value.to_string())
    }

    pub fn findings(findings: impl IntoIterator<Item = Value>) -> Self {
        Self::json(json!({ "findings": findings.into_iter().collect::<Value>() }))
    }

    pub fn no_findings() -> Self {
        Self::findings([])
    }

    pub fn vote(keep: bool) -> Self {
        let reasoning = if keep { "The value reaches the query." } else { "The value is fixed." };
        Self::json(json!({ "reasoning": reasoning, "keep": keep }))
    }

    pub fn keep() -> Self {
        Self::vote(true)
    }

    pub fn reject() -> Self {
        Self::vote(false)
    }
}

impl From<Fault> for Answer {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
