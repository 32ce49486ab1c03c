//! Sends a request to any forge, with limits on the reply's size, the waits, the retries and the
//! number of requests in a run.

use std::error::Error;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use http_body_util::BodyExt;
use quorum::text::LogLine;

use super::failure::ApiError;
use super::response::Response;
use crate::Output;

const MAX_REPLY_BYTES: usize = 64 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);
const RATE_LIMIT_RETRIES: u32 = 6;
/// How long one request waits for rate limits, in all.
const MAX_RATE_LIMIT_WAIT: Duration = Duration::from_secs(15 * 60);

/// Whether a request is idempotent, and so may be sent again after an outage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Safe,
    Never,
}

/// The requests that one run may make.
pub struct RequestLimits {
    pub total: usize,
    /// Trees and blobs stop here. The rest is kept for comments and statuses.
    pub for_objects: usize,
}

pub struct ForgeTransport {
    limits: RequestLimits,
    output: Output,
    requests: AtomicUsize,
}

/// The pauses between the tries of a request that met an outage.
pub fn retry_delays() -> impl Iterator<Item = Duration> {
    [250, 1000, 4000].into_iter().map(Duration::from_millis)
}

impl ForgeTransport {
    pub fn new(limits: RequestLimits, output: Output) -> Self {
        Self { limits, output, requests: AtomicUsize::new(0) }
    }

    pub fn check_room_for_objects(&self) -> Result<(), ApiError> {
        let most = self.limits.for_objects;
        if self.requests.load(Ordering::Relaxed) < most {
            return Ok(());
        }
        Err(ApiError::Limit(format!("reading it takes over {most} API requests")))
    }

    /// Runs `attempt` until it succeeds or the retries run out. The body is cut at `enough` bytes.
    /// Without that, one over [`MAX_REPLY_BYTES`] is an error.
    pub async fn send<B, F>(
        &self,
        repeat: Repeat,
        enough: Option<usize>,
        attempt: impl Fn() -> F,
    ) -> Result<Response, ApiError>
    where
        B: BodyExt<Data: AsRef<[u8]>, Error: Error + 'static> + Unpin,
        F: Future<Output = Result<http::Response<B>, ApiError>>,
    {
        let mut delays = retry_delays();
        let (mut limited, mut waited) = (0, Duration::ZERO);
        loop {
            self.count()?;
            let exchange = async { read(attempt().await?, enough).await };
            let late = |_| Err(ApiError::Lost(format!("no reply within {} s", TIMEOUT.as_secs())));
            let response = tokio::time::timeout(TIMEOUT, exchange).await.unwrap_or_else(late);
            // A request that a rate limit turned away did nothing, so even a write is sent again.
            if let Some(wait) = response.as_ref().ok().and_then(|r| r.rate_limit(limited)) {
                (limited, waited) = (limited + 1, waited.saturating_add(wait));
                if limited > RATE_LIMIT_RETRIES || waited > MAX_RATE_LIMIT_WAIT {
                    return Err(ApiError::RateLimited(wait));
                }
                let line = LogLine::new("notice: the API's rate limit is reached; waiting ");
                self.output.log(line.number(wait.as_secs()).words(" s"));
                tokio::time::sleep(wait).await;
                continue;
            }
            let error = match response {
                Ok(response) if (200..300).contains(&response.status) => return Ok(response),
                Ok(response) => response.error(),
                Err(error) => error,
            };
            match delays.next().filter(|_| repeat == Repeat::Safe && error.is_transient()) {
                Some(delay) => tokio::time::sleep(delay).await,
                None => return Err(error),
            }
        }
    }

    fn count(&self) -> Result<(), ApiError> {
        let most = self.limits.total;
        if self.requests.fetch_add(1, Ordering::Relaxed) < most {
            return Ok(());
        }
        Err(ApiError::Limit(format!("it takes over {most} API requests")))
    }
}

async fn read<B>(response: http::Response<B>, enough: Option<usize>) -> Result<Response, ApiError>
where
    B: BodyExt<Data: AsRef<[u8]>, Error: Error + 'static> + Unpin,
{
    let (head, mut frames) = response.into_parts();
    let mut body = Vec::new();
    while let Some(frame) = frames.frame().await {
        if let Some(data) = frame.map_err(|error| ApiError::lost(&error))?.data_ref() {
            body.extend_from_slice(data.as_ref());
        }
        if let Some(enough) = enough.filter(|enough| body.len() >= *enough) {
            body.truncate(enough);
            break;
        }
        if body.len() > MAX_REPLY_BYTES {
            return Err(ApiError::Limit(format!("a reply is over {} MiB", MAX_REPLY_BYTES >> 20)));
        }
    }
    Ok(Response { status: head.status.as_u16(), headers: head.headers, body })
}
