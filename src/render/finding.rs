//! What is said of one finding, in the same words for every output. A result of an earlier release
//! has no title, advice, grade or reason for not blocking, so each of them has a fallback.

use std::cmp::Reverse;

use super::phrase::Phrase;
use super::wording;
use crate::diff::Side;
use crate::report::{Entry, Fix, NotBlocking, Severity, Vote};

const TITLE_CHARS: usize = 100;
/// Titles for findings that have none.
const WEAKNESSES: [(&str, &str); 20] = [
    ("CWE-20", "Unchecked input"),
    ("CWE-22", "Path traversal"),
    ("CWE-78", "Command injection"),
    ("CWE-79", "Cross-site scripting"),
    ("CWE-89", "SQL injection"),
    ("CWE-94", "Code injection"),
    ("CWE-200", "Exposed information"),
    ("CWE-287", "Broken authentication"),
    ("CWE-295", "Unchecked certificate"),
    ("CWE-306", "Missing authentication"),
    ("CWE-327", "Weak cryptography"),
    ("CWE-352", "Cross-site request forgery"),
    ("CWE-502", "Unsafe deserialization"),
    ("CWE-506", "Malicious code"),
    ("CWE-601", "Open redirect"),
    ("CWE-787", "Out-of-bounds write"),
    ("CWE-798", "Hard-coded credentials"),
    ("CWE-862", "Missing authorization"),
    ("CWE-863", "Incorrect authorization"),
    ("CWE-918", "Server-side request forgery"),
];

/// Blocking findings first, then the most severe. Dismissed ones and rejected hits come last.
pub(super) fn by_severity<'r>(entries: impl IntoIterator<Item = &'r Entry>) -> Vec<&'r Entry> {
    let mut entries = Vec::from_iter(entries);
    entries.sort_by_key(|entry| {
        let stands = entry.dismissal.is_none() && !is_rejected(entry);
        Reverse((entry.blocking, stands, entry.shown_severity()))
    });
    entries
}

/// Its own title, else its weakness, rule or category in words, else the start of its problem.
pub(super) fn title(entry: &Entry) -> Phrase {
    let name = entry.rule.as_ref().unwrap_or(&entry.category).expose().replace(['-', '_'], " ");
    let name = name.trim();
    let weakness = WEAKNESSES.iter().find(|(id, _)| *id == entry.category.expose());
    let title = if !entry.title.expose().trim().is_empty() {
        entry.title.clone()
    } else if let Some((_, words)) = weakness {
        return Phrase::new(words);
    } else if !name.is_empty() && name.chars().all(|c| c.is_ascii_alphabetic() || c == ' ') {
        (name[..1].to_ascii_uppercase() + &name[1..]).into()
    } else {
        let sentence = entry.summary.expose().split(". ").next().unwrap_or_default();
        match sentence.trim().trim_end_matches('.') {
            "" => return Phrase::new("Finding"),
            sentence => sentence.into(),
        }
    };
    Phrase::default().short_prose(&title, TITLE_CHARS)
}

/// A finder that gives no title gets the start of its problem as one.
fn title_repeats_problem(entry: &Entry) -> bool {
    let title = entry.title.expose().trim_end_matches('…');
    !title.is_empty() && entry.summary.expose().starts_with(title)
}

/// What to do. `None` where no advice was given, or the finding is dismissed.
pub(super) fn advice(entry: &Entry) -> Option<Phrase> {
    let is_given = !entry.advice.expose().trim().is_empty();
    (is_given && entry.dismissal.is_none()).then(|| Phrase::default().prose(&entry.advice))
}

/// The title, the problem and what to do, for an output that has no layout.
pub(super) fn sentences(entry: &Entry) -> Phrase {
    let title =
        if title_repeats_problem(entry) { Phrase::default() } else { title(entry).words(". ") };
    let problem = title.prose(&entry.summary);
    Phrase::joined([problem].into_iter().chain(advice(entry)), " What to do: ")
}

/// A rule's fix, unless the panel rejected the hit.
pub(super) fn fix(entry: &Entry) -> Option<&Fix> {
    entry.fix.as_ref().filter(|_| !is_rejected(entry))
}

pub(super) fn place(entry: &Entry) -> Phrase {
    let place = wording::path(&entry.file, entry.line);
    if entry.side == Side::Old { place.words(" (removed)") } else { place }
}

/// The rule, or else the finder's category.
pub(super) fn kind(entry: &Entry) -> Phrase {
    Phrase::default().short(entry.rule.as_ref().unwrap_or(&entry.category), 80)
}

/// Whether it is a rule's hit that the panel voted against.
pub(super) fn is_rejected(entry: &Entry) -> bool {
    not_blocking(entry) == Some(NotBlocking::RejectedByPanel)
}

