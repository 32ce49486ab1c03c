//! What the tests of several modules share.

pub mod diffs;
pub mod tokens;
