//! The real pre-commit installs the hook as docs/local.md shows it, and git runs it.

use std::fs;
use std::path::Path;
use std::process::Output;

use serde_json::Value;
use tempfile::TempDir;

use crate::setup::{git, isolated, printed, required, root, succeed, tool};
use crate::support::repo::Repo;
use crate::support::tokens::github_token;

const MANIFEST: &str = ".pre-commit-hooks.yaml";

/// The page's config, pointed at a repository that holds our manifest.
fn documented_config(hooks: &Repo) -> String {
    let page = fs::read_to_string(root().join("docs/local.md")).unwrap();
    let (_, rest) = page.split_once("# .pre-commit-config.yaml\n").unwrap();
    let mut config: Value = serde_saphyr::from_str(rest.split_once("```").unwrap().0).unwrap();
    hooks.write(MANIFEST, fs::read(root().join(MANIFEST)).unwrap());
    config["repos"][0]["repo"] = hooks.path().to_str().into();
    config["repos"][0]["rev"] = hooks.commit("Release").into();
    config.to_string()
}

#[test]
fn a_staged_secret_stops_the_commit_and_a_clean_change_goes_through() {
    let (hooks, project, home) = (Repo::new(), Repo::new(), TempDir::new().unwrap());
    project.write(".pre-commit-config.yaml", documented_config(&hooks)).commit("Start");
    succeed(tool("pre-commit", home.path()).arg("install").current_dir(project.path()));
    let built = Path::new(env!("CARGO_BIN_EXE_quorum")).parent().unwrap().display();
    let commit = |what: &str| -> Output {
        let mut git = isolated("git", home.path());
        git.env("PATH", format!("{built}:{}:/usr/bin:/bin", required("LIVE_TOOLS")))
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["commit", "--message=Change", what]);
        git.current_dir(project.path()).output().unwrap()
    };
    let token = github_token(1);
    let assert_stopped = |output: Output| {
        let printed = printed(&output);
        assert!(!output.status.success(), "{printed}");
        assert!(printed.contains("exit code: 1") && printed.contains("app.py:1"), "{printed}");
        assert!(!printed.contains(&token));
    };

    project.write("app.py", format!("token = \"{token}\"\n")).git(&["add", "app.py"]);
    assert_stopped(commit("--"));

    project.write("app.py", "token = read()\n").git(&["add", "app.py"]);
    let clean = commit("--");
    assert!(clean.status.success() && printed(&clean).contains("Passed"), "{}", printed(&clean));

    // These two hand the hook an index of their own.
    project.write("app.py", format!("token = \"{token}\"\n"));
    assert_stopped(commit("--all"));
    assert_stopped(commit("app.py"));
    assert_eq!(git(project.path(), &["rev-list", "--count", "HEAD"]), "2\n");
}

/// The hook that builds quorum is not run: it would compile every dependency anew.
#[test]
fn the_hook_that_builds_quorum_is_valid_and_differs_only_in_its_language() {
    let scratch = TempDir::new().unwrap();
    succeed(tool("pre-commit", scratch.path()).arg("validate-manifest").arg(root().join(MANIFEST)));

    let manifest = fs::read_to_string(root().join(MANIFEST)).unwrap();
    let [mut built, system]: [Value; 2] = serde_saphyr::from_str(&manifest).unwrap();
    assert_eq!(built["language"], "rust");
    for key in ["id", "description", "language"] {
        built[key] = system[key].clone();
    }
    assert_eq!(built, system);
}
