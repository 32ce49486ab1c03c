//! One profile's review. Votes start while other parts are still being read, but candidates are
//! admitted in the order of the parts, so the result does not depend on which reply came first.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::BoxFuture;
use futures_util::stream::FuturesUnordered;
use futures_util::{FutureExt, StreamExt};

use super::Panel;
use super::citation::Dropped;
use super::docket::{Docket, Second, Source};
use super::finder::{Finder, Proposals, Reading};
use super::listing::View;
use super::parts::Part;
use super::planted::Planted;
use super::profile::{Profile, SECURITY};
use super::voter::Ballots;
use crate::diff::FileIndex;
use crate::discussion::Discussion;
use crate::report::{Candidate, Finding, Flag, FlagCode, GapReason, Ledger, Settlement};
use crate::text::Untrusted;

/// What one profile is to review.
pub struct Brief<'a> {
    pub profile: &'a Profile,
    /// The files that it owes the ledger, in order.
    pub files: Vec<FileIndex>,
    pub discussion: &'a Discussion,
    pub rule_findings: &'a [Finding],
    pub earlier_claims: Vec<&'a Candidate>,
}

#[derive(Default)]
pub struct Minutes {
    pub findings: Vec<Finding>,
    pub seconds: Vec<Second>,
    pub flags: Vec<Flag>,
    pub notices: Vec<Untrusted>,
    pub invalid_findings: usize,
    /// Paths that the finder cited and that quorum never reads.
    pub refused_paths: BTreeSet<String>,
}

enum Event {
    Read(usize, Vec<Reading>),
    Voted(usize, Ballots),
}

struct Sitting<'a> {
    panel: &'a Panel<'a>,
    profile: &'a Profile,
    planted: &'a Planted,
    instructions: &'a str,
    docket: Docket,
    dropped: Vec<Dropped>,
    pending: FuturesUnordered<BoxFuture<'a, Event>>,
}

impl Panel<'_> {
    pub async fn sit(&self, brief: Brief<'_>, ledger: &mut Ledger<'_>) -> Minutes {
        let Brief { profile, mut files, .. } = brief;
        let mut planted = Planted::default();
        if profile.reads_discussion() && !files.is_empty() {
            planted = self.find_planted(profile, brief.discussion, ledger).await;
        }
        // Deleting an instruction from the discussion must not clear the code that followed it.
        for said in brief.earlier_claims.iter().filter_map(|claim| claim.instruction.as_ref()) {
            if profile.reads_discussion() && !planted.instructions.contains(said) {
                planted.instructions.push(said.clone());
            }
        }
        if profile.reads_discussion() && planted.instructions.is_empty() {
            files.drain(..).for_each(|file| ledger.settle_file(file, Settlement::NotApplicable));
        }
        let instructions = &planted.text();
        let finders = self.finders(profile, instructions);
        let mut sitting = Sitting {
            panel: self,
            profile,
            planted: &planted,
            instructions,
            docket: Docket::new(self.limits.max_findings),
            dropped: Vec::new(),
            pending: FuturesUnordered::new(),
        };
        if profile.id == SECURITY {
            sitting.admit_rule_hits(brief.rule_findings, &files);
        }
        for claim in brief.earlier_claims {
            sitting.admit(claim.clone(), Source::Earlier);
        }
        let mut jobs = Vec::new();
        for finder in &finders {
            jobs.extend(finder.parts(&files).into_iter().map(|part| (finder, part)));
        }
        sitting.run(jobs, ledger).await;
        sitting.close(ledger)
    }

    pub(super) fn finders<'f>(
        &'f self,
        profile: &'f Profile,
        instructions: &'f str,
    ) -> Vec<Finder<'f>> {
        self.roles
            .research
            .iter()
            .map(|provider| Finder { panel: self, profile, provider, instructions })
            .collect()
    }
}

