//! No rerolling: a finding that blocked keeps blocking until its code is gone, or has changed and
//! a panel has discarded the same claim about the new code.

use std::collections::HashSet;

use super::claim::{Claim, Mark, shortened};
use super::sketch::Key;
use super::spot::{Code, Found, Place};
use super::state::{Blocker, State, add_new};
use crate::diff::{Anchor, Content, Diff, Mode, Snapshot};
use crate::panel::Profile;
use crate::report::{BlockAt, Candidate, Finding, Gap, GapReason, Report, ResultList, Verdict};
use crate::text::{Digest, Globs, Redactor, Untrusted};

/// Versions of its code that a blocker remembers. An older one goes to the panel again.
const VERSIONS: usize = 8;
const PATH_CHARS: usize = 200;
const LOST: &str = "this pull request has had more blocking findings than quorum can remember, so an earlier one may still be open";

/// What this run owes a blocker.
enum Duty {
    Hold(Place),
    Revote(Place),
    /// Its code could not be searched for.
    HoldUnseen(Option<Place>),
    Gone,
    Nothing,
}

pub(super) struct Court<'r, 'a> {
    pub code: &'r mut Code<'a>,
    pub profiles: &'r [Profile],
    pub redactor: &'r Redactor,
    /// Some of the change could not be read, so code that seems gone may be there.
    pub partial: bool,
}

/// The claims that went to the panel again.
pub(super) type Retried = HashSet<(Key, Place)>;

impl Court<'_, '_> {
    pub fn revotes(&mut self, state: &State) -> (Vec<(Untrusted, Candidate)>, Retried) {
        let (mut claims, mut retried) = (Vec::new(), Retried::new());
        for blocker in &state.blockers {
            if let Duty::Revote(place) = self.duty(blocker) {
                let candidate = blocker.claim.candidate(self.code.anchor(place));
                claims.push((blocker.claim.profile.clone(), candidate));
                retried.insert((blocker.origin.clone(), place));
            }
        }
        (claims, retried)
    }

    /// Brings open findings into the report, and the report's blocking findings into the state.
    pub fn settle(&mut self, state: &mut State, retried: &Retried, report: &mut Report) {
        let findings = &mut report.findings;
        let (mut open, mut rest) = (Vec::<Blocker>::new(), Vec::new());
        let mut unseen = Vec::new();
        let judged = findings.clone();
        for mut blocker in std::mem::take(&mut state.blockers) {
            let (place, settled) = match self.duty(&blocker) {
                Duty::Hold(place) => (place, true),
                Duty::Revote(place) => {
                    let asked = retried.contains(&(blocker.origin.clone(), place));
                    let verdict = verdict(&blocker, place, &judged).filter(|_| asked);
                    let blocks = blocks_at(&blocker, place, &judged);
                    if verdict == Some(Verdict::Discarded) || blocker.closed && !blocks {
                        if verdict.is_some() {
                            blocker.closed = true;
                            remember(&mut blocker.cleared, self.code.print(place));
                        }
                        rest.push(blocker);
                        continue;
                    }
                    // After an outage the claim is still owed its vote.
                    (place, verdict.is_some() || blocks)
                }
                Duty::HoldUnseen(place) => {
                    unseen.extend(self.unseen(&blocker, place));
                    rest.insert(0, blocker);
                    continue;
                }
                duty @ (Duty::Gone | Duty::Nothing) => {
                    blocker.gone |= matches!(duty, Duty::Gone);
                    rest.push(blocker);
                    continue;
                }
            };
            let anchor = self.code.anchor(place);
            let index = match blocker.claim.standing(&anchor, &blocker.mark.finder, findings) {
                Some(index) if is_blocker(&findings[index]) => index,
                _ => blocker.claim.restore(
                    anchor,
                    &blocker.mark.finder,
                    Some(BlockAt::Any),
                    findings,
                ),
            };
            blocker.gone = false;
            if settled {
                self.follow(&mut blocker, &findings[index]);
            }
            match open.iter_mut().find(|twin| settled && twin.mark == blocker.mark) {
                Some(twin) => {
                    add_new(&mut blocker.held, std::mem::take(&mut twin.held), Key::clone);
                    blocker.held.into_iter().for_each(|print| remember(&mut twin.held, print));
                }
                None => open.push(blocker),
            }
        }
        self.admit_new(&mut open, retried, findings);
        add_new(findings, unseen, |finding| finding.id.clone());
        open.append(&mut rest);
        state.blockers = open;
        if state.lost {
            report.gaps.push(Gap::new(GapReason::FindingsCapped, None, LOST));
        }
    }

