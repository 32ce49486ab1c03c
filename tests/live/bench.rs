//! `quorum bench` against a real Ollama, and on the corpus. The model is far too small to review
//! code, so nothing is asserted about what it finds.

use std::path::Path;

use serde_json::{Value, json};

use crate::setup::{isolated, printed, required, root};

fn bench(scratch: &Path, suite: &Path, args: &[&str]) -> Value {
    let mut quorum = isolated(env!("CARGO_BIN_EXE_quorum"), scratch);
    let output = quorum.arg("bench").arg(suite).args(args).output().unwrap();
    let scores: Value = serde_json::from_slice(&output.stdout)
        .unwrap_or_else(|error| panic!("{error}\n{}", printed(&output)));
    // So small a model may never give a usable answer.
    let score = &scores["configs"][0];
    let all_failed = score["gaps"]["failedReviews"] == score["reviews"];
    assert_eq!(output.status.code(), Some(if all_failed { 3 } else { 0 }), "{}", printed(&output));
    scores
}

#[test]
fn the_bench_runs_against_a_real_ollama_and_resumes() {
    let scratch = tempfile::tempdir().unwrap();
    let provider = json!({
        "protocol": "ollama", "baseUrl": required("LIVE_OLLAMA"), "model": "smol",
        "contextTokens": 8192, "maxTokens": 100, "temperature": 0,
    });
    let config = json!({ "providers": { "smol": provider }, "roles": { "research": "smol" } });
    std::fs::write(scratch.path().join("smol.json"), config.to_string()).unwrap();
    let suite = root().join("benches/suite");
    let args = ["-c", "smol.json", "--case", "order-by", "--journal", "runs.jsonl"];

    let scores = bench(scratch.path(), &suite, &args);

    let score = &scores["configs"][0];
    assert_eq!((&score["models"], &score["reviews"]), (&json!(["smol"]), &json!(1)));
    // A rule finds this defect, so the three voters are asked whatever the finder says.
    assert_eq!(score["recall"]["beforePanel"]["count"], 1);
    assert!(score["usage"]["calls"].as_u64().unwrap() >= 4, "{score}");
    for tokens in ["inputTokens", "outputTokens"] {
        assert!(score["usage"][tokens].as_u64().unwrap() > 0, "{score}");
    }
    // A second round of calls would not take the same milliseconds.
    assert_eq!(bench(scratch.path(), &suite, &args), scores);
}

#[test]
#[ignore = "needs the test data in LIVE_SHARED"]
fn the_bench_reads_every_labelled_case_of_the_corpus() {
    let corpus = required("LIVE_CORPUS");
    let scratch = tempfile::tempdir().unwrap();

    let scores = bench(scratch.path(), corpus.as_ref(), &["--kind", "defect", "--kind", "control"]);

    let score = &scores["configs"][0];
    assert!(score["recall"]["afterPanel"]["of"].as_u64().unwrap() >= 16, "{score}");
    assert_eq!(score["controls"]["reviewsBlocked"]["count"], 0, "{score}");
    assert_eq!(score["gaps"]["reviewsWithGaps"], 0, "{score}");
}
