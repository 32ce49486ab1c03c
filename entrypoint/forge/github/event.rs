//! What an event asks for. Only numbers, ids and names are taken from a payload, never an address.

use std::path::Path;

use quorum::thread::{CommentId, holds_command};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::names::ObjectId;
use crate::{Env, RunError, input};

/// GitHub delivers no larger payload.
const MAX_PAYLOAD_BYTES: usize = 25 << 20;

pub enum ActionEvent {
    Change(EventTarget),
    Comment(CommentEvent),
    /// A comment on an issue.
    Elsewhere,
}

/// A comment or a review on a pull request.
pub struct CommentEvent {
    pub pull: u64,
    /// Its id, if it is a new comment that may hold a command.
    pub command: Option<CommentId>,
    /// The commit on which this job shows as a check. `None` for `issue_comment`, whose job belongs
    /// to the default branch.
    pub checked_commit: Option<ObjectId>,
}

/// The change to review.
pub enum EventTarget {
    /// At the commit that the event names, else at its present head.
    Pull { number: u64, head: Option<ObjectId> },
    /// The open pull request with this head. For a fork, `workflow_run` does not list it.
    Head { commit: ObjectId, branch: Option<String>, repository: Option<String> },
    /// An entry of a merge queue, from its parent commit to its own.
    Queued { number: Option<u64>, parent: ObjectId, head: ObjectId, branch: String },
}

impl EventTarget {
    pub fn head(&self) -> Option<&ObjectId> {
        match self {
            Self::Pull { head, .. } => head.as_ref(),
            Self::Head { commit: head, .. } | Self::Queued { head, .. } => Some(head),
        }
    }
}

impl ActionEvent {
    /// `named` is the `pull-request` input, for events that carry no number.
    pub fn read(env: &Env, named: Option<u64>) -> Result<Self, RunError> {
        let (Some(name), Some(path)) = (env.get("GITHUB_EVENT_NAME"), env.get("GITHUB_EVENT_PATH"))
        else {
            return Err(RunError::refused(
                "there is no GitHub event here; outside a workflow, pass --pr OWNER/REPO#N",
            ));
        };
        let bytes = input::read_file(Path::new(path), "the event", MAX_PAYLOAD_BYTES)?;
        let json = serde_json::from_str(&input::text(&bytes))
            .map_err(|error| RunError::refused(format!("the event {path} is no JSON: {error}")))?;
        let payload = Payload { name, json };
        let target = match (name, named) {
            ("issue_comment", _) if payload.json["issue"]["pull_request"].is_null() => {
                return Ok(Self::Elsewhere);
            }
            ("issue_comment", _) => {
                let command = payload.command(CommentId::General)?;
                let pull = payload.field("/issue/number")?;
                return Ok(Self::Comment(CommentEvent { pull, command, checked_commit: None }));
            }
            ("pull_request_review_comment", _) | ("pull_request_review", None) => {
                return Ok(Self::Comment(CommentEvent {
                    pull: payload.field("/pull_request/number")?,
                    command: payload.command(CommentId::Inline)?,
                    checked_commit: Some(payload.field("/pull_request/head/sha")?),
                }));
            }
            ("pull_request" | "pull_request_target", _) => EventTarget::Pull {
                number: payload.field("/pull_request/number")?,
                head: Some(payload.field("/pull_request/head/sha")?),
            },
            ("merge_group", _) => payload.queued()?,
            (_, Some(number)) => EventTarget::Pull { number, head: None },
            ("workflow_run", None) => EventTarget::Head {
                commit: payload.field("/workflow_run/head_sha")?,
                branch: payload.field("/workflow_run/head_branch")?,
                repository: payload.field("/workflow_run/head_repository/full_name")?,
            },
            (_, None) => {
                return Err(RunError::refused(format!(
                    "a {name} event names no change to review; set the pull-request input, \
                     or run on pull_request_target or pull_request"
                )));
            }
        };
        Ok(Self::Change(target))
    }
}

struct Payload<'a> {
    name: &'a str,
    json: Value,
}

impl Payload<'_> {
    fn field<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, RunError> {
        T::deserialize(self.json.pointer(pointer).unwrap_or(&Value::Null)).map_err(|_| {
            RunError::refused(format!("the {} event has no usable {pointer}", self.name))
        })
    }

    fn command(&self, kind: fn(u64) -> CommentId) -> Result<Option<CommentId>, RunError> {
        let body = self.json["comment"]["body"].as_str().unwrap_or_default();
        let is_command = self.json["action"] == "created" && holds_command(body);
        is_command.then(|| self.field("/comment/id").map(kind)).transpose()
    }

    fn queued(&self) -> Result<EventTarget, RunError> {
        // Only the branch's name, `gh-readonly-queue/BASE/pr-NUMBER-COMMIT`, has the number.
        let queue_branch: String = self.field("/merge_group/head_ref")?;
        let entry = queue_branch.rsplit('/').next().and_then(|last| last.strip_prefix("pr-"));
        Ok(EventTarget::Queued {
            number: entry.and_then(|entry| entry.split('-').next()?.parse().ok()),
            parent: self.field("/merge_group/base_sha")?,
            head: self.field("/merge_group/head_sha")?,
            branch: self.field("/merge_group/base_ref")?,
        })
    }
}
