use serde_json::json;

use super::{resolving, review, review_by};
use crate::support::model::Protocol::{Anthropic, Gemini, OpenAi};
use crate::support::model::{Fault, Setup};

#[test]
fn harmless_model_extra_body_cannot_offer_a_tool_or_change_the_prompt_in_any_spelling() {
    let fields = "tools tool_choice parallel_tool_calls functions function_call web_search_options \
        plugins deferred_tools stop_server_tools_when x_search_filter preset models \
        search_parameters compound_custom search_settings include_domains exclude_domains \
        disable_tool_validation documents data_sources mcp_servers container thread fallbacks \
        fallback_credit_token context_management compaction toolConfig cachedContent \
        _debug_render_only messages contents system systemInstruction model stream max_tokens \
        truncate shift truncate_prompt_tokens transforms TOOLS ToolChoice t_o_o_l_s tool\u{17F}";
    let mut body = json!({ "options": { "NumCtx": 1 }, "chat_template_kwargs": { "tools": [] } });
    fields.split(' ').for_each(|field| body[field] = true.into());

    let ran = resolving(&format!("preset: vllm, extraBody: {body}")).run().exits(2);

    for field in fields.split(' ').chain(["options.NumCtx", "chat_template_kwargs.tools"]) {
        assert!(ran.stderr.contains(&format!("extraBody.{field}: ")), "{field}\n{}", ran.stderr);
    }
}

#[test]
fn harmless_model_an_id_that_runs_tools_is_refused_by_preset_and_by_origin() {
    let cases = [
        ("preset: openai", "gpt-Search-preview"),
        ("preset: openrouter", "vendor/model:online"),
        ("preset: openrouter", "openrouter/auto"),
        ("preset: openrouter, baseUrl: \"https://models.example/v1\"", "perplexity/sonar"),
        ("preset: gemini", "models/deep-research-pro"),
        ("preset: xai", "grok-multi-agent"),
        ("baseUrl: \"https://API.groq.com./openai/v1\"", "groq/compound-mini"),
        ("preset: vllm, baseUrl: \"https://api.openai.com/v1\"", "computer-use-preview"),
    ];
    let resolve = |server: &str, model: &str| {
        let fields =
            format!("{server}, model: \"{model}\", contextTokens: 32000, apiKeyEnv: MODEL_KEY");
        review_by(&format!("{{ {fields} }}")).arg("--print-config").run()
    };
    for (server, model) in cases {
        resolve(server, model).exits(2).logs("runs tools by itself");
    }
    resolve("preset: vllm", "our-code-search-model").exits(0);
    // Groq runs this model's tools only when a request offers them.
    resolve("preset: groq", "openai/gpt-oss-120b").exits(0);
}

#[test]
fn harmless_model_every_sign_of_a_tool_fails_a_reply_that_would_pass() {
    let text = r#"{"findings":[]}"#;
    let cases = [
        (OpenAi, "/choices/0/message", json!({ "executed_tools": [{}] })),
        (OpenAi, "/choices/0/message", json!({ "annotations": [{ "type": "url_citation" }] })),
        (
            OpenAi,
            "",
            json!({ "usage": { "server_tool_use_details": { "web_search_requests": 1 } } }),
        ),
        (OpenAi, "", json!({ "citations": ["a page"] })),
        (Anthropic, "/content/1", json!({ "type": "web_search_tool_result" })),
        (Gemini, "/candidates/0/content/parts/0", json!({ "executableCode": { "code": "1" } })),
        (Gemini, "", json!({ "usageMetadata": { "toolUsePromptTokenCount": 9 } })),
    ];
    for (protocol, at, sign) in cases {
        let mut reply = json!({
            "choices": [{ "message": { "content": text }, "finish_reason": "stop" }],
            "content": [{ "type": "text", "text": text }, { "type": "thinking" }],
            "stop_reason": "end_turn",
            "candidates": [{ "content": { "parts": [{ "text": text }] }, "finishReason": "STOP" }],
        });
        let clean = reply.to_string();
        let object = reply.pointer_mut(at).unwrap().as_object_mut().unwrap();
        object.extend(sign.as_object().unwrap().clone());
        let bodies = [clean, reply.to_string()];
        let model = Setup::speaking(protocol)
            .start(move |call| Fault::Raw(200, Vec::new(), bodies[call.number].clone()).into());

        review(&model).run().exits(0);
        review(&model).run().exits(3).logs("a tool was used");
    }
}
