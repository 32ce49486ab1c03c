//! Whose comments are whose.

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use crate::text::Digest;

/// One job on one pull request. Two jobs keep apart comments and state.
#[derive(Clone)]
pub struct Identity {
    pub(super) job: String,
    /// Keyed, and already fed the repository, the pull request and the job.
    pub(super) mac: Option<Hmac<Sha256>>,
}

impl Identity {
    /// `repository` should survive a rename, and `job` names the workflow and the job in it.
    pub fn new(repository: &str, number: u64, job: &str, state_key: Option<&str>) -> Self {
        let place = Digest::default().field(repository).field(number.to_be_bytes()).field(job);
        let mac = state_key.map(|key| {
            Hmac::<Sha256>::new_from_slice(key.trim().as_bytes())
                .expect("HMAC takes a key of any length")
                .chain_update(place.bytes())
        });
        Self { job: Digest::default().field(job).short_hex(), mac }
    }
}

/// Whether a body starts as everything that quorum posts does. Anyone can write that.
pub fn is_marked(body: &str) -> bool {
    body.starts_with("<!-- quorum:")
}
