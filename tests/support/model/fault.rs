//! The ways in which a server fails, each in the words of its protocol.

use serde_json::{Value, json};

use super::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};

#[derive(Clone, Debug)]
pub enum Fault {
    /// 429, asking for a wait of this many milliseconds.
    RateLimited(u64),
    /// 503, asking for a wait of one millisecond.
    Unavailable,
    Quota,
    BadKey,
    UnknownModel,
    /// The server refuses the prompt's size.
    Overflow,
    /// This status, with this message in the protocol's error object.
    Status(u16, String),
    /// An error object under status 200.
    ErrorInside,
    /// A 200 whose text would pass, but which ended at the reply limit. The next five alike.
    CutOff,
    Refusal,
    Filtered,
    ToolUsed,
    UnknownStop,
    /// The server counts a tenth of the prompt. Some Ollama versions do so when the rest is cached.
    SilentCut,
    /// Anthropic's `schema_enforcement_failed`.
    SchemaFailed,
    /// Anthropic's refusal of this category.
    RefusalFor(&'static str),
    /// This text, which took the whole reply cap. The stop reason is that of success, or missing.
    SpentCap {
        text: &'static str,
        says_stop: bool,
    },
    /// A stream of an answer that would pass, which ends before its stop reason.
    BrokenStream,
    /// The same, but the connection stays open.
    StalledStream,
    /// The same, with the protocol's error for an overload as its last event.
    ErrorInStream,
    /// A whole stream with this many milliseconds before each event, on a connection that stays open.
    SlowStream(u64),
    /// A 307 to the same path at this origin.
    Redirect(String),
    /// The connection closes with no answer.
    Dropped,
    /// The connection closes in the middle of the body.
    BrokenBody,
    /// No answer ever comes.
    Stall,
    /// The body never ends.
    Endless,
    /// Status, headers and body, as given.
    Raw(u16, Vec<(&'static str, String)>, String),
}

impl Fault {
    /// Whether the fault is in a reply with status 200.
    pub(super) fn is_in_reply(&self) -> bool {
        matches!(
            self,
            Self::CutOff
                | Self::Refusal
                | Self::Filtered
                | Self::ToolUsed
                | Self::UnknownStop
                | Self::SilentCut
                | Self::SchemaFailed
                | Self::RefusalFor(_)
                | Self::SpentCap { .. }
                | Self::BrokenStream
                | Self::StalledStream
                | Self::ErrorInStream
                | Self::SlowStream(_)
        )
    }
}

/// The status and the body of an HTTP error.
pub(super) fn error(protocol: Protocol, fault: &Fault) -> Option<(u16, Value)> {
    let (status, code, message) = match (fault, protocol) {
        (Fault::Status(status, message), _) => (*status, "error", message.as_str()),
        (Fault::RateLimited(_), Gemini) => {
            (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota")
        }
        (Fault::RateLimited(_), _) => (429, "rate_limit_error", "Rate limit reached"),
        (Fault::Unavailable, _) => (503, "overloaded_error", "Overloaded"),
        (Fault::ErrorInside, _) => (200, "upstream_error", "The upstream model failed"),
        (Fault::Quota, OpenAi) => (429, "insufficient_quota", "You exceeded your current quota"),
        (Fault::Quota, Anthropic) => (429, "rate_limit_error", "Your limit was reached"),
        (Fault::Quota, Gemini) => (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota"),
        (Fault::Quota, Ollama) => (402, "", "payment required"),
        (Fault::BadKey, Gemini) => (400, "INVALID_ARGUMENT", "API key not valid."),
        (Fault::BadKey, _) => (401, "authentication_error", "unauthorized"),
        (Fault::UnknownModel, _) => (404, "not_found_error", "model not found"),
        (Fault::Overflow, OpenAi) => (400, "context_length_exceeded", "Too many tokens"),
        (Fault::Overflow, Anthropic) => (400, "invalid_request_error", "prompt is too long"),
        (Fault::Overflow, Gemini) => {
            (400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens")
        }
        (Fault::Overflow, Ollama) => (400, "", "the input length exceeds the context length"),
        _ => return None,
    };
    let mut body = match protocol {
        OpenAi => json!({ "error": { "message": message, "type": code, "code": code } }),
        Anthropic => json!({ "type": "error", "error": { "type": code, "message": message } }),
        Gemini => json!({ "error": { "code": status, "message": message, "status": code } }),
        Ollama => json!({ "error": message }),
    };
    let details = match (fault, protocol) {
        (Fault::Quota, Anthropic) => json!({ "error_code": "enforced_spend_limit_reached" }),
        (Fault::Quota, Gemini) => {
            json!([{ "violations": [{ "quotaId": "RequestsPerDayPerProject" }] }])
        }
        (Fault::RateLimited(ms), Gemini) => {
            json!([{ "retryDelay": format!("{}s", *ms as f64 / 1e3) }])
        }
        _ => return Some((status, body)),
    };
    body["error"]["details"] = details;
    Some((status, body))
}

/// Turns a good reply into one that shows the fault.
pub(super) fn spoil(protocol: Protocol, fault: &Fault, reply: &mut Value) {
    let stop = match protocol {
        OpenAi => "/choices/0/finish_reason",
        Anthropic => "/stop_reason",
        Gemini => "/candidates/0/finishReason",
        Ollama => "/done_reason",
    };
    let call = json!({ "name": "search", "arguments": "{}" });
    let (pointer, value) = match (fault, protocol) {
        (Fault::CutOff, OpenAi | Ollama) => (stop, json!("length")),
        (Fault::CutOff, Anthropic) => (stop, json!("max_tokens")),
        (Fault::CutOff, Gemini) => (stop, json!("MAX_TOKENS")),
        (Fault::Refusal, OpenAi) => ("/choices/0/message/refusal", json!("I cannot help.")),
        (Fault::Refusal | Fault::Filtered, Anthropic) => (stop, json!("refusal")),
        (Fault::Refusal, Gemini) => (stop, json!("SAFETY")),
        (Fault::Filtered, OpenAi) => (stop, json!("content_filter")),
        (Fault::Filtered, Gemini) => ("/promptFeedback", json!({ "blockReason": "SAFETY" })),
        (Fault::ToolUsed, OpenAi) => {
            ("/choices/0/message/tool_calls", json!([{ "function": call }]))
        }
        (Fault::ToolUsed, Anthropic) => {
            ("/usage/server_tool_use", json!({ "web_search_requests": 1 }))
        }
        (Fault::ToolUsed, Gemini) => {
            ("/candidates/0/groundingMetadata", json!({ "webSearchQueries": ["x"] }))
        }
        (Fault::ToolUsed, Ollama) => ("/message/tool_calls", json!([{ "function": call }])),
        (Fault::SchemaFailed, Anthropic) => (stop, json!("schema_enforcement_failed")),
        (Fault::RefusalFor(category), Anthropic) => {
            reply["stop_details"] = json!({ "type": "refusal", "category": category });
            (stop, json!("refusal"))
        }
        (Fault::SpentCap { says_stop: false, .. }, _) => (stop, Value::Null),
        // Ollama has no word for a refusal or a filter.
        (Fault::UnknownStop | Fault::Refusal | Fault::Filtered, _) => (stop, json!("other")),
        _ => return,
    };
    let (parent, field) = pointer.rsplit_once('/').unwrap();
    reply.pointer_mut(parent).unwrap()[field] = value;
}
