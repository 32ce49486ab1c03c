//! What the finder gets of the files that steer a build.

use super::*;
use crate::support::tokens::hex;

const BUILD_FILES: [(&str, &str); 4] = [
    (".github/workflows/ci.yml", "name: ci"),
    ("vendor/Dockerfile", "FROM scratch"),
    ("vendor/go.sum", "example.com/a v1.0.0 h1:AAAA"),
    ("vendor/requirements.txt", "left-pad==1.0"),
];

fn statuses(exclude: &str) -> Vec<String> {
    let model = FakeModel::quiet();
    let files = BUILD_FILES.iter().chain(&[("vendor/a.py", "a = 1")]);
    let diff: String = files.clone().map(|(path, line)| diff_adding(path, &[line])).collect();
    let run = quorum().envs(model.env()).config(format!("version: 1\nexclude: {exclude}"));

    let statuses = brief(&run.stdin(diff).run().exits(0).json()["coverage"], &["status"]);

    for ((_, line), status) in files.zip(&statuses) {
        assert_eq!(model.saw(line), status == "reviewed", "{line}");
    }
    statuses
}

#[test]
fn a_broad_exclude_leaves_manifests_lock_files_dockerfiles_and_ci_to_the_finder() {
    for broad in [r#"["**"]"#, r#"["vendor/**", ".github/**", "**/*.yml", "**/*.txt"]"#] {
        assert_eq!(statuses(broad), ["reviewed", "reviewed", "reviewed", "reviewed", "excluded"]);
    }
}

#[test]
fn a_pattern_that_names_such_a_file_excludes_it() {
    let named =
        r#"[".github/workflows/*.yml", "**/Dockerfile", "**/go.sum", "vendor/requirements.txt"]"#;

    assert_eq!(statuses(named), ["excluded", "excluded", "excluded", "excluded", "reviewed"]);
}

#[test]
fn an_excluded_file_still_meets_the_rules() {
    quorum().config("version: 1\nexclude: [vendor/]").stdin(leak("vendor/a.py")).run().exits(1);
}

#[test]
fn the_finder_gets_a_manifest_whole_and_other_files_as_hunks() {
    let (model, repo) = (FakeModel::quiet(), Repo::new());
    let paths = ["requirements.txt", "Dockerfile", ".gitlab-ci.yml", "notes.txt"];
    for version in [1, 2] {
        for path in paths {
            let middle = "# middle\n".repeat(20);
            repo.write(path, format!("# top of {path}\n{middle}# version {version}\n"));
        }
        repo.commit("Release");
    }

    last_commit(&repo).envs(model.env()).run().exits(0);

    let shown = model.finder_calls()[0].blocks("diff").concat();
    let whole = paths.map(|path| shown.contains(&format!("top of {path}")));
    assert_eq!(whole, [true, true, true, false]);
}

/// Thirty packages with twenty wheels each.
fn poetry_lock(minor: u64) -> String {
    let record = |n: u64| {
        let wheel = |tag: u64| {
            let hash = hex(64, minor * 10_000 + n * 100 + tag);
            format!("    {{file = \"p{n}-1.{minor}-cp{tag}.whl\", hash = \"sha256:{hash}\"}},\n")
        };
        let wheels: String = (0..20).map(wheel).collect();
        format!("[[package]]\nname = \"p{n}\"\nversion = \"1.{minor}\"\nfiles = [\n{wheels}]\n\n")
    };
    (0..30).map(record).collect()
}

/// The exit code, and the diff as the `security` profile's finder gets it.
fn shown_of_an_update_to(lock: &str, model: &FakeModel) -> (i32, String) {
    let repo = Repo::new();
    repo.write("poetry.lock", poetry_lock(0)).commit("Lock");
    repo.write("poetry.lock", lock).commit("Update");
    let ran = last_commit(&repo).envs(model.env()).args(["--profile", "security"]).run();
    assert!(ran.code == 4 || ran.json()["coverage"][0]["status"] == "reviewed");
    (ran.code, model.finder_calls().iter().flat_map(|call| call.blocks("diff")).collect())
}

#[test]
fn the_finder_gets_every_changed_record_of_a_lock_file_without_its_hashes_and_can_cite_one() {
    let lock = poetry_lock(1);

    let (code, shown) = shown_of_an_update_to(&lock, &FakeModel::finding("p7 "));

    assert_eq!(code, 1);
    for n in 0..30 {
        let record = shown.lines().find(|line| line.contains(&format!("p{n} "))).unwrap();
        assert!(record.contains("-version = \"1.0\" +version = \"1.1\""), "{record}");
    }
    assert!(shown.len() < lock.len() / 10, "{shown}");
}

#[test]
fn a_lock_file_that_does_not_parse_is_a_gap_and_the_finder_gets_its_text() {
    let broken = poetry_lock(1) + "name = \"unclosed\n";

    let (code, shown) = shown_of_an_update_to(&broken, &FakeModel::quiet());

    assert_eq!(code, 4);
    assert!(shown.contains(&hex(64, 10_000)) && shown.contains("unclosed"));
}
