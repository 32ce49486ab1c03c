//! Installed outside the checkout, from the package or from git, quorum reviews a diff.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::setup::{git, isolated, printed, root, succeed};

/// Cargo with this build's compiled dependencies, and with its products in `scratch`.
fn cargo(subcommand: &str, scratch: &Path) -> Command {
    let mut command = isolated(env!("CARGO"), scratch);
    for name in ["PATH", "HOME", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN"] {
        command.envs(std::env::var_os(name).map(|value| (name, value)));
    }
    command
        .env("CARGO_BUILD_BUILD_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap())
        .env("CARGO_TARGET_DIR", scratch.join("target"))
        // A profile of its own keeps this build of our crate from passing for the checkout's.
        .args(["--config", "profile.dev.package.quorum-review.strip=true"])
        .env("CARGO_INCREMENTAL", "0")
        .args([subcommand, "--locked"]);
    command
}

fn install(scratch: &Path, option: &str, source: impl AsRef<OsStr>) -> PathBuf {
    let mut install = cargo("install", scratch);
    install.args(["--offline", "--debug", "--root", "installed", option]).arg(source);
    succeed(install.arg("quorum-review"));
    scratch.join("installed/bin/quorum")
}

fn assert_reviews_the_example(quorum: &Path) {
    let elsewhere = TempDir::new().unwrap();
    let example = root().join("examples/pull-request.diff");

    let output = isolated(quorum, elsewhere.path()).arg(example).output().unwrap();

    assert_eq!(output.status.code(), Some(1), "{}", printed(&output));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["outcome"], "blocked");
    assert_eq!(result["kept"][0]["origin"], "rule");
}

#[test]
fn the_published_package_installs_and_reviews_a_diff() {
    let scratch = TempDir::new().unwrap();
    let scratch = scratch.path();
    let name = concat!(env!("CARGO_PKG_NAME"), "-", env!("CARGO_PKG_VERSION"));
    let mut package = cargo("package", scratch);
    succeed(package.args(["--offline", "--no-verify", "--allow-dirty"]).current_dir(root()));
    // With the archive's fixed file times, cargo would take an earlier build for current.
    let archive = format!("target/package/{name}.crate");
    succeed(isolated("tar", scratch).args(["--touch", "-xzf", &archive]));

    let quorum = install(scratch, "--path", name);

    fs::remove_dir_all(scratch.join(name)).unwrap();
    assert_reviews_the_example(&quorum);
}

#[test]
fn the_last_commit_installs_from_a_git_url_and_reviews_a_diff() {
    let scratch = TempDir::new().unwrap();
    let scratch = scratch.path();
    // Cargo keeps a clone and a build for each URL, so the URL stays the same between runs.
    let remote = Path::new(env!("CARGO_TARGET_TMPDIR")).join("install.git");
    let url = format!("file://{}", remote.display());
    git(scratch, &["init", "--bare", "-b", "main", remote.to_str().unwrap()]);
    let head = [root().to_str().unwrap(), "+HEAD:refs/heads/main"];
    git(&remote, &[&["fetch", "--update-shallow"][..], &head].concat());
    // Offline, cargo clones not even a local URL. Asked for a package that is not there, it
    // clones and stops before it turns to the registry.
    let cloned = cargo("install", scratch).args(["--git", &url, "absent"]).output().unwrap();
    assert!(printed(&cloned).contains("could not find `absent`"), "{}", printed(&cloned));

    let quorum = install(scratch, "--git", &url);

    assert_reviews_the_example(&quorum);
}