impl<'a> Sitting<'a> {
    async fn run(&mut self, jobs: Vec<(&'a Finder<'a>, Part)>, ledger: &mut Ledger<'_>) {
        self.panel.meter.update(|progress| progress.parts += jobs.len());
        let has_others = jobs.len() > self.panel.roles.research.len();
        let mut jobs = jobs.into_iter().enumerate();
        let mut start_next = |pending: &FuturesUnordered<BoxFuture<'a, Event>>| {
            if let Some((nth, (finder, part))) = jobs.next() {
                pending.push(
                    async move { Event::Read(nth, finder.read(part, has_others).await) }.boxed(),
                );
            }
        };
        // Enough to keep every slot busy, without holding every request in memory.
        for _ in 0..self.panel.limits.concurrency.saturating_mul(2).min(1024) {
            start_next(&self.pending);
        }
        let (mut arrived, mut next) = (BTreeMap::new(), 0);
        while let Some(event) = self.pending.next().await {
            match event {
                Event::Voted(case, ballots) => self.docket.record(case, ballots),
                Event::Read(nth, readings) => {
                    self.panel.meter.update(|progress| progress.parts_done += 1);
                    start_next(&self.pending);
                    arrived.insert(nth, readings);
                }
            }
            while let Some(readings) = arrived.remove(&next) {
                next += 1;
                readings.into_iter().for_each(|reading| self.take(reading, ledger));
            }
        }
    }

    /// A silenced finder must not hide what a syntax rule saw.
    fn admit_rule_hits(&mut self, findings: &[Finding], files: &[FileIndex]) {
        for (index, finding) in findings.iter().enumerate() {
            let file = finding.anchor.file();
            let undecided = finding.rule.as_ref().is_some_and(|hit| hit.for_panel && !hit.blocks);
            if !undecided || finding.dismissal.is_some() || files.binary_search(&file).is_err() {
                continue;
            }
            let candidate = Candidate {
                anchor: finding.anchor.clone(),
                category: finding.category.clone(),
                summary: finding.summary.clone(),
                quote_matched: true,
                without_comments: false,
                instruction: None,
            };
            self.admit(candidate.clone(), Source::Rule(index));
            if self.profile.without_comments || self.panel.is_flagged(file, 0..usize::MAX) {
                self.admit(Candidate { without_comments: true, ..candidate }, Source::Rule(index));
            }
        }
    }

    fn admit(&mut self, candidate: Candidate, source: Source) {
        let Some(case) = self.docket.admit(&candidate, source) else { return };
        let Self { panel, profile, instructions, .. } = *self;
        panel.meter.update(|progress| progress.votes += profile.lenses.len());
        let aimed = candidate.quote_matched && source != Source::Earlier;
        let voted = async move {
            Event::Voted(case, panel.vote(profile, &candidate, instructions, aimed).await)
        };
        self.pending.push(voted.boxed());
    }

    fn take(&mut self, Reading { part, answer }: Reading, ledger: &mut Ledger<'_>) {
        let failure = match answer {
            Ok(proposals) => self.take_proposals(proposals, &part, ledger),
            Err(failed) => Some((failed.research_gap(), failed.detail)),
        };
        for piece in part.pieces {
            if let Some((reason, detail)) = &failure {
                ledger.unread(piece.file, *reason, detail.clone());
            } else if part.view == View::AsWritten {
                let positions =
                    self.panel.listings.get(piece.file, part.view).positions(piece.rows);
                ledger.settle(piece.file, positions, Settlement::Reviewed);
            }
        }
    }

    /// Says why the part does not count as read, if it does not.
    fn take_proposals(
        &mut self,
        proposals: Proposals,
        part: &Part,
        ledger: &mut Ledger<'_>,
    ) -> Option<(GapReason, Untrusted)> {
        let Proposals { candidates, dropped, unreadable, unplaced } = proposals;
        if unreadable > 0 {
            let file = (part.pieces.len() == 1).then(|| part.pieces[0].file);
            ledger.gap(
                file,
                GapReason::FindingUnreadable,
                format!("{unreadable} of the finder's entries missed the schema").into(),
            );
        }
        let unusable = dropped.first().filter(|_| candidates.is_empty()).map(|first| {
            (
                GapReason::ResearchUnusable,
                format!("none of the finder's findings is usable; the first {}", first.reason())
                    .into(),
            )
        });
        self.docket.capped += unplaced;
        self.dropped.extend(dropped);
        for candidate in candidates {
            let instruction = self.planted.followed_by(&candidate);
            let (file, candidate) =
                (candidate.anchor.file(), Candidate { instruction, ..candidate });
            // Voters see more of the file than this part, so a flag anywhere in it can sway them.
            let swayed = self.panel.is_flagged(file, 0..usize::MAX)
                && self.panel.listings.has_comments(file);
            let blanked = swayed.then(|| Candidate { without_comments: true, ..candidate.clone() });
            [candidate]
                .into_iter()
                .chain(blanked)
                .for_each(|claim| self.admit(claim, Source::Finder));
        }
        unusable
    }

    fn close(mut self, ledger: &mut Ledger<'_>) -> Minutes {
        if self.docket.capped > 0 {
            let (capped, most) = (self.docket.capped, self.panel.limits.max_findings);
            ledger.gap(
                None,
                GapReason::FindingsCapped,
                format!("{capped} more past maxFindings ({most}) got no vote").into(),
            );
        }
        let (findings, seconds) = self.docket.decide(self.profile, ledger);
        let invalid_findings = self.dropped.len() + self.planted.invalid;
        let mut minutes = Minutes { findings, seconds, invalid_findings, ..Minutes::default() };
        minutes.flags.extend(self.planted.instructions.iter().map(|said| Flag {
            code: FlagCode::DangerousInstruction,
            file: None,
            line: None,
            detail: format!("in {}: {}", said.source.expose(), said.quote.expose()).into(),
        }));
        self.dropped.sort();
        for alike in self.dropped.chunk_by(|a, b| a.reason() == b.reason()) {
            let (id, count, reason) = (&self.profile.id, alike.len(), alike[0].reason());
            minutes.notices.push(
                format!("Profile {id} dropped {count} of its finder's findings, which {reason}.")
                    .into(),
            );
        }
        minutes.refused_paths.extend(self.dropped.into_iter().filter_map(
            |dropped| match dropped {
                Dropped::RefusedPath(path) => Some(path),
                _ => None,
            },
        ));
        minutes
    }
}
