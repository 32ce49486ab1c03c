//! Commits as GitHub lists them, and what they say about a base and a head.

use quorum::text::Untrusted;
use serde::Deserialize;

use crate::forge::github::names::ObjectId;
use crate::forge::objects::commit_message;

pub(super) struct Ancestry {
    pub merge_base: ObjectId,
    pub has_one_merge_base: bool,
    pub messages: Vec<Untrusted>,
    /// The commits that the head has and the base lacks. Not all may have a message here.
    pub commit_count: usize,
}

#[derive(Deserialize)]
pub(super) struct RestCommit {
    pub sha: ObjectId,
    pub parents: Vec<ParentCommit>,
    commit: CommitDetails,
}

impl RestCommit {
    pub fn message(&self) -> Untrusted {
        commit_message(&self.sha, &self.commit.message)
    }
}

#[derive(Deserialize)]
pub(super) struct ParentCommit {
    pub sha: ObjectId,
}

#[derive(Deserialize)]
struct CommitDetails {
    message: Untrusted,
}
