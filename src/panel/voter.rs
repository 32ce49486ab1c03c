//! Each voter judges one claim through one lens. A request is built from the claim and the change
//! alone, so it cannot hold another vote.

use std::collections::BTreeSet;
use std::ops::Range;

use futures_util::future::join_all;

use super::ask::{Unanswered, ask};
use super::listing::View;
use super::parts::around;
use super::profile::{Lens, Profile};
use super::reply::{self, VoteReply};
use super::request::{Block, Fence, ReplyForm};
use super::snippets::{RelatedBlock, other_bytes};
use super::{Panel, moved};
use crate::context::DiffExcerpt;
use crate::diff::{FileDiff, Side, kind};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::{Candidate, DismissedClaim, GapReason, RevoteReason, Vote};
use crate::syntax::blank_comments;
use crate::text::{Untrusted, cut};

const REASONING_CHARS: usize = 1000;
/// Of a file too large to show. Rows far from the claim cost tokens and distract.
const NEAREST_BYTES: usize = 6000;
/// A vote that cannot block gets this much of the diff, and as much of other files, beside the
/// whole definition around its line. Such votes are most of a review's calls.
const BRIEF_BYTES: usize = 2000;
const MAX_MOVED_BYTES: usize = 3000;
/// A line of up to this length stands whole in the evidence.
const SHORT_LINE_BYTES: usize = 390;
const UNSEEN: &str = "the code that the claim may be about is too long to show whole, and nothing says \
    where in it to look, so a vote against it does not count";

/// The voters of one profile.
#[derive(Clone, Copy)]
pub(super) struct Voters<'a> {
    pub panel: &'a Panel<'a>,
    pub profile: &'a Profile,
    /// The planted instructions, for the profile that looks for their traces.
    pub instructions: &'a str,
    pub dismissed: &'a [DismissedClaim],
}

/// What every voter on one claim is sent, before its own question.
pub(super) struct VoteRequest {
    pub system: String,
    /// What the claims in one file share.
    pub shared: String,
    pub about_claim: String,
    /// Otherwise a vote against a claim that is not placed exactly does not count.
    pub shows_whole_line: bool,
    pub shown: BTreeSet<Untrusted>,
}

/// The votes on one candidate.
pub(super) struct VoteResults {
    pub votes: Vec<Vote>,
    /// The limit that a failed vote ran into, if any did.
    pub limit: Option<(GapReason, Untrusted)>,
    /// The other files from which the voters were shown code.
    pub shown: BTreeSet<Untrusted>,
}

pub(super) fn system(fence: &Fence, profile: &Profile, guidelines: &str) -> String {
    let planted = profile.reads_discussion().then_some(Block::Instructions);
    let rest = [Block::Diff, Block::RelatedCode, Block::MovedFrom, Block::Evidence, Block::Claim];
    let blocks: Vec<_> = planted.into_iter().chain(rest).collect();
    fence.system(&profile.vote_prompt, ReplyForm::Vote(profile.scale), &blocks, guidelines)
}

pub(super) fn question(lens: &Lens) -> String {
    format!("\nLens {}: {}", lens.id, lens.question.trim())
}

