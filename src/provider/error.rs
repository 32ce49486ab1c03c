//! Reads a server's error, in any vendor's shape. Gateways pass one vendor's errors on under
//! another's protocol, so there is one reader for all.

use std::time::Duration;

use serde_json::Value;

use super::wire::{is_present, list};
use crate::model::{Failure, FailureKind, Tokens};

/// Signs of an exhausted quota. "Exceeded your current quota" is none, since Gemini also says it
/// of a rate limit.
const QUOTA: &[&str] = &[
    "insufficient_quota",
    "credit_balance_exhausted",
    "spend_limit",
    "usage_limit_exceeded",
    "budget_exceeded",
    // LiteLLM gives these no type.
    "budget has been exceeded",
    "crossed budget",
    "exceeded budget",
    "exceededbudget",
    "credit balance is too low",
];
const OVERFLOW: &[&str] = &[
    "context_length_exceeded",
    "context length",
    "context window",
    "context size",
    "exceed context limit",
    "prompt is too long",
    "input is too long",
    "exceeds the maximum number of tokens",
    "reduce the length of the messages",
    "maximum prompt length",
];
/// OpenAI's 429 for one request that is larger than the limit for a minute.
const OVER_TOKENS_PER_MINUTE: &[&str] = &["request too large"];
/// Fields in which a server quotes the diff or the model.
const QUOTING_FIELDS: [&str; 2] = ["flagged_input", "failed_generation"];
const FILTER: &[&str] = &["content_filter", "content_policy", "cyber_policy", "moderation"];
const BAD_KEY: &[&str] =
    &["api_key_invalid", "invalid_api_key", "api key not valid", "incorrect api key"];
const UNKNOWN_MODEL: &[&str] = &[
    "model_not_found",
    "invalid_model",
    "invalid model",
    "not a valid model",
    "model not exist",
    "model identifier is invalid",
];

/// How servers name the reply cap when it is more than the model or the account allows.
const REPLY_CAP: &[&str] = &[
    "max_tokens",
    "max_completion_tokens",
    "maxoutputtokens",
    "max_output_tokens",
    "output tokens",
    "completion tokens",
    "maximum tokens",
    "max tokens",
];
const WORKSPACE_HEADER: &str = "anthropic-workspace-id";
const WORKSPACE_ADVICE: &str = "use a key that belongs to one workspace, or send the workspace's id \
    with `headers: { anthropic-workspace-id: ID }` in the provider's config";

/// The failure that an error status and its body stand for. The detail is not masked yet.
pub fn classify(status: u16, body: &str) -> Failure {
    match serde_json::from_str::<Value>(body) {
        // Gemini wraps some errors in a list.
        Ok(Value::Array(errors)) if !errors.is_empty() => failure(status, &errors[0]),
        Ok(error) => failure(status, &error),
        Err(_) => failure(status, &body.into()),
    }
}

/// An error that came with a 200, at the top or in the first choice.
pub(super) fn error_inside(reply: &Value) -> Option<Failure> {
    let holder = [reply, &reply["choices"][0]].into_iter().find(|at| is_present(&at["error"]))?;
    let error = &holder["error"];
    let status_in = |field: &str| match error[field].as_str() {
        Some("rate_limit_error" | "rate_limit_exceeded") => Some(429),
        Some("overloaded_error" | "api_error" | "server_error") => Some(500),
        Some(digits) => digits.parse().ok(),
        None => u16::try_from(error[field].as_u64()?).ok(),
    };
    let status = status_in("code").or_else(|| status_in("type")).unwrap_or(200);
    let detail = format!("an error inside HTTP 200: {}", message(holder));
    // After a 200 the server may have read the prompt, so the attempt is not free.
    Some(Failure { detail: detail.into(), tokens: None, ..failure(status, holder) })
}

fn failure(status: u16, body: &Value) -> Failure {
    let details = list(&body["error"]["details"]);
    let whole = if body["error"].is_null() { body } else { &body["error"] };
    let text = unquoted_text(whole).to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| text.contains(sign));
    let daily = (details.iter().flat_map(|detail| list(&detail["violations"])))
        .any(|violation| violation["quotaId"].as_str().is_some_and(|id| id.contains("PerDay")));
    let kind = match status {
        400 if says(&[WORKSPACE_HEADER]) => FailureKind::Misconfigured,
        402 => FailureKind::Quota,
        413 => FailureKind::TooLarge,
        _ if daily || says(QUOTA) => FailureKind::Quota,
        401 => FailureKind::BadKey,
        // Anthropic's spend limit. With a 429, the same words can mean a rate limit.
        400 if says(&["usage limits"]) => FailureKind::Quota,
        _ if says(OVER_TOKENS_PER_MINUTE) => FailureKind::TooLarge,
        429 => FailureKind::RateLimited,
        _ if status != 503 && says(OVERFLOW) => FailureKind::TooLarge,
        400 if says(&["json_validate_failed"]) => FailureKind::Malformed,
        408 | 409 | 500.. => FailureKind::Outage,
        _ if says(FILTER) => FailureKind::Filtered,
        _ if says(BAD_KEY) => FailureKind::BadKey,
        _ if status == 404 || says(UNKNOWN_MODEL) => FailureKind::UnknownModel,
        // A 403 without JSON is a firewall that blocks this one request, not a bad key.
        403 if body.is_object() => FailureKind::BadKey,
        _ => FailureKind::Rejected,
    };
    let retry_after = details.iter().find_map(|detail| {
        let seconds = detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok()?;
        Duration::try_from_secs_f64(seconds).ok()
    });
    let detail = format!("HTTP {status}: {}", message(body));
    // These statuses cost no tokens. Any other outage may come after the model has run.
    let tokens = matches!(status, 503 | 529).then(Tokens::default);
    let advice = (kind == FailureKind::Misconfigured).then_some(WORKSPACE_ADVICE);
    let blames_reply_cap = match kind {
        // The cap counts toward the window and toward a limit by the minute.
        FailureKind::TooLarge => true,
        FailureKind::Rejected | FailureKind::Quota => says(REPLY_CAP),
        _ => false,
    };
    let failure = Failure::new(kind, detail.trim_end_matches([':', ' ']));
    Failure { retry_after, tokens, advice, blames_reply_cap, ..failure }
}

/// Whether an error status may be the server's refusal to stream. Some stream only for verified
/// accounts, without a schema, or with a permission of its own.
pub(super) fn blames_streaming(failure: &Failure) -> bool {
    let text = failure.detail.expose().to_lowercase();
    matches!(failure.kind, FailureKind::Rejected | FailureKind::BadKey | FailureKind::UnknownModel)
        && text.replace("upstream", "").replace("downstream", "").contains("stream")
}

fn message(body: &Value) -> String {
    let places =
        [&body["error"]["message"], &body["error"], &body["message"], &body["detail"], body];
    places.into_iter().find_map(Value::as_str).map_or_else(|| body.to_string(), String::from)
}

/// The text of an error without [`QUOTING_FIELDS`], so that a diff cannot pose as an error message.
fn unquoted_text(error: &Value) -> String {
    let Some(fields) = error.as_object() else { return error.to_string() };
    let own = fields.iter().filter(|(name, _)| !QUOTING_FIELDS.contains(&name.as_str()));
    own.map(|(name, value)| format!("{name} {} ", unquoted_text(value))).collect()
}
