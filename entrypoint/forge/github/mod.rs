//! GitHub, through its API alone. Nothing here reads the workspace.

mod blobs;
mod client;
mod comments;
mod comparison;
mod discussion;
mod event;
mod files;
mod graphql;
mod names;
mod people;
mod pull;
mod pull_discussion;
mod runs;
mod status;
mod trees;
mod workflow;

pub use client::{Api, GitHubClient};
pub use comments::PullComments;
pub use comparison::GitHubComparison;
pub use discussion::discussion;
pub use event::{ActionEvent, CommentEvent, EventTarget};
pub use files::GitHubBranchFiles;
pub use names::{ObjectId, Repository};
pub use pull::{Branch, Pull, PullTarget, default_branch};
pub use pull_discussion::PullDiscussion;
pub use runs::{WorkflowRun, rerun};
pub use status::CommitStatus;
pub use workflow::WorkflowFile;
