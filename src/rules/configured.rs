//! Which rules are on, how severe, and where they are suppressed.

use std::collections::BTreeMap;

use super::{Rule, RuleSettings, Suppression};
use crate::report::Severity;

/// Every rule's description by its id, with the settings that apply to it.
pub(super) struct ConfiguredRules {
    pub settings: RuleSettings,
    pub rules: BTreeMap<String, Rule>,
}

impl ConfiguredRules {
    /// The severity in force. `None` for a rule that is off or unknown.
    pub fn severity(&self, id: &str) -> Option<Severity> {
        let default = Some(self.rules.get(id)?.severity);
        self.settings.severity.get(id).copied().unwrap_or(default)
    }

    pub fn suppression(&self, rule: &str, path: &str) -> Option<&Suppression> {
        let mut matching =
            self.settings.suppress.iter().filter(|s| s.rule == rule && s.paths.matches(path));
        // `tests/../src/a.py` is no test.
        matching.next().filter(|_| !path.split('/').any(|step| step == ".."))
    }
}
