//! The rules of a review, with config applied. Nothing in a change can turn one off.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::configured::ConfiguredRules;
use super::{Family, Rule, RuleProblem, RuleSettings, RulesError, Suppression};
use crate::diff::Anchor;
use crate::report::{Description, Dismissal, Finding, RuleHit, Severity};
use crate::text::{Digest, Untrusted};

/// The built-in and custom rules, their severities, and what blocks.
#[derive(Clone)]
pub struct RuleSet(Arc<LoadedRules>);

struct LoadedRules {
    configured: ConfiguredRules,
    families: Vec<LoadedFamily>,
}

pub(super) struct LoadedFamily {
    pub family: Box<dyn Family>,
    pub ids: Vec<String>,
}

impl Default for RuleSet {
    fn default() -> Self {
        Self::new(RuleSettings::default()).expect("the default settings name no rule and no file")
    }
}

impl RuleSet {
    /// Fails on an unknown rule id or a custom rule that is not valid, and names every problem.
    pub fn new(settings: RuleSettings) -> Result<Self, RulesError> {
        let mut problems = Vec::new();
        let (mut families, mut rules) = (Vec::new(), BTreeMap::new());
        for family in super::families(&settings.custom, &mut problems) {
            let mut ids = Vec::new();
            for rule in family.rules() {
                ids.push(rule.id.clone());
                if let Some(Rule { id, .. }) = rules.insert(rule.id.clone(), rule) {
                    let message = format!("the rule id `{id}` is taken; choose another");
                    problems.push(RuleProblem::new("custom", message));
                }
            }
            families.push(LoadedFamily { family, ids });
        }
        let graded = settings.severity.keys().map(|id| (format!("severity.{id}"), id));
        let suppressions = settings.suppress.iter().enumerate();
        let suppressed =
            suppressions.clone().map(|(at, s)| (format!("suppress[{at}].rule"), &s.rule));
        for (key, id) in graded.chain(suppressed).filter(|(_, id)| !rules.contains_key(*id)) {
            let message = format!("there is no rule `{id}`; `quorum rules` lists them");
            problems.push(RuleProblem::new(key, message));
        }
        for (at, suppression) in suppressions {
            if suppression.reason.trim().is_empty() {
                let message = "a suppression needs a reason, which the report shows";
                problems.push(RuleProblem::new(format!("suppress[{at}].reason"), message));
            }
            if suppression.paths.patterns().is_empty() {
                let message = "name at least one path, or turn the rule off under `severity`";
                problems.push(RuleProblem::new(format!("suppress[{at}].paths"), message));
            }
        }
        if !problems.is_empty() {
            return Err(RulesError { problems });
        }
        Ok(Self(Arc::new(LoadedRules {
            configured: ConfiguredRules { settings, rules },
            families,
        })))
    }

    /// Every rule, those that are off too, in the order of their ids.
    #[doc(hidden)]
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.configured().rules.values()
    }

    #[doc(hidden)]
    pub fn rule(&self, id: &str) -> Option<&Rule> {
        self.configured().rules.get(id)
    }

    /// The severity in force. `None` for a rule that is off or unknown.
    #[doc(hidden)]
    pub fn severity(&self, id: &str) -> Option<Severity> {
        self.configured().severity(id)
    }

    #[doc(hidden)]
    pub fn blocks(&self, severity: Severity) -> bool {
        self.configured().settings.blocking_severity.is_some_and(|blocking| severity >= blocking)
    }

    /// A finding of `rule`, dismissed if config suppresses it. `None` if the rule is off.
    pub(crate) fn raise(
        &self,
        rule: &str,
        anchor: Anchor,
        summary: Untrusted,
        at_most: Option<Severity>,
    ) -> Option<Finding> {
        let severity = self.severity(rule)?.min(at_most.unwrap_or(Severity::Critical));
        let dismissal = self
            .configured()
            .suppression(rule, anchor.path().expose())
            .map(|suppression| Dismissal::by_config(&suppression.reason));
        let blocks = self.blocks(severity);
        let hit = RuleHit {
            rule: rule.into(),
            severity,
            blocks,
            fix: None,
            for_panel: false,
            instruction: None,
        };
        let Rule { category, title, remedy, .. } = self.rule(rule)?;
        let [category, title, advice] = [category, title, remedy].map(|text| text.as_str().into());
        let description = Description { category, title, summary, advice };
        Some(Finding { dismissal, ..Finding::from_rule(anchor, description, hit) })
    }

    /// Changes with quorum's version and with every setting.
    #[doc(hidden)]
    pub fn digest(&self) -> String {
        let RuleSettings { blocking_severity, severity: _, suppress, custom, suggestions } =
            &self.configured().settings;
        let name = |severity: Option<Severity>| severity.map_or("none", Severity::as_str);
        let graded =
            self.rules().flat_map(|rule| [rule.id.as_str(), name(self.severity(&rule.id))]);
        let suppressed = suppress.iter().map(|Suppression { rule, paths, reason }| {
            Digest::default().field(rule).field(reason).fields(paths.patterns()).bytes()
        });
        Digest::default()
            .field(env!("CARGO_PKG_VERSION"))
            .field(name(*blocking_severity))
            .field([u8::from(*suggestions)])
            .fields(graded)
            .fields(suppressed)
            .fields(custom.iter().map(|file| &file.yaml))
            .hex()
    }

    pub(super) fn families(&self) -> &[LoadedFamily] {
        &self.0.families
    }

    pub(super) fn configured(&self) -> &ConfiguredRules {
        &self.0.configured
    }

    pub(super) fn suggests(&self) -> bool {
        self.configured().settings.suggestions
    }
}

impl fmt::Debug for RuleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "RuleSet({} rules)", self.configured().rules.len())
    }
}
