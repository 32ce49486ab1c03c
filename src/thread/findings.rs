//! Applies a review's votes to the saved findings, saves its new blocking ones, and gives each an id.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::Head;
use super::action::{Action, MAX_UNRELATED_VOTES};
use super::code::Position;
use super::inputs::StepContext;
use super::locate::{LineMatch, Located, Locations};
use super::saved::{FindingRef, SavedClaim, is_about, put, shortened};
use super::state::{FindingState, SavedFinding, State};
use crate::diff::FileIndex;
use crate::report::{Finding, PanelResult, Report, RevoteKey, RevoteResult};
use crate::text::{Digest, Untrusted};

/// Versions of the change that a finding remembers. An older one goes to the panel again.
const MAX_VERSIONS: usize = 8;
/// Paths that a finding remembers as edited.
const MAX_EDITED: usize = 16;
const PATH_CHARS: usize = 200;

/// A saved finding that stands in this run's report.
struct Standing {
    saved: usize,
    index: usize,
    /// A panel has judged it on this version of the change.
    is_judged: bool,
    is_line_missing: bool,
}

/// Closes the saved findings that may close, puts the others into the report, and saves the
/// report's new blocking findings.
pub(super) fn update(
    state: &mut State,
    locations: &Locations,
    report: &mut Report,
    head: Head,
    context: &StepContext<'_>,
) {
    let located: Vec<_> = state.findings.iter().map(|it| locations[&it.finding]).collect();
    let actions: Vec<_> =
        state.findings.iter().zip(&located).map(|(it, at)| it.action(at, state, context)).collect();
    let slots = slots(state, &located, &report.findings, context);
    let mut standing = Vec::new();
    for (nth, action) in actions.into_iter().enumerate() {
        let edited = state.findings[nth].edited_paths(state, context);
        let is_found_again = slots[nth].is_some_and(|slot| panel_blocks(&report.findings[slot]));
        let earlier = state.findings[nth].clone();
        let outcome = apply_votes(
            &mut state.findings[nth],
            action,
            &located[nth],
            &edited,
            slots[nth],
            report,
            context,
        );
        // The finding may be about code that was pushed after this commit.
        if head == Head::Replaced && outcome.is_none() {
            state.findings[nth] = earlier;
            continue;
        }
        let masked = edited.iter().take(MAX_EDITED).map(|path| report.redactor.redact(path));
        state.findings[nth].edited = masked.collect();
        standing.extend(outcome.map(|(index, is_judged)| Standing {
            saved: nth,
            index,
            is_judged,
            is_line_missing: located[nth].line == LineMatch::Missing && !is_found_again,
        }));
    }
    assign_ids(state, &standing, &mut report.findings);
    let known: HashSet<_> = standing.iter().map(|it| it.index).collect();
    for (index, finding) in report.findings.iter().enumerate() {
        if !known.contains(&index)
            && panel_blocks(finding)
            && let Some(saved) = new_saved(finding, report, context)
        {
            standing.push(Standing {
                saved: state.findings.len(),
                index,
                is_judged: true,
                is_line_missing: false,
            });
            state.findings.push(saved);
        }
    }
    for it in &standing {
        keep_open(&mut state.findings[it.saved], it, report, context);
    }
    state.findings.sort_by_key(|it| !matches!(it.state, FindingState::Open { .. }));
    let in_use: HashSet<_> = state.findings.iter().filter_map(|it| it.blocked_on.last()).collect();
    state.versions.retain(|version, _| in_use.contains(version));
    let is_current = |it: &&SavedFinding| it.blocked_on.last() == Some(&it.version(context));
    for saved in state.findings.iter().filter(is_current) {
        state.versions.entry(saved.version(context)).or_insert_with(|| {
            let files = context.code.changed_files().into_iter();
            let path = |file: FileIndex| context.code.diff.files()[file].path();
            files.map(|(file, code)| (report.redactor.redact(path(file)), code.clone())).collect()
        });
    }
}

