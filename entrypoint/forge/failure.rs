//! Why a request failed, whether to send it again, and what to tell the user.

use std::error::Error;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use quorum::text::cut;
use serde_json::Value;

use super::conversation::WriteError;
use super::transport::Response;
use crate::RunError;

const MESSAGE_CHARS: usize = 300;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the API answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the API answered: {message}")]
    Query { kind: String, message: String },
    #[error("the API did not answer: {0}")]
    Lost(String),
    #[error("the API's certificate was refused: {0}")]
    Certificate(String),
    #[error("the API's reply has an unexpected form: {0}")]
    Unexpected(String),
    #[error("the API's rate limit asks for {} s more; run the job again later", .0.as_secs())]
    RateLimited(Duration),
    /// One of quorum's own caps.
    #[error("{0}")]
    Limit(String),
}

impl ApiError {
    pub(super) fn refusal(response: &Response) -> Self {
        let body: Value = serde_json::from_slice(&response.body).unwrap_or_default();
        let first = &body["errors"][0];
        // GitLab's message is an object where a record was not valid.
        let invalid = body["message"].is_object().then(|| body["message"].to_string());
        let parts = [&body["message"], first, &first["message"], &body["error"]].map(Value::as_str);
        let parts = parts.into_iter().chain([invalid.as_deref()]);
        let message = parts.flatten().collect::<Vec<_>>().join(": ");
        Self::Status { status: response.status, message: one_line(&message) }
    }

    pub fn lost(error: &(dyn Error + 'static)) -> Self {
        Self::Lost(cause(error))
    }

    pub fn unexpected(error: serde_json::Error) -> Self {
        Self::Unexpected(one_line(&error.to_string()))
    }

    /// Whether the same request may succeed in a moment.
    pub(super) fn may_pass(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Status { status: 500.., .. })
    }

    pub fn is_not_found(&self) -> bool {
        match self {
            Self::Status { status, .. } => *status == 404,
            Self::Query { kind, .. } => kind == "NOT_FOUND",
            _ => false,
        }
    }

    /// A forge hides what a token may not see behind a 404.
    pub fn is_denied(&self) -> bool {
        let forbidden = matches!(self, Self::Query { kind, .. } if kind == "FORBIDDEN");
        forbidden || self.is_not_found() || matches!(self, Self::Status { status: 403, .. })
    }

    /// `doing` follows "cannot", and `permission` is what a token is granted for it.
    pub fn explain(&self, doing: &str, permission: &str) -> String {
        let advice = match self {
            Self::Status { status: 401, .. } => "; check the token".to_owned(),
            Self::Status { status: 300..=399, .. } => {
                "; no redirect is followed, so check the API's address and the repository's name"
                    .to_owned()
            }
            _ if self.is_denied() => format!("; the token needs `{permission}`"),
            _ => String::new(),
        };
        format!("cannot {doing}: {}{advice}", self.to_string().trim_end_matches('.'))
    }

    pub fn stop(&self, doing: &str, permission: &str) -> RunError {
        RunError::failed(self.explain(doing, permission))
    }
}

impl From<ApiError> for WriteError {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Status { status: 401 | 403, .. } => Self::Forbidden,
            ApiError::Status { status: ..500, .. } | ApiError::RateLimited(_) => {
                Self::Rejected(error.to_string().into())
            }
            _ => Self::Unknown(error.to_string().into()),
        }
    }
}

/// The innermost error says what happened; the outer ones add a URL or a backtrace.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

pub(super) fn one_line(message: &str) -> String {
    cut(message, MESSAGE_CHARS).replace('\n', " ")
}

/// How long to wait, if a rate limit turned the request away. `earlier` counts the limits so far.
pub(super) fn rate_limit(response: &Response, earlier: u32) -> Option<Duration> {
    let number = |name| response.headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let (retry_after, spent) = (number("retry-after"), number("x-ratelimit-remaining") == Some(0));
    let body = || serde_json::from_slice::<Value>(&response.body).unwrap_or_default();
    let says_so = |text: &Value| text.as_str().is_some_and(|text| text.contains("rate limit"));
    let limited = match response.status {
        429 => true,
        403 => retry_after.is_some() || spent || says_so(&body()["message"]),
        // GraphQL reports it as a success.
        200 if retry_after.is_some() || spent => says_so(&body()["errors"][0]["message"]),
        _ => false,
    };
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let reset = number("x-ratelimit-reset").filter(|_| spent);
    let until_reset = reset.map(|reset| reset.saturating_sub(now).saturating_add(1));
    limited.then(|| Duration::from_secs(retry_after.or(until_reset).unwrap_or(60 << earlier)))
}
