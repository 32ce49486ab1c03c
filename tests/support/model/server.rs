//! The HTTP side of the fake.

use std::collections::HashSet;
use std::net::{SocketAddr, TcpListener};
use std::sync::{Arc, Mutex};

use axum::body::{Body, Bytes, to_bytes};
use axum::extract::Request;
use axum::response::Response;
use futures_util::stream::{self, StreamExt};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::response::{self, Input};
use super::{
    Answer, Call, Fault, Protocol, Seen, Setup, Stage, Streaming, count_tokens, fault, request,
};

type Script = Box<dyn Fn(&Call) -> Answer + Send + Sync>;

pub(super) struct State {
    pub setup: Setup,
    pub requests: Mutex<Vec<Seen>>,
    pub calls: Mutex<Vec<Call>>,
    pub in_flight: Mutex<InFlight>,
    cache: Mutex<HashSet<String>>,
    script: Script,
}

#[derive(Default)]
pub(super) struct InFlight {
    now: usize,
    pub most: usize,
}

pub(super) struct Server {
    pub address: SocketAddr,
    _stop: oneshot::Sender<()>,
}

impl Server {
    pub fn start(state: Arc<State>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let address = listener.local_addr().unwrap();
        let (stop, stopped) = oneshot::channel();
        std::thread::spawn(move || {
            let runtime =
                tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
            runtime.block_on(async {
                let listener = tokio::net::TcpListener::from_std(listener).unwrap();
                let app =
                    axum::Router::new().fallback(move |request| serve(state.clone(), request));
                tokio::spawn(axum::serve(listener, app).into_future());
                let _ = stopped.await;
            });
            runtime.shutdown_background();
        });
        Self { address, _stop: stop }
    }
}

