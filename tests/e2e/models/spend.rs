use std::time::Duration;

use serde_json::{Value, json};

use super::{DEFECT, gaps, parts, review, review_by};
use crate::support::model::Protocol::{self, Anthropic};
use crate::support::model::{Call, FakeModel, Fault, KEY, Setup, count_tokens};
use crate::support::run::{diff_adding, quorum};

fn input_tokens(model: &FakeModel) -> usize {
    model.calls().iter().map(|call| count_tokens(&call.system) + count_tokens(&call.user)).sum()
}

fn number(usage: &Value, name: &str) -> f64 {
    usage[name].as_f64().unwrap()
}

#[test]
fn the_report_holds_the_usage_that_each_protocol_counted_and_its_cost() {
    for protocol in Protocol::ALL {
        let model = Setup::speaking(protocol).start(Call::nothing);

        let ran = review_by(&model.yaml("price: { input: 2, output: 10 }")).run().exits(0);

        let (input, output) = (input_tokens(&model), count_tokens(r#"{"findings":[]}"#));
        let cost = (input * 2 + output * 10) as f64 / 1e6;
        let expected = json!({
            "calls": 1, "inputTokens": input, "cachedTokens": 0, "outputTokens": output, "costUsd": cost,
        });
        assert_eq!(ran.logs(" USD").json()["meta"]["usage"], expected);
    }
}

#[test]
fn without_a_price_the_cost_is_the_servers_own_or_unknown() {
    let reply = json!({
        "choices": [{ "message": { "content": r#"{"findings":[]}"# }, "finish_reason": "stop" }],
        "usage": {
            "prompt_tokens": 900, "completion_tokens": 5, "total_tokens": 1000, "cost": 0.25,
            "prompt_tokens_details": { "cached_tokens": 600 },
        },
    });
    let billing = FakeModel::start(move |_| Fault::Raw(200, Vec::new(), reply.to_string()).into());
    let usage = |model| review(model).run().exits(0).json()["meta"]["usage"].clone();

    let expected = json!({
        "calls": 1, "inputTokens": 900, "cachedTokens": 600, "outputTokens": 100, "costUsd": 0.25,
    });
    assert_eq!(usage(&billing), expected);
    assert_eq!(usage(&FakeModel::quiet())["costUsd"], Value::Null);
}

fn slow() -> FakeModel {
    FakeModel::start(|call| {
        std::thread::sleep(Duration::from_millis(100));
        call.nothing()
    })
}

#[test]
fn bounded_spend_concurrency_holds_over_all_profiles_and_for_one_provider() {
    for (own, shared, most) in [("", 2, 2), ("concurrency: 1", 4, 1)] {
        let model = slow();
        let config = format!(
            "providers: {{ main: {} }}\nprofiles: {{ code-review: {{}} }}\n\
             partBytes: 1024\nconcurrency: {shared}",
            model.yaml(own)
        );

        quorum().config(config).env("MODEL_KEY", KEY).stdin(parts(4)).run().exits(0);

        assert_eq!(model.calls().len(), 8);
        assert!(model.most_in_flight() <= most);
    }
}

#[test]
fn bounded_spend_retries_count_toward_max_review_tokens() {
    let model = FakeModel::start(|_| Fault::Dropped.into());
    let quorum = review(&model).config("maxReviewTokens: 10000");
    let quorum =
        quorum.env("QUORUM_RESEARCH_RETRIES", "100").env("QUORUM_RESEARCH_MAX_TOKENS", "99");

    let result = quorum.run().exits(4).logs("attempts failed, the last: the server is").json();

    assert_eq!(gaps(&result), ["budget-exhausted"]);
    assert!(model.calls().len() > 1 && input_tokens(&model) <= 10_000);
}

#[test]
fn a_dry_run_warns_of_a_budget_that_no_call_fits() {
    let quorum = review(&FakeModel::quiet()).config("maxReviewTokens: 5000").arg("--dry-run");

    quorum.run().exits(0).logs("raise maxReviewTokens");
}

#[test]
fn bounded_spend_calls_wait_for_room_in_the_budget_and_settle_to_what_they_used() {
    let model = slow();
    // Each call may take about 19,000 tokens, and takes about 1,000.
    let quorum = review(&model).stdin(parts(4)).config("partBytes: 1024\nmaxReviewTokens: 30000");

    quorum.run().exits(0);

    assert_eq!((model.calls().len(), model.most_in_flight()), (4, 1));
}

fn is_marked(call: &Call) -> bool {
    call.request.holds("cache_control")
}

#[test]
fn votes_on_anthropic_read_the_prefix_that_the_first_wrote_and_a_lone_call_writes_none() {
    let model = Setup::speaking(Anthropic).start(|call| call.reporting(DEFECT));
    let lines: Vec<_> = (0..200).map(|n| format!("step({n})")).chain([DEFECT.into()]).collect();
    let quorum = review_by(&model.yaml("price: { input: 1, cachedInput: 0.1, output: 0 }"));

    let result = quorum.stdin(diff_adding("a.txt", &lines)).run().exits(1).json();

    assert_eq!(model.calls().iter().map(is_marked).collect::<Vec<_>>(), [false, true, true, true]);
    let vote = &model.votes()[0];
    let shared = vote.request.body["messages"][0]["content"][0]["text"].as_str().unwrap();
    let prefix = (count_tokens(&vote.system) + count_tokens(shared)) as f64;
    let usage = &result["meta"]["usage"];
    assert_eq!(number(usage, "cachedTokens"), 2.0 * prefix);
    let cost = number(usage, "inputTokens") + prefix * (0.25 - 2.0 * 0.9);
    assert!((number(usage, "costUsd") * 1e6 - cost).abs() < 0.01);
}

#[test]
fn the_parts_of_a_change_share_the_finders_instructions_where_a_mark_is_needed() {
    for protocol in Protocol::ALL {
        let model = Setup::speaking(protocol).start(Call::nothing);

        review(&model).stdin(parts(2)).config("partBytes: 1024").run().exits(0);

        let marks: Vec<_> = model.calls().iter().map(is_marked).collect();
        assert_eq!(marks, [protocol == Anthropic; 2]);
    }
}
