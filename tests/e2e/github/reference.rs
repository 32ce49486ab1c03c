//! `action.yml`, docs/action.md and the code name the same inputs and outputs.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use super::*;
use crate::support::run::repository_file;

fn declared(section: &str) -> BTreeSet<String> {
    let action = fs::read_to_string(repository_file("action.yml")).unwrap();
    let action: Value = serde_saphyr::from_str(&action).unwrap();
    action[section].as_object().unwrap().keys().cloned().collect()
}

fn captured(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn documented(heading: &str) -> BTreeSet<String> {
    let page = fs::read_to_string(repository_file("docs/action.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with(heading)).unwrap();
    captured(r"(?m)^\| `([a-z-]+)` \|", section)
}

#[test]
fn every_input_is_declared_documented_and_read() {
    let read =
        |path, pattern| captured(pattern, &fs::read_to_string(repository_file(path)).unwrap());
    let mut used = read("entrypoint/command/github/inputs.rs", r#"(?:input\(|env, )"([a-z-]+)""#);
    used.extend(read("entrypoint/config/layers.rs", r#"\("([a-z-]+)", (?:"QUORUM_|PROFILES)"#));
    used.extend(read("entrypoint/env.rs", r#"self\.input\("([a-z-]+)""#));

    assert_eq!(documented("Inputs"), declared("inputs"));
    assert_eq!(used, declared("inputs"));
}

#[test]
fn every_output_is_declared_documented_and_written() {
    let (github, number) = clean_pull();

    let step = github.on_pull_request_target(number).run();

    assert_eq!(documented("Outputs"), declared("outputs"));
    assert_eq!(BTreeSet::from_iter(step.outputs.into_keys()), declared("outputs"));
}
