//! A change in, a report out.

mod change;

pub use change::Change;
