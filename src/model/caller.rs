//! The only way to a model. No request leaves that is too large for the window or the budget, no
//! more are in flight than allowed, and nothing outlasts the review's deadline.

use std::ops::RangeInclusive;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::backoff::{NEVER, wait_after};
use super::budget::{Budget, Reservation};
use super::fallback::FallbackLog;
use super::provider_state::{CacheWriter, ProviderState, lock, slots};
use super::spent::UsageTotals;
use super::{
    CallError, CallErrorKind, Failure, FailureKind, Prompt, Provider, Reply, Spent, Tokens,
    token_bound,
};
use crate::text::Untrusted;

/// Halving the diff hardly shrinks a request of this size.
const SMALL_REQUEST_TOKENS: usize = 8000;
/// A cache can be read once the first reply has begun, long before that reply is complete.
const CACHE_WRITE_WAIT: Duration = Duration::from_secs(3);

/// Makes all model calls of one review.
pub struct Caller {
    slots: Semaphore,
    budget: Budget,
    /// The config key that sets the budget's limit, for messages.
    budget_key: Mutex<&'static str>,
    deadline: Instant,
    states: Mutex<Vec<Arc<ProviderState>>>,
    usage: Mutex<UsageTotals>,
    fallbacks: Mutex<FallbackLog>,
}

/// What one attempt holds while it runs: its tokens, the provider's slot and the review's.
struct AttemptPermit<'a> {
    reservation: Reservation<'a>,
    _slots: [Option<SemaphorePermit<'a>>; 2],
}

impl Caller {
    /// The deadline is `timeout` from now.
    pub fn new(concurrency: usize, max_tokens: u64, timeout: Duration) -> Self {
        Self {
            slots: slots(concurrency),
            budget: Budget::new(max_tokens),
            budget_key: Mutex::new("maxReviewTokens"),
            deadline: Instant::now() + timeout.min(NEVER),
            states: Mutex::default(),
            usage: Mutex::default(),
            fallbacks: Mutex::default(),
        }
    }

    /// Asks `provider`, and then its fallbacks while none answers. Outages are retried; a reply is
    /// returned whatever it says. Calls are served in the order in which they are first polled, and
    /// their usage is counted for `profile`.
    pub async fn call(
        &self,
        provider: &Provider,
        profile: &str,
        prompt: &Prompt,
    ) -> Result<Untrusted, CallError> {
        let mut chain: Vec<_> = provider.chain().collect();
        // Otherwise every call would wait through all retries of a server that is known to be down.
        chain.sort_by_cached_key(|member| self.state_of(member).is_down.load(Relaxed));
        let mut errors = Vec::new();
        for (index, &member) in chain.iter().enumerate() {
            let is_fallback = !std::ptr::eq(member, provider);
            let has_next = index + 1 < chain.len();
            let error = match self.call_one(member, profile, prompt, has_next).await {
                Ok(text) => {
                    if is_fallback {
                        lock(&self.fallbacks).record(provider, member, errors.first());
                    }
                    return Ok(text);
                }
                Err(error) => error,
            };
            let tries_next = match error.kind {
                CallErrorKind::Failed => true,
                CallErrorKind::Deadline => Instant::now() < self.deadline,
                // The request was sized for `provider`, and another window may hold it. One that
                // `provider` itself refuses is halved, unless it is mostly instructions.
                CallErrorKind::TooLarge => {
                    is_fallback || prompt.token_bound() <= SMALL_REQUEST_TOKENS
                }
                CallErrorKind::CutOff | CallErrorKind::Malformed | CallErrorKind::Budget => false,
            };
            errors.push(error);
            if !tries_next {
                break;
            }
        }
        Err(CallError::join(&errors))
    }

    /// Replaces the limit on the tokens of all calls, those that were already made included.
    pub(crate) fn limit_tokens(&self, max_tokens: u64, config_key: &'static str) {
        self.budget.set_limit(max_tokens);
        *lock(&self.budget_key) = config_key;
    }

    /// What all calls have taken of the budget.
    pub(crate) fn charged(&self) -> u64 {
        self.budget.spent()
    }

    pub fn spent(&self, profile: &str) -> Spent {
        lock(&self.usage).spent(profile)
    }

    /// The model ids of the fallbacks that answered.
    pub(crate) fn fallback_models(&self) -> Vec<String> {
        lock(&self.fallbacks).model_ids()
    }

    /// Providers that were stopped, fallbacks that answered, and why the usage may be too low.
    pub fn notices(&self) -> Vec<Untrusted> {
        let mut notices: Vec<String> = lock(&self.states)
            .iter()
            .filter_map(|state| state.stopped.get())
            .map(|stop| format!("stopped calling {}", stop.detail.expose()))
            .collect();
        notices.sort();
        notices.extend(lock(&self.fallbacks).notices());
        notices.extend(lock(&self.usage).notices());
        notices.into_iter().map(Untrusted::from).collect()
    }

