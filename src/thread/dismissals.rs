//! Applies maintainers' commands. A dismissal is tied to the code that its writer had been shown,
//! and covers one finding.

use std::collections::HashSet;

use super::claim::{Mark, finder, is_unseen};
use super::sketch::Key;
use super::spot::{Code, Found, NEIGHBOURS, Place};
use super::state::{Binding, MAX_BINDINGS, State};
use super::{Command, Refusal, Ruling};
use crate::report::{Acceptance, Dismissal, Finding, Report, ResultList};

/// Refusals that a report explains.
const MAX_REFUSALS: usize = 5;

/// `head` is the commit that `accept` must name.
pub(super) fn apply(
    rulings: &[Ruling],
    head: &str,
    state: &mut State,
    code: &mut Code<'_>,
    report: &mut Report,
) {
    // Deleting a command's comment withdraws it.
    let standing: HashSet<_> = rulings.iter().map(|ruling| &ruling.key).collect();
    state.bindings.retain(|binding| standing.contains(&binding.command));
    let mut refused = Vec::new();
    for ruling in rulings {
        let outcome = match &ruling.command {
            Ok(Command::Accept { head: named, reason }) if named.eq_ignore_ascii_case(head) => {
                report.accepted =
                    Some(Acceptance::new(ruling.by.clone(), head.into(), reason.clone()));
                Ok(())
            }
            Ok(Command::Accept { .. }) if report.gaps.is_empty() => Ok(()),
            Ok(Command::Accept { .. }) => Err(Refusal::OtherCommit),
            Ok(Command::Dismiss { id, reason }) => {
                dismissed(ruling, id, state, code, &report.findings).map(|index| {
                    let Some(index) = index else { return };
                    let dismissal = Dismissal::new(ruling.by.clone(), reason.clone());
                    report.findings[index].dismissal.get_or_insert(dismissal);
                })
            }
            Err(refusal) => Err(*refusal),
        };
        refused.extend(outcome.err().map(|refusal| (ruling, refusal)));
    }
    explain(&refused, report);
}

/// The finding that a command dismisses. `None` where this run reports nothing there.
fn dismissed(
    ruling: &Ruling,
    id: &str,
    state: &mut State,
    code: &mut Code<'_>,
    findings: &[Finding],
) -> Result<Option<usize>, Refusal> {
    let mark = bound(ruling, id, state, code, findings)?;
    // Its code could not be read, so only its id tells it.
    if let Some(index) = findings.iter().position(|finding| finding.id == id && is_unseen(finding))
    {
        let is_as_shown = state.mark(id).is_none_or(|last| last.spot.code == mark.spot.code);
        return if is_as_shown { Ok(Some(index)) } else { Err(Refusal::CodeChanged) };
    }
    // The id proves what the cited lines were. Without it, the mark has to be quorum's own.
    let proven = named(&mark.id, code, findings).filter(|&(place, finding)| {
        finder(finding) == mark.finder && code.print(place) == mark.spot.code
    });
    let place = proven.map(|(place, _)| place).or_else(|| {
        let found =
            mark.vouched.then(|| code.find(&mark.spot, std::slice::from_ref(&mark.spot.code)));
        match found? {
            Found::Unchanged(place) if code.is_same_file(&mark.spot, place) => Some(place),
            _ => None,
        }
    });
    let Some(place) = place else {
        let matters = findings.iter().any(|finding| {
            finding.blocks() && Key::of(finding.anchor.path().expose()) == mark.spot.file
        });
        return if matters { Err(Refusal::CodeChanged) } else { Ok(None) };
    };
    let covered = findings.iter().enumerate().filter_map(|(index, finding)| {
        let other = Place::of(&finding.anchor);
        let distance = match finding.list() {
            ResultList::Discarded => None,
            _ if other == place && finder(finding) == mark.finder => Some(0),
            // One that is remembered under an id of its own is another finding.
            _ if other != place && !finding.is_carried() && mark.may_stray_to(finding) => {
                code.distance(place, other)
            }
            _ => None,
        };
        Some((distance?, index))
    });
    Ok(covered.min().map(|(_, index)| index))
}

/// The first run to see a command ties it to what was on show.
fn bound(
    ruling: &Ruling,
    id: &str,
    state: &mut State,
    code: &mut Code<'_>,
    findings: &[Finding],
) -> Result<Mark, Refusal> {
    if let Some(binding) = state.bindings.iter().find(|binding| binding.command == ruling.key) {
        // Forged state must not point a real command at another finding.
        let is_forged = ruling.names_id && binding.mark.id != id;
        return if is_forged { Err(Refusal::UnknownFinding) } else { Ok(binding.mark.clone()) };
    }
    let mark = state.mark(id).cloned().or_else(|| {
        let (place, finding) = named(id, code, findings)?;
        Some(Mark::at(place, id.to_owned(), finding, code))
    });
    let mark = mark.ok_or(Refusal::UnknownFinding)?;
    if state.bindings.len() >= MAX_BINDINGS {
        return Err(Refusal::TooMany);
    }
    state.bindings.push(Binding { command: ruling.key.clone(), mark: mark.clone() });
    Ok(mark)
}

/// The place that an id names: that of a finding, or a line beside one of a panel's.
fn named<'f>(id: &str, code: &Code<'_>, findings: &'f [Finding]) -> Option<(Place, &'f Finding)> {
    if let Some(finding) = findings.iter().find(|finding| finding.id == id && !is_unseen(finding)) {
        return Some((Place::of(&finding.anchor), finding));
    }
    findings.iter().filter(|finding| finding.rule().is_none()).find_map(|finding| {
        let (file, at) = (finding.anchor.file(), finding.anchor.position()?);
        let end = code.diff.files()[file].line_count().min(at + NEIGHBOURS + 1);
        let mut places =
            (at.saturating_sub(NEIGHBOURS)..end).map(|at| Place { file, at: Some(at) });
        let finder = finder(finding);
        places.find(|&place| code.anchor(place).id(&finder) == id).map(|place| (place, finding))
    })
}

/// Once nothing is left to override, an old refusal is only noise.
fn explain(refused: &[(&Ruling, Refusal)], report: &mut Report) {
    let unjudged = report.findings.iter().any(|finding| finding.list() == ResultList::Unreviewed);
    let incomplete = report.accepted.is_none() && (unjudged || !report.gaps.is_empty());
    if !incomplete && !report.findings.iter().any(Finding::blocks) {
        return;
    }
    let mut said = HashSet::new();
    let distinct =
        refused.iter().rev().filter(|(ruling, refusal)| said.insert((&ruling.by, refusal.why())));
    for (ruling, refusal) in distinct.take(MAX_REFUSALS) {
        let (by, why) = (ruling.by.expose(), refusal.why());
        report.notices.push(format!("A command from {by} was refused: {why}.").into());
    }
}
