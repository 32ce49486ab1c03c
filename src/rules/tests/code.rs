//! The syntax rules' fixes and bounds, and the user's own rules.

use super::case::run;
use crate::diff::Diff;
use crate::report::{Finding, GapReason, Severity};
use crate::rules::{CustomRules, RuleSet, RuleSettings};
use crate::syntax::MAX_PARSE_BYTES;
use crate::test_support::diffs::{change, hunks_of};

fn findings(rules: &RuleSet, diff: &Diff) -> Vec<Finding> {
    run(rules, diff).outcome.findings
}

fn replacement(rules: &RuleSet, diff: &Diff) -> Option<String> {
    let fix = findings(rules, diff).remove(0).rule().unwrap().fix.clone()?;
    assert!(!fix.caution.is_empty());
    Some(fix.replacement.expose().to_owned())
}

fn custom(yaml: &str) -> Result<RuleSet, String> {
    let custom = vec![CustomRules { name: "review/rules.yml".into(), yaml: yaml.into() }];
    RuleSet::new(RuleSettings { custom, ..RuleSettings::default() }).map_err(|error| {
        error.problems.iter().map(|problem| problem.message.expose()).collect::<Vec<_>>().join("\n")
    })
}

#[test]
fn a_fix_replaces_the_weak_part_and_keeps_the_rest_of_its_line() {
    for (path, line, fixed) in [
        ("a.py", "d = hashlib.md5(é).hexdigest()  # id", "d = hashlib.sha256(é).hexdigest()  # id"),
        ("a.py", "requests.get(url, verify=False)", "requests.get(url, verify=True)"),
        ("a.py", "c = yaml.load(\n    f,\n    Loader=yaml.Loader)", "c = yaml.safe_load(f)"),
        ("a.js", "createHash(\"sha1\");", "createHash(\"sha256\");"),
        ("a.ts", "a({ rejectUnauthorized: false });", "a({ rejectUnauthorized: true });"),
        ("a.go", "var c = C{InsecureSkipVerify: true}", "var c = C{InsecureSkipVerify: false}"),
        (
            "A.java",
            "MessageDigest.getInstance(\"MD5\");",
            "MessageDigest.getInstance(\"SHA-256\");",
        ),
    ] {
        let whole = change(path, Some("\r\n"), Some(&format!("\r\n{line}\r\n")));
        for diff in [hunks_of(&whole), whole] {
            assert_eq!(replacement(&RuleSet::default(), &diff).as_deref(), Some(fixed));
        }
    }
}

#[test]
fn no_fix_is_offered_where_the_file_would_not_parse_or_the_rule_still_fires() {
    for new in ["d = hashlib.md5(a)\ndef broken(:\n", "d = hashlib.md5(a), hashlib.sha1(a)\n"] {
        assert_eq!(replacement(&RuleSet::default(), &change("a.py", None, Some(new))), None);
    }
}

#[test]
fn no_fix_touches_a_line_that_the_change_left_alone() {
    let old = "c = yaml.load(\n    f,\n    Loader=yaml.SafeLoader)\n";
    let diff = change("a.py", Some(old), Some(&old.replace("SafeLoader", "Loader")));

    assert_eq!(replacement(&RuleSet::default(), &diff), None);
}

#[test]
fn taking_out_a_sanitiser_introduces_the_finding_and_the_panel_is_asked() {
    let old = "def ping(host):\n    host = shlex.quote(host)\n    os.system('ping ' + host)\n";
    let new = "def ping(host):\n    os.system('ping ' + host)\n";

    let found = findings(&RuleSet::default(), &change("a.py", Some(old), Some(new)));

    assert_eq!((found.len(), found[0].anchor.line()), (1, Some(2)));
    assert_eq!(found[0].description.category.expose(), "CWE-78");
    assert!(found[0].rule().unwrap().for_panel);
}

