//! Requests to GitLab. The token goes to the API's origin alone: no address from a reply is followed
//! but an archive's, not even that of the next page.

use std::sync::Arc;

use http::{HeaderValue, Method};
use serde::de::DeserializeOwned;
use serde_json::Value;
use url::Url;

use super::tls::http_client;
use crate::forge::archive::{Chunks, follow};
use crate::forge::failure::{ApiError, cause};
use crate::forge::names::segment;
use crate::forge::response::Response;
use crate::forge::transport::{ForgeTransport, Repeat, RequestLimits};
use crate::{Context, RunError};

/// Each version of each changed file is a request. GitLab itself shows 1,000 files of a change.
const REQUEST_LIMITS: RequestLimits = RequestLimits { total: 5000, for_objects: 4000 };
const PER_PAGE: usize = 100;
const MAX_LIST_BYTES: usize = 64 << 20;
const LIST_TRIES: usize = 3;

#[derive(Clone)]
pub struct Client {
    http: reqwest::Client,
    transport: Arc<ForgeTransport>,
    root: String,
    token: HeaderValue,
    /// The route of the project that the merge request belongs to.
    pub(super) project: String,
}

/// The pages of a list that were read.
pub(super) struct List<T> {
    pub items: Vec<T>,
    pub is_whole: bool,
}

impl<T> List<T> {
    /// `too_many` says which limit a longer list is past.
    pub fn whole(self, too_many: &str) -> Result<Vec<T>, ApiError> {
        if self.is_whole { Ok(self.items) } else { Err(ApiError::Limit(too_many.to_owned())) }
    }
}

impl Client {
    /// `project` is an id or a path.
    pub fn new(api: &Url, project: &str, token: &str, context: &Context) -> Result<Self, RunError> {
        let is_plain = token.bytes().all(|byte| byte.is_ascii_graphic());
        let mut token =
            HeaderValue::from_str(token).ok().filter(|_| is_plain).ok_or_else(|| {
                RunError::refused(
                    "GITLAB_TOKEN holds a space, a line break or a stray character; paste it again",
                )
            })?;
        token.set_sensitive(true);
        Ok(Self {
            http: http_client(api, context)?,
            transport: Arc::new(ForgeTransport::new(REQUEST_LIMITS, context.output.clone())),
            root: api.as_str().trim_end_matches('/').to_owned(),
            token,
            project: format!("projects/{}", segment(project)),
        })
    }

    pub(super) async fn get<T: DeserializeOwned>(&self, route: &str) -> Result<T, ApiError> {
        let response = self.send(Method::GET, route, None, None).await?;
        serde_json::from_slice(&response.body).map_err(ApiError::unexpected)
    }

    /// The first `enough` bytes of an object, or all of a shorter one.
    pub(super) async fn get_raw(&self, route: &str, enough: usize) -> Result<Vec<u8>, ApiError> {
        self.transport.check_room_for_objects()?;
        Ok(self.send(Method::GET, route, None, Some(enough)).await?.body)
    }

    /// A download of any size. It is tried once, since the review can do without it.
    pub(super) async fn stream(&self, route: &str) -> Result<Chunks, ApiError> {
        let url = format!("{}/{route}", self.root);
        let sent = self.http.get(&url).header("private-token", &self.token).send().await;
        let reply = sent.map_err(|error| ApiError::lost(&error))?;
        follow(http::Response::<reqwest::Body>::from(reply), &url, &self.http).await
    }

    /// Pages are counted from the start, so a deletion between two would hide an item. A list that
    /// shrinks is read again.
    pub(super) async fn list<T: DeserializeOwned>(
        &self,
        route: &str,
        max_pages: usize,
    ) -> Result<List<T>, ApiError> {
        let joint = if route.contains('?') { '&' } else { '?' };
        'again: for _ in 0..LIST_TRIES {
            let (mut items, mut bytes, mut total) = (Vec::new(), 0, None);
            for page in 1..=max_pages {
                let route = format!("{route}{joint}per_page={PER_PAGE}&page={page}");
                let response = self.send(Method::GET, &route, None, None).await?;
                let now = response.number("x-total");
                if now.is_some() && now < std::mem::replace(&mut total, now) {
                    continue 'again;
                }
                let more: Vec<T> =
                    serde_json::from_slice(&response.body).map_err(ApiError::unexpected)?;
                items.extend(more);
                bytes += response.body.len();
                if response.number("x-next-page").is_none() {
                    return Ok(List { items, is_whole: true });
                }
                if bytes > MAX_LIST_BYTES {
                    break;
                }
            }
            return Ok(List { items, is_whole: false });
        }
        Err(ApiError::Unexpected("a list kept shrinking while it was read".to_owned()))
    }

    /// Sends a write, which is repeated only after a rate limit.
    pub(super) async fn write(
        &self,
        method: Method,
        route: &str,
        body: &Value,
    ) -> Result<(), ApiError> {
        self.send(method, route, Some(body), None).await.map(drop)
    }

    async fn send(
        &self,
        method: Method,
        route: &str,
        body: Option<&Value>,
        enough: Option<usize>,
    ) -> Result<Response, ApiError> {
        let url = format!("{}/{route}", self.root);
        let attempt = || async {
            let mut request = self.http.request(method.clone(), &url);
            if let Some(body) = body {
                request = request.json(body);
            }
            let sent = request.header("private-token", &self.token).send().await;
            let response = sent.map_err(|error| match cause(&error) {
                why if why.contains("certificate") => ApiError::Certificate(format!(
                    "{why}; if a private CA signed it, name that CA in GITLAB_CA_BUNDLE"
                )),
                why => ApiError::Lost(why),
            })?;
            tracing::debug!(%method, url, status = response.status().as_u16(), "GitLab answered");
            Ok(http::Response::<reqwest::Body>::from(response))
        };
        let repeat = if body.is_none() { Repeat::Safe } else { Repeat::Never };
        self.transport.send(repeat, enough, attempt).await
    }
}
