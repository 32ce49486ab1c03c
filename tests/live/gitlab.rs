//! The CI template, and each job in the GitLab page, against GitLab's schema.

use std::fs;

use tempfile::TempDir;

use crate::setup::{printed, root, tool};
use crate::workflows::{assert_schema, yaml_in};

const TEMPLATE: &str = "examples/gitlab-ci.yml";

fn read(path: &str) -> String {
    fs::read_to_string(root().join(path)).unwrap()
}

#[test]
fn the_template_and_the_documented_jobs_fit_gitlabs_schema() {
    let (scratch, jobs) = (TempDir::new().unwrap(), yaml_in(&read("docs/gitlab.md")));
    let mut files = vec![root().join(TEMPLATE)];
    for (line, job) in &jobs {
        files.push(scratch.path().join(format!("line-{line}.yml")));
        fs::write(files.last().unwrap(), job).unwrap();
    }

    assert_schema("gitlab-ci", &files);

    assert!(read(TEMPLATE).ends_with(&jobs[0].1), "the page shows another job than the template");
    let tag = concat!(":", env!("CARGO_PKG_VERSION"), "-gitlab\n");
    assert!(jobs.iter().all(|(_, job)| job.contains(tag)));
}

#[test]
fn a_template_with_a_misspelt_key_is_caught() {
    let scratch = TempDir::new().unwrap();
    let misspelt = read(TEMPLATE).replace("resource_group", "resource-group");
    fs::write(scratch.path().join("ci.yml"), misspelt).unwrap();

    let mut check = tool("check-jsonschema", scratch.path());
    let output = check.args(["--builtin-schema=vendor.gitlab-ci", "ci.yml"]).output().unwrap();

    assert!(!output.status.success());
    assert!(printed(&output).contains("resource-group"));
}
