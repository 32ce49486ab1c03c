//! Runs the real binary as a user would, in a scratch folder and with a cleared environment.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

/// `quorum().arg("--rules-only").stdin(diff_adding("a.py", &["x = 1"])).run().exits(0)`
pub fn quorum() -> Quorum {
    let scratch = Arc::new(TempDir::new().unwrap());
    let folder = scratch.path().canonicalize().unwrap();
    Quorum { scratch, folder, args: Vec::new(), env: Vec::new(), stdin: Vec::new() }
}

/// A git diff that creates `path` with these lines.
pub fn diff_adding(path: &str, lines: &[impl AsRef<str>]) -> String {
    let added: String = lines.iter().map(|line| format!("+{}\n", line.as_ref())).collect();
    format!(
        "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n\
         @@ -0,0 +1,{} @@\n{added}",
        lines.len()
    )
}

/// The path of a file of this repository.
pub fn repository_file(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Clones share the scratch folder.
#[derive(Clone)]
#[must_use]
pub struct Quorum {
    scratch: Arc<TempDir>,
    folder: PathBuf,
    args: Vec<OsString>,
    env: Vec<(OsString, OsString)>,
    stdin: Vec<u8>,
}

impl Quorum {
    pub fn arg(self, arg: impl AsRef<OsStr>) -> Self {
        self.args([arg])
    }

    pub fn args(mut self, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        self.args.extend(args.into_iter().map(|arg| arg.as_ref().to_owned()));
        self
    }

    pub fn env(self, name: impl AsRef<OsStr>, value: impl AsRef<OsStr>) -> Self {
        self.envs([(name, value)])
    }

    pub fn envs(
        mut self,
        pairs: impl IntoIterator<Item = (impl AsRef<OsStr>, impl AsRef<OsStr>)>,
    ) -> Self {
        let pairs = pairs.into_iter();
        self.env.extend(pairs.map(|(name, value)| (name.as_ref().into(), value.as_ref().into())));
        self
    }

    /// Passes `PATH` on, for a run that starts git.
    pub fn with_path(self) -> Self {
        self.env("PATH", std::env::var_os("PATH").unwrap())
    }

    pub fn stdin(mut self, bytes: impl AsRef<[u8]>) -> Self {
        self.stdin = bytes.as_ref().to_vec();
        self
    }

    /// Writes a file into the working directory.
    pub fn file(self, name: &str, bytes: impl AsRef<[u8]>) -> Self {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
        self
    }

    /// Writes `quorum.yml`, and names it with `--config`.
    pub fn config(self, yaml: impl AsRef<[u8]>) -> Self {
        self.file("quorum.yml", yaml).args(["--config", "quorum.yml"])
    }

    /// Works in this folder instead of the scratch folder.
    pub fn in_folder(mut self, folder: impl AsRef<Path>) -> Self {
        self.folder = folder.as_ref().to_owned();
        self
    }

    /// The absolute path of a name in the working directory.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    /// The command with its three streams piped, for a test that drives the process itself.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_quorum"));
        command.args(&self.args).env_clear().envs(self.env.clone()).current_dir(&self.folder);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// Blocks until the process ends, so a fake must be served from another thread.
    pub fn run(&self) -> Ran {
        let mut child = self.command().spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            // A run that is refused never reads its input.
            scope.spawn(move || drop(stdin.write_all(&self.stdin)));
            child.wait_with_output().unwrap()
        });
        Ran {
            code: output.status.code().expect("a signal killed quorum"),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            folder: self.folder.clone(),
            _scratch: self.scratch.clone(),
        }
    }

    /// Like [`Quorum::run`], but leaves the test's runtime free to serve a fake.
    pub async fn run_async(&self) -> Ran {
        let quorum = self.clone();
        tokio::task::spawn_blocking(move || quorum.run()).await.unwrap()
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
    folder: PathBuf,
    _scratch: Arc<TempDir>,
}

impl Ran {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stderr:\n{}\nstdout:\n{:.4000}", self.stderr, self.stdout);
        self
    }

    /// Asserts that stderr holds these words.
    #[track_caller]
    pub fn logs(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "no {words:?} in stderr:\n{}", self.stderr);
        self
    }

    /// Asserts that stdout holds these words.
    #[track_caller]
    pub fn prints(self, words: &str) -> Self {
        assert!(self.stdout.contains(words), "no {words:?} in stdout:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        match serde_json::from_str(&self.stdout) {
            Ok(json) => json,
            Err(error) => panic!("{error}\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr),
        }
    }

    /// A file that the run left in its working directory.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.join(name)).unwrap()
    }
}
