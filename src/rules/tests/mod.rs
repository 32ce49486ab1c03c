//! The rules: every one on every case, then what the cases cannot show.

mod case;
mod cases;
mod code;
mod compact;
mod fixes;
mod limits;
mod lockfiles;
mod page;
mod settings;
mod shapes;

use std::collections::BTreeSet;

use case::{DiffForm, Expect, run};

use crate::rules::RuleSet;
use crate::test_support::diffs::{change, hunks_of};

/// These need a discussion or a finder's reply, and are tested with those.
const RAISED_BY_THE_REVIEW: [&str; 2] = ["injection-acted-on", "refused-path"];

#[test]
fn every_rule_has_a_case_that_fires_and_a_near_miss() {
    let (rules, cases) = (RuleSet::default(), cases::all());
    let ids = rules.rules().map(|rule| rule.id.as_str());
    let expected: BTreeSet<_> = ids.filter(|id| !RAISED_BY_THE_REVIEW.contains(id)).collect();

    for expect in [Expect::Fires, Expect::NearMiss] {
        let covered = cases.iter().filter(|case| case.expect == expect).map(|case| case.rule);
        assert_eq!(covered.collect::<BTreeSet<_>>(), expected, "{expect:?}");
    }
}

#[test]
fn every_rule_runs_on_every_case_and_reports_only_what_is_marked() {
    let (rules, cases) = (RuleSet::default(), cases::all());
    let forms = [DiffForm::Whole, DiffForm::Hunks, DiffForm::WithCrlfAndBom];

    let wrong: Vec<_> = cases
        .iter()
        .flat_map(|case| forms.iter().filter_map(|&form| case.check(&rules, form).err()))
        .collect();

    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n\n"));
}

#[test]
fn no_rule_reports_what_a_file_already_held() {
    let rules = RuleSet::default();
    for case in cases::all().iter().filter(|case| case.is_text()) {
        let old = case.after();
        let diff = change(&case.path, Some(&old), Some(&format!("\n{old}")));

        let found = run(&rules, &diff).outcome.findings;

        assert!(
            found.is_empty(),
            "{}:\n{old}\n{:?}",
            case.path,
            found[0].description.summary.expose()
        );
    }
}

#[test]
fn no_rule_panics_on_a_case_that_is_cut_or_has_a_stray_character() {
    let rules = RuleSet::default();
    let mut random = fastrand::Rng::with_seed(4);
    for case in cases::all().iter().filter(|case| case.is_text()) {
        for stray in ["é", "\"", "\r", "${{", "\n  ", "*a"] {
            let mut text = case.after();
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            text.insert_str(at, stray);
            let cut = &text[text.floor_char_boundary(random.usize(..=at))..];
            let diff = change(&case.path, Some(cut), Some(&text));

            for diff in [hunks_of(&diff), diff, change(&case.path, None, Some(&text))] {
                let found = run(&rules, &diff).outcome.findings;
                assert!(found.iter().all(|finding| {
                    rules.rule(finding.rule().unwrap().rule.expose()).is_some()
                }));
            }
        }
    }
}
