//! GitHub workflows and composite actions, read whole or from hunks.

mod access_check;
mod checkout;
mod env_fix;
mod expression;
mod head;
mod injection;
mod model;
mod permissions;
mod pinning;
mod trust;

use super::data::InvalidAt;
use super::occurrence::{Occurrence, report_new};
use super::{Family, FileSide, Rule, Scan, file_name};
use crate::diff::{Body, FileDiff, kind};
use model::Workflow;

const MAX_BYTES: usize = 1 << 20;

pub(super) struct Workflows;

impl Family for Workflows {
    fn rules(&self) -> Vec<Rule> {
        vec![injection::rule(), checkout::rule(), pinning::rule(), permissions::rule()]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        if file.after().is_none() || *file.body() != Body::Text {
            return;
        }
        // A diff of bare hunks has no file name, so its content decides.
        let is_nameless =
            scan.path().is_empty() && file.added().any(|(_, line)| line.text.contains("${{"));
        if !is_workflow(scan.path()) && !is_nameless {
            return;
        }
        let (after, problem) = read(&FileSide::after(file));
        if let Some(problem) = problem.filter(|_| !is_nameless) {
            scan.unread(problem);
        }
        // Under another name the old text never ran.
        let ran_before =
            file.before().is_some_and(|old| is_nameless || is_workflow(old.path.expose()));
        let before = if ran_before { read(&FileSide::before(file)).0 } else { Workflow::default() };
        let is_new = !before.is_whole;
        let after = occurrences(&after, is_new, scan.wants_fixes().then_some(file));
        report_new(scan, &occurrences(&before, is_new, None), after);
    }
}

fn is_workflow(path: &str) -> bool {
    kind::is_workflow(path) || matches!(file_name(path), "action.yml" | "action.yaml")
}

/// As much of the workflow as can be parsed, and why the rest cannot.
fn read(side: &FileSide<'_>) -> (Workflow, Option<String>) {
    let bytes: usize =
        side.blocks().iter().flat_map(|block| &block.lines).map(|line| line.len() + 1).sum();
    if bytes > MAX_BYTES {
        return (
            Workflow::default(),
            Some("the workflow rules read at most 1 MiB of a file".into()),
        );
    }
    let (workflow, problem) = match side.whole_text().map(Workflow::whole) {
        Some(Ok(workflow)) => (workflow, None),
        Some(Err(InvalidAt(line))) => {
            (Workflow::pieces(side), Some(format!("the workflow is not valid YAML at line {line}")))
        }
        None => (Workflow::pieces(side), None),
    };
    if !workflow.is_bounded() {
        return (
            Workflow::default(),
            Some("the workflow has too many YAML aliases to follow".into()),
        );
    }
    (workflow, problem)
}

fn occurrences(workflow: &Workflow, is_new: bool, to_fix: Option<&FileDiff>) -> Vec<Occurrence> {
    let mut occurrences = injection::occurrences(workflow, to_fix);
    occurrences.extend(checkout::occurrences(workflow));
    occurrences.extend(pinning::occurrences(workflow));
    occurrences.extend(permissions::occurrences(workflow, is_new));
    occurrences
}
