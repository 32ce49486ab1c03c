//! What is GitHub's own about the fake's HTTP side: its paths, its tokens and its rate limits.

use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::json;

use super::state::State;
use super::{archive, graphql, rest};
use crate::support::forge::{self, Forge};
pub use crate::support::forge::{Exchange, Reply};

pub type Fault = forge::Fault<Api>;
pub type Server = forge::Server<Api>;

#[derive(Clone, Default)]
pub struct Api {
    /// Serve `/api/v3` and `/api/graphql`, as GitHub Enterprise Server does.
    pub enterprise: bool,
}

impl Reply {
    pub fn error(status: u16, message: &str) -> Self {
        Self::Json(status, json!({ "message": message, "status": status.to_string() }))
    }
}

impl Forge for Api {
    type State = State;

    fn route(&self, path: &str) -> Option<String> {
        match (self.enterprise, path) {
            (false, _) => Some(path.to_owned()),
            (true, _) if path.starts_with(archive::DOWNLOADS) => Some(path.to_owned()),
            (true, "/api/graphql") => Some("/graphql".to_owned()),
            (true, "/api/v3/graphql") => None,
            (true, _) => path.strip_prefix("/api/v3").map(String::from),
        }
    }

    fn serve(&self, state: &mut State, exchange: &Exchange) -> Reply {
        let token = exchange.token();
        let known = token == state.token || state.others.values().any(|(_, key)| key == token);
        match (exchange.method.as_str(), exchange.path.as_str()) {
            _ if !exchange.headers.contains_key("user-agent") => {
                Reply::error(403, "Please make sure your request has a User-Agent header")
            }
            ("GET", path) if path.starts_with(archive::DOWNLOADS) => {
                archive::serve(state, exchange)
            }
            _ if !known => Reply::error(401, "Bad credentials"),
            ("POST", "/graphql") => graphql::serve(state, exchange),
            _ => rest::serve(state, exchange).unwrap_or_else(|refusal| refusal),
        }
    }

    fn refusal(&self, status: u16) -> Reply {
        match status {
            307 => Reply::error(status, "Moved Permanently"),
            403 => Reply::error(status, rest::NOT_ACCESSIBLE),
            _ => Reply::error(status, "Server Error"),
        }
    }

    fn slow_down(&self, status: u16, seconds: u64) -> Reply {
        let reply = Reply::error(status, "You have exceeded a secondary rate limit.");
        reply.header("retry-after", seconds)
    }

    fn quota_spent(&self, exchange: &Exchange, seconds: u64) -> Reply {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).expect("a sane clock");
        let message = "API rate limit exceeded for installation.";
        let error = json!({ "type": "RATE_LIMITED", "message": message });
        let reply = match exchange.path.as_str() {
            "/graphql" => Reply::Json(200, json!({ "errors": [error] })),
            _ => Reply::error(403, message),
        };
        let reply = reply.header("x-ratelimit-remaining", 0);
        reply.header("x-ratelimit-reset", now.as_secs() + seconds)
    }
}
