//! One process and its folder. However the call ends, even by being dropped, the process's whole
//! group is killed and then the folder is removed.
#![allow(clippy::disallowed_methods)]

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;
use std::{fs, io};

use quorum::model::{Failure, FailureKind};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::TempDir;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt};
use tokio::process::Command;

const MAX_STDOUT_BYTES: u64 = 8 << 20;
const MAX_STDERR_BYTES: u64 = 64 << 10;

/// How long a pipe is read after the process has ended. A child that left the group may hold it open.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

pub struct ScratchDir(TempDir);

pub struct ProcessOutput {
    pub succeeded: bool,
    pub stdout: String,
    pub stderr: String,
}

struct ProcessGroup(Option<Pid>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        if let Some(leader) = self.0 {
            // It fails only when the group has already exited.
            let _ = kill_process_group(leader, Signal::KILL);
        }
    }
}

impl ScratchDir {
    pub fn new() -> Result<Self, Failure> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("quorum-").permissions(fs::Permissions::from_mode(0o700));
        builder.tempdir().map(Self).map_err(spawn_failure)
    }

    /// Writes a file outside the working directory, which stays empty.
    pub fn write(&self, name: &str, text: &str) -> Result<PathBuf, Failure> {
        let path = self.0.path().join(name);
        fs::write(&path, text).map(|()| path).map_err(spawn_failure)
    }

    pub async fn run(
        &self,
        program: &Path,
        arguments: &[String],
        variables: &[(String, String)],
        input: &str,
    ) -> Result<ProcessOutput, Failure> {
        let [work, temporary] = ["work", "tmp"].map(|name| self.0.path().join(name));
        fs::create_dir(&work).and(fs::create_dir(&temporary)).map_err(spawn_failure)?;
        let mut child = Command::new(program)
            .args(arguments)
            .env_clear()
            .envs(variables.iter().map(|(name, value)| (name, value)))
            .envs([("TMPDIR", &temporary), ("CLAUDE_CODE_TMPDIR", &temporary)])
            .current_dir(&work)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0)
            .spawn()
            .map_err(spawn_failure)?;
        let group = ProcessGroup(child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)));
        let (stdin, out, err) = (child.stdin.take(), child.stdout.take(), child.stderr.take());

        let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
        let feed = async {
            // A process that stops reading says why when it ends.
            let _ = stdin?.write_all(input.as_bytes()).await;
            Some(())
        };
        let reply = async {
            read_capped(out?, MAX_STDOUT_BYTES, &mut stdout).await;
            Some(())
        };
        let errors = async {
            let mut err = err?;
            read_capped(&mut err, MAX_STDERR_BYTES, &mut stderr).await;
            tokio::io::copy(&mut err, &mut tokio::io::sink()).await.ok()
        };
        let mut pipes = Box::pin(async { tokio::join!(feed, reply, errors) });
        let status = tokio::select! {
            _ = &mut pipes => child.wait().await,
            status = child.wait() => {
                drop(group);
                let _ = tokio::time::timeout(DRAIN_TIMEOUT, &mut pipes).await;
                status
            }
        };
        drop(pipes);
        if stdout.len() as u64 >= MAX_STDOUT_BYTES {
            return Err(Failure::new(FailureKind::Rejected, "claude wrote more than 8 MiB"));
        }
        Ok(ProcessOutput {
            succeeded: status.map_err(spawn_failure)?.success(),
            stdout: String::from_utf8_lossy(&stdout).into_owned(),
            stderr: String::from_utf8_lossy(&stderr).into_owned(),
        })
    }
}

async fn read_capped(pipe: impl AsyncRead + Unpin, cap: u64, bytes: &mut Vec<u8>) {
    // What could not be read shows as a result that does not parse.
    let _ = pipe.take(cap).read_to_end(bytes).await;
}

fn spawn_failure(error: io::Error) -> Failure {
    Failure::new(FailureKind::Misconfigured, format!("claude cannot be run: {error}"))
}
