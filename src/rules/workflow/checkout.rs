//! `untrusted-checkout`: a job with secrets that fetches a pull request's code and runs it.

use super::model::{Job, Workflow};
use super::yaml::Node;
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::site::Site;

const ID: &str = "untrusted-checkout";

/// Events that a stranger can cause, and that run with secrets and a token that can write.
const PRIVILEGED: [&str; 3] = ["pull_request_target", "workflow_run", "issue_comment"];

const HEADS: [&str; 10] = [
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
];

/// Programs that run what the files in their folder say.
const RUNNERS: [&str; 36] = [
    "npm",
    "npx",
    "yarn",
    "pnpm",
    "bun",
    "node",
    "deno",
    "make",
    "cmake",
    "just",
    "cargo",
    "go",
    "python",
    "python3",
    "pip",
    "pip3",
    "pytest",
    "tox",
    "nox",
    "poetry",
    "uv",
    "pre-commit",
    "mvn",
    "gradle",
    "sbt",
    "dotnet",
    "bundle",
    "rake",
    "ruby",
    "composer",
    "php",
    "bash",
    "sh",
    "source",
    "terraform",
    "bazel",
];
const RUNNING_ACTIONS: [&str; 4] =
    ["./", "pre-commit/action@", "docker/build-push-action@", "cypress-io/github-action@"];

/// Words of a condition that lets only some pull requests through.
const GUARDS: [&str; 8] = [
    "label",
    "author_association",
    ".full_name",
    ".fork",
    "user.login",
    "github.actor",
    ".merged",
    "workflow_run.event",
];

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::Critical,
        category: "CWE-829".into(),
        title: "A privileged workflow that runs a pull request's code".into(),
        finds: "Under `pull_request_target`, `workflow_run` or `issue_comment`, a job that checks \
            out the head of the pull request and then runs a build tool, a script or a local \
            action. It is at most `high` behind an environment, another job, or a condition on \
            who or what started it, and for a checkout into a folder of its own."
            .into(),
        why: "These events run with the repository's secrets and a token that can write, and the \
            author of the pull request decides what a build does."
            .into(),
        remedy: "Build under `pull_request`, which gives a fork no secrets. Hand the results to \
            the privileged workflow as an artifact, and treat them as data there."
            .into(),
    }
}

pub(super) fn sites(workflow: &Workflow) -> Vec<Site> {
    let triggers = workflow.triggers();
    let Some(trigger) = PRIVILEGED.into_iter().find(|name| triggers.contains(name)) else {
        return Vec::new();
    };
    let on_some_branches = trigger == "workflow_run"
        && workflow
            .nodes()
            .any(|node| node.get(trigger).is_some_and(|on| on.get("branches").is_some()));
    let site = |job: &Job<'_>| {
        let (at, checkout) = job
            .steps
            .iter()
            .enumerate()
            .find_map(|(at, &step)| Some((at, head_checkout(step)?)))?;
        let runner = job.steps[at..].iter().find(|&&step| runs_the_folder(step))?;
        let step = job.steps[at];
        let is_apart = step.get("with").is_some_and(|with| with.get("path").is_some());
        let is_gated =
            job.node.is_some_and(|job| job.get("environment").or(job.get("needs")).is_some());
        let conditions =
            job.node.into_iter().chain([step, *runner]).filter_map(|node| node.text_of("if"));
        let is_guarded =
            conditions.into_iter().any(|when| GUARDS.iter().any(|word| when.contains(word)));
        let summary = format!(
            "Under {trigger}, this job checks out the pull request's head and runs it at line {}.",
            runner.line()
        );
        let is_unsure = is_apart || is_gated || is_guarded || on_some_branches;
        Some(
            Site::new(ID, checkout.line(), "", summary)
                .at_most(is_unsure.then_some(Severity::High)),
        )
    };
    workflow.jobs().iter().filter_map(site).collect()
}

/// The `ref` or the script by which a step fetches the head.
fn head_checkout(step: Node<'_>) -> Option<Node<'_>> {
    let names_head = |text: &str| {
        let text = text.to_ascii_lowercase();
        HEADS.iter().any(|head| text.contains(head))
    };
    if step
        .text_of("uses")
        .is_some_and(|action| action.to_ascii_lowercase().starts_with("actions/checkout@"))
    {
        return step.get("with")?.get("ref").filter(|name| name.as_str().is_some_and(names_head));
    }
    let run = step.get("run")?;
    let script = run.as_str()?;
    let switches = ["git checkout", "git switch", "git merge ", "git reset", "git pull"];
    let by_git = switches.iter().any(|command| script.contains(command)) && names_head(script);
    (by_git || script.contains("gh pr checkout")).then_some(run)
}

fn runs_the_folder(step: Node<'_>) -> bool {
    let action = step.text_of("uses").unwrap_or_default();
    let commands = step.text_of("run").unwrap_or_default().split(['\n', ';', '&', '|', '(']);
    let mut programs = commands.filter_map(|command| {
        command
            .split_whitespace()
            .find(|word| !word.contains('=') && !["sudo", "then", "do", "time"].contains(word))
    });
    RUNNING_ACTIONS.iter().any(|known| action.starts_with(known))
        || programs.any(|program| {
            program.starts_with("./") || program.ends_with(".sh") || RUNNERS.contains(&program)
        })
}
