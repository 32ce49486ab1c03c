//! What is due for a finding that once blocked. It closes only by a panel's vote, or because its
//! file went back to the base. Failing to find its code closes nothing.

use std::collections::{BTreeSet, HashSet};

use super::code::is_withheld;
use super::fingerprint::Fingerprint;
use super::inputs::StepContext;
use super::locate::{LineMatch, Located};
use super::state::{FindingState, SavedFinding, State};
use crate::diff::{Anchor, FileIndex, kind};
use crate::panel::Profile;
use crate::report::{Revote, RevoteKey, RevoteReason};
use crate::text::Untrusted;

/// Votes after pushes that touch nothing which the finding's voters saw.
pub(super) const MAX_UNRELATED_VOTES: u8 = 5;

/// What the state and the code alone say about a saved finding.
#[derive(PartialEq)]
pub(super) enum Action {
    /// It stays closed, or today's config does not let it block.
    Ignore,
    Hold,
    /// It holds, and would get a vote if it had one left.
    OutOfVotes,
    Close(FindingState),
    Vote,
}

impl SavedFinding {
    pub fn action(&self, located: &Located, state: &State, context: &StepContext<'_>) -> Action {
        let StepContext { code, is_partial, .. } = context;
        if self.profile(context).is_none() {
            return Action::Ignore;
        }
        let (files, location) = (code.diff.files(), &self.finding.location);
        let changed = self.changed_since(state, context);
        let is_missing = located.line == LineMatch::Missing;
        let has_returned = !is_missing
            && (located.has_same_definition
                || located.position.is_some_and(|it| changed.contains(&it.file)));
        let is_excluded = context.is_excluded(located.position);
        let any_withheld =
            |indexes: &[FileIndex]| indexes.iter().any(|&it| is_withheld(&files[it]));
        let voters_cannot_see = any_withheld(code.files_at(&location.path))
            || is_excluded
            || is_missing && (*is_partial || any_withheld(&changed));
        let is_as_in_base = match location.is_comment {
            true => code.files_at(&location.path).is_empty(),
            false => code.of_path(&location.path).is_none(),
        };
        let is_reverted = is_as_in_base
            && !voters_cannot_see
            && changed.is_empty()
            && located.in_own_file
            && !located.has_same_definition
            // Code that had already left its file is not undone by reverting that file.
            && (location.missing_in.is_none() || code.changed_files().is_empty());
        let is_reworded = location.is_comment && located.line != LineMatch::Same;
        let is_out_of_votes = !is_reworded
            && self.is_unrelated(context)
            && self.unrelated_votes >= MAX_UNRELATED_VOTES;
        let has_blocked = self.has_blocked(context);
        match &self.state {
            FindingState::Closed { seen }
                if !has_blocked && (is_excluded && is_as_in_base || seen.is_unchanged(code)) =>
            {
                Action::Ignore
            }
            FindingState::Closed { .. } if has_blocked || !is_reverted => Action::Vote,
            _ if has_blocked => Action::Hold,
            FindingState::Migrated { .. } if located.has_same_definition => Action::Hold,
            FindingState::Migrated { cleared, .. }
                if located.position.is_some_and(|it| cleared.contains(&code.definition(it))) =>
            {
                Action::Close(FindingState::Closed { seen: code.seen([&self.path]) })
            }
            FindingState::Reverted | FindingState::Migrated { was_gone: true, .. }
                if !has_returned =>
            {
                Action::Close(FindingState::Reverted)
            }
            _ if voters_cannot_see => Action::Hold,
            _ if is_reverted => Action::Close(FindingState::Reverted),
            _ if is_out_of_votes => Action::OutOfVotes,
            _ => Action::Vote,
        }
    }

