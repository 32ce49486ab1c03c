//! GitHub workflows and composite actions, read whole or from hunks.

mod checkout;
mod env_fix;
mod expression;
mod head;
mod injection;
mod model;
mod permissions;
mod pinning;
mod yaml;

use super::site::{Site, report_new};
use super::{Family, Rule, Scan, View, file_name};
use crate::diff::{Body, FileDiff, kind};
use model::Workflow;
use yaml::Invalid;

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
        // Bare hunks have no name to go by.
        let is_nameless =
            scan.path().is_empty() && file.added().any(|(_, line)| line.text.contains("${{"));
        if !is_workflow(scan.path()) && !is_nameless {
            return;
        }
        let (after, problem) = read(&View::after(file));
        if let Some(problem) = problem.filter(|_| !is_nameless) {
            scan.unread(problem);
        }
        // Under another name the old text never ran.
        let ran_before =
            file.before().is_some_and(|old| is_nameless || is_workflow(old.path.expose()));
        let before = if ran_before { read(&View::before(file)).0 } else { Workflow::default() };
        let is_new = !before.is_whole;
        let after = sites(&after, is_new, scan.wants_fixes().then_some(file));
        report_new(scan, &sites(&before, is_new, None), after);
    }
}

fn is_workflow(path: &str) -> bool {
    kind::is_workflow(path) || matches!(file_name(path), "action.yml" | "action.yaml")
}

/// What can be read, and why that is not all.
fn read(view: &View<'_>) -> (Workflow, Option<String>) {
    let bytes: usize =
        view.blocks().iter().flat_map(|block| &block.lines).map(|line| line.len() + 1).sum();
    if bytes > MAX_BYTES {
        return (
            Workflow::default(),
            Some("the workflow rules read at most 1 MiB of a file".into()),
        );
    }
    let (workflow, problem) = match view.whole_text().map(Workflow::whole) {
        Some(Ok(workflow)) => (workflow, None),
        Some(Err(Invalid(line))) => {
            (Workflow::pieces(view), Some(format!("the workflow is not valid YAML at line {line}")))
        }
        None => (Workflow::pieces(view), None),
    };
    if !workflow.is_bounded() {
        return (
            Workflow::default(),
            Some("the workflow has too many YAML aliases to follow".into()),
        );
    }
    (workflow, problem)
}

fn sites(workflow: &Workflow, is_new: bool, to_fix: Option<&FileDiff>) -> Vec<Site> {
    let mut sites = injection::sites(workflow, to_fix);
    sites.extend(checkout::sites(workflow));
    sites.extend(pinning::sites(workflow));
    sites.extend(permissions::sites(workflow, is_new));
    sites
}
