//! Gaps, grouped by cause: one outage is one entry, however many files it touched.

use std::collections::{BTreeMap, BTreeSet};

use super::phrase::Phrase;
use super::wording;
use crate::report::{Gap, GapReason, Record};
use crate::text::Untrusted;

const FILES_NAMED: usize = 5;

pub(super) struct Cause<'r> {
    pub reason: GapReason,
    /// Whether these gaps count toward the verdict, unless someone waived them.
    pub gating: bool,
    pub gaps: Vec<&'r Gap>,
}

/// Gating causes come first.
pub(super) fn causes(record: &Record) -> Vec<Cause<'_>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for gap in &record.meta.incomplete {
        let advisory = !gates(record, gap.profile.as_ref());
        groups.entry((advisory, gap.reason)).or_default().push(gap);
    }
    let cause =
        |((advisory, reason), gaps): ((bool, _), _)| Cause { reason, gating: !advisory, gaps };
    groups.into_iter().map(cause).collect()
}

/// What belongs to no profile always gates.
pub(super) fn gates(record: &Record, profile: Option<&Untrusted>) -> bool {
    profile.and_then(|id| record.meta.profiles.get(id)).is_none_or(|profile| profile.gating)
}

impl Cause<'_> {
    pub fn what(&self) -> &'static str {
        self.explanation().0
    }

    pub fn remedy(&self) -> &'static str {
        self.explanation().1
    }

    fn explanation(&self) -> (&'static str, &'static str) {
        match self.reason {
            GapReason::VoteFailed => ("A voter gave no usable answer", "Run the review again"),
            GapReason::FindingUnreadable => {
                ("The finder made a claim that could not be read", "Run the review again")
            }
            GapReason::FindingsCapped => (
                "The finder made more claims than the panel may hear",
                "Split the change, or raise maxFindings",
            ),
            GapReason::ResearchUnusable => {
                ("No claim of the finder cited a line of the change", "Run the review again")
            }
            GapReason::RequestTooLarge => (
                "Too large to be read",
                "Split the change, exclude generated files, or use a model with a larger window",
            ),
            GapReason::BudgetExhausted => {
                ("The token budget ran out", "Split the change, or raise maxReviewTokens")
            }
            GapReason::Deadline => {
                ("Time ran out", "Run the review again, or raise reviewTimeoutMs")
            }
            GapReason::FileUnreadable => (
                "A file could not be read",
                "Read the file yourself, or make it plain text of a usual size",
            ),
            GapReason::ResearchFailed => (
                "The finder gave no usable answer",
                "Run the review again; if it keeps failing, check the provider with quorum doctor",
            ),
            GapReason::SharedHead => (
                "Another open pull request has the same head commit",
                "Close one of them, or push a new commit",
            ),
        }
    }

    /// Whose gaps these are, and in which files.
    pub fn extent(&self) -> Phrase {
        let files = self.distinct(|gap| gap.file.as_ref());
        let named = files.iter().take(FILES_NAMED).map(|file| wording::path(file, None));
        let mut extent = Phrase::joined(named, ", ");
        if files.is_empty() {
            extent = Phrase::new("the change as a whole");
        } else if files.len() > FILES_NAMED {
            extent =
                extent.words(" and ").count(files.len() - FILES_NAMED, "more file", "more files");
        }
        let profiles = self.distinct(|gap| gap.profile.as_ref());
        if profiles.is_empty() {
            return extent;
        }
        let profiles = profiles.iter().take(FILES_NAMED).map(|id| Phrase::default().short(id, 80));
        let extent = extent.words(", for ").then(Phrase::joined(profiles, " and "));
        if self.gating { extent } else { extent.words(" (does not gate)") }
    }

    /// The first detail, and how many others there are.
    pub fn detail(&self) -> Phrase {
        let details = self.distinct(|gap| Some(&gap.detail));
        let first = details.first().map(|first| Phrase::default().short(first, 600));
        match details.len() {
            0 | 1 => first.unwrap_or_default(),
            all => first
                .unwrap_or_default()
                .words(" (")
                .count(all - 1, "other detail is", "other details are")
                .words(" in the JSON result)"),
        }
    }

    pub fn sentence(&self) -> Phrase {
        let start = Phrase::new(self.reason.as_str()).words(" in ").then(self.extent());
        start.words(": ").then(self.detail())
    }

    fn distinct(&self, field: fn(&Gap) -> Option<&Untrusted>) -> Vec<&Untrusted> {
        let mut seen = BTreeSet::new();
        self.gaps.iter().filter_map(|gap| field(gap)).filter(|text| seen.insert(*text)).collect()
    }
}
