//! The finder reads one part and proposes candidates. Every piece of the part ends up read or
//! failed, never neither.

use std::ops::Range;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join_all};
use rayon::prelude::*;

use super::Panel;
use super::ask::Unanswered;
use super::citation::{Dropped, Shown};
use super::listing::View;
use super::parts::{Part, Piece, pack};
use super::profile::Profile;
use super::reply::{self, Claim};
use super::request::{Answer, Block, Fence};
use crate::diff::FileIndex;
use crate::model::{Prompt, Provider, token_bound};
use crate::report::Candidate;

/// A part is halved at most this often, so one part costs at most 15 questions.
const HALVINGS: u32 = 3;
/// Enough to use several cores, and few enough that little is parsed after the room is gone.
const PARSED_AT_ONCE: usize = 16;
const OTHER_FILES_BYTES: usize = 1024;
/// Entries past this in one reply are not even placed. They count as capped.
const ENTRIES_READ: usize = 500;

/// One finder's job for one profile.
pub(super) struct Finder<'a> {
    pub panel: &'a Panel<'a>,
    pub profile: &'a Profile,
    pub provider: &'a Provider,
    /// The planted instructions, for the profile that looks for their traces.
    pub instructions: &'a str,
}

/// What came of one request.
pub(super) struct Reading {
    pub part: Part,
    pub answer: Result<Proposals, Unanswered>,
}

#[derive(Default)]
pub(super) struct Proposals {
    pub candidates: Vec<Candidate>,
    pub dropped: Vec<Dropped>,
    pub unreadable: usize,
    pub unplaced: usize,
}

pub(super) fn system(fence: &Fence, profile: &Profile) -> String {
    let planted = profile.reads_discussion().then_some(Block::Instructions);
    let guidelines = (!profile.guidelines.is_empty()).then_some(Block::Guidelines);
    let blocks = guidelines.into_iter().chain(planted).chain([
        Block::Diff,
        Block::RelatedCode,
        Block::OtherFiles,
    ]);
    fence.system(&profile.research_prompt, Answer::Findings, &blocks.collect::<Vec<_>>())
}

impl<'a> Finder<'a> {
    /// The parts as written, then those that are read again without comments.
    pub fn parts(&self, files: &[FileIndex]) -> Vec<Part> {
        let listings = &self.panel.listings;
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
    pub async fn read(&self, part: Part, has_others: bool) -> Vec<Reading> {
        self.read_or_halve(part, 0, has_others).await
    }

    fn read_or_halve(
        &self,
        part: Part,
        halvings: u32,
        reused: bool,
    ) -> BoxFuture<'_, Vec<Reading>> {
        async move {
            let (prompt, shown) = self.request(&part, halvings == 0);
            let prompt = prompt.reused(reused);
            let answer =
                self.panel.ask(self.profile, self.provider, &prompt, reply::findings).await;
            drop(prompt);
            let smaller_may_work =
                answer.as_ref().is_err_and(Unanswered::is_about_size) && halvings < HALVINGS;
            if let Some(halves) =
                smaller_may_work.then(|| part.halves(&self.panel.listings)).flatten()
            {
                let readings =
                    join_all(halves.map(|half| self.read_or_halve(half, halvings + 1, true))).await;
                return readings.into_iter().flatten().collect();
            }
            let answer = answer.map(|claims| self.place(claims, &shown, part.view));
            vec![Reading { part, answer }]
        }
        .boxed()
    }

    pub fn request(&self, part: &Part, with_related_code: bool) -> (Prompt, Shown) {
        let Panel { finder_fence: fence, listings, .. } = self.panel;
        let mut shown = Shown::default();
        let mut diff = String::new();
        for Piece { file, rows } in &part.pieces {
            let listing = listings.get(*file, part.view);
            listing.show(rows.clone(), &mut diff);
            shown.files.push(*file);
            let end = (rows.end + 1).min(listing.len());
            shown.positions.push((*file, listing.positions(rows.start..end)));
            if listing.whole {
                shown.supplied.push((*file, 1..u32::MAX));
            }
        }
        let system = system(fence, self.profile);
        let shared = self.preamble(&shown.files);
        let mut tail = fence.block(Block::Diff, &diff);
        // Names and nearby code can carry the very text that the second reading is to be free of.
        if part.view == View::AsWritten {
            let used = token_bound(&system) + token_bound(&shared) + token_bound(&tail);
            let left = self.provider.room().saturating_sub(used);
            let others = fence.block(Block::OtherFiles, &self.other_files(&shown.files, left));
            if with_related_code {
                let left = left.saturating_sub(token_bound(&others));
                tail +=
                    &fence.block(Block::RelatedCode, &self.related_code(part, left, &mut shown));
            }
            tail += &others;
        }
        (Prompt::new(system, shared, tail, Answer::Findings.schema()), shown)
    }

