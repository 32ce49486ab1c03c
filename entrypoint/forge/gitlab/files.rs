//! Trusted config: files at the tip of a branch that the author of a change cannot write to.

use async_trait::async_trait;
use futures_util::future::try_join_all;
use serde::Deserialize;

use super::TO_READ;
use super::client::Client;
use super::merge_request::Target;
use crate::RunError;
use crate::config::{MAX_FILE_BYTES, TrustedFiles};
use crate::forge::names::{ObjectId, segment};

pub struct GitLabBranchFiles {
    client: Client,
    branch: BranchHead,
}

#[derive(Deserialize)]
struct BranchHead {
    name: String,
    commit: Commit,
}

#[derive(Deserialize)]
struct Commit {
    id: ObjectId,
}

impl GitLabBranchFiles {
    /// The target branch, then the default branch. Each is asked for as a branch, since a tag can
    /// have the same name.
    pub async fn of_each(client: &Client, target: &Target) -> Result<Vec<Self>, RunError> {
        let mut names = vec![&target.merge_request.target_branch];
        names.extend(&target.project.default_branch);
        names.dedup();
        let read = async |name: &String| {
            let route = format!("{}/repository/branches/{}", client.project, segment(name));
            let branch = client.get(&route).await;
            let branch = branch.map_err(|error| error.stop(&format!("read {name}"), TO_READ))?;
            Ok(Self { client: client.clone(), branch })
        };
        try_join_all(names.into_iter().map(read)).await
    }
}

#[async_trait]
impl TrustedFiles for GitLabBranchFiles {
    async fn read(&self, path: &str) -> Result<Option<Vec<u8>>, RunError> {
        let place = format!("{path} on {}", self.branch.name);
        let doing = format!("read {place}");
        let entry = self.client.entry(&self.branch.commit.id, path).await;
        let Some(entry) = entry.map_err(|error| error.stop(&doing, TO_READ))? else {
            return Ok(None);
        };
        // GitLab would serve a link's target as the file's text.
        if !entry.mode().is_some_and(|mode| mode.is_file()) {
            return Err(RunError::refused(format!(
                "{place} is a folder, a submodule or a link; put the file itself there"
            )));
        }
        // One byte more is enough for the config to refuse it.
        let bytes = self.client.blob(entry.id.as_str(), MAX_FILE_BYTES + 1).await;
        bytes.map(Some).map_err(|error| error.stop(&doing, TO_READ))
    }
}
