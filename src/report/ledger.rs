//! Tracks which changed lines the rules and each profile have read. A line that nobody marks
//! becomes a gap, so code that forgets a file fails closed.

use std::collections::HashSet;
use std::ops::Range;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Gap, GapReason};
use crate::diff::{Body, Diff, FileDiff, FileIndex, LineKind};
use crate::text::Untrusted;

const RENAMED_TO_RUN: &str =
    "a rename makes it run, and the diff does not show all its lines; use --range or --tree";

/// What became of a file.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    Reviewed,
    RulesOnly,
    Excluded,
    Binary,
    NoContent,
    Carried,
    Gap,
}

impl Status {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Reviewed => "reviewed",
            Self::RulesOnly => "rules-only",
            Self::Excluded => "excluded",
            Self::Binary => "binary",
            Self::NoContent => "no-content",
            Self::Carried => "carried",
            Self::Gap => "gap",
        }
    }
}

/// One file section of the diff.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    pub file: Untrusted,
    pub status: Status,
    pub added: usize,
    pub removed: usize,
}

/// Whose ledger it is.
#[derive(Clone, Debug)]
pub enum LedgerOwner {
    Rules,
    Profile { id: Untrusted, gating: bool },
}

/// Ordered so that a file's status follows the greatest one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum ReadStatus {
    #[default]
    NotApplicable,
    Carried,
    Reviewed,
}

/// What one owner has done with each file.
pub struct Ledger<'a> {
    diff: &'a Diff,
    owner: LedgerOwner,
    files: Vec<FileProgress>,
    gaps: Vec<Gap>,
    known: HashSet<(Option<FileIndex>, GapReason)>,
}

#[derive(Clone, Default)]
struct FileProgress {
    marked: Vec<Range<usize>>,
    best: ReadStatus,
    unread: bool,
    excluded: bool,
    outside_paths: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(diff: &'a Diff, owner: LedgerOwner) -> Self {
        let files = vec![FileProgress::default(); diff.files().len()];
        Self { diff, owner, files, gaps: Vec::new(), known: HashSet::new() }
    }

    /// Records that the lines at these positions were read, carried or need no reading.
    pub(crate) fn mark(&mut self, file: FileIndex, lines: Range<usize>, how: ReadStatus) {
        let progress = &mut self.files[file];
        progress.marked.push(lines);
        progress.best = progress.best.max(how);
    }

    pub(crate) fn mark_file(&mut self, file: FileIndex, how: ReadStatus) {
        self.mark(file, 0..self.diff.files()[file].line_count(), how);
    }

    /// Lists the file as excluded. Its lines must still be marked, since the rules read it.
    pub fn exclude(&mut self, file: FileIndex) {
        self.files[file].excluded = true;
    }

    /// The profile's `paths` leave the file out. It is excluded unless another gating one reads it.
    pub(crate) fn skip_outside_paths(&mut self, file: FileIndex) {
        self.mark_file(file, ReadStatus::NotApplicable);
        self.files[file].outside_paths = true;
    }

    /// Records a gap for a file of which some lines were not read.
    pub(crate) fn unread(&mut self, file: FileIndex, reason: GapReason, detail: Untrusted) {
        self.files[file].unread = true;
        if self.known.insert((Some(file), reason)) {
            self.gap(Some(file), reason, detail);
        }
    }

    /// Records a gap that is not about unread lines, such as a failed vote.
    pub(crate) fn gap(&mut self, file: Option<FileIndex>, reason: GapReason, detail: Untrusted) {
        let profile = match &self.owner {
            LedgerOwner::Rules => None,
            LedgerOwner::Profile { id, .. } => Some(id.clone()),
        };
        let file = file.map(|file| self.diff.files()[file].path().clone());
        self.gaps.push(Gap { profile, reason, file, detail });
    }

    /// Turns unmarked lines into gaps, and gives every file its status.
    pub(crate) fn close(diff: &Diff, mut ledgers: Vec<Ledger<'_>>) -> (Vec<Coverage>, Vec<Gap>) {
        ledgers.iter_mut().for_each(Ledger::add_gaps_for_unmarked);
        let coverage = diff.files().iter().enumerate().map(|(index, file)| Coverage {
            file: file.path().clone(),
            status: status(file, index, &ledgers),
            added: file.added().count(),
            removed: file.removed().count(),
        });
        (coverage.collect(), ledgers.into_iter().flat_map(|ledger| ledger.gaps).collect())
    }

    fn add_gaps_for_unmarked(&mut self) {
        for (index, file) in self.diff.files().iter().enumerate() {
            let progress = &mut self.files[index];
            // An unreadable file is reported once, as a gap of the rules, and not again for each profile.
            let is_rules = matches!(self.owner, LedgerOwner::Rules);
            // The rules read an excluded file too, so `exclude` lifts only the gap of compiled code.
            let is_lifted = progress.excluded && file.adds_binary_code();
            let (reason, detail) = match file.body() {
                Body::Unreadable(why) if is_rules && !is_lifted => {
                    (GapReason::FileUnreadable, why.clone())
                }
                Body::TooLarge(why) if is_rules => (GapReason::RequestTooLarge, why.clone()),
                _ if is_rules && !progress.excluded && file.is_renamed_to_run() => {
                    (GapReason::FileUnreadable, RENAMED_TO_RUN.into())
                }
                _ if !progress.unread && progress.has_unmarked_change(file) => {
                    (GapReason::FileUnreadable, "changed lines were left unread".into())
                }
                _ => continue,
            };
            self.unread(index, reason, detail);
        }
    }
}

impl FileProgress {
    fn has_unmarked_change(&mut self, file: &FileDiff) -> bool {
        self.marked.sort_by_key(|lines| lines.start);
        let changed =
            |mut lines: Range<usize>| lines.any(|at| file.line(at).kind != LineKind::Context);
        let mut reached = 0;
        for lines in &self.marked {
            if changed(reached..lines.start) {
                return true;
            }
            reached = reached.max(lines.end);
        }
        changed(reached..file.line_count())
    }
}

fn status(file: &FileDiff, index: FileIndex, ledgers: &[Ledger<'_>]) -> Status {
    let mut best = ReadStatus::NotApplicable;
    let mut missed = false;
    for ledger in ledgers {
        let progress = &ledger.files[index];
        match ledger.owner {
            LedgerOwner::Profile { gating: false, .. } if progress.unread => missed = true,
            _ if progress.unread => return Status::Gap,
            LedgerOwner::Rules => {}
            LedgerOwner::Profile { .. } => best = best.max(progress.best),
        }
    }
    let gating =
        ledgers.iter().filter(|it| matches!(it.owner, LedgerOwner::Profile { gating: true, .. }));
    let mut gating = gating.map(|ledger| &ledger.files[index]);
    let is_outside_paths = gating.clone().any(|progress| progress.outside_paths)
        && gating.all(|progress| progress.best == ReadStatus::NotApplicable);
    match (best, file.body()) {
        _ if ledgers.iter().any(|ledger| ledger.files[index].excluded) => Status::Excluded,
        (_, Body::Binary) => Status::Binary,
        (_, Body::NoContent) => Status::NoContent,
        _ if is_outside_paths => Status::Excluded,
        (ReadStatus::Reviewed, _) => Status::Reviewed,
        (ReadStatus::Carried, _) => Status::Carried,
        _ if missed => Status::Gap,
        _ => Status::RulesOnly,
    }
}
