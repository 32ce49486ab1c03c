//! Fakes and helpers for the end-to-end and live tests.

// Each test binary uses its own share of these.
#![allow(dead_code, unused_imports)]

pub mod forge;
pub mod github;
pub mod gitlab;
#[path = "../../src/test_support/hostile.rs"]
pub mod hostile;
pub mod listener;
pub mod repo;

pub mod model;
pub mod run;
#[path = "../../src/test_support/runner.rs"]
pub mod runner;
#[path = "../../src/test_support/tokens.rs"]
pub mod tokens;

use quorum::text::is_hidden;
