//! `maxReviewTokens`: no call starts unless its worst case fits beside all that is spent or held.

use tokio::sync::{Mutex, watch};

pub(super) struct Budget {
    limit: u64,
    balance: watch::Sender<Balance>,
    /// Keeps small calls from overtaking a large one for ever.
    turn: Mutex<()>,
}

#[derive(Clone, Copy, Default)]
struct Balance {
    spent: u64,
    held: u64,
}

/// A call's worst case. Dropped unsettled, as when the call is cancelled, it is charged in full.
pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    held: u64,
    charge: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, balance: watch::Sender::default(), turn: Mutex::default() }
    }

    /// Waits while only other holds are in the way. The error is the number of tokens left.
    pub async fn reserve(&self, worst: u64) -> Result<Reservation<'_>, u64> {
        let _turn = self.turn.lock().await;
        let mut changes = self.balance.subscribe();
        loop {
            let balance = *changes.borrow_and_update();
            let left = self.limit.saturating_sub(balance.spent);
            if worst > left {
                return Err(left);
            }
            if balance.held <= left - worst {
                self.balance.send_modify(|balance| balance.held += worst);
                return Ok(Reservation { budget: self, held: worst, charge: worst });
            }
            changes.changed().await.map_err(|_| left)?;
        }
    }
}

impl Reservation<'_> {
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
