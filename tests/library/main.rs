//! The library, through its functions.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros, clippy::unwrap_used)]
mod caller;
mod custom_model;

#[allow(dead_code)]
#[path = "../support/repo.rs"]
mod repo;

mod diff_compare;
mod diff_git;
mod diff_parse;
mod discussion;
mod encoders;
mod flags;
mod gate;
mod layout;
mod limits;
mod masks;
mod parts;
mod render;
mod replies;
mod rules;
mod syntax;
mod thread;
