//! Requests to one repository. The token goes to the API's origin alone, no address from a reply
//! is followed, and replies, waits and the number of requests are all bounded.

use std::error::Error;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use http::{HeaderMap, Method};
use http_body_util::BodyExt;
use octocrab::Octocrab;
use quorum::provider::Network;
use quorum::text::LogLine;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::failure::{ApiError, rate_limit};
use super::names::Repository;
use crate::{Env, Output, RunError};

/// A job's token has 1,000 requests an hour, which all workflows of the repository share.
const MAX_REQUESTS: usize = 600;
const OBJECT_REQUESTS: usize = 400;
const MAX_REPLY_BYTES: usize = 64 << 20;
const TIMEOUT: Duration = Duration::from_secs(60);
const RETRY_DELAYS_MS: [u64; 3] = [250, 1000, 4000];
const RATE_LIMIT_RETRIES: u32 = 6;
/// How long one request waits for rate limits, in all.
const PATIENCE: Duration = Duration::from_secs(15 * 60);
/// GitHub allows 80 writes a minute. After these, each waits a second.
const UNSPACED_WRITES: u64 = 20;

/// Whether sending a request twice does what sending it once does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Repeat {
    Safe,
    Never,
}

/// Where the API is: github.com, a ghe.com subdomain or an Enterprise Server.
pub struct Api {
    http: reqwest::Client,
    rest: Url,
    graphql: Url,
    output: Output,
    requests: AtomicUsize,
    writes: AtomicU64,
}

impl Api {
    pub fn new(env: &Env, network: &Network, output: Output) -> Result<Arc<Self>, RunError> {
        let url = |name: &str, default: &str| {
            let url = Url::parse(env.get(name).unwrap_or(default)).ok();
            url.filter(|url| matches!(url.scheme(), "https" | "http") && url.password().is_none())
                .ok_or_else(|| RunError::refused(format!("{name} is not an https address")))
        };
        let rest = url("GITHUB_API_URL", "https://api.github.com")?;
        // An Enterprise Server has `/api/graphql` beside `/api/v3`.
        let root = rest.as_str().trim_end_matches('/').trim_end_matches("/v3");
        let graphql = url("GITHUB_GRAPHQL_URL", &format!("{root}/graphql"))?;
        if graphql.origin() != rest.origin() {
            return Err(RunError::refused(
                "GITHUB_GRAPHQL_URL and GITHUB_API_URL name different hosts; set both to yours",
            ));
        }
        let http =
            network.client_for(&rest).map_err(|error| RunError::refused(error.to_string()))?;
        let (requests, writes) = Default::default();
        Ok(Arc::new(Self { http, rest, graphql, output, requests, writes }))
    }
}

#[derive(Clone)]
pub struct Client {
    api: Arc<Api>,
    octocrab: Octocrab,
    repository: Repository,
}

pub(super) struct Response {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

struct Request<'a> {
    method: Method,
    url: String,
    accept: &'static str,
    body: Option<&'a Value>,
    repeat: Repeat,
    /// Reading stops here. `None` refuses a reply over [`MAX_REPLY_BYTES`] instead.
    enough: Option<usize>,
}

