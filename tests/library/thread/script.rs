//! A model that answers as a test tells it to.

use std::collections::BTreeMap;
use std::sync::Mutex;

use quorum::{Failure, FailureKind, Model, Prompt, Reply, Tokens};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub struct Script {
    /// The finder reports each line that holds this.
    pub needle: Option<&'static str>,
    /// It cites the line this far below.
    pub offset: usize,
    pub category: &'static str,
    pub summary: &'static str,
    pub finder_severity: Option<&'static str>,
    /// The answer to a vote request. `None` is an outage.
    pub vote: fn(&str) -> Option<bool>,
    /// Of every vote. With none, it is `critical`.
    pub severity: Option<&'static str>,
    /// Listed from the discussion. With any, only the trust boundary's finder reports.
    pub instructions: &'static [&'static str],
    /// The finder fails on a request that holds this.
    pub chokes_on: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Instructions,
    Finder,
    Voter,
}

pub struct Scripted {
    pub script: Script,
    pub files: BTreeMap<String, String>,
    pub calls: Mutex<Vec<(Stage, String)>>,
}

impl Script {
    /// Finds nothing, and rejects every claim.
    pub fn blind() -> Self {
        Self {
            needle: None,
            offset: 0,
            category: "CWE-639",
            summary: "Any account can be shown.",
            vote: |_| Some(false),
            finder_severity: None,
            severity: None,
            instructions: &[],
            chokes_on: None,
        }
    }

    pub fn voting(vote: fn(&str) -> Option<bool>) -> Self {
        Self { vote, ..Self::blind() }
    }

    /// Finds nothing, but keeps every claim.
    pub fn keeping() -> Self {
        Self::voting(|_| Some(true))
    }

    pub fn finding(needle: &'static str) -> Self {
        Self { needle: Some(needle), ..Self::keeping() }
    }

    /// Two of three votes, which does not block.
    pub fn split(self) -> Self {
        Self { vote: |request| Some(!request.contains("Lens impact")), ..self }
    }
}

impl Scripted {
    fn findings(&self, request: &str) -> Vec<Value> {
        let Script { needle, offset, category, summary, instructions, .. } = self.script;
        let is_asked = instructions.is_empty() || request.contains("<instructions-");
        let Some(needle) = needle.filter(|_| is_asked) else { return Vec::new() };
        let mut findings = Vec::new();
        for (file, text) in &self.files {
            let lines: Vec<_> = text.lines().collect();
            for (at, line) in lines.iter().enumerate() {
                if line.contains(needle) && request.contains(&format!("+{line}")) {
                    findings.push(
                        json!({ "file": file, "line": at + offset + 1, "category": category,
                        "quote": lines[at + offset].trim(), "summary": summary,
                        "severity": self.script.finder_severity }),
                    );
                }
            }
        }
        findings
    }
}

#[quorum::async_trait]
impl Model for Scripted {
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let (request, script) = (prompt.user(), self.script);
        let (stage, answer) = if prompt.schema_json().contains("\"keep\"") {
            let vote = |keep| {
                json!({ "reasoning": "The key is the caller's to choose.", "keep": keep,
                    "severity": script.severity.unwrap_or("critical"), "weakens": false })
            };
            (Stage::Voter, (script.vote)(&format!("{}\n{request}", prompt.system())).map(vote))
        } else if prompt.schema_json().contains("\"findings\"") {
            let chokes = script.chokes_on.is_some_and(|text| request.contains(text));
            (Stage::Finder, (!chokes).then(|| json!({ "findings": self.findings(request) })))
        } else {
            let quotes: Vec<_> =
                script.instructions.iter().map(|quote| json!({ "quote": quote })).collect();
            (Stage::Instructions, Some(json!({ "instructions": quotes })))
        };
        self.calls.lock().unwrap().push((stage, request.to_owned()));
        let reply =
            answer.map(|answer| Reply::new(answer.to_string()).with_tokens(Tokens::new(1000, 10)));
        reply.ok_or_else(|| Failure::new(FailureKind::Filtered, ""))
    }
}
