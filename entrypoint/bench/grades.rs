//! Counts kept findings by severity, to show what another `blockAt` would let through or block.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use quorum::report::Severity;
use serde::Serialize;

use super::review::Review;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GradeCounts {
    /// `None` for findings that have no severity, as in a journal of an earlier release.
    pub severity: Option<Severity>,
    pub kept: usize,
    pub blocking: usize,
    pub on_defects: usize,
    pub on_controls: usize,
    pub older_than_change: usize,
    pub weakens: usize,
}

pub fn count(reviews: &[Review<'_>]) -> Vec<GradeCounts> {
    let mut rows: BTreeMap<_, GradeCounts> = BTreeMap::new();
    for review in reviews {
        for finding in &review.record.kept {
            let (severity, truth) = (finding.shown_severity(), review.case.truth(finding));
            let row = rows.entry(Reverse(severity)).or_default();
            row.severity = severity;
            row.kept += 1;
            row.blocking += usize::from(finding.blocking);
            row.on_defects += usize::from(truth == Some(true));
            row.on_controls += usize::from(truth == Some(false));
            row.older_than_change += usize::from(finding.grade.is_some_and(|it| !it.introduced));
            row.weakens += usize::from(finding.grade.is_some_and(|it| it.weakens));
        }
    }
    rows.into_values().collect()
}
