//! The result of one attempt: a reply or a failure.

use std::time::Duration;

use crate::text::Untrusted;

/// What a server says that a call used.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Tokens {
    /// The whole prompt, cached or not.
    pub input: u64,
    /// The part of the input that was read from a cache.
    pub cached: u64,
    /// The part of the input that was written to a cache.
    pub cache_written: u64,
    /// The reply, with any hidden reasoning.
    pub output: u64,
    /// The server's own figure, used where the provider has no price.
    pub cost_usd: Option<f64>,
}

impl Tokens {
    /// A count with no cache and no cost.
    pub fn new(input: u64, output: u64) -> Self {
        Self { input, output, ..Self::default() }
    }
}

/// An answer that the model finished.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reply {
    /// The answer as the model wrote it.
    pub text: Untrusted,
    /// What it used. Without this, the budget is charged a token for each byte.
    pub tokens: Option<Tokens>,
}

impl Reply {
    /// A reply with no count of tokens.
    pub fn new(text: impl Into<Untrusted>) -> Self {
        Self { text: text.into(), tokens: None }
    }

    /// Adds what the call used.
    #[must_use]
    pub fn with_tokens(self, tokens: Tokens) -> Self {
        Self { tokens: Some(tokens), ..self }
    }
}

/// Why an attempt gave no answer, which decides what happens next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FailureKind {
    /// A server error or a broken connection. Retried.
    Outage,
    /// No answer in time. Retried.
    Timeout,
    /// Retried, and every call to the provider waits.
    RateLimited,
    /// The server refused the prompt's size, or read only some of it. The part is halved.
    TooLarge,
    /// The reply reached its token limit. The part is halved.
    CutOff,
    /// The server found that the reply missed its schema. It is asked for once more.
    Malformed,
    /// The model declined to answer.
    Refused,
    /// A content filter blocked the prompt or the reply.
    Filtered,
    /// The reply shows that a tool ran or was asked for.
    ToolUsed,
    /// Anything else that concerns this request alone.
    Rejected,
    /// No credit is left. The provider is not called again.
    Quota,
    /// The key is wrong. The provider is not called again.
    BadKey,
    /// The server has no such model. The provider is not called again.
    UnknownModel,
    /// The settings cannot work. The provider is not called again.
    Misconfigured,
}

impl FailureKind {
    pub(super) fn is_retryable(self) -> bool {
        matches!(self, Self::Outage | Self::Timeout | Self::RateLimited)
    }

    pub(super) fn stops_provider(self) -> bool {
        matches!(self, Self::Quota | Self::BadKey | Self::UnknownModel | Self::Misconfigured)
    }

    fn words(self) -> &'static str {
        match self {
            Self::Outage => "the server is unavailable",
            Self::Timeout => "the call timed out",
            Self::RateLimited => "the rate limit was reached",
            Self::TooLarge => "the request is too large for the server",
            Self::CutOff => "the reply was cut off",
            Self::Malformed => "the reply is not the JSON that was asked for",
            Self::Refused => "the model refused to answer",
            Self::Filtered => "a content filter blocked the call",
            Self::ToolUsed => "the reply shows that a tool was used",
            Self::Rejected => "the call failed",
            Self::Quota => "the quota is exhausted",
            Self::BadKey => "the key was not accepted",
            Self::UnknownModel => "the model is unknown to the server",
            Self::Misconfigured => "the settings cannot work",
        }
    }

    fn advice(self) -> Option<&'static str> {
        Some(match self {
            Self::Outage => "check baseUrl and that the server is up",
            Self::Timeout => "raise timeoutMs or use a faster model",
            Self::RateLimited => "lower concurrency or raise retries",
            Self::TooLarge => "set contextTokens to what the server really holds",
            Self::CutOff => "raise maxTokens",
            Self::Malformed => "choose a stronger model",
            Self::ToolUsed => "use a model and a gateway that add no tools",
            Self::Quota => "add credit or raise the account's limit",
            Self::BadKey => "check the key and what it may use",
            Self::UnknownModel => "check the model id and baseUrl",
            Self::Refused | Self::Filtered => "use another model, or name one in fallback",
            Self::Rejected | Self::Misconfigured => return None,
        })
    }
}

/// An attempt that gave no answer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Failure {
    /// What went wrong.
    pub kind: FailureKind,
    /// The particulars. They reach the report, so they must hold no key.
    pub detail: Untrusted,
    /// How long the server asked to be left alone.
    pub retry_after: Option<Duration>,
    /// What the attempt used all the same.
    pub tokens: Option<Tokens>,
    /// What to do, in place of the kind's general advice.
    pub(crate) advice: Option<&'static str>,
    /// Whether the server turned the request away for a reason that a smaller reply cap can remove.
    pub(crate) blames_reply_cap: bool,
}

impl Failure {
    /// A failure with no wait and no count of tokens.
    pub fn new(kind: FailureKind, detail: impl Into<Untrusted>) -> Self {
        Self {
            kind,
            detail: detail.into(),
            retry_after: None,
            tokens: None,
            advice: None,
            blames_reply_cap: false,
        }
    }

    pub(crate) fn with_advice(self, advice: &'static str) -> Self {
        Self { advice: Some(advice), ..self }
    }

    /// The kind in words, the particulars, and what to do.
    pub(super) fn describe(&self) -> String {
        let mut text = self.kind.words().to_owned();
        if !self.detail.is_empty() {
            text += &format!(" ({})", self.detail.expose());
        }
        if let Some(advice) = self.advice.or(self.kind.advice()) {
            text += &format!("; {advice}");
        }
        text
    }
}
