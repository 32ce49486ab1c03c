//! Tests against real tools, servers and the image. `tests/live/run` sets those up and starts these.
#![allow(
    clippy::disallowed_macros,
    clippy::disallowed_methods,
    clippy::disallowed_types,
    clippy::unwrap_used
)]

mod install;
mod release;
mod setup;
mod workflows;
