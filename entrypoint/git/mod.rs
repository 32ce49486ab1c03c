//! `--range` and `--staged`: a change from the objects of the repository in the working directory.
//! Its config and attributes can neither run a program nor hide a file, because git only lists
//! entries and hands over blobs, and quorum does the diffing.

mod listing;
mod process;
mod store;
mod tree;

use std::sync::Arc;

use quorum::Change;
use quorum::text::{Globs, Untrusted};

use crate::forge::objects::{diff_between, merge_bases_gap};
use crate::{Env, RunError};
use listing::NewSide;
use process::Git;
use store::ObjectStore;
use tree::GitTree;

/// What a pull request from HEAD into BASE would show.
pub async fn range(range: &str, exclude: &Globs, env: &Env) -> Result<Change, RunError> {
    let (base_name, head_name) = ends(range)?;
    let repository = LocalRepository::new(env);
    let base = repository.commit(base_name).await?;
    let head = repository.commit(head_name).await?;
    let merge_bases = repository.merge_bases(&base, &head).await?;
    let merge_base = merge_bases.first().ok_or_else(|| {
        RunError::refused(format!(
            "{base_name} and {head_name} have no common ancestor here; \
             if this is a shallow clone, run `git fetch --unshallow`"
        ))
    })?;
    if *merge_base == head && base != head {
        return Err(RunError::refused(format!(
            "{base_name} already holds all of {head_name}, so there is nothing to review; \
             the branch with the change goes last, as in {head_name}...{base_name}"
        )));
    }
    let (mut change, messages) = tokio::try_join!(
        repository.change(Some(merge_base), NewSide::Commit(head.clone()), exclude),
        repository.messages(&base, &head),
    )?;
    change.diff.set_messages(messages);
    change.gaps.extend((merge_bases.len() > 1).then(merge_bases_gap));
    change.head = Some(head.into());
    Ok(change)
}

/// What `git commit` would commit.
pub async fn staged(exclude: &Globs, env: &Env) -> Result<Change, RunError> {
    let repository = LocalRepository::new(env);
    // Before the first commit there is no HEAD, and all of the index is new.
    let base = repository.store.commit("HEAD").await?;
    let change = repository.change(base.as_deref(), NewSide::Index, exclude).await?;
    // With no index, every file seems to be deleted.
    if change.diff.files().iter().all(|file| file.after().is_none())
        && repository.git.run(&["rev-parse", "--is-bare-repository"]).await?.starts_with(b"true")
    {
        return Err(RunError::refused("a bare repository has nothing staged; use --range"));
    }
    Ok(change)
}

/// The base and the head of a range. Two dots mean the same as three, and a missing side is HEAD.
fn ends(range: &str) -> Result<(&str, &str), RunError> {
    let ends = range.split_once("...").or_else(|| range.split_once(".."));
    let ends = ends.map(|(base, head)| (base.trim(), head.trim()));
    match ends.filter(|_| !range.trim().contains(char::is_control)) {
        None | Some(("", "")) => {
            Err(RunError::refused("--range takes BASE...HEAD, such as origin/main...HEAD"))
        }
        Some(("", head)) => Ok(("HEAD", head)),
        Some((base, "")) => Ok((base, "HEAD")),
        Some(ends) => Ok(ends),
    }
}

struct LocalRepository {
    git: Git,
    store: Arc<ObjectStore>,
}

impl LocalRepository {
    fn new(env: &Env) -> Self {
        let git = Git::new(env);
        Self { store: Arc::new(ObjectStore::new(git.clone())), git }
    }

    async fn commit(&self, name: &str) -> Result<String, RunError> {
        let advice = if name.contains(['~', '^']) {
            "a shallow clone needs `git fetch --unshallow`, and a first commit has no parent, \
             so review it with `git show | quorum`"
        } else {
            "check the name, or fetch it"
        };
        self.refuse_ambiguous(name).await?;
        let unknown = || RunError::refused(format!("git knows no commit named {name}; {advice}"));
        self.store.commit(name).await?.ok_or_else(unknown)
    }

    /// Refuses a name that is both a tag and a branch. Git would take the tag, and only warn.
    async fn refuse_ambiguous(&self, name: &str) -> Result<(), RunError> {
        let mut found = Vec::new();
        for kind in ["tags", "heads", "remotes"].iter().filter(|_| !name.contains(['@', ':'])) {
            let full = format!("refs/{kind}/{name}");
            found.extend(self.store.commit(&full).await?.map(|id| (full, id)));
        }
        match found.windows(2).find(|pair| pair[0].1 != pair[1].1) {
            Some([(one, _), (other, _)]) => {
                Err(RunError::refused(format!("{name} is ambiguous; write {one} or {other}")))
            }
            _ => Ok(()),
        }
    }

    async fn merge_bases(&self, base: &str, head: &str) -> Result<Vec<String>, RunError> {
        let output = self.git.ask(&["merge-base", "--all", base, head]).await?.unwrap_or_default();
        Ok(String::from_utf8_lossy(&output).lines().map(String::from).collect())
    }

    async fn messages(&self, base: &str, head: &str) -> Result<Vec<Untrusted>, RunError> {
        let commits = format!("{base}..{head}");
        let args = ["rev-list", "--encoding=UTF-8", "--format=%B%x00", &commits, "--"];
        let output = self.git.run(&args).await?;
        let output = String::from_utf8_lossy(&output);
        // Each message comes after the line `commit ID`, by which a flag names its commit.
        let messages = output.split('\0').map(str::trim_start).filter(|record| !record.is_empty());
        Ok(messages.map(Untrusted::from).collect())
    }

    async fn change(
        &self,
        base: Option<&str>,
        head: NewSide,
        exclude: &Globs,
    ) -> Result<Change, RunError> {
        let [before, after] = match base {
            Some(base) => head.differing(base, &self.git).await?,
            None => [Vec::new(), head.entries(&self.git).await?],
        };
        let mut change = Change::new(diff_between(before, after, &*self.store, exclude).await?);
        change.base = base.map(Untrusted::from);
        change.tree = Some(Arc::new(GitTree::new(self.git.clone(), head, self.store.clone())));
        Ok(change)
    }
}
