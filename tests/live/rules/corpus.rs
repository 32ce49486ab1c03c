//! The rules on released code that is not known to introduce a defect.

use std::fs;
use std::path::Path;

use regex::bytes::Regex;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::{items, json_of, quorum};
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
fn no_rule_blocks_a_control_or_a_large_change() {
    let mut reviewed = 0;
    for case in fs::read_dir(required("LIVE_CORPUS")).unwrap().map(|entry| entry.unwrap().path()) {
        let Ok(about) = fs::read(case.join("case.json")) else { continue };
        let about: Value = serde_json::from_slice(&about).unwrap();
        if about["kind"] == "defect" {
            continue;
        }

        let result = review(&case);

        let blocking: Vec<_> = items(&result["kept"]).filter(|f| f["blocking"] == true).collect();
        assert_eq!(result["outcome"], "pass", "{case:?} {blocking:?} {}", result["meta"]);
        reviewed += 1;
    }
    assert!(reviewed > 0);
}
