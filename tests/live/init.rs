//! What `quorum init` writes, before actionlint, zizmor and the forges' schemas.

use serde_json::Value;

use crate::setup::{printed, succeed, tool};
use crate::support::run::{Quorum, quorum};
use crate::workflows::{Project, assert_schema};

const MODEL: [&str; 3] = ["--provider=anthropic", "--model=m", "--context-tokens=200000"];

fn initialised(flag: &str) -> Quorum {
    let place = quorum();
    place.clone().args(["init", flag]).args(MODEL).run().exits(0);
    place
}

/// The audit of each of zizmor's findings.
fn zizmor(place: &Quorum) -> Vec<String> {
    let mut zizmor = tool("zizmor", &place.path(""));
    let output = zizmor.args(["--offline", "--format=json", ".github/workflows"]).output().unwrap();
    let findings: Vec<Value> =
        serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{}", printed(&output)));
    findings.iter().map(|finding| finding["ident"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_workflows_pass_actionlint_and_the_schema() {
    let (place, mut project) = (initialised("--forge=github"), Project::new());
    for name in ["quorum.yml", "quorum-commands.yml"] {
        let path = place.path(".github/workflows").join(name);
        project.add(name, &std::fs::read_to_string(path).unwrap());
    }

    project.assert_valid();
}

#[test]
fn zizmor_asks_only_that_the_action_be_pinned_to_a_commit() {
    let pinned = format!("--from=acme/quorum@{}", "0123456789".repeat(4));

    assert_eq!(zizmor(&initialised("--forge=github")), ["unpinned-uses"; 2]);
    assert_eq!(zizmor(&initialised(&pinned)), [""; 0]);
}

#[test]
fn the_gitlab_job_and_the_config_fit_their_schemas() {
    let schema = quorum().args(["schema", "config"]).run().exits(0).stdout;
    let place = initialised("--forge=gitlab").file("schema.json", schema);

    assert_schema("gitlab-ci", &[place.path(".gitlab/quorum-ci.yml")]);
    let mut check = tool("check-jsonschema", &place.path(""));
    succeed(check.args(["--schemafile=schema.json", ".gitlab/quorum.yml"]));
}
