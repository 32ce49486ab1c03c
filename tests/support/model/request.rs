//! Reads a request as its protocol's real server does, and turns away what that one would.

use serde_json::Value;

use super::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};
use super::{Fault, Seen, Setup, Streaming};

pub(super) struct Chat {
    pub model: String,
    pub system: String,
    pub user: String,
    /// What the server reads, which is less than was sent where it cuts.
    pub tokens: usize,
    /// The text up to the last cache mark.
    pub marked_prefix: Option<String>,
    pub reply_cap: usize,
    pub asks_for_stream: bool,
}

/// Like a real tokenizer: one for every few letters of a word, each mark and each line end.
pub fn count_tokens(text: &str) -> usize {
    let (mut tokens, mut run) = (0, 0);
    for &byte in text.as_bytes() {
        let in_word = byte.is_ascii_alphanumeric();
        tokens += usize::from(if in_word { run % 6 == 0 } else { byte != b' ' });
        run = if in_word { run + 1 } else { 0 };
    }
    tokens
}

pub(super) fn check_key(protocol: Protocol, seen: &Seen, setup: &Setup) -> Result<(), Fault> {
    let bearer = seen.header("authorization").and_then(|value| value.strip_prefix("Bearer "));
    let sent = match protocol {
        OpenAi => bearer.or(seen.header("api-key")),
        Anthropic => seen.header("x-api-key").or(bearer),
        Gemini => seen.header("x-goog-api-key"),
        Ollama => bearer,
    };
    if setup.key.is_none() || sent == setup.key.as_deref() { Ok(()) } else { Err(Fault::BadKey) }
}

pub(super) fn check_model(model: &str, setup: &Setup) -> Result<(), Fault> {
    require(!model.is_empty(), "model is required")?;
    if setup.model.as_ref().is_none_or(|known| known == model) {
        Ok(())
    } else {
        Err(Fault::UnknownModel)
    }
}

pub(super) fn read(protocol: Protocol, seen: &Seen, setup: &Setup) -> Result<Chat, Fault> {
    let body = &seen.body;
    let model = match protocol {
        Gemini => seen.uri.split("/models/").nth(1).and_then(|rest| rest.split(':').next()),
        _ => body["model"].as_str(),
    };
    let model = model.unwrap_or_default().to_owned();
    check_model(&model, setup)?;
    require(seen.header("content-type") == Some("application/json"), "the body must be JSON")?;
    let of_role = |role: &str| -> Vec<Value> {
        let messages = list(&body["messages"]).iter().filter(|message| message["role"] == role);
        messages.flat_map(|message| blocks(&message["content"])).collect()
    };
    let (system, user, limit, schema) = match protocol {
        OpenAi => {
            let limit = body.get("max_completion_tokens").unwrap_or(&body["max_tokens"]);
            let schema = &body["response_format"]["json_schema"]["schema"];
            (of_role("system"), of_role("user"), limit, schema)
        }
        Anthropic => {
            require(seen.header("anthropic-version").is_some(), "anthropic-version is required")?;
            require(
                !setup.spans_workspaces || seen.header("anthropic-workspace-id").is_some(),
                "anthropic-workspace-id is required for this API key",
            )?;
            require(body["max_tokens"].is_u64(), "max_tokens is required")?;
            let schema = &body["output_config"]["format"]["schema"];
            (blocks(&body["system"]), of_role("user"), &body["max_tokens"], schema)
        }
        Gemini => {
            let config = &body["generationConfig"];
            let system = blocks(&body["systemInstruction"]["parts"]);
            let user = blocks(&body["contents"][0]["parts"]);
            (system, user, &config["maxOutputTokens"], &config["responseJsonSchema"])
        }
        Ollama => {
            (of_role("system"), of_role("user"), &body["options"]["num_predict"], &body["format"])
        }
    };
    let reply_cap = limit.as_u64().unwrap_or(0) as usize;
    let most = setup.max_reply;
    require(reply_cap <= most, &format!("max_tokens is too large: {reply_cap}, above {most}"))?;
    let asks_for_stream = asks_for_stream(protocol, seen, setup)?;
    let is_blank =
        |block: &Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
    require(!user.is_empty(), "a user message is required")?;
    require(protocol != Anthropic || !user.iter().any(is_blank), "text blocks must not be blank")?;
    require(is_portable(schema), "the schema is outside the supported subset")?;

    let all = [system.as_slice(), user.as_slice()].concat();
    let last_mark = all.iter().rposition(|block| block["cache_control"].is_object());
    let marked_prefix = last_mark.map(|at| text(&all[..=at]));
    let (system, user) = (text(&system), text(&user));
    if body["response_format"]["type"] == "json_object" {
        require(text(&all).to_lowercase().contains("json"), "messages must contain the word json")?;
    }
    let mut tokens = count_tokens(&system) + count_tokens(&user);
    if protocol == Ollama {
        let window =
            (body["options"]["num_ctx"].as_u64().unwrap_or(4096) as usize).min(setup.window);
        if tokens > window && body["truncate"] == false {
            return Err(Fault::Overflow);
        }
        tokens = tokens.min(window);
    } else if tokens + reply_cap > setup.window {
        return Err(Fault::Overflow);
    }
    Ok(Chat { model, system, user, tokens, marked_prefix, reply_cap, asks_for_stream })
}

fn asks_for_stream(protocol: Protocol, seen: &Seen, setup: &Setup) -> Result<bool, Fault> {
    let asks = match protocol {
        OpenAi | Anthropic => seen.body["stream"] == true,
        Gemini => seen.uri.contains(":streamGenerateContent"),
        Ollama => seen.body["stream"] != false,
    };
    if seen.body.get("stream_options").is_some() {
        require(asks, "stream_options is only allowed when stream is enabled")?;
        require(setup.streaming != Streaming::WithoutOptions, "extra_forbidden: stream_options")?;
    }
    let is_refused =
        asks && matches!(setup.streaming, Streaming::Refused | Streaming::RefusedYetSent);
    require(!is_refused, "Your organization must be verified to stream this model")?;
    Ok(asks)
}

/// OpenAI's strict mode and Anthropic both refuse anything else.
fn is_portable(schema: &Value) -> bool {
    let Some(keywords) = schema.as_object() else { return true };
    let known =
        ["type", "properties", "required", "additionalProperties", "items", "enum", "description"];
    let is_closed = schema["properties"].as_object().is_none_or(|properties| {
        schema["additionalProperties"] == false
            && properties
                .keys()
                .all(|name| list(&schema["required"]).contains(&name.as_str().into()))
            && properties.values().all(is_portable)
    });
    keywords.keys().all(|keyword| known.contains(&keyword.as_str()))
        && is_closed
        && is_portable(&schema["items"])
}

fn require(holds: bool, message: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Fault::Status(400, message.to_owned())) }
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn blocks(content: &Value) -> Vec<Value> {
    match content {
        Value::String(text) => vec![serde_json::json!({ "text": text })],
        other => list(other).to_vec(),
    }
}

fn text(blocks: &[Value]) -> String {
    blocks.iter().filter_map(|block| block["text"].as_str()).collect()
}
