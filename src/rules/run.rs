//! Runs every rule on every file. Each file ends up marked as read or as unread.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::moved::RemovedCode;
use super::scan::replaces_only_added_lines;
use super::set::LoadedFamily;
use super::{Hit, RuleSet, Scan};
use crate::diff::{Body, Diff, FileDiff, FileIndex, is_test_code};
use crate::report::{Finding, GapReason, Ledger, ReadStatus, RulesRead, Severity};
use crate::syntax::Parsed;
use crate::text::{Untrusted, cut, shapes};

/// The findings of one rule in one file that are listed singly. One more stands for the rest.
pub const MAX_FINDINGS_IN_FILE: usize = 100;
/// Once a change has this many findings, one stands for all of a rule's in each further file.
const MAX_FINDINGS_LISTED: usize = 10_000;
/// The count is taken between batches, so that it does not depend on the threads.
const FILES_AT_ONCE: usize = 128;
const MAX_SUMMARY_CHARS: usize = 500;

#[derive(Default)]
pub struct RulesOutcome {
    pub findings: Vec<Finding>,
    pub read: RulesRead,
}

#[derive(Default)]
struct FileOutcome {
    findings: Vec<Finding>,
    unread: Option<Untrusted>,
    fell_back_to_hunks: bool,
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
                let whole = !outcome.fell_back_to_hunks
                    && file.after().or(file.before()).is_some_and(|side| side.text.is_some());
                *if whole { &mut all.read.whole_files } else { &mut all.read.hunks_only } += 1;
            }
        }
        all
    }

    fn run_files(&self, diff: &Diff, parsed: &Parsed) -> Vec<FileOutcome> {
        let (mut outcomes, mut found) = (Vec::<FileOutcome>::new(), 0);
        // It costs a parse of every old file, so it waits for a hit that may have moved.
        let mut removed = None;
        for (batch, files) in diff.files().chunks(FILES_AT_ONCE).enumerate() {
            let mut scans: Vec<_> =
                files.par_iter().map(|file| self.scan_file(file, parsed)).collect();
            for (_, scan) in scans.iter_mut().flatten() {
                let path = scan.path();
                scan.hits.retain(|hit| {
                    hit.move_key.as_ref().is_none_or(|key| {
                        !removed
                            .get_or_insert_with(|| RemovedCode::of(self, diff, parsed))
                            .explains(key, path)
                    })
                });
            }
            let start = batch * FILES_AT_ONCE;
            let max_listed = if found < MAX_FINDINGS_LISTED { MAX_FINDINGS_IN_FILE } else { 0 };
            let scans = scans.into_par_iter().enumerate();
            outcomes.par_extend(
                scans.map(|(at, scans)| self.outcome(diff, start + at, scans, max_listed)),
            );
            found += outcomes[start..].iter().map(|file| file.findings.len()).sum::<usize>();
        }
        outcomes
    }

    /// One scan for each family that has a rule on.
    fn scan_file<'a>(
        &'a self,
        file: &'a FileDiff,
        parsed: &'a Parsed,
    ) -> Vec<(&'a LoadedFamily, Scan<'a>)> {
        let is_on =
            |loaded: &&LoadedFamily| loaded.ids.iter().any(|id| self.severity(id).is_some());
        let scans = self.families().iter().filter(is_on).map(|loaded| {
            let mut scan = Scan::new(self.configured(), file, parsed);
            loaded.family.check(&mut scan);
            (loaded, scan)
        });
        scans.collect()
    }

    fn outcome(
        &self,
        diff: &Diff,
        index: FileIndex,
        scans: Vec<(&LoadedFamily, Scan<'_>)>,
        max_listed: usize,
    ) -> FileOutcome {
        let mut outcome = FileOutcome::default();
        for (loaded, mut scan) in scans {
            if scan.unread.is_some()
                && loaded.ids.iter().any(|id| scan.is_on(id) && !scan.is_suppressed(id))
            {
                outcome.unread = outcome.unread.or(scan.unread.take());
            }
            outcome.fell_back_to_hunks |= scan.fell_back_to_hunks;
            // Tests run in CI, so secrets and attacks on whoever runs them keep their severity there.
            let for_panel = loaded.family.is_for_panel();
            if for_panel && !scan.hits.is_empty() && is_test_code(scan.path()) {
                scan.hits.iter_mut().for_each(|hit| hit.at_most = Some(Severity::Low));
            }
            for hits in by_rule(scan.hits) {
                outcome.findings.extend(self.findings(diff, index, &hits, max_listed, for_panel));
            }
        }
        outcome
    }

    /// `hits` are of one rule, the most severe first. At most `max_listed` are listed, or an only one.
    fn findings(
        &self,
        diff: &Diff,
        index: FileIndex,
        hits: &[Hit],
        max_listed: usize,
        for_panel: bool,
    ) -> Vec<Finding> {
        let (listed, rest) =
            hits.split_at(if hits.len() == 1 { 1 } else { hits.len().min(max_listed) });
        let listed = listed.iter().filter_map(|hit| {
            let anchor = match hit.position {
                Some(at) => diff.anchor_line(index, at, hit.focus),
                None => diff.anchor_file(index),
            };
            let summary =
                cut(&shapes::mask(hit.summary.expose()), MAX_SUMMARY_CHARS).as_ref().into();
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
        let rest = rest.first().and_then(|worst| {
            let more = if max_listed == 0 { "" } else { " more" };
            let summary = format!("{}{more} findings of this rule are in this file.", rest.len());
            let anchor = diff.anchor_file(index);
            let id = anchor.id(&format!("rest of rule {}", worst.rule));
            Some(Finding { id, ..self.raise(&worst.rule, anchor, summary.into(), worst.at_most)? })
        });
        listed.chain(rest).collect()
    }
}

fn by_rule(mut hits: Vec<Hit>) -> Vec<Vec<Hit>> {
    let rank = |hit: &Hit| Reverse(hit.at_most.unwrap_or(Severity::Critical));
    hits.sort_by(|a, b| (&a.rule, a.position, rank(a)).cmp(&(&b.rule, b.position, rank(b))));
    hits.dedup_by(|a, b| a.rule == b.rule && a.position == b.position);
    let mut groups: Vec<Vec<Hit>> = Vec::new();
    for hit in hits {
        match groups.last_mut() {
            Some(group) if group[0].rule == hit.rule => group.push(hit),
            _ => groups.push(vec![hit]),
        }
    }
    groups.iter_mut().for_each(|group| group.sort_by_key(rank));
    groups
}
