//! Tests against real tools, servers and the image. `tests/live/run` sets those up and starts these.
#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::unwrap_used
)]

#[path = "../support/mod.rs"]
mod support;

mod bench;
mod claude_code;
mod container;
mod github;
mod gitlab;
mod image;
mod init;
mod install;
mod ollama;
mod pre_commit;
mod real_diffs;
mod release;
mod rules;
mod schemas;
mod setup;
mod terminal;
mod workflows;
