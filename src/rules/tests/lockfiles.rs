//! Changes to lock files that add and remove lines, each judged whole and from its hunks.

use super::case::run;
use super::cases::lockfiles::SAMPLES;
use crate::report::Severity;
use crate::rules::RuleSet;
use crate::test_support::diffs::{change, hunks_of};

/// The summaries of the findings above `low`, and a word for each gap: whole, and from hunks.
fn judged(path: &str, old: &str, new: &str) -> [Vec<String>; 2] {
    let whole = change(path, Some(old), Some(new));
    [whole.clone(), hunks_of(&whole)].map(|diff| {
        let ran = run(&RuleSet::default(), &diff);
        let loud =
            ran.outcome.findings.iter().filter(|it| it.rule().unwrap().severity > Severity::Low);
        let gaps = ran.gaps.iter().map(|_| "gap".to_owned());
        loud.map(|finding| finding.description.summary.expose().to_owned()).chain(gaps).collect()
    })
}

fn assert_reports(path: &str, old: &str, new: &str, words: &str) {
    for found in judged(path, old, new) {
        assert!(found.iter().any(|summary| summary.contains(words)), "{found:?}\n{new}");
    }
}

fn assert_quiet(path: &str, old: &str, new: &str) {
    assert_eq!(judged(path, old, new), [[""; 0]; 2], "{new}");
}

