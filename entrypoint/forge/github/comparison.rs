//! The change between two commits. GitHub's diff endpoints refuse, cut or omit, and some follow the
//! branch, so only the merge base comes from them; the rest is built from trees and blobs.

use std::sync::Arc;

use futures_util::future::try_join;
use quorum::Change;
use quorum::text::{Globs, Untrusted};
use serde::Deserialize;

use super::blobs::Blobs;
use super::client::Client;
use super::names::ObjectId;
use super::trees::{Listing, Sides, sides};
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::objects::{change_between, unlisted};

/// What can be read before the config says which files are excluded.
pub struct Comparison {
    head: ObjectId,
    /// The error names the limit that the change is past.
    listed: Result<(Ancestry, Sides), String>,
}

#[derive(Deserialize)]
struct Ancestry {
    merge_base_commit: Commit,
    total_commits: usize,
    commits: Vec<Commit>,
}

#[derive(Deserialize)]
struct Commit {
    sha: ObjectId,
    commit: Content,
}

#[derive(Deserialize)]
struct Content {
    message: Untrusted,
}

impl Comparison {
    pub async fn read(client: &Client, base: &ObjectId, head: &ObjectId) -> Result<Self, RunError> {
        let before = async {
            let ancestry: Ancestry = client.get(&format!("compare/{base}...{head}")).await?;
            let listing = Listing::deep(client, &ancestry.merge_base_commit.sha).await?;
            Ok((ancestry, listing))
        };
        let listed = async {
            let ((ancestry, old), new) = try_join(before, Listing::deep(client, head)).await?;
            let sides = sides(client, [&ancestry.merge_base_commit.sha, head], [old, new]).await?;
            Ok((ancestry, sides))
        };
        let listed = match listed.await {
            Ok(listed) => Ok(listed),
            Err(ApiError::Limit(limit)) => Err(limit),
            Err(error) => return Err(error.stop("read the change", "contents: read")),
        };
        Ok(Self { head: head.clone(), listed })
    }

    pub async fn into_change(self, client: &Client, exclude: &Globs) -> Result<Change, RunError> {
        let mut change = match self.listed {
            Ok((ancestry, Sides { files: [old, new], partial })) => {
                let mut change =
                    change_between(old, new, Arc::new(Blobs(client.clone())), exclude).await?;
                ancestry.describe(&mut change);
                if partial {
                    let notice = "GitHub cannot list the whole repository, so related code comes \
                        only from the folders that changed.";
                    change.notices.push(notice.into());
                }
                change
            }
            Err(limit) => unlisted(&limit),
        };
        change.head = Some(self.head.as_str().into());
        Ok(change)
    }
}

impl Ancestry {
    fn describe(self, change: &mut Change) {
        change.base = Some(self.merge_base_commit.sha.as_str().into());
        let (read, total) = (self.commits.len(), self.total_commits);
        if read < total {
            let notice = format!("Only {read} of {total} commit messages were checked for flags.");
            change.notices.push(notice.into());
        }
        change.diff.set_messages(self.commits.into_iter().map(|one| one.commit.message).collect());
    }
}
