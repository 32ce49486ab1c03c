//! A good reply in each protocol.

use serde_json::{Value, json};

use super::Protocol::{Anthropic, Gemini, Ollama, OpenAi};
use super::{Call, count_tokens};

#[derive(Default)]
pub(super) struct Input {
    pub tokens: usize,
    pub cache_read: usize,
    pub cache_written: usize,
}

pub(super) fn reply(call: &Call, text: &str, input: &Input) -> Value {
    let output = count_tokens(text);
    match call.protocol {
        OpenAi => json!({
            "object": "chat.completion",
            "model": call.model,
            "choices": [{
                "index": 0,
                "message": { "role": "assistant", "content": text, "refusal": null, "annotations": [] },
                "finish_reason": "stop",
            }],
            "usage": {
                "prompt_tokens": input.tokens,
                "completion_tokens": output,
                "total_tokens": input.tokens + output,
            },
        }),
        Anthropic => json!({
            "id": format!("msg_{}", call.number),
            "type": "message",
            "role": "assistant",
            "model": call.model,
            "content": [{ "type": "text", "text": text }],
            "stop_reason": "end_turn",
            "usage": {
                "input_tokens": input.tokens.saturating_sub(input.cache_read + input.cache_written),
                "cache_read_input_tokens": input.cache_read,
                "cache_creation_input_tokens": input.cache_written,
                "output_tokens": output,
                "server_tool_use": { "web_search_requests": 0 },
            },
        }),
        Gemini => json!({
            "candidates": [{
                "content": { "role": "model", "parts": [{ "text": "{", "thought": true }, { "text": text }] },
                "finishReason": "STOP",
            }],
            "usageMetadata": { "promptTokenCount": input.tokens, "candidatesTokenCount": output },
        }),
        Ollama => json!({
            "model": call.model,
            "message": { "role": "assistant", "content": text },
            "done": true,
            "done_reason": "stop",
            "prompt_eval_count": input.tokens,
            "eval_count": output,
        }),
    }
}

/// Anthropic's reply as the event stream that Claude Code asks for. A complete JSON answer goes
/// through the tool by which Claude Code takes structured output.
pub(super) fn events(call: &Call, reply: &Value) -> String {
    let text = reply["content"][0]["text"].as_str().unwrap();
    let is_structured = call.request.body["tools"][0]["name"] == "StructuredOutput"
        && reply["stop_reason"] == "end_turn"
        && text.starts_with('{');
    let (block, delta, stop) = if is_structured {
        let id = format!("toolu_{}", call.number);
        (
            json!({ "type": "tool_use", "id": id, "name": "StructuredOutput", "input": {} }),
            json!({ "type": "input_json_delta", "partial_json": text }),
            json!("tool_use"),
        )
    } else {
        (
            json!({ "type": "text", "text": "" }),
            json!({ "type": "text_delta", "text": text }),
            reply["stop_reason"].clone(),
        )
    };
    let mut start = reply.clone();
    start["content"] = json!([]);
    start["stop_reason"] = Value::Null;
    let events = [
        json!({ "type": "message_start", "message": start }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": stop }, "usage": reply["usage"] }),
        json!({ "type": "message_stop" }),
    ];
    events
        .map(|event| format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap()))
        .concat()
}
