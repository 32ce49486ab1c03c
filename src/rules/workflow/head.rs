//! The steps that put a pull request's head into the workspace.

use super::model::Workflow;
use super::yaml::Node;

const HEADS: [&str; 12] = [
    "pull_request.head.sha",
    "pull_request.head.ref",
    "github.head_ref",
    "merge_commit_sha",
    "refs/pull/",
    "pull/${{",
    "workflow_run.head_sha",
    "workflow_run.head_branch",
    "workflow_run.head_commit.id",
    "workflow_run.pull_requests",
    "outputs.head_ref",
    "outputs.head_sha",
];

/// Each is searched for in every script.
const MAX_ALIASES: usize = 50;

/// The names that a workflow gives the head, in lower case.
pub(super) struct Heads(Vec<String>);

impl Heads {
    pub fn of(workflow: &Workflow) -> Self {
        let mut aliases = Vec::new();
        let usual = Self(Vec::new());
        for node in workflow.nodes() {
            for (name, value) in node.get("env").into_iter().flat_map(Node::entries) {
                if let Some(name) =
                    name.as_str().filter(|_| value.as_str().is_some_and(|it| usual.are_in(it)))
                {
                    aliases.extend([
                        format!("env.{name}"),
                        format!("${name}"),
                        format!("${{{name}"),
                    ]);
                }
            }
            let asks =
                |script: &str| script.contains("headRefOid") || script.contains("headRefName");
            if let Some(id) = node.text_of("id").filter(|_| node.text_of("run").is_some_and(asks)) {
                aliases.push(format!("steps.{id}.outputs."));
            }
        }
        Self(aliases.iter().take(MAX_ALIASES).map(|alias| alias.to_ascii_lowercase()).collect())
    }

    /// The `ref` or the script by which a step fetches the head.
    pub fn checkout<'a>(&self, step: Node<'a>) -> Option<Node<'a>> {
        if is_checkout(step) {
            let name = step.get("with")?.get("ref")?;
            return self.are_in(name.as_str()?).then_some(name);
        }
        let run = step.get("run")?;
        let script = run.as_str()?;
        let switches = ["git checkout", "git switch", "git merge ", "git reset", "git pull"];
        let by_git = switches.iter().any(|command| script.contains(command)) && self.are_in(script);
        (by_git || script.contains("gh pr checkout")).then_some(run)
    }

    fn are_in(&self, text: &str) -> bool {
        let text = text.to_ascii_lowercase();
        HEADS.into_iter().chain(self.0.iter().map(String::as_str)).any(|head| text.contains(head))
    }
}

/// A plain checkout cleans the workspace and brings the base back.
pub(super) fn returns_to_base(step: Node<'_>) -> bool {
    is_checkout(step) && step.get("with").or(step.get("if")).is_none()
}

fn is_checkout(step: Node<'_>) -> bool {
    step.text_of("uses")
        .is_some_and(|action| action.to_ascii_lowercase().starts_with("actions/checkout@"))
}
