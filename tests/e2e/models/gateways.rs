//! What a team's gateway does that a vendor's own server does not.

use std::net::TcpListener;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::{DEFECT, gaps, parts, review, review_by};
use crate::support::model::{Answer, FakeModel, Fault};

fn raw(status: u16, body: &Value) -> Answer {
    Fault::Raw(status, Vec::new(), body.to_string()).into()
}

fn first_answering(first: Answer) -> FakeModel {
    FakeModel::start(move |call| if call.number == 0 { first.clone() } else { call.nothing() })
}

fn no_findings(finish_reason: &str) -> Value {
    let message = json!({ "content": r#"{"findings":[]}"# });
    json!({ "choices": [{ "message": message, "finish_reason": finish_reason }] })
}

#[test]
fn the_log_says_once_why_votes_failed() {
    let model = FakeModel::start(|call| match call.lens() {
        Some(_) => Fault::Unavailable.into(),
        None => call.reporting(DEFECT),
    });

    let ran = review(&model).run().exits(4);

    assert_eq!(ran.stderr.matches("HTTP 503").count(), 1);
    ran.logs("vote: 3 failed: provider research: the server is unavailable (HTTP 503");
}

#[test]
fn a_retry_after_of_zero_does_not_use_up_the_retries_at_once() {
    let began = OnceLock::new();
    let model = FakeModel::start(move |call| {
        if began.get_or_init(Instant::now).elapsed() > Duration::from_millis(900) {
            return call.nothing();
        }
        Fault::Raw(503, vec![("retry-after", "0".into())], String::new()).into()
    });

    review(&model).env("QUORUM_RESEARCH_RETRIES", "").run().exits(0);

    assert!(model.calls().len() <= 3);
}

#[test]
fn requests_that_were_turned_away_unread_leave_the_budget_whole() {
    // The budget holds a few of these requests at their worst, and far from all twelve.
    let run = |model: &FakeModel, base_url: &str| {
        let quorum = review(model).config("partBytes: 1024\nmaxReviewTokens: 20000");
        let quorum = quorum.env("QUORUM_RESEARCH_MAX_TOKENS", "99").stdin(parts(12));
        quorum.env("QUORUM_RESEARCH_BASE_URL", base_url).run().exits(3).json()
    };
    let model = FakeModel::start(|_| Fault::Unavailable.into());
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();

    for base_url in [model.base_url(), format!("http://{closed}/v1")] {
        let result = run(&model, &base_url);

        assert_eq!(gaps(&result), ["research-failed"]);
        assert_eq!(result["meta"]["usage"]["calls"], 12);
    }
}

#[test]
fn a_deadline_names_the_outage_that_came_before_it() {
    let model = FakeModel::start(|call| match call.number {
        0 => Fault::Unavailable.into(),
        _ => Fault::Stall.into(),
    });
    let quorum = review(&model).config("reviewTimeoutMs: 8000").env("QUORUM_RESEARCH_RETRIES", "");

    quorum
        .run()
        .exits(4)
        .logs("ran out; before that, an attempt failed: the server is unavailable");
}

#[test]
fn a_passing_fault_is_retried_however_the_gateway_words_it() {
    let error = |status, fields: Value| raw(status, &json!({ "error": fields }));
    let faults = [
        Fault::Raw(200, Vec::new(), r#"{"choices":[{"mess"#.into()).into(),
        error(200, json!({ "code": "503", "message": "No healthy upstream" })),
        error(200, json!({ "code": "rate_limit_exceeded" })),
        error(429, json!({ "message": "Too many requests; see our usage limits" })),
    ];
    for fault in faults {
        let model = first_answering(fault);

        review(&model).env("QUORUM_RESEARCH_RETRIES", "1").run().exits(0);

        assert_eq!(model.calls().len(), 2);
    }
}

#[test]
fn a_spent_budget_at_the_gateway_is_an_exhausted_quota() {
    let spent = json!({ "type": "budget_exceeded" });
    let capped = json!({ "message": "You have reached your specified API usage limits" });
    let untyped = |message: &str| json!({ "message": message, "type": null });
    let crossed = untyped("No deployments available - crossed budget: 0.36 >= 1d");
    let exceeded = untyped("Budget has been exceeded! Current cost: 14.2, Max budget: 10");
    let errors = [(400, &spent), (429, &spent), (400, &capped), (429, &crossed), (400, &exceeded)];
    for (status, error) in errors.into_iter().chain([(401, &exceeded)]) {
        let model = first_answering(raw(status, &json!({ "error": error })));

        let quorum = review(&model).env("QUORUM_RESEARCH_RETRIES", "");

        quorum.run().exits(3).logs("the quota is exhausted");
        assert_eq!(model.calls().len(), 1);
    }
}

#[test]
fn a_cache_that_is_counted_apart_from_the_prompt_is_no_cut() {
    let mut body = no_findings("stop");
    body["usage"] = json!({ "prompt_tokens": 9, "cache_creation_input_tokens": 2000 });
    let model = first_answering(raw(200, &body));

    let result = review(&model).run().exits(0).json();

    assert_eq!(result["meta"]["usage"]["inputTokens"], 2009);
}

#[test]
fn a_reply_that_ended_at_the_models_own_end_token_is_complete() {
    for reason in ["eos", "eos_token"] {
        review(&first_answering(raw(200, &no_findings(reason)))).run().exits(0);
    }
}

#[test]
fn a_refused_field_comes_with_the_option_that_changes_it() {
    let cases = [
        ("Use 'max_completion_tokens' instead.", "set preset to openai"),
        ("response_format is not supported", "set structuredOutput to prompt"),
    ];
    for (said, hint) in cases {
        let model = first_answering(Fault::Status(400, said.into()).into());

        review(&model).run().exits(3).logs(hint);
    }
}

#[test]
fn a_401_says_when_no_key_was_sent() {
    let model = FakeModel::start(|_| Fault::BadKey.into());
    let keyless =
        format!("{{ baseUrl: '{}', model: any, contextTokens: 99000 }}", model.base_url());

    review_by(&keyless).run().exits(3).logs("this provider has no key");

    assert!(!review(&model).run().exits(3).stderr.contains("has no key"));
}
