//! One review of one case, compared with the case's labels.

use quorum::Record;
use quorum::report::Entry;
use serde::Serialize;

use super::suite::Case;

/// The furthest stage that a finding of a known defect reached.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Reached {
    Missed,
    Proposed,
    Kept,
    Blocking,
}

/// One trial of one case.
pub struct Review<'a> {
    pub case: &'a Case,
    pub record: &'a Record,
    /// For each defect of the case.
    pub reached: Vec<Reached>,
}

impl<'a> Review<'a> {
    pub fn new(case: &'a Case, record: &'a Record) -> Self {
        let kept = record.kept.iter().map(|finding| {
            (finding, if finding.blocking { Reached::Blocking } else { Reached::Kept })
        });
        let others = record.discarded.iter().chain(&record.unreviewed).chain(&record.minor);
        let findings = kept.chain(others.map(|finding| (finding, Reached::Proposed)));
        let reached = case.labels.expect.iter().map(|defect| {
            let of_it = findings.clone().filter(|(finding, _)| case.shows(defect, finding));
            of_it.map(|(_, reached)| reached).max().unwrap_or(Reached::Missed)
        });
        Self { case, record, reached: reached.collect() }
    }

    /// Everything that was found before any vote.
    pub fn proposed(&self) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let Record { kept, minor, discarded, unreviewed, .. } = self.record;
        kept.iter().chain(minor).chain(discarded).chain(unreviewed)
    }

    pub fn blocking(&self) -> usize {
        self.record.kept.iter().filter(|finding| finding.blocking).count()
    }

    pub fn has_gap(&self) -> bool {
        !self.record.meta.incomplete.is_empty() || !self.record.unreviewed.is_empty()
    }
}
