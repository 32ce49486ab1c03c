//! Reads a config and the files that it names from one trusted folder or commit, and never outside it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use futures_util::future::try_join_all;

use crate::{Env, RunError, input};

/// The most that a config, or a file that it names, may hold.
pub const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_FILES: usize = 64;

/// The text of each file by the name that the config gives it, or why there is none. A config that
/// is only checked lacks the entries that are not known.
pub type Texts = BTreeMap<String, Result<String, String>>;

/// A folder that the user named, or a commit that the author of the change cannot write to.
#[async_trait]
pub trait TrustedFiles: Send + Sync {
    /// The file at a path from the root of this place, which holds no `..`. `None` if it is missing.
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError>;
}

#[derive(Clone, Copy)]
pub struct ConfigFile<'a> {
    /// Its path within `files`, such as `.github/quorum.yml`.
    pub name: &'a str,
    pub bytes: &'a [u8],
    pub files: &'a dyn TrustedFiles,
}

impl ConfigFile<'_> {
    /// Reads each file once, and all in one round trip.
    pub(super) async fn read_all(
        &self,
        names: impl Iterator<Item = &str>,
    ) -> Result<Texts, RunError> {
        let names: BTreeSet<_> = names.collect();
        if names.len() > MAX_FILES {
            let config = self.name;
            return Err(RunError::refused(format!(
                "{config} names over {MAX_FILES} files; join some of them"
            )));
        }
        let texts = try_join_all(names.iter().map(|name| self.read_beside(name))).await?;
        Ok(names.into_iter().map(String::from).zip(texts).collect())
    }

    /// The text of a file that the config names. The inner error is the config's fault.
    pub async fn read_beside(&self, named: &str) -> Result<Result<String, String>, RunError> {
        let path = match beside(self.name, named) {
            Ok(path) => path,
            Err(problem) => return Ok(Err(problem)),
        };
        Ok(match self.files.read(&path).await? {
            None => Err(missing(&path)),
            Some(bytes) if bytes.len() > MAX_FILE_BYTES => Err(too_large(&path)),
            Some(bytes) => input::exact_text(&bytes).map_err(|why| format!("in {path}, {why}")),
        })
    }
}

/// What is known of a file as it would be after a merge.
pub enum FileAfterMerge<'a> {
    Text(&'a str),
    Missing,
    Unknown,
}

pub(super) fn texts_after_merge<'a, 'n>(
    config: &str,
    names: impl Iterator<Item = &'n str>,
    look_up: impl Fn(&str) -> FileAfterMerge<'a>,
) -> Texts {
    let text = |named| match beside(config, named) {
        Err(problem) => Some(Err(problem)),
        Ok(path) => match look_up(&path) {
            FileAfterMerge::Text(text) if text.len() > MAX_FILE_BYTES => {
                Some(Err(too_large(&path)))
            }
            FileAfterMerge::Text(text) => Some(Ok(text.trim_start_matches('\u{FEFF}').to_owned())),
            FileAfterMerge::Missing => Some(Err(missing(&path))),
            FileAfterMerge::Unknown => None,
        },
    };
    names.take(MAX_FILES).filter_map(|named| Some((named.to_owned(), text(named)?))).collect()
}

fn missing(path: &str) -> String {
    format!(
        "there is no file {path}; a name counts from the config's folder, or with a leading slash from the root of the place that the config comes from, and nothing outside that place is read"
    )
}

fn too_large(path: &str) -> String {
    format!("{path} is over 1 MiB")
}

fn beside(config: &str, named: &str) -> Result<String, String> {
    let outside = || format!("{named} lies outside the place that the config comes from");
    let named = named.trim();
    let from = if named.starts_with('/') { "" } else { config };
    let mut path: Vec<_> = from.split('/').filter(|step| !matches!(*step, "" | ".")).collect();
    path.pop();
    for step in named.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." => drop(path.pop().ok_or_else(outside)?),
            step => path.push(step),
        }
    }
    Ok(path.join("/"))
}

/// A config on this machine. It may name files in its own folder. If it was given by a relative path
/// below the working directory, it may name any file there, as it may in a repository on a forge.
pub struct LocalConfig {
    folder: PathBuf,
    name: String,
    bytes: Vec<u8>,
}

impl LocalConfig {
    /// The config that `--config` names, or else `QUORUM_CONFIG`.
    pub fn named(flag: Option<&Path>, env: &Env) -> Result<Option<Self>, RunError> {
        match (flag, env.get("QUORUM_CONFIG").map(Path::new)) {
            (None, Some(path)) if path.is_relative() => Err(RunError::refused(
                "QUORUM_CONFIG must be an absolute path, so that it cannot name a file of whichever \
                 checkout is the working directory",
            )),
            (flag, variable) => flag.or(variable).map(Self::open).transpose(),
        }
    }

    pub fn open(path: &Path) -> Result<Self, RunError> {
        let bytes = input::read_file(path, "the config", MAX_FILE_BYTES)?;
        let name = Path::new(path.file_name().unwrap_or_default());
        let folder = Path::new(".").join(path).with_file_name("");
        let folder = folder.canonicalize().map_err(|error| {
            RunError::refused(format!("cannot find the folder of {}: {error}", path.display()))
        })?;
        let here = Path::new(".").canonicalize().ok().filter(|_| path.is_relative());
        let below = here.and_then(|here| Some((folder.strip_prefix(&here).ok()?.join(name), here)));
        let (name, folder) = below.unwrap_or((name.into(), folder));
        Ok(Self { folder, name: name.to_string_lossy().into_owned(), bytes })
    }

    pub fn file(&self) -> ConfigFile<'_> {
        ConfigFile { name: &self.name, bytes: &self.bytes, files: self }
    }
}

#[async_trait]
impl TrustedFiles for LocalConfig {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError> {
        match self.folder.join(path).canonicalize() {
            Ok(real) if !real.starts_with(&self.folder) => Err(RunError::refused(format!(
                "{path} is a link that leaves the config's folder; put the file itself there"
            ))),
            Ok(real) if real.is_file() => {
                input::read_file(&real, "the file", MAX_FILE_BYTES).map(Some)
            }
            _ => Ok(None),
        }
    }
}
