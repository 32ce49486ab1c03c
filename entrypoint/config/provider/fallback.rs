//! The `fallback` key: checks the names, and links each provider to the next in its chain.

use std::collections::BTreeMap;

use quorum::model::Provider;

use super::draft::ProviderDraft;
use crate::config::Problem;

type Drafts = BTreeMap<String, ProviderDraft>;

/// Each provider of a chain has its own retries, so a longer one would not finish within a review.
const MAX_CHAIN: usize = 8;

/// `name`, its fallback, and so on. A cycle is followed only until the chain is too long.
pub fn chain<'a>(drafts: &'a Drafts, name: &'a str) -> impl Iterator<Item = &'a str> {
    std::iter::successors(Some(name), |name| drafts.get(*name)?.section.fallback.as_deref())
        .take(MAX_CHAIN + 1)
}

pub fn problems(drafts: &Drafts) -> Vec<Problem> {
    let problem = |(name, draft): (&String, &ProviderDraft)| {
        let fallback = draft.section.fallback.as_ref()?;
        let chain: Vec<_> = chain(drafts, name).collect();
        let words = if !drafts.contains_key(fallback) {
            format!("there is no provider {fallback} under providers")
        } else if chain[1..].contains(&name.as_str()) {
            format!("it leads in a circle back to {name}; remove one fallback")
        } else if chain.len() > MAX_CHAIN {
            format!("it leads through more than {MAX_CHAIN} providers; remove one fallback")
        } else {
            return None;
        };
        Some(Problem::new(format!("providers.{name}.fallback"), words))
    };
    drafts.iter().filter_map(problem).collect()
}

/// The providers of `built`, each with its fallbacks.
pub fn attach(drafts: &Drafts, built: &BTreeMap<String, Provider>) -> BTreeMap<String, Provider> {
    let linked = |name: &String| {
        let members: Vec<_> = chain(drafts, name).map_while(|name| built.get(name)).collect();
        let first = members.into_iter().rev().cloned().reduce(|next, it| it.with_fallback(next))?;
        Some((name.clone(), first))
    };
    built.keys().filter_map(linked).collect()
}