async fn serve(state: Arc<State>, request: Request) -> Response {
    let (parts, body) = request.into_parts();
    let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
    let headers = parts.headers.iter();
    let seen = Seen {
        uri: parts.uri.to_string(),
        headers: headers
            .map(|(name, value)| (name.to_string(), value.to_str().unwrap().into()))
            .collect(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    };
    state.requests.lock().unwrap().push(seen.clone());
    let path = parts.uri.path().strip_prefix(state.setup.prefix).unwrap_or_default().to_owned();
    let protocol = match path.as_str() {
        "/api/version" | "/api/show" | "/api/chat" => Protocol::Ollama,
        "/v1/messages" => Protocol::Anthropic,
        path if path.ends_with("/chat/completions") => Protocol::OpenAi,
        path if path.starts_with("/v1beta/models/")
            && (path.ends_with(":generateContent")
                || (path.ends_with(":streamGenerateContent") && seen.uri.contains("alt=sse"))) =>
        {
            Protocol::Gemini
        }
        _ => return respond(404, &[], "404 page not found"),
    };
    let answered = tokio::task::spawn_blocking(move || state.answer(protocol, &path, seen));
    match answered.await.unwrap() {
        Ok(response) => response,
        Err(fault) => misbehave(protocol, fault, &parts.uri.to_string()).await,
    }
}

impl State {
    pub fn new(setup: Setup, script: Script) -> Self {
        Self {
            setup,
            script,
            requests: Mutex::default(),
            calls: Mutex::default(),
            in_flight: Mutex::default(),
            cache: Mutex::default(),
        }
    }

    fn answer(&self, protocol: Protocol, path: &str, seen: Seen) -> Result<Response, Fault> {
        request::check_key(protocol, &seen, &self.setup)?;
        match path {
            "/api/version" => Ok(ok(&json!({ "version": self.setup.ollama_version }))),
            "/api/show" => {
                request::check_model(seen.body["model"].as_str().unwrap_or_default(), &self.setup)?;
                let info = json!({ "general.architecture": "llama", "llama.context_length": self.setup.window });
                Ok(ok(&json!({ "model_info": info })))
            }
            _ => self.chat(protocol, seen),
        }
    }

    fn chat(&self, protocol: Protocol, seen: Seen) -> Result<Response, Fault> {
        let chat = request::read(protocol, &seen, &self.setup)?;
        let stage = Stage::of(&chat.system, &chat.user);
        let (model, system, user) = (chat.model, chat.system, chat.user);
        let mut call = Call { number: 0, protocol, stage, model, system, user, request: seen };
        {
            let mut calls = self.calls.lock().unwrap();
            call.number = calls.len();
            calls.push(call.clone());
        }
        let mut input = Input { tokens: chat.tokens, ..Input::default() };
        if let Some(prefix) = &chat.marked_prefix {
            let is_cached = self.cache.lock().unwrap().contains(prefix);
            *(if is_cached { &mut input.cache_read } else { &mut input.cache_written }) =
                count_tokens(prefix);
        }
        let mut answer = self.run_script(&call);
        if protocol == Protocol::Anthropic {
            answer = super::anthropic::under_schema(&call.request.body, answer);
        }
        // As at Anthropic, a prefix can be read only once a reply to it has begun.
        self.cache.lock().unwrap().extend(chat.marked_prefix);

        let (text, fault) = match answer {
            Answer::Text(_) if (1..=self.setup.thinking_tokens).contains(&chat.reply_cap) => {
                (String::new(), Some(Fault::CutOff))
            }
            Answer::Text(text) => (text, None),
            Answer::Fault(fault @ Fault::SpentCap { text, .. }) => (text.to_owned(), Some(fault)),
            Answer::Fault(fault) if fault.is_in_reply() => {
                let Answer::Text(text) = call.nothing() else { unreachable!() };
                (text, Some(fault))
            }
            Answer::Fault(fault) => return Err(fault),
        };
        let mut output = count_tokens(&text) + self.setup.thinking_tokens.min(chat.reply_cap);
        match fault {
            Some(Fault::SilentCut) => {
                input = Input { tokens: input.tokens / 10, ..Input::default() };
            }
            Some(Fault::SpentCap { .. }) => output = chat.reply_cap,
            _ => {}
        }
        let mut reply = response::reply(&call, &text, &input, output);
        if let Some(thought) = self.setup.thought {
            response::add_thought(protocol, thought, &mut reply);
        }
        if let Some(fault) = &fault {
            fault::spoil(protocol, fault, &mut reply);
        }
        let streaming = self.setup.streaming;
        if streaming == Streaming::RefusedYetSent
            || (chat.asks_for_stream && streaming != Streaming::Never)
        {
            let kind = [("content-type", super::stream::content_type(protocol).to_owned())];
            return Ok(respond(
                200,
                &kind,
                super::stream::body(&call, &reply, fault.as_ref(), streaming),
            ));
        }
        Ok(ok(&reply))
    }

    fn run_script(&self, call: &Call) -> Answer {
        {
            let mut in_flight = self.in_flight.lock().unwrap();
            in_flight.now += 1;
            in_flight.most = in_flight.most.max(in_flight.now);
        }
        let answer = (self.script)(call);
        self.in_flight.lock().unwrap().now -= 1;
        answer
    }
}

async fn misbehave(protocol: Protocol, fault: Fault, uri: &str) -> Response {
    if let Some((status, body)) = fault::error(protocol, &fault) {
        let mut headers = vec![("content-type", "application/json".to_owned())];
        match fault {
            // Gemini names its wait in the body.
            Fault::RateLimited(ms) if protocol != Protocol::Gemini => {
                headers.push(("retry-after-ms", ms.to_string()));
            }
            Fault::Unavailable => headers.push(("retry-after-ms", "1".to_owned())),
            _ => {}
        }
        return respond(status, &headers, body.to_string());
    }
    match fault {
        Fault::Redirect(origin) => respond(307, &[("location", origin + uri)], ""),
        Fault::Raw(status, headers, body) => respond(status, &headers, body),
        Fault::Stall => std::future::pending().await,
        Fault::Endless => {
            let chunk = Bytes::from(vec![b' '; 1 << 16]);
            let chunks = stream::repeat(chunk).map(Ok::<_, std::io::Error>);
            respond(200, &[], Body::from_stream(chunks))
        }
        Fault::BrokenBody => {
            let chunks = stream::iter([Ok("{\"choices\":"), Err(std::io::Error::other("cut"))]);
            let flushed = chunks.then(|chunk| async {
                tokio::task::yield_now().await;
                chunk
            });
            respond(200, &[], Body::from_stream(flushed))
        }
        // Unwinding ends the connection's task without a word, and prints nothing.
        _ => std::panic::resume_unwind(Box::new("dropped")),
    }
}

fn ok(body: &Value) -> Response {
    respond(200, &[("content-type", "application/json".to_owned())], body.to_string())
}

fn respond(status: u16, headers: &[(&'static str, String)], body: impl Into<Body>) -> Response {
    let response = Response::builder().status(status);
    let response =
        headers.iter().fold(response, |response, (name, value)| response.header(*name, value));
    response.body(body.into()).unwrap()
}
