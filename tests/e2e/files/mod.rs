//! Which files are read, listed or a gap. One change goes through every source of changes.

mod binary;
mod limits;
mod merge_base;
mod property;

use serde_json::Value;

use crate::github::with_result;
use crate::support::github::GitHub;
use crate::support::gitlab::GitLab;
use crate::support::model::FakeModel;
use crate::support::repo::Repo;
use crate::support::run::quorum;
use crate::support::tokens::github_token;

const CONFIG: &str = "version: 1\nexclude: [\"vendor/**\"]\n";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Via {
    Range,
    GitHub,
    GitLab,
    /// `git diff`, which leaves out the bytes of what git calls binary.
    Diff,
    /// `git diff --binary`.
    BinaryDiff,
    /// `git diff --text`.
    TextDiff,
    /// `git diff`, with `--tree`.
    DiffAndTree,
}

const WITH_BLOBS: [Via; 3] = [Via::Range, Via::GitHub, Via::GitLab];
/// The sources that have the bytes of an added file.
const WITH_BYTES: [Via; 6] =
    [Via::Range, Via::GitHub, Via::GitLab, Via::BinaryDiff, Via::TextDiff, Via::DiffAndTree];

/// One branch, open against `main` on both forges. `vendor/` is excluded.
struct Proposal {
    repo: Repo,
    github: GitHub,
    gitlab: GitLab,
    number: u64,
    iid: u64,
}

struct Reviewed {
    via: Via,
    code: i32,
    result: Value,
    model: FakeModel,
}

impl Proposal {
    fn new(start: impl FnOnce(&Repo) -> &Repo, change: impl FnOnce(&Repo) -> &Repo) -> Self {
        let repo = Repo::new();
        repo.write(".github/quorum.yml", CONFIG).write(".gitlab/quorum.yml", CONFIG);
        start(&repo).commit("Start");
        let (github, gitlab) = (GitHub::serving(repo.clone()), GitLab::serving(repo.clone(), None));
        let number = github.open(change);
        let iid = gitlab.request(&github.with(|state| state.pull(number).branch.clone()), "main");
        Self { repo, github, gitlab, number, iid }
    }

    fn adding(change: impl FnOnce(&Repo) -> &Repo) -> Self {
        Self::new(|repo| repo, change)
    }

    fn review(&self, via: Via) -> Reviewed {
        let model = FakeModel::quiet();
        let local = quorum().in_folder(self.repo.path()).with_path().envs(model.env());
        let local = local.args(["--config", ".gitlab/quorum.yml"]);
        let diff = |option| self.repo.try_git(&["diff", option, "main...HEAD"], b"").unwrap();
        let ran = match via {
            Via::GitHub => {
                let job = self.github.on_pull_request_target(self.number).envs(model.env());
                let (step, result) = with_result(job);
                return Reviewed { via, code: step.code.unwrap(), result, model };
            }
            Via::GitLab => self.gitlab.job(self.iid).envs(model.env()).run(),
            Via::Range => local.args(["--range", "main...HEAD"]).run(),
            Via::Diff => local.stdin(diff("--patch")).run(),
            Via::BinaryDiff => local.stdin(diff("--binary")).run(),
            Via::TextDiff => local.stdin(diff("--text")).run(),
            Via::DiffAndTree => local.args(["--tree", "."]).stdin(diff("--patch")).run(),
        };
        Reviewed { via, code: ran.code, result: ran.json(), model }
    }
}

impl Reviewed {
    #[track_caller]
    fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{:?}: {:.4000}", self.via, self.result.to_string());
        self
    }

    /// The status of each section of this path.
    fn statuses(&self, path: &str) -> Vec<&str> {
        let files = self.result["coverage"].as_array().unwrap().iter();
        files.filter(|it| it["file"] == path).map(|it| it["status"].as_str().unwrap()).collect()
    }

    #[track_caller]
    fn lists(&self, path: &str, status: &str) {
        assert_eq!(self.statuses(path), [status], "{path} via {:?}", self.via);
    }

    fn gap_reasons(&self) -> Vec<&str> {
        let gaps = self.result["meta"]["incomplete"].as_array().unwrap().iter();
        gaps.map(|gap| gap["reason"].as_str().unwrap()).collect()
    }

    fn has_finding_in(&self, path: &str) -> bool {
        self.result["kept"].as_array().unwrap().iter().any(|finding| finding["file"] == path)
    }

    /// The added lines that the finder was shown.
    fn shown(&self) -> String {
        let calls = self.model.finder_calls();
        calls.iter().flat_map(|call| call.added_lines()).map(|line| line.text + "\n").collect()
    }
}

/// A line that the rules block alone.
fn leak() -> String {
    format!("token = \"{}\"\n", github_token(3))
}

/// A signature and then bytes like those of compressed data.
fn binary(signature: &[u8], size: usize) -> Vec<u8> {
    let mut noise = vec![0; size];
    fastrand::Rng::with_seed(size as u64).fill(&mut noise);
    [signature, b"\0\0", &noise].concat()
}

fn png(size: usize) -> Vec<u8> {
    binary(b"\x89PNG\r\n\x1a\n", size)
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}
