//! One pull request, on either fake forge.

use serde_json::Value;

use crate::github::with_result;
use crate::support::github::GitHub;
use crate::support::gitlab::GitLab;
use crate::support::model::FakeModel;
use crate::support::repo::Repo;
use crate::support::{github, gitlab};

pub const OPENER: &str = "stranger";
const STATE_KEY: &str = "a-long-random-state-key";

enum FakeHost {
    GitHub(GitHub),
    GitLab(GitLab),
}

pub struct AnyPull {
    host: FakeHost,
    number: u64,
    pub has_key: bool,
}

fn write<'r>(repo: &'r Repo, files: &[(&str, &str)]) -> &'r Repo {
    files.iter().fold(repo, |repo, (path, text)| repo.write(path, text))
}

/// Runs a story on GitHub with a state key, and on GitLab with and without one.
pub fn on_each_forge(
    config: &str,
    base: &[(&str, &str)],
    change: &[(&str, &str)],
    story: impl Fn(&AnyPull),
) {
    let config = format!("version: 1\n{config}\n");
    let configs = [(".github/quorum.yml", config.as_str()), (".gitlab/quorum.yml", &config)];
    let base = [base, &configs].concat();
    let github = GitHub::new(&base);
    let number = github.open(|repo| write(repo, change));
    story(&AnyPull { host: FakeHost::GitHub(github), number, has_key: true });
    for has_key in [true, false] {
        let gitlab = GitLab::new(&base);
        let number = gitlab.open(|repo| write(repo, change));
        story(&AnyPull { host: FakeHost::GitLab(gitlab), number, has_key });
    }
}

impl AnyPull {
    pub fn push(&self, files: &[(&str, &str)]) -> &Self {
        match &self.host {
            FakeHost::GitHub(github) => drop(github.push(self.number, |repo| write(repo, files))),
            FakeHost::GitLab(gitlab) => gitlab.push(self.number, |repo| write(repo, files)),
        }
        self
    }

    pub fn say(&self, login: &str, body: &str) -> &Self {
        match &self.host {
            FakeHost::GitHub(github) => github.say(self.number, login, body),
            FakeHost::GitLab(gitlab) => gitlab.say(self.number, login, body),
        };
        self
    }

    pub fn command(&self, body: &str) -> &Self {
        match &self.host {
            FakeHost::GitHub(_) => self.say(github::state::MAINTAINER, body),
            FakeHost::GitLab(_) => self.say(gitlab::state::DEVELOPER, body),
        }
    }

    pub fn dismiss(&self, entry: &Value) -> &Self {
        self.command(&format!(
            "/quorum dismiss {} the gateway checks it",
            entry["id"].as_str().unwrap()
        ))
    }

    /// Reviews, asserts the exit code, and gives the result.
    #[track_caller]
    pub fn review(&self, model: &FakeModel, exit_code: i32) -> Value {
        let result = self.result(model);
        assert_eq!(result["exitCode"], exit_code, "{result:#}");
        result
    }

    pub fn result(&self, model: &FakeModel) -> Value {
        let key = if self.has_key { STATE_KEY } else { "" };
        match &self.host {
            FakeHost::GitHub(github) => {
                let job = github.on_pull_request_target(self.number).envs(model.inputs());
                with_result(job.input("state-key", key)).1
            }
            FakeHost::GitLab(gitlab) => {
                gitlab.job(self.number).envs(model.env()).env("QUORUM_STATE_KEY", key).run().json()
            }
        }
    }

    /// The text of all that quorum has posted, the summary first.
    pub fn posted(&self) -> Vec<String> {
        match &self.host {
            FakeHost::GitHub(github) => {
                github.posted(self.number).into_iter().map(|it| it.text.body).collect()
            }
            FakeHost::GitLab(gitlab) => {
                gitlab.posted(self.number).into_iter().map(|it| it.body).collect()
            }
        }
    }
}
