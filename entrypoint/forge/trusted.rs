//! Where the config of a forge's review comes from: a place that the change's author cannot write
//! to. A change to that place is pointed out, and never used.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use quorum::diff::Diff;
use quorum::text::Untrusted;

use crate::config::{self, ConfigFile, LocalConfig, TrustedFiles};
use crate::{Env, RunError};

const PROBLEMS_SHOWN: usize = 10;

pub enum Source {
    None,
    Local(LocalConfig),
    Branch(BranchConfig),
}

/// A config, and the commit that every file it names is read from.
pub struct BranchConfig {
    files: Box<dyn TrustedFiles>,
    name: String,
    bytes: Vec<u8>,
    read: Mutex<Vec<String>>,
}

/// The files of the reviewed repository that steer its reviews.
#[derive(Default)]
pub struct Steering {
    /// Where the config stands, or would.
    config: Option<String>,
    paths: Vec<String>,
}

impl Source {
    /// The file that `QUORUM_CONFIG` names. The variable `checkout` holds the job's workspace.
    pub fn local(env: &Env, checkout: &str) -> Result<Option<Self>, RunError> {
        if let Some((named, workspace)) = env.get("QUORUM_CONFIG").zip(env.get(checkout))
            && lies_in(Path::new(named), Path::new(workspace))
        {
            return Err(RunError::refused(
                "QUORUM_CONFIG lies in the workspace, which the change may have filled; \
                 put the file outside it, or unset it to read the config from the base branch",
            ));
        }
        Ok(LocalConfig::named(None, env)?.map(Self::Local))
    }

    /// From the first of these commits that has it.
    pub async fn first_of(
        commits: Vec<impl TrustedFiles + 'static>,
        path: &str,
    ) -> Result<Option<Self>, RunError> {
        for files in commits {
            if let Some(bytes) = files.read(path).await? {
                let (files, name, read) = (Box::new(files), path.to_owned(), Mutex::default());
                return Ok(Some(Self::Branch(BranchConfig { files, name, bytes, read })));
            }
        }
        Ok(None)
    }

    pub fn file(&self) -> Option<ConfigFile<'_>> {
        match self {
            Self::None => None,
            Self::Local(config) => Some(config.file()),
            Self::Branch(config) => {
                Some(ConfigFile { name: &config.name, bytes: &config.bytes, files: config })
            }
        }
    }

    /// Once the config is loaded. `path` is where it was looked for in the reviewed repository.
    pub fn steering(&self, path: &str) -> Steering {
        let mut paths = match self {
            Self::None => Vec::new(),
            Self::Local(_) => return Steering::default(),
            Self::Branch(it) => it.read.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        };
        paths.push(path.to_owned());
        Steering { config: Some(path.to_owned()), paths }
    }
}

#[async_trait]
impl TrustedFiles for BranchConfig {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        self.files.read(path).await
    }
}

impl Steering {
    /// Notices of edits to these files, or to the one that defines the job. A new config is checked.
    pub fn edits(&self, diff: &Diff, job_file: &str) -> Vec<Untrusted> {
        let mut notices = Vec::new();
        for file in diff.files() {
            let paths =
                file.before().into_iter().chain(file.after()).map(|side| side.path.expose());
            let steers = |path: &&str| *path == job_file || self.paths.iter().any(|it| it == path);
            let Some(path) = paths.into_iter().find(steers) else { continue };
            notices.push(format!(
                "This change edits {path}, which steers quorum's reviews. Read that part yourself."
            ));
            let is_config = self.config.as_deref() == Some(file.path().expose());
            let text = file.new_text().filter(|_| is_config);
            let problems = text.map(|text| config::check(text.as_bytes())).unwrap_or_default();
            notices.extend(problems.iter().take(PROBLEMS_SHOWN).map(|problem| {
                let problem = problem.in_file(file.path().expose());
                format!("Once merged, this would stop every review: {problem}")
            }));
        }
        notices.into_iter().map(Untrusted::from).collect()
    }
}

/// Also if only a link on the way does, which the change could point anywhere.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    path.is_absolute() && path.ancestors().any(|step| real(step).starts_with(&folder))
}
