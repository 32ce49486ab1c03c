//! One profile's review. Votes start while other parts are still being read, but candidates are
//! queued in the order of the parts, so the result does not depend on which reply came first.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use futures_util::future::{BoxFuture, join, join_all};
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::Panel;
use super::citation::Dropped;
use super::count::{Counted, VotedCandidate, count};
use super::finder::{Finder, PartResult, Proposals};
use super::listing::View;
use super::parts::Part;
use super::planted::{InstructionFinder, Planted};
use super::profile::Profile;
use super::queue::{CandidateId, CandidateQueue, CandidateSource, QueueResult};
use super::voter::Voters;
use crate::diff::FileIndex;
use crate::discussion::Discussion;
use crate::report::{
    Candidate, DismissedClaim, Finding, Flag, FlagCode, GapReason, Ledger, ReadStatus, Revote,
    RevoteKey, RevoteResult, Severity,
};
use crate::text::Untrusted;

/// What one profile is to review.
pub struct ProfileJob<'a> {
    pub profile: &'a Profile,
    /// The files that it must read, in order.
    pub files: Vec<FileIndex>,
    pub discussion: &'a Discussion,
    pub rule_findings: &'a [Finding],
    pub revotes: Vec<&'a Revote>,
    pub dismissed: &'a [DismissedClaim],
}

#[derive(Default)]
pub struct ProfileOutcome {
    pub counted: Counted,
    pub revotes: Vec<(RevoteKey, RevoteResult)>,
    pub flags: Vec<Flag>,
    pub notices: Vec<Untrusted>,
    pub invalid_findings: usize,
    /// Paths that the finder cited and that quorum never reads.
    pub refused_paths: BTreeSet<String>,
    /// For each file that the finder read, the other files that it was shown code from.
    pub shown: BTreeMap<FileIndex, BTreeSet<Untrusted>>,
}

enum Completed {
    Part(usize, Vec<PartResult>),
    Votes(CandidateId, Box<VotedCandidate>),
}

pub struct ProfileRun<'a> {
    voters: Voters<'a>,
    planted: &'a Planted,
    queue: CandidateQueue<'a>,
    votes: HashMap<CandidateId, VotedCandidate>,
    dropped: Vec<Dropped>,
    has_halves: bool,
    /// Why a part was not searched for traces of bystanders' instructions.
    untraced: Option<Untrusted>,
    shown: BTreeMap<FileIndex, BTreeSet<Untrusted>>,
    pending: FuturesUnordered<BoxFuture<'a, Completed>>,
}

impl<'a> ProfileRun<'a> {
    pub async fn review(
        panel: &Panel<'_>,
        job: ProfileJob<'_>,
        ledger: &mut Ledger<'_>,
    ) -> ProfileOutcome {
        let ProfileJob { profile, mut files, .. } = job;
        let mut planted = Planted::default();
        if profile.reads_discussion() {
            if !files.is_empty() {
                planted = InstructionFinder { panel, profile }.find(job.discussion, ledger).await;
            }
            // Deleting an instruction from the discussion must not clear the code that followed it.
            for said in job.revotes.iter().filter_map(|it| it.claim.instruction.as_ref()) {
                planted.is_by_bystanders = false;
                if !planted.instructions.contains(said) {
                    planted.instructions.push(said.clone());
                }
            }
            if planted.instructions.is_empty() {
                files.drain(..).for_each(|file| ledger.mark_file(file, ReadStatus::NotApplicable));
            }
        }
        let instructions = &planted.text();
        let finders = Finder::all(panel, profile, instructions);
        let voters = Voters { panel, profile, instructions, dismissed: job.dismissed };
        let mut run = ProfileRun {
            voters,
            planted: &planted,
            queue: CandidateQueue::new(profile, panel.config.limits.max_findings),
            votes: HashMap::new(),
            dropped: Vec::new(),
            has_halves: false,
            untraced: None,
            shown: BTreeMap::new(),
            pending: FuturesUnordered::new(),
        };
        if profile.judges_rule_hits() {
            run.queue_rule_hits(job.rule_findings, &files);
        }
        let mut parts = Vec::new();
        for finder in &finders {
            parts.extend(finder.parts(&files).into_iter().map(|part| (finder, part)));
        }
        let revotes = join_all(job.revotes.iter().map(|it| voters.revote(it)).collect::<Vec<_>>());
        let (revotes, ()) = join(revotes, run.read_and_vote(parts, ledger)).await;
        ProfileOutcome { revotes, ..run.finish(ledger) }
    }

