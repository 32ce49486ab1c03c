//! The change under review, in the forms that requests are built from.

use std::ops::Range;
use std::sync::OnceLock;

use super::citation::FileNames;
use super::listing::{Compactor, Listings};
use crate::context::CodeContext;
use crate::diff::{Diff, FileIndex, GuardedTree};
use crate::syntax::Parsed;
use crate::text::{Globs, Redactor};

/// The change, and what code already knows about it.
pub struct PanelInput<'a> {
    pub diff: &'a Diff,
    pub parsed: &'a Parsed,
    pub tree: Option<&'a GuardedTree>,
    pub exclude: &'a Globs,
    /// The position of every flagged line, in order.
    pub flagged: &'a [(FileIndex, usize)],
    pub compactor: Compactor,
    pub redactor: &'a Redactor,
    /// What one part is sure to hold, for every finder.
    pub part_bytes: usize,
}

pub struct ChangeView<'a> {
    pub(super) diff: &'a Diff,
    pub(super) exclude: &'a Globs,
    pub(super) listings: Listings<'a>,
    pub(super) context: CodeContext<'a>,
    flagged: &'a [(FileIndex, usize)],
    names: OnceLock<FileNames>,
}

impl<'a> ChangeView<'a> {
    pub fn new(input: PanelInput<'a>) -> Self {
        let PanelInput { diff, parsed, tree, exclude, flagged, compactor, redactor, part_bytes } =
            input;
        let flagged_files = flagged.iter().map(|&(file, _)| file);
        Self {
            diff,
            exclude,
            listings: Listings::new(diff, parsed, redactor, compactor, part_bytes),
            context: CodeContext::new(diff, parsed, tree, exclude, redactor, flagged_files),
            flagged,
            names: OnceLock::new(),
        }
    }

    pub(super) fn names(&self) -> &FileNames {
        self.names.get_or_init(|| FileNames::new(self.diff, &self.listings))
    }

    pub(super) fn has_flag_at(&self, file: FileIndex, positions: Range<usize>) -> bool {
        let first = self.flagged.partition_point(|&line| line < (file, positions.start));
        self.flagged.get(first).is_some_and(|&line| line < (file, positions.end))
    }

    pub(super) fn has_flag(&self, file: FileIndex) -> bool {
        self.has_flag_at(file, 0..usize::MAX)
    }
}
