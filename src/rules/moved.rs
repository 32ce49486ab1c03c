//! Code that a change moves from one file to another, which introduces nothing.
//!
//! A hit can carry a move key: its rule, what it matched and the function around it. The hit is
//! dropped if another file loses an occurrence with the same key, one for one.

use std::collections::HashMap;

use super::{RuleSet, Scan};
use crate::diff::{Diff, Side, is_test_code};
use crate::syntax::Parsed;

/// How many occurrences the change removes, by move key.
#[derive(Default)]
pub(super) struct RemovedCode {
    from_tests: HashMap<String, usize>,
    from_elsewhere: HashMap<String, usize>,
}

impl RemovedCode {
    pub fn of(rules: &RuleSet, diff: &Diff, parsed: &Parsed) -> Self {
        let mut removed = Self::default();
        for file in diff.files().iter().filter(|file| file.removed().next().is_some()) {
            let was_test = is_test_code(file.renamed_from().unwrap_or(file.path()).expose());
            let counts =
                if was_test { &mut removed.from_tests } else { &mut removed.from_elsewhere };
            let scan = Scan::new(rules.configured(), file, parsed);
            for loaded in rules.families() {
                let mut lost = HashMap::<_, usize>::new();
                for key in loaded.family.move_keys(&scan, Side::Old) {
                    *lost.entry(key).or_default() += 1;
                }
                if !lost.is_empty() {
                    for key in loaded.family.move_keys(&scan, Side::New) {
                        take_one(&mut lost, &key);
                    }
                }
                lost.into_iter().for_each(|(key, count)| *counts.entry(key).or_default() += count);
            }
        }
        removed
    }

    /// Whether a hit in `path` is moved code. Code that leaves the tests starts to matter, so it is new.
    pub fn explains(&mut self, key: &str, path: &str) -> bool {
        (is_test_code(path) && take_one(&mut self.from_tests, key))
            || take_one(&mut self.from_elsewhere, key)
    }
}

fn take_one(counts: &mut HashMap<String, usize>, key: &str) -> bool {
    counts.get_mut(key).filter(|count| **count > 0).map(|count| *count -= 1).is_some()
}
