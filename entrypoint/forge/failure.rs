//! Why a request failed, whether to send it again, and what to tell the user.

use std::error::Error;
use std::time::Duration;

use quorum::text::cut;

use super::conversation::WriteError;
use crate::RunError;

const MESSAGE_CHARS: usize = 300;

#[derive(Clone, Debug, thiserror::Error)]
pub enum ApiError {
    #[error("the API answered {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the API answered: {message}")]
    Query { kind: String, message: String },
    #[error("the API did not answer: {0}")]
    Lost(String),
    #[error("the API's certificate was refused: {0}")]
    Certificate(String),
    #[error("the API's reply has an unexpected form: {0}")]
    Unexpected(String),
    #[error("the API's rate limit asks for {} s more; run the job again later", .0.as_secs())]
    RateLimited(Duration),
    /// One of quorum's own caps.
    #[error("{0}")]
    Limit(String),
}

impl ApiError {
    pub fn lost(error: &(dyn Error + 'static)) -> Self {
        Self::Lost(cause(error))
    }

    pub fn unexpected(error: serde_json::Error) -> Self {
        Self::Unexpected(one_line(&error.to_string()))
    }

    /// Whether the same request may succeed in a moment.
    pub(super) fn is_transient(&self) -> bool {
        match self {
            Self::Lost(_) | Self::Status { status: 500.., .. } => true,
            // GraphQL's server error, which has HTTP status 200 and no type.
            Self::Query { message, .. } => message.starts_with("Something went wrong"),
            _ => false,
        }
    }

    /// Whether GitHub refused a GraphQL query as too costly to answer.
    pub fn exceeds_resources(&self) -> bool {
        matches!(self, Self::Query { kind, .. } if kind == "RESOURCE_LIMITS_EXCEEDED")
    }

    /// Whether a query for less may succeed. GitHub also reports a timeout as a server error.
    pub fn is_overload(&self) -> bool {
        match self {
            Self::Query { .. } => self.exceeds_resources() || self.is_transient(),
            _ => matches!(self, Self::Status { status: 502 | 504, .. }),
        }
    }

    pub fn is_not_found(&self) -> bool {
        match self {
            Self::Status { status, .. } => *status == 404,
            Self::Query { kind, .. } => kind == "NOT_FOUND",
            _ => false,
        }
    }

    /// Whether the token lacks access. That includes a 404, with which a forge hides private data.
    pub fn is_denied(&self) -> bool {
        let forbidden = matches!(self, Self::Query { kind, .. } if kind == "FORBIDDEN");
        forbidden || self.is_not_found() || matches!(self, Self::Status { status: 403, .. })
    }

    /// A message for the user: "cannot `doing`", the cause, and the `permission` that it takes.
    pub fn explain(&self, doing: &str, permission: &str) -> String {
        let advice = match self {
            Self::Status { status: 401, .. } => "; check the token".to_owned(),
            Self::Status { status: 300..=399, .. } => {
                "; no redirect is followed, so check the API's address and the repository's name"
                    .to_owned()
            }
            _ if self.is_denied() => format!("; the token needs `{permission}`"),
            _ => String::new(),
        };
        format!("cannot {doing}: {}{advice}", self.to_string().trim_end_matches('.'))
    }

    /// Ends the run with exit 3 and the message of [`Self::explain`].
    pub fn stop(&self, doing: &str, permission: &str) -> RunError {
        RunError::failed(self.explain(doing, permission))
    }
}

impl From<ApiError> for WriteError {
    fn from(error: ApiError) -> Self {
        match error {
            ApiError::Status { status: 401 | 403, .. } => Self::Forbidden,
            ApiError::Status { status: ..500, .. } | ApiError::RateLimited(_) => {
                Self::Rejected(error.to_string().into())
            }
            _ => Self::Unknown(error.to_string().into()),
        }
    }
}

/// The innermost error says what happened; the outer ones add a URL or a backtrace.
pub fn cause(error: &(dyn Error + 'static)) -> String {
    let chain = std::iter::successors(Some(error), |&error| error.source());
    chain.last().map(ToString::to_string).unwrap_or_default()
}

pub(super) fn one_line(message: &str) -> String {
    cut(message, MESSAGE_CHARS).replace('\n', " ")
}
