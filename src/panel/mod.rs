//! Finders propose, blind voters judge, and code counts. A model gets text and returns text.

mod ask;
mod citation;
mod docket;
mod finder;
mod forecast;
mod listing;
mod parts;
mod planted;
mod profile;
mod progress;
pub mod related;
pub mod reply;
mod request;
mod sitting;
mod snippets;
mod voter;

use std::ops::Range;
use std::sync::OnceLock;

use tokio::time::Instant;

pub(crate) use forecast::NoRoom;
pub use forecast::Plan;
pub(crate) use listing::Compactor;
pub use profile::{Guideline, Lens, Profile, Roles};
pub use progress::{OnProgress, Progress};
pub(crate) use request::fixed_wording;
pub(crate) use sitting::{Brief, Minutes};

use self::citation::Names;
use self::listing::Listings;
use self::progress::Meter;
use self::related::Related;
use self::request::Fence;
use crate::diff::{Diff, FileIndex, GuardedTree};
use crate::model::Caller;
use crate::syntax::Parsed;
use crate::text::{Globs, Redactor};

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub related_code_bytes: usize,
    pub max_findings: usize,
    pub concurrency: usize,
    pub part_bytes: usize,
}

/// The change under review, and what code already knows about it.
pub struct Subject<'a> {
    pub diff: &'a Diff,
    pub parsed: &'a Parsed,
    pub tree: Option<&'a GuardedTree>,
    pub exclude: &'a Globs,
    /// The position of every flagged line, in order.
    pub flagged: &'a [(FileIndex, usize)],
    pub compactor: Compactor,
}

/// What the profiles of one review share.
pub struct Panel<'a> {
    diff: &'a Diff,
    parsed: &'a Parsed,
    flagged: &'a [(FileIndex, usize)],
    listings: Listings<'a>,
    names: OnceLock<Names>,
    related: Related<'a>,
    roles: &'a Roles,
    caller: &'a Caller,
    deadline: Instant,
    limits: Limits,
    redactor: &'a Redactor,
    finder_fence: Fence,
    voter_fence: Fence,
    meter: Meter,
}

/// Who is asked, and within which bounds.
pub struct Means<'a> {
    pub roles: &'a Roles,
    pub caller: &'a Caller,
    pub deadline: Instant,
    pub limits: Limits,
    pub redactor: &'a Redactor,
    pub progress: Option<OnProgress>,
}

impl<'a> Panel<'a> {
    pub fn new(subject: Subject<'a>, means: Means<'a>) -> Self {
        let Subject { diff, parsed, tree, exclude, flagged, compactor } = subject;
        let Means { roles, caller, deadline, limits, redactor, progress } = means;
        Self {
            diff,
            parsed,
            flagged,
            listings: Listings::new(diff, parsed, redactor, compactor),
            names: OnceLock::new(),
            related: Related::new(diff, parsed, tree, exclude)
                .distrusting(flagged.iter().map(|&(file, _)| file)),
            roles,
            caller,
            deadline,
            limits,
            redactor,
            finder_fence: Fence::draw(),
            voter_fence: Fence::draw(),
            meter: Meter::new(progress),
        }
    }

    fn names(&self) -> &Names {
        self.names.get_or_init(|| Names::new(self.diff, &self.listings))
    }

    fn is_flagged(&self, file: FileIndex, positions: Range<usize>) -> bool {
        let first = self.flagged.partition_point(|&line| line < (file, positions.start));
        self.flagged.get(first).is_some_and(|&line| line < (file, positions.end))
    }

    fn guidelines(&self, profile: &Profile, files: &[FileIndex]) -> String {
        let paths = files.iter().map(|&file| self.diff.files()[file].path().expose());
        self.listings.shown_lines(&profile.guidelines_for(paths))
    }
}
