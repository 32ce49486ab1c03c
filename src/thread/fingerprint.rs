//! Hashes of text. State holds these in place of code, so it can quote no secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use crate::text::Digest;

/// The most words of a [`WordSample`].
const MAX_WORDS: usize = 16;

/// 128 bits of a digest: too many to collide on purpose.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct Fingerprint(String);

impl Fingerprint {
    pub fn new(digest: Digest) -> Self {
        Self(BASE64.encode(&digest.bytes()[..16]))
    }

    /// 48 bits, where a collision would gain little and the state's room is dear.
    pub fn short(digest: Digest) -> Self {
        Self(BASE64.encode(&digest.bytes()[..6]))
    }

    pub fn of(text: &str) -> Self {
        Self::new(Digest::default().field(text))
    }

    /// The same for any indentation and any width of the gaps between words.
    pub fn of_line(line: &str) -> Self {
        Self::new(Digest::default().fields(line.split_whitespace()))
    }
}

impl AsRef<[u8]> for Fingerprint {
    fn as_ref(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

/// Short hashes of the words of a line, by which the line is recognised after an edit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct WordSample(Vec<u16>);

impl WordSample {
    pub fn of(text: &str) -> Self {
        Self::smallest(word_hashes(text).map(|(_, hash)| hash).collect())
    }

    pub fn hashes(&self) -> &[u16] {
        &self.0
    }

    fn smallest(mut hashes: Vec<u16>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(MAX_WORDS);
        Self(hashes)
    }
}

/// The byte offset and the hash of each word.
pub(super) fn word_hashes(text: &str) -> impl Iterator<Item = (usize, u16)> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    words.filter(|word| !word.is_empty()).map(move |word| {
        (word.as_ptr().addr() - text.as_ptr().addr(), crc32fast::hash(word.as_bytes()) as u16)
    })
}

impl From<WordSample> for String {
    fn from(sample: WordSample) -> Self {
        BASE64.encode(sample.0.into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>())
    }
}

impl TryFrom<String> for WordSample {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = BASE64.decode(text)?;
        Ok(Self::smallest(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect()))
    }
}
