//! `workflow-injection` beside zizmor's `template-injection`, line by line.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::Value;
use tempfile::TempDir;

use super::{items, json_of, quorum, rules_page};
use crate::setup::{git, tool};

const JOB: &str = "on: pull_request_target\njobs:\n  a:\n    runs-on: ubuntu-latest\n";

/// A file and a line.
type Places = BTreeSet<(String, u64)>;

/// Writes each shape, and gives its name by its path.
fn write_shapes(folder: &TempDir) -> BTreeMap<String, &'static str> {
    let shapes = include_str!("workflows.txt").split("---\n# ").skip(1).enumerate();
    let write = |(number, shape): (usize, &'static str)| {
        let (name, text) = shape.split_once('\n').unwrap();
        let text = match text.starts_with("steps:") {
            true => text.lines().fold(JOB.to_owned(), |job, line| job + "    " + line + "\n"),
            false => text.to_owned(),
        };
        let path = match text.contains("using: composite") {
            true => format!("actions/{number}/action.yml"),
            false => format!(".github/workflows/{number}.yml"),
        };
        let file = folder.path().join(&path);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, text).unwrap();
        (path, name)
    };
    shapes.map(write).collect()
}

fn by_zizmor<'a>(folder: &TempDir, paths: impl Iterator<Item = &'a String>) -> Places {
    let flags = ["--offline", "--format=json-v1", "--strict-collection", "--min-confidence=high"];
    let findings = json_of(tool("zizmor", folder.path()).args(flags).args(paths));
    let injections = items(&findings).filter(|finding| finding["ident"] == "template-injection");
    let locations = injections.flat_map(|finding| items(&finding["locations"]));
    let place = |location: &Value| {
        let path = location["symbolic"]["key"]["Local"]["verbatim_path"].as_str().unwrap();
        let row = location["concrete"]["location"]["start_point"]["row"].as_u64().unwrap();
        (path.to_owned(), row + 1)
    };
    locations.filter(|location| location["symbolic"]["kind"] == "Primary").map(place).collect()
}

fn by_quorum(folder: &TempDir) -> Places {
    git(folder.path(), &["init", "--quiet"]);
    git(folder.path(), &["add", "--all"]);
    let result = json_of(quorum(folder.path()).arg("--staged"));
    assert_eq!(items(&result["meta"]["incomplete"]).count(), 0, "{result:#}");
    let place = |entry: &Value| {
        (entry["file"].as_str().unwrap().to_owned(), entry["line"].as_u64().unwrap())
    };
    items(&result["kept"])
        .filter(|entry| entry["rule"] == "workflow-injection")
        .map(place)
        .collect()
}

#[test]
fn workflow_injection_agrees_with_zizmor_except_where_the_rules_page_says_why_not() {
    let folder = TempDir::new().unwrap();
    let names = write_shapes(&folder);

    let (theirs, ours) = (by_zizmor(&folder, names.keys()), by_quorum(&folder));

    let only = |tool, one: &Places, other: &Places| -> Vec<_> {
        one.difference(other).map(|(path, _)| format!("| {} | {tool}", names[path])).collect()
    };
    let differences = [only("zizmor", &theirs, &ours), only("quorum", &ours, &theirs)].concat();
    let differences = BTreeSet::from_iter(differences);
    let page = rules_page();
    let table =
        page.lines().skip_while(|line| !line.starts_with("| Shape | Reported by |")).skip(2);
    let rows = table.map_while(|row| Some(row.rsplit_once(" | ")?.0.to_owned()));
    assert_eq!(differences, rows.collect());
    let agreed = format!("same lines in {} of {}", names.len() - differences.len(), names.len());
    assert!(page.contains(&agreed), "{agreed}");
}
