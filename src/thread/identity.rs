//! The first line of each of quorum's comments: whose it is, and what it stores.
//!
//! Only that line of a comment by quorum's own account is read. A model's text stands further
//! down and a stranger's in another comment, so neither can pose as a marker or as state.

use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use hmac::{Hmac, KeyInit, Mac};
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::Sha256;

use super::{Comment, CommentId};
use crate::text::Digest;

const OPENING: &str = "<!-- quorum:";
const VERSION: &str = "v2";
const UNSIGNED: &str = "unsigned";
/// A payload is compressed, so a forged one could otherwise unpack to any size.
const MAX_JSON_BYTES: usize = 1 << 20;

/// One job on one pull request. Two jobs keep their comments and their state apart.
#[derive(Clone)]
pub struct Identity {
    number: u64,
    job: String,
    /// Keyed, and already fed the repository, the pull request and the job.
    mac: Option<Hmac<Sha256>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum MarkerKind {
    Summary,
    Finding,
}

/// The first line of one of quorum's comments.
pub(super) struct Marker<'a> {
    job: &'a str,
    /// The version, the payload and the signature.
    stored: &'a str,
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
        Self { number, job: Digest::default().field(job).short_hex(), mac }
    }

    /// This job's summary comments, oldest first. Only runs that race leave more than one.
    pub fn summaries<'c>(&self, comments: &'c [Comment]) -> Vec<&'c Comment> {
        self.marked(MarkerKind::Summary, comments).map(|(comment, _)| comment).collect()
    }

    pub(super) fn number(&self) -> u64 {
        self.number
    }

    pub(super) fn has_key(&self) -> bool {
        self.mac.is_some()
    }

    pub(super) fn marked<'c>(
        &self,
        kind: MarkerKind,
        comments: &'c [Comment],
    ) -> impl Iterator<Item = (&'c Comment, Marker<'c>)> {
        let marked = comments.iter().filter_map(move |c| Some((c, Marker::of(kind, c)?)));
        marked.filter(|(_, marker)| marker.job == self.job)
    }

    /// A first line that stores `value`. Base64 can neither end the HTML comment nor be markup.
    pub(super) fn marker(&self, kind: MarkerKind, value: &impl Serialize) -> String {
        let payload = format!("{VERSION} {}", encode(value).unwrap_or_default());
        let signature = match self.mac.clone().filter(|_| kind == MarkerKind::Summary) {
            Some(mac) => BASE64.encode(mac.chain_update(&payload).finalize().into_bytes()),
            None => UNSIGNED.to_owned(),
        };
        format!("{OPENING}{} {} {payload} {signature} -->\n", kind.name(), self.job)
    }

    pub(super) fn signed(&self, marker: &Marker<'_>) -> bool {
        let verify = || {
            let (payload, signature) = marker.stored.strip_suffix(" -->")?.rsplit_once(' ')?;
            let mac = self.mac.clone()?.chain_update(payload);
            mac.verify_slice(&BASE64.decode(signature).ok()?).ok()
        };
        verify().is_some()
    }
}

impl MarkerKind {
    fn name(self) -> &'static str {
        match self {
            Self::Summary => "summary",
            Self::Finding => "finding",
        }
    }
}

impl<'a> Marker<'a> {
    /// The marker of any of quorum's jobs.
    pub fn of(kind: MarkerKind, comment: &'a Comment) -> Option<Self> {
        let in_place = matches!(
            (kind, comment.id),
            (MarkerKind::Summary, CommentId::General(_))
                | (MarkerKind::Finding, CommentId::Inline(_))
        );
        if !in_place || !comment.is_own() {
            return None;
        }
        let line = comment.first_line().strip_prefix(OPENING)?;
        let (job, stored) = line.strip_prefix(kind.name())?.strip_prefix(' ')?.split_once(' ')?;
        Some(Self { job, stored })
    }

    /// `None` where it is damaged or of an unknown version.
    pub fn read<V1: DeserializeOwned + Into<T>, T: DeserializeOwned>(&self) -> Option<T> {
        let mut fields = self.stored.split(' ');
        let (version, payload) = (fields.next()?, BASE64.decode(fields.next()?).ok()?);
        match version {
            "v1" => serde_json::from_slice::<V1>(&payload).ok().map(Into::into),
            VERSION => {
                let mut json = Vec::new();
                let mut unpacked = DeflateDecoder::new(&payload[..]).take(MAX_JSON_BYTES as u64);
                unpacked.read_to_end(&mut json).ok()?;
                serde_json::from_slice(&json).ok()
            }
            _ => None,
        }
    }
}

/// JSON, deflated, in base64. `None` where it is too large to be read back.
pub(super) fn encode(value: &impl Serialize) -> Option<String> {
    let json = serde_json::to_vec(value).ok().filter(|json| json.len() <= MAX_JSON_BYTES)?;
    let mut packed = Vec::new();
    DeflateEncoder::new(&json[..], Compression::default()).read_to_end(&mut packed).ok()?;
    Some(BASE64.encode(packed))
}

/// Whether a body starts as everything that quorum posts does. Anyone can write that.
pub fn is_marked(body: &str) -> bool {
    body.starts_with(OPENING)
}
