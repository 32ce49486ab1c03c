//! Reports of every kind of result satisfy the schema of SARIF 2.1.0.

use std::fs;

use tempfile::TempDir;

use super::{items, json_of, quorum};
use crate::setup::{git, required, root, succeed, tool};

#[test]
fn sarif_satisfies_the_official_schema() {
    let scratch = TempDir::new().unwrap();
    let folder = scratch.path();
    fs::create_dir_all(folder.join(".github/workflows")).unwrap();
    let files = [
        ("é a%#[1].py", "digest = hashlib.md5(data)\nprint(digest)\n"),
        (".env", "PASSWORD=k7Qx9-open-sesame\n"),
        (".github/workflows/broken.yml", "on: [push\n"),
        ("own.yml", "id: no-print\nlanguage: python\nrule: { pattern: print($A) }\n"),
        ("quorum.yml", "version: 1\nrules: { custom: [own.yml] }\n"),
        ("bare.diff", "@@ -1 +1 @@\n-pass\n+eval(text)\n"),
        ("blank.diff", ""),
    ];
    files.iter().for_each(|(path, text)| fs::write(folder.join(path), text).unwrap());
    git(folder, &["init", "--quiet"]);
    git(folder, &["add", "--all"]);
    let sample = root().join("tests/samples/result-v1.json");
    // With each, the fewest results and notifications that its report has.
    let runs = [
        (vec!["--staged", "--config", "quorum.yml"], 3, 1),
        (vec!["report", sample.to_str().unwrap()], 2, 1),
        (vec!["bare.diff"], 1, 0),
        (vec!["blank.diff"], 0, 0),
        (vec!["missing.diff"], 0, 1),
    ];
    let mut check = tool("check-jsonschema", folder);
    check.args(["--regex-variant=python", "--schemafile", &required("LIVE_SARIF_SCHEMA")]);

    for (number, (args, results, notifications)) in runs.into_iter().enumerate() {
        let report = json_of(quorum(folder).args(&args).arg("--format=sarif"));
        let run = &report["runs"][0];
        assert!(items(&run["results"]).count() >= results, "{args:?}");
        let notified = &run["invocations"][0]["toolExecutionNotifications"];
        assert!(items(notified).count() >= notifications, "{args:?}");
        let name = format!("{number}.sarif");
        fs::write(folder.join(&name), report.to_string()).unwrap();
        check.arg(name);
    }

    succeed(&mut check);
}
