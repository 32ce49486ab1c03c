//! The change of one diff version. GitLab collapses, withholds and cuts the diffs that it serves,
//! and lets `.gitattributes` hide a file, so the change is built from trees and blobs instead.

use std::sync::Arc;

use futures_util::future::try_join3;
use quorum::Change;
use quorum::text::{Globs, Untrusted};
use serde::Deserialize;

use super::TO_READ;
use super::client::{Client, List};
use super::merge_request::{Target, Version};
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::objects::{TreeEntry, change_between, unlisted};

const COMMIT_PAGES: usize = 10;

/// What can be read before the config says which files are excluded.
pub struct Comparison<'a> {
    version: &'a Version,
    /// The error names the limit that the change is past.
    listed: Result<Listed, String>,
}

/// The files before, the files after, and the commits between.
type Listed = (Vec<TreeEntry>, Vec<TreeEntry>, List<Commit>);

#[derive(Deserialize)]
struct Commit {
    message: Untrusted,
}

impl<'a> Comparison<'a> {
    pub async fn read(client: &Client, target: &'a Target) -> Result<Self, RunError> {
        let version @ Version { base, start, head } = &target.version;
        let route = format!("{}/repository/commits?ref_name={start}..{head}", client.project);
        let commits = client.list(&route, COMMIT_PAGES);
        let listed = match try_join3(client.files(base), client.files(head), commits).await {
            Ok(listed) => Ok(listed),
            Err(ApiError::Limit(limit)) => Err(limit),
            Err(error) => return Err(error.stop("read the change", TO_READ)),
        };
        Ok(Self { version, listed })
    }

    pub async fn into_change(self, client: &Client, exclude: &Globs) -> Result<Change, RunError> {
        let mut change = match self.listed {
            Ok((old, new, commits)) => {
                let mut change =
                    change_between(old, new, Arc::new(client.clone()), exclude).await?;
                let read = commits.items.len();
                change.notices.extend((!commits.is_whole).then(|| {
                    format!("Only the newest {read} commit messages were checked for flags.").into()
                }));
                change.diff.set_messages(commits.items.into_iter().map(|it| it.message).collect());
                change
            }
            Err(limit) => unlisted(&limit),
        };
        change.base = Some(self.version.base.as_str().into());
        change.head = Some(self.version.head.as_str().into());
        Ok(change)
    }
}
