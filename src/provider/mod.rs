//! Models that are reached over HTTP.

mod network;

pub use network::{Network, NetworkError, is_loopback};
