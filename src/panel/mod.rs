//! Finders propose, blind voters judge, and code counts. A model gets text and returns text.

mod ask;
mod change;
mod citation;
mod count;
mod finder;
mod forecast;
mod listing;
mod moved;
mod parts;
mod planted;
mod profile;
mod progress;
mod queue;
pub mod reply;
mod request;
mod revote;
mod run;
mod snippets;
mod voter;

use tokio::time::Instant;

pub(crate) use change::{ChangeView, PanelInput};
pub(crate) use forecast::NoRoom;
pub use forecast::ReviewPlan;
pub use profile::{CategorySuppression, Guideline, Lens, Profile, Roles};
pub use progress::{OnProgress, Progress};
pub(crate) use request::fixed_wording;
pub use request::vote_schema;
pub(crate) use run::{ProfileJob, ProfileOutcome, ProfileRun};

use self::progress::ProgressTracker;
use self::request::Fence;
use crate::model::Caller;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub related_code_bytes: usize,
    pub max_findings: usize,
    pub concurrency: usize,
    pub part_bytes: usize,
    /// How much of what bystanders wrote is read.
    pub bystander_bytes: usize,
}

/// Who is asked, and within which bounds.
pub(crate) struct PanelConfig<'a> {
    pub roles: &'a Roles,
    pub caller: &'a Caller,
    pub deadline: Instant,
    pub limits: Limits,
}

/// What the finders and voters of one review share, over all profiles.
pub(crate) struct Panel<'a> {
    change: ChangeView<'a>,
    config: PanelConfig<'a>,
    finder_fence: Fence,
    voter_fence: Fence,
    progress: ProgressTracker,
}

impl<'a> Panel<'a> {
    pub fn new(
        change: ChangeView<'a>,
        config: PanelConfig<'a>,
        progress: Option<OnProgress>,
    ) -> Self {
        Self {
            change,
            config,
            finder_fence: Fence::draw(),
            voter_fence: Fence::draw(),
            progress: ProgressTracker::new(progress),
        }
    }
}
