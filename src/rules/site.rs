//! Tells what a change introduces from what the file already had, for rules whose shape spans
//! lines. Such a rule lists its sites on both sides of the change, and the new ones are reported.

use std::borrow::Cow;
use std::collections::HashMap;

use super::{Hit, Scan};
use crate::diff::{FileDiff, LineKind};
use crate::report::{Fix, Severity};

/// A place where a rule's shape stands.
pub(super) struct Site {
    pub rule: Cow<'static, str>,
    /// The number of the line on its side.
    pub line: u32,
    /// Equal for a site that was only moved or indented.
    pub identity: String,
    pub summary: String,
    pub at_most: Option<Severity>,
    pub fix: Option<Fix>,
}

impl Site {
    pub fn new(
        rule: impl Into<Cow<'static, str>>,
        line: u32,
        identity: impl Into<String>,
        summary: impl Into<String>,
    ) -> Self {
        let (identity, summary) = (identity.into(), summary.into());
        Self { rule: rule.into(), line, identity, summary, at_most: None, fix: None }
    }

    #[must_use]
    pub fn at_most(self, at_most: impl Into<Option<Severity>>) -> Self {
        Self { at_most: at_most.into(), ..self }
    }
}

/// Reports the sites of `after` that `before` lacks. One that became graver counts as new.
pub(super) fn report_new(scan: &mut Scan<'_>, before: &[Site], mut after: Vec<Site>) {
    let file = scan.file;
    let mut old = HashMap::new();
    for site in before {
        *old.entry((site.rule.clone(), site.identity.clone(), site.at_most)).or_insert(0_usize) +=
            1;
    }
    let first_change = file.lines().find(|(_, line)| line.kind != LineKind::Context);
    // Unchanged lines claim their old selves first, so that a copy is blamed and not the original.
    after.sort_by_key(|site| is_added(file, site.line));
    for site in after {
        match old.get_mut(&(site.rule.clone(), site.identity, site.at_most)) {
            Some(count) if *count > 0 => *count -= 1,
            _ => {
                let hit = match (file.position_of_new(site.line), first_change) {
                    (Some(at), _) => Hit::line(&site.rule, at, site.summary),
                    (None, Some((at, _))) => {
                        Hit::line(&site.rule, at, format!("Line {}: {}", site.line, site.summary))
                    }
                    (None, None) => Hit::file(&site.rule, site.summary),
                };
                scan.report(hit.at_most(site.at_most).fix(site.fix));
            }
        }
    }
}

pub(super) fn is_added(file: &FileDiff, number: u32) -> bool {
    file.position_of_new(number).is_some_and(|at| file.line(at).kind == LineKind::Added)
}
