//! One file for each command.

mod deliver;
pub mod doctor;
pub mod github;
pub mod gitlab;
pub mod init;
mod plan;
pub mod report;
pub mod review;
pub mod rules;
pub mod schema;

pub use deliver::{Format, ReportArgs, deliver, recorded};
