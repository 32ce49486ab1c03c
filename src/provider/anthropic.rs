//! Anthropic's Messages API.

use serde_json::{Value, json};

use super::completion::Completion;
use super::wire::{
    Messages, RequestOptions, StructuredOutput, WireRequest, count, list, refuse_tool_signs,
    stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

/// The oldest version, which gateways and local servers know too.
pub(super) const VERSION: (&str, &str) = ("anthropic-version", "2023-06-01");

pub(super) fn request(messages: &Messages, options: &RequestOptions) -> WireRequest {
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
        "max_tokens": messages.reply_cap,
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
    if messages.stream {
        body["stream"] = true.into();
    }
    WireRequest::post(&["v1", "messages"], body)
}

/// Reads a whole message, or one event of a stream.
pub(super) fn read(event: &Value, completion: &mut Completion) -> Result<(), Failure> {
    let message = if event["type"] == "message_start" { &event["message"] } else { event };
    completion.update_usage(&message["usage"]);
    refuse_tool_signs(&message["usage"], &["server_tool_use"])?;
    for block in list(&message["content"]).iter().chain(event.get("content_block")) {
        start_block(block, completion)?;
    }
    let delta = &event["delta"];
    if delta["type"] == "text_delta" && !completion.in_thinking {
        completion.text += delta["text"].as_str().unwrap_or_default();
    }
    completion.is_closed |= event["type"] == "message_stop";

    let ending = if event["type"] == "message_delta" { delta } else { message };
    let reason = ending["stop_reason"].as_str().unwrap_or_default();
    let kind = match reason {
        "" => return Ok(()),
        "end_turn" | "stop_sequence" => {
            completion.has_finished = true;
            return Ok(());
        }
        "max_tokens" | "model_context_window_exceeded" => FailureKind::CutOff,
        "schema_enforcement_failed" => FailureKind::Malformed,
        "tool_use" | "pause_turn" => FailureKind::ToolUsed,
        "refusal" => return Err(refusal(ending)),
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

fn start_block(block: &Value, completion: &mut Completion) -> Result<(), Failure> {
    let kind = block["type"].as_str().unwrap_or("nameless");
    completion.in_thinking = matches!(kind, "thinking" | "redacted_thinking");
    if kind == "text" {
        completion.text += block["text"].as_str().unwrap_or_default();
    } else if !completion.in_thinking {
        return Err(Failure::new(FailureKind::ToolUsed, format!("it has a {kind} block")));
    }
    Ok(())
}

/// The failure for an object with `stop_reason: refusal`. The detail is not masked yet.
pub fn refusal(ending: &Value) -> Failure {
    let category = ending["stop_details"]["category"].as_str().unwrap_or_default();
    let failure = Failure::new(FailureKind::Refused, category);
    match category {
        "cyber" => failure.with_advice(
            "Anthropic's cyber safeguard can take a security review for an attack, \
             so use another model, or name one in fallback",
        ),
        "reasoning_extraction" => failure.with_advice(
            "ask for no thoughts or reasoning steps in your own prompts, lenses and guidelines",
        ),
        _ => failure,
    }
}

pub(super) fn tokens(usage: &Value) -> Tokens {
    let cached = count(&usage["cache_read_input_tokens"]);
    let cache_written = count(&usage["cache_creation_input_tokens"]);
    let input = count(&usage["input_tokens"]).saturating_add(cached).saturating_add(cache_written);
    Tokens { cached, cache_written, ..Tokens::new(input, count(&usage["output_tokens"])) }
}
