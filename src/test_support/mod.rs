//! What the tests of several modules share. `tests/support` compiles all but `diffs` too, so those
//! reach the library only through `super`.

pub mod diffs;
pub mod hostile;
pub mod runner;
pub mod tokens;

use crate::text::is_hidden;
