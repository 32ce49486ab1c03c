//! What `tests/live/run` has set up, and says in these variables.
//!
//! | Variable | Holds |
//! |---|---|
//! | `LIVE_TOOLS` | A folder with actionlint, check-jsonschema, claude, ollama, pre-commit, shellcheck and zizmor |
//! | `LIVE_OLLAMA` | The base URL of an Ollama that serves the model `smol`, trained for 8,192 tokens |
//! | `LIVE_NODE_MODULES` | `@octokit/graphql-schema`, `@octokit/openapi`, `@octokit/webhooks-examples` and `ajv` |
//! | `LIVE_SARIF_SCHEMA` | The JSON Schema of SARIF 2.1.0 |
//! | `LIVE_IMAGE`, `LIVE_GITLAB_IMAGE` | The images' ids. Optional: unset under `--no-image` |
//! | `LIVE_SHARED`, `LIVE_CORPUS` | Test data from `../shared`, and the corpus built from it. Optional |
//!
//! A test that needs an optional one is `#[ignore]`d, and the script runs it where that is set.

use std::path::Path;
use std::process::{Command, Output};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The value of one of these variables.
pub fn required(name: &str) -> String {
    std::env::var(name)
        .unwrap_or_else(|_| panic!("{name} is unset; start these tests with tests/live/run"))
}

/// A program of `LIVE_TOOLS`, run as [`isolated`] runs it.
pub fn tool(name: &str, scratch: &Path) -> Command {
    isolated(Path::new(&required("LIVE_TOOLS")).join(name), scratch)
}

/// A program with a cleared environment, and `scratch` as its home and working directory.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>, scratch: &Path) -> Command {
    let mut command = Command::new(program);
    command
        .env_clear()
        .env("PATH", format!("{}:/usr/bin:/bin", required("LIVE_TOOLS")))
        .env("HOME", scratch)
        .current_dir(scratch);
    command
}

/// Runs git in `folder`, away from the user's settings, and returns what it prints.
#[track_caller]
pub fn git(folder: &Path, args: &[&str]) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    succeed(isolated("git", folder).args(identity).args(args))
}

/// Runs a command that must succeed, and returns its standard output.
#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}\n{}", printed(&output));
    String::from_utf8(output.stdout).unwrap()
}

/// Both streams of a finished command.
pub fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[output.stdout.as_slice(), &output.stderr].concat()).into_owned()
}
