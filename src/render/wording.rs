//! What is said of a result, in the same words for every output.

use std::collections::BTreeMap;

use super::phrase::Phrase;
use crate::report::{Acceptance, Dismissal, Flag, GapReason, Outcome, Record, ReviewMode, Status};
use crate::text::Untrusted;

const PATH_CHARS: usize = 260;

pub(super) fn headline(record: &Record) -> Phrase {
    let blocking = record.kept.iter().filter(|entry| entry.blocking).count();
    let unread = record.coverage.iter().filter(|file| file.status == Status::Gap).count();
    let has_gaps = !record.meta.incomplete.is_empty() || !record.unreviewed.is_empty();
    let lacks_only_votes =
        record.meta.incomplete.iter().all(|gap| gap.reason == GapReason::VoteFailed);
    let verdict = match record.outcome {
        Outcome::Blocked => Phrase::new("Blocked by ").count(blocking, "finding", "findings"),
        Outcome::Error if record.exit_code == 2 => {
            return Phrase::new("Not reviewed: the set-up or the input is wrong");
        }
        Outcome::Error => return Phrase::new("No verdict: the review failed"),
        Outcome::Incomplete if unread > 0 => Phrase::new("Incomplete: ")
            .number(unread as u64)
            .words(" of ")
            .count(record.coverage.len(), "file", "files")
            .words(" not fully reviewed"),
        Outcome::Incomplete if lacks_only_votes => {
            Phrase::new("Incomplete: votes that could change the verdict are missing")
        }
        Outcome::Incomplete => Phrase::new("Incomplete: part of the review is missing"),
        Outcome::Pass if has_gaps && record.meta.accepted.is_some() => {
            Phrase::new("Passed, with gaps that a maintainer accepted")
        }
        Outcome::Pass if has_gaps => Phrase::new("Passed, with gaps that do not gate"),
        Outcome::Pass if !record.kept.is_empty() => Phrase::new("Passed, with ").count(
            record.kept.len(),
            "finding that does not block",
            "findings that do not block",
        ),
        Outcome::Pass if !record.minor.is_empty() => {
            Phrase::new("Passed, with ").count(record.minor.len(), "minor remark", "minor remarks")
        }
        Outcome::Pass if !record.dismissed.is_empty() => Phrase::new("Passed, with ").count(
            record.dismissed.len(),
            "dismissed finding",
            "dismissed findings",
        ),
        Outcome::Pass if record.coverage.is_empty() => {
            return Phrase::new("Passed: the change is empty, so there was nothing to review");
        }
        Outcome::Pass if !record.meta.flags.is_empty() => Phrase::new(
            "Passed with no findings, but ",
        )
        .count(record.meta.flags.len(), "place is worth a look", "places are worth a look"),
        Outcome::Pass => Phrase::new("Passed with no findings"),
    };
    // A model can be set up and still go unasked, where no profile that runs reads code.
    let unasked = record.meta.usage.calls == 0
        && record.coverage.iter().any(|file| file.status == Status::RulesOnly);
    let rules_only = record.meta.mode == ReviewMode::RulesOnly || unasked;
    let binaries = record.coverage.iter().filter(|file| file.status == Status::Binary).count();
    let verdict = match binaries {
        0 => verdict,
        _ => verdict.words("; ").count(binaries, "binary file", "binary files").words(" not read"),
    };
    if rules_only { verdict.words(" (rules only, no model)") } else { verdict }
}

/// What was read, as in "3 files (+20 -4) at 1a2b3c4".
pub(super) fn scope(record: &Record) -> Phrase {
    let files = &record.coverage;
    let added = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.added as u64));
    let removed = files.iter().fold(0, |sum: u64, file| sum.saturating_add(file.removed as u64));
    let scope = Phrase::default().count(files.len(), "file", "files");
    let scope = scope.words(" (+").number(added).words(" -").number(removed).words(")");
    match &record.meta.head {
        Some(head) => scope.words(" at ").then(commit(head)),
        None => scope,
    }
}

fn commit(id: &Untrusted) -> Phrase {
    let is_id = id.expose().bytes().all(|byte| byte.is_ascii_hexdigit());
    let start = id.expose().get(..7).filter(|_| is_id);
    Phrase::default().short(&start.map_or_else(|| id.clone(), Untrusted::from), 64)
}

pub(super) fn path(file: &Untrusted, line: Option<u32>) -> Phrase {
    let file = match crate::text::terminal_text(file, PATH_CHARS) {
        unnamed if unnamed.is_empty() => "(unnamed file)".to_owned(),
        file => file,
    };
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    Phrase::default().text(&(file + &line).into())
}

