//! Chat Completions, as OpenAI and the servers that copy it speak it.

use serde_json::{Value, json};

use super::wire::{
    Answer, Dialect, Messages, Options, Request, StructuredOutput, count, is_present, list, path,
    refuse_tool_signs, stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

pub(super) fn request(messages: &Messages, options: &Options, dialect: Dialect) -> Request {
    let limit = match dialect {
        Dialect::MaxCompletionTokens => "max_completion_tokens",
        Dialect::MaxTokens | Dialect::OpenRouter => "max_tokens",
    };
    let mut body = json!({
        "model": options.model,
        "messages": messages.by_role(),
        limit: options.reply_tokens,
    });
    match options.structured_output {
        StructuredOutput::Schema => {
            let schema =
                json!({ "name": messages.schema_name, "strict": true, "schema": messages.schema });
            body["response_format"] = json!({ "type": "json_schema", "json_schema": schema });
        }
        StructuredOutput::Json => body["response_format"] = json!({ "type": "json_object" }),
        StructuredOutput::Prompt => {}
    }
    if let Some(temperature) = options.temperature {
        body["temperature"] = temperature.into();
    }
    if dialect == Dialect::OpenRouter {
        // An account's settings can turn these on for every request.
        let off = |id| json!({ "id": id, "enabled": false });
        body["plugins"] = json!([off("context-compression"), off("web"), off("response-healing")]);
        if options.structured_output != StructuredOutput::Prompt {
            body["provider"] = json!({ "require_parameters": true });
        }
    }
    Request { path: path(["chat", "completions"]), body }
}

pub(super) fn answer(reply: &Value) -> Answer {
    Answer { text: text(reply), tokens: tokens(&reply["usage"]) }
}

fn text(reply: &Value) -> Result<String, Failure> {
    let Some(choice) = list(&reply["choices"]).first() else {
        return Err(Failure::new(FailureKind::Rejected, "the reply has no choice; check protocol"));
    };
    let message = &choice["message"];
    refuse_tool_signs(message, &["tool_calls", "function_call", "executed_tools", "annotations"])?;
    refuse_tool_signs(reply, &["citations", "search_results"])?;
    refuse_tool_signs(
        &reply["usage"],
        &["server_tool_use", "server_tool_use_details", "num_sources_used"],
    )?;
    if is_present(&message["refusal"]) {
        let words = message["refusal"].as_str().unwrap_or_default();
        return Err(Failure::new(FailureKind::Refused, words));
    }
    if filled_ollamas_window(reply) {
        let words = "Ollama's /v1 cut the prompt to its own window; use the ollama protocol";
        return Err(Failure::new(FailureKind::TooLarge, words));
    }
    let reason = choice["finish_reason"].as_str();
    let kind = match reason {
        Some("stop" | "eos" | "eos_token") => return Ok(content(&message["content"])),
        Some("length" | "model_length") => FailureKind::CutOff,
        Some("content_filter") => FailureKind::Filtered,
        Some("tool_calls" | "function_call") => FailureKind::ToolUsed,
        Some("error" | "insufficient_system_resource" | "aborted") => FailureKind::Outage,
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

/// A string, null, or (from Mistral) a list of parts.
fn content(content: &Value) -> String {
    let parts = list(content).iter().filter(|part| part["type"] == "text");
    content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str())).collect()
}

/// Ollama reports a prompt that it cut as exactly its window, or as half of it and two more. That
/// shows a cut which is too slight for the general check.
fn filled_ollamas_window(reply: &Value) -> bool {
    let read = count(&reply["usage"]["prompt_tokens"]);
    reply["system_fingerprint"] == "fp_ollama"
        && read >= 2048
        && (read.is_power_of_two() || (read - 2).is_power_of_two())
}

fn tokens(usage: &Value) -> Option<Tokens> {
    let input = usage["prompt_tokens"].as_u64()?;
    let details = &usage["prompt_tokens_details"];
    let cached = count(&details["cached_tokens"])
        .max(count(&usage["prompt_cache_hit_tokens"]))
        .max(count(&usage["cache_read_input_tokens"]));
    let cache_written =
        count(&details["cache_write_tokens"]).max(count(&usage["cache_creation_input_tokens"]));
    // A gateway in front of Anthropic may count the cache apart, which would look like a cut.
    let in_cache = cached.saturating_add(cache_written);
    let input = if in_cache > input { input.saturating_add(in_cache) } else { input };
    // xAI leaves reasoning out of the completion.
    let beyond_input = count(&usage["total_tokens"]).saturating_sub(input);
    Some(Tokens {
        input,
        cached,
        cache_written,
        output: count(&usage["completion_tokens"]).max(beyond_input),
        cost_usd: usage["cost"].as_f64(),
    })
}
