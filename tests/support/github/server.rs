//! The fake's HTTP side: authentication, the request log and injected faults.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State as Shared};
use axum::http::{HeaderMap, Method, Uri};
use axum::response::Response;
use serde_json::{Value, json};

use super::state::State;
use super::{graphql, rest};

/// What goes wrong with one request.
#[derive(Clone)]
pub enum Fault {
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
    /// Something happens on GitHub just before the request is served.
    Meanwhile(Arc<dyn Fn(&mut State) + Send + Sync>),
}

/// A request, and the reply that it got.
#[derive(Clone, Debug)]
pub struct Exchange {
    pub method: String,
    /// Without GHES's prefix or the query.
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
        header.strip_prefix("Bearer ").unwrap_or_default()
    }

    /// Everything that the client sent.
    pub fn sent(&self) -> String {
        format!("{} {:?} {:?} {}", self.path, self.query, self.headers, self.body)
    }
}

pub enum Reply {
    Json(u16, Value),
    Bytes(Vec<u8>),
}

impl Reply {
    pub fn error(status: u16, message: &str) -> Self {
        Self::Json(status, json!({ "message": message, "status": status.to_string() }))
    }
}

type Matcher = Box<dyn Fn(&Exchange) -> bool + Send>;

pub struct Server {
    pub state: State,
    pub log: Vec<Exchange>,
    /// By the place in the log that the request takes.
    pub faults_at: BTreeMap<usize, Fault>,
    pub faults_when: Vec<(Matcher, Fault)>,
    pub latency: Duration,
    /// Serve `/api/v3` and `/api/graphql`, as GitHub Enterprise Server does.
    pub enterprise: bool,
    pub answered_round_trip: usize,
}

impl Server {
    pub fn new(state: State) -> Self {
        Self {
            state,
            log: Vec::new(),
            faults_at: BTreeMap::new(),
            faults_when: Vec::new(),
            latency: Duration::ZERO,
            enterprise: false,
            answered_round_trip: 0,
        }
    }

    fn route(&self, path: &str) -> Option<String> {
        match (self.enterprise, path) {
            (false, _) => Some(path.to_owned()),
            (true, "/api/graphql") => Some("/graphql".to_owned()),
            (true, "/api/v3/graphql") => None,
            (true, _) => path.strip_prefix("/api/v3").map(String::from),
        }
    }

    fn answer(&mut self, exchange: &mut Exchange) -> Response {
        let standing = self.faults_when.iter().find(|(matches, _)| matches(exchange));
        let fault = self.faults_at.remove(&self.log.len()).or(standing.map(|(_, f)| f.clone()));
        let mut headers = Vec::new();
        let reply = match fault {
            None => self.serve(exchange),
            Some(Fault::Meanwhile(happen)) => {
                happen(&mut self.state);
                self.serve(exchange)
            }
            Some(Fault::Status(403)) => Reply::error(403, rest::NOT_ACCESSIBLE),
            Some(Fault::Status(status)) => Reply::error(status, "Server Error"),
            Some(Fault::BadGatewayAfter) => {
                self.serve(exchange);
                Reply::error(502, "Server Error")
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
            Some(Fault::SecondaryLimit(status, seconds)) => {
                headers.push(("retry-after", seconds.to_string()));
                Reply::error(status, "You have exceeded a secondary rate limit.")
            }
            Some(Fault::PrimaryLimit(seconds)) => {
                let now = SystemTime::now().duration_since(UNIX_EPOCH).expect("a sane clock");
                headers.push(("x-ratelimit-remaining", "0".to_owned()));
                headers.push(("x-ratelimit-reset", (now.as_secs() + seconds).to_string()));
                let message = "API rate limit exceeded for installation.";
                match exchange.path.as_str() {
                    "/graphql" => {
                        let error = json!({ "type": "RATE_LIMITED", "message": message });
                        Reply::Json(200, json!({ "errors": [error] }))
                    }
                    _ => Reply::error(403, message),
                }
            }
            Some(Fault::Redirect(to)) => {
                headers.push(("location", to));
                Reply::error(307, "Moved Permanently")
            }
        };
        let (status, body) = match reply {
            Reply::Json(status, value) => (status, value.to_string().into_bytes()),
            Reply::Bytes(bytes) => (200, bytes),
        };
        exchange.status = status;
        let response = Response::builder().status(status);
        let response = headers.into_iter().fold(response, |r, (name, value)| r.header(name, value));
        response.body(body.into()).expect("valid headers")
    }

    fn serve(&mut self, exchange: &mut Exchange) -> Reply {
        let (state, token) = (&mut self.state, exchange.token());
        let known = token == state.token || state.others.values().any(|(_, key)| key == token);
        let reply = match (exchange.method.as_str(), exchange.path.as_str()) {
            _ if !exchange.headers.contains_key("user-agent") => {
                Reply::error(403, "Please make sure your request has a User-Agent header")
            }
            _ if !known => Reply::error(401, "Bad credentials"),
            ("POST", "/graphql") => graphql::serve(state, exchange),
            _ => rest::serve(state, exchange).unwrap_or_else(|refusal| refusal),
        };
        if let Reply::Json(_, value) = &reply {
            exchange.reply = value.clone();
        }
        reply
    }
}

/// Serves on a thread of its own until the returned sender is dropped.
pub fn start(server: Arc<Mutex<Server>>) -> (String, tokio::sync::oneshot::Sender<()>) {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").expect("a free port");
    listener.set_nonblocking(true).expect("a socket");
    let origin = format!("http://{}", listener.local_addr().expect("an address"));
    let (stop, stopped) = tokio::sync::oneshot::channel();
    let app = axum::Router::new().fallback(handle).layer(DefaultBodyLimit::disable());
    std::thread::spawn(move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        runtime.expect("a runtime").block_on(async {
            let listener = tokio::net::TcpListener::from_std(listener).expect("a listener");
            tokio::spawn(axum::serve(listener, app.with_state(server)).into_future());
            stopped.await.ok();
        });
    });
    (origin, stop)
}

async fn handle(
    Shared(server): Shared<Arc<Mutex<Server>>>,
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
            path: server.route(uri.path()).unwrap_or_else(|| format!("/unknown{}", uri.path())),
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
