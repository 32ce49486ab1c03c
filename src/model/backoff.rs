//! How long to wait before a failed attempt is repeated.

use std::time::Duration;

use super::{Failure, FailureKind};

const FIRST_OUTAGE_WAIT: Duration = Duration::from_millis(500);
/// With five retries, the waits outlast a limit that is counted by the minute.
const FIRST_RATE_LIMIT_WAIT: Duration = Duration::from_secs(2);
const MAX_BACKOFF: Duration = Duration::from_secs(40);

/// Longer times mean "never", and would overflow an `Instant`.
pub(super) const NEVER: Duration = Duration::from_secs(365 * 24 * 3600);

/// Never less than the server asked for. The jitter keeps parallel jobs from returning together.
pub(super) fn wait_after(failure: &Failure, attempts: u32) -> Duration {
    let backoff = |first: Duration| {
        let full = first.saturating_mul(3u32.saturating_pow(attempts - 1)).min(MAX_BACKOFF);
        full.mul_f64(1.0 - fastrand::f64() / 3.0)
    };
    match failure.retry_after.map(|asked| asked.min(NEVER).mul_f64(1.0 + fastrand::f64() / 10.0)) {
        Some(asked) if attempts == 1 => asked,
        // A gateway that always says "0" or "1" would use up every retry in a few seconds.
        Some(asked) => asked.max(backoff(FIRST_OUTAGE_WAIT)),
        None if failure.kind == FailureKind::RateLimited => backoff(FIRST_RATE_LIMIT_WAIT),
        None => backoff(FIRST_OUTAGE_WAIT),
    }
}
