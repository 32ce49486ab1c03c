//! Each voter judges one claim through one lens. A request is built from the claim and the diff
//! alone, so it cannot hold another vote.

use futures_util::future::join_all;

use super::Panel;
use super::ask::Unanswered;
use super::listing::View;
use super::parts::around;
use super::profile::{Lens, Profile};
use super::reply;
use super::request::{Answer, Block, Fence};
use crate::model::{Prompt, Provider, token_bound};
use crate::report::{Candidate, GapReason, Vote};
use crate::syntax::blank_comments;
use crate::text::{Untrusted, cut};

const REASONING_CHARS: usize = 1000;
/// Of a file too large to show. Rows far from the claim cost tokens and distract.
const NEAREST_BYTES: usize = 6000;
const EVIDENCE_LINE_CHARS: usize = 390;
const UNSEEN: &str = "the cited line is too long to show whole, and the claim does not say where in \
    it to look, so a vote against it does not count";

struct CaseFile {
    system: String,
    /// What the claims in one file share.
    shared: String,
    case: String,
    shows_the_line: bool,
}

/// The votes on one claim.
pub(super) struct Ballots {
    pub votes: Vec<Vote>,
    /// The limit that a failed vote ran into, if any did.
    pub limit: Option<(GapReason, Untrusted)>,
}

pub(super) fn system(fence: &Fence, profile: &Profile) -> String {
    let guidelines = (!profile.guidelines.is_empty()).then_some(Block::Guidelines);
    let planted = profile.reads_discussion().then_some(Block::Instructions);
    let blocks = guidelines.into_iter().chain(planted).chain([
        Block::Diff,
        Block::RelatedCode,
        Block::Evidence,
        Block::Claim,
    ]);
    fence.system(&profile.vote_prompt, Answer::Vote, &blocks.collect::<Vec<_>>())
}

pub(super) fn question(lens: &Lens) -> String {
    format!("\nLens {}: {}", lens.id, lens.question.trim())
}