    pub fn revote(
        &self,
        key: RevoteKey,
        located: &Located,
        state: &State,
        context: &StepContext<'_>,
    ) -> Revote {
        let mut claim = self.claim.candidate(self.anchor(located, context));
        // Without its line, a vote against it counts only if all that changed was shown, unless
        // the panel that closed it saw where the line went.
        if located.line == LineMatch::Missing {
            claim.quote_matched = matches!(self.state, FindingState::Closed { .. })
                && self.finding.location.missing_in.is_some();
        }
        let (files, code) = (self.changed_since(state, context), &context.code);
        let (mut earlier_files, mut restored) = (Vec::new(), Vec::new());
        for path in self.edited_paths(state, context) {
            match code.files_at(&Fingerprint::of(path.expose())) {
                [] => restored.push(path),
                sections => earlier_files.extend(sections.iter().filter(|it| !files.contains(it))),
            }
        }
        let reason = RevoteReason::CodeChanged {
            files,
            earlier_files,
            restored,
            is_line_missing: located.line == LineMatch::Missing,
        };
        Revote { key, profile: self.claim.profile.clone(), claim, reason }
    }

    pub fn anchor(&self, located: &Located, context: &StepContext<'_>) -> Anchor {
        match located.position {
            Some(position) => context.code.anchor(position, located.focus),
            None => Anchor::outside_diff(self.path.clone()),
        }
    }

    /// Its profile, if today's config lets the saved votes block.
    pub fn profile<'a>(&self, context: &StepContext<'a>) -> Option<&'a Profile> {
        let (settings, path) = (context.settings, self.path.expose());
        let profile = settings.profiles.iter().find(|it| it.id == self.claim.profile.expose())?;
        let blocks = self.claim.result(Anchor::outside_diff(self.path.clone()), profile).blocks()
            && profile.suppression(self.claim.category.expose(), path).is_none()
            && profile.reads_path(path)
            && !kind::is_excluded(&settings.exclude, path);
        blocks.then_some(profile)
    }

    /// Whether a panel has made it block on this very version of the change.
    pub fn has_blocked(&self, context: &StepContext<'_>) -> bool {
        self.blocked_on.contains(&self.version(context))
    }

    /// What a push has to alter for a new vote.
    pub fn version(&self, StepContext { code, .. }: &StepContext<'_>) -> Fingerprint {
        match &self.finding.location {
            location if location.is_comment => code.whole_with_text_of(&location.path),
            _ => code.whole().clone(),
        }
    }

    /// The path and the code of each changed file when this last blocked.
    fn last_blocked_files<'s>(
        &self,
        state: &'s State,
    ) -> impl Iterator<Item = (&'s Untrusted, &'s Fingerprint)> + use<'s> {
        self.blocked_on.last().and_then(|version| state.versions.get(version)).into_iter().flatten()
    }

    /// The files whose code or path is not what it was when this last blocked.
    fn changed_since(&self, state: &State, context: &StepContext<'_>) -> Vec<FileIndex> {
        let earlier: HashSet<_> = self.last_blocked_files(state).collect();
        let path = |file: FileIndex| context.code.diff.files()[file].path();
        let files = context.code.changed_files().into_iter();
        files
            .filter(|&(file, code)| !earlier.contains(&(path(file), code)))
            .map(|it| it.0)
            .collect()
    }

    /// The paths whose code has changed since this first blocked, also back to the base's.
    pub fn edited_paths(&self, state: &State, context: &StepContext<'_>) -> BTreeSet<Untrusted> {
        let code = &context.code;
        let restored = self.last_blocked_files(state).map(|(path, _)| path);
        let restored = restored.filter(|it| code.of_path(&Fingerprint::of(it.expose())).is_none());
        let changed = self.changed_since(state, context);
        let changed = changed.iter().map(|&file| code.diff.files()[file].path());
        changed.chain(restored).chain(&self.edited).cloned().collect()
    }

    pub fn is_unrelated(&self, context: &StepContext<'_>) -> bool {
        matches!(&self.state, FindingState::Open { seen } if seen.is_unchanged(&context.code))
    }
}
