//! The tables and snippets of docs/cli.md, docs/config.md and docs/result.md, against the binary.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;

use super::*;
use crate::support::run::repository_file;

type Names = BTreeSet<String>;

fn page(name: &str) -> String {
    fs::read_to_string(repository_file(&format!("docs/{name}.md"))).unwrap()
}

fn captured(pattern: &str, text: &str) -> Names {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

fn section<'p>(page: &'p str, heading: &str) -> &'p str {
    let (_, below) = page.split_once(&format!("# {heading}\n")).expect(heading);
    below.split("\n##").next().unwrap()
}

/// What stands in code spans in the first column of a section's table.
fn listed(name: &str, heading: &str) -> Names {
    let cells = captured(r"(?m)^\| (`.*?`) \|", section(&page(name), heading));
    cells.iter().flat_map(|cell| captured("`(.*?)`", cell)).collect()
}

fn snippet(name: &str, heading: &str, language: &str) -> String {
    let blocks = captured(&format!("(?s)```{language}\n(.*?)```"), section(&page(name), heading));
    blocks.into_iter().next().unwrap()
}

fn schema(of: &str) -> Value {
    quorum().args(["schema", of]).run().exits(0).json()
}

fn keys(object: &Value) -> Names {
    object["properties"].as_object().unwrap().keys().cloned().collect()
}

fn words(choice: &Value) -> Names {
    serde_json::from_value(choice["enum"].clone()).unwrap()
}

#[test]
fn the_commands_flags_and_exit_codes_are_those_of_the_help() {
    let help = quorum().arg("--help").run().exits(0).stdout;
    let part = |title| help.split_once(title).unwrap().1.split("\n\n").next().unwrap();
    let documented =
        |heading, pattern| captured(pattern, &Vec::from_iter(listed("cli", heading)).join("\n"));
    let flags = captured(r"(?m)^ +((?:-\w, )?--[a-z-]+(?: <[^>]+>)?)", &help);
    let flags: Names = flags.iter().map(|flag| flag.replace(['<', '>'], "")).collect();

    assert_eq!(listed("cli", "Flags"), flags);
    let commands = captured(r"(?m)^  ([a-z]+)", part("Commands:"));
    assert_eq!(documented("Commands", "quorum ([a-z]+)"), commands);
    assert_eq!(listed("cli", "Exit codes"), captured(r"(?m)^  (\d+)", part("Exit codes:")));
    assert_eq!(listed("cli", "Formats"), {
        let formats = captured(r"possible values: (.*)\]", &help).pop_first().unwrap();
        formats.split(", ").map(String::from).collect()
    });
}

#[test]
fn the_variables_are_those_that_the_binary_knows() {
    let source = fs::read_to_string(repository_file("entrypoint/config/layers.rs")).unwrap();
    let general = captured(r#"(?m)^(?:    |const \w+: &str = )"(QUORUM_[A-Z_]+)""#, &source);
    let endings = source.split_once("const ROLE_SETTINGS").unwrap().1.split("];").next().unwrap();
    let mut documented = listed("config", "Variables");
    documented.retain(|name| name.starts_with("QUORUM_"));

    assert_eq!(documented, general);
    assert_eq!(listed("config", "Model variables"), captured(r#""([A-Z_]+)""#, endings));
}

#[test]
fn the_keys_are_those_of_the_schema() {
    let schema = schema("config");

    assert_eq!(listed("config", "Keys"), keys(&schema));
    for (heading, name) in [
        ("providers", "Provider"),
        ("roles", "Roles"),
        ("profiles", "ProfileSection"),
        ("rules", "RulesConfig"),
    ] {
        assert_eq!(listed("config", heading), keys(&schema["$defs"][name]), "{heading}");
    }
}

#[test]
fn the_documented_defaults_are_those_in_force() {
    let config = quorum().arg("--print-config").run().exits(0).json();
    let page = page("config");

    for (key, value) in config.as_object().unwrap().iter().filter(|(_, it)| it.is_number()) {
        assert!(page.contains(&format!("| `{key}` | {value} |")), "{key} is {value}");
    }
}

#[test]
fn the_fields_of_the_result_are_those_of_the_schema() {
    let schema = schema("result");
    let types = &schema["$defs"];

    assert_eq!(listed("result", "Top level"), keys(&schema));
    assert_eq!(listed("result", "A finding"), keys(&types["Entry"]));
    assert_eq!(listed("result", "meta"), keys(&types["Meta"]));
    assert_eq!(listed("result", "Coverage"), words(&types["Status"]));
    assert_eq!(listed("result", "Gaps"), words(&types["GapReason"]));
    let page = page("result");
    for field in types.as_object().unwrap().values().filter(|it| it["properties"].is_object()) {
        keys(field).iter().for_each(|key| assert!(page.contains(&format!("`{key}`")), "{key}"));
    }
}

#[test]
fn the_configs_of_the_page_are_accepted() {
    let configs = captured("(?s)```yaml\n(.*?)```", &page("config"));

    assert!(configs.len() > 2);
    for config in configs {
        let run = quorum().config(config).env("REVIEW_KEY", "dummy-review-key");
        run.file("review/payments.md", "Amounts are cents.").arg("--print-config").run().exits(0);
    }
}

#[test]
fn the_errors_of_the_page_are_what_its_broken_config_gives() {
    let ran = quorum().config(snippet("config", "Errors", "yml")).arg("--print-config").run();

    assert_eq!(ran.exits(2).stderr, snippet("config", "Errors", "text"));
}

#[test]
fn the_report_of_the_page_is_what_the_example_gives() {
    let ran =
        quorum().arg(repository_file("examples/pull-request.diff")).args(["-f", "text"]).run();

    for line in snippet("cli", "The command line", "text").lines() {
        assert!(ran.stdout.contains(line), "no {line:?} in\n{}", ran.stdout);
    }
}
