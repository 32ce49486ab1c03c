//! What code scanning needs of a SARIF report. A live test holds it to the schema.

use super::*;

fn scanned(run: Quorum) -> Value {
    run.args(["--format", "sarif"]).run().json()["runs"][0].take()
}

#[test]
fn a_fingerprint_survives_moved_lines_and_tells_equal_lines_apart() {
    let fingerprints = |above: usize| {
        let lines = [vec!["pass"; above], vec![WEAK_HASH; 8]].concat();
        let run = scanned(quorum().stdin(diff_adding("a.py", &lines)));
        assert_eq!(
            run["results"][0]["locations"][0]["physicalLocation"]["region"]["startLine"],
            above + 1
        );
        brief(&run["results"], &["partialFingerprints"])
    };

    assert_eq!(fingerprints(2), fingerprints(40));
    assert_eq!(std::collections::BTreeSet::from_iter(fingerprints(2)).len(), 8);
}

#[test]
fn every_result_has_a_rule_with_help_whatever_raised_it() {
    let model = FakeModel::finding("grant(");
    let own = "id: no-print\nlanguage: python\nrule: { pattern: print($A) }";
    let run = with_rules("{ custom: [own.yml] }").file("own.yml", own).envs(model.env());

    let run = scanned(run.stdin(diff_adding("a.py", &["grant(user)", WEAK_HASH, "print(a)"])));

    let ids = brief(&run["results"], &["ruleId"]);
    assert_eq!(ids, ["panel/security", "weak-hash", "no-print"]);
    let rules = run["tool"]["driver"]["rules"].as_array().unwrap();
    let rule = |id: &str| rules.iter().find(|rule| rule["id"] == id).unwrap();
    for id in &ids {
        for field in ["shortDescription", "fullDescription", "help"] {
            assert!(rule(id)[field]["text"].is_string(), "{id} {field}");
        }
    }
    assert_eq!(rule("weak-hash")["properties"]["tags"][1], "external/cwe/cwe-328");
}

#[test]
fn no_silent_gap_a_gap_and_a_failure_are_notifications() {
    let gap = scanned(quorum().stdin(diff_adding(".github/workflows/ci.yml", &["on: [push"])));
    let failure = scanned(quorum().stdin("no diff"));

    let (gap, failure) = (&gap["invocations"][0], &failure["invocations"][0]);
    assert_eq!(gap["toolExecutionNotifications"][0]["descriptor"]["id"], "file-unreadable");
    assert_eq!(failure["toolExecutionNotifications"][0]["level"], "error");
    assert_eq!(failure["executionSuccessful"], false);
}
