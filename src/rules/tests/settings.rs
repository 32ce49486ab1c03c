use super::case::run;
use crate::diff::Diff;
use crate::report::{Finding, GapReason, Severity};
use crate::rules::run::MAX_FINDINGS_IN_FILE;
use crate::rules::{RuleSet, RuleSettings, Suppression};
use crate::test_support::diffs::{change, hunks_of};
use crate::test_support::tokens::{alphanumeric, github_token};
use crate::text::Globs;

const WORKFLOW: &str = ".github/workflows/ci.yml";

fn leak(path: &str) -> Diff {
    change(path, None, Some(&github_token(1)))
}

fn findings(settings: RuleSettings, diff: &Diff) -> Vec<Finding> {
    run(&RuleSet::new(settings).unwrap(), diff).outcome.findings
}

fn graded(rule: &str, severity: Option<Severity>) -> RuleSettings {
    RuleSettings { severity: [(rule.to_owned(), severity)].into(), ..RuleSettings::default() }
}

fn suppressing(rule: &str, path: &str, reason: &str) -> RuleSettings {
    let paths = Globs::new([path]).unwrap();
    let suppress = vec![Suppression { rule: rule.into(), paths, reason: reason.into() }];
    RuleSettings { suppress, ..RuleSettings::default() }
}

#[test]
fn a_finding_blocks_from_the_blocking_severity_on() {
    let blocks = |severity, blocking_severity| {
        let settings = RuleSettings { blocking_severity, ..graded("secret", Some(severity)) };
        findings(settings, &leak("a.txt"))[0].blocks()
    };

    assert!(blocks(Severity::High, Some(Severity::High)));
    assert!(!blocks(Severity::High, Some(Severity::Critical)));
    assert!(!blocks(Severity::Critical, None));
    assert!(findings(graded("secret", None), &leak("a.txt")).is_empty());
}

#[test]
fn a_suppression_dismisses_with_its_reason_and_only_in_its_paths() {
    let found = |path| findings(suppressing("secret", "keys/**", "revoked"), &leak(path)).remove(0);

    assert_eq!(found("keys/a.txt").dismissal.unwrap().reason.expose(), "revoked");
    assert!(found("src/keys/a.txt").blocks());
    assert!(found("keys/../a.txt").blocks());
}

#[test]
fn every_problem_of_the_settings_is_reported_at_once() {
    let settings = RuleSettings {
        severity: graded("secrets", None).severity,
        ..suppressing("nope", "a", " ")
    };

    let keys: Vec<_> = RuleSet::new(settings)
        .unwrap_err()
        .problems
        .into_iter()
        .map(|problem| problem.key)
        .collect();

    assert_eq!(keys, ["severity.secrets", "suppress[0].rule", "suppress[0].reason"]);
}

#[test]
fn the_digest_changes_with_every_setting() {
    let digests = [
        RuleSettings::default(),
        RuleSettings { suggestions: false, ..RuleSettings::default() },
        RuleSettings { blocking_severity: None, ..RuleSettings::default() },
        graded("secret", None),
        suppressing("secret", "a", "why"),
        suppressing("secret", "b", "why"),
    ]
    .map(|settings| RuleSet::new(settings).unwrap().digest());

    assert_eq!(digests[0], RuleSet::default().digest());
    assert_eq!(std::collections::HashSet::from(digests).len(), 6);
}

#[test]
fn findings_past_the_bound_still_block_and_milder_ones_cannot_crowd_them_out() {
    let mild = (0..300).map(|seed| format!("{}{}\n", "AIza", alphanumeric(35, seed)));
    let grave = (0..150).map(|seed| github_token(seed) + "\n");
    let text: String = mild.chain(grave).collect();

    let found = findings(RuleSettings::default(), &change("a.txt", None, Some(&text)));

    assert_eq!(found.len(), MAX_FINDINGS_IN_FILE + 1);
    assert!(found.iter().all(Finding::blocks));
    assert_eq!(found.last().unwrap().anchor.line(), None);
}

#[test]
fn no_silent_gap_a_workflow_that_cannot_be_read_is_a_gap() {
    let aliases = format!("a: &a [{}]\nb: [{}]\n", "x,".repeat(9000), "*a,".repeat(9000));
    for text in ["on: [push\n".to_owned(), "# padding\n".repeat(110_000), aliases] {
        let gaps = run(&RuleSet::default(), &change(WORKFLOW, None, Some(&text))).gaps;

        assert_eq!(
            gaps.iter().map(|gap| gap.reason).collect::<Vec<_>>(),
            [GapReason::FileUnreadable]
        );
    }
}

#[test]
fn the_outcome_says_whether_files_were_read_whole() {
    let diff = change("a.txt", Some("a\n"), Some("b\n"));
    let read = |diff| run(&RuleSet::default(), diff).outcome.read;

    assert_eq!((read(&diff).whole_files, read(&diff).hunks_only), (1, 0));
    assert_eq!(read(&hunks_of(&diff)).hunks_only, 1);
}

#[test]
fn an_injection_is_found_in_hunks_that_name_no_file() {
    let hunk =
        b"@@ -7,1 +7,2 @@\n       - name: Greet\n+        run: echo ${{ github.head_ref }}\n";

    assert!(findings(RuleSettings::default(), &Diff::parse(hunk).unwrap())[0].blocks());
}