    /// Asks one provider, within its window and the review's deadline.
    async fn call_one(
        &self,
        provider: &Provider,
        profile: &str,
        prompt: &Prompt,
        has_fallback: bool,
    ) -> Result<Untrusted, CallError> {
        let (bound, room) = (prompt.token_bound(), provider.room());
        if bound > room {
            let words = format!(
                "the request may take {bound} tokens, and contextTokens leaves room for {room}"
            );
            return Err(CallError::new(CallErrorKind::TooLarge, provider, &words));
        }
        let input = bound + provider.template_tokens();
        let call = self.call_with_retries(provider, profile, prompt, input, has_fallback);
        if Instant::now() < self.deadline
            && let Ok(result) = timeout_at(self.deadline, call).await
        {
            return result;
        }
        let words = self.state_of(provider).with_retry_history("reviewTimeoutMs ran out");
        Err(CallError::new(CallErrorKind::Deadline, provider, &words))
    }

    async fn call_with_retries(
        &self,
        provider: &Provider,
        profile: &str,
        prompt: &Prompt,
        input: usize,
        has_fallback: bool,
    ) -> Result<Untrusted, CallError> {
        let state = self.state_of(provider);
        state.preflight.get_or_init(|| self.preflight(&state, has_fallback)).await.clone()?;
        let mut writer = state.await_cache(prompt).await;
        let least = (input + provider.reply_tokens()) as u64;
        let most = input.saturating_add(provider.max_reply_tokens()).min(provider.context_tokens());
        let was_down = state.is_down.load(Relaxed);
        let mut attempts = 0;
        loop {
            let most = if state.refuses_larger_cap.load(Relaxed) { least } else { most as u64 };
            let permit = self.acquire_permit(&state, least..=most.max(least)).await?;
            if has_fallback && !was_down && state.is_down.load(Relaxed) {
                permit.finish(0);
                let words = state.with_retry_history("it stays down");
                return Err(CallError::new(CallErrorKind::Failed, provider, &words));
            }
            let reserved = permit.reservation.tokens();
            let enlarged =
                (reserved > least).then(|| prompt.with_reply_cap(reserved as usize - input));
            lock(&self.usage).count_call(profile);
            let result =
                attempt(provider, enlarged.as_ref().unwrap_or(prompt), writer.take()).await;
            if enlarged.is_some() && result.as_ref().is_err_and(|failure| failure.blames_reply_cap)
            {
                state.refuses_larger_cap.store(true, Relaxed);
                permit.finish(0);
                continue;
            }
            attempts += 1;
            self.record_usage(profile, provider, &result);
            // The pause or the stop must be set before the next call gets this one's slot.
            let next = match &result {
                Ok(reply) => Ok(reply.text.clone()),
                Err(failure) => Err(self.next_attempt(&state, failure, attempts, has_fallback)),
            };
            permit.finish(charge(&result, input as u64, least));
            match next {
                Ok(text) => return Ok(text),
                Err(retry) => sleep_until(retry?).await,
            }
        }
    }

    fn state_of(&self, provider: &Provider) -> Arc<ProviderState> {
        let mut states = lock(&self.states);
        states.iter().find(|state| state.serves(provider)).cloned().unwrap_or_else(|| {
            let state = Arc::new(ProviderState::new(provider));
            states.push(state.clone());
            state
        })
    }

