//! The only way to a model. No request leaves that is too large for the window or the budget, no
//! more are in flight than allowed, and nothing outlasts the review's deadline.

use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::budget::{Budget, Reservation};
use super::provider_state::{CacheWriter, ProviderState, lock, slots};
use super::spent::Accounts;
use super::{Failure, FailureKind, Prompt, Provider, Reply, Spent, Tokens, token_bound};
use crate::text::Untrusted;

const FIRST_OUTAGE_WAIT: Duration = Duration::from_millis(500);
/// With five retries, the waits outlast a limit that is counted by the minute.
const FIRST_RATE_LIMIT_WAIT: Duration = Duration::from_secs(2);
const LONGEST_OWN_WAIT: Duration = Duration::from_secs(40);

/// A cache can be read once the first reply has begun, long before that reply is complete.
const CACHE_HEAD_START: Duration = Duration::from_secs(3);

/// Longer times mean "never", and would overflow an `Instant`.
const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

#[derive(Clone, Debug)]
pub struct CallError {
    pub kind: CallErrorKind,
    pub detail: Untrusted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallErrorKind {
    TooLarge,
    CutOff,
    Malformed,
    Budget,
    Deadline,
    Failed,
}

impl CallError {
    fn new(kind: CallErrorKind, provider: &Provider, words: &str) -> Self {
        Self { kind, detail: format!("provider {}: {words}", provider.name()).into() }
    }
}

/// One for each review.
pub struct Caller {
    slots: Semaphore,
    budget: Budget,
    deadline: Instant,
    states: Mutex<Vec<Arc<ProviderState>>>,
    accounts: Mutex<Accounts>,
}

/// The right to make one attempt.
struct Admission<'a> {
    reservation: Reservation<'a>,
    _slots: [Option<SemaphorePermit<'a>>; 2],
}

impl Caller {
    /// The time runs from now.
    pub fn new(concurrency: usize, max_tokens: u64, timeout: Duration) -> Self {
        Self {
            slots: slots(concurrency),
            budget: Budget::new(max_tokens),
            deadline: Instant::now() + timeout.min(NEVER),
            states: Mutex::default(),
            accounts: Mutex::default(),
        }
    }

    /// Calls are served in the order in which they are first polled. Outages are retried; a reply
    /// is returned whatever it says. The usage is booked to `account`.
    pub async fn call(
        &self,
        provider: &Provider,
        account: &str,
        prompt: &Prompt,
    ) -> Result<Untrusted, CallError> {
        let (bound, room) = (prompt.token_bound(), provider.room());
        if bound > room {
            let words = format!(
                "the request may take {bound} tokens, and contextTokens leaves room for {room}"
            );
            return Err(CallError::new(CallErrorKind::TooLarge, provider, &words));
        }
        let input = (bound + provider.template_tokens()) as u64;
        let call = self.call_without_deadline(provider, account, prompt, input);
        if Instant::now() < self.deadline
            && let Ok(result) = timeout_at(self.deadline, call).await
        {
            return result;
        }
        let words = self.state_of(provider).with_setbacks("reviewTimeoutMs ran out");
        Err(CallError::new(CallErrorKind::Deadline, provider, &words))
    }

    pub fn spent(&self, account: &str) -> Spent {
        lock(&self.accounts).spent(account)
    }

    /// Providers that were given up, and why the usage may be too low.
    pub fn notices(&self) -> Vec<Untrusted> {
        let mut notices: Vec<String> = lock(&self.states)
            .iter()
            .filter_map(|state| state.stopped.get())
            .map(|stop| format!("stopped calling {}", stop.detail.expose()))
            .collect();
        notices.sort();
        notices.extend(lock(&self.accounts).notices());
        notices.into_iter().map(Untrusted::from).collect()
    }

