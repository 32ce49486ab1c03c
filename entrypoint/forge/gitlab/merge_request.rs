//! Resolves a merge request to one diff version, once. Everything later is read by its commits.

use std::time::Duration;

use serde::Deserialize;

use super::TO_READ;
use super::client::Client;
use super::people::User;
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::names::ObjectId;

/// GitLab makes a version in the background, so a pipeline can start before there is one.
const WAITS_MS: [u64; 4] = [250, 1000, 4000, 10_000];
/// GitLab keeps at most 1,000 versions of a merge request.
const VERSION_PAGES: usize = 10;

/// A merge request, pinned to one diff version.
pub struct Target {
    pub(super) route: String,
    pub(super) merge_request: MergeRequest,
    pub(super) version: DiffVersion,
    pub(super) project: Project,
    /// Whom the token acts as.
    pub(super) viewer: User,
}

#[derive(Deserialize)]
pub(super) struct MergeRequest {
    pub title: String,
    pub description: Option<String>,
    pub author: Option<User>,
    pub created_at: String,
    pub target_branch: String,
    /// The head at the time of asking, which may have replaced the pipeline's.
    pub sha: Option<ObjectId>,
}

#[derive(Deserialize)]
pub(super) struct Project {
    pub id: u64,
    pub path_with_namespace: String,
    visibility: Option<String>,
    issues_access_level: Option<String>,
    pub default_branch: Option<String>,
    ci_config_path: Option<String>,
}

impl Project {
    pub fn is_public(&self) -> bool {
        self.visibility.as_deref() == Some("public")
    }

    /// Whether people who are no members can see the project, but not its issues.
    pub fn hides_issues(&self) -> bool {
        let is_private = |level: &Option<String>| level.as_deref() == Some("private");
        is_private(&self.issues_access_level) && !is_private(&self.visibility)
    }
}

pub(super) struct DiffVersion {
    /// The merge base.
    pub base: ObjectId,
    /// The tip of the target branch when the version was made.
    pub start: ObjectId,
    pub head: ObjectId,
}

#[derive(Deserialize)]
struct ListedVersion {
    base_commit_sha: Option<ObjectId>,
    start_commit_sha: Option<ObjectId>,
    head_commit_sha: Option<ObjectId>,
}

impl Target {
    /// The newest version of `head`, or the newest of all.
    pub async fn pin(client: &Client, iid: u64, head: Option<&ObjectId>) -> Result<Self, RunError> {
        let route = format!("{}/merge_requests/{iid}", client.project);
        let read = tokio::try_join!(
            client.get(&route),
            version(client, &route, head),
            client.get(&client.project),
            client.get("user"),
        );
        let (merge_request, version, project, viewer) = read.map_err(|error| match error {
            _ if error.is_not_found() => RunError::refused(format!(
                "merge request {iid} does not exist in that project, or GITLAB_TOKEN cannot see \
                 it; check the token's project and CI_API_V4_URL"
            )),
            _ => error.stop(&format!("read merge request {iid}"), TO_READ),
        })?;
        let version = version.ok_or_else(|| {
            let of = head.map(|head| format!(" for the commit {head}")).unwrap_or_default();
            RunError::failed(format!(
                "GitLab has no diff of merge request {iid}{of} yet; run the job again, or run a \
                 new pipeline if a push has replaced that commit"
            ))
        })?;
        let ListedVersion {
            base_commit_sha: Some(base),
            start_commit_sha: Some(start),
            head_commit_sha: Some(head),
        } = version
        else {
            return Err(RunError::refused(format!(
                "the branches of merge request {iid} have no common ancestor; rebase it"
            )));
        };
        Ok(Self {
            route,
            merge_request,
            version: DiffVersion { base, start, head },
            project,
            viewer,
        })
    }

    pub fn head(&self) -> &ObjectId {
        &self.version.head
    }

    /// The project's number, which survives a rename and a transfer.
    pub fn project_id(&self) -> u64 {
        self.project.id
    }

    /// The file that defines the project's pipelines.
    pub fn ci_file(&self) -> &str {
        let named = self.project.ci_config_path.as_deref().filter(|path| !path.is_empty());
        named.unwrap_or(".gitlab-ci.yml")
    }
}

async fn version(
    client: &Client,
    route: &str,
    head: Option<&ObjectId>,
) -> Result<Option<ListedVersion>, ApiError> {
    let mut waits = WAITS_MS.into_iter().map(Duration::from_millis);
    loop {
        let newest_first = client.list(&format!("{route}/versions"), VERSION_PAGES).await?.items;
        let found = newest_first.into_iter().find(|version: &ListedVersion| {
            head.is_none_or(|head| version.head_commit_sha.as_ref() == Some(head))
        });
        match waits.next().filter(|_| found.is_none()) {
            Some(wait) => tokio::time::sleep(wait).await,
            None => return Ok(found),
        }
    }
}
