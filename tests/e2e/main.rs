//! The real binary, against fakes that it reaches over HTTP.

#[path = "../support/mod.rs"]
mod support;
