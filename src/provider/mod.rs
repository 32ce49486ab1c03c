//! Models that are reached over HTTP.
//!
//! A key goes in one header to one origin, no request offers a tool, and only a reply that its
//! server calls complete is returned as one, whether it came as a stream or as one body.

mod adapter;
mod anthropic;
mod completion;
mod endpoint;
mod error;
mod framing;
mod gemini;
mod network;
mod ollama;
mod openai;
mod preset;
mod refused;
mod transport;
mod truncation;
mod wire;

pub use adapter::HttpModel;
pub use anthropic::refusal as anthropic_refusal;
pub use endpoint::{BaseUrl, Endpoint};
pub use error::classify;
pub(crate) use network::NetworkError;
pub use network::{Network, is_loopback};
pub use preset::{PRESETS, Preset};
pub use refused::{refused_fields, runs_tools};
pub use truncation::{TruncationCheck, check_reply_cap};
pub use wire::{
    KeyHeader, OpenAiDialect, Protocol, RequestOptions, StructuredOutput, SystemPrompt,
};

/// Whether a version such as `0.12.6-rc1` is below `floor`. `None` if it is no version.
pub fn is_older(version: &str, floor: [u64; 3]) -> Option<bool> {
    let mut numbers = version.trim().split(['.', '-', '+', ' ']).map(|part| part.parse().ok());
    Some([numbers.next()??, numbers.next()??, numbers.next()??] < floor)
}
