//! The files of two commits. Where GitHub cuts a listing, the folders that differ are walked, so
//! that no changed file is ever missing.

use std::collections::BTreeMap;

use futures_util::future::try_join;
use quorum::diff::Mode;
use serde::Deserialize;

use super::client::Client;
use super::names::ObjectId;
use crate::forge::failure::ApiError;
use crate::forge::objects::TreeEntry;

/// A few trees that name each other can list billions of paths.
const MAX_ENTRIES: usize = 500_000;

#[derive(Default, Deserialize)]
pub struct Listing {
    tree: Vec<Entry>,
    truncated: bool,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    mode: String,
    #[serde(rename = "type")]
    kind: Kind,
    sha: ObjectId,
    size: Option<u64>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Blob,
    Tree,
    Commit,
}

/// The files before and after.
#[derive(Default)]
pub struct Sides {
    pub files: [Vec<TreeEntry>; 2],
    /// Folders that are the same on both sides were left out.
    pub partial: bool,
}

impl Listing {
    /// Everything below a commit or a tree, as far as GitHub lists it.
    pub async fn deep(client: &Client, id: &ObjectId) -> Result<Self, ApiError> {
        client.get(&format!("git/trees/{id}?recursive=1")).await
    }

    async fn flat(client: &Client, id: Option<&ObjectId>) -> Result<Self, ApiError> {
        let Some(id) = id else { return Ok(Self::default()) };
        let listing: Self = client.get(&format!("git/trees/{id}")).await?;
        match listing.truncated {
            true => Err(ApiError::Limit("a folder has more entries than GitHub lists".to_owned())),
            false => Ok(listing),
        }
    }
}

/// `listings` are the deep ones of `commits`.
pub async fn sides(
    client: &Client,
    commits: [&ObjectId; 2],
    listings: [Listing; 2],
) -> Result<Sides, ApiError> {
    let mut sides = Sides::default();
    let mut folders = vec![(String::new(), commits.map(|id| Some(id.clone())))];
    let mut first = Some(listings);
    while let Some((prefix, [old, new])) = folders.pop() {
        client.check_room_for_objects()?;
        let deep = async |id: &Option<ObjectId>| match id {
            Some(id) => Listing::deep(client, id).await,
            None => Ok(Listing::default()),
        };
        let mut listings = match first.take() {
            Some(listings) => listings,
            None => try_join(deep(&old), deep(&new)).await?.into(),
        };
        if listings.iter().any(|listing| listing.truncated) {
            let flat = |id| Listing::flat(client, id);
            listings = try_join(flat(old.as_ref()), flat(new.as_ref())).await?.into();
            folders.extend(differing_folders(&prefix, &listings)?);
            sides.partial = true;
        }
        for (files, listing) in sides.files.iter_mut().zip(listings) {
            files.extend(listing.tree.into_iter().filter_map(|entry| entry.file(&prefix)));
            if files.len() > MAX_ENTRIES {
                return Err(ApiError::Limit(format!("its folders hold over {MAX_ENTRIES} files")));
            }
        }
    }
    Ok(sides)
}

type Folder = (String, [Option<ObjectId>; 2]);

fn differing_folders(prefix: &str, listings: &[Listing; 2]) -> Result<Vec<Folder>, ApiError> {
    let mut folders: BTreeMap<String, [Option<ObjectId>; 2]> = BTreeMap::new();
    for (side, listing) in listings.iter().enumerate() {
        for entry in listing.tree.iter().filter(|entry| entry.kind == Kind::Tree) {
            let ids = folders.entry(format!("{prefix}{}/", entry.path)).or_default();
            // Names that are not UTF-8 can arrive alike, and one would hide the other.
            if ids[side].replace(entry.sha.clone()).is_some() {
                return Err(ApiError::Limit("two folders have the same name".to_owned()));
            }
        }
    }
    Ok(folders.into_iter().filter(|(_, [old, new])| old != new).collect())
}

impl Entry {
    fn file(self, prefix: &str) -> Option<TreeEntry> {
        let mode = match self.kind {
            Kind::Tree => return None,
            Kind::Commit => Mode::Submodule,
            Kind::Blob => Mode::from_octal(&self.mode).unwrap_or(Mode::Regular),
        };
        let path = format!("{prefix}{}", self.path).into();
        Some(TreeEntry { path, mode, id: self.sha.to_string(), size: self.size })
    }
}
