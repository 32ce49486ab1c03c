//! Runs every rule on every file. Each file ends up marked as read or as unread.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::scan::replaces_only_added_lines;
use super::{Hit, RuleSet, Scan};
use crate::diff::{Body, Diff, FileIndex};
use crate::report::{Finding, GapReason, Ledger, ReadStatus, RulesRead, Severity};
use crate::syntax::Parsed;
use crate::text::{Untrusted, cut, shapes};

/// The findings of one rule in one file that are listed singly. One more stands for the rest.
pub const MAX_FINDINGS_IN_FILE: usize = 100;
/// Once a change has this many findings, one stands for all of a rule's in each further file.
const MAX_FINDINGS_LISTED: usize = 10_000;
/// The count is taken between batches, so that it does not depend on the threads.
const FILES_AT_ONCE: usize = 128;
const SUMMARY_CHARS: usize = 500;

#[derive(Default)]
pub struct RulesOutcome {
    pub findings: Vec<Finding>,
    pub read: RulesRead,
}

#[derive(Default)]
struct FileOutcome {
    findings: Vec<Finding>,
    unread: Option<Untrusted>,
}

impl RuleSet {
    #[doc(hidden)]
    pub fn run(&self, diff: &Diff, parsed: &Parsed, ledger: &mut Ledger<'_>) -> RulesOutcome {
        let outcomes = self.run_files(diff, parsed);
        let mut all = RulesOutcome::default();
        for (index, (file, outcome)) in diff.files().iter().zip(outcomes).enumerate() {
            all.findings.extend(outcome.findings);
            if let Some(why) = outcome.unread {
                ledger.unread(index, GapReason::FileUnreadable, why);
            }
            if *file.body() == Body::Text {
                ledger.mark_file(index, ReadStatus::Reviewed);
                let whole = file.after().or(file.before()).is_some_and(|side| side.text.is_some());
                *if whole { &mut all.read.whole_files } else { &mut all.read.hunks_only } += 1;
            }
        }
        all
    }

    fn run_files(&self, diff: &Diff, parsed: &Parsed) -> Vec<FileOutcome> {
        let (mut outcomes, mut found) = (Vec::<FileOutcome>::new(), 0);
        for start in (0..diff.files().len()).step_by(FILES_AT_ONCE) {
            let most = if found < MAX_FINDINGS_LISTED { MAX_FINDINGS_IN_FILE } else { 0 };
            let batch = (start..diff.files().len().min(start + FILES_AT_ONCE)).into_par_iter();
            outcomes.par_extend(batch.map(|index| self.run_file(diff, index, parsed, most)));
            found += outcomes[start..].iter().map(|file| file.findings.len()).sum::<usize>();
        }
        outcomes
    }

    fn run_file(&self, diff: &Diff, index: FileIndex, parsed: &Parsed, most: usize) -> FileOutcome {
        let file = &diff.files()[index];
        let mut outcome = FileOutcome::default();
        for member in self.families() {
            let mut on = member.ids.iter().filter(|id| self.severity(id).is_some()).peekable();
            if on.peek().is_none() {
                continue;
            }
            let mut scan = Scan::new(self, file, parsed);
            member.family.check(&mut scan);
            if scan.unread.is_some() && on.any(|id| self.suppression(id, scan.path()).is_none()) {
                outcome.unread = outcome.unread.or(scan.unread);
            }
            let for_panel = member.family.is_for_panel();
            for hits in by_rule(scan.hits) {
                outcome.findings.extend(self.findings(diff, index, &hits, most, for_panel));
            }
        }
        outcome
    }

    /// `hits` are of one rule, the gravest first. At most `most` are listed, or an only one.
    fn findings(
        &self,
        diff: &Diff,
        index: FileIndex,
        hits: &[Hit],
        most: usize,
        for_panel: bool,
    ) -> Vec<Finding> {
        let (listed, rest) = hits.split_at(if hits.len() == 1 { 1 } else { hits.len().min(most) });
        let listed = listed.iter().filter_map(|hit| {
            let anchor = match hit.position {
                Some(at) => diff.anchor_line(index, at, hit.focus),
                None => diff.anchor_file(index),
            };
            let summary = cut(&shapes::mask(hit.summary.expose()), SUMMARY_CHARS).as_ref().into();
            let mut finding = self.raise(&hit.rule, anchor, summary, hit.at_most)?;
            let raised = finding.rule_mut()?;
            raised.for_panel = for_panel;
            raised.fix = hit.fix.clone().filter(|fix| {
                self.suggests() && replaces_only_added_lines(fix, &diff.files()[index])
            });
            Some(finding)
        });
        // It blocks if any of the rest would, and its id covers the file's whole change, so
        // dismissing the listed findings lets none of the others through.
        let rest = rest.first().and_then(|gravest| {
            let more = if most == 0 { "" } else { " more" };
            let summary = format!("{}{more} findings of this rule are in this file.", rest.len());
            let anchor = diff.anchor_file(index);
            let id = anchor.id(&format!("rest of rule {}", gravest.rule));
            Some(Finding {
                id,
                ..self.raise(&gravest.rule, anchor, summary.into(), gravest.at_most)?
            })
        });
        listed.chain(rest).collect()
    }
}

fn by_rule(mut hits: Vec<Hit>) -> Vec<Vec<Hit>> {
    let gravity = |hit: &Hit| Reverse(hit.at_most.unwrap_or(Severity::Critical));
    hits.sort_by(|a, b| (&a.rule, a.position, gravity(a)).cmp(&(&b.rule, b.position, gravity(b))));
    hits.dedup_by(|a, b| a.rule == b.rule && a.position == b.position);
    let mut groups: Vec<Vec<Hit>> = Vec::new();
    for hit in hits {
        match groups.last_mut() {
            Some(group) if group[0].rule == hit.rule => group.push(hit),
            _ => groups.push(vec![hit]),
        }
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(gravity));
    groups
}
