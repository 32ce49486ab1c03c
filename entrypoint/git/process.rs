//! How git is started. Only plumbing that reads objects is run, never a command that renders a
//! diff or looks at the working tree, so no driver, filter, hook or pager is started.

#![allow(clippy::disallowed_methods)]

use std::io;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::{Child, Command};

use crate::{Env, RunError};

const MAX_OUTPUT_BYTES: usize = 128 << 20;

/// The variables that locate git, the repository, the index that a hook is about, and `safe.directory`.
const PASSED_VARIABLES: [&str; 12] = [
    "PATH",
    "HOME",
    "XDG_CONFIG_HOME",
    "SUDO_UID",
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CEILING_DIRECTORIES",
    "GIT_DISCOVERY_ACROSS_FILESYSTEM",
];

const FIXED_VARIABLES: [(&str, &str); 6] = [
    // A replacement or a graft would show other objects than those that get pushed.
    ("GIT_NO_REPLACE_OBJECTS", "1"),
    ("GIT_GRAFT_FILE", "/dev/null/none"),
    // A partial clone fetches what it lacks, through programs that its config names.
    ("GIT_NO_LAZY_FETCH", "1"),
    ("GIT_ALLOW_PROTOCOL", "none"),
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("LC_ALL", "C"),
];

/// Git, in the working directory. It sees no key and no token.
#[derive(Clone)]
pub(super) struct Git {
    variables: Vec<(String, String)>,
}

impl Git {
    pub fn new(env: &Env) -> Self {
        let passed = env
            .iter()
            .filter(|(name, _)| PASSED_VARIABLES.contains(name) || name.starts_with("GIT_CONFIG_"));
        let variables =
            passed.chain(FIXED_VARIABLES).map(|(name, value)| (name.into(), value.into()));
        Self { variables: variables.collect() }
    }

    pub fn start(&self, args: &[&str], stdin: Stdio, stderr: Stdio) -> Result<Child, RunError> {
        Command::new("git")
            .args(["--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"])
            .args(args)
            .env_clear()
            .envs(self.variables.iter().cloned())
            .stdin(stdin)
            .stdout(Stdio::piped())
            .stderr(stderr)
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| {
                RunError::refused(format!("cannot start git: {error}; install it, or pass a diff"))
            })
    }

    /// What the command prints. `None` where it answers "no": exit 1, with no complaint.
    pub async fn ask(&self, args: &[&str]) -> Result<Option<Vec<u8>>, RunError> {
        let mut child = self.start(args, Stdio::null(), Stdio::piped())?;
        let failed = |why: &dyn std::fmt::Display| {
            RunError::failed(format!("git {} failed: {why}", args[0]))
        };
        let streams = tokio::try_join!(drain(child.stdout.take()), drain(child.stderr.take()));
        let (stdout, stderr) = streams.map_err(|error| failed(&error))?;
        let status = child.wait().await.map_err(|error| failed(&error))?;
        match status.code() {
            Some(0) => Ok(Some(stdout)),
            Some(1) if stderr.is_empty() => Ok(None),
            _ if stderr.is_empty() => Err(failed(&status)),
            _ => Err(failed(&String::from_utf8_lossy(&stderr).trim())),
        }
    }

    pub async fn run(&self, args: &[&str]) -> Result<Vec<u8>, RunError> {
        let silent = || RunError::failed(format!("git {} failed, and gave no reason", args[0]));
        self.ask(args).await?.ok_or_else(silent)
    }
}

async fn drain(stream: Option<impl AsyncRead + Unpin>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if let Some(stream) = stream {
        stream.take(MAX_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes).await?;
    }
    if bytes.len() > MAX_OUTPUT_BYTES {
        return Err(io::Error::other("it printed over 128 MiB"));
    }
    Ok(bytes)
}
