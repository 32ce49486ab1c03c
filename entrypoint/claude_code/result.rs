//! Reads what `claude -p` printed. Its exit code is not enough: it exits 0 after resuming a reply
//! that was cut off, after retrying a refusal, and without the structured output.

use quorum::model::{Failure, FailureKind, Reply, Tokens};
use quorum::provider::{anthropic_refusal, classify};
use serde_json::Value;
use serde_json::value::RawValue;

use super::child::ProcessOutput;

#[derive(serde::Deserialize)]
struct Structured<'a> {
    /// As it was printed, so that the strict reader judges it.
    #[serde(borrow)]
    structured_output: Option<&'a RawValue>,
}

pub fn read(output: &ProcessOutput, enforces_schema: bool) -> Result<Reply, Failure> {
    let printed = serde_json::from_str::<Value>(&output.stdout).ok();
    let Some(result) = printed.filter(|result| result["type"] == "result") else {
        let words = format!("claude printed no result: {}", output.stderr);
        return Err(Failure::new(FailureKind::Rejected, words));
    };
    let tokens = tokens(&result);
    match text(output, &result, enforces_schema) {
        Ok(text) => {
            let mut reply = Reply::new(text);
            reply.tokens = tokens;
            Ok(reply)
        }
        Err(mut failure) => {
            failure.tokens = tokens;
            Err(failure)
        }
    }
}

fn text(output: &ProcessOutput, result: &Value, enforces_schema: bool) -> Result<String, Failure> {
    let fail = |kind, words: &str| Err(Failure::new(kind, words));
    let said = result["result"].as_str().unwrap_or_default();
    if result["stop_reason"] == "refusal" || count(&result["safety_stops"]) > 0 {
        return Err(anthropic_refusal(result));
    }
    if !output.succeeded || result["is_error"] != false {
        return Err(error(result, said));
    }
    let server_tools = result["usage"]["server_tool_use"].as_object().into_iter().flatten();
    if server_tools.map(|(_, uses)| count(uses)).any(|uses| uses > 0)
        || sum(result, "webSearchRequests") > 0
    {
        return fail(FailureKind::ToolUsed, "");
    }
    let structured = serde_json::from_str::<Structured>(&output.stdout).ok();
    let text = match structured.and_then(|it| it.structured_output) {
        Some(structured) if enforces_schema => structured.get(),
        None if enforces_schema => {
            return fail(FailureKind::Malformed, "claude gave no structured output");
        }
        _ => said,
    };
    // Handing over the structured output is a turn of its own.
    let (turns, expected) = (count(&result["num_turns"]), if enforces_schema { 2 } else { 1 });
    if turns > expected {
        fail(FailureKind::CutOff, "claude resumed it, and kept only the last piece")
    } else if turns == 0 || result["terminal_reason"] != "completed" {
        fail(FailureKind::Rejected, "claude does not say that a model completed the reply")
    } else {
        Ok(text.to_owned())
    }
}

fn error(result: &Value, said: &str) -> Failure {
    let lower = said.to_lowercase();
    let says = |signs: &[&str]| signs.iter().any(|sign| lower.contains(sign));
    let status = result["api_error_status"].as_u64().and_then(|it| u16::try_from(it).ok());
    let kind = if result["terminal_reason"] == "prompt_too_long" {
        FailureKind::TooLarge
    } else if says(&["output token maximum"]) {
        FailureKind::CutOff
    } else if says(&["hit your", "usage limit"]) {
        FailureKind::Quota
    } else if let Some(status) = status {
        return classify(status, said);
    } else if says(&["/login"]) {
        FailureKind::BadKey
    } else if result["subtype"] == "error_max_turns" {
        return Failure::new(FailureKind::Malformed, "claude ended with error_max_turns");
    } else if result["terminal_reason"] == "api_error" {
        FailureKind::Outage
    } else {
        let subtype = result["subtype"].as_str().unwrap_or("an error");
        return Failure::new(FailureKind::Rejected, format!("claude ended with {subtype} {said}"));
    };
    Failure::new(kind, said)
}

fn tokens(result: &Value) -> Option<Tokens> {
    let mut tokens = Tokens::new(sum(result, "inputTokens"), sum(result, "outputTokens"));
    tokens.cached = sum(result, "cacheReadInputTokens");
    tokens.cache_written = sum(result, "cacheCreationInputTokens");
    tokens.input = tokens.input.saturating_add(tokens.cached).saturating_add(tokens.cache_written);
    tokens.cost_usd = result["total_cost_usd"].as_f64();
    (tokens.input > 0).then_some(tokens)
}

/// Adds up one count over every model that the call used.
fn sum(result: &Value, field: &str) -> u64 {
    let models = result["modelUsage"].as_object().into_iter().flatten();
    models.map(|(_, usage)| count(&usage[field])).fold(0, u64::saturating_add)
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0)
}
