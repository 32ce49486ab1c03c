//! Gaps and failed votes, grouped by cause, so that one outage is said once however much it touched.

use std::collections::{BTreeMap, BTreeSet};

use super::phrase::Phrase;
use super::wording;
use crate::model::needs_fix;
use crate::report::{Entry, Gap, GapReason, Record};
use crate::text::Untrusted;

const FILES_NAMED: usize = 5;
const RERUN: &str = "Run the review again";
const FIX_PROVIDER: &str = "Correct what the error names; quorum doctor tries each provider";

/// The gaps that have one reason.
pub(super) struct Cause<'r> {
    pub reason: GapReason,
    /// Whether these gaps count toward the verdict, unless someone waived them.
    pub gating: bool,
    gaps: Vec<&'r Gap>,
    /// The detail to show. `None` if earlier causes show all that it has.
    detail: Option<&'r Untrusted>,
}

/// Gating causes come first, led by a failed finder, which makes the outcome an error.
pub(super) fn causes(record: &Record) -> Vec<Cause<'_>> {
    let mut groups: BTreeMap<_, Vec<&Gap>> = BTreeMap::new();
    for gap in &record.meta.incomplete {
        let advisory = !gates(record, gap.profile.as_ref());
        let key = (advisory, gap.reason != GapReason::ResearchFailed, gap.reason);
        groups.entry(key).or_default().push(gap);
    }
    let mut causes = Vec::new();
    for ((advisory, _, reason), gaps) in groups {
        let details = gaps.iter().map(|&gap| &gap.detail).filter(|it| !is_shown(it, &causes));
        let detail = details.min_by_key(|detail| !needs_fix(detail.expose()));
        causes.push(Cause { reason, gating: !advisory, gaps, detail });
    }
    causes
}

fn is_shown(text: &Untrusted, causes: &[Cause<'_>]) -> bool {
    causes.iter().any(|cause| cause.detail == Some(text))
}

/// The lines of the run's error, unless one of `causes` shows it.
pub(super) fn error_lines(record: &Record, causes: &[Cause<'_>]) -> Vec<Phrase> {
    let error = record.meta.error.iter().filter(|error| !is_shown(error, causes));
    let lines = error.flat_map(|error| error.expose().lines());
    lines.map(|line| Phrase::default().prose(&line.into())).collect()
}

/// Each error of a vote that none of `causes` shows, with the number of votes that it cost.
pub(super) fn failed_votes<'r>(
    entries: impl IntoIterator<Item = &'r Entry>,
    causes: &[Cause<'_>],
) -> Vec<Phrase> {
    let mut counts: BTreeMap<&Untrusted, u64> = BTreeMap::new();
    for error in vote_errors(entries).filter(|error| !is_shown(error, causes)) {
        *counts.entry(error).or_default() += 1;
    }
    let line = |(error, count)| Phrase::default().number(count).words(" failed: ").prose(error);
    counts.into_iter().map(line).collect()
}

/// The notices. One about a stopped provider leaves out the error if a gap or a vote holds it.
pub(super) fn notices(record: &Record) -> Vec<Phrase> {
    let is_said = |error: &str| {
        let details = causes(record).into_iter().filter_map(|cause| cause.detail);
        let mut said = details.chain(vote_errors(record.kept.iter().chain(&record.unreviewed)));
        said.any(|text| text.expose().contains(error))
    };
    let notice = |notice: &Untrusted| match notice.expose().split_once(": ") {
        Some((what, error)) if what.starts_with("stopped calling ") && is_said(error) => {
            Phrase::default().prose(&what.into())
        }
        _ => Phrase::default().prose(notice),
    };
    record.meta.notices.iter().map(notice).collect()
}

/// What to do about findings that are unreviewed because votes failed.
pub(super) fn unreviewed_remedy(record: &Record) -> &'static str {
    let lasting = vote_errors(&record.unreviewed).any(|error| needs_fix(error.expose()));
    if lasting { FIX_PROVIDER } else { RERUN }
}

fn vote_errors<'r>(
    entries: impl IntoIterator<Item = &'r Entry>,
) -> impl Iterator<Item = &'r Untrusted> {
    entries.into_iter().flat_map(|entry| &entry.votes).filter_map(|vote| vote.error.as_ref())
}

/// Whether a gap or a finding of this profile gates. One of no profile always does.
pub(super) fn gates(record: &Record, profile: Option<&Untrusted>) -> bool {
    profile.and_then(|id| record.meta.profiles.get(id)).is_none_or(|profile| profile.gating)
}

impl Cause<'_> {
    pub fn what(&self) -> &'static str {
        self.explanation().0
    }

    pub fn remedy(&self) -> &'static str {
        let any_detail =
            |test: fn(&str) -> bool| self.gaps.iter().any(|gap| test(gap.detail.expose()));
        match self.reason {
            GapReason::VoteFailed | GapReason::ResearchFailed if any_detail(needs_fix) => {
                FIX_PROVIDER
            }
            GapReason::BudgetExhausted if any_detail(|it| it.contains("maxPullRequestTokens")) => {
                "Have a maintainer comment /quorum review, or raise maxPullRequestTokens"
            }
            _ => self.explanation().1,
        }
    }

    /// What happened, and the usual remedy.
    fn explanation(&self) -> (&'static str, &'static str) {
        match self.reason {
            GapReason::VoteFailed => ("A voter gave no usable answer", RERUN),
            GapReason::FindingUnreadable => {
                ("The finder made a claim that could not be read", RERUN)
            }
            GapReason::FindingsCapped => (
                "The finder made more claims than the panel may vote on",
                "Split the change, or raise maxFindings",
            ),
            GapReason::ResearchUnusable => {
                ("No claim of the finder cited a line of the change", RERUN)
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

    /// One detail, and how many others there are.
    pub fn detail(&self) -> Phrase {
        let Some(detail) = self.detail else { return Phrase::new("the same as above") };
        let detail = Phrase::default().prose(detail);
        match self.distinct(|gap| Some(&gap.detail)).len() {
            0 | 1 => detail,
            all => detail
                .words(" (")
                .count(all - 1, "other detail is", "other details are")
                .words(" in the JSON result)"),
        }
    }

    fn distinct(&self, field: fn(&Gap) -> Option<&Untrusted>) -> Vec<&Untrusted> {
        let mut seen = BTreeSet::new();
        self.gaps.iter().filter_map(|gap| field(gap)).filter(|text| seen.insert(*text)).collect()
    }
}
