//! Masks the secrets that this process holds or has found, then the known shapes.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Untrusted, shapes};

/// What stands in the place of a secret.
pub const MASK: &str = "[redacted]";

/// A shorter value is a dummy such as `none`, and masking it would damage ordinary words.
const SHORTEST_VALUE: usize = 8;
/// Building an automaton takes fifty times the bytes of its values, and a change can be all secrets.
const BYTES_IN_A_FINDER: usize = 2 << 20;

/// Clones share their values, so a secret that a rule finds is masked in every later output.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Held>>);

#[derive(Default)]
struct Held {
    values: BTreeSet<String>,
    finders: Vec<AhoCorasick>,
}

impl Redactor {
    /// Masks each line of these values from now on.
    pub fn hold<V: AsRef<str>>(&self, values: impl IntoIterator<Item = V>) {
        let mut held = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let known = held.values.len();
        for value in values {
            let lines = value.as_ref().lines().map(str::trim);
            held.values.extend(lines.filter(|line| line.len() >= SHORTEST_VALUE).map(String::from));
        }
        if held.values.len() > known {
            held.finders = finders(&held.values);
        }
    }

    pub fn redact(&self, text: &Untrusted) -> Untrusted {
        match self.mask(text.expose()) {
            Cow::Borrowed(_) => text.clone(),
            Cow::Owned(masked) => masked.into(),
        }
    }

    /// Borrows exactly when there was nothing to mask. No mask spans a line end.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let held = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let mut masked: Option<String> = None;
        for finder in &held.finders {
            let text = masked.as_deref().unwrap_or(text);
            if finder.is_match(text) {
                let mut replaced = String::with_capacity(text.len());
                finder.replace_all_with(text, &mut replaced, |_, _, out| {
                    out.push_str(MASK);
                    true
                });
                masked = Some(replaced);
            }
        }
        match masked {
            Some(masked) => Cow::Owned(shapes::mask(&masked).into_owned()),
            None => shapes::mask(text),
        }
    }
}

/// The longest values come first, so that no shorter one masks only a piece of them.
fn finders(values: &BTreeSet<String>) -> Vec<AhoCorasick> {
    let mut values: Vec<_> = values.iter().collect();
    values.sort_by_key(|value| Reverse(value.len()));
    let mut bytes = 0;
    let groups = values.chunk_by(|value, _| {
        bytes = bytes % BYTES_IN_A_FINDER + value.len();
        bytes < BYTES_IN_A_FINDER
    });
    let build = |group| AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(group);
    groups.map(|group| build(group).expect("a group is far below the automaton's 2 GiB")).collect()
}
