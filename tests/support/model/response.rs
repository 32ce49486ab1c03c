//! A good reply in each protocol.

use serde_json::{Value, json};

use super::Call;
use super::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};

#[derive(Default)]
pub(super) struct Input {
    pub tokens: usize,
    pub cache_read: usize,
    pub cache_written: usize,
}

pub(super) fn reply(call: &Call, text: &str, input: &Input, output: usize) -> Value {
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

/// Adds reasoning in the field that the protocol has for it.
pub(super) fn add_thought(protocol: Protocol, thought: &str, reply: &mut Value) {
    let prepend = |list: &mut Value, item| list.as_array_mut().unwrap().insert(0, item);
    match protocol {
        OpenAi => {
            reply["choices"][0]["message"]["reasoning"] = thought.into();
            reply["choices"][0]["message"]["reasoning_content"] = thought.into();
        }
        Anthropic => {
            prepend(&mut reply["content"], json!({ "type": "thinking", "thinking": thought }))
        }
        Gemini => reply["candidates"][0]["content"]["parts"][0]["text"] = thought.into(),
        Ollama => reply["message"]["thinking"] = thought.into(),
    }
}
