//! The change of one diff version. GitLab collapses, withholds and cuts the diffs that it serves,
//! and lets `.gitattributes` hide a file, so the change is built from trees and blobs instead.

use std::sync::Arc;

use futures_util::future::try_join4;
use quorum::Change;
use quorum::text::{Globs, Untrusted};
use serde::Deserialize;

use super::TO_READ;
use super::client::{Client, List};
use super::merge_request::{DiffVersion, Target};
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::names::ObjectId;
use crate::forge::objects::{TreeEntry, change_between, commit_message, merge_bases_gap, unlisted};

const COMMIT_PAGES: usize = 10;

/// The files and commits of a change. Its blobs are read later, once `exclude` is known.
pub struct VersionComparison<'a> {
    version: &'a DiffVersion,
    /// The error names the limit that the change is past.
    listed: Result<ListedChange, String>,
}

struct ListedChange {
    old: Vec<TreeEntry>,
    new: Vec<TreeEntry>,
    commits: List<CommitMessage>,
    has_one_merge_base: bool,
}

#[derive(Deserialize)]
struct CommitMessage {
    id: ObjectId,
    message: Untrusted,
}

impl<'a> VersionComparison<'a> {
    pub async fn read(client: &Client, target: &'a Target) -> Result<Self, RunError> {
        let version @ DiffVersion { base, start, head } = &target.version;
        let commits_since = async |from| {
            let route = format!("{}/repository/commits?ref_name={from}..{head}", client.project);
            client.list::<CommitMessage>(&route, COMMIT_PAGES).await
        };
        let since_merge_base =
            async { if base == start { Ok(None) } else { commits_since(base).await.map(Some) } };
        let read = try_join4(
            client.files(base),
            client.files(head),
            commits_since(start),
            since_merge_base,
        );
        let listed = match read.await {
            Ok((old, new, commits, since_merge_base)) => {
                // A second merge base is a commit since the first that the target branch has too.
                let has_one_merge_base = since_merge_base
                    .is_none_or(|list| list.is_whole && list.items.len() == commits.items.len());
                Ok(ListedChange { old, new, commits, has_one_merge_base })
            }
            Err(ApiError::Limit(limit)) => Err(limit),
            Err(error) => return Err(error.stop("read the change", TO_READ)),
        };
        Ok(Self { version, listed })
    }

    pub async fn into_change(self, client: &Client, exclude: &Globs) -> Result<Change, RunError> {
        let mut change = match self.listed {
            Ok(ListedChange { old, new, commits, has_one_merge_base }) => {
                let mut change = change_between(
                    old,
                    new,
                    self.version.base.as_str(),
                    Arc::new(client.clone()),
                    exclude,
                )
                .await?;
                change.gaps.extend((!has_one_merge_base).then(merge_bases_gap));
                let read = commits.items.len();
                change.notices.extend((!commits.is_whole).then(|| {
                    format!("Only the newest {read} commit messages were checked for flags.").into()
                }));
                let messages = commits.items.iter().map(|it| commit_message(&it.id, &it.message));
                change.diff.set_messages(messages.collect());
                change
            }
            Err(limit) => unlisted(&limit),
        };
        change.base = Some(self.version.base.as_str().into());
        change.head = Some(self.version.head.as_str().into());
        Ok(change)
    }
}
