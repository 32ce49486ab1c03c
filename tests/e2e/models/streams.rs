//! Replies that come as streams, and servers that will not send one.

use super::{DEFECT, gaps, review, review_by};
use crate::support::model::Protocol::{self, OpenAi};
use crate::support::model::{Answer, Fault, Seen, Setup, Streaming};

#[test]
fn a_stream_or_a_plain_body_is_read_whichever_was_asked_for() {
    use Streaming::{AsAsked, Never, Refused, RefusedYetSent};
    for protocol in Protocol::ALL {
        let usages = [AsAsked, Never, Refused, RefusedYetSent].map(|streaming| {
            let setup = Setup { streaming, ..Setup::speaking(protocol) };
            let model = setup.start(|call| call.reporting(DEFECT));

            let result = review(&model).run().exits(1).json();

            assert_eq!(result["kept"][0]["keptVotes"], 3, "{protocol:?} {streaming:?}");
            let asks = |seen: &&Seen| {
                seen.body["stream"] == true || seen.uri.contains(":streamGenerateContent")
            };
            // A refusal is remembered.
            let asked = if matches!(streaming, AsAsked | Never) { 4 } else { 1 };
            assert_eq!(model.requests().iter().filter(asks).count(), asked);
            result["meta"]["usage"]["outputTokens"].as_u64().unwrap()
        });
        assert!(usages[0] > 0 && usages.iter().all(|usage| *usage == usages[0]), "{usages:?}");
    }
}

#[test]
fn mistral_streams_without_the_option_that_it_refuses() {
    let setup = Setup { streaming: Streaming::WithoutOptions, ..Setup::speaking(OpenAi) };
    let model = setup.start(|call| call.nothing());

    review_by(&model.yaml("preset: mistral")).run().exits(0);

    let [request] = &model.requests()[..] else { panic!("not one request") };
    assert_eq!(request.body["stream"], true);
}

#[test]
fn no_silent_gap_reasoning_that_a_server_sends_apart_is_never_the_answer() {
    for protocol in Protocol::ALL {
        for streaming in [Streaming::AsAsked, Streaming::Never] {
            let thought = Some(r#"{"findings":[]}"#);
            let setup = Setup { streaming, thought, ..Setup::speaking(protocol) };
            let silent = setup.clone().start(|_| Answer::text(""));
            let finding = setup.start(|call| call.reporting(DEFECT));

            assert_eq!(gaps(&review(&silent).run().exits(3).json()), ["research-failed"]);
            review(&finding).run().exits(1);
        }
    }
}

#[test]
fn the_idle_timeout_ends_a_silent_stream_and_the_call_is_retried() {
    for protocol in Protocol::ALL {
        let model = Setup::speaking(protocol).start(|call| match call.number {
            0 => Fault::StalledStream.into(),
            _ => Fault::Stall.into(),
        });

        let ran = review_by(&model.yaml("idleTimeoutMs: 500, retries: 1")).run().exits(3);

        ran.logs("after 2 attempts, the call timed out (the server sent nothing for 500 ms");
    }
}

#[test]
fn a_slow_stream_outlasts_the_idle_timeout_but_not_the_attempts() {
    for protocol in Protocol::ALL {
        let model = Setup::speaking(protocol).start(|_| Fault::SlowStream(400).into());

        review_by(&model.yaml("idleTimeoutMs: 2000, retries: 0")).run().exits(0);

        let bounded = model.yaml("idleTimeoutMs: 2000, timeoutMs: 900, retries: 0");
        review_by(&bounded).run().exits(3).logs("no answer in 900 ms");
    }
}

#[test]
fn no_silent_gap_a_stream_passes_only_if_it_is_whole_however_it_is_framed() {
    let delta = |text: &str, reason: &str| {
        let choice = serde_json::json!({ "delta": { "content": text }, "finish_reason": reason });
        serde_json::json!({ "choices": [choice] }).to_string()
    };
    let (start, rest) = (delta("{\"findings\"", ""), delta(":[]}", ""));
    let (stop, length) = (delta("", "stop"), delta("", "length"));
    let cases = [
        (format!("data:{start}\r\n\r\ndata:{rest}\r\n\r\ndata:{stop}\r\n\r\ndata:[DONE]"), 0),
        (format!("data: {start}\ndata: {rest}\ndata: {stop}\ndata: [DONE]\n"), 0),
        (format!("data: {start}\n\ndata: {rest}\n\ndata: [DONE]\n\n"), 3),
        (format!("data: {start}\n\ndata: {rest}\n\ndata: {stop}\n\n"), 3),
        (
            format!(
                "data: {start}\n\ndata: {rest}\n\ndata: {{oops\n\ndata: {stop}\n\ndata: [DONE]"
            ),
            3,
        ),
        (
            format!(
                "data: {start}\n\ndata: {rest}\n\ndata: {length}\n\ndata: {stop}\n\ndata: [DONE]"
            ),
            3,
        ),
    ];
    for (body, code) in cases {
        let model =
            Setup::default().start(move |_| Fault::Raw(200, Vec::new(), body.clone()).into());

        review(&model).run().exits(code);
    }
}
