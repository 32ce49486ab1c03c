//! The merge base of two commits, whether it is the only one, and the messages of the commits since.

use quorum::Change;
use serde::Deserialize;

use super::commits::{Ancestry, RestCommit};
use super::history;
use crate::forge::failure::ApiError;
use crate::forge::github::client::GitHubClient;
use crate::forge::github::names::ObjectId;
use crate::forge::objects::merge_bases_gap;

/// Only the first page of a comparison lists files, which is the work that GitHub can fail at.
const WITHOUT_FILES: &str = "?per_page=1&page=2";
/// GitHub may stop counting here, so larger counts prove nothing.
const MAX_COUNTED_COMMITS: usize = 10_000;

#[derive(Deserialize)]
struct CompareReply {
    merge_base_commit: RestCommit,
    total_commits: usize,
    commits: Vec<RestCommit>,
}

impl Ancestry {
    /// Asks for a comparison, then for one without files, and last reads the two histories.
    pub async fn read(
        client: &GitHubClient,
        base: &ObjectId,
        head: &ObjectId,
    ) -> Result<Self, ApiError> {
        for query in ["", WITHOUT_FILES] {
            match Self::from_comparison(client, base, head, query).await {
                // "This diff is taking too long to generate" comes with either status.
                Err(ApiError::Status { status: 422 | 500.., .. } | ApiError::Limit(_)) => {}
                answer => return answer,
            }
        }
        history::ancestry(client, base, head).await
    }

    async fn from_comparison(
        client: &GitHubClient,
        base: &ObjectId,
        head: &ObjectId,
        query: &str,
    ) -> Result<Self, ApiError> {
        let CompareReply { merge_base_commit, total_commits, commits } =
            client.get(&format!("compare/{base}...{head}{query}")).await?;
        let merge_base = merge_base_commit.sha;
        let is_linear =
            commits.len() == total_commits && commits.iter().all(|it| it.parents.len() == 1);
        let has_one_merge_base = is_linear || merge_base == *base || {
            // A second merge base is a commit since the first that the base branch has too.
            let route = format!("compare/{merge_base}...{head}{WITHOUT_FILES}");
            let since_merge_base: CompareReply = client.get(&route).await?;
            since_merge_base.total_commits == total_commits && total_commits < MAX_COUNTED_COMMITS
        };
        let messages = commits.iter().map(RestCommit::message).collect();
        Ok(Self { merge_base, has_one_merge_base, messages, commit_count: total_commits })
    }

    /// Gives a change its base and its messages, and the gap of a second merge base.
    pub fn describe(self, change: &mut Change) {
        change.base = Some(self.merge_base.as_str().into());
        change.gaps.extend((!self.has_one_merge_base).then(merge_bases_gap));
        let (read, total) = (self.messages.len(), self.commit_count);
        if read < total {
            let notice = format!("Only {read} of {total} commit messages were checked for flags.");
            change.notices.push(notice.into());
        }
        change.diff.set_messages(self.messages);
    }
}