    async fn preflight(&self, state: &ProviderState, has_fallback: bool) -> Result<(), CallError> {
        let provider = &state.provider;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let Err(failure) = in_time(provider, provider.model.preflight()).await else {
                return Ok(());
            };
            sleep_until(self.next_attempt(state, &failure, attempts, has_fallback)?).await;
        }
    }

    /// Waits for slots and tokens. The provider's own slot comes first, so that a slow or paused
    /// provider holds up no other.
    async fn acquire_permit<'a>(
        &'a self,
        state: &'a ProviderState,
        tokens: RangeInclusive<u64>,
    ) -> Result<AttemptPermit<'a>, CallError> {
        let own = state.slots.acquire().await.ok();
        loop {
            if let Some(stop) = state.stopped.get() {
                return Err(stop.clone());
            }
            if let Some(until) = state.paused_until() {
                if until >= self.deadline {
                    let words = "its rate limit lasts longer than reviewTimeoutMs allows";
                    return Err(CallError::new(CallErrorKind::Deadline, &state.provider, words));
                }
                sleep_until(until).await;
                continue;
            }
            let shared = self.slots.acquire().await.ok();
            let reservation = self.budget.reserve(tokens.clone()).await.map_err(|left| {
                let key = *lock(&self.budget_key);
                let words =
                    format!("the call may take more tokens than the {left} that {key} has left");
                CallError::new(
                    CallErrorKind::Budget,
                    &state.provider,
                    &state.with_retry_history(&words),
                )
            })?;
            if state.stopped.get().is_none() && state.paused_until().is_none() {
                return Ok(AttemptPermit { reservation, _slots: [own, shared] });
            }
            reservation.settle(0);
        }
    }

    /// When to try again, or the error with which to give up.
    fn next_attempt(
        &self,
        state: &ProviderState,
        failure: &Failure,
        attempts: u32,
        has_fallback: bool,
    ) -> Result<Instant, CallError> {
        let provider = &state.provider;
        if !failure.kind.is_retryable() {
            let error = CallError::from_failure(provider, failure);
            if failure.kind.stops_provider() {
                state.stopped.get_or_init(|| error.clone());
            }
            return Err(error);
        }
        let words = failure.describe();
        state.record_retryable_failure(&words);
        // A server that hangs must not use up the time in which the fallback could answer.
        let starves_fallback = has_fallback
            && failure.kind == FailureKind::Timeout
            && Instant::now() + 2 * provider.timeout.min(NEVER) > self.deadline;
        let gives_up = attempts > provider.retries || starves_fallback;
        // A call that gives up holds the others back only for as long as the server asked.
        let wait = wait_after(failure, if gives_up { 1 } else { attempts });
        let at = Instant::now() + wait;
        if failure.kind == FailureKind::RateLimited && (!gives_up || failure.retry_after.is_some())
        {
            state.pause(at);
        }
        if gives_up {
            state.is_down.store(true, Relaxed);
            let tried =
                if attempts > 1 { format!("after {attempts} attempts, ") } else { "".into() };
            return Err(CallError::new(CallErrorKind::Failed, provider, &(tried + &words)));
        }
        if at >= self.deadline {
            // A server that is down is an error; only one that names a time makes this a deadline.
            let kind =
                failure.retry_after.map_or(CallErrorKind::Failed, |_| CallErrorKind::Deadline);
            let seconds = wait.as_secs().max(1);
            let words = format!("reviewTimeoutMs leaves no {seconds} s to wait, and {words}");
            return Err(CallError::new(kind, provider, &words));
        }
        tracing::warn!(kind = ?failure.kind, attempts, ?wait, "a model call failed and will be retried");
        Ok(at)
    }

    fn record_usage(&self, profile: &str, provider: &Provider, result: &Result<Reply, Failure>) {
        let mut usage = lock(&self.usage);
        match result {
            Err(failure) if failure.tokens == Some(Tokens::default()) => {}
            Ok(Reply { tokens: Some(tokens), .. }) | Err(Failure { tokens: Some(tokens), .. }) => {
                usage.count_tokens(profile, provider, *tokens);
            }
            Ok(_) => usage.note_uncounted(provider),
            Err(_) => {}
        }
    }
}

impl AttemptPermit<'_> {
    fn finish(self, used: u64) {
        self.reservation.settle(used);
    }
}

async fn attempt(
    provider: &Provider,
    prompt: &Prompt,
    writer: Option<CacheWriter>,
) -> Result<Reply, Failure> {
    let mut call = pin!(in_time(provider, provider.model.complete(prompt)));
    if let Some(_writer) = writer
        && let Ok(result) = timeout(CACHE_WRITE_WAIT, &mut call).await
    {
        return result;
    }
    call.await
}

async fn in_time<T>(
    provider: &Provider,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    timeout(provider.timeout.min(NEVER), work).await.unwrap_or_else(|_| {
        let detail = format!("no answer in {} ms", provider.timeout.as_millis());
        Err(Failure::new(FailureKind::Timeout, detail))
    })
}

/// What an attempt costs the budget: the server's count, else an estimate of at most `worst`.
fn charge(result: &Result<Reply, Failure>, input: u64, worst: u64) -> u64 {
    match result {
        Ok(Reply { tokens: Some(tokens), .. }) | Err(Failure { tokens: Some(tokens), .. }) => {
            tokens.input.saturating_add(tokens.output)
        }
        Ok(reply) => worst.min(input + token_bound(reply.text.expose()) as u64),
        // The server turned the request away unread.
        Err(failure) if failure.kind.stops_provider() => 0,
        Err(Failure { kind: FailureKind::RateLimited | FailureKind::TooLarge, .. }) => 0,
        Err(Failure { kind: FailureKind::Timeout | FailureKind::CutOff, .. }) => worst,
        Err(_) => input,
    }
}
