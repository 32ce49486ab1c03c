//! One table takes every protocol through success and each failure.

use serde_json::{Value, json};

use super::{DEFECT, assert_hidden, gaps, needs_fix, parts, review};
use crate::support::model::Protocol::{self, Anthropic, Gemini, Ollama, OpenAi};
use crate::support::model::{Answer, Call, Fault, KEY, Setup};

/// What becomes of a review of two parts, one at a time and with one retry, if every call fails.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Retried,
    Failed,
    AskedAgain,
    Stopped,
    TooLarge,
}

fn table(protocol: Protocol) -> Vec<(Answer, Fate, &'static str)> {
    use Fate::{AskedAgain, Failed, Retried, Stopped, TooLarge};
    let (refusal, filter) = match protocol {
        OpenAi => ("the model refused", "a content filter"),
        Anthropic => ("the model refused", "the model refused"),
        Gemini => ("a content filter", "a content filter"),
        Ollama => ("it ended with other", "it ended with other"),
    };
    let raw = |status, body: &str| Fault::Raw(status, Vec::new(), body.into());
    let no_retry = Fault::Raw(500, vec![("x-should-retry", "false".into())], String::new());
    let unparsed = r#"{"error":{"code":"json_validate_failed","failed_generation":"spend_limit"}}"#;
    let faults = [
        (Fault::RateLimited(1), Retried, "the rate limit was reached"),
        (Fault::Unavailable, Retried, "the server is unavailable (HTTP 503"),
        (Fault::Dropped, Retried, "the server is unavailable"),
        (Fault::BrokenBody, Retried, "the server is unavailable"),
        (Fault::Quota, Stopped, "the quota is exhausted"),
        (Fault::BadKey, Stopped, "the key was not accepted"),
        (Fault::UnknownModel, Stopped, "the model is unknown"),
        (Fault::Overflow, TooLarge, "too large for the server"),
        (Fault::BrokenStream, Retried, "the stream broke off"),
        (Fault::ErrorInStream, Retried, "the server is unavailable (an error inside HTTP 200"),
        (Fault::CutOff, Failed, "the reply was cut off"),
        (Fault::Refusal, Failed, refusal),
        (Fault::Filtered, Failed, filter),
        (Fault::ToolUsed, Failed, "a tool was used"),
        (Fault::UnknownStop, Failed, "it ended with other"),
        (Fault::ErrorInside, Failed, "an error inside HTTP 200"),
        (Fault::Endless, Failed, "more than 8 MiB"),
        (Fault::Status(400, format!("bad field near {KEY}")), Failed, "bad field near [redacted]"),
        (raw(429, "Reduce the context length or wait"), Retried, "the rate limit was reached"),
        (raw(503, "Loading model (context size 32768)"), Retried, "the server is unavailable"),
        (raw(400, unparsed), AskedAgain, "not the JSON that was asked for"),
        (no_retry, Failed, "HTTP 500"),
        (raw(200, "<html>Sign in</html>"), Failed, "is not JSON"),
        (raw(200, "{}"), Failed, "the call failed"),
        (raw(403, "<html>Blocked by the firewall</html>"), Failed, "Blocked by the firewall"),
    ];
    let cut =
        (protocol != Ollama).then_some((Fault::SilentCut, TooLarge, "it read only some of it"));
    let faults =
        faults.into_iter().chain(cut).map(|(fault, fate, words)| (fault.into(), fate, words));
    faults.chain([(Answer::text("Looks fine."), AskedAgain, "no usable reply")]).collect()
}

#[allow(clippy::print_stdout, reason = "a failure shows which row it was")]
fn succeeds_and_fails_as_the_table_says(protocol: Protocol) {
    let model = Setup::speaking(protocol).start(|call| call.reporting(DEFECT));
    let result = review(&model).run().exits(1).json();
    assert_eq!((&result["kept"][0]["keptVotes"], gaps(&result)), (&3.into(), vec![]));
    assert_eq!(model.calls().iter().map(|call| call.protocol).collect::<Vec<_>>(), [protocol; 4]);

    for (answer, fate, words) in table(protocol) {
        println!("{answer:?}");
        let model = Setup::speaking(protocol).start(move |_| answer.clone());
        let quorum = review(&model).stdin(parts(2)).config("partBytes: 1024\nconcurrency: 1");
        let (code, gap, calls) = match fate {
            Fate::Retried | Fate::AskedAgain => (3, "research-failed", 4),
            Fate::Failed => (3, "research-failed", 2),
            Fate::Stopped => (3, "research-failed", 1),
            Fate::TooLarge => (4, "request-too-large", 30),
        };

        let ran = quorum.env("QUORUM_RESEARCH_RETRIES", "1").run().exits(code).logs(words);

        let result = ran.json();
        assert_eq!((gaps(&result), model.calls().len()), (vec![gap], calls));
        assert_eq!(result["meta"]["usage"]["calls"], calls);
        assert_eq!(ran.stderr.contains("stopped calling provider research"), fate == Fate::Stopped);
        let detail = result["meta"]["incomplete"][0]["detail"].as_str().unwrap();
        assert_eq!(
            needs_fix(detail),
            !matches!(fate, Fate::Retried | Fate::AskedAgain),
            "{detail}"
        );
        assert_hidden(&ran, KEY);
    }

    let model = Setup::speaking(protocol).start(|_| Fault::Stall.into());
    let quorum = review(&model).env("QUORUM_RESEARCH_TIMEOUT_MS", "300");
    let quorum = quorum.env("QUORUM_RESEARCH_RETRIES", "1");
    quorum.run().exits(3).logs("after 2 attempts, the call timed out");
}