    async fn call_without_deadline(
        &self,
        provider: &Provider,
        account: &str,
        prompt: &Prompt,
        input: u64,
    ) -> Result<Untrusted, CallError> {
        let state = self.state_of(provider);
        state.preflight.get_or_init(|| self.preflight(&state)).await.clone()?;
        let mut writer = state.await_cache(prompt).await;
        let worst = input + provider.reply_tokens() as u64;
        let mut attempts = 0;
        loop {
            let admission = self.admit(&state, worst).await?;
            attempts += 1;
            lock(&self.accounts).count_call(account);
            let result = attempt(provider, prompt, writer.take()).await;
            self.book(account, provider, &result);
            // The pause or the stop must stand before the next call gets this one's slot.
            let next = match &result {
                Ok(reply) => Ok(reply.text.clone()),
                Err(failure) => Err(self.next_attempt(&state, provider, failure, attempts)),
            };
            admission.finish(charge(&result, input, worst));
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

    async fn preflight(&self, state: &ProviderState) -> Result<(), CallError> {
        let provider = &state.provider;
        let mut attempts = 0;
        loop {
            attempts += 1;
            let Err(failure) = in_time(provider, provider.model.preflight()).await else {
                return Ok(());
            };
            sleep_until(self.next_attempt(state, provider, &failure, attempts)?).await;
        }
    }

    /// The provider's own slot comes first, so that a slow or paused provider holds up no other.
    async fn admit<'a>(
        &'a self,
        state: &'a ProviderState,
        worst: u64,
    ) -> Result<Admission<'a>, CallError> {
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
            let reservation = self.budget.reserve(worst).await.map_err(|left| {
                let words = format!(
                    "the call may take {worst} tokens, and maxReviewTokens has {left} left"
                );
                CallError::new(CallErrorKind::Budget, &state.provider, &state.with_setbacks(&words))
            })?;
            if state.stopped.get().is_none() && state.paused_until().is_none() {
                return Ok(Admission { reservation, _slots: [own, shared] });
            }
            reservation.settle(0);
        }
    }

    /// When to try again, or the error with which to give up.
    fn next_attempt(
        &self,
        state: &ProviderState,
        provider: &Provider,
        failure: &Failure,
        attempts: u32,
    ) -> Result<Instant, CallError> {
        let words = failure.describe();
        if !failure.kind.is_passing() {
            let kind = match failure.kind {
                FailureKind::TooLarge => CallErrorKind::TooLarge,
                FailureKind::CutOff => CallErrorKind::CutOff,
                FailureKind::Malformed => CallErrorKind::Malformed,
                _ => CallErrorKind::Failed,
            };
            let error = CallError::new(kind, provider, &words);
            if failure.kind.is_lasting() {
                state.stopped.get_or_init(|| error.clone());
            }
            return Err(error);
        }
        state.note_setback(&words);
        let gives_up = attempts > provider.retries;
        // A call that gives up holds the others back only for as long as the server asked.
        let wait = wait_after(failure, if gives_up { 1 } else { attempts });
        let at = Instant::now() + wait;
        if failure.kind == FailureKind::RateLimited && (!gives_up || failure.retry_after.is_some())
        {
            state.pause(at);
        }
        if gives_up {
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

    fn book(&self, account: &str, provider: &Provider, result: &Result<Reply, Failure>) {
        let mut accounts = lock(&self.accounts);
        match result {
            Err(failure) if failure.tokens == Some(Tokens::default()) => {}
            Ok(Reply { tokens: Some(tokens), .. }) | Err(Failure { tokens: Some(tokens), .. }) => {
                accounts.count_tokens(account, provider, *tokens);
            }
            Ok(_) => accounts.note_uncounted(provider),
            Err(_) => {}
        }
    }
}

impl Admission<'_> {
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
        && let Ok(result) = timeout(CACHE_HEAD_START, &mut call).await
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

/// What the server reported, else the most that the attempt can have used.
fn charge(result: &Result<Reply, Failure>, input: u64, worst: u64) -> u64 {
    match result {
        Ok(Reply { tokens: Some(tokens), .. }) | Err(Failure { tokens: Some(tokens), .. }) => {
            tokens.input.saturating_add(tokens.output)
        }
        Ok(reply) => worst.min(input + token_bound(reply.text.expose()) as u64),
        // The server turned the request away unread.
        Err(failure) if failure.kind.is_lasting() => 0,
        Err(Failure { kind: FailureKind::RateLimited | FailureKind::TooLarge, .. }) => 0,
        Err(Failure { kind: FailureKind::Timeout | FailureKind::CutOff, .. }) => worst,
        Err(_) => input,
    }
}

/// Never less than the server asked for. The jitter keeps parallel jobs from returning together.
fn wait_after(failure: &Failure, attempts: u32) -> Duration {
    let own = |first: Duration| {
        let full = first.saturating_mul(3u32.saturating_pow(attempts - 1)).min(LONGEST_OWN_WAIT);
        full.mul_f64(1.0 - fastrand::f64() / 3.0)
    };
    match failure.retry_after.map(|asked| asked.min(NEVER).mul_f64(1.0 + fastrand::f64() / 10.0)) {
        Some(asked) if attempts == 1 => asked,
        // A gateway that always says "0" or "1" would use up every retry in a few seconds.
        Some(asked) => asked.max(own(FIRST_OUTAGE_WAIT)),
        None if failure.kind == FailureKind::RateLimited => own(FIRST_RATE_LIMIT_WAIT),
        None => own(FIRST_OUTAGE_WAIT),
    }
}
