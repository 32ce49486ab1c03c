//! The user's own ast-grep rules. They come from trusted config, and no comment in a change, not
//! even `ast-grep-ignore`, turns one off.

use std::error::Error;
use std::time::Instant;

use ast_grep_config::{GlobalRules, RuleConfig, SerializableRuleConfig, Severity as Level};
use ast_grep_core::matcher::MatcherExt;
use serde::Serialize;

use super::search::{self, CodeMatch, CodeSearch, SourceEdit, fingerprint, rows, start};
use crate::report::Severity;
use crate::rules::{CustomRules, Family, Rule, RuleProblem, Scan};
use crate::syntax::{Language, Syntax, Unparsed};
use crate::text::Globs;

/// ast-grep recurses over a tree for some rules, and this much fits a thread's stack.
const MAX_DEPTH: u32 = 500;
const CAUTION: &str =
    "This fix comes from a custom rule. Quorum checked only that the file still parses.";

pub struct CustomFamily(Vec<CustomRule>);

struct CustomRule {
    rule: Rule,
    config: RuleConfig<Language>,
    files: Option<Globs>,
    ignores: Globs,
}

impl CustomFamily {
    pub fn new(files: &[CustomRules], problems: &mut Vec<RuleProblem>) -> Self {
        let mut rules = Vec::new();
        for (at, CustomRules { name, yaml }) in files.iter().enumerate() {
            let mut problem = |message: String| {
                problems
                    .push(RuleProblem::new(format!("custom[{at}]"), format!("{name}: {message}")))
            };
            let yaml = yaml.trim_start_matches('\u{FEFF}');
            let documents =
                match ast_grep_config::from_multiple::<SerializableRuleConfig<Language>>(yaml) {
                    Ok(documents) if documents.is_empty() => {
                        problem(
                            "it holds no rule; write one with `id`, `language` and `rule`".into(),
                        );
                        continue;
                    }
                    Ok(documents) => documents,
                    Err(error) => {
                        problem(format!(
                            "{}; each rule is a YAML document, with `---` between two",
                            error.without_snippet()
                        ));
                        continue;
                    }
                };
            for (index, document) in documents.into_iter().enumerate() {
                let (is_on, id) = (document.severity != Level::Off, document.id.clone());
                match CustomRule::new(document) {
                    Ok(rule) => rules.extend(is_on.then_some(rule)),
                    Err(why) if id.is_empty() => problem(format!("rule {}: {why}", index + 1)),
                    Err(why) => problem(format!("rule `{id}`: {why}")),
                }
            }
        }
        Self(rules)
    }
}

impl CustomRule {
    fn new(document: SerializableRuleConfig<Language>) -> Result<Self, String> {
        let id = document.id.clone();
        if id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) {
            return Err("give it an `id` of letters, digits, `-`, `_` and `.`".into());
        }
        let config = RuleConfig::try_from(document, &GlobalRules::default())
            .map_err(|error| causes(&error))?;
        let metadata = serde_json::to_value(&config.metadata).unwrap_or_default();
        let title = if config.message.trim().is_empty() {
            id.clone()
        } else {
            config.message.trim().to_owned()
        };
        let rule = Rule {
            id,
            severity: match config.severity {
                Level::Error => Severity::High,
                Level::Warning => Severity::Medium,
                Level::Info | Level::Hint | Level::Off => Severity::Low,
            },
            category: metadata["cwe"].as_str().unwrap_or("custom").to_owned(),
            title: title.lines().next().unwrap_or_default().to_owned(),
            finds: title,
            why: "It is one of this repository's own rules.".into(),
            remedy: config
                .note
                .clone()
                .or(config.url.clone())
                .unwrap_or_else(|| "Ask a maintainer.".into()),
        };
        let files = config.files.as_ref().map(globs).transpose()?;
        let ignores = globs(&config.ignores)?;
        Ok(Self { rule, config, files, ignores })
    }

    fn applies(&self, language: Language, path: &str) -> bool {
        self.config.language == language
            && self.files.as_ref().is_none_or(|files| files.matches(path))
            && !self.ignores.matches(path)
    }
}

impl Family for CustomFamily {
    fn rules(&self) -> Vec<Rule> {
        self.0.iter().map(|custom| custom.rule.clone()).collect()
    }

    fn check(&self, scan: &mut Scan<'_>) {
        for language in search::languages(scan.file) {
            let applies = |custom: &&CustomRule| {
                custom.applies(language, scan.path()) && scan.is_on(&custom.rule.id)
            };
            let search = CustomSearch(self.0.iter().filter(applies).collect());
            search::check(scan, language, &search);
        }
    }
}

struct CustomSearch<'a>(Vec<&'a CustomRule>);

impl CodeSearch for CustomSearch<'_> {
    fn possible(&self, _: &str) -> impl Iterator<Item = &str> {
        self.0.iter().map(|custom| &*custom.rule.id)
    }

    fn find(&self, syntax: &Syntax, deadline: Instant) -> Result<Vec<CodeMatch>, Unparsed> {
        if is_too_deep(syntax) {
            return Err(Unparsed::TooDeep);
        }
        let mut found = Vec::new();
        for node in syntax.root().dfs() {
            if Instant::now() > deadline {
                return Err(Unparsed::TooSlow);
            }
            for CustomRule { rule, config, .. } in &self.0 {
                let Some(matched) = config.matcher.match_node(node.clone()) else { continue };
                let edit =
                    config.fixer.first().map(|fixer| matched.make_edit(&config.matcher, fixer));
                let message = config.get_message(&matched);
                found.push(CodeMatch {
                    rule: rule.id.clone(),
                    rows: vec![rows(&node)],
                    start: start(&node),
                    fingerprint: fingerprint([&*node.text()]),
                    summary: if message.trim().is_empty() { rule.title.clone() } else { message },
                    at_most: None,
                    scope: node.range(),
                    edit: edit.map(|edit| SourceEdit {
                        bytes: edit.position..edit.position + edit.deleted_length,
                        text: String::from_utf8_lossy(&edit.inserted_text).into_owned(),
                        caution: CAUTION.into(),
                    }),
                });
            }
        }
        Ok(found)
    }
}

fn is_too_deep(syntax: &Syntax) -> bool {
    let mut open = vec![(syntax.root(), 0)];
    while let Some((node, depth)) = open.pop() {
        if depth > MAX_DEPTH {
            return true;
        }
        open.extend(node.children().map(|child| (child, depth + 1)));
    }
    false
}

/// ast-grep does not export the type of a glob, so it is read as data.
fn globs(patterns: &impl Serialize) -> Result<Globs, String> {
    let patterns = serde_json::to_value(patterns).unwrap_or_default();
    let patterns = patterns.as_array().into_iter().flatten().map(|pattern| {
        pattern.as_str().ok_or("write each of `files` and `ignores` as a plain glob")
    });
    Globs::new(patterns.collect::<Result<Vec<_>, _>>()?).map_err(|error| error.to_string())
}

/// ast-grep's own message is general, and its sources say what is wrong.
fn causes(error: &(dyn Error + 'static)) -> String {
    let chain =
        std::iter::successors(Some(error), |&error| error.source()).map(ToString::to_string);
    let specific: Vec<_> =
        chain.filter(|message| !message.starts_with("Fail to parse yaml")).collect();
    specific.join(" ")
}
