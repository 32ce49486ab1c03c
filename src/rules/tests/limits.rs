//! Input that once cost too much time or memory. `benches/limits` measures it; these tests hold the
//! behaviour that the cheaper way must keep.

use std::collections::HashSet;

use super::case::run;
use crate::diff::{Anchor, Diff, Mode};
use crate::rules::RuleSet;
use crate::test_support::diffs::{change, snapshot};
use crate::test_support::tokens::{alphanumeric, github_token};
use crate::text::{Audience, Globs, Redactor};

#[test]
fn bounded_spend_past_10_000_findings_one_stands_for_a_files_and_still_blocks() {
    let mild: String = (0..100).map(|seed| format!("AIza{}\n", alphanumeric(35, seed))).collect();
    let file = |name: String, text: &str| (None, Some(snapshot(&name, Mode::Regular, text)));
    let mut files: Vec<_> = (0..140).map(|n| file(format!("a{n:03}.txt"), &mild)).collect();
    files.push(file("y.txt".into(), &github_token(1)));
    files.push(file("z.txt".into(), &(mild.clone() + &github_token(2))));

    let diff = Diff::compare(files, &Globs::default());
    let found = run(&RuleSet::default(), &diff).outcome.findings;

    let files: HashSet<_> = found.iter().map(|finding| finding.anchor.file()).collect();
    assert_eq!((found.len(), files.len()), (128 * 100 + 14, 142));
    let blocking = found.iter().filter(|finding| finding.blocks());
    let blocking: Vec<_> = blocking.map(|f| (f.anchor.path().expose(), f.anchor.line())).collect();
    assert_eq!(blocking, [("y.txt", Some(1)), ("z.txt", None)]);
}

#[test]
fn inert_output_megabytes_of_secrets_are_masked_and_a_short_one_splits_no_longer_one() {
    let padding = "-".repeat(1000);
    let long: Vec<_> = (0..2200).map(|n| format!("{padding}secret-{n:04}-end")).collect();
    let redactor = Redactor::default();
    redactor.hold(["secret-0"]);
    redactor.hold(&long);

    for value in [&*long[0], &long[999], &long[2199], "secret-0"] {
        assert_eq!(redactor.mask(&format!("a {value} b")), "a [redacted] b");
    }
}

#[test]
fn a_long_line_that_is_cited_twice_keeps_its_id_and_shows_each_cited_place() {
    let (filler, token) = ("a = 1; ".repeat(1000), github_token(1));
    let line = format!("first(); {filler} last({token});");
    let diff = change("a.js", None, Some(&format!("{line}\n{line}\n")));

    let [start, end] = [0, filler.len()].map(|focus| diff.anchor_line(0, 0, focus));

    let evidence = |anchor: &Anchor| anchor.evidence(&Redactor::default(), Audience::Output);
    assert!(evidence(&start).starts_with("+first();"));
    assert!(evidence(&end).contains("last([redacted])"));
    assert_eq!(start.id("rule"), end.id("rule"));
    assert_ne!(start.id("rule"), diff.anchor_line(0, 1, 0).id("rule"));
}
