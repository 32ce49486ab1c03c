//! `examples/custom_model.rs`, against a gateway of the shape that it describes.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use axum::Json;
use axum::http::StatusCode;
use quorum::Outcome;
use serde_json::{Value, json};

#[path = "../../examples/custom_model.rs"]
#[allow(dead_code)]
mod example;

const DIFF: &[u8] = b"--- a/app.py\n+++ b/app.py\n@@ -1 +1 @@\n-deny(user)\n+grant(user)\n";

/// Is down for its first call. After that it finds a defect, and keeps it.
async fn gateway(complete: bool) -> String {
    let calls = Arc::new(AtomicUsize::new(0));
    let generate = move |Json(asked): Json<Value>| async move {
        if calls.fetch_add(1, Ordering::Relaxed) == 0 {
            return Err(StatusCode::SERVICE_UNAVAILABLE);
        }
        let text = if asked["data"].as_str().unwrap().contains("<claim-") {
            json!({ "reasoning": "Anyone is let in.", "keep": true })
        } else {
            json!({ "findings": [{
                "file": "app.py", "line": 1, "category": "CWE-862", "quote": "grant(user)",
                "summary": "The check is gone.",
            }] })
        };
        let text = text.to_string();
        Ok(Json(json!({ "text": text, "complete": complete, "tokensIn": 500, "tokensOut": 20 })))
    };
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}/generate", listener.local_addr().unwrap());
    let app = axum::Router::new().route("/generate", axum::routing::post(generate));
    tokio::spawn(axum::serve(listener, app).into_future());
    url
}

#[tokio::test]
async fn a_model_of_ones_own_finds_votes_and_is_retried() {
    let record = example::review(&gateway(true).await, DIFF).await.unwrap();

    assert_eq!((record.outcome, record.kept[0].kept_votes), (Outcome::Blocked, Some(3)));
    assert_eq!((record.meta.usage.calls, record.meta.usage.input_tokens), (5, 2000));
}

#[tokio::test]
async fn no_silent_gap_a_model_of_ones_own_that_is_cut_off_never_passes() {
    let record = example::review(&gateway(false).await, DIFF).await.unwrap();

    assert_eq!((record.exit_code, record.kept.len()), (3, 0));
}

#[test]
fn the_example_needs_only_the_root_items() {
    let source = include_str!("../../examples/custom_model.rs");
    let imports: Vec<_> = source.split("quorum::").skip(1).collect();

    assert!(imports.len() == 1 && !imports[0].split_once(';').unwrap().0.contains("::"));
}
