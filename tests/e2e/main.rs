//! The real binary, against fakes that it reaches over HTTP.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros, clippy::unwrap_used)]

#[path = "../support/mod.rs"]
mod support;

mod bench;
mod cli;
mod config;
mod files;
mod github;
mod gitlab;
mod init;
mod local_git;
mod models;
mod panel;
mod related;
mod rules;
mod state;
