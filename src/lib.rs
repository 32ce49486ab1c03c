//! Reviews a change that a stranger wrote, and gives a verdict that is fit to be a required check.
//!
//! The items at the root of this crate keep working in later releases. The hidden modules serve
//! the `quorum` binary and its tests, and may change in any release.

// Layer 0

#[doc(hidden)]
pub mod text;

// Layer 1

#[doc(hidden)]
pub mod diff;

// Layer 2

#[doc(hidden)]
pub mod report;

// Layer 3

// Layer 4

pub use diff::Diff;
pub use report::{Outcome, Record};
pub use text::Untrusted;
