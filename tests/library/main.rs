//! The library, as a program or the binary uses it. Tests of private code stand beside that code.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros, clippy::unwrap_used)]

mod api;
mod custom_model;

#[allow(dead_code)]
#[path = "../support/repo.rs"]
mod repo;
#[allow(dead_code)]
#[path = "../../src/test_support/tokens.rs"]
mod tokens;

mod diff_git;
mod layout;
mod masks;
mod parts;
mod thread;
