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

pub use client::{Api, Client};
pub use comments::PullComments;
pub use comparison::Comparison;
pub use discussion::discussion;
pub use event::{CommentEvent, Event, EventTarget};
pub use files::BranchFiles;
pub use names::{ObjectId, Repository};
pub use pull::{Branch, Pull, Target, default_branch};
pub use pull_discussion::PullDiscussion;
pub use runs::{WorkflowRun, rerun};
pub use status::CommitStatus;
pub use workflow::WorkflowFile;
