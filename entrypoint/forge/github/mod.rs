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
mod rerun;
mod status;
mod trees;
mod writings;

pub use client::{Api, Client};
pub use comments::PullComments;
pub use comparison::Comparison;
pub use discussion::discussion;
pub use event::{Event, Subject};
pub use files::BranchFiles;
pub use names::{ObjectId, Repository};
pub use pull::{Pull, Target, default_branch};
pub use rerun::rerun;
pub use status::Status;
pub use writings::Writings;
