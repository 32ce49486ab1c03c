//! The rules against real changes, zizmor and SARIF's schema.

mod corpus;
mod sarif;
mod zizmor;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::setup::{isolated, printed, root};

fn quorum(folder: &Path) -> Command {
    isolated(env!("CARGO_BIN_EXE_quorum"), folder)
}

/// What a command prints, whatever its exit code.
fn json_of(command: &mut Command) -> Value {
    let output = command.output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", printed(&output)))
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn rules_page() -> String {
    std::fs::read_to_string(root().join("docs/rules.md")).unwrap()
}
