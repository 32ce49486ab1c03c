//! The rules on released code that is not known to introduce a defect.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use regex::bytes::Regex;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{items, json_of, quorum, rules_page};
use crate::setup::required;

/// Binary patches, which no rule reads, would put the largest change over the limit of a diff.
fn review(case: &Path) -> Value {
    let patches = Regex::new(r"(?m-u)^(?:literal|delta) \d+\n(?:[A-Za-z].+\n)+\n").unwrap();
    let diff = fs::read(case.join("change.diff")).unwrap();
    let file = NamedTempFile::new().unwrap();
    fs::write(&file, patches.replace_all(&diff, b"literal 0\nHcmV?d00001\n\n")).unwrap();
    json_of(quorum(case).args(["--rules-only", "--tree", "head"]).arg(file.path()))
}

#[test]
#[ignore = "needs the test data in LIVE_SHARED"]
fn no_rule_blocks_a_control_or_a_large_change_and_the_rules_page_gives_the_rates() {
    let corpus = required("LIVE_CORPUS");
    let mut lines = BTreeMap::<_, u64>::new();
    let mut findings = BTreeMap::<_, u64>::new();
    for case in fs::read_dir(corpus).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(about) = fs::read(case.join("case.json")) else { continue };
        let about: Value = serde_json::from_slice(&about).unwrap();
        let Some(kind) = ["control", "large"].into_iter().find(|&kind| about["kind"] == kind)
        else {
            continue;
        };

        let result = review(&case);

        let blocking: Vec<_> = items(&result["kept"]).filter(|f| f["blocking"] == true).collect();
        assert_eq!(result["outcome"], "pass", "{case:?} {blocking:?} {}", result["meta"]);
        let counts = items(&result["coverage"]).flat_map(|file| [&file["added"], &file["removed"]]);
        *lines.entry(kind).or_default() += counts.filter_map(Value::as_u64).sum::<u64>();
        for finding in items(&result["kept"]) {
            println!("{} {} {}:{}", about["id"], finding["rule"], finding["file"], finding["line"]);
            *findings.entry(format!("`{}`", finding["rule"].as_str().unwrap())).or_default() += 1;
            *findings.entry(format!("All, on {kind} changes")).or_default() += 1;
        }
    }

    findings.entry("All, on control changes".into()).or_default();
    let row = |(name, &count): (&String, &u64)| {
        let among = lines.iter().filter(|(kind, _)| name.starts_with('`') || name.contains(*kind));
        let lines: u64 = among.map(|(_, lines)| lines).sum();
        format!("| {name} | {lines} | {count} | {:.3} |\n", count as f64 * 1000.0 / lines as f64)
    };
    let table: String = findings.iter().map(row).collect();
    assert!(rules_page().contains(&table), "docs/rules.md should say:\n{table}");
}