impl Client {
    pub fn new(api: &Arc<Api>, repository: Repository, token: &str) -> Result<Self, RunError> {
        // Octocrab panics on a token that cannot be a header.
        if !token.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(RunError::refused(
                "a GitHub token holds a space, a line break or a stray character; paste it again",
            ));
        }
        // Given a path too, octocrab would put it before the GraphQL endpoint's.
        let octocrab = Octocrab::builder()
            .base_uri(api.rest.origin().ascii_serialization())
            .and_then(|builder| builder.personal_token(token).build_with_reqwest(api.http.clone()))
            .map_err(|error| RunError::refused(format!("GITHUB_API_URL: {}", cause(&error))))?;
        Ok(Self { api: api.clone(), octocrab, repository })
    }

    pub fn repository(&self) -> &Repository {
        &self.repository
    }

    /// Fails once trees and blobs have had their share. The rest is kept for the verdict.
    pub fn check_room_for_objects(&self) -> Result<(), ApiError> {
        if self.api.requests.load(Ordering::Relaxed) < OBJECT_REQUESTS {
            return Ok(());
        }
        Err(ApiError::Limit(format!("reading it takes over {OBJECT_REQUESTS} API requests")))
    }

    /// `route` follows `/repos/OWNER/NAME/`.
    pub async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, ApiError> {
        let request = self.rest(Method::GET, route, None, Repeat::Safe);
        serde_json::from_slice(&self.send(request).await?).map_err(ApiError::unexpected)
    }

    /// The first `enough` bytes of a file, or all of a shorter one.
    pub async fn get_raw(&self, route: &str, enough: usize) -> Result<Vec<u8>, ApiError> {
        let request = self.rest(Method::GET, route, None, Repeat::Safe);
        let accept = "application/vnd.github.raw+json";
        self.send(Request { accept, enough: Some(enough), ..request }).await
    }

    pub async fn write(
        &self,
        method: Method,
        route: &str,
        body: &Value,
        repeat: Repeat,
    ) -> Result<(), ApiError> {
        if self.api.writes.fetch_add(1, Ordering::Relaxed) >= UNSPACED_WRITES {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        self.send(self.rest(method, route, Some(body), repeat)).await.map(drop)
    }

    pub(super) async fn post_query(&self, body: &Value) -> Result<Vec<u8>, ApiError> {
        let request = self.rest(Method::POST, "", Some(body), Repeat::Safe);
        self.send(Request { url: self.api.graphql.to_string(), ..request }).await
    }

    fn rest<'a>(
        &self,
        method: Method,
        route: &str,
        body: Option<&'a Value>,
        repeat: Repeat,
    ) -> Request<'a> {
        let root = self.api.rest.as_str().trim_end_matches('/');
        let url = format!("{root}/repos/{}/{route}", self.repository);
        Request { method, url, accept: "application/vnd.github+json", body, repeat, enough: None }
    }

    async fn send(&self, request: Request<'_>) -> Result<Vec<u8>, ApiError> {
        let mut delays = RETRY_DELAYS_MS.into_iter().map(Duration::from_millis);
        let (mut limited, mut waited) = (0, Duration::ZERO);
        loop {
            let response = self.exchange(&request).await;
            // A request that a rate limit turned away did nothing, so even a write is sent again.
            if let Some(wait) = response.as_ref().ok().and_then(|r| rate_limit(r, limited)) {
                (limited, waited) = (limited + 1, waited.saturating_add(wait));
                if limited > RATE_LIMIT_RETRIES || waited > PATIENCE {
                    return Err(ApiError::RateLimited(wait));
                }
                let line = LogLine::new("notice: GitHub's rate limit is reached; waiting ");
                self.api.output.log(line.number(wait.as_secs()).words(" s"));
                tokio::time::sleep(wait).await;
                continue;
            }
            let error = match response {
                Ok(response) if (200..300).contains(&response.status) => return Ok(response.body),
                Ok(response) => ApiError::refusal(&response),
                Err(error) => error,
            };
            match delays.next().filter(|_| request.repeat == Repeat::Safe && error.may_pass()) {
                Some(delay) => tokio::time::sleep(delay).await,
                None => return Err(error),
            }
        }
    }

    async fn exchange(&self, request: &Request<'_>) -> Result<Response, ApiError> {
        if self.api.requests.fetch_add(1, Ordering::Relaxed) >= MAX_REQUESTS {
            return Err(ApiError::Limit(format!("it takes over {MAX_REQUESTS} API requests")));
        }
        let lost = |error: &(dyn Error + 'static)| ApiError::Lost(cause(error));
        let head = http::Request::builder()
            .method(&request.method)
            .uri(&request.url)
            .header(http::header::ACCEPT, request.accept)
            .header(http::header::USER_AGENT, concat!("quorum/", env!("CARGO_PKG_VERSION")));
        let built = self.octocrab.build_request(head, request.body).map_err(|e| lost(&e))?;
        let exchange = async {
            let response = self.octocrab.execute(built).await.map_err(|error| lost(&error))?;
            let (head, mut frames) = response.into_parts();
            let (status, mut body) = (head.status.as_u16(), Vec::new());
            while let Some(frame) = frames.frame().await {
                let frame = frame.map_err(|error| lost(&error))?;
                body.extend_from_slice(&frame.into_data().unwrap_or_default());
                if let Some(enough) = request.enough.filter(|enough| body.len() >= *enough) {
                    body.truncate(enough);
                    break;
                }
                if body.len() > MAX_REPLY_BYTES {
                    let mebibytes = MAX_REPLY_BYTES >> 20;
                    return Err(ApiError::Limit(format!("a reply is over {mebibytes} MiB")));
                }
            }
            tracing::debug!(method = %request.method, url = request.url, status, "GitHub answered");
            Ok(Response { status, headers: head.headers, body })
        };
        let late = |_| ApiError::Lost(format!("no reply within {} s", TIMEOUT.as_secs()));
        tokio::time::timeout(TIMEOUT, exchange).await.map_err(late)?
    }
}

/// The innermost error says what happened; octocrab's own adds a backtrace.
fn cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}
