//! `untrusted-checkout`: a job with secrets that fetches a pull request's code and runs it.

use super::access_check::stops_strangers;
use super::head::{HeadNames, HeadReach, returns_to_base};
use super::model::{Workflow, WorkflowJob};
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::data::DataNode;
use crate::rules::occurrence::Occurrence;

const ID: &str = "untrusted-checkout";

/// Events that a stranger can cause, and that run with secrets and a token that can write.
const PRIVILEGED: [&str; 3] = ["pull_request_target", "workflow_run", "issue_comment"];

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
const GUARDS: [&str; 9] = [
    "event_name == 'pull_request'",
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
            action. It is at most `high` behind an environment, another job, a label, a step \
            that always looks up the user's access and stops on the answer, or a condition on who or \
            what started it, and for a checkout into a folder of its own. A branch name with no \
            other `repository` reaches no fork, and is at most `low`. \
            The head is followed through `env` and a step's outputs, but not from \
            another job."
            .into(),
        why: "These events run with the repository's secrets and a token that can write, and the \
            author of the pull request decides what a build does."
            .into(),
        remedy: "Build under `pull_request`, which gives a fork no secrets. Hand the results to \
            the privileged workflow as an artifact, and treat them as data there."
            .into(),
    }
}

pub(super) fn occurrences(workflow: &Workflow) -> Vec<Occurrence> {
    let triggers = workflow.triggers();
    let Some(trigger) = PRIVILEGED.into_iter().find(|name| triggers.contains(name)) else {
        return Vec::new();
    };
    let on_some_branches = trigger == "workflow_run"
        && workflow
            .nodes()
            .any(|node| node.get(trigger).is_some_and(|on| on.get("branches").is_some()));
    let on_a_label = trigger == "pull_request_target"
        && workflow
            .nodes()
            .filter_map(|node| node.get(trigger)?.get("types"))
            .any(|types| types.items().chain([types]).filter_map(DataNode::as_str).eq(["labeled"]));
    let heads = HeadNames::of(workflow);
    let occurrence = |job: &WorkflowJob<'_>, reach: HeadReach| {
        let mut sequences = job.steps.split(|&step| returns_to_base(step));
        let (step, checkout, runner) = sequences.find_map(|steps| {
            let mut numbered = steps.iter().enumerate();
            let (at, checkout) =
                numbered.find_map(|(at, &step)| Some((at, heads.checkout(step, reach)?)))?;
            Some((steps[at], checkout, steps[at..].iter().find(|&&step| runs_the_folder(step))?))
        })?;
        if reach == HeadReach::OwnBranch {
            let summary = format!(
                "Under {trigger}, this job runs the branch of this repository that has the head's name, which is not a fork's code."
            );
            return Some(Occurrence::new(ID, checkout.line(), "", summary).at_most(Severity::Low));
        }
        let conditions: Vec<_> = job
            .node
            .into_iter()
            .chain([step, *runner])
            .filter_map(|node| node.text_of("if"))
            .collect();
        let earlier = job.steps.iter().take_while(|earlier| earlier.id != runner.id);
        let is_apart = step.get("with").is_some_and(|with| with.get("path").is_some());
        let is_gated =
            job.node.is_some_and(|job| job.get("environment").or(job.get("needs")).is_some())
                || stops_strangers(&Vec::from_iter(earlier.copied()), &conditions)
                || conditions.into_iter().any(is_guard);
        let summary = format!(
            "Under {trigger}, this job checks out the pull request's head and runs it at line {}.",
            runner.line()
        );
        let is_unsure = is_apart || is_gated || on_some_branches || on_a_label;
        Some(
            Occurrence::new(ID, checkout.line(), "", summary)
                .at_most(is_unsure.then_some(Severity::High)),
        )
    };
    let worst = |job: &WorkflowJob<'_>| {
        occurrence(job, HeadReach::Fork).or_else(|| occurrence(job, HeadReach::OwnBranch))
    };
    workflow.jobs().iter().filter_map(worst).collect()
}

fn is_guard(condition: &str) -> bool {
    // Excluding one account still admits every stranger.
    let condition = condition.replace("github.actor !=", "").replace("user.login !=", "");
    GUARDS.iter().any(|word| condition.contains(word))
}

fn runs_the_folder(step: DataNode<'_>) -> bool {
    let action = step.text_of("uses").unwrap_or_default();
    let only_prints = |line: &&str| {
        let quoted = line.trim().strip_prefix("echo '").and_then(|rest| rest.strip_suffix('\''));
        quoted.is_some_and(|text| !text.contains('\''))
    };
    let lines = step.text_of("run").unwrap_or_default().lines().filter(|line| !only_prints(line));
    let commands = lines.flat_map(|line| line.split([';', '&', '|', '(']));
    let mut programs = commands.filter_map(|command| {
        let mut words = command.split_whitespace();
        let program = words
            .find(|word| !word.contains('=') && !["sudo", "then", "do", "time"].contains(word))?;
        Some((program, words.eq(["--version"])))
    });
    RUNNING_ACTIONS.iter().any(|known| action.starts_with(known))
        || programs.any(|(program, asks_version)| {
            program.starts_with("./")
                || program.ends_with(".sh")
                || (RUNNERS.contains(&program) && !asks_version)
        })
}