fn not_blocking(entry: &Entry) -> Option<NotBlocking> {
    let is_kept = entry.dismissal.is_none() && (entry.rule.is_some() || entry.confidence.is_some());
    let all_voted = entry.votes.iter().all(|vote| vote.keep.is_some());
    entry.not_blocking.or(match (entry.kept_votes, entry.confidence) {
        _ if entry.blocking || !is_kept => None,
        (None, _) => Some(NotBlocking::BelowGate),
        (_, None) if all_voted => Some(NotBlocking::RejectedByPanel),
        _ if entry.kept_votes == entry.total_votes => Some(NotBlocking::AdvisoryProfile),
        _ => Some(NotBlocking::Confidence),
    })
}

/// The severity, and for a finding that stands and does not block, the reason.
pub(super) fn status(entry: &Entry) -> Option<Phrase> {
    let shown = entry.shown_severity();
    let reason = match (not_blocking(entry), entry.grade) {
        (Some(NotBlocking::BelowGate), None) => {
            Some(Phrase::new("below the level at which a rule blocks"))
        }
        (Some(NotBlocking::BelowGate), Some(grade)) if Some(grade.severity) != shown => {
            let graded = Phrase::new("graded ").words(grade.severity.as_str());
            Some(graded.words(" by the panel, below the level that blocks"))
        }
        (Some(NotBlocking::AdvisoryProfile), Some(grade)) if !grade.introduced => {
            Some(Phrase::new("older than this change"))
        }
        (Some(reason), _) => Some(Phrase::new(match reason {
            NotBlocking::BelowGate => "below the level that blocks",
            NotBlocking::OlderThanChange => "older than this change",
            NotBlocking::Confidence => "too few votes to block",
            NotBlocking::AdvisoryProfile => "from a profile that only advises",
            NotBlocking::RejectedByPanel => "rejected by the panel",
        })),
        // This is why a finding one step below `blockAt` blocks.
        (None, Some(grade)) if entry.blocking && grade.weakens && Some(grade.severity) != shown => {
            let graded = Phrase::new("graded ").words(grade.severity.as_str());
            Some(graded.words(" by the panel, and weakens a safeguard"))
        }
        (None, Some(grade)) if entry.blocking && grade.weakens => {
            (grade.severity < Severity::Critical).then(|| Phrase::new("weakens a safeguard"))
        }
        (None, _) => None,
    };
    let severity = shown.map(|severity| Phrase::new(severity.as_str()).words(" severity"));
    severity.into_iter().chain(reason).reduce(|first, second| first.words(", ").then(second))
}

/// The status, the count of votes, and whether it is from an earlier review.
pub(super) fn facts(entry: &Entry) -> impl Iterator<Item = Phrase> + use<> {
    [status(entry), vote_count(entry), carried(entry)].into_iter().flatten()
}

/// The rule or the panel that raised it, and its category.
pub(super) fn source(entry: &Entry) -> Phrase {
    let rule = entry.rule.as_ref().map(|rule| Phrase::new("the rule ").short(rule, 80));
    let panel = entry.profile.as_ref().map(|profile| {
        let level = entry.confidence.map(|level| Phrase::new(level.as_str()).words(" confidence"));
        let count = Phrase::joined(vote_count(entry).into_iter().chain(level), ", ");
        Phrase::new("the ").short(profile, 80).words(" panel (").then(count).words(")")
    });
    let mut source =
        Phrase::new("From ").then(Phrase::joined(rule.into_iter().chain(panel), " and "));
    if !entry.category.is_empty() {
        source = source.words(", as ").short(&entry.category, 80);
    }
    Phrase::joined([source].into_iter().chain(carried(entry)), "; ")
}

/// The lens, and the voter's explanation if it gave one.
pub(super) fn vote(vote: &Vote) -> Phrase {
    let lens = Phrase::default().short(&vote.lens, 80);
    if vote.reasoning.is_empty() { lens } else { lens.words(": ").prose(&vote.reasoning) }
}

fn vote_count(entry: &Entry) -> Option<Phrase> {
    let split = Phrase::default().number(entry.kept_votes? as u64).words(" of ");
    let split = split.count(entry.total_votes?, "vote", "votes").words(" to keep");
    Some(match entry.votes.iter().filter(|vote| vote.keep.is_none()).count() {
        0 => split,
        failed => split.words(", ").count(failed, "failed", "failed"),
    })
}

fn carried(entry: &Entry) -> Option<Phrase> {
    entry.carried.then(|| Phrase::new("still open from an earlier review"))
}

/// One line for a dismissed finding.
pub(super) fn dismissed(entry: &Entry) -> Phrase {
    let by = entry.dismissal.as_ref().map(wording::dismissal).unwrap_or_default();
    kind(entry).words(" in ").then(place(entry)).words(", ").then(by)
}
