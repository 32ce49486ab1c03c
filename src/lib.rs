//! Reviews a change that a stranger wrote, and gives a verdict that is fit to be a required check.
//!
//! The items at the root of this crate keep working in later releases, and so do the fields that
//! a [`Record`] leads to. The hidden modules serve the `quorum` binary and its tests, and may change
//! in any release.

// Layer 0

#[doc(hidden)]
pub mod text;

// Layer 1

#[doc(hidden)]
pub mod diff;
#[doc(hidden)]
pub mod model;

// Layer 2

#[doc(hidden)]
pub mod discussion;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod syntax;

// Layer 3

mod context;
#[doc(hidden)]
pub mod render;

#[doc(hidden)]
pub mod flags;
#[doc(hidden)]
pub mod provider;
#[doc(hidden)]
pub mod rules;

// Layer 4

#[doc(hidden)]
pub mod panel;

// Layer 5

#[doc(hidden)]
pub mod review;
#[doc(hidden)]
pub mod thread;

/// The attribute that an implementation of [`Model`] needs.
pub use async_trait::async_trait;

pub use diff::{Diff, DiffError};
pub use model::{Failure, FailureKind, Model, Prompt, Provider, Reply, Tokens};
pub use panel::Progress;
pub use report::{Outcome, Record};
pub use review::{Change, Reviewer, Settings, SettingsError};
pub use text::Untrusted;
