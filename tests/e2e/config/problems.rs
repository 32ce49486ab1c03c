use super::*;

#[test]
fn every_problem_is_told_at_once_with_its_path_and_line() {
    let config = "\
version: 1
max_findings: 5
concurrency: 0
exclude: [\"docs/**\", \"a[\"]
profiles:
  security:
    gating: no
    policy: { high: { minVotes: 4 } }
  naming:
    prompts: { research: { file: missing.md } }
rules:
  severity: { no-such-rule: low }
partBytes: 1
partBytes: 2
";

    let told = problems(quorum().config(config).env("QUORUM_TYPO", "1"));

    assert_starts(
        &told,
        &[
            "quorum.yml:2: max_findings: unknown key; did you mean maxFindings?",
            "quorum.yml:3: concurrency: it must be 1 or more",
            "quorum.yml:4: exclude[1]: ",
            "quorum.yml:7: profiles.security.gating: expected true or false",
            "quorum.yml:8: profiles.security.policy.high: minVotes must be from 1 to 3",
            "quorum.yml:10: profiles.naming.prompts.research.file: there is no file missing.md",
            "quorum.yml:12: rules.severity.no-such-rule: ",
            "quorum.yml:14: partBytes: this key is repeated",
            "QUORUM_TYPO is set",
        ],
    );
}

#[test]
fn unknown_and_repeated_keys_are_found_at_any_depth_in_yaml_and_json() {
    let lens = "profiles:\n  security:\n    lenses:\n      - id: a\n        question: Is it?\n";
    let cases = [
        (format!("{lens}        weight: 2\n"), ":6: profiles.security.lenses[0].weight: unknown"),
        (format!("{lens}        id: b\n"), ":6: profiles.security.lenses[0].id: this key is rep"),
        ("{\"rules\": {\n\"custom\": [],\n\"custom\": []}}".into(), ":3: rules.custom: this key"),
        ("{\"rules\": {\n\"strict\": true}}".into(), ":2: rules.strict: unknown key"),
    ];
    for (config, start) in cases {
        assert_starts(&problems(quorum().config(config)), &[&format!("quorum.yml{start}")]);
    }
}

#[test]
fn one_slip_is_one_message() {
    let cases = [
        ("providers:\n  a: { model: m, contextTokens: lots }", "providers.a.contextTokens: "),
        (
            "providers:\n  a: { model: 3.5, contextTokens: 9000 }",
            "providers.a.model: expected text in quotes",
        ),
        ("rules:\n  blockingSeverity: severe", "rules.blockingSeverity: expected one of"),
        ("profiles:\n  a: { extends: a }", "profiles.a.extends: it leads in a circle"),
        ("profiles:\n  securty: {}", "profiles.securty: it needs prompts.research or extends"),
        ("\nexclude: vendor/**", "exclude: expected a list"),
        ("\nexclude: ['vendor\\**']", "exclude[0]: write / between folders"),
        ("\nexclude: ['vendor/**, dist/**']", "exclude[0]: give each pattern an entry"),
        ("\nexclude: ['!src/**']", "exclude[0]: a pattern cannot be negated"),
        ("\nexclude: [“vendor/**”]", "exclude[0]: its quotes are curly"),
        ("\nmaxFindings: 200.000", "maxFindings: expected a whole number"),
        ("\nversion: '2'", "version: this release of quorum reads version 1"),
        ("profiles:\n  a: { prompts: { research: a.md } }", "profiles.a.prompts.research: this"),
        ("rules:\n  severity: { secret: false }", "rules.severity.secret: expected one of"),
        ("rules:\n  severity: { secret: [low] }", "rules.severity.secret: expected one keyword"),
        ("rules:\n  severity: { secret: { a: 1 } }", "rules.severity.secret: expected one of"),
        (
            "profiles:\n  security: { policy: { high: { minVotes: 2, of: 3 } } }",
            "profiles.security.policy.high: minVotes must be the only key",
        ),
        ("colour: blue\nversion: 2", "version: this release of quorum reads version 1"),
        ("rules:\n\tsuggestions: true", "this is not valid YAML"),
    ];
    for (config, start) in cases {
        assert_starts(&problems(quorum().config(config)), &[&format!("quorum.yml:2: {start}")]);
    }
}

#[test]
fn an_unknown_profile_is_refused_with_those_that_exist() {
    let told = problems(quorum().args(["-p", "style"]));

    assert_starts(&told, &["there is no profile style; there are security, "]);
    quorum().args(["-p", "security", "--print-config"]).run().exits(0).logs("profiles do not run");
}

#[test]
fn a_built_in_profile_in_other_letters_is_not_taken_for_a_new_one() {
    let told = problems(quorum().config("profiles: { Security: { extends: security } }"));

    assert!(told[0].contains("write it in small letters"), "{told:?}");
}

#[test]
fn one_anchor_may_be_used_many_times() {
    let config = format!("exclude:\n- &a vendor\n{}", "- *a\n".repeat(200));

    assert_eq!(in_force(quorum().config(&config))["exclude"][200], "vendor");
}

#[test]
fn a_second_document_is_refused_and_never_passed_over() {
    problems(quorum().config("maxFindings: 5\n---\nmaxFindings: 6\n"));
}

#[test]
fn a_key_that_is_pasted_into_the_config_is_refused_and_not_repeated() {
    for key in ["apiKey", "apiKeyEnv"] {
        let config = format!("providers:\n  a: {{ preset: openai, model: m, {key}: {KEY} }}");

        let told = problems(quorum().config(config)).join("\n");

        assert!(told.contains(&format!("providers.a.{key}: ")) && !told.contains(KEY), "{told}");
    }
}

#[test]
fn bounded_spend_an_alias_bomb_and_deep_nesting_are_refused() {
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{},", n - 1).repeat(9));
    let bomb = "a0: &a0 x\n".to_owned() + &(1..12).map(level).collect::<String>();
    let deep = format!("exclude: {}{}", "[".repeat(100), "]".repeat(100));

    for config in [bomb, deep] {
        quorum().config(config).run().exits(2).logs("simplify it");
    }
}

#[test]
fn the_largest_numbers_cause_no_crash() {
    let (model, most) = (FakeModel::finding("charge("), u64::MAX);
    let provider = model.yaml(&format!("concurrency: {most}, timeoutMs: {most}"));
    let keys = "relatedCodeBytes maxFindings concurrency partBytes maxReviewTokens reviewTimeoutMs";
    let limits: String = keys.split(' ').map(|key| format!("{key}: {most}\n")).collect();
    let run = quorum().config(format!("providers:\n  main: {provider}\n{limits}"));
    let run = run.env("MODEL_KEY", KEY).stdin(change());

    run.run().exits(1);
    run.env("QUORUM_RESEARCH_CONTEXT_TOKENS", most.to_string()).arg("--dry-run").run().exits(0);
}

#[test]
fn a_wrong_severity_does_not_hide_a_misspelt_rule_beside_it() {
    let run = quorum().config("rules: { severity: { sqlinjection: off, weak-hash: false } }");

    run.run().exits(2).logs("rules.severity.sqlinjection").logs("rules.severity.weak-hash");
}
