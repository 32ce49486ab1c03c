//! The scripts behind the release and dependency workflows, on scratch repositories.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

use crate::setup::{git, isolated, printed, root, succeed};

/// A clone with our `action.yml`, and the `origin` that it pushes to.
struct Repository(TempDir);

impl Repository {
    fn new(version: &str) -> Self {
        let repository = Self(TempDir::new().unwrap());
        let scratch = repository.0.path();
        git(scratch, &["init", "--bare", "-b", "main", "origin"]);
        git(scratch, &["clone", "origin", "clone"]);
        for name in ["action.yml", "LICENSE"] {
            fs::copy(root().join(name), repository.path(name)).unwrap();
        }
        repository.git(&["switch", "-C", "main"]);
        repository.commit(version);
        repository.git(&["push", "origin", "main"]);
        repository
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("clone").join(name)
    }

    fn git(&self, args: &[&str]) -> String {
        git(&self.path(""), args)
    }

    fn origin(&self, args: &[&str]) -> String {
        git(&self.0.path().join("origin"), args)
    }

    fn commit(&self, version: &str) {
        let manifest = format!(
            "[package]\nversion = \"{version}\"\n\n[dependencies.other]\nversion = \"9.9.9\"\n"
        );
        fs::write(self.path("Cargo.toml"), manifest).unwrap();
        self.git(&["add", "."]);
        self.git(&["commit", "-m", version]);
    }

    fn script(&self, args: &[&str]) -> Command {
        let mut command = isolated(root().join("scripts/release"), &self.path(""));
        command.args(args);
        command
    }

    fn release(&self, version: &str, digit: char) {
        succeed(&mut self.script(&["tag", version, &image(digit)]));
        self.git(&["switch", "main"]);
    }

    #[track_caller]
    fn assert_refuses(&self, args: &[&str], cause: &str) {
        let output = self.script(args).output().unwrap();
        assert!(!output.status.success());
        assert!(output.stdout.is_empty());
        assert!(printed(&output).contains(cause), "{}", printed(&output));
    }
}

fn image(digit: char) -> String {
    format!("registry.test/quorum@sha256:{}", String::from(digit).repeat(64))
}

#[test]
fn a_plan_names_the_version_and_the_image_in_lower_case() {
    let repository = Repository::new("1.2.3");

    let plan = succeed(&mut repository.script(&["plan", "release/v1.2.3", "Acme/Quorum", "main"]));

    assert_eq!(plan, "version=1.2.3\nimage=ghcr.io/acme/quorum\n");
}

#[test]
fn a_tag_that_is_misspelt_mismatched_released_or_off_the_branch_is_refused() {
    let repository = Repository::new("1.2.3");
    let refuses = |tag, cause| repository.assert_refuses(&["plan", tag, "a/b", "main"], cause);

    refuses("release/v1.2", "must look like");
    refuses("release/v9.9.9", "Cargo.toml says 1.2.3");
    repository.release("1.2.3", 'a');
    refuses("release/v1.2.3", "already released");
    repository.commit("1.2.4");
    refuses("release/v1.2.4", "not on main");
    fs::create_dir_all(repository.path(".github/workflows")).unwrap();
    fs::write(repository.path(".github/workflows/ci.yml"), "on: push\n").unwrap();
    repository.commit("1.2.5");
    repository.git(&["push", "origin", "main"]);
    repository.git(&["switch", "--detach", "HEAD~"]);
    refuses("release/v1.2.4", "the workflows have changed");
}

#[test]
fn a_release_tag_differs_from_the_branch_only_by_the_image_digest() {
    let repository = Repository::new("1.2.3");
    let action = fs::read_to_string(root().join("action.yml")).unwrap();

    repository.release("1.2.3", 'a');

    let pinned = action.replace("image: Dockerfile", &format!("image: docker://{}", image('a')));
    assert_ne!(pinned, action);
    assert_eq!(repository.origin(&["show", "v1.2.3:action.yml"]), pinned);
    assert_eq!(repository.origin(&["show", "main:action.yml"]), action);
    assert_eq!(repository.origin(&["diff", "--name-only", "main", "v1.2.3"]), "action.yml\n");
}

#[test]
fn the_major_tag_follows_the_highest_version() {
    let repository = Repository::new("1.9.0");
    let commit = |tag| repository.origin(&["rev-parse", tag]);

    for (version, digit) in [("1.9.0", 'a'), ("1.10.0", 'b'), ("2.0.0", 'c'), ("1.9.1", 'd')] {
        repository.release(version, digit);
    }

    assert_eq!(commit("v1"), commit("v1.10.0"));
    assert_eq!(commit("v2"), commit("v2.0.0"));
    assert_ne!(commit("v1"), commit("v1.9.1"));
}

