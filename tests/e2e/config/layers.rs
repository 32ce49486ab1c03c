use super::*;
use crate::support::tokens;

const LOCAL: &str = "providers:\n  main: { model: from-file, contextTokens: 32000, retries: 2 }\n";

fn running(run: Quorum) -> Vec<String> {
    let config = in_force(run);
    let profiles = config["profiles"].as_object().unwrap().iter();
    profiles.filter(|(_, it)| it["enabled"] == true).map(|(id, _)| id.clone()).collect()
}

#[test]
fn a_variable_replaces_one_key_of_the_file_and_a_blank_one_none() {
    let run = quorum().config(LOCAL).env("QUORUM_RESEARCH_MODEL", " from-variable\r\n");

    let provider = in_force(run.env("QUORUM_RESEARCH_RETRIES", " "))["providers"]["main"].take();

    assert_eq!(provider["model"], "from-variable");
    assert_eq!((&provider["retries"], &provider["timeoutMs"]), (&json!(2), &json!(600_000)));
}

#[test]
fn profiles_are_chosen_by_the_flag_then_the_variable_then_the_file_then_the_default() {
    let file = quorum().config("profiles:\n  code-review:\n  security: { enabled: false }\n");
    let variable = file.clone().env("QUORUM_PROFILES", "Security, code-review");

    assert_eq!(running(quorum()), ["security", "trust-boundary"]);
    assert_eq!(running(file), ["code-review", "trust-boundary"]);
    assert_eq!(running(variable.clone()), ["code-review", "security"]);
    assert_eq!(running(variable.args(["-p", "trust-boundary"])), ["trust-boundary"]);
}

#[test]
fn the_flag_names_the_config_before_the_variable_does() {
    let run = quorum().file("other.yml", "maxFindings: 7");
    let run = run.clone().env("QUORUM_CONFIG", run.path("other.yml"));

    assert_eq!(in_force(run.clone())["maxFindings"], 7);
    assert_eq!(in_force(run.config("maxFindings: 8"))["maxFindings"], 8);
}

#[test]
fn the_inputs_of_the_action_mean_nothing_to_the_command_line() {
    assert_eq!(in_force(quorum().env("INPUT_MODEL", "stray"))["providers"], json!({}));
}

#[test]
fn an_unknown_variable_is_refused_unless_the_config_takes_a_key_from_it() {
    let model = FakeModel::quiet();
    let config = format!("providers:\n  main: {}", model.yaml("").replace("MODEL_KEY", "QUORUM_K"));
    let slips = quorum().env("QUORUM_MODEL", "m").env("QUORUM_K", KEY);

    let told = problems(slips.clone());

    assert_starts(&told, &["QUORUM_K is set", "QUORUM_MODEL is set"]);
    assert!(told[1].ends_with("did you mean QUORUM_RESEARCH_MODEL?") && !told[0].contains(KEY));
    slips.env("QUORUM_MODEL", "").config(config).stdin(change()).run().exits(0);
    assert!(model.saw(KEY));
}

#[test]
fn no_silent_gap_an_incomplete_model_setting_never_falls_back_to_the_rules() {
    let cases: [(&[(&str, &str)], &str); 7] = [
        (&[("RESEARCH_API_KEY", KEY)], "QUORUM_RESEARCH_MODEL"),
        (&[("RESEARCH_MODEL", "m")], "QUORUM_RESEARCH_CONTEXT_TOKENS"),
        (&[("RESEARCH_CONTEXT_TOKENS", "32000")], "QUORUM_RESEARCH_MODEL"),
        (&[("RESEARCH_MODEL", "m"), ("RESEARCH_CONTEXT_TOKENS", "32k")], "in digits"),
        (&[("RESEARCH_MODEL", "m"), ("RESEARCH_CONTEXT_TOKENS", "1000")], "no room for a diff"),
        (&[("RESEARCH_PRESET", "anthropic")], "ANTHROPIC_API_KEY"),
        (&[("VOTER_MODEL", "m")], "no finder"),
    ];
    for (variables, words) in cases {
        let variables = variables.iter().map(|(name, value)| (format!("QUORUM_{name}"), value));

        quorum().envs(variables).stdin(change()).arg("--dry-run").run().exits(2).logs(words);
    }
    let run = quorum().config("providers:\n  main: {}\n").stdin(change());
    run.run().exits(2).logs("quorum.yml:2: providers.main: provider main needs a model");
}

#[test]
fn inert_output_the_printed_config_holds_no_secret_and_costs_no_call() {
    let model = FakeModel::quiet();
    let (written, named, token) = ("short", tokens::password(1), tokens::github_token(2));
    let more = format!(
        "headers: {{ x-team: {written}, x-gate: {{ env: GATE }} }}, extraBody: {{ user: {KEY} }}"
    );
    let config = format!(
        "providers:\n  main: {}\nprofiles:\n  security: {{ guidelines: [{{ text: {token} }}] }}\n",
        model.yaml(&more)
    );

    let shown = in_force(quorum().config(config).env("MODEL_KEY", KEY).env("GATE", &named));

    assert_eq!(shown["providers"]["main"]["apiKeyEnv"], "MODEL_KEY");
    assert_eq!(shown["providers"]["main"]["headers"]["x-team"], "[redacted]");
    for secret in [KEY, &format!("\"{written}\""), &named, &token] {
        assert!(!shown.to_string().contains(secret), "{secret} in {shown}");
    }
    assert!(!in_force(quorum().envs(model.env())).to_string().contains(KEY));
    assert!(model.requests().is_empty());
}
