//! Findings that a pattern proves, with no model. A rule reports only what the change
//! introduces, and a file that it cannot read within its bounds is a gap.
//!
//! To add a rule, implement `Family` in a file of its own, list it in `families`, and give it a
//! case that fires and a near miss in `tests/cases`.

mod code;
mod configured;
mod credential_file;
mod data;
mod family;
mod install_script;
mod lockfile;
mod moved;
mod occurrence;
mod opaque_file;
mod pipe_to_shell;
mod prompt_injection;
mod rule;
mod run;
mod scan;
mod script;
mod secrets;
mod set;
mod settings;
mod side;
mod symlink_escape;
#[cfg(test)]
mod tests;
mod trojan_source;
mod workflow;

pub(crate) use code::languages_without_rules;
pub use lockfile::compact_lockfile;
pub use rule::Rule;
pub use set::RuleSet;
pub(crate) use settings::RuleProblem;
pub use settings::{CustomRules, RuleSettings, RulesError, Suppression};

use family::Family;
use scan::{Hit, Scan};
use side::FileSide;

/// Every family. What is wrong in a file of `custom` rules goes to `problems`.
fn families(custom: &[CustomRules], problems: &mut Vec<RuleProblem>) -> Vec<Box<dyn Family>> {
    vec![
        Box::new(credential_file::CredentialFile),
        Box::new(install_script::InstallScript),
        Box::new(lockfile::LockfileRules),
        Box::new(opaque_file::OpaqueFile),
        Box::new(pipe_to_shell::PipeToShell),
        Box::new(symlink_escape::SymlinkEscape),
        Box::new(trojan_source::TrojanSource),
        Box::new(secrets::Secrets),
        Box::new(prompt_injection::PromptInjection),
        Box::new(workflow::Workflows),
        Box::new(code::UnsafeCode),
        Box::new(code::CustomFamily::new(custom, problems)),
    ]
}

/// Looser than [`is_test_code`](crate::diff::is_test_code), since keys for tests have names such
/// as `certs/test.key`.
fn mentions_tests(path: &str) -> bool {
    let folders = ["test", "tests", "testdata", "testing", "fixtures", "spec", "__tests__"];
    path.split(['/', '.', '-']).any(|part| folders.contains(&part) || part.ends_with("_test"))
}

fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
