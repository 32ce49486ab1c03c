//! The usage that reports show. It holds what servers reported and no estimate.

use std::collections::{BTreeSet, HashMap};

use super::{Provider, Tokens};

/// What the calls of one profile used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Spent {
    /// Attempts, so a retry counts.
    pub calls: u64,
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

#[derive(Default)]
pub(super) struct UsageTotals {
    spent: HashMap<String, Spent>,
    unpriced: BTreeSet<String>,
    uncounted: BTreeSet<String>,
}

impl UsageTotals {
    pub fn count_call(&mut self, profile: &str) {
        self.spent.entry(profile.to_owned()).or_default().calls += 1;
    }

    pub fn count_tokens(&mut self, profile: &str, provider: &Provider, tokens: Tokens) {
        let spent = self.spent.entry(profile.to_owned()).or_default();
        spent.input_tokens = spent.input_tokens.saturating_add(tokens.input);
        spent.cached_tokens = spent.cached_tokens.saturating_add(tokens.cached);
        spent.output_tokens = spent.output_tokens.saturating_add(tokens.output);
        match provider.cost(tokens) {
            Some(cost) => *spent.cost_usd.get_or_insert(0.0) += cost,
            None => drop(self.unpriced.insert(provider.name().to_owned())),
        }
    }

    pub fn note_uncounted(&mut self, provider: &Provider) {
        self.uncounted.insert(provider.name().to_owned());
    }

    pub fn spent(&self, profile: &str) -> Spent {
        self.spent.get(profile).copied().unwrap_or_default()
    }

    /// Says where the totals leave calls out.
    pub fn notices(&self) -> impl Iterator<Item = String> {
        let has_cost = self.spent.values().any(|spent| spent.cost_usd.is_some());
        let unpriced = (self.unpriced.iter().filter(move |_| has_cost))
            .map(|name| format!("provider {name} has no price, so the cost leaves its calls out"));
        let uncounted = self.uncounted.iter().map(|name| {
            format!(
                "provider {name} reported no token counts, so the usage leaves its calls out \
                 and nothing shows that it read each prompt whole"
            )
        });
        unpriced.chain(uncounted)
    }
}