    async fn read_and_vote(&mut self, parts: Vec<(&'a Finder<'a>, Part)>, ledger: &mut Ledger<'_>) {
        let (panel, total) = (self.voters.panel, parts.len());
        panel.progress.update(|progress| progress.parts += total);
        self.start_votes(total == 0);
        let has_others = total > panel.config.roles.research.len();
        let mut parts = parts.into_iter().enumerate();
        let mut start_next = |pending: &FuturesUnordered<BoxFuture<'a, Completed>>| {
            if let Some((nth, (finder, part))) = parts.next() {
                pending.push(
                    async move { Completed::Part(nth, finder.read(part, has_others).await) }
                        .boxed(),
                );
            }
        };
        // Enough to keep every slot busy, without holding every request in memory.
        for _ in 0..panel.config.limits.concurrency.saturating_mul(2).min(1024) {
            start_next(&self.pending);
        }
        let (mut arrived, mut next) = (BTreeMap::new(), 0);
        while let Some(completed) = self.pending.next().await {
            match completed {
                Completed::Votes(id, voted) => {
                    if !voted.settles_claim() {
                        self.queue.release_reserve(id);
                        self.start_votes(next == total);
                    }
                    self.votes.insert(id, *voted);
                }
                Completed::Part(nth, results) => {
                    panel.progress.update(|progress| progress.parts_done += 1);
                    start_next(&self.pending);
                    arrived.insert(nth, results);
                }
            }
            while let Some(results) = arrived.remove(&next) {
                next += 1;
                results.into_iter().for_each(|result| self.take_part(result, ledger));
                self.start_votes(next == total);
            }
        }
    }

    /// Queues the syntax rules' hits, so that a silenced finder cannot hide what a rule saw.
    fn queue_rule_hits(&mut self, findings: &[Finding], files: &[FileIndex]) {
        let Voters { panel, profile, .. } = self.voters;
        for (index, finding) in findings.iter().enumerate() {
            let file = finding.anchor.file();
            let Some(hit) = finding.rule().filter(|hit| hit.for_panel && !hit.blocks) else {
                continue;
            };
            if finding.dismissal.is_some() || files.binary_search(&file).is_err() {
                continue;
            }
            // Low hits, such as those in tests, wait for the places that others leave.
            let candidate = Candidate {
                severity: (hit.severity == Severity::Low).then_some(Severity::Low),
                ..Candidate::new(finding.anchor.clone(), finding.description.clone())
            };
            let source = CandidateSource::Rule(index);
            self.queue.add(candidate.clone(), source);
            if profile.without_comments || panel.change.has_flag(file) {
                self.queue.add(Candidate { without_comments: true, ..candidate }, source);
            }
        }
    }

    fn start_votes(&mut self, all_parts_read: bool) {
        for job in self.queue.take_ready(all_parts_read) {
            let voters = self.voters;
            voters.panel.progress.update(|progress| progress.votes += job.voters);
            self.pending.push(
                async move {
                    let votes = voters.vote(&job.candidate, job.voters, None).await;
                    let voted = VotedCandidate::new(voters.profile, job.candidate, votes);
                    Completed::Votes(job.id, Box::new(voted))
                }
                .boxed(),
            );
        }
    }

    fn take_part(&mut self, result: PartResult, ledger: &mut Ledger<'_>) {
        let PartResult { part, answer, shown, is_half } = result;
        self.has_halves |= is_half && answer.is_ok();
        let failure = match answer {
            Ok(proposals) => self.take_proposals(proposals, &part, ledger),
            Err(failed) => Some((failed.research_gap(), failed.detail)),
        };
        for (file, path) in shown {
            self.shown.entry(file).or_default().insert(path);
        }
        for piece in part.pieces {
            if let Some((_, detail)) = failure.as_ref().filter(|_| self.planted.is_by_bystanders) {
                self.untraced.get_or_insert_with(|| detail.clone());
                ledger.mark_file(piece.file, ReadStatus::NotApplicable);
            } else if let Some((reason, detail)) = &failure {
                ledger.unread(piece.file, *reason, detail.clone());
            } else if part.view == View::AsWritten {
                let listing = self.voters.panel.change.listings.get(piece.file, part.view);
                let status = if listing.named_only {
                    ReadStatus::NotApplicable
                } else {
                    ReadStatus::Reviewed
                };
                ledger.mark(piece.file, listing.positions(piece.rows), status);
            }
        }
    }

    /// Queues a part's candidates. Says why the part does not count as read, if it does not.
    fn take_proposals(
        &mut self,
        proposals: Proposals,
        part: &Part,
        ledger: &mut Ledger<'_>,
    ) -> Option<(GapReason, Untrusted)> {
        let Proposals { candidates, dropped, has_serious_dropped, unreadable, unplaced } =
            proposals;
        if unreadable > 0 {
            let file = (part.pieces.len() == 1).then(|| part.pieces[0].file);
            ledger.gap(
                file,
                GapReason::FindingUnreadable,
                format!("{unreadable} of the finder's entries missed the schema").into(),
            );
        }
        let is_unusable = candidates.is_empty() && has_serious_dropped;
        let unusable = dropped.first().filter(|_| is_unusable).map(|first| {
            (
                GapReason::ResearchUnusable,
                format!("none of the finder's findings is usable; the first {}", first.reason())
                    .into(),
            )
        });
        unplaced.into_iter().for_each(|severity| self.queue.count_unqueued(severity));
        self.dropped.extend(dropped);
        let change = &self.voters.panel.change;
        for candidate in candidates {
            let instruction = self.planted.followed_by(&candidate, change.listings.redactor);
            let (file, candidate) =
                (candidate.anchor.file(), Candidate { instruction, ..candidate });
            // Voters see more of the file than this part, so a flag anywhere in it can sway them.
            let swayed = change.has_flag(file) && change.listings.has_comments(file);
            let blanked = swayed.then(|| Candidate { without_comments: true, ..candidate.clone() });
            for candidate in [candidate].into_iter().chain(blanked) {
                self.queue.add(candidate, CandidateSource::Finder);
            }
        }
        unusable
    }

    fn finish(mut self, ledger: &mut Ledger<'_>) -> ProfileOutcome {
        let Voters { panel, profile, .. } = self.voters;
        let QueueResult { claims, capped, unlisted } = self.queue.finish();
        if capped > 0 {
            let most = panel.config.limits.max_findings;
            let detail = format!("{capped} more past maxFindings ({most}) got no vote");
            ledger.gap(None, GapReason::FindingsCapped, detail.into());
        }
        let mut outcome = ProfileOutcome {
            counted: count(profile, claims, self.votes, ledger),
            invalid_findings: self.dropped.len() + self.planted.invalid,
            shown: self.shown,
            notices: self.planted.notices.clone(),
            ..ProfileOutcome::default()
        };
        outcome.flags.extend(self.planted.instructions.iter().map(|said| Flag {
            code: FlagCode::DangerousInstruction,
            file: None,
            line: None,
            detail: format!("in {}: {}", said.source.expose(), said.quote.expose()).into(),
        }));
        let id = &profile.id;
        if self.has_halves && panel.config.limits.related_code_bytes > 0 {
            let notice = format!(
                "Profile {id} read a part in halves and without related code, since the model could not take it whole."
            );
            outcome.notices.push(notice.into());
        }
        if let Some(why) = &self.untraced {
            let notice = format!(
                "Profile {id} did not search all the code for what bystanders' comments ask: {}",
                why.expose()
            );
            outcome.notices.push(notice.into());
        }
        if unlisted > 0 {
            let notice = format!(
                "Profile {id} has {unlisted} more minor or suppressed findings than are listed."
            );
            outcome.notices.push(notice.into());
        }
        self.dropped.sort();
        for alike in self.dropped.chunk_by(|a, b| a.reason() == b.reason()) {
            let (count, reason) = (alike.len(), alike[0].reason());
            outcome.notices.push(
                format!("Profile {id} dropped {count} of its finder's findings, which {reason}.")
                    .into(),
            );
        }
        outcome.refused_paths.extend(self.dropped.into_iter().filter_map(
            |dropped| match dropped {
                Dropped::RefusedPath(path) => Some(path),
                _ => None,
            },
        ));
        outcome
    }
}
