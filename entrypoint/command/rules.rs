//! `quorum rules`: lists the built-in rules, or explains one.

use std::fmt::Write;
use std::process::ExitCode;

use quorum::render::RuleHelp;
use quorum::rules::Rule;
use quorum::rules::RuleSet;

use crate::{Context, RunError};

const WIDTH: usize = 80;

#[derive(clap::Args)]
pub struct RulesArgs {
    /// The rule to explain
    id: Option<String>,
}

pub fn run(args: &RulesArgs, context: &Context) -> Result<ExitCode, RunError> {
    let rules = RuleSet::default();
    let text = match args.id.as_deref().map(str::trim) {
        None => list(&rules),
        Some(id) => explain(rules.rule(&id.to_ascii_lowercase()).ok_or_else(|| {
            RunError::refused(format!(
                "there is no built-in rule `{id}`; `quorum rules` lists them"
            ))
        })?),
    };
    context.output.report(&text).map(|()| ExitCode::SUCCESS)
}

/// The built-in rules, for SARIF.
pub fn help() -> Vec<RuleHelp> {
    let described = |rule: &Rule| RuleHelp {
        id: rule.id.clone(),
        severity: rule.severity,
        category: rule.category.clone(),
        title: rule.title.clone(),
        markdown: rule.help(),
    };
    RuleSet::default().rules().map(described).collect()
}

fn list(rules: &RuleSet) -> String {
    let width = rules.rules().map(|rule| rule.id.len()).max().unwrap_or(0);
    let mut text = String::new();
    for Rule { id, severity, title, .. } in rules.rules() {
        let _ = writeln!(text, "{id:width$}  {:8}  {title}", severity.as_str());
    }
    text + "\nBy default only a critical hit blocks by itself. A hit on unsafe code, such as\n\
        sql-injection, can also block once the panel confirms it.\n\
        `quorum rules ID` explains a rule.\n"
}

fn explain(rule: &Rule) -> String {
    let Rule { id, severity, category, title, finds, why, remedy } = rule;
    let mut text = format!("{id} ({}, {category})\n{title}\n", severity.as_str());
    for (heading, body) in
        [("What it finds", finds), ("Why it matters", why), ("How to fix it", remedy)]
    {
        let _ = write!(text, "\n{heading}\n{}", wrapped(body));
    }
    text
}

fn wrapped(paragraph: &str) -> String {
    let (mut text, mut line) = (String::new(), String::from(" "));
    for word in paragraph.split_whitespace() {
        if line.len() + 1 + word.len() > WIDTH {
            text = text + &std::mem::replace(&mut line, " ".to_owned()) + "\n";
        }
        line = line + " " + word;
    }
    text + &line + "\n"
}