/// Applies this run's votes to one saved finding. For one that stands, gives its index in the
/// report and whether it was judged on this version of the change.
fn apply_votes(
    saved: &mut SavedFinding,
    action: Action,
    located: &Located,
    edited: &BTreeSet<Untrusted>,
    slot: Option<usize>,
    report: &mut Report,
    context: &StepContext<'_>,
) -> Option<(usize, bool)> {
    let code = &context.code;
    let has_blocked = saved.has_blocked(context);
    // A vote that knew a maintainer's reason can confirm the finding, and cannot close it.
    let with_reason = report.revotes.get(&RevoteKey::Dismissal(saved.key.clone()));
    let vote = report.revotes.get(&RevoteKey::Finding(saved.key.clone()));
    let vote = vote.or(with_reason.filter(|it| it.result.blocks())).cloned();
    let conclusive = vote.as_ref().filter(|it| it.failure.is_none()).map(|it| &it.result);
    if conclusive.is_some() && saved.is_unrelated(context) {
        saved.unrelated_votes = saved.unrelated_votes.saturating_add(1);
    }
    if let Some(index) = slot.filter(|&slot| panel_blocks(&report.findings[slot])) {
        let finding = &mut report.findings[index];
        let mut result = finding.panel().cloned()?;
        // It keeps its line, and so its id, when the finder cites a neighbour.
        if located.line != LineMatch::Missing && Position::of(&finding.anchor) != located.position {
            result.candidate.anchor = saved.anchor(located, context);
            *finding = Finding::from_panel(result);
        }
        return Some((index, true));
    }
    let profile = saved.profile(context)?;
    match (action, conclusive) {
        (Action::Ignore, _) => return None,
        (Action::Close(closed), _) => {
            saved.state = closed;
            return None;
        }
        (_, Some(result)) if result.blocks() => {
            return Some((put(&mut report.findings, slot, result.clone()), true));
        }
        (Action::Vote, Some(result)) if result.closes_finding() && !has_blocked => {
            let own = [&saved.path, result.candidate.anchor.path()];
            let seen = code.seen(own.into_iter().chain(&result.shown).chain(edited));
            saved.state = FindingState::Closed { seen };
            saved.finding.location.missing_in =
                (located.line == LineMatch::Missing).then(|| code.whole().clone());
            if slot.is_none_or(|slot| report.findings[slot].panel().is_none()) {
                put(&mut report.findings, slot, result.clone());
            }
            return None;
        }
        (Action::Vote, None) if matches!(saved.state, FindingState::Closed { .. }) && !has_blocked => {
            report.gaps.push(RevoteResult::gap(vote.as_ref(), &saved.path, "a closed finding"));
            return None;
        }
        (Action::OutOfVotes, _) => report.notices.push(
            format!(
                "The finding in {} has had its {MAX_UNRELATED_VOTES} votes on pushes that leave its code alone. It gets another when its file, or code that its voters saw, changes.",
                saved.path.expose()
            )
            .into(),
        ),
        _ => {}
    }
    if let Some((_, why)) = vote.as_ref().and_then(|it| it.failure.as_ref()) {
        let notice = format!("An open finding is still owed its new vote, and blocks until it gets that or is dismissed: {}", why.expose()).into();
        if !report.notices.contains(&notice) {
            report.notices.push(notice);
        }
    }
    let is_as_migrated =
        matches!(saved.state, FindingState::Migrated { .. }) && located.has_same_definition;
    let result = saved.claim.result(saved.anchor(located, context), profile);
    Some((
        put(&mut report.findings, slot, result),
        conclusive.is_some() || has_blocked || is_as_migrated,
    ))
}

/// For each saved finding, this run's finding that makes the same claim on its line, or else a
/// line or two away.
fn slots(
    state: &State,
    located: &[Located],
    findings: &[Finding],
    context: &StepContext<'_>,
) -> Vec<Option<usize>> {
    let mut pairs = Vec::new();
    for (nth, (saved, located)) in state.findings.iter().zip(located).enumerate() {
        for (index, finding) in findings.iter().enumerate() {
            let distance = located.distance(&context.code, &finding.anchor);
            if let Some(distance) = distance.filter(|&it| it == 0 || finding.rule().is_none())
                && is_about(&saved.claim, finding)
            {
                let is_other_origin = saved.finding.origin != finding.origin.name();
                pairs.push((
                    distance,
                    saved.state.is_closed(),
                    std::cmp::Reverse(located.line),
                    is_other_origin,
                    nth,
                    index,
                ));
            }
        }
    }
    pairs.sort_unstable();
    let (mut slots, mut taken) = (vec![None; located.len()], HashSet::new());
    for (.., nth, index) in pairs {
        if slots[nth].is_none() && taken.insert(index) {
            slots[nth] = Some(index);
        }
    }
    slots
}

