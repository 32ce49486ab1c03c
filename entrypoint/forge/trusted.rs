//! Where the config of a forge's review comes from: a place that the change's author cannot write
//! to. A change to that place is pointed out, and never used.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use quorum::Change;
use quorum::diff::Version;
use quorum::text::Untrusted;

use crate::config::{self, ConfigFile, FileAfterMerge, LocalConfig, Problem, TrustedFiles};
use crate::{Env, RunError};

const PROBLEMS_SHOWN: usize = 10;

pub enum ConfigSource {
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

/// The config and the files that it names, as paths in the reviewed repository.
#[derive(Default)]
pub struct Steering {
    /// The config's path, whether or not it exists.
    config: Option<String>,
    bytes: Vec<u8>,
    paths: Vec<String>,
}

impl ConfigSource {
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

    /// Reads the config from the first of these commits that has it.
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

    /// The files that loading the config has read. `path` is where the config was looked for.
    pub fn steering(&self, path: &str) -> Steering {
        let mut paths = match self {
            Self::None => Vec::new(),
            Self::Local(_) => return Steering::default(),
            Self::Branch(it) => it.read.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        };
        paths.push(path.to_owned());
        let bytes = self.file().map(|file| file.bytes.to_vec()).unwrap_or_default();
        Steering { config: Some(path.to_owned()), bytes, paths }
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
    /// Notices of edits to these files, or to those that define the job. What the config would be
    /// after the merge is checked.
    pub async fn edits(&self, change: &Change, job_files: &[&str]) -> Vec<Untrusted> {
        let sides = change
            .diff
            .files()
            .iter()
            .flat_map(|file| file.before().into_iter().chain(file.after()));
        let touched: BTreeSet<_> = sides.map(|side| side.path.expose()).collect();
        let own = self.paths.iter().map(String::as_str);
        let steering: BTreeSet<_> = own.clone().chain(job_files.iter().copied()).collect();
        let edit = |path| {
            format!(
                "This change edits {path}, which steers quorum's reviews. Read that part yourself."
            )
        };
        let mut notices: Vec<_> = steering.intersection(&touched).map(edit).collect();
        if let Some(config) = &self.config {
            let misnamed = config.replace(".yml", ".yaml");
            if misnamed != *config && touched.contains(misnamed.as_str()) {
                notices.push(format!("Quorum reads {config}, and ignores {misnamed}."));
            }
            if own.clone().any(|path| touched.contains(path)) {
                let problems = self.problems(config, change).await;
                notices.extend(problems.iter().take(PROBLEMS_SHOWN).map(|problem| {
                    format!(
                        "Once merged, this would stop every review: {}",
                        problem.in_file(config)
                    )
                }));
            }
        }
        notices.into_iter().map(Untrusted::from).collect()
    }

    async fn problems(&self, config: &str, change: &Change) -> Vec<Problem> {
        let files = change.diff.files();
        let changed = |path: &str| {
            let is_at =
                |side: Option<&Version>| side.is_some_and(|side| side.path.expose() == path);
            match files.iter().find(|file| is_at(file.after())) {
                Some(file) => {
                    Some(file.new_text().map_or(FileAfterMerge::Unknown, FileAfterMerge::Text))
                }
                None => {
                    files.iter().any(|file| is_at(file.before())).then_some(FileAfterMerge::Missing)
                }
            }
        };
        let bytes = match changed(config) {
            Some(FileAfterMerge::Text(text)) => text.as_bytes(),
            Some(_) => return Vec::new(),
            None => &self.bytes,
        };
        let at_head = match &change.tree {
            Some(tree) => tree.paths().await.ok(),
            None => None,
        };
        config::check(config, bytes, |path| {
            let lacks = |paths: &Vec<String>| !paths.iter().any(|it| it == path);
            let is_missing = lacks(&self.paths) && at_head.as_ref().is_some_and(lacks);
            changed(path).unwrap_or(if is_missing {
                FileAfterMerge::Missing
            } else {
                FileAfterMerge::Unknown
            })
        })
    }
}

/// Whether the path or any link on the way is inside `folder`, where the change could redirect it.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let folder = real(folder);
    path.is_absolute() && path.ancestors().any(|step| real(step).starts_with(&folder))
}
