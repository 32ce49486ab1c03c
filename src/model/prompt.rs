//! What a model is asked.

use super::token_bound;

/// The JSON Schema of a reply, in the subset that every vendor accepts.
#[derive(Debug)]
pub struct ReplySchema {
    pub name: &'static str,
    pub json: &'static str,
}

/// One request: instructions, data, and the shape of the answer.
#[derive(Clone)]
pub struct Prompt {
    system: String,
    /// The shared text, then the tail.
    user: String,
    shared_bytes: usize,
    schema: &'static ReplySchema,
    reused: bool,
    reply_cap: Option<usize>,
}

impl Prompt {
    #[doc(hidden)]
    pub fn new(system: String, shared: String, tail: String, schema: &'static ReplySchema) -> Self {
        let shared_bytes = shared.len();
        Self { system, shared_bytes, user: shared + &tail, schema, reused: false, reply_cap: None }
    }

    /// Says that another request starts with the same system message and shared text.
    #[doc(hidden)]
    #[must_use]
    pub fn reused(self, reused: bool) -> Self {
        Self { reused, ..self }
    }

    pub(super) fn with_reply_cap(&self, tokens: usize) -> Self {
        Self { reply_cap: Some(tokens), ..self.clone() }
    }

    /// The most tokens for this reply, where the caller allows more than the provider's minimum.
    pub(crate) fn reply_cap(&self) -> Option<usize> {
        self.reply_cap
    }

    /// The instructions. They hold nothing from the change.
    pub fn system(&self) -> &str {
        &self.system
    }

    /// The data, which the author of the change controls.
    pub fn user(&self) -> &str {
        &self.user
    }

    /// The JSON Schema that the reply must meet. The instructions state it too.
    pub fn schema_json(&self) -> &'static str {
        self.schema.json
    }

    #[doc(hidden)]
    pub fn schema(&self) -> &'static ReplySchema {
        self.schema
    }

    pub(crate) fn shared(&self) -> &str {
        &self.user[..self.shared_bytes]
    }

    pub(crate) fn tail(&self) -> &str {
        &self.user[self.shared_bytes..]
    }

    pub(crate) fn is_reused(&self) -> bool {
        self.reused
    }

    /// What the size guard compares with a provider's room.
    pub(crate) fn token_bound(&self) -> usize {
        token_bound(&self.system) + token_bound(&self.user)
    }
}
