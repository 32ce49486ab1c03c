//! Ollama's own API, the only one on which it can be told not to cut a prompt.

use serde_json::{Value, json};

use super::completion::Completion;
use super::is_older;
use super::transport::ModelTransport;
use super::wire::{
    Messages, RequestOptions, StructuredOutput, WireRequest, count, refuse_tool_signs, stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

/// Older versions ignore `truncate` and `shift`.
const MIN_VERSION: [u64; 3] = [0, 12, 6];

/// The version that a build from source and the hosted service report.
const UNNUMBERED: &str = "0.0.0";

pub(super) fn request(messages: &Messages, options: &RequestOptions) -> WireRequest {
    let mut body = json!({
        "model": options.model,
        "messages": messages.by_role(),
        "stream": messages.stream,
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": options.context_tokens, "num_predict": messages.reply_cap },
    });
    match options.structured_output {
        StructuredOutput::Schema => body["format"] = messages.schema.clone(),
        StructuredOutput::Json => body["format"] = "json".into(),
        StructuredOutput::Prompt => {}
    }
    if let Some(temperature) = options.temperature {
        body["options"]["temperature"] = temperature.into();
    }
    WireRequest::post(&["api", "chat"], body)
}

/// Reads a whole reply, or one line of a stream. `thinking` is ignored.
pub(super) fn read(event: &Value, completion: &mut Completion) -> Result<(), Failure> {
    if event["done"] == true {
        completion.is_closed = true;
        completion.update_usage(event);
    }
    refuse_tool_signs(&event["message"], &["tool_calls"])?;
    completion.text += event["message"]["content"].as_str().unwrap_or_default();
    match event["done_reason"].as_str().unwrap_or_default() {
        "" => {}
        "stop" => completion.has_finished = completion.is_closed,
        "length" => return Err(stopped(FailureKind::CutOff, "length")),
        other => return Err(stopped(FailureKind::Rejected, other)),
    }
    Ok(())
}

pub(super) fn tokens(last_event: &Value) -> Tokens {
    Tokens::new(count(&last_event["prompt_eval_count"]), count(&last_event["eval_count"]))
}

/// Checks that Ollama is new enough to obey `truncate`, and that the model has the stated window.
/// Ollama reports neither mismatch by itself.
pub(super) async fn preflight(
    transport: &ModelTransport,
    options: &RequestOptions,
) -> Result<(), Failure> {
    let misconfigured = |words: String| Err(Failure::new(FailureKind::Misconfigured, words));
    let about = match transport.fetch(&WireRequest::get(&["api", "version"])).await {
        Err(failure) if failure.kind == FailureKind::UnknownModel => Value::Null,
        other => other?,
    };
    let version = about["version"].as_str().unwrap_or_default();
    match is_older(version, MIN_VERSION) {
        None => {
            let words = "the server gives no Ollama version; check baseUrl and protocol";
            return misconfigured(words.into());
        }
        Some(true) if version != UNNUMBERED => {
            return misconfigured(format!(
                "Ollama {version} cuts long prompts silently; upgrade to 0.12.6 or later"
            ));
        }
        Some(_) => {}
    }
    let asked = json!({ "model": options.model });
    let shown = transport.fetch(&WireRequest::post(&["api", "show"], asked)).await?;
    let info = &shown["model_info"];
    let architecture = info["general.architecture"].as_str().unwrap_or_default();
    match info[format!("{architecture}.context_length")].as_u64() {
        Some(trained) if trained < options.context_tokens as u64 => misconfigured(format!(
            "contextTokens is {}, but the model was trained for {trained}; \
             set contextTokens to {trained} or less",
            options.context_tokens
        )),
        _ => Ok(()),
    }
}
