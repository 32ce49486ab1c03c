//! Short stand-ins for text. State holds these in place of code, so it can quote no secret.

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD as BASE64;
use serde::{Deserialize, Serialize};

use crate::text::Digest;

/// The most features of a sketch. The smallest hashes are kept, which is a fair sample.
const FEATURES: usize = 16;

/// 128 bits of a digest: too many to collide on purpose.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(super) struct Key(String);

impl Key {
    pub fn new(digest: Digest) -> Self {
        Self(BASE64.encode(&digest.bytes()[..16]))
    }

    pub fn of(text: &str) -> Self {
        Self::new(Digest::default().field(text))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// The words and the punctuation of some code, as sorted hashes. It recognises an edited line.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(super) struct Sketch(Vec<u16>);

impl Sketch {
    pub fn of_code(line: &str) -> Self {
        Self::salted(line, 0)
    }

    /// Unlike any sketch of code, so that a copy of a line in a comment cannot pass for the line.
    pub fn of_comment(line: &str) -> Self {
        Self::salted(line, 1)
    }

    pub fn merged<'a>(sketches: impl Iterator<Item = &'a Sketch>) -> Self {
        Self::sample(sketches.flat_map(|sketch| sketch.0.iter().copied()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Which of its features, by number, the other has too.
    pub fn shared_with(&self, other: &Self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&n| other.0.binary_search(&self.0[n]).is_ok())
    }

    /// The share of features that both have, in percent.
    pub fn likeness(&self, other: &Self) -> usize {
        let shared = self.shared_with(other).count();
        (200 * shared).checked_div(self.0.len() + other.0.len()).unwrap_or(0)
    }

    fn salted(line: &str, salt: u32) -> Self {
        let in_word = |c: char| c.is_alphanumeric() || c == '_';
        let punctuation: String =
            line.chars().filter(|&c| !in_word(c) && !c.is_whitespace()).collect();
        let features = line.split(|c| !in_word(c)).chain([punctuation.as_str()]);
        let hash = |feature: &str| {
            let mut hasher = crc32fast::Hasher::new_with_initial(salt);
            hasher.update(feature.as_bytes());
            hasher.finalize() as u16
        };
        Self::sample(features.filter(|feature| !feature.is_empty()).map(hash).collect())
    }

    fn sample(mut hashes: Vec<u16>) -> Self {
        hashes.sort_unstable();
        hashes.dedup();
        hashes.truncate(FEATURES);
        Self(hashes)
    }
}

impl From<Sketch> for String {
    fn from(sketch: Sketch) -> Self {
        BASE64.encode(sketch.0.into_iter().flat_map(u16::to_be_bytes).collect::<Vec<_>>())
    }
}

impl TryFrom<String> for Sketch {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let bytes = BASE64.decode(text)?;
        Ok(Self::sample(bytes.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect()))
    }
}
