//! One HTTP exchange with an endpoint: no redirect is followed, and no body is read past its cap.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use reqwest::header::HeaderMap;
use reqwest::{Client, Response};
use serde_json::Value;

use super::error::{classify, error_inside};
use super::framing::{EventDecoder, MAX_EVENT_BYTES};
use super::network::{build, root_cause};
use super::wire::WireRequest;
use super::{Endpoint, Network, NetworkError, is_loopback};
use crate::model::{Failure, FailureKind, Tokens};
use crate::text::{cut, shapes};

const MAX_ERROR_BYTES: usize = 64 << 10;
const MAX_QUOTED_CHARS: usize = 400;
const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);

pub(super) struct ModelTransport {
    endpoint: Endpoint,
    network: Network,
    client: OnceLock<Result<Client, NetworkError>>,
}

#[derive(Clone, Copy)]
pub(super) struct BodyLimits {
    pub bytes: usize,
    /// The longest wait for the headers, and for each piece of the body.
    pub idle: Option<Duration>,
}

/// The body of a successful response, as JSON events.
pub(super) struct ResponseEvents<'a> {
    transport: &'a ModelTransport,
    response: Response,
    limits: BodyLimits,
    pub decoder: EventDecoder,
    bytes: usize,
    has_ended: bool,
}

impl ResponseEvents<'_> {
    /// The events of the next piece of the body, which may be none. An error among them is a failure.
    pub async fn next(&mut self) -> Result<Option<Vec<Value>>, Failure> {
        if self.has_ended || self.decoder.saw_done() {
            return Ok(None);
        }
        let chunk = self.transport.receive(self.response.chunk(), self.limits.idle).await?;
        self.has_ended = chunk.is_none();
        self.bytes += chunk.as_ref().map_or(0, |chunk| chunk.len());
        let events = match chunk {
            Some(chunk) => self.decoder.push(&chunk)?,
            None => self.decoder.finish()?,
        };
        if self.bytes > self.limits.bytes {
            let words = format!("the server sent more than {} MiB", self.limits.bytes >> 20);
            return Err(Failure::new(FailureKind::Rejected, words));
        }
        let Some(mut failure) = events.iter().find_map(error_inside) else {
            return Ok(Some(events));
        };
        // A server that began to stream has accepted the request, so the fault is its own.
        if failure.kind == FailureKind::Rejected && self.decoder.is_stream() {
            failure.kind = FailureKind::Outage;
        }
        Err(with_retry_headers(failure, self.response.headers()))
    }
}

impl ModelTransport {
    pub fn new(endpoint: Endpoint, network: Network) -> Self {
        Self { endpoint, network, client: OnceLock::new() }
    }

    /// Sends a request, and returns its body if the status is a success. Pass any failure through
    /// [`ModelTransport::masked`].
    pub async fn open(
        &self,
        request: &WireRequest,
        limits: BodyLimits,
    ) -> Result<ResponseEvents<'_>, Failure> {
        let sent = self.endpoint.request(self.client()?, request).send();
        let mut response = self.receive(sent, limits.idle).await?;
        let status = response.status();
        if status.is_redirection() {
            let words = format!("HTTP {}: quorum follows no redirect", status.as_u16());
            let failure = Failure::new(FailureKind::Misconfigured, words);
            return Err(failure.with_advice("set baseUrl to the final address"));
        }
        if !status.is_success() {
            // The status is reported even if the body breaks off.
            let mut bytes = Vec::new();
            while bytes.len() <= MAX_ERROR_BYTES
                && let Ok(Some(chunk)) = self.receive(response.chunk(), limits.idle).await
            {
                bytes.extend_from_slice(&chunk);
            }
            let failure = classify(status.as_u16(), &String::from_utf8_lossy(&bytes));
            return Err(with_retry_headers(failure, response.headers()));
        }
        let decoder = EventDecoder::default();
        Ok(ResponseEvents {
            transport: self,
            response,
            limits,
            decoder,
            bytes: 0,
            has_ended: false,
        })
    }

    /// Sends a request whose answer is one JSON value.
    pub async fn fetch(&self, request: &WireRequest) -> Result<Value, Failure> {
        let mut body =
            self.open(request, BodyLimits { bytes: MAX_EVENT_BYTES, idle: None }).await?;
        let mut last = Value::Null;
        while let Some(mut events) = body.next().await? {
            last = events.pop().unwrap_or(last);
        }
        Ok(last)
    }

    pub fn sends_key(&self) -> bool {
        self.endpoint.has_key()
    }

    /// Masks, then cuts, so that no half of a secret is left.
    pub fn masked(&self, failure: Failure) -> Failure {
        let masked = self.endpoint.mask(failure.detail.expose());
        let words = shapes::mask(&masked).split_whitespace().collect::<Vec<_>>().join(" ");
        Failure { detail: cut(&words, MAX_QUOTED_CHARS).as_ref().into(), ..failure }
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

    /// Awaits one step of an exchange for at most `idle`.
    async fn receive<T>(
        &self,
        step: impl Future<Output = reqwest::Result<T>>,
        idle: Option<Duration>,
    ) -> Result<T, Failure> {
        let result = match idle {
            None => step.await,
            Some(idle) => tokio::time::timeout(idle, step).await.map_err(|_| {
                let words = format!("the server sent nothing for {} ms", idle.as_millis());
                Failure::new(FailureKind::Timeout, words)
                    .with_advice("raise idleTimeoutMs if the model thinks in silence")
            })?,
        };
        result.map_err(|error| self.connection_failure(error))
    }

    fn connection_failure(&self, error: reqwest::Error) -> Failure {
        let tokens = error.is_connect().then(Tokens::default);
        let cause = root_cause(&error.without_url());
        let words = format!("{}: {cause}", self.endpoint.base().origin());
        if cause.contains("certificate") {
            let failure = Failure::new(FailureKind::Misconfigured, words);
            return failure.with_advice("name a private CA in QUORUM_CA_BUNDLE");
        }
        Failure { tokens, ..Failure::new(FailureKind::Outage, words) }
    }
}

/// Adds what the headers say about trying again.
fn with_retry_headers(mut failure: Failure, headers: &HeaderMap) -> Failure {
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
