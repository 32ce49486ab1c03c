//! The config's `rules` and `flags` sections.

use std::collections::BTreeMap;

use quorum::report::{FlagCode, Severity};
use quorum::rules::{CustomRules, RuleSet, RuleSettings, Suppression};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files::Texts;
use super::{Problem, globs};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
pub struct RulesConfig {
    /// The lowest severity at which a rule's finding blocks.
    blocking_severity: BlockingSeverity,
    /// Another severity for a rule, by its id, or `off`.
    severity: BTreeMap<String, RuleSeverity>,
    /// Findings to list under `dismissed`, where they do not block.
    suppress: Vec<SuppressConfig>,
    /// Files of ast-grep rules, named from the config's folder.
    custom: Vec<String>,
    /// Whether rules offer fixes.
    suggestions: bool,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum BlockingSeverity {
    Critical,
    High,
    Medium,
    Low,
    None,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum RuleSeverity {
    Critical,
    High,
    Medium,
    Low,
    Off,
}

/// One rule's findings in some paths.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SuppressConfig {
    /// The rule's id.
    rule: String,
    /// Patterns from the repository's root. `*` stops at `/`, and `**` does not.
    paths: Vec<String>,
    /// Why these findings are harmless. The report and the audit record show it.
    reason: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct FlagsConfig {
    /// Kinds of flag that are not reported.
    pub off: Vec<FlagCode>,
}

impl Default for RulesConfig {
    fn default() -> Self {
        Self {
            blocking_severity: BlockingSeverity::Critical,
            severity: BTreeMap::new(),
            suppress: Vec::new(),
            custom: Vec::new(),
            suggestions: true,
        }
    }
}

impl RulesConfig {
    pub(super) fn files(&self) -> impl Iterator<Item = &str> {
        self.custom.iter().map(String::as_str)
    }

    /// Where it adds to `problems`, the result is not to be used.
    pub(super) fn resolve(&self, texts: &Texts, problems: &mut Vec<Problem>) -> RuleSet {
        let known = problems.len();
        let custom = self.custom.iter().enumerate().map(|(at, name)| match texts.get(name)? {
            Ok(yaml) => Some(CustomRules::new(name, yaml)),
            Err(problem) => {
                problems.push(Problem::new(format!("rules.custom[{at}]"), problem));
                None
            }
        });
        let custom: Vec<_> = custom.collect();
        let custom: Option<Vec<_>> = custom.into_iter().collect();
        let has_unread_rules = custom.is_none();
        let suppress = self.suppress.iter().enumerate().map(|(at, entry)| Suppression {
            rule: entry.rule.trim().to_owned(),
            paths: globs(&format!("rules.suppress[{at}].paths"), &entry.paths, problems),
            reason: entry.reason.trim().to_owned(),
        });
        let severity = self.severity.iter().map(|(rule, level)| (rule.clone(), level.severity()));
        let mut settings = RuleSettings::default();
        settings.blocking_severity = self.blocking_severity.severity();
        settings.severity = severity.collect();
        settings.suppress = suppress.collect();
        settings.custom = custom.unwrap_or_default();
        settings.suggestions = self.suggestions;
        RuleSet::new(settings).unwrap_or_else(|error| {
            for problem in error.problems {
                let path = format!("rules.{}", problem.key);
                let names_a_rule = problem.key.starts_with("severity.") || path.ends_with(".rule");
                let is_told = problems[known..].iter().any(|told| told.path.starts_with(&path));
                // An unknown id may be that of a custom rule whose file was not read.
                if !(is_told || (names_a_rule && has_unread_rules)) {
                    problems.push(Problem::new(path, problem.message.expose()));
                }
            }
            RuleSet::default()
        })
    }
}

impl BlockingSeverity {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::None => None,
        }
    }
}

impl RuleSeverity {
    fn severity(self) -> Option<Severity> {
        match self {
            Self::Critical => Some(Severity::Critical),
            Self::High => Some(Severity::High),
            Self::Medium => Some(Severity::Medium),
            Self::Low => Some(Severity::Low),
            Self::Off => None,
        }
    }
}
