//! Runs `quorum github` as the runner would: an event file, `INPUT_` variables, command files.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use super::GitHub;
use super::state::WorkflowRun;

/// One step of one job. Its folder has the layout of `/github` in a container action.
pub struct Job<'a> {
    github: &'a GitHub,
    folder: TempDir,
    variables: BTreeMap<String, String>,
    run: WorkflowRun,
}

/// What a step left behind.
#[derive(Debug)]
pub struct Step {
    /// `None` where a signal ended it.
    pub code: Option<i32>,
    /// Standard output, then standard error.
    pub log: String,
    pub summary: String,
    pub outputs: BTreeMap<String, String>,
    /// The id of the workflow run.
    pub run: u64,
}

impl<'a> Job<'a> {
    pub(super) fn new(github: &'a GitHub, event: &str, payload: &Value) -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        for name in ["workspace", "workflow", "file_commands", "home"] {
            fs::create_dir(folder.path().join(name)).expect("the folder is made");
        }
        let files = [
            ("workflow/event.json", payload.to_string()),
            ("file_commands/summary", String::new()),
            ("file_commands/output", String::new()),
        ];
        for (name, content) in files {
            fs::write(folder.path().join(name), content).expect("the file is written");
        }
        let (name, token, id) = github.with(|s| (s.name.clone(), s.token.clone(), s.next_id()));
        let head = payload["pull_request"]["head"]["sha"].as_str().unwrap_or_default();
        let run = WorkflowRun {
            id,
            workflow: String::new(),
            event: event.to_owned(),
            head: head.to_owned(),
            succeeded: None,
            reruns: 0,
        };
        Self { github, folder, variables: BTreeMap::new(), run }
            .env("CI", "true")
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_API_URL", &github.api_url())
            .env("GITHUB_GRAPHQL_URL", &github.graphql_url())
            .env("GITHUB_SERVER_URL", "https://github.invalid")
            .env("GITHUB_EVENT_NAME", event)
            .env("GITHUB_REPOSITORY", &name)
            .env("GITHUB_RUN_ID", &id.to_string())
            .env("GITHUB_JOB", "quorum")
            .workflow("review")
            .input("github-token", &token)
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.variables.insert(name.to_owned(), value.to_owned());
        self
    }

    pub fn envs(mut self, variables: impl IntoIterator<Item = (String, String)>) -> Self {
        self.variables.extend(variables);
        self
    }

    pub fn input(self, name: &str, value: &str) -> Self {
        self.env(&format!("INPUT_{}", name.to_uppercase()), value)
    }

    /// Names the workflow, and its file after it.
    pub fn workflow(mut self, name: &str) -> Self {
        self.run.workflow = name.to_owned();
        let repository = &self.variables["GITHUB_REPOSITORY"];
        let reference = format!("{repository}/.github/workflows/{name}.yml@refs/heads/main");
        self.env("GITHUB_WORKFLOW", name).env("GITHUB_WORKFLOW_REF", &reference)
    }

    /// What a container has mounted at `/github`.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Puts a file in the workspace, as an earlier step could.
    pub fn workspace_file(self, path: &str, content: &str) -> Self {
        let path = self.folder().join("workspace").join(path);
        fs::create_dir_all(path.parent().expect("a parent")).expect("the folder is made");
        fs::write(path, content).expect("the file is written");
        self
    }

    /// The step's whole environment, for a process that sees [`Job::folder`] at `root`.
    pub fn variables(&self, root: &Path) -> BTreeMap<String, String> {
        let places = [
            ("HOME", "home"),
            ("GITHUB_WORKSPACE", "workspace"),
            ("GITHUB_EVENT_PATH", "workflow/event.json"),
            ("GITHUB_STEP_SUMMARY", "file_commands/summary"),
            ("GITHUB_OUTPUT", "file_commands/output"),
        ];
        let place =
            |(name, path): (&str, &str)| (name.into(), root.join(path).display().to_string());
        places.into_iter().map(place).chain(self.variables.clone()).collect()
    }

    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quorum"));
        command.arg("github").current_dir(self.folder().join("workspace"));
        command.env_clear().envs(self.variables(self.folder()));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self) -> Step {
        self.finish(&self.command().output().expect("quorum starts"))
    }

    /// Reads the command files after a process has ended, and completes the workflow run.
    pub fn finish(&self, output: &Output) -> Step {
        let take = |name: &str| {
            let path = self.folder().join("file_commands").join(name);
            let content = fs::read_to_string(&path).expect("a command file in UTF-8");
            fs::write(path, "").expect("the file is emptied for a rerun");
            content
        };
        let pair = |line: &str| {
            let (name, value) = line.split_once('=').expect("an output is NAME=VALUE");
            (name.to_owned(), value.to_owned())
        };
        self.github.with(|state| {
            state.runs.retain(|run| run.id != self.run.id);
            let succeeded = Some(output.status.success());
            state.runs.push(WorkflowRun { succeeded, ..self.run.clone() });
        });
        Step {
            code: output.status.code(),
            log: String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into(),
            summary: take("summary"),
            outputs: take("output").lines().map(pair).collect(),
            run: self.run.id,
        }
    }
}

impl Step {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "the log:\n{}", self.log);
        self
    }

    #[track_caller]
    pub fn logs(self, words: &str) -> Self {
        assert!(self.log.contains(words), "{words:?} is not in the log:\n{}", self.log);
        self
    }

    #[track_caller]
    pub fn summarises(self, words: &str) -> Self {
        assert!(self.summary.contains(words), "{words:?} is not in the summary:\n{}", self.summary);
        self
    }

    /// The lines that annotate at this level.
    pub fn annotations(&self, level: &str) -> Vec<&str> {
        self.log.lines().filter(|line| line.starts_with(&format!("::{level} "))).collect()
    }
}
