//! `quorum bench` against a real Ollama, and on the corpus. The model is far too small to review
//! code, so nothing is asserted about what it finds.

use std::path::Path;

use serde_json::{Value, json};

use crate::setup::{isolated, or_skip, required, root, succeed};

fn bench(scratch: &Path, suite: &Path, args: &[&str]) -> Value {
    let mut quorum = isolated(env!("CARGO_BIN_EXE_quorum"), scratch);
    serde_json::from_str(&succeed(quorum.arg("bench").arg(suite).args(args))).unwrap()
}

#[test]
fn the_bench_runs_against_a_real_ollama_and_resumes() {
    let scratch = tempfile::tempdir().unwrap();
    let provider = json!({
        "protocol": "ollama", "baseUrl": required("LIVE_OLLAMA"), "model": "smol",
        "contextTokens": 8192, "maxTokens": 200, "temperature": 0,
    });
    let config = json!({ "providers": { "smol": provider }, "roles": { "research": "smol" } });
    std::fs::write(scratch.path().join("smol.json"), config.to_string()).unwrap();
    let suite = root().join("benches/suite");
    let args = ["-c", "smol.json", "--case", "order-by{,-control}", "--journal", "runs.jsonl"];

    let scores = bench(scratch.path(), &suite, &args);

    let score = &scores["configs"][0];
    assert_eq!((&score["models"], &score["reviews"]), (&json!(["smol"]), &json!(2)));
    assert_eq!(score["recall"]["afterPanel"]["of"], 1);
    assert_eq!(score["controls"]["reviewsBlocked"]["of"], 1);
    for tokens in ["inputTokens", "outputTokens"] {
        assert!(score["usage"][tokens].as_u64().unwrap() > 0, "{score}");
    }
    // A second round of calls would not take the same milliseconds.
    assert_eq!(bench(scratch.path(), &suite, &args), scores);
}

#[test]
fn the_bench_reads_every_labelled_case_of_the_corpus() {
    let Some(corpus) = or_skip("LIVE_CORPUS") else { return };
    let scratch = tempfile::tempdir().unwrap();

    let scores = bench(scratch.path(), corpus.as_ref(), &["--kind", "defect", "--kind", "control"]);

    let score = &scores["configs"][0];
    assert!(score["recall"]["afterPanel"]["of"].as_u64().unwrap() >= 16, "{score}");
    assert_eq!(score["controls"]["reviewsBlocked"]["count"], 0, "{score}");
    assert_eq!(score["gaps"]["reviewsWithGaps"], 0, "{score}");
}
