//! Runs an image under podman. The program is PID 1, as it is under the runner.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Stdio};

use rustix::process::Pid;
use serde_json::Value;
use tempfile::TempDir;

use crate::setup::{isolated, root};

pub fn podman(scratch: &Path) -> Command {
    let mut command = isolated("podman", scratch);
    // crun refuses hybrid cgroups.
    command.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").args(["--runtime", "runc"]);
    command
}

#[must_use]
pub struct Container {
    image: String,
    options: Vec<OsString>,
    args: Vec<String>,
    scratch: TempDir,
}

impl Container {
    /// On the host's network, to reach fakes on loopback. Only mounts can be written.
    pub fn new(image: &str, args: &[&str]) -> Self {
        Self {
            image: image.to_owned(),
            options: Vec::new(),
            args: args.iter().map(|arg| arg.to_string()).collect(),
            scratch: TempDir::new().unwrap(),
        }
    }

    /// The step that `action.yml` describes, with `github` mounted at `/github`.
    pub fn action(image: &str, github: &Path, mut variables: BTreeMap<String, String>) -> Self {
        let action = std::fs::read_to_string(root().join("action.yml")).unwrap();
        let action: Value = serde_saphyr::from_str(&action).unwrap();
        // The runner passes every input, as an empty string where it has no value or default.
        for (name, input) in action["inputs"].as_object().unwrap() {
            let default = input["default"].as_str().unwrap_or_default();
            variables.entry(format!("INPUT_{}", name.to_uppercase())).or_insert(default.into());
        }
        let args = action["runs"]["args"].as_array().unwrap();
        let args: Vec<_> = args.iter().map(|arg| arg.as_str().unwrap()).collect();

        let mut container = Self::new(image, &args).mount(github, "/github");
        container.options.push("--workdir=/github/workspace".into());
        variables.iter().fold(container, |container, (name, value)| container.env(name, value))
    }

    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.options.push(format!("--env={name}={value}").into());
        self
    }

    pub fn mount(mut self, from: &Path, to: &str) -> Self {
        self.options.push(format!("--volume={}:{to}", from.display()).into());
        self
    }

    pub fn command(&self) -> Command {
        let mut command = podman(self.scratch.path());
        command
            .args(["run", "--rm", "--pull=never", "--network=host", "--cap-drop=all"])
            .args(["--read-only", "--read-only-tmpfs=false", "--timeout=300"])
            // podman's defaults can be above the hard limits.
            .args(["--ulimit=nofile=4096:4096", "--ulimit=nproc=4096:4096"])
            .arg("--pidfile")
            .arg(self.scratch.path().join("pid"))
            .args(&self.options)
            .arg(&self.image)
            .args(&self.args);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The id that the running program has on the host.
    pub fn pid(&self) -> Pid {
        let pid = std::fs::read_to_string(self.scratch.path().join("pid")).unwrap();
        Pid::from_raw(pid.trim().parse().unwrap()).unwrap()
    }
}
