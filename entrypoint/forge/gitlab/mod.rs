//! GitLab, through its REST API alone. Nothing here reads the checkout.

mod change;
mod client;
mod discussion;
mod files;
mod merge_request;
mod notes;
mod people;
mod repository;
mod tls;

pub use change::VersionComparison;
pub use client::Client;
pub use discussion::discussion;
pub use files::GitLabBranchFiles;
pub use merge_request::Target;
pub use notes::Notes;

/// What a token needs for every read.
const TO_READ: &str = "role: Reporter, scope: api";
