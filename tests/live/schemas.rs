//! What `quorum schema` prints, read by a real validator.

use std::path::Path;
use std::process::Command;

use crate::setup::{printed, root, succeed, tool};
use crate::support::model::FakeModel;
use crate::support::run::{Quorum, quorum};

fn validator(of: &str, folder: &Quorum) -> Command {
    let folder = folder.clone().file("schema.json", quorum().args(["schema", of]).run().stdout);
    let mut command = tool("check-jsonschema", &folder.path(""));
    command.args(["--schemafile", "schema.json"]);
    command
}

#[track_caller]
fn assert_refuses(validator: &mut Command, file: impl AsRef<Path>, words: &[&str]) {
    let output = validator.arg(file.as_ref()).output().unwrap();
    let said = printed(&output);
    assert!(!output.status.success() && words.iter().all(|word| said.contains(word)), "{said}");
}

#[test]
fn the_configs_schema_takes_the_samples_and_refuses_slips() {
    let configs = ["tests/samples/config-v1/quorum.yml", "examples/quorum.yml"];
    let configs = configs.map(|config| root().join(config));
    let shown = quorum().arg("-c").arg(&configs[0]).env("REVIEW_KEY", "dummy-review-key");
    let folder = quorum().file("shown.json", shown.arg("--print-config").run().exits(0).stdout);
    let folder = folder.file("slips.yml", "max_findings: 1\nrules: { suggestions: maybe }\n");

    succeed(validator("config", &folder).args(configs).arg("shown.json"));
    assert_refuses(&mut validator("config", &folder), "slips.yml", &["max_findings", "maybe"]);
}

#[test]
fn the_results_schema_takes_the_sample_and_what_runs_write() {
    let model = FakeModel::finding("execute(");
    let review = quorum().envs(model.env()).arg(root().join("examples/pull-request.diff"));
    let blocked = review.run().exits(1).stdout;
    let folder = quorum().file("refused.json", quorum().stdin("no diff").run().exits(2).stdout);
    let folder = folder.file("odd.json", blocked.replace("\"blocked\"", "\"stuck\""));
    let folder = folder.file("blocked.json", blocked);
    let sample = root().join("tests/samples/result-v1.json");

    succeed(validator("result", &folder).args(["blocked.json", "refused.json"]).arg(sample));
    assert_refuses(&mut validator("result", &folder), "odd.json", &["stuck"]);
}
