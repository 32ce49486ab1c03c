//! Reviews a diff with a model that speaks none of quorum's protocols.
//!
//! Here that is an in-house gateway, which takes `{"instructions", "data", "maxTokens"}` and
//! answers `{"text", "complete", "tokensIn", "tokensOut"}`.
//!
//! ```text
//! cargo run --example custom_model -- http://localhost:9000/generate examples/pull-request.diff
//! ```

use std::error::Error;
use std::process::ExitCode;
use std::sync::Arc;

use quorum::{
    Change, Diff, Failure, FailureKind, Model, Prompt, Provider, Record, Reply, Reviewer, Settings,
    Tokens, async_trait,
};
use serde::Deserialize;
use serde_json::json;

const CONTEXT_TOKENS: usize = 32_000;
const REPLY_TOKENS: usize = 4_000;

struct Gateway {
    client: reqwest::Client,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Generated {
    text: String,
    complete: bool,
    tokens_in: u64,
    tokens_out: u64,
}

#[async_trait]
impl Model for Gateway {
    /// One attempt. Quorum adds the timeout, the retries and the budget.
    async fn complete(&self, prompt: &Prompt) -> Result<Reply, Failure> {
        let body = json!({
            "instructions": prompt.system(),
            "data": prompt.user(),
            "maxTokens": REPLY_TOKENS,
        });
        let response = self.client.post(&self.url).json(&body).send().await;
        let response = response.and_then(reqwest::Response::error_for_status).map_err(failure)?;
        let generated: Generated = response.json().await.map_err(failure)?;
        if !generated.complete {
            // Half a reply must never be taken for a whole one.
            return Err(Failure::new(FailureKind::CutOff, "the gateway reached maxTokens"));
        }
        let tokens = Tokens::new(generated.tokens_in, generated.tokens_out);
        Ok(Reply::new(generated.text).with_tokens(tokens))
    }
}

/// The kind decides whether quorum waits, halves the request or gives the provider up.
fn failure(error: reqwest::Error) -> Failure {
    let kind = match error.status().map(|status| status.as_u16()) {
        Some(401) => FailureKind::BadKey,
        Some(413) => FailureKind::TooLarge,
        Some(429) => FailureKind::RateLimited,
        Some(..500) => FailureKind::Rejected,
        _ => FailureKind::Outage,
    };
    Failure::new(kind, error.without_url().to_string())
}

pub async fn review(url: &str, diff: &[u8]) -> Result<Record, Box<dyn Error>> {
    let client = reqwest::Client::builder().redirect(reqwest::redirect::Policy::none()).no_proxy();
    let gateway = Gateway { client: client.build()?, url: url.to_owned() };
    let provider =
        Provider::new("gateway", Arc::new(gateway), CONTEXT_TOKENS).with_reply_tokens(REPLY_TOKENS);
    let reviewer = Reviewer::new(Settings::default().with_provider(provider))?;
    Ok(reviewer.review(&Change::new(Diff::parse(diff)?)).await)
}

#[tokio::main(flavor = "current_thread")]
#[allow(clippy::disallowed_methods, clippy::disallowed_macros, clippy::print_stdout)]
async fn main() -> Result<ExitCode, Box<dyn Error>> {
    let [_, url, path] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: custom_model URL DIFF".into());
    };
    let record = review(url, &std::fs::read(path)?).await?;
    for finding in &record.kept {
        // The author of the change chose this text, and `{:?}` escapes what could act in a terminal.
        println!("{:?}: {:?}", finding.file.expose(), finding.summary.expose());
    }
    for gap in &record.meta.incomplete {
        println!("not reviewed: {:?}", gap.detail.expose());
    }
    println!("{}", record.outcome.as_str());
    Ok(ExitCode::from(record.exit_code))
}
