//! A model server that speaks all four protocols, on its own thread.
//!
//! ```ignore
//! let model = FakeModel::finding("execute(");
//! quorum().envs(model.env()).stdin(diff).run().exits(1);
//!
//! let model = FakeModel::start(|call| match call.lens() {
//!     Some("impact") => Answer::reject(),
//!     Some("defenses") => Fault::Unavailable.into(),
//!     _ => call.reporting("execute("),
//! });
//! assert_eq!(model.votes().len(), 3);
//! ```

mod anthropic;
mod call;
mod fault;
mod request;
mod response;
mod server;
mod stream;

use std::sync::Arc;

pub use call::{Answer, Call, DiffLine, Protocol, Seen, Stage, finding};
pub use fault::Fault;
pub use request::count_tokens;
use server::{Server, State};

pub const KEY: &str = "dummy-model-key-0123";
pub const MODEL: &str = "fake-model";

/// What the server holds requests to.
#[derive(Clone)]
pub struct Setup {
    /// The protocol that [`FakeModel::env`] selects. The server answers all of them.
    pub protocol: Protocol,
    pub window: usize,
    /// `None` takes any request.
    pub key: Option<String>,
    /// `None` knows every model.
    pub model: Option<String>,
    pub ollama_version: &'static str,
    /// The server is reached below this path, such as `/team`.
    pub prefix: &'static str,
    pub streaming: Streaming,
    /// The largest reply cap that the model takes.
    pub max_reply: usize,
    /// The tokens that the model thinks for. Under a lower cap its reply is cut off.
    pub thinking_tokens: usize,
    /// Sent before each answer, in the protocol's field for reasoning.
    pub thought: Option<&'static str>,
    /// Whether the key spans Anthropic workspaces, so that a request must name one.
    pub spans_workspaces: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Streaming {
    AsAsked,
    /// A gateway that refuses the request for a stream, and streams all the same.
    RefusedYetSent,
    /// A gateway that ignores the request for a stream.
    Never,
    /// OpenAI's answer to an organisation that is not verified.
    Refused,
    /// Mistral's answer to `stream_options`.
    WithoutOptions,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            protocol: Protocol::OpenAi,
            window: 200_000,
            key: Some(KEY.into()),
            model: None,
            ollama_version: "0.24.0",
            prefix: "",
            streaming: Streaming::AsAsked,
            max_reply: usize::MAX,
            thinking_tokens: 0,
            thought: None,
            spans_workspaces: false,
        }
    }
}

impl Setup {
    pub fn speaking(protocol: Protocol) -> Self {
        Self { protocol, ..Self::default() }
    }

    pub fn window(window: usize) -> Self {
        Self { window, ..Self::default() }
    }

    /// `script` may block. It sees only the calls that a real server would accept.
    pub fn start(self, script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> FakeModel {
        let state = Arc::new(State::new(self, Box::new(script)));
        FakeModel { server: Server::start(state.clone()), state }
    }
}

/// Stops when it is dropped.
pub struct FakeModel {
    server: Server,
    state: Arc<State>,
}

impl FakeModel {
    pub fn start(script: impl Fn(&Call) -> Answer + Send + Sync + 'static) -> Self {
        Setup::default().start(script)
    }

    /// Finds nothing.
    pub fn quiet() -> Self {
        Self::start(Call::nothing)
    }

    /// Reports each added line that holds `needle`, and every voter keeps it.
    pub fn finding(needle: &str) -> Self {
        let needle = needle.to_owned();
        Self::start(move |call| call.reporting(&needle))
    }

    /// Like [`FakeModel::finding`], but only these lenses keep it.
    pub fn finding_kept_by(needle: &str, lenses: &'static [&'static str]) -> Self {
        let needle = needle.to_owned();
        Self::start(move |call| match call.lens() {
            Some(lens) => Answer::vote(lenses.contains(&lens)),
            None => call.reporting(&needle),
        })
    }

    /// `http://127.0.0.1:PORT`
    pub fn origin(&self) -> String {
        format!("http://{}", self.server.address)
    }

    pub fn base_url(&self) -> String {
        let setup = &self.state.setup;
        let version = if setup.protocol == Protocol::OpenAi { "/v1" } else { "" };
        format!("{}{}{version}", self.origin(), setup.prefix)
    }

    /// The variables that make this the finder's and the panel's provider. They turn retries off,
    /// so that a fault is final; a later `.env("QUORUM_RESEARCH_RETRIES", "")` restores them.
    pub fn env(&self) -> Vec<(String, String)> {
        self.env_for("RESEARCH")
    }

    /// As [`FakeModel::env`], for `RESEARCH` or `VOTER`.
    pub fn env_for(&self, role: &str) -> Vec<(String, String)> {
        let setup = &self.state.setup;
        let values = [
            ("PROTOCOL", setup.protocol.name().to_owned()),
            ("BASE_URL", self.base_url()),
            ("MODEL", MODEL.to_owned()),
            ("CONTEXT_TOKENS", setup.window.to_string()),
            ("API_KEY", setup.key.clone().unwrap_or_default()),
            ("RETRIES", "0".to_owned()),
        ];
        values.map(|(name, value)| (format!("QUORUM_{role}_{name}"), value)).into()
    }

    /// The same as inputs of the Action, which can select only the default protocol.
    pub fn inputs(&self) -> Vec<(String, String)> {
        let setup = &self.state.setup;
        let values = [
            ("INPUT_BASE-URL", self.base_url()),
            ("INPUT_MODEL", MODEL.to_owned()),
            ("INPUT_CONTEXT-TOKENS", setup.window.to_string()),
            ("INPUT_API-KEY", setup.key.clone().unwrap_or_default()),
            ("QUORUM_RESEARCH_RETRIES", "0".to_owned()),
        ];
        values.map(|(name, value)| (name.to_owned(), value)).into()
    }

    /// A provider for a config file, as one line of YAML. It reads its key from `MODEL_KEY`.
    /// `more` is further fields, such as `temperature: 0`.
    pub fn yaml(&self, more: &str) -> String {
        let setup = &self.state.setup;
        let key = if setup.key.is_some() { "apiKeyEnv: MODEL_KEY, " } else { "" };
        format!(
            "{{ protocol: {}, baseUrl: \"{}\", model: {MODEL}, contextTokens: {}, {key}{more} }}",
            setup.protocol.name(),
            self.base_url(),
            setup.window,
        )
    }

    /// The calls that reached the script, in order of arrival.
    pub fn calls(&self) -> Vec<Call> {
        self.state.calls.lock().unwrap().clone()
    }

    pub fn finder_calls(&self) -> Vec<Call> {
        self.calls().into_iter().filter(|call| call.stage == Stage::Finder).collect()
    }

    pub fn votes(&self) -> Vec<Call> {
        self.calls().into_iter().filter(|call| call.lens().is_some()).collect()
    }

    /// Every HTTP request, those that were turned away too.
    pub fn requests(&self) -> Vec<Seen> {
        self.state.requests.lock().unwrap().clone()
    }

    /// Whether `text` was in any request's address, headers or body.
    pub fn saw(&self, text: &str) -> bool {
        self.requests().iter().any(|seen| seen.holds(text))
    }

    pub fn most_in_flight(&self) -> usize {
        self.state.in_flight.lock().unwrap().most
    }
}
