//! `maxReviewTokens`: a call starts only if its worst case fits beside what is spent or reserved.

use std::ops::RangeInclusive;

use tokio::sync::{Mutex, watch};

pub(super) struct Budget {
    balance: watch::Sender<Balance>,
    /// Serves calls in order, so that small ones cannot starve a large one.
    queue: Mutex<()>,
}

#[derive(Clone, Copy, Default)]
struct Balance {
    limit: u64,
    spent: u64,
    held: u64,
}

/// The tokens that one attempt may use. If the attempt is cancelled, all of them are charged.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    held: u64,
    charge: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        let balance = watch::Sender::new(Balance { limit, ..Balance::default() });
        Self { balance, queue: Mutex::default() }
    }

    pub fn set_limit(&self, limit: u64) {
        self.balance.send_modify(|balance| balance.limit = limit);
    }

    pub fn spent(&self) -> u64 {
        self.balance.borrow().spent
    }

    /// Reserves as much of `wanted` as is unspent, and waits while other reservations are in the
    /// way. The error is the number of tokens left, where that is below the range.
    pub async fn reserve(&self, wanted: RangeInclusive<u64>) -> Result<Reservation<'_>, u64> {
        let _first_in_queue = self.queue.lock().await;
        let mut changes = self.balance.subscribe();
        loop {
            let balance = *changes.borrow_and_update();
            let left = balance.limit.saturating_sub(balance.spent);
            if left < *wanted.start() {
                return Err(left);
            }
            let tokens = left.min(*wanted.end());
            if balance.held <= left - tokens {
                self.balance.send_modify(|balance| balance.held += tokens);
                return Ok(Reservation { budget: self, held: tokens, charge: tokens });
            }
            changes.changed().await.map_err(|_| left)?;
        }
    }
}

impl Reservation<'_> {
    pub fn tokens(&self) -> u64 {
        self.held
    }

    /// Charges `used` and frees the rest.
    pub fn settle(mut self, used: u64) {
        self.charge = used;
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.budget.balance.send_modify(|balance| {
            balance.held -= self.held;
            balance.spent = balance.spent.saturating_add(self.charge);
        });
    }
}
