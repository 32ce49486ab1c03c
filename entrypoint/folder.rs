//! `--tree`: the files after the change, in a folder. The author may have put symlinks and pipes
//! there, so nothing is reached through a link and only regular files are read.

#![allow(clippy::disallowed_methods)]

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use quorum::Change;
use quorum::diff::{Tree, TreeError};
use quorum::text::Globs;
use rustix::fs::{Mode, OFlags, open, openat};

use crate::RunError;

const MAX_LISTED: usize = 200_000;

/// Gives a parsed change whole files and context from the folder at `path`.
pub async fn complete(change: &mut Change, path: &Path, exclude: &Globs) -> Result<(), RunError> {
    let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let root = open(path, flags, Mode::empty()).map_err(|error| {
        RunError::refused(format!("cannot open the --tree folder {}: {error}", path.display()))
    })?;
    change.set_tree(Arc::new(Folder { root, path: path.to_owned() }), exclude).await;
    Ok(())
}

struct Folder {
    root: OwnedFd,
    path: PathBuf,
}

impl Folder {
    fn file(&self, path: &str, max_bytes: usize) -> Option<Vec<u8>> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
        let mut place = None;
        for part in path.split('/') {
            if matches!(part, "" | "..") {
                return None;
            }
            let parent = place.as_ref().unwrap_or(&self.root);
            place = Some(openat(parent, part, flags, Mode::empty()).ok()?);
        }
        let file = File::from(place?);
        let size = file.metadata().ok().filter(|about| about.is_file())?.len();
        if size > max_bytes as u64 {
            return None;
        }
        let mut bytes = Vec::with_capacity(size as usize);
        file.take(size).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    /// Lists breadth first, so that the limit leaves out deep files, which are mostly dependencies.
    fn list(&self) -> io::Result<Vec<String>> {
        let mut paths = Vec::new();
        let mut folders = VecDeque::from([String::new()]);
        let mut seen = 0;
        while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_LISTED) {
            let entries = match std::fs::read_dir(self.path.join(&folder)) {
                Ok(entries) => entries,
                Err(error) if folder.is_empty() => return Err(error),
                Err(_) => continue,
            };
            for entry in entries.flatten().take(MAX_LISTED - seen) {
                seen += 1;
                match (entry.file_name().to_str(), entry.file_type()) {
                    (Some(".git"), _) => {}
                    (Some(name), Ok(is)) if is.is_dir() => {
                        folders.push_back(format!("{folder}{name}/"));
                    }
                    (Some(name), Ok(is)) if is.is_file() => paths.push(format!("{folder}{name}")),
                    _ => {}
                }
            }
        }
        paths.sort_unstable();
        Ok(paths)
    }
}

#[async_trait]
impl Tree for Folder {
    async fn paths(&self) -> Result<Vec<String>, TreeError> {
        self.list().map_err(|error| TreeError::new(format!("cannot list --tree: {error}")))
    }

    async fn read(
        &self,
        paths: &[String],
        max_bytes: usize,
    ) -> Result<Vec<Option<Vec<u8>>>, TreeError> {
        Ok(paths.iter().map(|path| self.file(path, max_bytes)).collect())
    }
}
