//! `workflow-injection`: text that someone else chooses, expanded into a script.

use std::collections::{HashMap, HashSet};

use super::env_fix;
use super::expression::{self, Author};
use super::model::{Workflow, key_of};
use super::yaml::Node;
use crate::diff::FileDiff;
use crate::report::Severity;
use crate::rules::Rule;
use crate::rules::site::Site;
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

/// Who chooses the values of a file's own `env` and `inputs`.
pub(super) struct Sources {
    env: HashMap<String, Author>,
    /// Inputs whose type leaves no room for code.
    typed_inputs: HashSet<String>,
    /// No event that starts the workflow brings a stranger's text, or a stranger's branch.
    only_by_members: bool,
    has_no_head: bool,
}

impl Sources {
    pub fn of(workflow: &Workflow) -> Self {
        let triggers = workflow.triggers();
        let only_on = |events: &[&str]| {
            workflow.is_whole
                && !triggers.is_empty()
                && triggers.iter().all(|it| events.contains(it))
        };
        let mut sources = Self {
            env: HashMap::new(),
            typed_inputs: HashSet::new(),
            only_by_members: only_on(&["schedule", "workflow_dispatch"]),
            has_no_head: only_on(&["schedule", "workflow_dispatch", "push", "release"]),
        };
        let under =
            |key| workflow.nodes().filter_map(move |node| node.get(key)).flat_map(Node::entries);
        let lower = |name: Node<'_>| name.as_str().unwrap_or_default().to_ascii_lowercase();
        for (name, input) in under("inputs") {
            if matches!(input.text_of("type"), Some("boolean" | "number" | "choice")) {
                sources.typed_inputs.insert(lower(name));
            }
        }
        for (name, value) in under("env") {
            let value = value.as_str().unwrap_or_default();
            let authors =
                expression::find(value).into_iter().filter_map(|at| sources.worst(&value[at]));
            if let Some((author, _)) = authors.max() {
                let known = sources.env.entry(lower(name)).or_insert(author);
                *known = author.max(*known);
            }
        }
        sources
    }

    /// The least trusted context of an expression.
    pub fn worst(&self, expression: &str) -> Option<(Author, String)> {
        let authors = expression::contexts(expression).into_iter().filter_map(|path| {
            let input = path.strip_prefix("inputs.").or(path.strip_prefix("github.event.inputs."));
            let author = match (input, path.strip_prefix("env.")) {
                (Some(name), _) => (!self.typed_inputs.contains(name)).then_some(Author::Member),
                (_, Some(name)) => self.env.get(name).copied(),
                _ if self.only_by_members || (self.has_no_head && path == "github.head_ref") => {
                    expression::author(&path).and(Some(Author::Member))
                }
                _ => expression::author(&path),
            };
            Some((author?, path))
        });
        authors.max()
    }
}

/// With `to_fix`, the first site of each script gets a fix where one can be vouched for.
pub(super) fn sites(workflow: &Workflow, to_fix: Option<&FileDiff>) -> Vec<Site> {
    let sources = Sources::of(workflow);
    let (mut sites, mut seen, mut fixes) = (Vec::new(), HashSet::new(), 0);
    for job in workflow.jobs() {
        for &step in &job.steps {
            for (script, at_most) in scripts(step, workflow.is_whole) {
                if !seen.insert((std::ptr::from_ref(script.document), script.id)) {
                    continue;
                }
                let mut found = in_script(script, &sources, at_most);
                if let Some((first, file)) = found.first_mut().zip(to_fix)
                    && workflow.is_whole
                    && fixes < MAX_FIXES
                {
                    fixes += 1;
                    first.fix = env_fix::fix(file, step, script, &sources);
                }
                sites.extend(found);
            }
        }
    }
    for (number, line) in &workflow.loose {
        sites.extend(in_loose_line(*number, line, &sources));
    }
    sites
}

fn scripts(step: Node<'_>, is_whole: bool) -> Vec<(Node<'_>, Option<Severity>)> {
    let runs_its_input = step.text_of("uses").is_none_or(|action| {
        SCRIPT_ACTIONS.iter().any(|known| action.to_ascii_lowercase().starts_with(known))
    });
    let at_most = (!runs_its_input).then_some(Severity::High);
    let inputs = SCRIPT_INPUTS.iter().filter_map(|input| step.get("with")?.get(input));
    // A hunk can start inside `with`.
    let own = [step.get("run"), step.get("script").filter(|_| !is_whole)].into_iter().flatten();
    own.map(|script| (script, None)).chain(inputs.map(|script| (script, at_most))).collect()
}

fn in_script(script: Node<'_>, sources: &Sources, at_most: Option<Severity>) -> Vec<Site> {
    let text = script.as_str().unwrap_or_default();
    let expressions = expression::find(text);
    let starts: Vec<_> = script.source().match_indices("${{").map(|(at, _)| at).collect();
    let mut found: Vec<(u32, Author, String)> = Vec::new();
    for (index, at) in expressions.iter().enumerate() {
        let Some((author, path)) = sources.worst(&text[at.clone()]) else { continue };
        // An escape can spell `${{`, and then only the script's first line is known.
        let offset = if starts.len() == expressions.len() { starts[index] } else { 0 };
        found.push((script.document.line_at(script.bytes().start + offset), author, path));
    }
    let lines = found.chunk_by(|a, b| a.0 == b.0).flat_map(|on_line| {
        let line = script.document.line_text(on_line[0].0);
        let code = line.trim().trim_start_matches("- ").trim_start_matches("run: ");
        let code = Digest::default().field(code).short_hex();
        on_line
            .iter()
            .map(move |(number, author, path)| site(*number, &code, *author, path, at_most))
    });
    lines.collect()
}

fn in_loose_line(number: u32, line: &str, sources: &Sources) -> Option<Site> {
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
    let worst = expression::find(line).into_iter().filter_map(|at| sources.worst(&line[at]));
    let (author, path) = worst.max()?;
    let code = Digest::default().field(code).short_hex();
    Some(site(number, &code, author, &path, (!is_script).then_some(Severity::High)))
}

fn site(line: u32, code: &str, author: Author, path: &str, at_most: Option<Severity>) -> Site {
    let (who, at_most) = match author {
        Author::Anyone => ("anyone", at_most),
        Author::Member => ("a caller or a member", Some(Severity::Medium)),
    };
    let summary = format!("{path} is expanded into a script, and {who} can choose its text.");
    Site::new(ID, line, format!("{path} {code}"), summary).at_most(at_most)
}
