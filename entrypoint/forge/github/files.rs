//! Trusted config: files at the tip of a branch that the author of a change cannot write to.

use std::sync::{Mutex, PoisonError};

use async_trait::async_trait;
use base64::Engine;
use serde_json::Value;

use super::client::Client;
use super::names::segment;
use super::pull::Branch;
use crate::RunError;
use crate::config::{ConfigFile, TrustedFiles};

/// A config, and the commit that every file it names is read from.
pub struct BranchConfig {
    files: BranchFiles,
    name: String,
    bytes: Vec<u8>,
}

struct BranchFiles {
    client: Client,
    branch: Branch,
    read: Mutex<Vec<String>>,
}

impl BranchConfig {
    /// From the first of these branches that has it.
    pub async fn find(
        client: &Client,
        branches: &[Branch],
        path: &str,
    ) -> Result<Option<Self>, RunError> {
        let mut branches = branches.to_vec();
        branches.dedup_by(|one, other| one.tip() == other.tip());
        for branch in branches {
            let files = BranchFiles { client: client.clone(), branch, read: Mutex::default() };
            if let Some(bytes) = files.read(path).await? {
                return Ok(Some(Self { files, name: path.to_owned(), bytes }));
            }
        }
        Ok(None)
    }

    pub fn file(&self) -> ConfigFile<'_> {
        ConfigFile { name: &self.name, bytes: &self.bytes, files: &self.files }
    }

    /// The paths that were read so far, the config's own among them.
    pub fn paths(&self) -> Vec<String> {
        self.files.read.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

#[async_trait]
impl TrustedFiles for BranchFiles {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner).push(path.to_owned());
        let encoded: Vec<_> = path.split('/').map(segment).collect();
        let route = format!("contents/{}?ref={}", encoded.join("/"), self.branch.tip());
        let place = format!("{path} on {} of {}", self.branch.name, self.client.repository());
        let file: Value = match self.client.get(&route).await {
            Ok(file) => file,
            Err(error) if error.is_not_found() => return Ok(None),
            Err(error) => return Err(error.stop(&format!("read {place}"), "contents: read")),
        };
        if file["type"] != "file" {
            return Err(RunError::refused(format!(
                "{place} is a folder, a submodule or a link to no file; put the file itself there"
            )));
        }
        // Past that size, GitHub sends the file without its content.
        let Some(content) = file["content"].as_str().filter(|_| file["encoding"] == "base64")
        else {
            return Err(RunError::refused(format!("{place} is over the limit of 1 MiB; split it")));
        };
        let bytes = base64::prelude::BASE64_STANDARD.decode(content.replace('\n', ""));
        bytes.map(Some).map_err(|error| RunError::failed(format!("cannot read {place}: {error}")))
    }
}
