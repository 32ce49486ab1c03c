//! The files of two commits. Where GitHub cuts a listing, the folders that differ are walked, so
//! that no changed file is ever missing.

use std::collections::BTreeMap;

use futures_util::future::try_join;
use quorum::diff::Mode;
use serde::Deserialize;

use super::client::GitHubClient;
use super::names::ObjectId;
use crate::forge::failure::ApiError;
use crate::forge::objects::TreeEntry;

/// A few trees that name each other can list billions of paths.
const MAX_ENTRIES: usize = 500_000;

#[derive(Default, Deserialize)]
pub struct TreeListing {
    tree: Vec<GitHubTreeEntry>,
    truncated: bool,
}

#[derive(Deserialize)]
struct GitHubTreeEntry {
    path: String,
    mode: String,
    #[serde(rename = "type")]
    kind: GitHubObjectType,
    sha: ObjectId,
    size: Option<u64>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum GitHubObjectType {
    Blob,
    Tree,
    Commit,
}

/// The files before and after.
#[derive(Default)]
pub struct FileLists {
    pub files: [Vec<TreeEntry>; 2],
    /// Folders that are the same on both file_lists were left out.
    pub partial: bool,
}

impl TreeListing {
    /// Everything below a commit or a tree, as far as GitHub lists it.
    pub async fn recursive(client: &GitHubClient, id: &ObjectId) -> Result<Self, ApiError> {
        client.get(&format!("git/trees/{id}?recursive=1")).await
    }

    async fn flat(client: &GitHubClient, id: Option<&ObjectId>) -> Result<Self, ApiError> {
        let Some(id) = id else { return Ok(Self::default()) };
        let listing: Self = client.get(&format!("git/trees/{id}")).await?;
        match listing.truncated {
            true => Err(ApiError::Limit("a folder has more entries than GitHub lists".to_owned())),
            false => Ok(listing),
        }
    }
}

/// Lists the files of both commits, starting from their recursive `listings`.
pub async fn file_lists(
    client: &GitHubClient,
    commits: [&ObjectId; 2],
    listings: [TreeListing; 2],
) -> Result<FileLists, ApiError> {
    let mut file_lists = FileLists::default();
    let mut folders = vec![(String::new(), commits.map(|id| Some(id.clone())))];
    let mut first = Some(listings);
    while let Some((prefix, [old, new])) = folders.pop() {
        client.check_room_for_objects()?;
        let recursive = async |id: &Option<ObjectId>| match id {
            Some(id) => TreeListing::recursive(client, id).await,
            None => Ok(TreeListing::default()),
        };
        let mut listings = match first.take() {
            Some(listings) => listings,
            None => try_join(recursive(&old), recursive(&new)).await?.into(),
        };
        if listings.iter().any(|listing| listing.truncated) {
            let flat = |id| TreeListing::flat(client, id);
            listings = try_join(flat(old.as_ref()), flat(new.as_ref())).await?.into();
            folders.extend(differing_folders(&prefix, &listings)?);
            file_lists.partial = true;
        }
        for (files, listing) in file_lists.files.iter_mut().zip(listings) {
            files.extend(listing.tree.into_iter().filter_map(|entry| entry.file(&prefix)));
            if files.len() > MAX_ENTRIES {
                return Err(ApiError::Limit(format!("its folders hold over {MAX_ENTRIES} files")));
            }
        }
    }
    Ok(file_lists)
}

type FolderPair = (String, [Option<ObjectId>; 2]);

fn differing_folders(
    prefix: &str,
    listings: &[TreeListing; 2],
) -> Result<Vec<FolderPair>, ApiError> {
    let mut folders: BTreeMap<String, [Option<ObjectId>; 2]> = BTreeMap::new();
    for (side, listing) in listings.iter().enumerate() {
        for entry in listing.tree.iter().filter(|entry| entry.kind == GitHubObjectType::Tree) {
            let ids = folders.entry(format!("{prefix}{}/", entry.path)).or_default();
            // Names that are not UTF-8 can arrive alike, and one would hide the other.
            if ids[side].replace(entry.sha.clone()).is_some() {
                return Err(ApiError::Limit("two folders have the same name".to_owned()));
            }
        }
    }
    Ok(folders.into_iter().filter(|(_, [old, new])| old != new).collect())
}

impl GitHubTreeEntry {
    fn file(self, prefix: &str) -> Option<TreeEntry> {
        let mode = match self.kind {
            GitHubObjectType::Tree => return None,
            GitHubObjectType::Commit => Mode::Submodule,
            GitHubObjectType::Blob => Mode::from_octal(&self.mode).unwrap_or(Mode::Regular),
        };
        let path = format!("{prefix}{}", self.path).into();
        Some(TreeEntry { path, mode, id: self.sha.to_string(), size: self.size })
    }
}
