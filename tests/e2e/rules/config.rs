//! Severities, suppressions and the user's own rules.

use super::*;

const OWN_RULES: &str = "\
id: no-print
language: python
severity: error
message: Log $TEXT instead.
rule: { pattern: print($TEXT) }
fix: log.info($TEXT)
---
id: no-unwrap
language: rust
message: This can panic.
rule: { pattern: $VALUE.unwrap() }
";

#[test]
fn config_decides_what_is_reported_and_what_blocks() {
    let diff = diff_adding("a.py", &[INJECTION, WEAK_HASH]);
    let kept = |rules, code| {
        let result = with_rules(rules).stdin(&diff).run().exits(code).json();
        brief(&result["kept"], &["rule", "blocking"])
    };

    assert_eq!(kept("{ blockingSeverity: high }", 1), ["sql-injection true", "weak-hash false"]);
    assert_eq!(
        kept("{ severity: { weak-hash: critical } }", 1),
        ["weak-hash true", "sql-injection false"]
    );
    assert_eq!(kept("{ severity: { weak-hash: off } }", 0), ["sql-injection false"]);
    with_rules("{ blockingSeverity: none }").stdin(leak("a.py")).run().exits(0);
}

#[test]
fn a_suppressed_finding_is_listed_with_its_reason_and_others_still_block() {
    let run = with_rules("{ suppress: [{ rule: secret, paths: [fixtures/], reason: Revoked }] }");

    let result = run.clone().stdin(leak("fixtures/a.py")).run().exits(0).json();

    assert_eq!(brief(&result["dismissed"], &["rule", "file"]), ["secret fixtures/a.py"]);
    assert_eq!(result["dismissed"][0]["dismissal"]["by"], "config");
    assert_eq!(result["dismissed"][0]["dismissal"]["reason"], "Revoked");
    run.stdin(leak("src/fixtures/a.py")).run().exits(1);
}

#[test]
fn a_wrong_setting_is_refused_with_its_key() {
    for (rules, cause) in [
        ("{ suppress: [{ rule: secret, paths: [a] }] }", "reason"),
        ("{ suppress: [{ rule: secret, paths: [a], reason: ' ' }] }", "rules.suppress[0].reason"),
        ("{ suppress: [{ rule: secret, paths: [], reason: a }] }", "rules.suppress[0].paths"),
        ("{ severity: { secrets: low } }", "there is no rule `secrets`"),
        ("{ severity: { secret: grave } }", "rules.severity.secret"),
        ("{ custom: [missing.yml] }", "rules.custom[0]"),
    ] {
        with_rules(rules).stdin(leak("a.py")).run().exits(2).logs(cause);
    }
}

#[test]
fn custom_rules_are_found_beside_the_config_and_graded_like_any_other() {
    let config = "version: 1\nrules: { custom: [own.yml], severity: { no-print: critical } }";
    let run = quorum().file("review/quorum.yml", config).file("review/own.yml", OWN_RULES);
    let diff = diff_adding("a.py", &["# ast-grep-ignore", "print(user)"])
        + &diff_adding("a.rs", &["fn a() { b().unwrap(); }"]);

    let result = run.args(["--config", "review/quorum.yml"]).stdin(diff).run().exits(1).json();

    assert_eq!(
        brief(&result["kept"], &["rule", "line", "severity", "summary"]),
        ["no-print 2 critical Log user instead.", "no-unwrap 1 low This can panic."]
    );
    assert_eq!(result["kept"][0]["fix"]["replacement"], "log.info(user)");
}

#[test]
fn a_wrong_custom_rule_stops_the_run_and_names_its_file() {
    let run = with_rules("{ custom: [own.yml] }").stdin(leak("a.py"));

    let ran = run.file("own.yml", OWN_RULES.replace("rust", "cobol")).run().exits(2);

    ran.logs("own.yml").logs("cobol");
}

#[test]
fn the_examples_of_the_rules_page_work_together() {
    let page = include_str!("../../../docs/rules.md");
    let blocks: Vec<_> =
        page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap()).collect();
    let run = quorum().config(blocks[0]).file("review/rules.yml", blocks[1]);

    let ran = run.stdin(diff_adding("src/a.py", &["print(user)"])).run().exits(1);

    assert_eq!(brief(&ran.json()["kept"], &["rule"]), ["no-print"]);
}
