use super::*;
use crate::support::run::repository_file;

fn opening(config: &str) -> Quorum {
    quorum().arg("--config").arg(repository_file(config)).env("REVIEW_KEY", KEY)
}

/// Whether `whole` has everything that `part` has.
fn holds(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(key, part)| holds(&whole[key], part)),
        Value::Array(items) => items.iter().enumerate().all(|(at, part)| holds(&whole[at], part)),
        _ => whole == part,
    }
}

#[test]
fn version_1_of_the_config_opens_with_every_value_in_force() {
    let mut written: Value = serde_saphyr::from_str_with_options(
        include_str!("../../samples/config-v1/quorum.yml"),
        serde_saphyr::options! { strict_booleans: true },
    )
    .unwrap();
    written["providers"]["gateway"]["headers"]["x-team"] = json!("[redacted]");

    let config = in_force(opening("tests/samples/config-v1/quorum.yml"));

    for (key, part) in written.as_object().unwrap() {
        assert!(holds(&config[key], part), "{key}: {part} became {}", config[key]);
    }
}

#[test]
fn the_example_config_plans_a_review_of_the_example_diff() {
    let run = opening("examples/quorum.yml").arg(repository_file("examples/pull-request.diff"));

    let plan = run.arg("--dry-run").run().exits(0).json();

    assert_eq!((&plan["files"][1]["status"], &plan["leastCalls"]), (&json!("reviewed"), &json!(2)));
}