/// A line's plain id stays with the category that first had it, and any other category gets an id
/// of its own. A finding whose line is missing keeps the id that it had.
fn assign_ids(state: &State, standing: &[Standing], findings: &mut [Finding]) {
    let shown = state.shown.iter().map(|it| &it.finding);
    let refs =
        shown.chain(state.findings.iter().map(|it| &it.finding)).map(|it| (it.id.as_str(), it));
    let known: HashMap<_, _> =
        refs.chain(state.dismissals.iter().map(|it| (it.id.as_str(), &it.finding))).collect();
    let earlier: HashMap<_, _> = standing.iter().map(|it| (it.index, it)).collect();
    let mut order: Vec<_> =
        (0..findings.len()).filter(|&it| findings[it].rule().is_none()).collect();
    order.sort_by_key(|it| (!findings[*it].blocks(), !earlier.contains_key(it)));
    let mut taken = HashSet::new();
    for index in order {
        let finding = &mut findings[index];
        let (plain, own) = (finding.anchor.id(&finding.origin.name()), finding.id_with_category());
        let is_free = !known.contains_key(own.as_str())
            && known
                .get(plain.as_str())
                .is_none_or(|it| it.has_category(&finding.description.category));
        let saved_id = |it: &&Standing| state.findings[it.saved].finding.id.clone();
        let choices = [
            earlier.get(&index).filter(|it| it.is_line_missing).map(saved_id),
            is_free.then_some(plain),
            Some(own.clone()),
            earlier.get(&index).map(saved_id),
        ];
        finding.id =
            choices.into_iter().flatten().find(|id| taken.insert(id.clone())).unwrap_or(own);
    }
}

/// Also true of a dismissed finding, whose dismissal can end.
fn panel_blocks(finding: &Finding) -> bool {
    finding.panel().is_some_and(PanelResult::blocks)
}

fn new_saved(
    finding: &Finding,
    report: &Report,
    context: &StepContext<'_>,
) -> Option<SavedFinding> {
    Some(SavedFinding {
        key: Digest::default().field(&finding.id).field(context.code.whole()).short_hex(),
        path: Default::default(),
        finding: FindingRef::new(finding, &context.code)?,
        claim: SavedClaim::new(finding, &report.redactor),
        blocked_on: Vec::new(),
        edited: BTreeSet::new(),
        unrelated_votes: 0,
        state: FindingState::Open { seen: context.code.seen([]) },
    })
}

/// Brings the record of a standing finding up to this version of the change.
fn keep_open(
    saved: &mut SavedFinding,
    standing: &Standing,
    report: &Report,
    context: &StepContext<'_>,
) {
    let (code, finding) = (&context.code, &report.findings[standing.index]);
    let &Standing { is_judged, is_line_missing, .. } = standing;
    match FindingRef::new(finding, code).filter(|_| !is_line_missing) {
        Some(mut current) => {
            // A copy of its line in a comment does not make it a finding about comments.
            current.location.is_comment &= saved.finding.location.is_comment;
            saved.finding = current;
            let path = shortened(&report.redactor.mask(finding.anchor.path().expose()), PATH_CHARS);
            let earlier = std::mem::replace(&mut saved.path, path);
            // The config is asked about this path, and a move to one that it leaves out lifts nothing.
            if !earlier.is_empty() && saved.profile(context).is_none() {
                saved.path = earlier;
            }
        }
        None => saved.finding.location.missing_in = Some(code.whole().clone()),
    }
    let vote = report.revotes.get(&RevoteKey::Finding(saved.key.clone())).map(|it| &it.result);
    let latest = finding.panel().filter(|it| !it.carried).or(vote).filter(|_| is_judged);
    let seen = match (&saved.state, latest) {
        (FindingState::Open { seen }, None) => seen.clone(),
        _ => code.seen(latest.iter().flat_map(|it| &it.shown).chain([finding.anchor.path()])),
    };
    saved.state = FindingState::Open { seen };
    if !finding.is_carried() {
        saved.claim = SavedClaim::new(finding, &report.redactor);
    }
    if is_judged {
        let version = saved.version(context);
        saved.blocked_on.retain(|earlier| *earlier != version);
        saved.blocked_on.push(version);
        saved.blocked_on.drain(..saved.blocked_on.len().saturating_sub(MAX_VERSIONS));
    }
}
