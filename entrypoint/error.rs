//! Why a run stops without a verdict.

use std::process::ExitCode;

use quorum::report::Stop;
use quorum::text::Untrusted;

/// Why a run cannot go on. Each line of the message is logged as an error of its own.
#[derive(Clone, Debug)]
pub struct RunError {
    pub stop: Stop,
    pub message: Untrusted,
}

impl RunError {
    /// Usage, config or input is wrong: exit 2.
    pub fn refused(message: impl Into<Untrusted>) -> Self {
        Self { stop: Stop::Refused, message: message.into() }
    }

    /// Something that quorum needs did not work: exit 3.
    pub fn failed(message: impl Into<Untrusted>) -> Self {
        Self { stop: Stop::Failed, message: message.into() }
    }

    pub fn exit_code(&self) -> ExitCode {
        ExitCode::from(match self.stop {
            Stop::Refused => 2,
            Stop::Failed => 3,
        })
    }
}
