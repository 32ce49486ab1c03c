//! The HTTP side of a fake forge: the request log and injected faults.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State as Shared};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use serde_json::Value;

use super::listener::{Listening, Tls};

/// What a forge does with a request.
pub trait Forge: Clone + Send + 'static {
    /// What tests read and change.
    type State: Send + 'static;

    /// The path without the API's prefix. `None` outside the API.
    fn route(&self, path: &str) -> Option<String>;

    fn serve(&self, state: &mut Self::State, request: &Exchange) -> Reply;

    /// An error with this status, in the forge's own form.
    fn refusal(&self, status: u16) -> Reply;

    /// The reply of a rate limit that asks to wait so many seconds.
    fn slow_down(&self, status: u16, seconds: u64) -> Reply;

    /// The reply once the token's quota is spent, which resets in so many seconds.
    fn quota_spent(&self, request: &Exchange, seconds: u64) -> Reply;
}

/// What goes wrong with one request.
#[derive(Clone)]
pub enum Fault<F: Forge> {
    /// The request is refused with this status.
    Status(u16),
    /// It is carried out, and the reply is a 502 all the same.
    BadGatewayAfter,
    /// It is carried out, and the connection drops.
    Dropped,
    /// A secondary rate limit, with this status and a `retry-after` of so many seconds.
    SecondaryLimit(u16, u64),
    /// The primary rate limit, which resets in so many seconds.
    PrimaryLimit(u64),
    Redirect(String),
    /// A 200 whose body never ends.
    Endless,
    /// A 200 with this body.
    Body(Vec<u8>),
    /// A 200 whose body is these bytes again and again.
    Repeating(Vec<u8>),
    /// Something happens on the forge just before the request is served.
    Meanwhile(Happening<F>),
}

type Happening<F> = Arc<dyn Fn(&mut <F as Forge>::State) + Send + Sync>;

/// A request, and the reply that it got.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    /// Without the API's prefix or the query.
    pub path: String,
    pub query: BTreeMap<String, String>,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    /// One more than that of the latest request that was answered before this one came.
    pub round_trip: usize,
    pub status: u16,
    /// Null where the reply is no JSON, or a fault's.
    pub reply: Value,
}

impl Exchange {
    pub fn is_write(&self) -> bool {
        self.method != "GET" && self.path != "/graphql"
    }

    pub fn token(&self) -> &str {
        let header = self.headers.get("authorization").map_or("", String::as_str);
        let private = self.headers.get("private-token").map(String::as_str);
        private.or(header.strip_prefix("Bearer ")).unwrap_or_default()
    }

    /// Everything that the client sent.
    pub fn sent(&self) -> String {
        format!("{} {:?} {:?} {}", self.path, self.query, self.headers, self.body)
    }
}

pub enum Reply {
    Json(u16, Value),
    Bytes(Vec<u8>),
    WithHeader(Box<Reply>, &'static str, String),
}

impl Reply {
    pub fn header(self, name: &'static str, value: impl ToString) -> Self {
        Self::WithHeader(Box::new(self), name, value.to_string())
    }

    fn json(&self) -> Value {
        match self {
            Self::Json(_, value) => value.clone(),
            Self::Bytes(_) => Value::Null,
            Self::WithHeader(reply, ..) => reply.json(),
        }
    }

    fn response(self) -> Response {
        let (status, body) = match self {
            Self::Json(status, value) => (status, value.to_string().into_bytes()),
            Self::Bytes(bytes) => (200, bytes),
            Self::WithHeader(reply, name, value) => {
                let mut response = reply.response();
                response.headers_mut().insert(name, value.parse().expect("a valid header"));
                return response;
            }
        };
        Response::builder().status(status).body(body.into()).expect("a valid status")
    }
}

type Matcher = Box<dyn Fn(&Exchange) -> bool + Send>;

pub struct Server<F: Forge> {
    pub forge: F,
    pub state: F::State,
    pub log: Vec<Exchange>,
    /// By the place in the log that the request takes.
    pub faults_at: BTreeMap<usize, Fault<F>>,
    pub faults_when: Vec<(Matcher, Fault<F>)>,
    pub latency: Duration,
    pub answered_round_trip: usize,
}

impl<F: Forge> Server<F> {
    pub fn new(forge: F, state: F::State) -> Self {
        Self {
            forge,
            state,
            log: Vec::new(),
            faults_at: BTreeMap::new(),
            faults_when: Vec::new(),
            latency: Duration::ZERO,
            answered_round_trip: 0,
        }
    }

