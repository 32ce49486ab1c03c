//! The presets, and the page that describes them.

use quorum::provider::PRESETS;
use serde_json::{Value, json};

use super::{review_by, shown};
use crate::support::model::{Call, KEY, Setup};
use crate::support::run::{quorum, repository_file};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository_file(name)).unwrap()
}

fn snippets(page: &str) -> impl Iterator<Item = &str> {
    page.split("```yaml\n").skip(1).map(|rest| rest.split_once("```").unwrap().0)
}

/// The cells of the table row that starts with this name, without their backticks.
fn row(page: &str, name: &str) -> Vec<String> {
    let row = page.lines().find(|line| line.starts_with(&format!("| `{name}` |"))).expect(name);
    row.split('|').skip(1).map(|cell| cell.trim().replace('`', "")).collect()
}

#[test]
fn the_page_has_a_snippet_and_a_true_row_for_each_preset() {
    let page = page("docs/providers.md");
    for preset in PRESETS.iter().map(|preset| preset.id) {
        let named = format!("  {preset}: {{ preset: {preset},");
        let line = page.lines().find(|line| line.starts_with(&named)).expect(preset);
        let cells = row(&page, preset);
        let variable = Some(cells[3].split(' ').next().unwrap()).filter(|name| *name != "none");
        let quorum = quorum().config(format!("providers:\n{line}")).arg("--print-config");

        let ran = quorum.envs(variable.map(|name| (name, KEY))).run();

        assert_eq!(ran.stderr, "");
        let provider = shown(ran, preset);
        assert_eq!(provider["apiKeyEnv"].as_str(), variable);
        assert_eq!(
            json!([provider["protocol"], provider["structuredOutput"]]),
            json!([cells[1], cells[4]])
        );
        assert!(cells[2] == "yours" || provider["baseUrl"] == *cells[2], "{provider}");
    }
}

#[test]
fn every_snippet_of_the_page_is_a_working_config() {
    let usual = PRESETS.iter().flat_map(|preset| &preset.key).map(|key| key.variables[0]);
    let keys: Vec<_> = usual.chain(["REVIEW_KEY", "GATEWAY_PASS"]).map(|it| (it, KEY)).collect();
    for snippet in snippets(&page("docs/providers.md")) {
        let quorum = quorum().config(snippet).envs(keys.clone()).arg("--print-config");

        quorum.env("QUORUM_CLAUDE_CODE_COMMAND", super::claude_code::stand_in()).run().exits(0);
    }
}

fn sent_by(preset: &str) -> Call {
    let model = Setup::default().start(Call::nothing);
    let fields = "model: any, contextTokens: 200000, apiKeyEnv: MODEL_KEY";
    let provider = format!("{{ preset: {preset}, baseUrl: \"{}\", {fields} }}", model.origin());
    review_by(&provider).run().exits(0);
    model.calls().remove(0)
}

#[test]
fn each_preset_completes_a_review_and_names_the_reply_limit_as_its_vendor_does() {
    for preset in PRESETS.iter().map(|preset| preset.id) {
        let (place, limit) = match preset {
            "openai" | "azure-openai" | "groq" | "xai" | "bedrock" => {
                ("/max_completion_tokens", 32_768)
            }
            "gemini" => ("/generationConfig/maxOutputTokens", 32_768),
            "ollama" => ("/options/num_predict", 16_000),
            "ollama-cloud" => ("/options/num_predict", 32_768),
            "vllm" | "llamacpp" | "lmstudio" => ("/max_tokens", 16_000),
            _ => ("/max_tokens", 32_768),
        };

        let seen = sent_by(preset).request;

        assert_eq!(seen.body.pointer(place), Some(&Value::from(limit)), "{preset}");
        assert_eq!(seen.header("api-key").is_some(), preset == "azure-openai");
    }
}

#[test]
fn harmless_model_openrouter_is_told_to_turn_its_plugins_off() {
    let body = sent_by("openrouter").request.body;

    for id in ["context-compression", "web"] {
        assert!(
            body["plugins"].as_array().unwrap().contains(&json!({ "id": id, "enabled": false }))
        );
    }
}
