//! One JSON exchange with an endpoint: no redirect is followed, and no body is read past its cap.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{Client, Response};
use serde_json::Value;

use super::error::{classify, error_inside};
use super::network::{build, root_cause};
use super::{Endpoint, Network, NetworkError, is_loopback};
use crate::model::{Failure, FailureKind, Tokens};
use crate::text::{cut, shapes};

/// Room for the longest reply that is parsed, a million characters, with every one escaped.
const MAX_REPLY_BYTES: usize = 8 << 20;
const MAX_ERROR_BYTES: usize = 64 << 10;
const QUOTED_CHARS: usize = 400;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct Transport {
    endpoint: Endpoint,
    network: Network,
    client: OnceLock<Result<Client, NetworkError>>,
}

impl Transport {
    pub fn new(endpoint: Endpoint, network: Network) -> Self {
        Self { endpoint, network, client: OnceLock::new() }
    }

    /// Posts `body`, or gets where there is none. Pass a failure through [`Transport::masked`].
    pub async fn send(&self, path: &[String], body: Option<&Value>) -> Result<Value, Failure> {
        let request = self.endpoint.request(self.client()?, path, body);
        let mut response = request.send().await.map_err(|error| self.broken(error))?;
        let status = response.status();
        if status.is_redirection() {
            let words = format!(
                "HTTP {}: quorum follows no redirect; set baseUrl to the final address",
                status.as_u16()
            );
            return Err(Failure::new(FailureKind::Misconfigured, words));
        }
        let mut bytes = Vec::new();
        if !status.is_success() {
            // The status is worth more than a body that broke off.
            let _ = read(&mut response, &mut bytes, MAX_ERROR_BYTES).await;
            let failure = classify(status.as_u16(), &String::from_utf8_lossy(&bytes));
            return Err(advised(failure, response.headers()));
        }
        read(&mut response, &mut bytes, MAX_REPLY_BYTES).await.map_err(|e| self.broken(e))?;
        if bytes.len() > MAX_REPLY_BYTES {
            return Err(Failure::new(FailureKind::Rejected, "the server sent more than 8 MiB"));
        }
        if bytes.trim_ascii().is_empty() {
            return Err(Failure::new(FailureKind::Outage, "the server sent an empty body"));
        }
        let reply = serde_json::from_slice(&bytes).map_err(|error| {
            // Where no length was stated, a connection that broke looks like the body's end.
            if error.is_eof() {
                return Failure::new(FailureKind::Outage, "the server's answer broke off");
            }
            let words = "the server's answer is not JSON; check baseUrl and protocol";
            Failure::new(FailureKind::Rejected, words)
        })?;
        match error_inside(&reply) {
            Some(failure) => Err(advised(failure, response.headers())),
            None => Ok(reply),
        }
    }

    pub fn sends_key(&self) -> bool {
        self.endpoint.has_key()
    }

    /// Masks, then cuts, so that no half of a secret is left.
    pub fn masked(&self, failure: Failure) -> Failure {
        let masked = self.endpoint.mask(failure.detail.expose());
        let words = shapes::mask(&masked).split_whitespace().collect::<Vec<_>>().join(" ");
        Failure { detail: cut(&words, QUOTED_CHARS).as_ref().into(), ..failure }
    }

    fn client(&self) -> Result<&Client, Failure> {
        let client = self.client.get_or_init(|| {
            let url = self.endpoint.base().url();
            let builder = self.network.builder_for(url)?.connect_timeout(CONNECT_TIMEOUT);
            // A proxy cannot reach this machine's server, and would see its key.
            build(if is_loopback(url) { builder.no_proxy() } else { builder })
        });
        client.as_ref().map_err(|error| Failure::new(FailureKind::Misconfigured, error.to_string()))
    }

    fn broken(&self, error: reqwest::Error) -> Failure {
        let tokens = error.is_connect().then(Tokens::default);
        let cause = root_cause(&error.without_url());
        let words = format!("{}: {cause}", self.endpoint.base().origin());
        if cause.contains("certificate") {
            let words = format!("{words}; name a private CA in QUORUM_CA_BUNDLE");
            return Failure::new(FailureKind::Misconfigured, words);
        }
        Failure { tokens, ..Failure::new(FailureKind::Outage, words) }
    }
}

/// Stops at the first chunk that passes `cap`.
async fn read(response: &mut Response, bytes: &mut Vec<u8>, cap: usize) -> reqwest::Result<()> {
    while bytes.len() <= cap
        && let Some(chunk) = response.chunk().await?
    {
        bytes.extend_from_slice(&chunk);
    }
    Ok(())
}

/// Adds what the headers say about trying again.
fn advised(mut failure: Failure, headers: &HeaderMap) -> Failure {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let time = |name, unit: f64| {
        Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || {
        let date = httpdate::parse_http_date(header("retry-after")?).ok()?;
        date.duration_since(SystemTime::now()).ok()
    };
    let asked = time("retry-after-ms", 0.001).or_else(|| time("retry-after", 1.0)).or_else(date);
    failure.retry_after = asked.or(failure.retry_after);
    if header("x-should-retry") == Some("false") && failure.kind == FailureKind::Outage {
        failure.kind = FailureKind::Rejected;
    }
    failure
}
