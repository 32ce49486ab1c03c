//! The finder reads one part and proposes candidates. Every piece of the part ends up read or
//! failed, never neither.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use rayon::prelude::*;

use super::Panel;
use super::ask::{Unanswered, ask};
use super::citation::{Dropped, Shown};
use super::listing::View;
use super::parts::{Part, Piece, pack};
use super::profile::Profile;
use super::reply::{self, FinderEntry};
use super::request::{Block, Fence, ReplyForm};
use super::snippets::RelatedBlock;
use crate::context::DiffExcerpt;
use crate::diff::{Body, FileIndex};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::{Candidate, Severity};
use crate::text::Untrusted;

/// A part is halved at most this often, so one part costs at most 15 questions.
const HALVINGS: u32 = 3;
const OTHER_FILES_BYTES: usize = 1024;
/// The most entries of one reply that are placed in the diff. The least severe are only counted.
const MAX_ENTRIES: usize = 500;

/// One finder's job for one profile.
pub(super) struct Finder<'a> {
    pub panel: &'a Panel<'a>,
    pub profile: &'a Profile,
    pub provider: &'a Provider,
    /// The planted instructions, for the profile that looks for their traces.
    pub instructions: &'a str,
}

/// What came of one request.
pub(super) struct PartResult {
    pub part: Part,
    pub answer: Result<Proposals, Unanswered>,
    /// For a file of the part, another file from which related code was shown.
    pub shown: Vec<(FileIndex, Untrusted)>,
    /// It is a half of a part that failed, and so came without related code.
    pub is_half: bool,
}

#[derive(Default)]
pub(super) struct Proposals {
    pub candidates: Vec<Candidate>,
    pub dropped: Vec<Dropped>,
    /// Its finder did not call one of those `low`.
    pub has_serious_dropped: bool,
    pub unreadable: usize,
    /// The severity of each entry past the most that are placed.
    pub unplaced: Vec<Option<Severity>>,
}

/// A request before its related code is chosen.
struct FinderDraft {
    system: String,
    shared: String,
    diff: String,
    others: String,
    /// What is left for related code.
    room: usize,
    shown: Shown,
}

impl FinderDraft {
    fn finish(self, related: &str) -> (Prompt, Shown) {
        let tail = self.diff + related + &self.others;
        (Prompt::new(self.system, self.shared, tail, ReplyForm::Findings.schema()), self.shown)
    }
}

pub(super) fn system(fence: &Fence, profile: &Profile, guidelines: &str) -> String {
    let planted = profile.reads_discussion().then_some(Block::Instructions);
    let blocks: Vec<_> =
        planted.into_iter().chain([Block::Diff, Block::RelatedCode, Block::OtherFiles]).collect();
    fence.system(&profile.research_prompt, ReplyForm::Findings, &blocks, guidelines)
}

impl<'a> Finder<'a> {
    /// One for each provider that finds.
    pub fn all(panel: &'a Panel<'a>, profile: &'a Profile, instructions: &'a str) -> Vec<Self> {
        let providers = panel.config.roles.research.iter();
        providers.map(|provider| Self { panel, profile, provider, instructions }).collect()
    }

    /// The parts as written, then those that are read again without comments.
    pub fn parts(&self, files: &[FileIndex]) -> Vec<Part> {
        let listings = &self.panel.change.listings;
        let capacity = self.capacity(files);
        let whole = |&file| Piece { file, rows: 0..listings.get(file, View::AsWritten).len() };
        let mut parts =
            pack(listings, View::AsWritten, files.par_iter().map(whole).collect(), capacity);
        let mut again: Vec<Piece> = Vec::new();
        for piece in
            parts.iter().filter(|part| self.reads_again(part)).flat_map(|part| &part.pieces)
        {
            let rows = listings.get(piece.file, View::WithoutComments).rows_at(self.touched(piece));
            match again
                .last_mut()
                .filter(|last| last.file == piece.file && last.rows.end >= rows.start)
            {
                Some(last) => last.rows.end = last.rows.end.max(rows.end),
                None => again.push(Piece { file: piece.file, rows }),
            }
        }
        parts.extend(pack(listings, View::WithoutComments, again, capacity));
        parts
    }