#[test]
fn an_image_without_a_digest_is_never_tagged() {
    let repository = Repository::new("1.2.3");

    for image in ["registry.test/quorum:1.2.3", "registry.test/quorum@"] {
        repository.assert_refuses(&["tag", "1.2.3", image], "by its digest");
    }

    assert_eq!(repository.origin(&["tag"]), "");
}

#[test]
fn each_archive_holds_its_own_executable_and_matches_its_checksum() {
    let repository = Repository::new("1.2.3");
    fs::create_dir(repository.path("dist")).unwrap();
    for arch in ["amd64", "arm64"] {
        let binary = repository.path(&format!("dist/quorum-{arch}"));
        fs::write(binary, format!("#!/bin/sh\necho {arch}\n")).unwrap();
    }

    succeed(&mut repository.script(&["pack", "1.2.3", "dist", "assets"]));

    let assets = repository.path("assets");
    let checked = succeed(isolated("sha256sum", &assets).args(["--check", "SHA256SUMS"]));
    for arch in ["amd64", "arm64"] {
        let archive = format!("quorum-1.2.3-linux-{arch}.tar.gz");
        assert!(checked.contains(&format!("{archive}: OK")));
        let listed = succeed(isolated("tar", &assets).args(["-xvzf", &archive]));
        assert_eq!(listed, "LICENSE\nquorum\n");
        assert_eq!(succeed(&mut isolated(assets.join("quorum"), &assets)).trim(), arch);
    }
}

/// Runs a script of `scripts/` with `fakes` ahead on its `PATH`, and returns how they were called.
fn with_fakes(script: &str, args: &[&str], fakes: &[(&str, &str)]) -> (Output, Vec<String>) {
    let scratch = TempDir::new().unwrap();
    let folder: &Path = scratch.path();
    for (name, body) in fakes {
        let fake = folder.join(name);
        fs::write(&fake, format!("#!/bin/sh\necho \"{name} $*\" >>calls\n{body}\n")).unwrap();
        fs::set_permissions(fake, fs::Permissions::from_mode(0o755)).unwrap();
    }
    let output = isolated(root().join("scripts").join(script), folder)
        .env("PATH", format!("{}:/usr/bin:/bin", folder.display()))
        .args(args)
        .output()
        .unwrap();
    let calls = fs::read_to_string(folder.join("calls")).unwrap();
    (output, calls.lines().map(String::from).collect())
}

fn count(calls: &[String], words: &str) -> usize {
    calls.iter().filter(|call| call.contains(words)).count()
}

#[test]
fn a_push_prints_only_the_digest_of_the_list_of_both_architectures() {
    let docker = r#"case $* in *inspect*) echo '"sha256:list"' ;; *) echo progress ;; esac"#;

    let (output, calls) = with_fakes("release", &["push", "action", "q:1"], &[("docker", docker)]);

    assert_eq!(output.stdout, b"sha256:list\n");
    assert_eq!(
        calls[..5],
        [
            "docker tag action:amd64 q:1-amd64",
            "docker push q:1-amd64",
            "docker tag action:arm64 q:1-arm64",
            "docker push q:1-arm64",
            "docker buildx imagetools create --tag q:1 q:1-amd64 q:1-arm64",
        ]
    );
}

#[test]
fn the_dependency_check_outlasts_a_short_outage() {
    let cargo = r#"case $* in *"fetch db") [ "$(grep -c sleep calls)" = 2 ] ;; esac"#;

    let (output, calls) = with_fakes("deny", &[], &[("cargo", cargo), ("sleep", "")]);

    assert!(output.status.success());
    assert_eq!((count(&calls, "fetch db"), count(&calls, " check")), (3, 1));
}

#[test]
fn the_dependency_check_fails_when_the_outage_lasts() {
    let (output, calls) = with_fakes("deny", &[], &[("cargo", "exit 1"), ("sleep", "")]);

    assert!(!output.status.success());
    assert_eq!((count(&calls, "fetch"), count(&calls, " check")), (4, 0));
}

#[test]
fn the_dependency_check_fails_at_once_on_a_finding() {
    let cargo = "case $* in *check*) exit 1 ;; esac";

    let (output, calls) = with_fakes("deny", &[], &[("cargo", cargo), ("sleep", "")]);

    assert!(!output.status.success());
    assert_eq!((count(&calls, " check"), count(&calls, "sleep")), (1, 0));
}