#[test]
fn bare_hunks_with_no_file_name_meet_the_syntax_rules() {
    let diff = Diff::parse(b"@@ -1,0 +1,1 @@\n+db.execute(f\"SELECT 1 FROM {table}\")\n").unwrap();

    assert_eq!(findings(&RuleSet::default(), &diff).len(), 1);
}

#[test]
fn no_silent_gap_for_code_that_is_too_large_or_too_deep_to_parse() {
    for padding in ["a = 1\n".repeat(MAX_PARSE_BYTES / 6 + 1), "(".repeat(100_000)] {
        let diff = change("a.py", None, Some(&format!("eval(a)\n{padding}")));

        let gaps = run(&RuleSet::default(), &diff).gaps;

        assert_eq!(
            gaps.iter().map(|gap| gap.reason).collect::<Vec<_>>(),
            [GapReason::FileUnreadable]
        );
    }
}

#[test]
fn deep_nesting_within_the_bounds_hides_nothing() {
    let text = format!("eval({}a{})\n", "(".repeat(3000), ")".repeat(3000));

    assert_eq!(findings(&RuleSet::default(), &change("a.js", None, Some(&text))).len(), 1);
}

const NO_PRINT: &str = "\u{FEFF}id: no-print\r
language: Python\r
severity: error\r
message: Log $TEXT instead.\r
files: [src/**]\r
ignores: [src/cli.py]\r
rule: { pattern: print($TEXT) }\r
fix: log.info($TEXT)\r
";

#[test]
fn a_custom_rule_reports_new_code_in_its_files_whatever_a_comment_says() {
    let rules = custom(NO_PRINT).unwrap();
    let diff =
        |path| change(path, Some("print(a)\n"), Some("print(a)\n# ast-grep-ignore\nprint(b)\n"));

    let found = findings(&rules, &diff("src/a.py"));

    assert_eq!((found.len(), found[0].anchor.line()), (1, Some(3)));
    assert_eq!(found[0].description.summary.expose(), "Log b instead.");
    assert_eq!(found[0].rule().unwrap().severity, Severity::High);
    assert_eq!(replacement(&rules, &diff("src/a.py")).as_deref(), Some("log.info(b)"));
    assert!(
        ["src/cli.py", "a.py", "src/a.js"]
            .iter()
            .all(|path| findings(&rules, &diff(path)).is_empty())
    );
}

#[test]
fn no_silent_gap_for_code_too_deep_for_a_custom_rule() {
    let yaml = "id: a\nlanguage: js\nrule: { kind: array, has: { kind: number, stopBy: { kind: string } } }";
    let nested =
        |depth| change("a.js", None, Some(&format!("{}1{}", "[".repeat(depth), "]".repeat(depth))));

    assert_eq!(run(&custom(yaml).unwrap(), &nested(490)).outcome.findings.len(), 1);
    assert_eq!(run(&custom(yaml).unwrap(), &nested(5000)).gaps.len(), 1);
}

#[test]
fn a_wrong_custom_rule_is_refused_with_its_file_and_cause() {
    for (yaml, cause) in [
        (
            "id: a\nlanguage: kotlin\nrule: { pattern: a }",
            "no grammar for `kotlin`; use one of python",
        ),
        ("id: a\nlanguage: go\nrule: { kind: nonsense }", "nonsense"),
        ("id: a\nlanguage: go\nrule: { kind: call_expression }\nmesage: b", "mesage"),
        ("language: go\nrule: { kind: call_expression }", "give it an `id`"),
        ("id: a\nlanguage: go\nrule: { regex: a }", "kind"),
        ("# nothing yet\n", "holds no rule"),
    ] {
        let message = custom(yaml).unwrap_err();
        assert!(message.starts_with("review/rules.yml: ") && message.contains(cause), "{message}");
    }
    let taken = custom("id: xss\nlanguage: go\nrule: { kind: call_expression }").unwrap_err();
    assert!(taken.contains("`xss` is taken"), "{taken}");
}