impl Panel<'_> {
    /// `aimed` says that the evidence is cut from where the claim points within its line.
    pub(super) async fn vote(
        &self,
        profile: &Profile,
        candidate: &Candidate,
        instructions: &str,
        aimed: bool,
    ) -> Ballots {
        let voters: Vec<_> =
            profile.lenses.iter().map(|lens| (lens, self.roles.voter_for(lens))).collect();
        // All lenses read the same text, so that they share a prefix and judge the same thing.
        let room = |&(lens, provider): &(&Lens, &Provider)| {
            provider.room().saturating_sub(token_bound(&question(lens)))
        };
        let room = voters.iter().map(room).min().unwrap_or(0);
        let CaseFile { system, shared, case, shows_the_line } =
            self.case_file(profile, candidate, instructions, room).await;
        let asked = voters.iter().map(|&(lens, provider)| {
            let prompt = Prompt::new(
                system.clone(),
                shared.clone(),
                case.clone() + &question(lens),
                Answer::Vote.schema(),
            );
            let reused =
                voters.iter().filter(|(_, other)| other.name() == provider.name()).count() > 1;
            self.cast(profile, provider, prompt.reused(reused))
        });
        let mut answers = join_all(asked.collect::<Vec<_>>()).await;
        for answer in answers.iter_mut().filter(|_| !aimed && !shows_the_line) {
            if matches!(answer, Ok((false, _))) {
                *answer = Err(Unanswered::too_large(UNSEEN));
            }
        }
        let limit = answers
            .iter()
            .filter_map(|answer| answer.as_ref().err())
            .find_map(|failed| Some((failed.limit()?, failed.detail.clone())));
        let votes = profile.lenses.iter().zip(answers).map(|(lens, answer)| {
            let lens = lens.id.as_str().into();
            match answer {
                Ok((keep, grounds)) => {
                    let reasoning =
                        cut(&self.redactor.mask(&grounds), REASONING_CHARS).as_ref().into();
                    Vote { lens, keep: Some(keep), reasoning, error: None }
                }
                Err(failed) => Vote {
                    lens,
                    keep: None,
                    reasoning: Untrusted::default(),
                    error: Some(failed.detail),
                },
            }
        });
        Ballots { votes: votes.collect(), limit }
    }

    async fn cast(
        &self,
        profile: &Profile,
        provider: &Provider,
        prompt: Prompt,
    ) -> Result<(bool, String), Unanswered> {
        let answer = self.ask(profile, provider, &prompt, reply::vote).await;
        self.meter.update(|progress| progress.votes_done += 1);
        answer
    }

    async fn case_file(
        &self,
        profile: &Profile,
        candidate: &Candidate,
        instructions: &str,
        room: usize,
    ) -> CaseFile {
        let (fence, anchor) = (&self.voter_fence, &candidate.anchor);
        let system = system(fence, profile);
        let mut shared =
            fence.block(Block::Guidelines, &self.guidelines(profile, &[anchor.file()]));
        shared += &fence.block(Block::Instructions, &self.planted(candidate, instructions));
        let case = fence.block(Block::Evidence, &self.evidence(candidate))
            + &fence.block(Block::Claim, &self.claim(candidate));
        let fixed = token_bound(&system) + token_bound(&case);
        let left = |shared: &str| room.saturating_sub(fixed + token_bound(shared));

        let view = if candidate.without_comments { View::WithoutComments } else { View::AsWritten };
        let listing = self.listings.get(anchor.file(), view);
        let capacity =
            left(&shared).saturating_sub(fence.cost(Block::Diff)).min(self.limits.part_bytes);
        let mut rows = 0..listing.len();
        if listing.cost(rows.clone()) > capacity {
            rows = around(
                listing,
                listing.row_of(anchor.position().unwrap_or(0)),
                capacity.min(NEAREST_BYTES),
            );
        }
        if !rows.is_empty() {
            let mut section = String::new();
            listing.show(rows.clone(), &mut section);
            shared += &fence.block(Block::Diff, &section);
        }

        let shows_the_line = anchor.position().is_none_or(|at| {
            let first = listing.row_of(at);
            let end = (first + 1..listing.len()).find(|&row| listing.starts_line(row));
            let is_short =
                self.diff.files()[anchor.file()].line(at).text.len() <= EVIDENCE_LINE_CHARS;
            is_short || (rows.start <= first && end.unwrap_or(listing.len()) <= rows.end)
        });

        let mut related = self.related_block(fence, left(&shared));
        if related.left() > 0 && !listing.whole {
            let wanted = self.related.for_voter(
                anchor,
                listing.positions(rows),
                related.left(),
                candidate.without_comments,
            );
            for snippet in tokio::time::timeout_at(self.deadline, wanted).await.unwrap_or_default()
            {
                related.add(&snippet);
            }
        }
        let case = fence.block(Block::RelatedCode, &related.finish()) + &case;
        CaseFile { system, shared, case, shows_the_line }
    }

    /// A claim from an earlier review brings its instruction along, which may be gone by now.
    fn planted(&self, candidate: &Candidate, instructions: &str) -> String {
        let own = candidate
            .instruction
            .as_ref()
            .map(|said| self.listings.shown_lines(said.quote.expose()));
        own.filter(|own| !instructions.contains(own.trim_end())).unwrap_or_default() + instructions
    }

    fn evidence(&self, candidate: &Candidate) -> String {
        let anchor = &candidate.anchor;
        let file = &self.diff.files()[anchor.file()];
        let mut lines: Vec<String> =
            anchor.evidence().expose().split('\n').map(String::from).collect();
        if let Some(at) = anchor.position().filter(|_| candidate.without_comments) {
            let blanked = blank_comments(self.parsed, file);
            for (line, at) in lines.iter_mut().zip(at - anchor.evidence_line()..) {
                if blanked[at] != file.line(at).text {
                    let text = self.redactor.mask(&blanked[at]);
                    *line =
                        format!("{}{}", file.line(at).kind.sign(), cut(&text, EVIDENCE_LINE_CHARS));
                }
            }
        }
        let place = match (anchor.line(), anchor.side()) {
            (None, _) => "the whole file".into(),
            (Some(line), crate::diff::Side::New) => format!("line {line}"),
            (Some(line), crate::diff::Side::Old) => format!("removed line {line}"),
        };
        let path = self.listings.shown_path(file.path());
        format!("{path}, {place}\n{}", self.listings.shown_lines(&lines.join("\n")))
    }

    fn claim(&self, candidate: &Candidate) -> String {
        let shown = |text: &Untrusted| self.listings.shown(text.expose()).into_owned();
        let mut claim = format!(
            "category: {}\nsummary: {}\n",
            shown(&candidate.category),
            shown(&candidate.summary)
        );
        if self.diff.files()[candidate.anchor.file()].path().is_empty() {
            claim += &format!("name of the file: {}\n", shown(candidate.anchor.path()));
        }
        claim
    }
}
