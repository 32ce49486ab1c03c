//! The steps that put a pull request's head into the workspace.

use super::model::Workflow;
use crate::rules::data::DataNode;

/// These name a fork's commit from inside the base repository too.
const COMMITS: [&str; 8] = [
    "pull_request.head.sha",
    "merge_commit_sha",
    "refs/pull/",
    "pull/${{",
    "workflow_run.head_sha",
    "workflow_run.head_commit.id",
    "workflow_run.pull_requests",
    "outputs.head_sha",
];
/// These reach a fork only together with its repository.
const BRANCHES: [&str; 4] =
    ["pull_request.head.ref", "github.head_ref", "workflow_run.head_branch", "outputs.head_ref"];
const FORKS: [&str; 2] = ["pull_request.head.repo.", "workflow_run.head_repository."];
const BASES: [&str; 4] = [
    "github.repository",
    "github.event.repository.",
    "github.event.workflow_run.repository.",
    "github.event.pull_request.base.repo.",
];

/// Each alias is searched for in every script.
const MAX_ALIASES: usize = 50;

/// Whose code a checkout can fetch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HeadReach {
    Fork,
    /// A branch of the base repository that has the same name as the head.
    OwnBranch,
}

/// The expressions by which one workflow names the head, in lower case.
pub(super) struct HeadNames {
    commits: Vec<String>,
    branches: Vec<String>,
    /// Some step could make the fork a remote.
    names_fork: bool,
}

impl HeadNames {
    pub fn of(workflow: &Workflow) -> Self {
        Self {
            commits: with_aliases(workflow, &COMMITS, "headRefOid"),
            branches: with_aliases(workflow, &BRANCHES, "headRefName"),
            names_fork: workflow
                .nodes()
                .filter_map(DataNode::as_str)
                .any(|it| mentions(it, &FORKS)),
        }
    }

    /// The input or the script by which a step fetches the head with this reach.
    pub fn checkout<'a>(&self, step: DataNode<'a>, reach: HeadReach) -> Option<DataNode<'a>> {
        let (node, names_a_fork) = match is_checkout(step) {
            true => checkout_input(step.get("with")?)?,
            false => checkout_script(step.get("run")?, self.names_fork)?,
        };
        let text = node.as_str()?;
        let is_commit = mentions(text, &self.commits) || text.contains("gh pr checkout");
        let is_branch = mentions(text, &self.branches);
        let matches = match reach {
            HeadReach::Fork => is_commit || (names_a_fork && (is_branch || mentions(text, &FORKS))),
            HeadReach::OwnBranch => is_branch,
        };
        matches.then_some(node)
    }
}

/// The input that chooses the code, and whether `repository` can be another one.
fn checkout_input(with: DataNode<'_>) -> Option<(DataNode<'_>, bool)> {
    let is_chosen = |repository: &str| {
        let repository = repository.replace(' ', "").to_ascii_lowercase();
        let mut expressions = repository.split("${{").skip(1);
        expressions.any(|rest| !rest.split_once("}}").is_some_and(|(it, _)| names_the_base(it)))
    };
    Some((
        with.get("ref").or(with.get("repository"))?,
        with.text_of("repository").is_some_and(is_chosen),
    ))
}

/// Whether an expression is only a field of the repository that the workflow runs in.
fn names_the_base(expression: &str) -> bool {
    BASES.iter().any(|base| expression.starts_with(base))
        && expression.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._".contains(&byte))
}

/// A script that switches commits, and whether it also fetches what can be a fork's code. By a
/// variable that can come from `origin` too, since a branch may be named `pull/1/head`.
fn checkout_script(run: DataNode<'_>, names_fork: bool) -> Option<(DataNode<'_>, bool)> {
    let switches =
        ["git checkout", "git switch", "git merge ", "git reset", "git pull", "gh pr checkout"];
    let script = run.as_str()?;
    let fetches = script.replace("\\\n", " ").split(['\n', ';', '&']).any(|command| {
        mentions(command, &["git fetch", "git pull", "git clone", "git remote"])
            && (names_fork || command.contains(['$', '/', '`']))
    });
    mentions(script, &switches).then_some((run, fetches))
}

/// The `names`, the variables that are set to one, and the outputs of steps that ask for `field`.
fn with_aliases(workflow: &Workflow, names: &[&str], field: &str) -> Vec<String> {
    let mut aliases = Vec::new();
    for node in workflow.nodes() {
        for (name, _, value) in node.get("env").into_iter().flat_map(DataNode::named) {
            if value.as_str().is_some_and(|value| mentions(value, names)) {
                aliases.extend([format!("env.{name}"), format!("${name}"), format!("${{{name}")]);
            }
        }
        if let Some((id, script)) = node.text_of("id").zip(node.text_of("run"))
            && script.contains(field)
        {
            aliases.push(format!("steps.{id}.outputs."));
        }
    }
    let aliases = aliases.iter().take(MAX_ALIASES).map(String::as_str);
    names.iter().copied().chain(aliases).map(str::to_ascii_lowercase).collect()
}

fn mentions(text: &str, names: &[impl AsRef<str>]) -> bool {
    let text = text.to_ascii_lowercase();
    names.iter().any(|name| text.contains(name.as_ref()))
}

/// A plain checkout cleans the workspace and brings the base back.
pub(super) fn returns_to_base(step: DataNode<'_>) -> bool {
    is_checkout(step) && step.get("with").or(step.get("if")).is_none()
}

fn is_checkout(step: DataNode<'_>) -> bool {
    step.text_of("uses")
        .is_some_and(|action| action.to_ascii_lowercase().starts_with("actions/checkout@"))
}
