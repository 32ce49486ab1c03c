//! The state of one provider during one review: whether it is paused, down or stopped.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tokio::sync::{OnceCell, Semaphore};
use tokio::time::Instant;

use super::{CallError, Prompt, Provider};
use crate::text::Digest;

/// About 512 tokens, below which no vendor caches a prefix.
const MIN_CACHED_BYTES: usize = 2048;

pub(super) struct ProviderState {
    pub provider: Provider,
    pub slots: Semaphore,
    pub preflight: OnceCell<Result<(), CallError>>,
    /// Set by a failure after which the provider is not called again.
    pub stopped: OnceLock<CallError>,
    /// Set once a call has used up its retries, so that later calls ask the fallback first.
    pub is_down: AtomicBool,
    /// Set once the server has refused a reply cap above the provider's minimum.
    pub refuses_larger_cap: AtomicBool,
    paused_until: Mutex<Option<Instant>>,
    /// How many attempts met an outage, a timeout or a rate limit, and the last message.
    retryable_failures: Mutex<(u64, String)>,
    prefixes: Mutex<HashMap<[u8; 32], Arc<Semaphore>>>,
}

/// Held by the first call with a prefix. The others with that prefix wait until it is dropped.
pub(super) struct CacheWriter(Arc<Semaphore>);

impl Drop for CacheWriter {
    fn drop(&mut self) {
        self.0.close();
    }
}

impl ProviderState {
    pub fn new(provider: &Provider) -> Self {
        Self {
            provider: provider.clone(),
            slots: slots(provider.concurrency.unwrap_or(usize::MAX)),
            preflight: OnceCell::new(),
            stopped: OnceLock::new(),
            is_down: AtomicBool::new(false),
            refuses_larger_cap: AtomicBool::new(false),
            paused_until: Mutex::default(),
            retryable_failures: Mutex::default(),
            prefixes: Mutex::default(),
        }
    }

    pub fn serves(&self, provider: &Provider) -> bool {
        Arc::ptr_eq(&self.provider.model, &provider.model)
            && self.provider.name() == provider.name()
    }

    pub fn pause(&self, until: Instant) {
        let mut paused = lock(&self.paused_until);
        *paused = (*paused).max(Some(until));
    }

    pub fn paused_until(&self) -> Option<Instant> {
        lock(&self.paused_until).filter(|until| *until > Instant::now())
    }

    pub fn record_retryable_failure(&self, words: &str) {
        let mut retryable_failures = lock(&self.retryable_failures);
        *retryable_failures = (retryable_failures.0 + 1, words.to_owned());
    }

    /// Adds the earlier failures to a message about a limit, since they may be what used it up.
    pub fn with_retry_history(&self, words: &str) -> String {
        match &*lock(&self.retryable_failures) {
            (0, _) => words.to_owned(),
            (1, last) => format!("{words}; before that, an attempt failed: {last}"),
            (all, last) => format!("{words}; before that, {all} attempts failed, the last: {last}"),
        }
    }

    /// Waits for the first call with this prefix, or returns the guard if this is that call. Calls
    /// that started together would each pay to write the cache, and none would read it.
    pub async fn await_cache(&self, prompt: &Prompt) -> Option<CacheWriter> {
        let prefix = [prompt.system(), prompt.shared()];
        let bytes: usize = prefix.iter().map(|text| text.len()).sum();
        if !self.provider.marks_cache || !prompt.is_reused() || bytes < MIN_CACHED_BYTES {
            return None;
        }
        let written = match lock(&self.prefixes).entry(Digest::default().fields(prefix).bytes()) {
            Entry::Occupied(known) => known.get().clone(),
            Entry::Vacant(new) => {
                return Some(CacheWriter(new.insert(Arc::new(Semaphore::new(0))).clone()));
            }
        };
        let _closed = written.acquire().await;
        None
    }
}

pub(super) fn slots(count: usize) -> Semaphore {
    Semaphore::new(count.clamp(1, Semaphore::MAX_PERMITS))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
