//! Three protocols against a real Ollama. Its model is too small to judge code, so these tests
//! are about the wire.

use serde_json::{Value, json};

use crate::setup::required;
use crate::support::run::{Quorum, diff_adding, quorum};

const DEFECT: &str = "grant(request.user)";
const MESSAGES: &str =
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}";
const TURN: &str = "<|im_start|>assistant\n";
const WINDOW: u32 = 4096;

/// Derives a model from `smol`, with text of its own between the messages and the answer.
fn create(name: &str, added: &str, window: u32) {
    let body = json!({
        "model": name,
        "from": "smol",
        "template": format!("{MESSAGES}{added}{TURN}"),
        "parameters": { "num_ctx": window, "temperature": 0, "repeat_penalty": 1 },
        "stream": false,
    });
    let request = reqwest::Client::builder().no_proxy().build().unwrap();
    let request = request.post(required("LIVE_OLLAMA") + "/api/create").json(&body);
    let runtime = tokio::runtime::Runtime::new().unwrap();
    runtime.block_on(async { request.send().await.unwrap().error_for_status().unwrap() });
}

/// A model that reads the whole prompt, and is then led by its template to repeat `answer`.
/// With fewer rounds or a longer free text it strays now and then.
fn create_coached(name: &str, answer: &Value) {
    let round = format!("<|im_start|>user\nSay it again.<|im_end|>\n{TURN}{answer}<|im_end|>\n");
    create(name, &(round.repeat(5) + "<|im_start|>user\nSay it again.<|im_end|>\n"), WINDOW);
}

fn served(protocol: &str, model: &str) -> Quorum {
    let path = if protocol == "openai-compatible" { "/v1" } else { "" };
    let settings = [
        ("PROTOCOL", protocol),
        ("BASE_URL", &(required("LIVE_OLLAMA") + path)),
        ("MODEL", model),
        ("CONTEXT_TOKENS", &WINDOW.to_string()),
        ("MAX_TOKENS", "80"),
    ];
    let variables = settings.map(|(name, value)| (format!("QUORUM_RESEARCH_{name}"), value));
    quorum().envs(variables).stdin(diff_adding("app.py", &[DEFECT]))
}

/// Ollama loads the model anew for each window, so one test takes the cases in turn.
#[test]
fn no_silent_gap_real_ollama_completes_reviews_and_none_passes_with_a_cut_prompt() {
    whole_reviews_work_on_three_protocols();
    the_native_api_refuses_an_overflow();
    the_silent_cut_on_v1_is_caught();
}

fn whole_reviews_work_on_three_protocols() {
    let finding = json!({
        "file": "app.py", "line": 1, "category": "access", "quote": "grant", "summary": "No check.",
    });
    create_coached("finder", &json!({ "findings": [finding] }));
    create_coached("voter", &json!({ "reasoning": "ok", "keep": true }));
    for protocol in ["ollama", "openai-compatible", "anthropic"] {
        let quorum = served(protocol, "finder").env("QUORUM_VOTER_MODEL", "voter");

        let result = quorum.env("QUORUM_VOTER_CONTEXT_TOKENS", "4096").run().exits(1).json();

        let (kept, usage) = (&result["kept"][0], &result["meta"]["usage"]);
        assert_eq!(
            json!([kept["file"], kept["keptVotes"], usage["calls"]]),
            json!(["app.py", 3, 4])
        );
        assert!(usage["inputTokens"].as_u64() > Some(1000) && usage["outputTokens"] != 0);
    }
    served("ollama", "voter").arg("doctor").run().exits(0).prints("voter answered");
}

/// Quorum cannot count a chat template, so a long one overflows behind its size guard.
fn the_native_api_refuses_an_overflow() {
    create("wordy", &"one two three four ".repeat(1100), WINDOW);

    let ran = served("ollama", "wordy").run().exits(4).logs("exceeds the context length");

    assert_eq!(ran.json()["meta"]["incomplete"][0]["reason"], "request-too-large");
}

fn the_silent_cut_on_v1_is_caught() {
    create("narrow", "", 128);
    for protocol in ["openai-compatible", "anthropic"] {
        let quorum = served(protocol, "narrow").env("QUORUM_RESEARCH_MAX_TOKENS", "4");

        let ran = quorum.run().exits(4).logs("so it read only some of it");

        assert_eq!(ran.json()["meta"]["incomplete"][0]["reason"], "request-too-large");
    }

    // This cut is too slight to make the count implausible, but the count is the window exactly.
    create("slightly-narrow", &"one two three four ".repeat(450), 2048);
    let quorum = served("openai-compatible", "slightly-narrow");
    quorum.env("QUORUM_RESEARCH_MAX_TOKENS", "1").run().exits(4).logs("use the ollama protocol");
}

#[test]
fn real_ollama_is_not_called_for_a_missing_model_or_past_the_trained_window() {
    let too_wide = served("ollama", "smol").env("QUORUM_RESEARCH_CONTEXT_TOKENS", "32768");
    too_wide.run().exits(3).logs("set contextTokens to 8192 or less");

    for protocol in ["ollama", "openai-compatible", "anthropic"] {
        served(protocol, "missing").arg("doctor").run().exits(3).prints("the model is unknown");
    }
}
