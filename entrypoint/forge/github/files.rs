//! Trusted config: files at the tip of a branch that the author of a change cannot write to.

use async_trait::async_trait;
use base64::Engine;
use serde_json::Value;

use super::client::GitHubClient;
use super::names::segment;
use super::pull::Branch;
use crate::RunError;
use crate::config::TrustedFiles;

pub struct GitHubBranchFiles {
    client: GitHubClient,
    branch: Branch,
}

impl GitHubBranchFiles {
    pub fn of_each(client: &GitHubClient, mut branches: Vec<Branch>) -> Vec<Self> {
        branches.dedup_by(|one, other| one.tip() == other.tip());
        branches.into_iter().map(|branch| Self { client: client.clone(), branch }).collect()
    }
}

#[async_trait]
impl TrustedFiles for GitHubBranchFiles {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError> {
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
