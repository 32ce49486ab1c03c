//! How far a review has come.

use std::sync::{Arc, Mutex, PoisonError};

/// How far a review is. The totals grow as candidates are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    pub parts_done: usize,
    pub parts: usize,
    pub votes_done: usize,
    pub votes: usize,
}

/// Told of each step of a review.
pub type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

pub(super) struct ProgressTracker {
    progress: Mutex<Progress>,
    callback: Option<OnProgress>,
}

impl ProgressTracker {
    pub fn new(callback: Option<OnProgress>) -> Self {
        Self { progress: Mutex::default(), callback }
    }

    pub fn update(&self, change: impl FnOnce(&mut Progress)) {
        let mut progress = self.progress.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut progress);
        if let Some(callback) = &self.callback {
            callback(*progress);
        }
    }
}