pub(super) fn dismissal(dismissal: &Dismissal) -> Phrase {
    Phrase::new("by ").short(&dismissal.by, 80).words(": ").prose(&dismissal.reason)
}

pub(super) fn acceptance(accepted: &Acceptance) -> Phrase {
    let who = Phrase::new("The gaps of ").then(commit(&accepted.head)).words(" were accepted by ");
    who.short(&accepted.by, 80).words(": ").prose(&accepted.reason)
}

pub(super) fn flag(flag: &Flag) -> Phrase {
    let kind = Phrase::new(flag.code.as_str());
    let kind = match &flag.file {
        Some(file) => kind.words(" in ").then(path(file, flag.line)),
        None => kind,
    };
    kind.words(": ").prose(&flag.detail)
}

/// How many files have each status.
pub(super) fn coverage(record: &Record) -> Phrase {
    let mut counts = BTreeMap::new();
    for file in &record.coverage {
        *counts.entry(file.status).or_insert(0) += 1;
    }
    if let [status] = Vec::from_iter(counts.keys())[..] {
        return match (record.coverage.len(), *status) {
            (1, status) => Phrase::new(status_words(status)),
            (_, Status::Gap) => Phrase::new("none fully reviewed"),
            (_, status) => Phrase::new("all ").words(status_words(status)),
        };
    }
    let count =
        |(status, count)| Phrase::default().number(count).words(" ").words(status_words(status));
    Phrase::joined(counts.into_iter().map(count), ", ")
}

pub(super) fn status_words(status: Status) -> &'static str {
    match status {
        Status::Reviewed => "reviewed",
        Status::RulesOnly => "read by the rules only",
        Status::Excluded => "excluded by the config",
        Status::Binary => "binary",
        Status::NoContent => "without changed lines",
        Status::Carried => "unchanged since an earlier review",
        Status::Gap => "not fully reviewed",
    }
}

/// How the review went, a sentence for each fact that applies.
pub(super) fn method(record: &Record) -> Vec<Phrase> {
    let read = record.meta.rules_read;
    let whole =
        || Phrase::new("The rules read ").count(read.whole_files, "whole file", "whole files");
    let rules = match (read.whole_files, read.hunks_only) {
        (0, 0) => None,
        (_, 0) => Some(whole()),
        (0, hunks) => {
            Some(Phrase::new("The rules read only the hunks of ").count(hunks, "file", "files"))
        }
        (_, hunks) => Some(whole().words(", and only the hunks of ").number(hunks as u64)),
    };
    let profiles = record.meta.profiles.values();
    let invalid =
        profiles.fold(0, |sum: usize, profile| sum.saturating_add(profile.invalid_findings));
    let dropped = (invalid > 0).then(|| {
        let claims = Phrase::new("Dropped ").count(invalid, "claim", "claims");
        claims.words(" of the finder that cited no line of the change")
    });
    let discarded = (!record.discarded.is_empty()).then(|| {
        Phrase::new("The panel discarded ").count(record.discarded.len(), "claim", "claims")
    });
    [rules, discarded, dropped].into_iter().flatten().collect()
}

/// Calls, tokens, cost and time.
pub(super) fn usage(record: &Record) -> Phrase {
    let (meta, usage) = (&record.meta, record.meta.usage);
    let time = match meta.duration_ms {
        ms @ 0..1000 => Phrase::default().number(ms).words(" ms"),
        ms => Phrase::default().decimal(ms as f64 / 1000.0, 1).words(" s"),
    };
    if usage.calls == 0 {
        return Phrase::new("no model call, ").then(time);
    }
    let mut said = Phrase::default().count(usage.calls as usize, "model call", "model calls");
    if !meta.models.is_empty() {
        let models = meta.models.iter().take(5).map(|model| Phrase::default().short(model, 80));
        said = said.words(" to ").then(Phrase::joined(models, ", "));
    }
    said = said.words(", ").number(usage.input_tokens).words(" tokens in");
    if usage.cached_tokens > 0 {
        said = said.words(" (").number(usage.cached_tokens).words(" cached)");
    }
    said = said.words(" and ").number(usage.output_tokens).words(" out, ");
    if let Some(cost) = usage.cost_usd {
        said = said.decimal(cost, if cost < 0.1 { 4 } else { 2 }).words(" USD, ");
    }
    said.then(time)
}