impl Voters<'_> {
    /// Asks the profile's first `voters` lenses.
    pub async fn vote(
        &self,
        candidate: &Candidate,
        voters: usize,
        reason: Option<&RevoteReason>,
    ) -> VoteResults {
        let Self { panel, profile, .. } = *self;
        let lenses = &profile.lenses[..voters];
        let voters: Vec<_> =
            lenses.iter().map(|lens| (lens, panel.config.roles.voter_for(lens))).collect();
        // All lenses read the same text, so that they share a prefix and judge the same thing.
        let room = |&(lens, provider): &(&Lens, &Provider)| {
            provider.room().saturating_sub(token_bound(&question(lens)))
        };
        let room = voters.iter().map(room).min().unwrap_or(0);
        let VoteRequest { system, shared, about_claim, shows_whole_line, shown } =
            self.request_with_history(candidate, reason, room).await;
        let asked = voters.iter().map(|&(lens, provider)| {
            let (tail, schema) =
                (about_claim.clone() + &question(lens), ReplyForm::Vote(profile.scale).schema());
            let prompt = Prompt::new(system.clone(), shared.clone(), tail, schema);
            let reused =
                voters.iter().filter(|(_, other)| other.name() == provider.name()).count() > 1;
            self.cast(provider, prompt.reused(reused))
        });
        let mut answers = join_all(asked.collect::<Vec<_>>()).await;
        for answer in answers.iter_mut().filter(|_| !candidate.quote_matched && !shows_whole_line) {
            if matches!(answer, Ok(VoteReply { keep: false, .. })) {
                *answer = Err(Unanswered::too_large(UNSEEN));
            }
        }
        let limit = answers
            .iter()
            .filter_map(|answer| answer.as_ref().err())
            .find_map(|failed| Some((failed.limit()?, failed.detail.clone())));
        let votes = lenses.iter().zip(answers).map(|(lens, answer)| {
            let lens = lens.id.as_str().into();
            match answer {
                Ok(VoteReply { keep, explanation, grade }) => {
                    let masked = panel.change.listings.redactor.mask(&explanation);
                    let reasoning = cut(&masked, REASONING_CHARS).as_ref().into();
                    Vote {
                        lens,
                        keep: Some(keep),
                        reasoning,
                        error: None,
                        grade: keep.then_some(grade),
                    }
                }
                Err(failed) => Vote {
                    lens,
                    keep: None,
                    reasoning: Untrusted::default(),
                    error: Some(failed.detail),
                    grade: None,
                },
            }
        });
        VoteResults { votes: votes.collect(), limit, shown }
    }

    async fn cast(&self, provider: &Provider, prompt: Prompt) -> Result<VoteReply, Unanswered> {
        let answer =
            ask(self.panel.config.caller, self.profile, provider, &prompt, reply::vote).await;
        self.panel.progress.update(|progress| progress.votes_done += 1);
        answer
    }

    pub async fn request(&self, candidate: &Candidate, room: usize) -> VoteRequest {
        let Panel { change, config, voter_fence: fence, .. } = self.panel;
        let anchor = &candidate.anchor;
        let guidelines = change.listings.guidelines(self.profile, &[anchor.file()]);
        let system = system(fence, self.profile, &guidelines);
        let mut shared = fence.block(Block::Instructions, &self.planted(candidate));
        let claim = fence.block(Block::Evidence, &self.evidence(candidate))
            + &fence.block(Block::Claim, &self.claim(candidate));
        let fixed = token_bound(&system) + token_bound(&claim);
        let left = |taken: &str| room.saturating_sub(fixed + token_bound(taken));

        let listing = change.listings.get(anchor.file(), View::of(candidate.without_comments));
        let mut capacity =
            left(&shared).saturating_sub(fence.cost(Block::Diff)).min(config.limits.part_bytes);
        let is_brief = !self.profile.gating
            && change.diff.files().get(anchor.file()).is_some_and(|file| file.new_text().is_some());
        if is_brief {
            capacity = capacity.min(BRIEF_BYTES);
        }
        let mut rows = 0..listing.len();
        if listing.cost(rows.clone()) > capacity {
            let cited = listing.row_of(anchor.position().unwrap_or(0));
            rows = around(listing, cited, capacity.min(NEAREST_BYTES));
        }
        if !rows.is_empty() {
            let mut section = String::new();
            listing.show(rows.clone(), &mut section);
            shared += &fence.block(Block::Diff, &section);
        }
        let shows_whole_line = anchor.position().is_none_or(|at| {
            let first = listing.row_of(at);
            let end = (first + 1..listing.len()).find(|&row| listing.starts_line(row));
            let is_short =
                change.diff.files()[anchor.file()].line(at).text.len() <= SHORT_LINE_BYTES;
            is_short || (rows.start <= first && end.unwrap_or(listing.len()) <= rows.end)
        });

        let (positions, mut shown) = (listing.positions(rows), BTreeSet::new());
        let moved = self.moved_from(candidate, positions.clone(), left(&shared), &mut shown);
        let has_unchanged = listing.has_unchanged;
        let excerpt = DiffExcerpt { file: anchor.file(), positions, has_unchanged };
        let room = left(&shared).saturating_sub(token_bound(&moved));
        let other_bytes = if is_brief { BRIEF_BYTES } else { other_bytes(self.panel) };
        let related =
            RelatedBlock::for_voter(self.panel, candidate, excerpt, room, other_bytes).await;
        shown.extend(related.sources.into_iter().map(|(_, path)| path));
        let about_claim = fence.block(Block::RelatedCode, &related.text) + &moved + &claim;
        VoteRequest { system, shared, about_claim, shows_whole_line, shown }
    }

    /// The block of removed lines that the cited line seems to come from, unless the positions
    /// `in_diff` of its own file hold them already.
    fn moved_from(
        &self,
        candidate: &Candidate,
        in_diff: Range<usize>,
        room: usize,
        shown: &mut BTreeSet<Untrusted>,
    ) -> String {
        let Panel { change, voter_fence: fence, .. } = self.panel;
        let may_show = |file: &FileDiff| !kind::is_excluded(change.exclude, file.path().expose());
        let Some((file, positions)) = moved::origin(change.diff, &candidate.anchor, may_show)
        else {
            return String::new();
        };
        let middle = positions.start.midpoint(positions.end);
        let is_home = file == candidate.anchor.file();
        let listing = change
            .listings
            .get(file, View::of(candidate.without_comments || change.has_flag(file)));
        let capacity = room.saturating_sub(fence.cost(Block::MovedFrom)).min(MAX_MOVED_BYTES);
        let (wanted, fitting) =
            (listing.rows_at(positions), around(listing, listing.row_of(middle), capacity));
        let rows = wanted.start.max(fitting.start)..wanted.end.min(fitting.end);
        if rows.is_empty() || is_home && in_diff.contains(&middle) {
            return String::new();
        }
        shown.extend((!is_home).then(|| change.diff.files()[file].path().clone()));
        let mut section = String::new();
        listing.show(rows, &mut section);
        fence.block(Block::MovedFrom, &section)
    }

    /// A claim from an earlier review brings its instruction along, which may be gone by now.
    pub fn planted(&self, candidate: &Candidate) -> String {
        let listings = &self.panel.change.listings;
        let own =
            candidate.instruction.as_ref().map(|said| listings.shown_lines(said.quote.expose()));
        own.filter(|own| !self.instructions.contains(own.trim_end())).unwrap_or_default()
            + self.instructions
    }

    fn evidence(&self, candidate: &Candidate) -> String {
        let listings = &self.panel.change.listings;
        let mut anchor = candidate.anchor.clone();
        let file = &listings.diff.files()[anchor.file()];
        if candidate.without_comments {
            anchor = anchor.with_texts(&blank_comments(listings.parsed, file));
        }
        let place = match (anchor.line(), anchor.side()) {
            (None, _) => "the whole file".into(),
            (Some(line), Side::New) => format!("line {line}"),
            (Some(line), Side::Old) => format!("removed line {line}"),
        };
        let lines = anchor.evidence(listings.redactor, super::listing::audience(file));
        format!("{}, {place}\n{}", listings.shown_path(file.path()), listings.shown_lines(&lines))
    }

    /// The only words of the finder that a voter sees.
    pub fn claim(&self, candidate: &Candidate) -> String {
        let listings = &self.panel.change.listings;
        let shown = |text: &Untrusted| listings.shown(text.expose()).into_owned();
        let (category, summary) = (&candidate.description.category, &candidate.description.summary);
        let mut claim = format!("category: {}\nsummary: {}\n", shown(category), shown(summary));
        let file = listings.diff.files().get(candidate.anchor.file());
        if file.is_some_and(|file| file.path().is_empty()) {
            claim += &format!("name of the file: {}\n", shown(candidate.anchor.path()));
        }
        claim
    }
}
