//! Gemini's `generateContent` and `streamGenerateContent`.

use serde_json::{Value, json};

use super::completion::Completion;
use super::wire::{
    Messages, RequestOptions, StructuredOutput, WireRequest, count, list, refuse_tool_signs,
    stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

const TOOL_PARTS: [&str; 5] =
    ["functionCall", "toolCall", "toolResponse", "executableCode", "codeExecutionResult"];

pub(super) fn request(messages: &Messages, options: &RequestOptions) -> WireRequest {
    let mut config = json!({ "maxOutputTokens": messages.reply_cap });
    if options.structured_output != StructuredOutput::Prompt {
        config["responseMimeType"] = "application/json".into();
    }
    if options.structured_output == StructuredOutput::Schema {
        config["responseJsonSchema"] = messages.schema.clone();
    }
    if let Some(temperature) = options.temperature {
        config["temperature"] = temperature.into();
    }
    let mut body = json!({
        "contents": [{ "role": "user", "parts": [{ "text": messages.user() }] }],
        "generationConfig": config,
    });
    if let Some(system) = messages.system {
        body["systemInstruction"] = json!({ "parts": [{ "text": system }] });
    }
    let id = options.model.strip_prefix("models/").unwrap_or(&options.model);
    let method = if messages.stream { "streamGenerateContent" } else { "generateContent" };
    let request = WireRequest::post(&["v1beta", "models", &format!("{id}:{method}")], body);
    WireRequest { query: messages.stream.then_some(("alt", "sse")), ..request }
}

/// Reads a whole reply, or one chunk of a stream, which has the same shape.
pub(super) fn read(event: &Value, completion: &mut Completion) -> Result<(), Failure> {
    completion.update_usage(&event["usageMetadata"]);
    if let Some(reason) = event["promptFeedback"]["blockReason"].as_str() {
        return Err(Failure::new(FailureKind::Filtered, format!("the prompt: {reason}")));
    }
    let candidate = &event["candidates"][0];
    refuse_tool_signs(candidate, &["groundingMetadata", "urlContextMetadata"])?;
    refuse_tool_signs(&event["usageMetadata"], &["toolUsePromptTokenCount"])?;
    for part in list(&candidate["content"]["parts"]) {
        refuse_tool_signs(part, &TOOL_PARTS)?;
        if part["thought"] != true {
            completion.text += part["text"].as_str().unwrap_or_default();
        }
    }
    let reason = candidate["finishReason"].as_str().unwrap_or_default();
    let kind = match reason {
        "" | "FINISH_REASON_UNSPECIFIED" => return Ok(()),
        "STOP" => {
            completion.has_finished = true;
            return Ok(());
        }
        "MAX_TOKENS" | "CONTINUATION" => FailureKind::CutOff,
        "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "MODEL_ARMOR"
        | "IMAGE_SAFETY" => FailureKind::Filtered,
        "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "TOO_MANY_TOOL_CALLS" => {
            FailureKind::ToolUsed
        }
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

pub(super) fn tokens(usage: &Value) -> Tokens {
    let output =
        count(&usage["candidatesTokenCount"]).saturating_add(count(&usage["thoughtsTokenCount"]));
    Tokens {
        cached: count(&usage["cachedContentTokenCount"]),
        ..Tokens::new(count(&usage["promptTokenCount"]), output)
    }
}
