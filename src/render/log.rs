//! Log lines and annotations. Each starts with fixed words.

use std::collections::BTreeMap;

use super::causes::causes;
use super::phrase::Phrase;
use super::wording;
use crate::diff::Side;
use crate::report::{Entry, Outcome, Record};
use crate::text::{Annotation, Level, LogLine, MASK, Untrusted, json_line};

/// The runner shows no more of one level for a step.
const ANNOTATIONS_PER_LEVEL: usize = 10;
/// Of each kind. The result holds them all.
const LINES_PER_KIND: usize = 200;

/// The whole result in brief. The verdict is last, where a reader of a log starts.
pub fn log_lines(record: &Record) -> Vec<LogLine> {
    let meta = &record.meta;
    let (blocking, advice): (Vec<_>, Vec<_>) = record.kept.iter().partition(|entry| entry.blocking);
    let dismissed = record.dismissed.iter().map(|entry| {
        let by = entry.dismissal.as_ref().map(wording::dismissal).unwrap_or_default();
        wording::kind(entry).words(" in ").then(wording::place(entry)).words(", ").then(by)
    });
    let errors = meta.error.iter().flat_map(|error| error.expose().lines());
    let mut lines = Vec::new();
    let mut add = |start, phrases: &mut dyn Iterator<Item = Phrase>| {
        lines.extend(phrases.take(LINES_PER_KIND).map(|phrase| phrase.log(start)));
        if let more @ 1.. = phrases.count() {
            lines.push(LogLine::new(start).number(more as u64).words(" more are in the result"));
        }
    };
    add("notice: ", &mut meta.notices.iter().map(|notice| Phrase::default().text(notice)));
    add("flag: ", &mut meta.flags.iter().map(wording::flag));
    add("dismissed: ", &mut { dismissed });
    add("finding: ", &mut advice.into_iter().map(finding));
    add("unreviewed: ", &mut record.unreviewed.iter().map(finding));
    add("vote: ", &mut failed_votes(record.kept.iter().chain(&record.unreviewed)));
    add("gap: ", &mut causes(record).iter().map(|cause| cause.sentence()));
    add("accepted: ", &mut meta.accepted.iter().map(wording::acceptance));
    add("blocking: ", &mut blocking.into_iter().map(finding));
    add("error: ", &mut errors.map(|line| Phrase::default().text(&line.into())));
    if let masks @ 1.. = masks(record) {
        lines.push(LogLine::new("redacted: secrets masked in the result: ").number(masks as u64));
    }
    if !record.coverage.is_empty() {
        let coverage = wording::scope(record).words(": ").then(wording::coverage(record));
        lines.extend([coverage.log("coverage: "), wording::usage(record).log("usage: ")]);
    }
    lines.push(wording::headline(record).log("verdict: "));
    lines
}

/// Counted here, since evidence and a server's words are masked long before the result is made.
fn masks(record: &Record) -> usize {
    let Record { kept, discarded, unreviewed, dismissed, coverage, meta, .. } = record;
    let texts = json_line(&(kept, discarded, unreviewed, dismissed, meta));
    let names = coverage.iter().map(|file| file.file.expose());
    names.chain([texts.as_str()]).map(|text| text.matches(MASK).count()).sum()
}

/// Why votes failed. One outage is one line, however many votes it took.
fn failed_votes<'r>(entries: impl IntoIterator<Item = &'r Entry>) -> impl Iterator<Item = Phrase> {
    let votes = entries.into_iter().flat_map(|entry| &entry.votes);
    let mut counts: BTreeMap<&Untrusted, usize> = BTreeMap::new();
    for error in votes.filter_map(|vote| vote.error.as_ref()) {
        *counts.entry(error).or_default() += 1;
    }
    counts.into_iter().map(|(error, count)| {
        Phrase::default().number(count as u64).words(" failed: ").short(error, 600)
    })
}

fn finding(entry: &Entry) -> Phrase {
    wording::kind(entry).words(" in ").then(wording::place(entry)).words(": ").then(claim(entry))
}

fn claim(entry: &Entry) -> Phrase {
    let claim = Phrase::default().text(&entry.summary);
    claim.words(" (").then(wording::grounds(entry)).words("; id ").short(&entry.id, 32).words(")")
}

/// What fails the check is an error, and comes first.
pub fn annotations(record: &Record) -> Vec<Annotation> {
    let waived = record.outcome == Outcome::Pass || record.meta.accepted.is_some();
    let open = |gating: bool| if gating && !waived { Level::Error } else { Level::Warning };
    let general = |level, title: Phrase, message: Phrase| Annotation {
        level,
        title: title.log("quorum: "),
        file: None,
        line: None,
        message: message.log(""),
    };
    let (blocking, advice): (Vec<_>, Vec<_>) = record.kept.iter().partition(|entry| entry.blocking);
    let errors = record.meta.error.iter().flat_map(|error| error.expose().lines()).map(|line| {
        general(Level::Error, wording::headline(record), Phrase::new("Cause: ").text(&line.into()))
    });
    let gaps = causes(record).into_iter().map(|cause| {
        let message = Phrase::new("Gap: ").then(cause.sentence()).words(". ").words(cause.remedy());
        general(open(cause.gating), Phrase::new(cause.what()), message)
    });
    let flags = record.meta.flags.iter().map(|flag| Annotation {
        file: flag.file.clone().filter(|file| !file.is_empty()),
        line: flag.line,
        ..general(
            Level::Notice,
            Phrase::new(flag.code.as_str()),
            Phrase::new("Look here: ").text(&flag.detail),
        )
    });
    let all = (blocking.into_iter().map(|entry| on_line(entry, Level::Error, "Blocking: ")))
        .chain(errors)
        .chain(gaps)
        .chain(record.unreviewed.iter().map(|entry| on_line(entry, Level::Warning, "Not judged: ")))
        .chain(advice.into_iter().map(|entry| on_line(entry, Level::Warning, "Not blocking: ")))
        .chain(flags);
    let mut shown = [0; 3];
    all.filter(|annotation| {
        shown[annotation.level as usize] += 1;
        shown[annotation.level as usize] <= ANNOTATIONS_PER_LEVEL
    })
    .collect()
}

fn on_line(entry: &Entry, level: Level, start: &'static str) -> Annotation {
    // An annotation counts lines in the new file, where a removed line has no number.
    let (line, message) = match entry.side {
        Side::New => (entry.line, claim(entry)),
        Side::Old => (None, wording::place(entry).words(": ").then(claim(entry))),
    };
    let message = Phrase::joined([message].into_iter().chain(failed_votes([entry]).take(1)), ". ");
    Annotation {
        level,
        title: wording::title(entry).log("quorum: "),
        file: Some(entry.file.clone()).filter(|file| !file.is_empty()),
        line,
        message: message.log(start),
    }
}
