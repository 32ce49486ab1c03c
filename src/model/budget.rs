//! `maxReviewTokens`: no call starts unless its worst case fits beside all that is spent or held.

use tokio::sync::{Mutex, watch};

pub(super) struct Budget {
    limit: u64,
    books: watch::Sender<Books>,
    /// Keeps small calls from overtaking a large one for ever.
    turn: Mutex<()>,
}

#[derive(Clone, Copy, Default)]
struct Books {
    spent: u64,
    held: u64,
}

/// A call's worst case. Dropped unsettled, as when the call is cancelled, it is charged in full.
pub(super) struct Hold<'a> {
    budget: &'a Budget,
    held: u64,
    charge: u64,
}

impl Budget {
    pub fn new(limit: u64) -> Self {
        Self { limit, books: watch::Sender::default(), turn: Mutex::default() }
    }

    /// Waits while only other holds are in the way. The error is the number of tokens left.
    pub async fn hold(&self, worst: u64) -> Result<Hold<'_>, u64> {
        let _turn = self.turn.lock().await;
        let mut changes = self.books.subscribe();
        loop {
            let books = *changes.borrow_and_update();
            let left = self.limit.saturating_sub(books.spent);
            if worst > left {
                return Err(left);
            }
            if books.held <= left - worst {
                self.books.send_modify(|books| books.held += worst);
                return Ok(Hold { budget: self, held: worst, charge: worst });
            }
            changes.changed().await.map_err(|_| left)?;
        }
    }
}

impl Hold<'_> {
    pub fn settle(mut self, used: u64) {
        self.charge = used;
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        self.budget.books.send_modify(|books| {
            books.held -= self.held;
            books.spent = books.spent.saturating_add(self.charge);
        });
    }
}
