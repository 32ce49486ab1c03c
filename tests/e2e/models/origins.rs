//! Which provider the layers come to, and which key it would get. Nobody is called.

use serde_json::{Value, json};

use super::{resolving, shown};
use crate::support::model::KEY;
use crate::support::run::{Quorum, quorum};

fn with_variables(pairs: &[(&str, &str)]) -> Quorum {
    let named = pairs.iter().map(|(name, value)| (format!("QUORUM_RESEARCH_{name}"), value));
    quorum().envs(named).arg("--print-config")
}

const MODEL: (&str, &str) = ("MODEL", "any");
const WINDOW: (&str, &str) = ("CONTEXT_TOKENS", "32000");

#[test]
fn a_model_alone_means_ollama_and_a_base_url_means_openai_compatible() {
    let base_url = ("BASE_URL", "https://models.example/v1");

    let local = shown(with_variables(&[MODEL, WINDOW]).run(), "research");
    let other = shown(with_variables(&[MODEL, WINDOW, base_url]).run(), "research");

    let expected = json!({
        "protocol": "ollama", "baseUrl": "http://localhost:11434", "model": "any",
        "contextTokens": 32000, "maxTokens": 8000, "structuredOutput": "schema",
        "systemPrompt": "system", "timeoutMs": 600_000, "retries": 5, "concurrency": 1,
    });
    assert_eq!(local, expected);
    assert_eq!((&other["protocol"], other.get("concurrency")), (&"openai-compatible".into(), None));
}

#[test]
fn a_model_setting_that_is_incomplete_or_wrong_names_what_to_set() {
    let cases: [(&[_], _); 9] = [
        (&[("API_KEY", KEY)], "set QUORUM_RESEARCH_MODEL"),
        (&[("RETRIES", "1")], "set QUORUM_RESEARCH_MODEL"),
        (&[MODEL], "set QUORUM_RESEARCH_CONTEXT_TOKENS"),
        (&[MODEL, WINDOW, ("API_KEY", KEY)], "set QUORUM_RESEARCH_PRESET"),
        (&[MODEL, WINDOW, ("PRESET", "anthropic")], "ANTHROPIC_API_KEY is not set"),
        (&[MODEL, WINDOW, ("PRESET", "azure-openai")], "set QUORUM_RESEARCH_BASE_URL"),
        (&[MODEL, WINDOW, ("PRESET", "openia")], "the presets are openai, "),
        (&[MODEL, WINDOW, ("BASE_URL", "localhost:8000")], "write it as https://HOST/PATH"),
        (&[MODEL, ("CONTEXT_TOKENS", "200k")], "CONTEXT_TOKENS must be a whole number"),
    ];
    for (variables, words) in cases {
        with_variables(variables).run().exits(2).logs(words);
    }
    with_variables(&[]).env("QUORUM_VOTER_MODEL", "any").run().exits(2).logs("no finder is");
    resolving("preset: vllm, apiKeyEnv: UNSET").run().exits(2).logs("UNSET, which is not set");
}

#[test]
fn variables_win_over_the_file_and_blank_ones_do_not() {
    let quorum = resolving("preset: vllm, maxTokens: 100, retries: 1")
        .env("QUORUM_RESEARCH_MAX_TOKENS", "200")
        .env("QUORUM_RESEARCH_MODEL", " ");

    let main = shown(quorum.run(), "main");

    assert_eq!(json!([main["model"], main["maxTokens"], main["retries"]]), json!(["any", 200, 1]));
}

#[test]
fn bound_key_a_usual_variable_is_read_only_at_its_presets_origin() {
    let usual = ["OPENAI_API_KEY", "AZURE_OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"];
    let cases = [
        ("openai", "https://api.openai.com/v1/", true),
        ("openai", "http://api.openai.com/v1", false),
        ("openai", "https://api.openai.com:8443/v1", false),
        ("openai", "https://api.openai.com.models.example/v1", false),
        ("azure-openai", "https://team.openai.azure.com/openai/v1", true),
        ("azure-openai", "http://team.openai.azure.com/openai/v1", false),
        ("azure-openai", "https://teamopenai.azure.com/openai/v1", false),
        ("azure-openai", "https://models.example/team.openai.azure.com", false),
        ("bedrock", "https://bedrock-runtime.eu-west-1.amazonaws.com/openai/v1", true),
        ("bedrock", "https://bedrock-runtime.s3.amazonaws.com/openai/v1", false),
        ("vllm", "https://api.openai.com/v1", false),
    ];
    for (preset, base_url, is_read) in cases {
        let quorum = resolving(&format!("preset: {preset}, baseUrl: \"{base_url}\""));

        let main = shown(quorum.envs(usual.map(|name| (name, KEY))).run(), "main");

        assert_eq!(main["apiKeyEnv"].is_string(), is_read, "{base_url}");
    }
}

#[test]
fn bound_key_a_panel_moved_from_https_to_http_inherits_no_key() {
    let panel_at = |base_url| {
        let quorum = resolving("baseUrl: \"https://models.example/v1\", apiKeyEnv: MODEL_KEY");
        let quorum = quorum.env("QUORUM_VOTER_BASE_URL", base_url).env("QUORUM_VOTER_MODEL", "any");
        shown(quorum.run(), "voter")["apiKeyEnv"].clone()
    };

    assert_eq!(panel_at("https://models.example/other/v1"), "MODEL_KEY");
    assert_eq!(panel_at("http://models.example/v1"), Value::Null);
}

#[test]
fn bound_key_a_provider_that_variables_give_to_another_vendor_leaves_its_key_behind() {
    let cases = [
        ("preset: openai", "PRESET", "gemini"),
        ("protocol: anthropic", "PROTOCOL", "gemini"),
        ("preset: openai", "PROTOCOL", "claude-code"),
    ];
    for (server, variable, value) in cases {
        let quorum = resolving(&format!("{server}, apiKeyEnv: MODEL_KEY"))
            .env(format!("QUORUM_RESEARCH_{variable}"), value)
            .env("QUORUM_RESEARCH_MODEL", "other")
            .env("GEMINI_API_KEY", "the-other-vendors-key")
            .env("QUORUM_CLAUDE_CODE_COMMAND", super::claude_code::stand_in());

        assert_ne!(shown(quorum.run(), "main")["apiKeyEnv"], "MODEL_KEY", "{value}");
    }
}

#[test]
fn a_key_over_plain_http_to_another_machine_gets_a_warning() {
    let warns = |fields: &str| resolving(fields).run().exits(0).stderr.contains("unencrypted");

    assert!(warns("baseUrl: \"http://models.example/v1\", apiKeyEnv: MODEL_KEY"));
    assert!(!warns("baseUrl: \"http://models.example/v1\""));
    assert!(!warns("baseUrl: \"http://localhost:8000/v1\", apiKeyEnv: MODEL_KEY"));
}

#[test]
fn another_protocol_on_ollamas_port_gets_a_warning() {
    resolving("baseUrl: \"http://localhost:11434/v1\"").run().exits(0).logs("seems to be Ollama");
}
