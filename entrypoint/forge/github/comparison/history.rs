//! Merge bases from the lists of commits, for a change that GitHub cannot compare. Listing commits
//! takes no diff, so the size of the change does not matter.

use std::collections::{HashMap, HashSet};

use futures_util::future::try_join_all;

use super::commits::{Ancestry, RestCommit};
use crate::forge::failure::ApiError;
use crate::forge::github::client::GitHubClient;
use crate::forge::github::names::ObjectId;

/// Each round reads 100 commits of each side, and 100 common ones.
const MAX_ROUNDS: usize = 40;

/// The commits read so far, by id.
#[derive(Default)]
struct CommitGraph(HashMap<String, RestCommit>);

/// The known ancestors of a base and a head, nearest first. Some are named but not yet read.
struct Ancestors<'a> {
    of_base_only: Vec<&'a ObjectId>,
    of_head_only: Vec<&'a ObjectId>,
    common: Vec<&'a ObjectId>,
}

/// Reads both histories until they meet on every path. Dates play no part: an author sets them.
pub(super) async fn ancestry(
    client: &GitHubClient,
    base: &ObjectId,
    head: &ObjectId,
) -> Result<Ancestry, ApiError> {
    let mut graph = CommitGraph::default();
    for _ in 0..MAX_ROUNDS {
        let ancestors = graph.ancestors(base, head);
        let sides = [&ancestors.of_base_only, &ancestors.of_head_only];
        let mut next: Vec<_> =
            sides.into_iter().filter_map(|ids| graph.first_unread(ids)).collect();
        // A commit of one side, or a candidate, may yet turn out to be an ancestor of a common one.
        if !next.is_empty() || graph.newest(&ancestors.common).len() > 1 {
            next.extend(graph.first_unread(&ancestors.common));
        }
        if next.is_empty() {
            break;
        }
        let routes: Vec<_> =
            next.into_iter().map(|id| format!("commits?sha={id}&per_page=100")).collect();
        let pages: Vec<_> =
            routes.iter().map(|route| client.get::<Vec<RestCommit>>(route)).collect();
        for commit in try_join_all(pages).await?.into_iter().flatten() {
            graph.0.insert(commit.sha.to_string(), commit);
        }
    }

    let Ancestors { of_base_only, of_head_only, common } = graph.ancestors(base, head);
    let have_met =
        graph.first_unread(&of_base_only).or(graph.first_unread(&of_head_only)).is_none();
    let merge_bases = graph.newest(&common);
    let Some(&merge_base) = merge_bases.first().filter(|_| have_met) else {
        let why = "GitHub cannot compare the branches, and their recent commits show no merge base";
        return Err(ApiError::Limit(why.to_owned()));
    };
    let commits = of_head_only.iter().filter_map(|id| graph.0.get(id.as_str()));
    Ok(Ancestry {
        merge_base: merge_base.clone(),
        has_one_merge_base: merge_bases.len() == 1,
        messages: commits.map(RestCommit::message).collect(),
        commit_count: of_head_only.len(),
    })
}

impl CommitGraph {
    fn ancestors<'a>(&'a self, base: &'a ObjectId, head: &'a ObjectId) -> Ancestors<'a> {
        let (mut of_base_only, in_base) = self.reachable(base);
        let (of_head, in_head) = self.reachable(head);
        of_base_only.retain(|id| !in_head.contains(id.as_str()));
        let (common, of_head_only) =
            of_head.into_iter().partition(|id| in_base.contains(id.as_str()));
        Ancestors { of_base_only, of_head_only, common }
    }

    /// A commit and its known ancestors, as a list with the nearest first and as a set.
    fn reachable<'a>(&'a self, start: &'a ObjectId) -> (Vec<&'a ObjectId>, HashSet<&'a str>) {
        let (mut found, mut seen) = (vec![start], HashSet::from([start.as_str()]));
        let mut next = 0;
        while let Some(&id) = found.get(next) {
            found.extend(self.parents(id).filter(|&parent| seen.insert(parent.as_str())));
            next += 1;
        }
        (found, seen)
    }

    /// Those of these commits that are no parent of another of them.
    fn newest<'a>(&self, ids: &[&'a ObjectId]) -> Vec<&'a ObjectId> {
        let parents: HashSet<_> =
            ids.iter().flat_map(|id| self.parents(id)).map(ObjectId::as_str).collect();
        ids.iter().copied().filter(|id| !parents.contains(id.as_str())).collect()
    }

    fn first_unread<'a>(&self, ids: &[&'a ObjectId]) -> Option<&'a ObjectId> {
        ids.iter().copied().find(|id| !self.0.contains_key(id.as_str()))
    }

    fn parents<'a>(&'a self, id: &ObjectId) -> impl Iterator<Item = &'a ObjectId> + use<'a> {
        let parents = self.0.get(id.as_str()).map_or(&[][..], |commit| &commit.parents);
        parents.iter().map(|parent| &parent.sha)
    }
}
