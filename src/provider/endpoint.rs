//! A URL and the secrets that belong to it. Neither can be changed or read once they are joined,
//! so another origin takes a new endpoint, which starts with no key.

use percent_encoding::percent_decode_str;
use reqwest::header::{self, HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, RequestBuilder};
use url::{Url, form_urlencoded};

use super::is_loopback;
use super::wire::{KeyHeader, WireRequest};
use crate::text::MASK;

/// A shorter header value or path segment is not masked, since it would match ordinary words.
const MIN_MASKED_LEN: usize = 4;

/// Path segments that every server has, and that are no secret.
const USUAL_SEGMENTS: [&str; 8] =
    ["v1", "v1beta", "api", "openai", "anthropic", "chat", "completions", "messages"];

/// Why a URL, header or query cannot be used. No variant quotes a value, which may be a secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum EndpointError {
    #[error("is not an http or https URL; write it as https://HOST/PATH")]
    NotHttp,
    #[error("holds a user name or a password; name the key's variable in apiKeyEnv instead")]
    Credentials,
    #[error("has a query or a fragment; put parameters under `query`")]
    Query,
    #[error("has a line break or another character that no HTTP header can carry")]
    HeaderValue,
    #[error("is not the name of an HTTP header")]
    HeaderName,
    #[error("is a header that quorum sets itself; remove it")]
    OwnHeader,
    #[error("holds the key, and URLs end up in logs; remove it, since the key goes in a header")]
    KeyInQuery,
}

/// An http or https URL with no credentials and no query.
#[derive(Clone, PartialEq, Eq)]
pub struct BaseUrl(Url);

impl BaseUrl {
    pub fn parse(text: &str) -> Result<Self, EndpointError> {
        let url = Url::parse(text.trim()).map_err(|_| EndpointError::NotHttp)?;
        if !matches!(url.scheme(), "http" | "https") {
            Err(EndpointError::NotHttp)
        } else if !url.username().is_empty() || url.password().is_some() {
            Err(EndpointError::Credentials)
        } else if url.query().is_some() || url.fragment().is_some() {
            Err(EndpointError::Query)
        } else {
            Ok(Self(url))
        }
    }

    /// Scheme, host and port.
    pub fn origin(&self) -> String {
        self.0.origin().ascii_serialization()
    }

    /// The URL for people, without a path that may hold a token.
    pub fn shown(&self) -> String {
        let is_usual = self.segments().all(|segment| USUAL_SEGMENTS.contains(&segment));
        let path = if is_usual { self.path().to_owned() } else { format!("/{MASK}") };
        self.origin() + &path
    }

    /// Whether others on the network can read what is sent there.
    pub fn is_exposed(&self) -> bool {
        self.0.scheme() == "http" && !is_loopback(&self.0)
    }

    pub fn url(&self) -> &Url {
        &self.0
    }

    fn path(&self) -> &str {
        self.0.path().trim_end_matches('/')
    }

    fn segments(&self) -> impl Iterator<Item = &str> {
        self.0.path().split('/').filter(|segment| !segment.is_empty())
    }

    /// People paste base URLs with and without the `/v1`, or with the whole path of the call, so
    /// the segments that the base already ends with are not added again.
    fn join(&self, path: &[String]) -> Url {
        let own: Vec<String> = self.segments().map(String::from).collect();
        // A base that ends in Ollama's `/api/chat` must also reach `/api/version` and `/api/show`.
        let drops_chat = path[0] == "api" && self.path().ends_with("/api/chat");
        let own = &own[..own.len() - usize::from(drops_chat)];
        let repeated = (0..=path.len()).rev().find(|&n| own.ends_with(&path[..n])).unwrap_or(0);
        let mut url = self.0.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty();
            if drops_chat {
                segments.pop();
            }
            segments.extend(&path[repeated..]);
        }
        url
    }
}

pub struct Endpoint {
    base: BaseUrl,
    headers: HeaderMap,
    query: Vec<(String, String)>,
    key: Option<String>,
    /// Longest first, so that a value which holds another is masked whole.
    masked: Vec<String>,
}