    /// Forgets the requests so far, and every fault.
    pub fn reset(&mut self) {
        self.log.clear();
        self.faults_at.clear();
        self.faults_when.clear();
        self.answered_round_trip = 0;
    }

    fn answer(&mut self, exchange: &mut Exchange) -> Response {
        let standing = self.faults_when.iter().find(|(matches, _)| matches(exchange));
        let fault = self.faults_at.remove(&self.log.len()).or(standing.map(|(_, f)| f.clone()));
        let reply = match fault {
            None => self.serve(exchange),
            Some(Fault::Meanwhile(happen)) => {
                happen(&mut self.state);
                self.serve(exchange)
            }
            Some(Fault::Status(status)) => self.forge.refusal(status),
            Some(Fault::BadGatewayAfter) => {
                self.serve(exchange);
                self.forge.refusal(502)
            }
            Some(Fault::Dropped) => {
                self.serve(exchange);
                let broken = async { Err::<Bytes, _>(std::io::Error::other("dropped")) };
                return Response::new(Body::from_stream(futures_util::stream::once(broken)));
            }
            Some(Fault::Endless) => {
                let spaces = Ok::<_, std::convert::Infallible>(Bytes::from(vec![b' '; 1 << 20]));
                return Response::new(Body::from_stream(futures_util::stream::repeat(spaces)));
            }
            Some(Fault::Body(bytes)) => Reply::Bytes(bytes),
            Some(Fault::Repeating(bytes)) => {
                let bytes = Ok::<_, std::convert::Infallible>(Bytes::from(bytes));
                return Response::new(Body::from_stream(futures_util::stream::repeat(bytes)));
            }
            Some(Fault::SecondaryLimit(status, seconds)) => self.forge.slow_down(status, seconds),
            Some(Fault::PrimaryLimit(seconds)) => self.forge.quota_spent(exchange, seconds),
            Some(Fault::Redirect(to)) => self.forge.refusal(307).header("location", to),
        };
        let response = reply.response();
        exchange.status = response.status().as_u16();
        response
    }

    fn serve(&mut self, exchange: &mut Exchange) -> Reply {
        let reply = self.forge.serve(&mut self.state, exchange);
        exchange.reply = reply.json();
        reply
    }
}

pub fn start<F: Forge>(server: Arc<Mutex<Server<F>>>, tls: Option<&Tls>) -> Listening {
    let app = axum::Router::new().fallback(handle::<F>).layer(DefaultBodyLimit::disable());
    Listening::start(app.with_state(server), tls)
}

async fn handle<F: Forge>(
    Shared(server): Shared<Arc<Mutex<Server<F>>>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    let lock = || server.lock().expect("the fake has not panicked");
    let (response, round_trip, latency) = {
        let mut server = lock();
        let query = url::form_urlencoded::parse(uri.query().unwrap_or_default().as_bytes());
        let header = |(name, value): (&axum::http::HeaderName, &axum::http::HeaderValue)| {
            (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
        };
        let mut exchange = Exchange {
            method: method.to_string(),
            path: server
                .forge
                .route(uri.path())
                .unwrap_or_else(|| format!("/unknown{}", uri.path())),
            query: query.into_owned().collect(),
            headers: headers.iter().map(header).collect(),
            body: serde_json::from_slice(&body).unwrap_or_default(),
            round_trip: server.answered_round_trip + 1,
            status: 0,
            reply: Value::Null,
        };
        let response = server.answer(&mut exchange);
        let round_trip = exchange.round_trip;
        server.log.push(exchange);
        (response, round_trip, server.latency)
    };
    tokio::time::sleep(latency).await;
    let mut server = lock();
    server.answered_round_trip = server.answered_round_trip.max(round_trip);
    response
}
