//! The library, through its functions.

#![allow(clippy::disallowed_methods, clippy::disallowed_macros, clippy::unwrap_used)]
mod discussion;
mod flags;
mod gate;
mod parts;
mod replies;