#[test]
fn no_silent_gap_openai_compatible_succeeds_and_fails_as_the_table_says() {
    succeeds_and_fails_as_the_table_says(OpenAi);
}

#[test]
fn no_silent_gap_anthropic_succeeds_and_fails_as_the_table_says() {
    succeeds_and_fails_as_the_table_says(Anthropic);
}

#[test]
fn no_silent_gap_gemini_succeeds_and_fails_as_the_table_says() {
    succeeds_and_fails_as_the_table_says(Gemini);
}

#[test]
fn no_silent_gap_ollama_succeeds_and_fails_as_the_table_says() {
    succeeds_and_fails_as_the_table_says(Ollama);
}

fn answering(protocol: Protocol, status: u16, body: &Value) -> crate::support::run::Ran {
    let fault = Fault::Raw(status, Vec::new(), body.to_string());
    let model = Setup::speaking(protocol).start(move |_| fault.clone().into());
    review(&model).run()
}

fn completion(content: Value) -> Value {
    json!({ "choices": [{ "message": { "content": content }, "finish_reason": "stop" }] })
}

#[test]
fn errors_in_the_words_of_other_vendors_are_told_apart() {
    let error = |fields: Value| json!({ "error": fields });
    let cases = [
        (200, error(json!({ "code": 402, "message": "No credits" })), "quota is exhausted"),
        (200, error(json!({ "code": 429, "message": "Slow down" })), "rate limit"),
        (200, json!({ "choices": [{ "error": { "code": 502 } }] }), "unavailable"),
        (400, error(json!({ "code": "content_filter" })), "content filter"),
        (400, error(json!({ "message": "exceeds the available context size" })), "too large"),
        (400, json!({ "message": "Invalid model: x" }), "model is unknown"),
        (413, error(json!({ "code": "rate_limit_exceeded" })), "too large"),
    ];
    for (status, body, words) in cases {
        assert_ne!(answering(OpenAi, status, &body).logs(words).code, 0);
    }
}

#[test]
fn a_reply_in_parts_with_a_null_error_and_no_counts_passes_with_a_notice() {
    let part = |kind, text| json!({ "type": kind, "text": text });
    let mut body = completion(json!([
        part("thinking", "{"),
        part("text", "{\"findings\""),
        part("text", ":[]}")
    ]));
    body["error"] = Value::Null;

    answering(OpenAi, 200, &body).exits(0).logs("reported no token counts");
}

#[test]
fn no_silent_gap_a_count_that_is_exactly_ollamas_window_is_a_cut() {
    let mut body = completion(r#"{"findings":[]}"#.into());
    body["usage"] = json!({ "prompt_tokens": 4096, "completion_tokens": 5 });
    answering(OpenAi, 200, &body).exits(0);

    body["system_fingerprint"] = "fp_ollama".into();
    answering(OpenAi, 200, &body).exits(4).logs("use the ollama protocol");
}

#[test]
fn no_silent_gap_a_reply_that_ollama_broke_off_is_no_answer() {
    let body = json!({ "message": { "content": r#"{"findings":[]}"# }, "done": false });

    answering(Ollama, 200, &body).exits(3).logs("cut off");
}

#[test]
fn ollama_is_not_called_if_it_is_too_old_or_its_model_has_a_smaller_window() {
    let old = Setup { ollama_version: "0.12.5", ..Setup::speaking(Ollama) }.start(Call::nothing);
    let small = Setup { window: 8192, ..Setup::speaking(Ollama) }.start(Call::nothing);

    review(&old).run().exits(3).logs("upgrade to 0.12.6");
    let too_wide = review(&small).env("QUORUM_RESEARCH_CONTEXT_TOKENS", "32768");
    too_wide.run().exits(3).logs("set contextTokens to 8192 or less");

    assert_eq!(old.calls().len() + small.calls().len(), 0);
}

#[test]
fn no_silent_gap_where_halves_are_cut_to_the_window_at_which_the_whole_was_caught() {
    // Words, lines and all, a half has under four thirds of this, and the whole has more.
    const WINDOW: u64 = 2000;
    let model = Setup::default().start(|_| {
        let choice =
            json!({ "message": { "content": "{\"findings\":[]}" }, "finish_reason": "stop" });
        let reply = json!({ "choices": [choice], "usage": { "prompt_tokens": WINDOW } });
        Fault::Raw(200, Vec::new(), reply.to_string()).into()
    });
    let diff = crate::support::run::diff_adding("notes.txt", &["one two"; 800]);

    let result = review(&model).stdin(diff).run().exits(4).json();

    assert_eq!(gaps(&result), ["request-too-large"]);
}
