//! Chat Completions, as OpenAI and the servers that copy it speak it.

use serde_json::{Value, json};

use super::completion::Completion;
use super::wire::{
    Messages, OpenAiDialect, RequestOptions, StructuredOutput, WireRequest, count, is_present,
    list, refuse_tool_signs, stopped,
};
use crate::model::{Failure, FailureKind, Tokens};

pub(super) fn request(
    messages: &Messages,
    options: &RequestOptions,
    dialect: OpenAiDialect,
) -> WireRequest {
    let limit = match dialect {
        OpenAiDialect::MaxCompletionTokens => "max_completion_tokens",
        OpenAiDialect::MaxTokens | OpenAiDialect::Mistral | OpenAiDialect::OpenRouter => {
            "max_tokens"
        }
    };
    let mut body = json!({
        "model": options.model,
        "messages": messages.by_role(),
        limit: messages.reply_cap,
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
    if dialect == OpenAiDialect::OpenRouter {
        // An account's settings can turn these on for every request.
        let off = |id| json!({ "id": id, "enabled": false });
        body["plugins"] = json!([off("context-compression"), off("web"), off("response-healing")]);
        if options.structured_output != StructuredOutput::Prompt {
            body["provider"] = json!({ "require_parameters": true });
        }
    }
    if messages.stream {
        body["stream"] = true.into();
        if dialect != OpenAiDialect::Mistral {
            body["stream_options"] = json!({ "include_usage": true });
        }
    }
    WireRequest::post(&["chat", "completions"], body)
}

/// Reads a whole reply, or one chunk of a stream. `reasoning` and `reasoning_content` are ignored.
pub(super) fn read(event: &Value, completion: &mut Completion) -> Result<(), Failure> {
    completion.update_usage(&event["x_groq"]["usage"]);
    completion.update_usage(&event["usage"]);
    completion.is_ollama_v1 |= event["system_fingerprint"] == "fp_ollama";
    refuse_tool_signs(event, &["citations", "search_results"])?;
    refuse_tool_signs(
        &event["usage"],
        &["server_tool_use", "server_tool_use_details", "num_sources_used"],
    )?;
    let choice = &event["choices"][0];
    for message in [&choice["delta"], &choice["message"]] {
        refuse_tool_signs(
            message,
            &["tool_calls", "function_call", "executed_tools", "annotations"],
        )?;
        if is_present(&message["refusal"]) {
            let words = message["refusal"].as_str().unwrap_or_default();
            return Err(Failure::new(FailureKind::Refused, words));
        }
    }
    // Some streams repeat the text so far in `message`, beside each `delta`.
    match content(&choice["message"]["content"]) {
        whole if whole.is_empty() || is_present(&choice["delta"]["content"]) => {
            completion.text += &content(&choice["delta"]["content"]);
        }
        whole => completion.text = whole,
    }
    let reason = choice["finish_reason"].as_str().unwrap_or_default();
    let kind = match reason {
        "" => return Ok(()),
        "stop" | "eos" | "eos_token" => {
            completion.has_finished = true;
            return Ok(());
        }
        "length" | "model_length" => FailureKind::CutOff,
        "content_filter" => FailureKind::Filtered,
        "tool_calls" | "function_call" => FailureKind::ToolUsed,
        "error" | "insufficient_system_resource" | "aborted" => FailureKind::Outage,
        _ => FailureKind::Rejected,
    };
    Err(stopped(kind, reason))
}

/// A string, null, or (from Mistral) a list of parts.
fn content(content: &Value) -> String {
    let parts = list(content).iter().filter(|part| part["type"] == "text");
    content.as_str().into_iter().chain(parts.filter_map(|part| part["text"].as_str())).collect()
}

pub(super) fn tokens(usage: &Value) -> Tokens {
    let input = count(&usage["prompt_tokens"]);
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
    let beyond_input =
        if input > 0 { count(&usage["total_tokens"]).saturating_sub(input) } else { 0 };
    Tokens {
        input,
        cached,
        cache_written,
        output: count(&usage["completion_tokens"]).max(beyond_input),
        cost_usd: usage["cost"].as_f64(),
    }
}
