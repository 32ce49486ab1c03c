//! Tells what a change introduces from what the file already had, for rules whose match spans
//! lines. Such a rule lists its occurrences on both sides of the change, and the new ones are reported.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Hit, Scan};
use crate::diff::{FileDiff, LineKind, is_test_code};
use crate::report::{Fix, Severity};

/// A place where a rule matches, on either side of the change.
pub(super) struct Occurrence {
    pub rule: Cow<'static, str>,
    /// The number of the line on its side.
    pub line: u32,
    /// The byte of that line that the evidence must show.
    pub focus: usize,
    /// Equal for an occurrence that was only moved or indented.
    pub fingerprint: String,
    pub summary: String,
    pub at_most: Option<Severity>,
    pub fix: Option<Fix>,
    /// See [`moved`](super::moved).
    pub move_key: Option<String>,
}

impl Occurrence {
    pub fn new(
        rule: impl Into<Cow<'static, str>>,
        line: u32,
        fingerprint: impl Into<String>,
        summary: impl Into<String>,
    ) -> Self {
        let (fingerprint, summary) = (fingerprint.into(), summary.into());
        Self {
            rule: rule.into(),
            line,
            focus: 0,
            fingerprint,
            summary,
            at_most: None,
            fix: None,
            move_key: None,
        }
    }

    #[must_use]
    pub fn at_most(self, at_most: impl Into<Option<Severity>>) -> Self {
        Self { at_most: at_most.into(), ..self }
    }
}

/// Reports the occurrences of `after` that `before` lacks. One that became more severe counts as new.
pub(super) fn report_new(scan: &mut Scan<'_>, before: &[Occurrence], mut after: Vec<Occurrence>) {
    let file = scan.file;
    let mut old = HashMap::new();
    let left_the_tests = file.renamed_from().is_some_and(|from| is_test_code(from.expose()))
        && !is_test_code(scan.path());
    for occurrence in before.iter().filter(|_| !left_the_tests) {
        *old.entry((
            occurrence.rule.clone(),
            occurrence.fingerprint.clone(),
            occurrence.at_most,
        ))
        .or_insert(0_usize) += 1;
    }
    let first_change = file.lines().find(|(_, line)| line.kind != LineKind::Context);
    // Unchanged lines are matched first, so that a copy is reported and not its original.
    after.sort_by_key(|occurrence| is_added(file, occurrence.line));
    for occurrence in after {
        match old.get_mut(&(occurrence.rule.clone(), occurrence.fingerprint, occurrence.at_most)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let hit = match (file.position_of_new(occurrence.line), first_change) {
                    (Some(at), _) => {
                        Hit::line(&occurrence.rule, at, occurrence.summary).focus(occurrence.focus)
                    }
                    (None, Some((at, _))) => Hit::line(
                        &occurrence.rule,
                        at,
                        format!("Line {}: {}", occurrence.line, occurrence.summary),
                    ),
                    (None, None) => Hit::file(&occurrence.rule, occurrence.summary),
                };
                let hit = hit.at_most(occurrence.at_most).fix(occurrence.fix);
                scan.report(Hit { move_key: occurrence.move_key, ..hit });
            }
        }
    }
}

pub(super) fn is_added(file: &FileDiff, number: u32) -> bool {
    file.position_of_new(number).is_some_and(|at| file.line(at).kind == LineKind::Added)
}
