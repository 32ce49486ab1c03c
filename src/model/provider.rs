//! A model with its window, its bounds and its price.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Model, Tokens};

/// What Anthropic and OpenAI charge for input that they write to a cache, against plain input.
const CACHE_WRITE_FACTOR: f64 = 1.25;

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Price {
    /// Input that is not read from a cache.
    pub input: f64,
    /// Input that is read from a cache. The default is the price of other input.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_input: Option<f64>,
    /// Output, reasoning included.
    pub output: f64,
}

impl Price {
    fn of(self, tokens: Tokens) -> f64 {
        let cached = tokens.cached.min(tokens.input);
        let written = tokens.cache_written.min(tokens.input - cached);
        let plain = tokens.input - cached - written;
        let input = (plain as f64 + written as f64 * CACHE_WRITE_FACTOR) * self.input;
        let cached = cached as f64 * self.cached_input.unwrap_or(self.input);
        (input + cached + tokens.output as f64 * self.output) / 1e6
    }
}

/// A [`Model`] with its name, its window and the limits under which it is called.
#[derive(Clone)]
pub struct Provider {
    name: Arc<str>,
    model_id: Arc<str>,
    identity: Arc<str>,
    context_tokens: usize,
    reply_tokens: usize,
    reply_ceiling: usize,
    template_tokens: usize,
    price: Option<Price>,
    fallback: Option<Arc<Provider>>,
    pub(super) model: Arc<dyn Model>,
    pub(super) timeout: Duration,
    pub(super) retries: u32,
    pub(super) concurrency: Option<usize>,
    pub(super) marks_cache: bool,
}

impl Provider {
    #[doc(hidden)]
    pub const REPLY_TOKENS: usize = 16_000;
    pub(crate) const TEMPLATE_TOKENS: usize = 512;
    #[doc(hidden)]
    pub const TIMEOUT: Duration = Duration::from_secs(600);
    #[doc(hidden)]
    pub const RETRIES: u32 = 5;

    /// A provider whose window holds `context_tokens`. Of those, 16,000 are kept for the reply,
    /// or a quarter where that is less. A call has ten minutes and five retries.
    pub fn new(name: &str, model: Arc<dyn Model>, context_tokens: usize) -> Self {
        Self {
            name: name.into(),
            model_id: name.into(),
            identity: format!("{name} {context_tokens}").into(),
            context_tokens,
            reply_tokens: Self::REPLY_TOKENS.min(context_tokens / 4),
            reply_ceiling: 0,
            template_tokens: Self::TEMPLATE_TOKENS,
            price: None,
            fallback: None,
            model,
            timeout: Self::TIMEOUT,
            retries: Self::RETRIES,
            concurrency: None,
            marks_cache: false,
        }
    }

    /// Sets how much of the window is kept for the reply. The model must hold itself to it.
    #[must_use]
    pub fn with_reply_tokens(self, reply_tokens: usize) -> Self {
        Self { reply_tokens, ..self }
    }

    /// Lets a reply grow to `reply_ceiling` whenever the window and the budget have room for that.
    /// Unlike a larger [`Provider::with_reply_tokens`], it never makes a request too large.
    #[doc(hidden)]
    #[must_use]
    pub fn with_reply_ceiling(self, reply_ceiling: usize) -> Self {
        Self { reply_ceiling, ..self }
    }

    /// Sets the provider that takes a request which this one refuses or stays down for.
    #[doc(hidden)]
    #[must_use]
    pub fn with_fallback(self, fallback: Provider) -> Self {
        let identity = format!("{} {}", self.identity, fallback.identity).into();
        Self { identity, fallback: Some(Arc::new(fallback)), ..self }
    }

    /// Sets the time for one attempt.
    #[must_use]
    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// Sets how often a call is repeated after an outage, a timeout or a rate limit.
    #[must_use]
    pub fn with_retries(self, retries: u32) -> Self {
        Self { retries, ..self }
    }

    /// Bounds the calls in flight to this provider, below the review's own bound.
    #[must_use]
    pub fn with_concurrency(self, concurrency: usize) -> Self {
        Self { concurrency: Some(concurrency), ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_price(self, price: Option<Price>) -> Self {
        Self { price, ..self }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn with_identity(self, model_id: &str, identity: &str) -> Self {
        Self { model_id: model_id.into(), identity: identity.into(), ..self }
    }

    /// Sets how much of the window is kept for text that the server adds.
    #[doc(hidden)]
    #[must_use]
    pub fn with_template_tokens(self, template_tokens: usize) -> Self {
        Self { template_tokens, ..self }
    }

    /// Says that the model pays to write a reused prefix to a cache, so one call should go first.
    #[doc(hidden)]
    #[must_use]
    pub fn with_marked_cache(self, marks_cache: bool) -> Self {
        Self { marks_cache, ..self }
    }

    /// The name by which reports and errors call it.
    pub fn name(&self) -> &str {
        &self.name
    }

    #[doc(hidden)]
    pub fn model_id(&self) -> &str {
        &self.model_id
    }

    /// A fingerprint of the settings that shape answers. It holds no secret.
    #[doc(hidden)]
    pub fn identity(&self) -> &str {
        &self.identity
    }

    #[doc(hidden)]
    pub fn context_tokens(&self) -> usize {
        self.context_tokens
    }

    /// The part of the window that is always kept for the reply.
    #[doc(hidden)]
    pub fn reply_tokens(&self) -> usize {
        self.reply_tokens
    }

    /// The most that any reply may take.
    pub(crate) fn max_reply_tokens(&self) -> usize {
        self.reply_tokens.max(self.reply_ceiling)
    }

    /// This provider, then its fallback, and so on.
    pub(super) fn chain(&self) -> impl Iterator<Item = &Provider> {
        std::iter::successors(Some(self), |provider| provider.fallback.as_deref())
    }

    pub(crate) fn template_tokens(&self) -> usize {
        self.template_tokens
    }

    /// The most that a prompt's token bound may be.
    #[doc(hidden)]
    pub fn room(&self) -> usize {
        self.context_tokens.saturating_sub(self.template_tokens).saturating_sub(self.reply_tokens)
    }

    /// The cost if all input is written to a cache and none is read from one.
    pub(crate) fn worst_cost(&self, input_tokens: u64, output_tokens: u64) -> Option<f64> {
        let tokens = Tokens::new(input_tokens, output_tokens);
        self.cost(Tokens { cache_written: input_tokens, ..tokens })
    }

    pub(super) fn cost(&self, tokens: Tokens) -> Option<f64> {
        let reported = tokens.cost_usd.filter(|cost| cost.is_finite() && *cost >= 0.0);
        self.price.map(|price| price.of(tokens)).or(reported)
    }
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Provider").field("name", &self.name).finish_non_exhaustive()
    }
}
