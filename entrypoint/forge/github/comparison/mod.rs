//! The change between two commits. GitHub's diff endpoints refuse, cut or omit, and some follow the
//! branch, so only the merge base comes from them; the rest is built from trees and blobs.

mod ancestry;
mod commits;
mod history;

use std::sync::Arc;

use futures_util::future::try_join;
use quorum::Change;
use quorum::text::Globs;

use super::blobs::Blobs;
use super::client::GitHubClient;
use super::names::ObjectId;
use super::trees::{FileLists, TreeListing, file_lists};
use crate::RunError;
use crate::forge::failure::ApiError;
use crate::forge::objects::{change_between, unlisted};
use commits::Ancestry;

/// The files and commits of a change. Its blobs are read later, once `exclude` is known.
pub struct GitHubComparison {
    head: ObjectId,
    /// The error names the limit that the change is past.
    listed: Result<(Ancestry, FileLists), String>,
}

impl GitHubComparison {
    pub async fn read(
        client: &GitHubClient,
        base: &ObjectId,
        head: &ObjectId,
    ) -> Result<Self, RunError> {
        let before = async {
            let ancestry = Ancestry::read(client, base, head).await?;
            let listing = TreeListing::recursive(client, &ancestry.merge_base).await?;
            Ok((ancestry, listing))
        };
        let listed = async {
            let ((ancestry, old), new) =
                try_join(before, TreeListing::recursive(client, head)).await?;
            let files = file_lists(client, [&ancestry.merge_base, head], [old, new]).await?;
            Ok((ancestry, files))
        };
        let listed = match listed.await {
            Ok(listed) => Ok(listed),
            Err(ApiError::Limit(limit)) => Err(limit),
            Err(error) => return Err(error.stop("read the change", "contents: read")),
        };
        Ok(Self { head: head.clone(), listed })
    }

    pub async fn into_change(
        self,
        client: &GitHubClient,
        exclude: &Globs,
    ) -> Result<Change, RunError> {
        let mut change = match self.listed {
            Ok((ancestry, FileLists { files: [old, new], partial })) => {
                let mut change = change_between(
                    old,
                    new,
                    ancestry.merge_base.as_str(),
                    Arc::new(Blobs(client.clone())),
                    exclude,
                )
                .await?;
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
