//! What trusted config says about the rules.

use std::collections::BTreeMap;

use crate::report::Severity;
use crate::text::{Globs, Untrusted};

#[derive(Clone, Debug)]
pub struct RuleSettings {
    /// `None`: no rule blocks.
    pub blocking_severity: Option<Severity>,
    /// `None` turns a rule off.
    pub severity: BTreeMap<String, Option<Severity>>,
    pub suppress: Vec<Suppression>,
    pub custom: Vec<CustomRules>,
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
pub struct CustomRules {
    pub name: String,
    pub yaml: String,
}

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