impl Endpoint {
    pub fn new(base: BaseUrl, key: Option<(KeyHeader, &str)>) -> Result<Self, EndpointError> {
        let mut endpoint = Self {
            base: base.clone(),
            headers: HeaderMap::new(),
            query: Vec::new(),
            key: key.map(|(_, key)| key.to_owned()),
            masked: key.iter().map(|(_, key)| (*key).to_owned()).collect(),
        };
        if let Some((header, key)) = key {
            let (name, value) = match header {
                KeyHeader::Bearer => ("authorization", format!("Bearer {key}")),
                KeyHeader::ApiKey => ("api-key", key.to_owned()),
                KeyHeader::XApiKey => ("x-api-key", key.to_owned()),
                KeyHeader::XGoogApiKey => ("x-goog-api-key", key.to_owned()),
            };
            endpoint.headers.insert(name, sensitive(&value)?);
            endpoint.hide(key);
        }
        let unusual = base.segments().filter(|segment| !USUAL_SEGMENTS.contains(segment));
        for (at, segment) in unusual.enumerate() {
            if at == 0 {
                endpoint.hide(base.path());
            }
            endpoint.hide(segment);
            endpoint.hide(&percent_decode_str(segment).decode_utf8_lossy());
        }
        Ok(endpoint)
    }

    /// Whether a config may set a header of this name.
    pub fn check_header(name: &str) -> Result<HeaderName, EndpointError> {
        let name = HeaderName::try_from(name).map_err(|_| EndpointError::HeaderName)?;
        let own =
            [header::HOST, header::CONTENT_LENGTH, header::CONTENT_TYPE, header::TRANSFER_ENCODING];
        if own.contains(&name) { Err(EndpointError::OwnHeader) } else { Ok(name) }
    }

    pub fn add_header(&mut self, name: &str, value: &str) -> Result<(), EndpointError> {
        let name = Self::check_header(name)?;
        if self.headers.contains_key(&name) {
            return Err(EndpointError::OwnHeader);
        }
        self.headers.insert(name, sensitive(value)?);
        // A server may quote the token of `Bearer TOKEN` alone.
        [value].into_iter().chain(value.split(' ').skip(1)).for_each(|part| self.hide(part));
        Ok(())
    }

    pub fn add_query(&mut self, name: &str, value: &str) -> Result<(), EndpointError> {
        if value.split_whitespace().any(|word| self.key.as_deref() == Some(word)) {
            return Err(EndpointError::KeyInQuery);
        }
        self.query.push((name.to_owned(), value.to_owned()));
        Ok(())
    }

    pub(super) fn default_header(&mut self, (name, value): (&'static str, &'static str)) {
        self.headers.entry(name).or_insert(HeaderValue::from_static(value));
    }

    pub(super) fn has_key(&self) -> bool {
        self.key.is_some() || self.headers.contains_key(header::AUTHORIZATION)
    }

    pub(super) fn base(&self) -> &BaseUrl {
        &self.base
    }

    pub(super) fn request(&self, client: &Client, request: &WireRequest) -> RequestBuilder {
        let mut url = self.base.join(&request.path);
        let configured = self.query.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in configured.chain(request.query) {
            url.query_pairs_mut().append_pair(name, value);
        }
        let request = match &request.body {
            Some(body) => client.post(url).json(body),
            None => client.get(url),
        };
        request.headers(self.headers.clone())
    }

    /// A server's text without the key, the header values and the path.
    pub(super) fn mask(&self, text: &str) -> String {
        self.masked.iter().fold(text.to_owned(), |text, secret| text.replace(secret, MASK))
    }

    fn hide(&mut self, value: &str) {
        if value.len() < MIN_MASKED_LEN {
            return;
        }
        // A server may quote it inside JSON or a URL.
        let in_json = value.replace('\\', r"\\").replace('"', "\\\"");
        let in_url = form_urlencoded::byte_serialize(value.as_bytes()).collect();
        self.masked.extend([value.to_owned(), in_json.replace('/', r"\/"), in_json, in_url]);
        self.masked.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        self.masked.dedup();
    }
}

fn sensitive(value: &str) -> Result<HeaderValue, EndpointError> {
    let header = HeaderValue::from_str(value).ok().filter(|_| value.is_ascii());
    let mut header = header.ok_or(EndpointError::HeaderValue)?;
    header.set_sensitive(true);
    Ok(header)
}
