//! What trusted config says about the rules.

use std::collections::BTreeMap;
use std::fmt;

use crate::report::Severity;
use crate::text::{Globs, Untrusted};

/// How the rules differ from their defaults. [`RuleSet::new`](super::RuleSet::new) checks it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RuleSettings {
    /// The lowest severity at which a rule's finding blocks: `Critical` by default. With `None`, no
    /// rule blocks.
    pub blocking_severity: Option<Severity>,
    /// Another severity for a rule, by its id. `None` turns the rule off.
    pub severity: BTreeMap<String, Option<Severity>>,
    #[doc(hidden)]
    pub suppress: Vec<Suppression>,
    /// Rules of your own, which run beside the built-in ones.
    pub custom: Vec<CustomRules>,
    /// Whether rules offer fixes.
    pub suggestions: bool,
}

impl Default for RuleSettings {
    fn default() -> Self {
        Self {
            blocking_severity: Some(Severity::Critical),
            severity: BTreeMap::new(),
            suppress: Vec::new(),
            custom: Vec::new(),
            suggestions: true,
        }
    }
}

/// Moves a rule's findings in some paths to `dismissed`.
#[derive(Clone, Debug)]
pub struct Suppression {
    pub rule: String,
    pub paths: Globs,
    pub reason: String,
}

/// A file of ast-grep rules.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CustomRules {
    pub(super) name: String,
    pub(super) yaml: String,
}

impl CustomRules {
    /// `yaml` holds one rule in each document. `name` stands for it in an error.
    pub fn new(name: impl Into<String>, yaml: impl Into<String>) -> Self {
        Self { name: name.into(), yaml: yaml.into() }
    }
}

/// Everything that is wrong in [`RuleSettings`], one problem a line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RulesError {
    #[doc(hidden)]
    pub problems: Vec<RuleProblem>,
}

impl fmt::Display for RulesError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = |problem: &RuleProblem| format!("{}: {}", problem.key, problem.message.expose());
        f.write_str(&self.problems.iter().map(line).collect::<Vec<_>>().join("\n"))
    }
}

impl std::error::Error for RulesError {}

/// Something wrong in [`RuleSettings`].
#[derive(Clone, Debug)]
pub struct RuleProblem {
    /// Where, below `rules`: `severity.weak-hash`, `suppress[0].reason`, `custom[1]`.
    pub key: String,
    pub message: Untrusted,
}

impl RuleProblem {
    pub fn new(key: impl Into<String>, message: impl Into<Untrusted>) -> Self {
        Self { key: key.into(), message: message.into() }
    }
}
