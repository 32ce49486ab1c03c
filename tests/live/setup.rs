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

use std::io::Write;
use std::path::Path;
use std::process::{Command, Output};

/// The root of the repository.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// A variable that is always set.
pub fn required(name: &str) -> String {
    std::env::var(name)
        .unwrap_or_else(|_| panic!("{name} is unset; start these tests with tests/live/run"))
}

/// An optional variable. Where it is unset, says that the calling test is skipped.
pub fn or_skip(name: &str) -> Option<String> {
    let value = std::env::var(name).ok();
    if value.is_none() {
        let thread = std::thread::current();
        let test = thread.name().unwrap_or("a test");
        // The harness would swallow `eprintln!` in a test that passes.
        std::io::stderr()
            .write_all(format!("skipped {test}: {name} is unset\n").as_bytes())
            .unwrap();
    }
    value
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
