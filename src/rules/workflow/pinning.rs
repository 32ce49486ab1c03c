//! `unpinned-action`: someone else's code under a name that they can move.

use std::collections::HashSet;

use super::model::Workflow;
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::occurrence::Occurrence;

const ID: &str = "unpinned-action";

/// Whoever runs a workflow already trusts GitHub, and the repository itself.
const TRUSTED: [&str; 4] = ["./", "$/", "actions/", "github/"];

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::Low,
        category: "CWE-829".into(),
        title: "A third party's action under a tag or a branch".into(),
        finds:
            "A newly used action, reusable workflow or image that is not named by a full commit \
            id or a digest, once for each file. \
            GitHub's own actions and a move from one tag to another are left alone."
                .into(),
        why: "Whoever controls the action can move the tag, and the new code then runs with the \
            job's token and secrets."
            .into(),
        remedy: "Name the commit by its 40 digits, and keep the tag in a comment.".into(),
    }
}

pub(super) fn occurrences(workflow: &Workflow) -> Vec<Occurrence> {
    let jobs = workflow.jobs();
    let users = jobs.iter().flat_map(|job| job.node.iter().chain(&job.steps));
    let occurrences = users.filter_map(|user| {
        let node = user.get("uses")?;
        let uses = node.as_str()?.trim();
        let (name, version) = uses.split_once('@').unwrap_or((uses, ""));
        let is_commit = version.len() == 40 && version.bytes().all(|byte| byte.is_ascii_hexdigit());
        let name = name.to_ascii_lowercase();
        if is_commit
            || version.starts_with("sha256:")
            || TRUSTED.iter().any(|own| name.starts_with(own))
        {
            return None;
        }
        let untagged = name.trim_start_matches("docker://").split(':').next()?;
        Some(Occurrence::new(
            ID,
            node.line(),
            untagged,
            format!("{uses} can be moved to other code."),
        ))
    });
    // A workflow names one action in job after job.
    let mut seen = HashSet::new();
    occurrences.filter(|occurrence| seen.insert(occurrence.fingerprint.clone())).collect()
}
