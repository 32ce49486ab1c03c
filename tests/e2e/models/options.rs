//! What each option puts on the wire.

use serde_json::{Value, json};

use super::{DEFECT, defective, resolving, review_by};
use crate::support::model::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};
use crate::support::model::{Call, FakeModel, KEY, Setup};
use crate::support::run::quorum;

#[track_caller]
fn sent(protocol: Protocol, fields: &str) -> Call {
    let model = Setup::speaking(protocol).start(Call::nothing);
    review_by(&model.yaml(fields)).run().exits(0);
    model.calls().remove(0)
}

fn names(object: &Value) -> String {
    object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_request_holds_no_optional_parameter_that_was_not_set() {
    let [openai, anthropic, gemini, ollama] = Protocol::ALL.map(|it| sent(it, "").request.body);

    assert_eq!(names(&openai), "model messages max_tokens response_format stream stream_options");
    assert_eq!(names(&anthropic), "model max_tokens messages system output_config stream");
    assert_eq!(names(&gemini), "contents generationConfig systemInstruction");
    let config = "maxOutputTokens responseMimeType responseJsonSchema";
    assert_eq!(names(&gemini["generationConfig"]), config);
    assert_eq!(names(&ollama), "model messages stream truncate shift options format");
    assert_eq!(
        json!([ollama["truncate"], ollama["shift"], ollama["options"]]),
        json!([false, false, { "num_ctx": 200_000, "num_predict": 16_000 }])
    );
}

#[test]
fn each_option_reaches_every_protocol() {
    let fields = "maxTokens: 900, temperature: 0.5, systemPrompt: inline, structuredOutput: prompt, \
        headers: { X-Team: 7 }, query: { api-version: a b }, extraBody: { seed: 3 }";
    let places = [
        (OpenAi, "/max_tokens", "/temperature"),
        (Anthropic, "/max_tokens", "/temperature"),
        (Gemini, "/generationConfig/maxOutputTokens", "/generationConfig/temperature"),
        (Ollama, "/options/num_predict", "/options/temperature"),
    ];
    for (protocol, limit, temperature) in places {
        let call = sent(protocol, fields);

        let (seen, body) = (&call.request, &call.request.body);
        let values = json!([body.pointer(limit), body.pointer(temperature), body["seed"]]);
        assert_eq!(values, json!([900, 0.5, 3]));
        assert!(seen.uri.contains("?api-version=a+b") && seen.header("x-team") == Some("7"));
        assert!(call.system.is_empty() && call.user.contains("\"findings\""));
        assert!(!body.to_string().contains("\"additionalProperties\":false"));
    }
}

#[test]
fn json_mode_asks_for_json_without_the_schema() {
    let body = |protocol| sent(protocol, "structuredOutput: json").request.body;

    assert_eq!(body(OpenAi)["response_format"], json!({ "type": "json_object" }));
    assert_eq!(names(&body(Gemini)["generationConfig"]), "maxOutputTokens responseMimeType");
    assert_eq!(body(Ollama)["format"], "json");
}

#[test]
fn extra_body_adds_to_a_section_that_quorum_also_writes() {
    let body = sent(Anthropic, "extraBody: { output_config: { effort: low } }").request.body;

    assert_eq!(names(&body["output_config"]), "effort format");
}

#[test]
fn auth_chooses_the_header_or_none() {
    assert_eq!(sent(OpenAi, "auth: api-key").request.header("api-key"), Some(KEY));
    assert_eq!(sent(Anthropic, "auth: bearer").request.header("x-api-key"), None);

    let model = FakeModel::quiet();
    review_by(&model.yaml("auth: none")).run().exits(3).logs("the key was not accepted");
    assert!(!model.saw(KEY));
}

#[test]
fn a_base_url_works_however_much_of_the_path_was_pasted() {
    let cases = [
        (OpenAi, "/v1/"),
        (OpenAi, "/v1/chat/completions"),
        (Anthropic, "/v1"),
        (Gemini, "/v1beta/"),
    ];
    for (protocol, path) in cases.into_iter().chain([(Ollama, "/api"), (Ollama, "/api/chat")]) {
        let model = Setup::speaking(protocol).start(Call::nothing);

        super::review(&model).env("QUORUM_RESEARCH_BASE_URL", model.origin() + path).run().exits(0);

        assert!(!model.calls()[0].request.uri.contains("//"));
    }
}

#[test]
fn an_option_that_cannot_work_is_refused() {
    let cases = [
        ("preset: vllm, temperature: 3", "temperature: this must be from 0 to 2"),
        ("preset: vllm, price: { input: -1, output: 1 }", "price: this must be"),
        ("preset: vllm, headers: { Host: other }", "quorum sets itself"),
        ("preset: vllm, apiKeyEnv: MODEL_KEY, headers: { Authorization: x }", "quorum sets itself"),
        ("preset: vllm, auth: login", "is for claude-code"),
        ("preset: vllm, protocol: gemini", "is not what the preset vllm speaks"),
        ("preset: anthropic, structuredOutput: json", "use schema or prompt"),
    ];
    for (fields, words) in cases {
        resolving(fields).run().exits(2).logs(words);
    }
}

#[test]
fn finders_the_panel_and_a_lens_can_each_have_their_own_provider() {
    let models = Protocol::ALL.map(|it| Setup::speaking(it).start(|call| call.reporting(DEFECT)));
    let [a, b, c, d] = models.each_ref().map(|model| model.yaml(""));
    let config = format!(
        "providers: {{ a: {a}, b: {b}, c: {c}, d: {d} }}
roles: {{ research: [a, b], voter: c }}
profiles:
  security:
    lenses: [{{ id: one, question: Real? }}, {{ id: two, question: Bad?, provider: d }}]"
    );

    quorum().config(config).env("MODEL_KEY", KEY).stdin(defective()).run().exits(1);

    let asked = models.map(|model| {
        model
            .calls()
            .iter()
            .map(|call| call.lens().unwrap_or("finder").to_owned())
            .collect::<String>()
    });
    assert_eq!(asked, ["finder", "finder", "one", "two"]);
}
