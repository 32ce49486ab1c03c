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
mod pull;
mod pull_discussion;
mod rerun;
mod status;
mod trees;

pub use client::{Api, Client};
pub use comments::PullComments;
pub use comparison::Comparison;
pub use discussion::discussion;
pub use event::{Event, EventTarget};
pub use files::BranchFiles;
pub use names::{ObjectId, Repository};
pub use pull::{Pull, Target, default_branch};
pub use pull_discussion::PullDiscussion;
pub use rerun::rerun;
pub use status::Status;
