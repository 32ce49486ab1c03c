//! Three protocols against a real Ollama. Its model is too small to judge code, so these tests
//! are about the wire.

use std::io::{Read, Write, copy};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread::spawn;

use serde_json::{Value, json};

use crate::setup::required;
use crate::support::run::{Quorum, diff_adding, quorum};

const DEFECT: &str = "grant(request.user)";
const MESSAGES: &str =
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}";
const TURN: &str = "<|im_start|>assistant\n";
const WINDOW: u32 = 8192;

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

/// Passes connections on to Ollama, and keeps what it answers. Returns the origin to call.
fn recording_proxy(answers: Arc<Mutex<Vec<u8>>>) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    let ollama = required("LIVE_OLLAMA").replace("http://", "");
    spawn(move || {
        for mut client in listener.incoming().flatten() {
            let mut server = TcpStream::connect(&ollama).unwrap();
            let (mut from, mut to) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            spawn(move || copy(&mut from, &mut to));
            let answers = answers.clone();
            spawn(move || {
                let mut buffer = [0; 4096];
                while let Ok(length @ 1..) = server.read(&mut buffer) {
                    answers.lock().unwrap().extend(&buffer[..length]);
                    let _ = client.write_all(&buffer[..length]);
                }
            });
        }
    });
    origin
}

fn served(protocol: &str, model: &str) -> Quorum {
    served_at(required("LIVE_OLLAMA"), protocol, model)
}

fn served_at(origin: String, protocol: &str, model: &str) -> Quorum {
    let path = if protocol == "openai-compatible" { "/v1" } else { "" };
    let settings = [
        ("PROTOCOL", protocol),
        ("BASE_URL", &(origin + path)),
        ("MODEL", model),
        ("CONTEXT_TOKENS", &WINDOW.to_string()),
        ("MAX_TOKENS", "120"),
    ];
    let variables = settings.map(|(name, value)| (format!("QUORUM_RESEARCH_{name}"), value));
    quorum().envs(variables).stdin(diff_adding("app.py", &[DEFECT]))
}

/// Ollama loads the model anew for each window, so one test takes the cases in turn.
#[test]
fn no_silent_gap_real_ollama_completes_reviews_and_none_passes_with_a_cut_prompt() {
    whole_reviews_stream_on_three_protocols();
    a_stream_that_reaches_the_cap_is_cut_off();
    the_native_api_refuses_an_overflow();
    the_silent_cut_on_v1_is_caught();
}

fn whole_reviews_stream_on_three_protocols() {
    let finding = json!({
        "file": "app.py", "quote": "grant", "title": "No check", "summary": "No check.",
        "advice": "Check.", "lookUp": [], "category": "access", "severity": "high", "line": 1,
    });
    let vote = json!({
        "explanation": "ok", "keep": true, "introduced": true, "weakens": false, "severity": "high",
    });
    create_coached("finder", &json!({ "findings": [finding] }));
    create_coached("voter", &vote);
    let stream_events = [
        ("ollama", r#""done":false"#),
        ("openai-compatible", "chat.completion.chunk"),
        ("anthropic", "event: content_block_delta"),
    ];
    for (protocol, event) in stream_events {
        let answers = Arc::new(Mutex::default());
        let quorum = served_at(recording_proxy(answers.clone()), protocol, "finder");
        let quorum = quorum.env("QUORUM_VOTER_MODEL", "voter");
        let quorum = quorum.env("QUORUM_VOTER_CONTEXT_TOKENS", "8192");

        // Each request has a random fence, and now and then one leads the model to report nothing.
        let mut runs = (0..5).map(|_| quorum.clone().run());
        let result = runs.find(|ran| ran.code != 0).expect("five passes").exits(1).json();

        let (kept, usage) = (&result["kept"][0], &result["meta"]["usage"]);
        assert_eq!(
            json!([kept["file"], kept["keptVotes"], usage["calls"]]),
            json!(["app.py", 3, 4])
        );
        assert!(usage["inputTokens"].as_u64() > Some(1000) && usage["outputTokens"] != 0);
        assert!(String::from_utf8_lossy(&answers.lock().unwrap()).matches(event).count() > 20);
    }
    served("ollama", "voter").arg("doctor").run().exits(0).prints("voter answered");
}

fn a_stream_that_reaches_the_cap_is_cut_off() {
    for protocol in ["ollama", "openai-compatible", "anthropic"] {
        let quorum = served(protocol, "voter").env("QUORUM_RESEARCH_MAX_TOKENS", "3");

        quorum.arg("doctor").run().exits(3).prints("the reply was cut off");
    }
}

/// Quorum cannot count a chat template, so a long one overflows behind its size guard.
fn the_native_api_refuses_an_overflow() {
    create("wordy", &"one two three four ".repeat(2200), WINDOW);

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
