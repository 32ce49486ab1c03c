//! Findings that a pattern proves, with no model. A rule reports only what the change
//! introduces, and a file that it cannot read within its bounds is a gap.
//!
//! To add a rule, implement `Family` in a file of its own, list it in `families`, and give it a
//! case that fires and a near miss in `tests/library/rules/cases`.

mod rule;
mod run;
mod scan;
mod secrets;
mod set;
mod settings;
mod site;
mod steering;
mod view;
mod workflow;

pub use rule::Rule;
pub use run::{MAX_FINDINGS_IN_FILE, RulesOutcome};
pub use set::RuleSet;
pub use settings::{CustomRules, RuleProblem, RuleSettings, Suppression};

use rule::Family;
use scan::{Hit, Scan};
use view::View;

use crate::diff::FileDiff;

/// Every family. What is wrong in a file of `custom` rules goes to `problems`.
fn families(custom: &[CustomRules], problems: &mut Vec<RuleProblem>) -> Vec<Box<dyn Family>> {
    let _ = (custom, problems);
    vec![Box::new(secrets::Secrets), Box::new(steering::Steering), Box::new(workflow::Workflows)]
}

/// The changed records of a lock file, one a line. `None` where the finder must get the text.
pub fn compact_lockfile(_: &FileDiff) -> Option<Vec<(usize, String)>> {
    None
}

fn is_test_path(path: &str) -> bool {
    let folders = ["test", "tests", "testdata", "testing", "fixtures", "spec", "__tests__"];
    path.split(['/', '.', '-']).any(|part| folders.contains(&part) || part.ends_with("_test"))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
