//! A real git repository in a temporary folder, cut off from the machine's git config.

use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use tempfile::TempDir;

/// Clones share the folder, which goes with the last of them.
#[derive(Clone)]
pub struct Repo(Arc<TempDir>);

impl Repo {
    /// On the branch `main`, with no commit yet.
    pub fn new() -> Self {
        let repo = Self(Arc::new(TempDir::new().expect("a temporary folder")));
        repo.git(&["init", "--quiet", "--template=", "--initial-branch=main"]);
        repo
    }

    /// With these files in the first commit of `main`.
    pub fn holding(files: &[(&str, &str)]) -> Self {
        let repo = Self::new();
        for (path, content) in files {
            repo.write(path, content);
        }
        repo.commit("Start");
        repo
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::write(self.place(path), content).expect("the file is written");
        self
    }

    pub fn remove(&self, path: &str) -> &Self {
        fs::remove_file(self.place(path)).expect("the file is removed");
        self
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::rename(self.place(from), self.place(to)).expect("the file is renamed");
        self
    }

    pub fn symlink(&self, path: &str, target: &str) -> &Self {
        std::os::unix::fs::symlink(target, self.place(path)).expect("the link is made");
        self
    }

    pub fn make_executable(&self, path: &str) -> &Self {
        let mode = fs::Permissions::from_mode(0o755);
        fs::set_permissions(self.place(path), mode).expect("the mode is set");
        self
    }

    /// Commits every change, or none, and returns the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.git(&["add", "--all", "--force"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message", message]);
        self.rev("HEAD")
    }

    /// Starts a branch at the current commit, and switches to it.
    pub fn branch(&self, name: &str) -> &Self {
        self.git(&["switch", "--quiet", "--create", name]);
        self
    }

    pub fn switch(&self, name: &str) -> &Self {
        self.git(&["switch", "--quiet", name]);
        self
    }

    pub fn rev(&self, name: &str) -> String {
        self.git(&["rev-parse", "--verify", name]).trim().to_owned()
    }

    /// What git prints. Panics where git fails.
    pub fn git(&self, args: &[&str]) -> String {
        let stdout = self.try_git(args, b"").unwrap_or_else(|why| panic!("git {args:?}: {why}"));
        String::from_utf8_lossy(&stdout).into_owned()
    }

    /// Git's standard output for this input, or its complaint.
    pub fn try_git(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
        let mut git = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["-c", "gc.auto=0", "-c", "maintenance.auto=false", "-c", "core.fsync=none"])
            .args(args)
            .current_dir(self.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap_or_default())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("git is installed");
        let mut stdin = git.stdin.take().expect("stdin is piped");
        // Git may fill its output pipe before it has read all of the input.
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            git.wait_with_output().expect("git ends")
        });
        match output.status.success() {
            true => Ok(output.stdout),
            false => Err(String::from_utf8_lossy(&output.stderr).into_owned()),
        }
    }

    fn place(&self, path: &str) -> PathBuf {
        let place = self.path().join(path);
        fs::create_dir_all(place.parent().expect("a path inside the repository"))
            .expect("the folder is made");
        place
    }
}
