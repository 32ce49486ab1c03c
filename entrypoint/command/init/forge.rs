//! What each forge needs: its CI files, and the steps that only a person can take.

use super::model::KeyNeed;
use crate::RunError;

/// The placeholder for the Action or the image, which the templates keep unless the user names one.
const ACTION: &str = "OWNER/quorum@v1";
const IMAGE: &str = concat!("ghcr.io/OWNER/quorum:", env!("CARGO_PKG_VERSION"), "-gitlab");

const GITHUB_JOBS: [(&str, &str); 2] = [
    (".github/workflows/quorum.yml", include_str!("review.yml")),
    (".github/workflows/quorum-commands.yml", include_str!("commands.yml")),
];
const GITLAB_JOBS: [(&str, &str); 1] = [(".gitlab/quorum-ci.yml", include_str!("gitlab-ci.yml"))];

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Forge {
    Github,
    Gitlab,
}

impl Forge {
    pub fn config(self) -> &'static str {
        match self {
            Self::Github => ".github/quorum.yml",
            Self::Gitlab => ".gitlab/quorum.yml",
        }
    }

    /// Each file's path and text.
    pub fn jobs(self, from: Option<&str>) -> Result<Vec<(&'static str, String)>, RunError> {
        let (jobs, unnamed) = match self {
            Self::Github => (&GITHUB_JOBS[..], ACTION),
            Self::Gitlab => (&GITLAB_JOBS[..], IMAGE),
        };
        let from = from.unwrap_or(unnamed);
        if !self.is_reference(from) {
            return Err(RunError::refused(format!("--from must look like {unnamed}")));
        }
        Ok(jobs.iter().map(|(path, text)| (*path, text.replace(unnamed, from))).collect())
    }

    /// Whether this names an Action or an image. What passes needs no quoting in YAML.
    fn is_reference(self, reference: &str) -> bool {
        let is_word = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphanumeric())
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "./_-".contains(c))
        };
        match self {
            Self::Github => reference.split_once('@').is_some_and(|(repository, version)| {
                repository.contains('/') && is_word(repository) && is_word(version)
            }),
            Self::Gitlab => reference.replace("@sha256", "").split(':').all(is_word),
        }
    }

    pub fn steps(self, key: KeyNeed, is_named: bool) -> Vec<&'static str> {
        let mut steps = Vec::new();
        if !is_named {
            steps.push("Replace OWNER in the CI files with the account that publishes quorum.");
        }
        if key != KeyNeed::Unused {
            steps.push(match self {
                Self::Github => "Try the model, with its key in REVIEW_KEY:\n     quorum doctor --config .github/quorum.yml",
                Self::Gitlab => "Try the model, with its key in REVIEW_KEY:\n     quorum doctor --config .gitlab/quorum.yml",
            });
        }
        match self {
            Self::Github => github_steps(key, &mut steps),
            Self::Gitlab => gitlab_steps(key, &mut steps),
        }
        steps
    }
}

fn github_steps(key: KeyNeed, steps: &mut Vec<&'static str>) {
    steps.extend(match key {
        KeyNeed::Unused => None,
        KeyNeed::Optional => {
            Some("If your server asks for a key, store it:\n     gh secret set REVIEW_KEY")
        }
        KeyNeed::Needed => Some("Store the model's key:\n     gh secret set REVIEW_KEY"),
    });
    steps.extend([
        "Store a state key, so that a push costs only the files that it changes:\n     \
         openssl rand -hex 32 | gh secret set QUORUM_STATE_KEY",
        "In a public repository, allow the events pull_request_target, issue_comment and\n   \
         pull_request_review_comment under Settings > Actions > Policies.",
        "Commit the files to the default branch. The next pull request is reviewed.",
        "Make `quorum` a required check in the branch's ruleset. A fork can fake a check by its\n   \
         name; docs/required-check.md in quorum's repository shows how to stop that.",
    ]);
}

fn gitlab_steps(key: KeyNeed, steps: &mut Vec<&'static str>) {
    steps.extend([
        "Add the job to .gitlab-ci.yml:\n     include: [{ local: .gitlab/quorum-ci.yml }]\n   \
         If your `stages` lack `test`, give the job one of yours.",
        "Give your other jobs a rule for merge_request_event too, or they stop gating the merge.",
        "Make an access token with the Reporter role and the api scope. Store it as GITLAB_TOKEN,\n   \
         a masked CI/CD variable in the environment scope `quorum`.",
    ]);
    steps.extend(match key {
        KeyNeed::Unused => None,
        KeyNeed::Optional => Some("If your server asks for a key, store it the same way as REVIEW_KEY,\n   and turn on apiKeyEnv in the config."),
        KeyNeed::Needed => Some("Store the model's key the same way, as REVIEW_KEY."),
    });
    steps.extend([
        "Store the output of `openssl rand -hex 32` the same way, as QUORUM_STATE_KEY, so that a\n   \
         push costs only the files that it changes.",
        "Commit the files to the default branch, and turn on \"Pipelines must succeed\" under\n   \
         Settings > Merge requests.",
        "A merge request can edit the CI file that it runs with. Before strangers contribute, move\n   \
         the job out of their reach, as docs/gitlab.md in quorum's repository shows.",
    ]);
}
