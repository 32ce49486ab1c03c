//! Requests to one repository. The token goes to the API's origin alone, no address from a reply
//! is followed but an archive's, and replies, waits and the number of requests are all bounded.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use http::Method;
use octocrab::Octocrab;
use quorum::provider::Network;
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::names::Repository;
use crate::forge::archive::{Chunks, ReplyBody, follow};
use crate::forge::failure::{ApiError, cause};
use crate::forge::transport::{ForgeTransport, Repeat, RequestLimits};
use crate::{Env, Output, RunError};

/// A job's token has 1,000 requests an hour, which all workflows of the repository share.
const REQUEST_LIMITS: RequestLimits = RequestLimits { total: 600, for_objects: 400 };
/// GitHub allows 80 writes a minute. After these, each waits a second.
const UNSPACED_WRITES: u64 = 20;
const MAX_PAGE_SIZE: usize = 100;

/// Where the API is: github.com, a ghe.com subdomain or an Enterprise Server.
pub struct Api {
    http: reqwest::Client,
    rest: Url,
    graphql: Url,
    transport: ForgeTransport,
    writes: AtomicU64,
    /// The nodes in a page of a GraphQL list. It shrinks when GitHub finds a query too costly.
    page_size: AtomicUsize,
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
        let transport = ForgeTransport::new(REQUEST_LIMITS, output);
        let (writes, page_size) = (AtomicU64::new(0), AtomicUsize::new(MAX_PAGE_SIZE));
        Ok(Arc::new(Self { http, rest, graphql, transport, writes, page_size }))
    }
}

#[derive(Clone)]
pub struct GitHubClient {
    api: Arc<Api>,
    octocrab: Octocrab,
    repository: Repository,
}

struct ApiRequest<'a> {
    method: Method,
    url: String,
    accept: &'static str,
    body: Option<&'a Value>,
    repeat: Repeat,
    /// Reading stops here.
    enough: Option<usize>,
}

impl GitHubClient {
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

    /// Fails once trees and blobs have had their share. The rest is kept for comments and statuses.
    pub fn check_room_for_objects(&self) -> Result<(), ApiError> {
        self.api.transport.check_room_for_objects()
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
        self.send(ApiRequest { accept, enough: Some(enough), ..request }).await
    }

    /// A download of any size. It is tried once, since the review can do without it.
    pub async fn stream(&self, route: &str) -> Result<Chunks, ApiError> {
        self.check_room_for_objects()?;
        let request = self.rest(Method::GET, route, None, Repeat::Never);
        follow(self.send_once(&request).await?, &request.url, &self.api.http).await
    }

    /// Returns the reply's body.
    pub async fn write(
        &self,
        method: Method,
        route: &str,
        body: &Value,
        repeat: Repeat,
    ) -> Result<Vec<u8>, ApiError> {
        if self.api.writes.fetch_add(1, Ordering::Relaxed) >= UNSPACED_WRITES {
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
        self.send(self.rest(method, route, Some(body), repeat)).await
    }

    pub(super) fn page_size(&self) -> &AtomicUsize {
        &self.api.page_size
    }

    pub(super) async fn post_query(&self, body: &Value) -> Result<Vec<u8>, ApiError> {
        let request = self.rest(Method::POST, "", Some(body), Repeat::Safe);
        self.send(ApiRequest { url: self.api.graphql.to_string(), ..request }).await
    }

    fn rest<'a>(
        &self,
        method: Method,
        route: &str,
        body: Option<&'a Value>,
        repeat: Repeat,
    ) -> ApiRequest<'a> {
        let root = self.api.rest.as_str().trim_end_matches('/');
        let url = format!("{root}/repos/{}/{route}", self.repository);
        ApiRequest {
            method,
            url,
            accept: "application/vnd.github+json",
            body,
            repeat,
            enough: None,
        }
    }

    async fn send(&self, request: ApiRequest<'_>) -> Result<Vec<u8>, ApiError> {
        let attempt = || self.send_once(&request);
        Ok(self.api.transport.send(request.repeat, request.enough, attempt).await?.body)
    }

    async fn send_once(
        &self,
        request: &ApiRequest<'_>,
    ) -> Result<http::Response<impl ReplyBody + use<>>, ApiError> {
        let (method, url) = (&request.method, &request.url);
        let head = http::Request::builder()
            .method(method)
            .uri(url)
            .header(http::header::ACCEPT, request.accept)
            .header(http::header::USER_AGENT, concat!("quorum/", env!("CARGO_PKG_VERSION")));
        let built = self.octocrab.build_request(head, request.body);
        let built = built.map_err(|error| ApiError::lost(&error))?;
        let response = self.octocrab.execute(built).await.map_err(|e| ApiError::lost(&e))?;
        tracing::debug!(%method, url, status = response.status().as_u16(), "GitHub answered");
        Ok(response)
    }
}
