//! `action.yml` and every workflow, those in the docs too, satisfy GitHub's schemas and actionlint.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use comrak::nodes::NodeValue;
use regex::Regex;
use tempfile::TempDir;

use crate::setup::{printed, root, succeed, tool};

/// A scratch repository that holds our `action.yml`, so that actionlint checks `with:` against it.
pub struct Project {
    folder: TempDir,
    workflows: Vec<PathBuf>,
}

impl Project {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        for name in [".git", ".github/workflows"] {
            fs::create_dir_all(folder.path().join(name)).unwrap();
        }
        for name in ["action.yml", "Dockerfile"] {
            fs::copy(root().join(name), folder.path().join(name)).unwrap();
        }
        Self { folder, workflows: Vec::new() }
    }

    pub fn add(&mut self, name: &str, workflow: &str) {
        let released = Regex::new(r"(uses: *)[\w-]+/quorum@[\w.-]+").unwrap();
        let path = self.folder.path().join(".github/workflows").join(name);
        fs::write(&path, released.replace_all(workflow, "${1}./").as_ref()).unwrap();
        self.workflows.push(path);
    }

    fn actionlint(&self) -> Command {
        let mut command = tool("actionlint", self.folder.path());
        command.args(&self.workflows);
        command
    }

    pub fn assert_valid(&self) {
        assert!(!self.workflows.is_empty(), "found no workflow to check");
        succeed(&mut self.actionlint());
        assert_schema("github-workflows", &self.workflows);
    }
}

pub fn assert_schema(schema: &str, files: &[PathBuf]) {
    let scratch = TempDir::new().unwrap();
    succeed(
        tool("check-jsonschema", scratch.path())
            .arg(format!("--builtin-schema=vendor.{schema}"))
            .args(files),
    );
}

fn files_in(folder: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(root().join(folder))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(move |path| path.extension().is_some_and(|found| found == extension))
}

fn name_of(path: &Path) -> &str {
    path.file_name().unwrap().to_str().unwrap()
}

/// The YAML blocks of a page that have a trigger and jobs, then the first of them with each of the
/// page's diff blocks applied.
pub fn workflows_in(page: &str) -> Vec<(usize, String)> {
    let has = |yaml: &str, key| yaml.lines().any(|line| line.starts_with(key));
    let mut workflows = yaml_in(page);
    workflows.retain(|(_, yaml)| has(yaml, "on:") && has(yaml, "jobs:"));
    if let Some((_, first)) = workflows.first().cloned() {
        let diffs = blocks_in(page, &["diff"]).into_iter();
        workflows.extend(diffs.map(|(line, diff)| (line, patched(&first, &diff))));
    }
    workflows
}

/// Hunks are separated by `@@`, and each must fit in exactly one place.
fn patched(workflow: &str, diff: &str) -> String {
    diff.split("@@\n").fold(workflow.to_owned(), |workflow, hunk| {
        let without = |sign: char| -> String {
            let lines = hunk.lines().filter(|line| !line.starts_with(sign));
            lines.flat_map(|line| ["\n", &line[1..]]).collect::<String>() + "\n"
        };
        let (old, new) = (without('+'), without('-'));
        assert_eq!(workflow.matches(&old).count(), 1, "this hunk does not fit:\n{hunk}");
        workflow.replace(&old, &new)
    })
}

/// Each with its line number.
pub fn yaml_in(page: &str) -> Vec<(usize, String)> {
    blocks_in(page, &["yaml", "yml"])
}

fn blocks_in(page: &str, languages: &[&str]) -> Vec<(usize, String)> {
    let arena = comrak::Arena::new();
    comrak::parse_document(&arena, page, &comrak::Options::default())
        .descendants()
        .filter_map(|node| {
            let node = node.data.borrow();
            match &node.value {
                NodeValue::CodeBlock(block) if languages.contains(&&*block.info) => {
                    Some((node.sourcepos.start.line, block.literal.clone()))
                }
                _ => None,
            }
        })
        .collect()
}

#[test]
fn the_action_and_the_dependabot_config_fit_their_schemas() {
    assert_schema("github-actions", &[root().join("action.yml")]);
    assert_schema("dependabot", &[root().join(".github/dependabot.yml")]);
}

#[test]
fn the_workflows_of_this_repository_are_valid() {
    let mut project = Project::new();
    for path in files_in(".github/workflows", "yml") {
        project.add(name_of(&path), &fs::read_to_string(&path).unwrap());
    }

    project.assert_valid();
}

#[test]
fn the_workflows_in_the_docs_are_valid() {
    let mut project = Project::new();
    for page in files_in("docs", "md").chain(files_in(".", "md")) {
        for (line, workflow) in workflows_in(&fs::read_to_string(&page).unwrap()) {
            project.add(&format!("{}-{line}.yml", name_of(&page)), &workflow);
        }
    }

    project.assert_valid();
}

#[test]
fn a_documented_workflow_with_an_input_that_the_action_lacks_is_caught() {
    let page = "\
1. Paste this:

   ```yaml
   on: pull_request
   jobs:
     quorum:
       runs-on: ubuntu-latest
       steps:
         - uses: OWNER/quorum@v1
           with: { modle: small }
   ```
";
    let mut project = Project::new();
    project.add("typo.yml", &workflows_in(page)[0].1);

    let output = project.actionlint().output().unwrap();

    assert!(!output.status.success());
    assert!(printed(&output).contains(r#"input "modle" is not defined"#));
}