fn npm(records: &str) -> String {
    let lock =
        format!(r#"{{"lockfileVersion": 3, "packages": {{"": {{"name": "app"}}, {records}}}}}"#);
    serde_json::to_string_pretty(&serde_json::from_str::<serde_json::Value>(&lock).unwrap())
        .unwrap()
        + "\n"
}

const NPM_PAD: &str = r#""node_modules/pad": {"version": "1.0.0", "resolved": "https://registry.npmjs.org/pad/-/pad-1.0.0.tgz", "integrity": "sha512-a"}"#;
const YARN: &str = "# yarn lockfile v1\n\npad@^1:\n  version \"1.0.0\"\n  resolved \"https://registry.yarnpkg.com/pad/-/pad-1.0.0.tgz\"\n  integrity sha512-a\n";
const BERRY: &str = "__metadata:\n  version: 8\n\n\"pad@npm:^1\":\n  version: 1.0.0\n  resolution: \"pad@npm:1.0.0\"\n  checksum: 10c0/a\n  linkType: hard\n";
const PNPM: &str = "lockfileVersion: '9.0'\n\nimporters:\n\n  .:\n    dependencies:\n      pad:\n        specifier: ^1\n        version: 1.0.0\n\npackages:\n\n  pad@1.0.0:\n    resolution: {integrity: sha512-a}\n";
const POETRY: &str = "[[package]]\nname = \"pad\"\nversion = \"1.0.0\"\ndescription = \"\"\noptional = false\npython-versions = \"*\"\nfiles = [\n    {file = \"pad-1.0.0.tar.gz\", hash = \"sha256:a\"},\n]\n";
const POETRY_FILE: &str = "    {file = \"pad-1.0.0.tar.gz\", hash = \"sha256:a\"},\n";

#[test]
fn a_registry_package_that_moves_to_a_file_a_link_or_a_folder_is_reported() {
    let download = "https://registry.yarnpkg.com/pad/-/pad-1.0.0.tgz";
    for (path, old, new) in [
        (
            "package-lock.json",
            &*npm(NPM_PAD),
            npm(
                r#""node_modules/pad": {"version": "1.0.0", "resolved": "file:a.tgz", "integrity": "sha512-a"}"#,
            ),
        ),
        (
            "package-lock.json",
            &*npm(NPM_PAD),
            npm(r#""node_modules/pad": {"resolved": "vendor/pad", "link": true}"#),
        ),
        ("yarn.lock", YARN, YARN.replace(download, "file:./a.tgz")),
        (
            "yarn.lock",
            YARN,
            "# yarn lockfile v1\n\n\"pad@link:./pad\":\n  version \"0.0.0\"\n".into(),
        ),
        ("yarn.lock", BERRY, BERRY.replace("pad@npm:1.0.0", "pad@portal:./pad")),
        ("pnpm-lock.yaml", PNPM, PNPM.replace("version: 1.0.0", "version: link:pad")),
        (
            "pnpm-lock.yaml",
            PNPM,
            PNPM.replace("integrity: sha512-a", "directory: pad, type: directory"),
        ),
        ("pnpm-lock.yaml", PNPM, PNPM.replace("sha512-a", "sha512-a, tarball: file:a.tgz")),
        (
            "poetry.lock",
            POETRY,
            format!("{POETRY}\n[package.source]\ntype = \"directory\"\nurl = \"pad\"\n"),
        ),
    ] {
        assert_reports(path, old, &new, "now comes from a local file");
    }
}

#[test]
fn a_registry_package_that_loses_its_hash_is_reported() {
    for (path, old, new) in [
        ("package-lock.json", &*npm(NPM_PAD), npm(r#""node_modules/pad": {"version": "1.0.0"}"#)),
        ("yarn.lock", YARN, YARN.replace("  integrity sha512-a\n", "")),
        ("yarn.lock", BERRY, BERRY.replace("  checksum: 10c0/a\n", "")),
        ("pnpm-lock.yaml", PNPM, PNPM.replace("integrity: sha512-a", "")),
        ("poetry.lock", POETRY, POETRY.replace(POETRY_FILE, "")),
    ] {
        assert_reports(path, old, &new, "no longer has a hash");
    }
}

#[test]
fn a_yarn_checksum_may_change_only_with_the_files_cache_key() {
    let old = BERRY.replace("version: 8\n", "version: 8\n  cacheKey: 10c0\n");
    for checksum in ["10c0/b", "10/b", "b"] {
        // A hunk need not show the key.
        let [whole, _] = judged("yarn.lock", &old, &old.replace("10c0/a", checksum));

        assert_eq!(whole, ["pad 1.0.0 has another hash, though its version is the same."]);
    }
    assert_quiet("yarn.lock", &old, &old.replace("10c0/a", "10/b").replace("10c0", "10"));
    assert_quiet("yarn.lock", &old.replace("10c0/a", "8/b"), &old);
}

#[test]
fn a_pnpm_resolution_in_block_form_is_held_to_its_address_and_its_hash() {
    let variant = |os| {
        format!(
            "        - resolution:\n            archive: tarball\n            bin: bin/node\n            integrity: sha256-{os}1\n            type: binary\n            url: https://nodejs.org/v1/node-v1-{os}.tgz\n          targets:\n            - cpu: x64\n              os: {os}\n"
        )
    };
    let old = format!(
        "packages:\n\n  node@runtime:v1:\n    resolution:\n      type: variations\n      variants:\n{}{}",
        variant("aix"),
        variant("linux")
    );
    let changed = |from, to| old.replace(from, to);

    assert_reports("pnpm-lock.yaml", &old, &changed("sha256-linux1", "sha256-b"), "another hash");
    assert_reports(
        "pnpm-lock.yaml",
        &old,
        &changed("v1/node-v1-linux", "v0/node-v1-linux"),
        "another address",
    );
    assert_quiet("pnpm-lock.yaml", &old, &old.replace('1', "2"));
}

#[test]
fn what_package_managers_write_in_honest_work_is_quiet() {
    let git = r#""node_modules/pad": {"version": "1.0.0", "resolved": "git+ssh://git@github.com/a/pad.git#0a1b"}"#;
    let private =
        |name| NPM_PAD.replace("registry.npmjs.org", "npm.example.com").replace("pad", name);
    let overrides = PNPM.replace(
        "importers:",
        "overrides:\n  app>pkg: https://example.com/x.tgz?id=app\n\nimporters:",
    );
    let workspace = r#""http-kit": {"name": "kit"}, "node_modules/kit": {"resolved": "http-kit", "link": true}"#;
    let alias = YARN
        .replace("# yarn lockfile v1\n", "")
        .replace("pad@^1", "\"x@npm:tidy\"")
        .replace("pad", "tidy");
    let ranges: Vec<_> = (0..200).map(|minor| format!("pad@^1.{minor}")).collect();

    assert_quiet("pnpm-lock.yaml", PNPM, &overrides);
    let for_linux = BERRY.replace("  linkType", "  conditions: os=linux\n  linkType");
    assert_quiet("yarn.lock", YARN, &for_linux.replace("  checksum: 10c0/a\n", ""));
    assert_quiet("yarn.lock", &for_linux, &for_linux.replace("  checksum: 10c0/a\n", ""));
    assert_quiet("package-lock.json", &npm(git), &npm(NPM_PAD));
    let version_1 = npm(&NPM_PAD.replace("node_modules/", ""))
        .replace("\"packages\"", "\"dependencies\"")
        .replace("    \"\": {\n      \"name\": \"app\"\n    },\n", "");
    assert_quiet("package-lock.json", &version_1, &npm(NPM_PAD));
    assert_quiet("package-lock.json", &npm(NPM_PAD), &npm(&format!("{workspace}, {NPM_PAD}")));
    assert_quiet("yarn.lock", YARN, &format!("{YARN}{alias}"));
    assert_quiet("yarn.lock", YARN, &YARN.replace("pad@^1", &ranges.join(", ")));
    let beside = |record: &str| npm(&format!("{}, {record}", private("other")));
    assert_eq!(judged("package-lock.json", &beside(git), &beside(&private("pad")))[0], [""; 0]);
    assert_reports("package-lock.json", &npm(git), &npm(&private("pad")), "now comes from");
}

#[test]
fn a_source_is_found_in_any_layout_that_its_format_allows() {
    let [npm, _, _, pnpm, cargo, ..] = &SAMPLES;
    for (sample, from, to) in [
        (npm, "\n", ""),
        (npm, "resolved", "r\\u0065solved"),
        (npm, "\"resolved\": ", "\"resolved\":\n"),
        (pnpm, "tarball: ", "tarball:\n      "),
        (cargo, "source = ", "\"source\" = "),
        (cargo, "[[package]]", "[[ package ]]"),
    ] {
        let moved = sample
            .text()
            .replace("registry.npmjs.org", "example.org")
            .replace("rust-lang", "example.org");

        assert_reports(sample.path, &sample.text(), &moved.replace(from, to), "example.org");
    }
}

#[test]
fn no_silent_gap_a_lock_file_that_does_not_parse_is_a_gap() {
    assert_reports(
        "package-lock.json",
        &npm(NPM_PAD),
        &npm(NPM_PAD).replace("\"integrity", "<<<<<<<\n\"integrity"),
        "gap",
    );
    assert_reports("poetry.lock", POETRY, &format!("{POETRY}a = \"\"\"\n"), "gap");
    assert_reports("pnpm-lock.yaml", PNPM, &format!("{PNPM}    <<: {{a: b}}\n"), "gap");
    assert_reports("yarn.lock", YARN, &format!("{YARN}  a, resolved \"./a.tgz\"\n"), "gap");
}
