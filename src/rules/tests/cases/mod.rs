//! The cases of every rule. See `case.rs` for how one is written.

mod code;
mod files;
pub mod lockfiles;
mod secrets;
mod workflows;

use super::case::Case;

pub fn all() -> Vec<Case> {
    let families =
        [code::cases(), files::cases(), lockfiles::cases(), secrets::cases(), workflows::cases()];
    families.into_iter().flatten().collect()
}
