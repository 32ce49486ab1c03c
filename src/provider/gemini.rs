//! Gemini's `generateContent`.

use serde_json::{Value, json};

use super::wire::{
    Answer, Messages, Options, Request, StructuredOutput, count, list, path, refuse_tool_signs,
    stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

const TOOL_PARTS: [&str; 5] =
    ["functionCall", "toolCall", "toolResponse", "executableCode", "codeExecutionResult"];

pub(super) fn request(messages: &Messages, options: &Options) -> Request {
    let mut config = json!({ "maxOutputTokens": options.reply_tokens });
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
    Request { path: path(["v1beta", "models", &format!("{id}:generateContent")]), body }
}

pub(super) fn answer(reply: &Value) -> Answer {
    Answer { text: text(reply), tokens: tokens(&reply["usageMetadata"]) }
}

fn text(reply: &Value) -> Result<String, Failure> {
    if let Some(reason) = reply["promptFeedback"]["blockReason"].as_str() {
        return Err(Failure::new(FailureKind::Filtered, format!("the prompt: {reason}")));
    }
    let Some(candidate) = list(&reply["candidates"]).first() else {
        return Err(Failure::new(FailureKind::Rejected, "the reply has no candidate"));
    };
    refuse_tool_signs(candidate, &["groundingMetadata", "urlContextMetadata"])?;
    refuse_tool_signs(&reply["usageMetadata"], &["toolUsePromptTokenCount"])?;
    let parts = list(&candidate["content"]["parts"]);
    parts.iter().try_for_each(|part| refuse_tool_signs(part, &TOOL_PARTS))?;
    let reason = candidate["finishReason"].as_str();
    let kind = match reason {
        Some("STOP") => {
            let said = parts.iter().filter(|part| part["thought"] != true);
            return Ok(said.filter_map(|part| part["text"].as_str()).collect());
        }
        Some("MAX_TOKENS" | "CONTINUATION") => FailureKind::CutOff,
        Some(
            "SAFETY" | "RECITATION" | "BLOCKLIST" | "PROHIBITED_CONTENT" | "SPII" | "MODEL_ARMOR"
            | "IMAGE_SAFETY",
        ) => FailureKind::Filtered,
        Some("MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "TOO_MANY_TOOL_CALLS") => {
            FailureKind::ToolUsed
        }
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let output =
        count(&usage["candidatesTokenCount"]).saturating_add(count(&usage["thoughtsTokenCount"]));
    Some(Tokens {
        cached: count(&usage["cachedContentTokenCount"]),
        ..Tokens::new(usage["promptTokenCount"].as_u64()?, output)
    })
}
