//! Hashes over fields that cannot run into each other.

use sha2::{Digest as _, Sha256};

/// A SHA-256 over a list of fields. Each has its length first, so no two lists share a digest.
#[derive(Clone, Default)]
pub struct Digest(Sha256);

impl Digest {
    #[must_use]
    pub fn field(mut self, field: impl AsRef<[u8]>) -> Self {
        let field = field.as_ref();
        self.0.update((field.len() as u64).to_be_bytes());
        self.0.update(field);
        self
    }

    #[must_use]
    pub fn fields<F: AsRef<[u8]>>(self, fields: impl IntoIterator<Item = F>) -> Self {
        fields.into_iter().fold(self, Self::field)
    }

    pub fn bytes(self) -> [u8; 32] {
        self.0.finalize().into()
    }

    pub fn hex(self) -> String {
        hex::encode(self.bytes())
    }

    /// The first 128 bits, as 32 hex digits.
    pub fn short_hex(self) -> String {
        hex::encode(&self.bytes()[..16])
    }
}
