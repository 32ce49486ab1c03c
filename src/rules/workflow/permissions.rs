//! `broad-permissions`: a token that can write more than a job needs.

use super::model::Workflow;
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::data::{DataDocument, DataNode};
use crate::rules::occurrence::Occurrence;

const ID: &str = "broad-permissions";

/// Scopes with which a job can change code, releases or deployments.
const POWERFUL: [&str; 5] = ["actions", "contents", "deployments", "id-token", "packages"];

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::Medium,
        category: "CWE-250".into(),
        title: "A workflow token that can write too much".into(),
        finds: "`permissions: write-all`; write access to `actions`, `contents`, `deployments`, \
            `id-token` or `packages` that several jobs inherit; and a change that leaves a job \
            without the `permissions` that every job had."
            .into(),
        why: "Every step and action of a job can use its token, so one that is compromised can do \
            all that the token allows."
            .into(),
        remedy: "Set `permissions: {}` or `contents: read` at the top, and grant write access to \
            the one job that needs it."
            .into(),
    }
}

/// A workflow that `is_new` may leave `permissions` out, since that removes no limit.
pub(super) fn occurrences(workflow: &Workflow, is_new: bool) -> Vec<Occurrence> {
    let grants = workflow.nodes().filter_map(|node| node.get("permissions"));
    let mut occurrences: Vec<_> = grants
        .filter(|grant| grant.as_str() == Some("write-all"))
        .map(|grant| {
            Occurrence::new(ID, grant.line(), "write-all", "This token can write everything.")
        })
        .collect();
    let Some(root) =
        workflow.documents.first().and_then(DataDocument::root).filter(|_| workflow.is_whole)
    else {
        return occurrences;
    };
    let jobs = root.get("jobs").into_iter().flat_map(DataNode::entries);
    let inheriting: Vec<_> = jobs.filter(|(_, job)| job.get("permissions").is_none()).collect();
    match (root.get("permissions"), inheriting.as_slice()) {
        (Some(shared), [_, _, ..]) => {
            occurrences.extend(shared.entries().filter_map(|(key, access)| {
                let scope = key.as_str().filter(|scope| POWERFUL.contains(scope))?;
                let summary = format!("{} jobs inherit write access to {scope}.", inheriting.len());
                (access.as_str()? == "write")
                    .then(|| Occurrence::new(ID, key.line(), scope, summary))
            }))
        }
        (None, [(name, _), ..]) if !is_new => {
            let summary = "This job now gets the repository's default token, which may write.";
            occurrences.push(Occurrence::new(ID, name.line(), "default", summary));
        }
        _ => {}
    }
    occurrences
}