    fn preamble(&self, files: &[FileIndex]) -> String {
        let fence = &self.panel.finder_fence;
        fence.block(Block::Guidelines, &self.panel.guidelines(self.profile, files))
            + &fence.block(Block::Instructions, self.instructions)
    }

    fn capacity(&self, files: &[FileIndex]) -> usize {
        let fence = &self.panel.finder_fence;
        let fixed = token_bound(&system(fence, self.profile)) + token_bound(&self.preamble(files));
        let left = self.provider.room().saturating_sub(fixed + fence.cost(Block::Diff));
        (left - OTHER_FILES_BYTES.min(left / 8)).min(self.panel.limits.part_bytes)
    }

    fn reads_again(&self, part: &Part) -> bool {
        let listings = &self.panel.listings;
        let flagged = |piece: &Piece| self.panel.is_flagged(piece.file, self.touched(piece));
        let has_comments = |piece: &Piece| listings.has_comments(piece.file);
        (self.profile.without_comments || part.pieces.iter().any(flagged))
            && part.pieces.iter().any(has_comments)
    }

    /// The positions of the lines that a piece shows, wholly or in part.
    fn touched(&self, piece: &Piece) -> Range<usize> {
        let listing = self.panel.listings.get(piece.file, View::AsWritten);
        let positions = listing.positions(piece.rows.clone());
        positions.start..positions.end + usize::from(!listing.starts_line(piece.rows.end))
    }

    fn other_files(&self, shown: &[FileIndex], room: usize) -> String {
        const MORE_BYTES: usize = 24;
        let tags = self.panel.finder_fence.cost(Block::OtherFiles);
        let mut left = room.min(OTHER_FILES_BYTES).saturating_sub(tags + MORE_BYTES);
        let files = self.panel.diff.files();
        let mut names = String::new();
        let mut unnamed = files.len().saturating_sub(shown.len());
        for (_, file) in
            files.iter().enumerate().filter(|(index, _)| shown.binary_search(index).is_err())
        {
            let name = self.panel.listings.shown_path(file.path()) + "\n";
            let Some(rest) = left.checked_sub(token_bound(&name)) else { break };
            (left, unnamed) = (rest, unnamed.saturating_sub(1));
            names += &name;
        }
        if unnamed > 0 && !names.is_empty() {
            names += &format!("and {unnamed} more\n");
        }
        names
    }

    fn related_code(&self, part: &Part, room: usize, shown: &mut Shown) -> String {
        let mut related = self.panel.related_block(&self.panel.finder_fence, room);
        let (code, blanked) = (&self.panel.related, part.view == View::WithoutComments);
        let in_part = |piece: &&Piece| !self.panel.listings.get(piece.file, part.view).whole;
        let pieces: Vec<_> = part.pieces.iter().filter(in_part).collect();
        for pieces in pieces.chunks(PARSED_AT_ONCE) {
            let left = related.left();
            if left == 0 {
                break;
            }
            pieces.par_iter().for_each(|piece| {
                code.prepare_for_finder(piece.file, self.touched(piece), left);
            });
            for piece in pieces {
                let lines = self.touched(piece);
                for snippet in code.for_finder(piece.file, lines, related.left(), blanked) {
                    shown.supplied.extend(related.add(&snippet).map(|lines| (piece.file, lines)));
                }
            }
        }
        related.finish()
    }

    fn place(&self, claims: Vec<Option<Claim>>, shown: &Shown, view: View) -> Proposals {
        let most = ENTRIES_READ.max(self.panel.limits.max_findings);
        let mut proposals =
            Proposals { unplaced: claims.len().saturating_sub(most), ..Proposals::default() };
        for claim in claims.into_iter().take(most) {
            match claim
                .map(|claim| self.panel.names().candidate(&claim, shown, &self.panel.listings))
            {
                None => proposals.unreadable += 1,
                Some(Err(dropped)) => proposals.dropped.push(dropped),
                Some(Ok(candidate)) => {
                    let without_comments = view == View::WithoutComments;
                    proposals.candidates.push(Candidate { without_comments, ..candidate });
                }
            }
        }
        proposals
    }
}
