//! The forges: each supplies a change and its files, and posts the comments.

mod archive;
pub mod conversation;
pub mod failure;
pub mod github;
pub mod gitlab;
pub mod names;
pub mod objects;
mod posting;
pub mod posts;
mod response;
pub mod thread;
pub mod transport;
pub mod trusted;
