//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::wire::{
    Answer, Messages, Options, Request, StructuredOutput, count, list, path, refuse_tool_signs,
    stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

/// The oldest version, which gateways and local servers know too.
pub(super) const VERSION: (&str, &str) = ("anthropic-version", "2023-06-01");

pub(super) fn request(messages: &Messages, options: &Options) -> Request {
    // Writing to the cache costs extra, so only a prefix that will be read again is marked.
    let marked = |text: &str| json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } });
    let is_blank = |text: &str| text.trim().is_empty();
    let content = match (messages.reused && !is_blank(&messages.shared), is_blank(messages.tail)) {
        (false, _) => messages.user().into(),
        (true, true) => json!([marked(&messages.user())]),
        (true, false) => {
            json!([marked(&messages.shared), { "type": "text", "text": messages.tail }])
        }
    };
    let mut body = json!({
        "model": options.model,
        "max_tokens": options.reply_tokens,
        "messages": [{ "role": "user", "content": content }],
    });
    if let Some(system) = messages.system {
        body["system"] = if messages.reused { json!([marked(system)]) } else { system.into() };
    }
    if options.structured_output == StructuredOutput::Schema {
        body["output_config"] =
            json!({ "format": { "type": "json_schema", "schema": messages.schema } });
    }
    if let Some(temperature) = options.temperature {
        body["temperature"] = temperature.into();
    }
    Request { path: path(["v1", "messages"]), body }
}

pub(super) fn answer(reply: &Value) -> Answer {
    Answer { text: text(reply), tokens: tokens(&reply["usage"]) }
}

fn text(reply: &Value) -> Result<String, Failure> {
    refuse_tool_signs(&reply["usage"], &["server_tool_use"])?;
    let mut text = String::new();
    for block in list(&reply["content"]) {
        match block["type"].as_str().unwrap_or("nameless") {
            "text" => text.push_str(block["text"].as_str().unwrap_or_default()),
            "thinking" | "redacted_thinking" => {}
            other => {
                return Err(Failure::new(FailureKind::ToolUsed, format!("it has a {other} block")));
            }
        }
    }
    let reason = reply["stop_reason"].as_str();
    let kind = match reason {
        Some("end_turn" | "stop_sequence") => return Ok(text),
        Some("max_tokens" | "model_context_window_exceeded") => FailureKind::CutOff,
        Some("tool_use" | "pause_turn") => FailureKind::ToolUsed,
        Some("refusal") => {
            let category = reply["stop_details"]["category"].as_str().unwrap_or_default();
            return Err(Failure::new(FailureKind::Refused, category));
        }
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let cached = count(&usage["cache_read_input_tokens"]);
    let cache_written = count(&usage["cache_creation_input_tokens"]);
    let input =
        usage["input_tokens"].as_u64()?.saturating_add(cached).saturating_add(cache_written);
    Some(Tokens { cached, cache_written, ..Tokens::new(input, count(&usage["output_tokens"])) })
}
