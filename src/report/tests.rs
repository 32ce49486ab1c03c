//! The tally, the ledger and the gate, each on its own.

use crate::Diff;
use crate::report::Confidence::{High, Low, Medium};
use crate::report::{
    Acceptance, Gap, GapReason, Ledger, LedgerOwner, Policy, ProfileSummary, ReadStatus, Report,
    Status, Tally, Threshold, Verdict,
};

const TWO_HUNKS: &str = "--- a/a.py\n+++ b/a.py\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n@@ -8,2 +8,3 @@\n eight\n+more\n nine\n";

#[test]
fn counted_verdict_each_threshold_takes_its_number_of_votes() {
    let needed = |threshold: Threshold| [1, 3, 4].map(|voters| threshold.needed(voters));

    assert_eq!(needed(Threshold::Unanimous), [Some(1), Some(3), Some(4)]);
    assert_eq!(needed(Threshold::Majority), [Some(1), Some(2), Some(3)]);
    assert_eq!(needed(Threshold::Any), [Some(1); 3]);
    assert_eq!(needed(Threshold::MinVotes(2)), [Some(2); 3]);
    assert_eq!(needed(Threshold::Off), [None; 3]);
}

#[test]
fn counted_verdict_the_highest_level_that_is_reached_stands() {
    let policy = Policy { low: Threshold::Any, ..Policy::default() };
    let verdicts =
        [0, 1, 2, 3].map(|keep| Tally { keep, reject: 3 - keep, failed: 0 }.verdict(policy));

    assert_eq!(
        verdicts,
        [Verdict::Discarded, Verdict::Kept(Low), Verdict::Kept(Medium), Verdict::Kept(High)]
    );
}

fn closed(settled: &[(usize, usize)]) -> (Status, Vec<GapReason>) {
    let diff = Diff::parse(TWO_HUNKS.as_bytes()).unwrap();
    let mut ledger = Ledger::new(&diff, LedgerOwner::Profile { id: "p".into(), gating: true });
    for &(start, end) in settled {
        ledger.mark(0, start..end, ReadStatus::Reviewed);
    }
    let (coverage, gaps) = Ledger::close(&diff, vec![ledger]);
    (coverage[0].status, gaps.iter().map(|gap| gap.reason).collect())
}

#[test]
fn no_silent_gap_a_changed_line_that_nobody_settled_is_a_gap() {
    for settled in [&[][..], &[(0, 3)], &[(2, 6)], &[(0, 2), (3, 6)], &[(0, 4), (5, 6)]] {
        assert_eq!(closed(settled), (Status::Gap, vec![GapReason::FileUnreadable]), "{settled:?}");
    }
}

#[test]
fn changed_lines_can_be_settled_in_any_order_and_context_is_not_owed() {
    for settled in [&[(0, 6)][..], &[(4, 5), (1, 3)], &[(0, 6), (1, 2)]] {
        assert_eq!(closed(settled), (Status::Reviewed, vec![]), "{settled:?}");
    }
}

#[test]
fn no_silent_gap_an_excluded_file_is_still_owed_to_the_rules() {
    let diff = Diff::parse(TWO_HUNKS.as_bytes()).unwrap();
    let mut rules = Ledger::new(&diff, LedgerOwner::Rules);
    rules.exclude(0);

    let (coverage, gaps) = Ledger::close(&diff, vec![rules]);

    assert_eq!((coverage[0].status, gaps[0].profile.is_none()), (Status::Gap, true));
}

fn exit(reason: GapReason, change: impl Fn(&mut Report)) -> u8 {
    let mut report = Report::default();
    let mut gap = Gap::new(reason, None, "");
    gap.profile = Some("p".into());
    report.gaps.push(gap);
    change(&mut report);
    let record = report.record();
    assert_eq!(record.meta.incomplete.len(), 1, "a gap stays in the result");
    record.exit_code
}

#[test]
fn no_silent_gap_every_reason_fails_the_gate_until_someone_waives_it() {
    use GapReason::*;
    for (reason, plain, lifted) in [
        (VoteFailed, 4, 0),
        (FindingUnreadable, 4, 0),
        (FindingsCapped, 4, 0),
        (ResearchUnusable, 4, 0),
        (RequestTooLarge, 4, 4),
        (BudgetExhausted, 4, 4),
        (Deadline, 4, 4),
        (FileUnreadable, 4, 4),
        (SharedHead, 4, 4),
        (ResearchFailed, 3, 3),
    ] {
        let accept = |report: &mut Report| {
            report.accepted = Some(Acceptance::new("a".into(), "b".into(), "c".into()))
        };
        let not_gating = |report: &mut Report| {
            report.profiles.insert("p".into(), ProfileSummary::default());
        };

        assert_eq!(exit(reason, |_| {}), plain, "{reason:?}");
        assert_eq!(exit(reason, |report| report.allow_incomplete = true), lifted, "{reason:?}");
        assert_eq!((exit(reason, accept), exit(reason, not_gating)), (0, 0), "{reason:?}");
        assert_eq!(serde_json::to_value(reason).unwrap(), reason.as_str());
    }
}
