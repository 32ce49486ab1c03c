//! A forge's HTTP response, and the error or the rate limit that it reports.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use http::HeaderMap;
use serde_json::Value;

use super::failure::{ApiError, one_line};

pub struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Response {
    /// The value of a header that holds a number.
    pub fn number(&self, header: &str) -> Option<u64> {
        self.headers.get(header)?.to_str().ok()?.trim().parse().ok()
    }

    /// The error of a response that is no success, with the forge's own message.
    pub(super) fn error(&self) -> ApiError {
        let body = self.json();
        let first = &body["errors"][0];
        // GitLab's message is an object where a record was not valid.
        let invalid = body["message"].is_object().then(|| body["message"].to_string());
        let parts = [&body["message"], first, &first["message"], &body["error"]].map(Value::as_str);
        let parts = parts.into_iter().chain([invalid.as_deref()]);
        let message = parts.flatten().collect::<Vec<_>>().join(": ");
        ApiError::Status { status: self.status, message: one_line(&message) }
    }

    /// How long to wait, if a rate limit rejected the request. `earlier` counts the waits so far.
    pub(super) fn rate_limit(&self, earlier: u32) -> Option<Duration> {
        let retry_after = self.number("retry-after");
        let spent = self.number("x-ratelimit-remaining") == Some(0);
        let says_so = |text: &Value| text.as_str().is_some_and(|text| text.contains("rate limit"));
        let limited = match self.status {
            429 => true,
            403 => retry_after.is_some() || spent || says_so(&self.json()["message"]),
            // GraphQL reports it as a success.
            200 if retry_after.is_some() || spent => says_so(&self.json()["errors"][0]["message"]),
            _ => false,
        };
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let reset = self.number("x-ratelimit-reset").filter(|_| spent);
        let until_reset = reset.map(|reset| reset.saturating_sub(now).saturating_add(1));
        limited.then(|| Duration::from_secs(retry_after.or(until_reset).unwrap_or(60 << earlier)))
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_default()
    }
}