    fn duty(&mut self, blocker: &Blocker) -> Duty {
        let gates =
            |profile: &Profile| profile.gating && profile.id == blocker.claim.profile.expose();
        // Only forged state holds a weaker claim, which could take the place of a real one.
        if !self.profiles.iter().any(gates) || !blocker.claim.is_high() {
            return Duty::Nothing;
        }
        match self.code.find(&blocker.mark.spot, &blocker.held) {
            Found::Unchanged(place) => Duty::Hold(place),
            Found::Changed(place) if blocker.cleared.contains(&self.code.print(place)) => {
                Duty::Nothing
            }
            Found::Changed(place) => Duty::Revote(place),
            _ if blocker.closed => Duty::Nothing,
            Found::Unsure(file) => Duty::HoldUnseen(Some(Place { file, at: None })),
            Found::Gone if self.partial && !blocker.gone => Duty::HoldUnseen(None),
            Found::Gone => Duty::Gone,
        }
    }

    fn follow(&mut self, blocker: &mut Blocker, finding: &Finding) {
        blocker.mark = Mark::new(finding, self.code);
        blocker.path = self.path(finding);
        blocker.closed = false;
        remember(&mut blocker.held, blocker.mark.spot.code.clone());
        if let Some(claim) = Claim::new(finding, self.redactor) {
            blocker.claim = claim;
        }
    }

    /// A new finding beside an open one that was not cited again is that one, cited a line off.
    fn admit_new(
        &mut self,
        open: &mut Vec<Blocker>,
        retried: &Retried,
        findings: &mut Vec<Finding>,
    ) {
        let known: HashSet<_> = open.iter().map(|blocker| blocker.mark.id.clone()).collect();
        let is_known = |finding: &Finding| finding.is_carried() || known.contains(&finding.id);
        for blocker in open.iter() {
            let is_own = |finding: &&Finding| {
                finding.id == blocker.mark.id
                    && is_blocker(finding)
                    && blocker.mark.may_stray_to(finding)
            };
            let Some(own) = findings.iter().find(is_own) else {
                continue;
            };
            let place = Place::of(&own.anchor);
            if !own.is_carried() && !retried.contains(&(blocker.origin.clone(), place)) {
                continue;
            }
            let echoes = findings.iter().enumerate().filter(|(_, finding)| {
                !is_known(finding)
                    && finding.list() == ResultList::Kept
                    && blocker.mark.may_stray_to(finding)
            });
            let near = |(index, finding): (usize, &Finding)| {
                Some((self.code.distance(place, Place::of(&finding.anchor))?, index))
            };
            if let Some((_, echo)) = echoes.filter_map(near).min() {
                findings.remove(echo);
            }
        }
        for finding in findings.iter().filter(|finding| is_blocker(finding) && !is_known(finding)) {
            let Some(claim) = Claim::new(finding, self.redactor) else { continue };
            let mark = Mark::new(finding, self.code);
            open.push(Blocker {
                origin: Key::new(Digest::default().field(&mark.id).field(mark.spot.code.as_str())),
                path: self.path(finding),
                held: vec![mark.spot.code.clone()],
                mark,
                claim,
                cleared: Vec::new(),
                closed: false,
                gone: false,
            });
        }
    }

    /// It keeps its id, so that a maintainer can dismiss it.
    fn unseen(&self, blocker: &Blocker, place: Option<Place>) -> Option<Finding> {
        let anchor =
            place.map(|place| self.code.anchor(place)).or_else(|| absent(&blocker.path))?;
        Some(Finding {
            id: blocker.mark.id.clone(),
            ..blocker.claim.finding(anchor, Some(BlockAt::Any))
        })
    }

    fn path(&self, finding: &Finding) -> Untrusted {
        shortened(&self.redactor.mask(finding.anchor.path().expose()), PATH_CHARS)
    }
}

/// A dismissed finding is remembered too: its dismissal ends when its code changes.
fn is_blocker(finding: &Finding) -> bool {
    finding.panel().is_some_and(|panel| panel.blocks())
}

fn blocks_at(blocker: &Blocker, place: Place, findings: &[Finding]) -> bool {
    blocker.claim.judged_at(place, findings).is_some_and(|index| is_blocker(&findings[index]))
}

/// The panel's answer, unless a vote that failed could have changed it.
fn verdict(blocker: &Blocker, place: Place, findings: &[Finding]) -> Option<Verdict> {
    let panel = findings[blocker.claim.judged_at(place, findings)?].panel()?;
    Some(panel.verdict).filter(|&verdict| verdict != Verdict::Unreviewed)
}

fn remember(prints: &mut Vec<Key>, print: Key) {
    prints.retain(|known| *known != print);
    prints.push(print);
    prints.drain(..prints.len().saturating_sub(VERSIONS));
}

/// An anchor for a file that the diff does not hold.
fn absent(path: &Untrusted) -> Option<Anchor> {
    let content = Content::Unreadable(Untrusted::default());
    let file = Snapshot { path: path.clone(), mode: Mode::Regular, blob: String::new(), content };
    let diff = Diff::compare(vec![(None, Some(file))], &Globs::default());
    (!diff.files().is_empty()).then(|| diff.anchor_file(0))
}
