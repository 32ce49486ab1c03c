//! The forges: each supplies a change and a tree, and carries out a comment plan.

pub mod conversation;
pub mod github;
pub mod objects;
mod posting;
pub mod thread;
