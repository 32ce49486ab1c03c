//! `workflow-injection`: text that someone else chooses, expanded into a script.

use std::collections::HashSet;

use super::env_fix;
use super::expression::{self, ControlledBy};
use super::model::{Workflow, key_of};
use super::trust::ContextTrust;
use crate::diff::FileDiff;
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::data::DataNode;
use crate::rules::occurrence::Occurrence;
use crate::text::Digest;

const ID: &str = "workflow-injection";

/// Each fix costs a parse of the file.
const MAX_FIXES: usize = 20;

/// Inputs that actions run as code.
const SCRIPT_INPUTS: [&str; 4] = ["script", "inlineScript", "run", "command"];
const SCRIPT_ACTIONS: [&str; 3] = ["actions/github-script@", "azure/cli@", "azure/powershell@"];

/// How a line of a script can start, where the script's own start is out of view.
const COMMANDS: [&str; 14] = [
    "echo",
    "printf",
    "git",
    "gh",
    "curl",
    "export",
    "if",
    "cat",
    "npm",
    "python",
    "docker",
    "const",
    "let",
    "console.log",
];

pub(super) fn rule() -> Rule {
    Rule {
        id: ID.into(),
        severity: Severity::Critical,
        category: "CWE-78".into(),
        title: "A stranger's text expanded into a workflow's script".into(),
        finds: "A `${{ }}` expression in `run` or `script` whose value anyone can choose, such as \
            a title, a body, a commit message or a branch name, also by way of `env`. It is at \
            most `medium` for inputs, for text that needs write access and where no trigger \
            brings a stranger's, and at most `high` where a hunk does not show that the line is \
            part of a script. Text is not followed through a matrix or a step's outputs."
            .into(),
        why: "The runner pastes the text into the script before the shell reads it, so quoting \
            does not help. The text then runs with the job's token and secrets."
            .into(),
        remedy: "Put the expression under the step's `env`, and read the variable: `\"$TITLE\"` \
            in a shell, `process.env.TITLE` in `github-script`."
            .into(),
    }
}

/// With `to_fix`, the first occurrence in each script gets a fix, if a safe one exists.
pub(super) fn occurrences(workflow: &Workflow, to_fix: Option<&FileDiff>) -> Vec<Occurrence> {
    let trust = ContextTrust::of(workflow);
    let (mut occurrences, mut seen, mut fixes) = (Vec::new(), HashSet::new(), 0);
    for job in workflow.jobs() {
        for &step in &job.steps {
            for (script, at_most) in scripts(step, workflow.is_whole) {
                if !seen.insert((std::ptr::from_ref(script.document), script.id)) {
                    continue;
                }
                let mut found = in_script(script, &trust, at_most);
                if let Some((first, file)) = found.first_mut().zip(to_fix)
                    && workflow.is_whole
                    && fixes < MAX_FIXES
                {
                    fixes += 1;
                    first.fix = env_fix::fix(file, step, script, &trust);
                }
                occurrences.extend(found);
            }
        }
    }
    for (number, line) in &workflow.unparsed_lines {
        occurrences.extend(in_unparsed_line(*number, line, &trust));
    }
    occurrences
}

fn scripts(step: DataNode<'_>, is_whole: bool) -> Vec<(DataNode<'_>, Option<Severity>)> {
    let runs_its_input = step.text_of("uses").is_none_or(|action| {
        SCRIPT_ACTIONS.iter().any(|known| action.to_ascii_lowercase().starts_with(known))
    });
    let at_most = (!runs_its_input).then_some(Severity::High);
    let inputs = SCRIPT_INPUTS.iter().filter_map(|input| step.get("with")?.get(input));
    // A hunk can start inside `with`.
    let own = [step.get("run"), step.get("script").filter(|_| !is_whole)].into_iter().flatten();
    own.map(|script| (script, None)).chain(inputs.map(|script| (script, at_most))).collect()
}

fn in_script(
    script: DataNode<'_>,
    trust: &ContextTrust,
    at_most: Option<Severity>,
) -> Vec<Occurrence> {
    let text = script.as_str().unwrap_or_default();
    let expressions = expression::find(text);
    let starts: Vec<_> = script.source().match_indices("${{").map(|(at, _)| at).collect();
    let mut found: Vec<(u32, ControlledBy, String)> = Vec::new();
    for (index, at) in expressions.iter().enumerate() {
        let Some((controller, path)) = trust.least_trusted(&text[at.clone()]) else { continue };
        // An escape can spell `${{`, and then only the script's first line is known.
        let offset = if starts.len() == expressions.len() { starts[index] } else { 0 };
        found.push((script.document.line_at(script.bytes().start + offset), controller, path));
    }
    let lines = found.chunk_by(|a, b| a.0 == b.0).flat_map(|on_line| {
        let line = script.document.line_text(on_line[0].0);
        let code = line.trim().trim_start_matches("- ").trim_start_matches("run: ");
        let code = Digest::default().field(code).short_hex();
        on_line.iter().map(move |(number, controller, path)| {
            occurrence(*number, &code, *controller, path, at_most)
        })
    });
    lines.collect()
}

fn in_unparsed_line(number: u32, line: &str, trust: &ContextTrust) -> Option<Occurrence> {
    let code = line.trim();
    let is_script = match key_of(line) {
        Some("run" | "script") => true,
        Some(_) => return None,
        // Far more often a step that was commented out than a comment in a script.
        None if code.starts_with('#') => return None,
        None => {
            let first = code.split([' ', '(']).next().unwrap_or_default();
            COMMANDS.contains(&first)
                || first.starts_with("./")
                || first.contains("=\"")
                || first.contains("=$")
        }
    };
    let worst = expression::find(line).into_iter().filter_map(|at| trust.least_trusted(&line[at]));
    let (controller, path) = worst.max()?;
    let code = Digest::default().field(code).short_hex();
    Some(occurrence(number, &code, controller, &path, (!is_script).then_some(Severity::High)))
}

fn occurrence(
    line: u32,
    code: &str,
    controller: ControlledBy,
    path: &str,
    at_most: Option<Severity>,
) -> Occurrence {
    // An edit of a line that already held a member's text gives nobody more.
    let (who, at_most, code) = match controller {
        ControlledBy::Anyone => ("anyone", at_most, code),
        ControlledBy::Member => ("a caller or a member", Some(Severity::Medium), ""),
    };
    let summary = format!("{path} is expanded into a script, and {who} can choose its text.");
    Occurrence::new(ID, line, format!("{path} {code}"), summary).at_most(at_most)
}
