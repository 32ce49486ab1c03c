//! Masks the secrets that this process holds or has found, then the known shapes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Untrusted, shapes};

/// What stands in the place of a secret.
pub const MASK: &str = "[redacted]";

/// A shorter value is a dummy such as `none`, and masking it would damage ordinary words.
const SHORTEST_VALUE: usize = 8;

/// Clones share their values, so a secret that a rule finds is masked in every later output.
#[derive(Clone, Default)]
pub struct Redactor(Arc<RwLock<Held>>);

#[derive(Default)]
struct Held {
    values: BTreeSet<String>,
    finder: Option<AhoCorasick>,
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
            let finder =
                AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&held.values);
            held.finder = Some(finder.expect("the values are far below the automaton's 2 GiB"));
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
        let Some(finder) = held.finder.as_ref().filter(|finder| finder.is_match(text)) else {
            return shapes::mask(text);
        };
        let mut masked = String::with_capacity(text.len());
        finder.replace_all_with(text, &mut masked, |_, _, out| {
            out.push_str(MASK);
            true
        });
        Cow::Owned(shapes::mask(&masked).into_owned())
    }
}