    /// With other parts to read, the instructions and guidelines are worth caching.
    pub async fn read(&self, part: Part, has_others: bool) -> Vec<PartResult> {
        self.read_or_halve(part, 0, has_others).await
    }

    fn read_or_halve(
        &self,
        part: Part,
        halvings: u32,
        reused: bool,
    ) -> BoxFuture<'_, Vec<PartResult>> {
        async move {
            let (prompt, shown) = self.request(&part, halvings == 0).await;
            let prompt = prompt.reused(reused);
            let answer = ask(
                self.panel.config.caller,
                self.profile,
                self.provider,
                &prompt,
                reply::findings,
            )
            .await;
            drop(prompt);
            let rows = part.pieces.iter().map(|piece| piece.rows.len()).sum();
            let smaller_may_work =
                answer.as_ref().is_err_and(|failed| failed.may_work_halved(rows))
                    && halvings < HALVINGS;
            if let Some(halves) =
                smaller_may_work.then(|| part.halves(&self.panel.change.listings)).flatten()
            {
                let results =
                    join_all(halves.map(|half| self.read_or_halve(half, halvings + 1, true))).await;
                return results.into_iter().flatten().collect();
            }
            let answer = answer.map(|claims| self.place(claims, &shown, part.view));
            vec![PartResult { part, answer, shown: shown.related_files, is_half: halvings > 0 }]
        }
        .boxed()
    }

    /// The request with no related code, and the most that related code can add to it.
    pub fn least_request(&self, part: &Part) -> (Prompt, usize) {
        let draft = self.draft(part);
        let has_code = self.panel.change.context.has_code_for(draft.shown.files.iter().copied());
        let room = if has_code { draft.room } else { 0 };
        let fence = &self.panel.finder_fence;
        let related = match RelatedBlock::capacity(self.panel, fence, room) {
            0 => 0,
            bytes => bytes + fence.cost(Block::RelatedCode),
        };
        (draft.finish("").0, related)
    }

    async fn request(&self, part: &Part, with_related_code: bool) -> (Prompt, Shown) {
        let mut draft = self.draft(part);
        if !with_related_code || draft.room == 0 {
            return draft.finish("");
        }
        let excerpts: Vec<_> = part.pieces.iter().map(|piece| self.excerpt(piece)).collect();
        let related = RelatedBlock::for_finder(self.panel, &excerpts, draft.room).await;
        draft.shown.code += &related.text;
        draft.shown.snippets = related.snippets;
        draft.shown.related_files.extend(related.sources);
        draft.finish(&self.panel.finder_fence.block(Block::RelatedCode, &related.text))
    }

    fn draft(&self, part: &Part) -> FinderDraft {
        let (fence, listings) = (&self.panel.finder_fence, &self.panel.change.listings);
        let mut shown = Shown::default();
        for Piece { file, rows } in &part.pieces {
            let listing = listings.get(*file, part.view);
            listing.show(rows.clone(), &mut shown.code);
            shown.files.push(*file);
            let end = (rows.end + 1).min(listing.len());
            shown.positions.push((*file, listing.positions(rows.start..end)));
            shown.with_unchanged.extend(listing.has_unchanged.then_some(*file));
        }
        let (system, shared) = self.preamble(&shown.files);
        let diff = fence.block(Block::Diff, &shown.code);
        let (mut others, mut room) = (String::new(), 0);
        // Names and nearby code can carry the very text that the second reading is to be free of.
        if part.view == View::AsWritten {
            let used = token_bound(&system) + token_bound(&shared) + token_bound(&diff);
            let left = self.provider.room().saturating_sub(used);
            others = fence.block(Block::OtherFiles, &self.other_files(&shown.files, left));
            room = left.saturating_sub(token_bound(&others));
        }
        FinderDraft { system, shared, diff, others, room, shown }
    }

    /// The system message for these files, and the start of the user message.
    fn preamble(&self, files: &[FileIndex]) -> (String, String) {
        let fence = &self.panel.finder_fence;
        let guidelines = self.panel.change.listings.guidelines(self.profile, files);
        (
            system(fence, self.profile, &guidelines),
            fence.block(Block::Instructions, self.instructions),
        )
    }

    fn capacity(&self, files: &[FileIndex]) -> usize {
        let fence = &self.panel.finder_fence;
        let (system, shared) = self.preamble(files);
        let fixed = token_bound(&system) + token_bound(&shared);
        let left = self.provider.room().saturating_sub(fixed + fence.cost(Block::Diff));
        (left - OTHER_FILES_BYTES.min(left / 8)).min(self.panel.config.limits.part_bytes)
    }

    fn reads_again(&self, part: &Part) -> bool {
        let listings = &self.panel.change.listings;
        let flagged =
            |piece: &Piece| self.panel.change.has_flag_at(piece.file, self.touched(piece));
        let has_comments = |piece: &Piece| listings.has_comments(piece.file);
        (self.profile.without_comments || part.pieces.iter().any(flagged))
            && part.pieces.iter().any(has_comments)
    }

    /// The positions of the lines that a piece shows, wholly or in part.
    fn touched(&self, piece: &Piece) -> Range<usize> {
        let listing = self.panel.change.listings.get(piece.file, View::AsWritten);
        let positions = listing.positions(piece.rows.clone());
        positions.start..positions.end + usize::from(!listing.starts_line(piece.rows.end))
    }

    fn other_files(&self, shown: &[FileIndex], room: usize) -> String {
        const MORE_BYTES: usize = 24;
        let tags = self.panel.finder_fence.cost(Block::OtherFiles);
        let mut left = room.min(OTHER_FILES_BYTES).saturating_sub(tags + MORE_BYTES);
        let files = self.panel.change.diff.files();
        let mut names = String::new();
        let mut unnamed = files.len().saturating_sub(shown.len());
        let others =
            files.iter().enumerate().filter(|(index, _)| shown.binary_search(index).is_err());
        // No part shows a binary file, so those are named first.
        let (binary, text): (Vec<_>, Vec<_>) =
            others.partition(|(_, file)| *file.body() == Body::Binary);
        for (_, file) in binary.into_iter().chain(text) {
            let note = if *file.body() == Body::Binary { " (binary, not shown)\n" } else { "\n" };
            let name = self.panel.change.listings.shown_path(file.path()) + note;
            let Some(rest) = left.checked_sub(token_bound(&name)) else { break };
            (left, unnamed) = (rest, unnamed.saturating_sub(1));
            names += &name;
        }
        if unnamed > 0 && !names.is_empty() {
            names += &format!("and {unnamed} more\n");
        }
        names
    }

    fn excerpt(&self, piece: &Piece) -> DiffExcerpt {
        let listing = self.panel.change.listings.get(piece.file, View::AsWritten);
        let positions = if listing.named_only { 0..0 } else { self.touched(piece) };
        DiffExcerpt { file: piece.file, positions, has_unchanged: listing.has_unchanged }
    }

    fn place(&self, entries: Vec<Option<FinderEntry>>, shown: &Shown, view: View) -> Proposals {
        let change = &self.panel.change;
        let all = entries.len();
        let mut entries: Vec<_> = entries.into_iter().flatten().collect();
        let mut proposals = Proposals { unreadable: all - entries.len(), ..Proposals::default() };
        entries.sort_by_key(|entry| Reverse(entry.severity.unwrap_or(Severity::Critical)));
        let most = MAX_ENTRIES.max(self.panel.config.limits.max_findings).min(entries.len());
        proposals.unplaced = entries.drain(most..).map(|entry| entry.severity).collect();
        let has_names = entries.iter().any(|entry| !entry.look_up.is_empty());
        let identifiers = if has_names { shown.identifiers() } else { HashSet::new() };
        for entry in entries {
            match change.names().candidate(&entry, shown, &identifiers, &change.listings) {
                Err(dropped) => {
                    proposals.has_serious_dropped |= entry.severity != Some(Severity::Low);
                    proposals.dropped.push(dropped);
                }
                Ok(candidate) => {
                    let without_comments = view == View::WithoutComments;
                    proposals.candidates.push(Candidate { without_comments, ..candidate });
                }
            }
        }
        proposals
    }
}
