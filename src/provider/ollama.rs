//! Ollama's own API, the only one on which it can be told not to cut a prompt.

use serde_json::{Value, json};

use super::is_older;
use super::transport::Transport;
use super::wire::{
    Answer, Messages, Options, Request, StructuredOutput, count, path, refuse_tool_signs, stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

/// Older versions ignore `truncate` and `shift`.
const OLDEST: [u64; 3] = [0, 12, 6];

/// What a build from source and the hosted service call themselves.
const UNNUMBERED: &str = "0.0.0";

pub(super) fn request(messages: &Messages, options: &Options) -> Request {
    let mut body = json!({
        "model": options.model,
        "messages": messages.by_role(),
        "stream": false,
        "truncate": false,
        "shift": false,
        "options": { "num_ctx": options.context_tokens, "num_predict": options.reply_tokens },
    });
    match options.structured_output {
        StructuredOutput::Schema => body["format"] = messages.schema.clone(),
        StructuredOutput::Json => body["format"] = "json".into(),
        StructuredOutput::Prompt => {}
    }
    if let Some(temperature) = options.temperature {
        body["options"]["temperature"] = temperature.into();
    }
    Request { path: path(["api", "chat"]), body }
}

pub(super) fn answer(reply: &Value) -> Answer {
    let input = reply["prompt_eval_count"].as_u64();
    Answer {
        text: text(reply),
        tokens: input.map(|input| Tokens::new(input, count(&reply["eval_count"]))),
    }
}

fn text(reply: &Value) -> Result<String, Failure> {
    refuse_tool_signs(&reply["message"], &["tool_calls"])?;
    match (reply["done"].as_bool(), reply["done_reason"].as_str()) {
        (Some(true), Some("stop")) => {
            Ok(reply["message"]["content"].as_str().unwrap_or_default().to_owned())
        }
        (_, reason @ Some("length")) => Err(stopped(FailureKind::CutOff, reason)),
        (Some(false), _) => {
            Err(Failure::new(FailureKind::CutOff, "Ollama stops a model that repeats itself"))
        }
        (_, reason) => Err(stopped(FailureKind::Rejected, reason)),
    }
}

/// Checks the two things about which Ollama is silent: its age, and a window that it shrinks.
pub(super) async fn preflight(transport: &Transport, options: &Options) -> Result<(), Failure> {
    let misconfigured = |words: String| Err(Failure::new(FailureKind::Misconfigured, words));
    let about = match transport.send(&path(["api", "version"]), None).await {
        Err(failure) if failure.kind == FailureKind::UnknownModel => Value::Null,
        other => other?,
    };
    let version = about["version"].as_str().unwrap_or_default();
    match is_older(version, OLDEST) {
        None => {
            let words = "the server gives no Ollama version; check baseUrl and protocol";
            return misconfigured(words.into());
        }
        Some(true) if version != UNNUMBERED => {
            return misconfigured(format!(
                "Ollama {version} cuts long prompts without a word; upgrade to 0.12.6 or later"
            ));
        }
        Some(_) => {}
    }
    let asked = json!({ "model": options.model });
    let shown = transport.send(&path(["api", "show"]), Some(&asked)).await?;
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
