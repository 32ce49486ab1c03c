//! Log lines and GitHub annotations. Each starts with fixed words.

use super::causes::{causes, error_lines, failed_votes, notices};
use super::phrase::Phrase;
use super::{finding, wording};
use crate::diff::Side;
use crate::report::{Entry, Outcome, Record};
use crate::text::{Annotation, Level, LogLine, MASK, Untrusted, json_line};

/// The runner shows no more of one level for a step.
const MAX_ANNOTATIONS_PER_LEVEL: usize = 10;
/// The JSON result holds the rest.
const MAX_LINES_PER_KIND: usize = 200;

/// One line of the log, and the annotation that says the same.
struct LogItem {
    line: LogLine,
    annotation: Option<Annotation>,
}

/// The whole result in brief. The verdict is last, where a reader of a log starts.
pub fn log_lines(record: &Record) -> Vec<LogLine> {
    let lines = items(record).into_iter().flatten().map(|item| item.line);
    lines.chain(totals(record)).collect()
}

/// The log beside [`annotations`], which the runner prints into it too.
pub fn log_lines_without_annotation(record: &Record) -> Vec<LogLine> {
    let rest = items(record).into_iter().flatten().filter(|item| item.annotation.is_none());
    rest.map(|item| item.line).chain(totals(record)).collect()
}

/// What fails the check is an error, and comes first.
pub fn annotations(record: &Record) -> Vec<Annotation> {
    items(record).into_iter().rev().flatten().filter_map(|item| item.annotation).collect()
}

/// One list for each kind of line, from the least to the most important.
fn items(record: &Record) -> Vec<Vec<LogItem>> {
    let (meta, causes) = (&record.meta, causes(record));
    let (blocking, advisory): (Vec<_>, Vec<_>) =
        finding::by_severity(&record.kept).into_iter().partition(|entry| entry.blocking);
    let waived = record.outcome == Outcome::Pass || meta.accepted.is_some();

    let notices = notices(record).into_iter().map(|it| LogItem::new("notice: ", it));
    let flags = meta.flags.iter().map(|flag| {
        let item = LogItem::new("flag: ", wording::flag(flag));
        item.annotated(
            Level::Notice,
            Phrase::new(flag.code.as_str()),
            flag.file.as_ref(),
            flag.line,
        )
    });
    let dismissed =
        record.dismissed.iter().map(|it| LogItem::new("dismissed: ", finding::dismissed(it)));
    let votes = failed_votes(record.kept.iter().chain(&record.unreviewed), &causes);
    let votes = votes.into_iter().map(|failure| {
        LogItem::new("vote: ", failure).annotated(
            Level::Warning,
            Phrase::new("Votes failed"),
            None,
            None,
        )
    });
    let gaps = causes.iter().map(|cause| {
        let place = Phrase::new(cause.reason.as_str()).words(" in ").then(cause.extent());
        let text = place.words(": ").then(cause.detail()).words(". ").words(cause.remedy());
        let level = if cause.gating && !waived { Level::Error } else { Level::Warning };
        LogItem::new("gap: ", text).annotated(level, Phrase::new(cause.what()), None, None)
    });
    let accepted =
        meta.accepted.iter().map(|by| LogItem::new("accepted: ", wording::acceptance(by)));
    let errors = error_lines(record, &causes).into_iter().map(|line| {
        LogItem::new("error: ", line).annotated(Level::Error, wording::headline(record), None, None)
    });
    let mut kinds = vec![
        limited(notices),
        limited(flags),
        limited(dismissed),
        findings("minor: ", &record.minor, None),
        findings("finding: ", advisory, Some(Level::Warning)),
        findings("unreviewed: ", &record.unreviewed, Some(Level::Warning)),
        limited(votes),
        limited(gaps),
        limited(accepted),
        findings("blocking: ", blocking, Some(Level::Error)),
        limited(errors),
    ];
    let mut counts = [0; 3];
    for item in kinds.iter_mut().rev().flatten() {
        item.annotation.take_if(|annotation| {
            counts[annotation.level as usize] += 1;
            counts[annotation.level as usize] > MAX_ANNOTATIONS_PER_LEVEL
        });
    }
    kinds
}

fn limited(mut items: impl ExactSizeIterator<Item = LogItem>) -> Vec<LogItem> {
    let mut first: Vec<_> = items.by_ref().take(MAX_LINES_PER_KIND).collect();
    if let more @ 1.. = items.len() {
        first.push(LogItem::new(
            "and ",
            Phrase::default().number(more as u64).words(" more in the result"),
        ));
    }
    first
}

fn findings<'r>(
    start: &'static str,
    entries: impl IntoIterator<Item = &'r Entry>,
    level: Option<Level>,
) -> Vec<LogItem> {
    limited(Vec::from_iter(entries).into_iter().map(|entry| {
        let facts = finding::facts(entry).chain([Phrase::new("id ").short(&entry.id, 32)]);
        let text = finding::kind(entry).words(" in ").then(finding::place(entry)).words(": ");
        let text = text.then(finding::sentences(entry)).words(" (");
        let item = LogItem::new(start, text.then(Phrase::joined(facts, "; ")).words(")"));
        // An annotation counts lines in the new file, where a removed line has no number.
        let line = entry.line.filter(|_| entry.side == Side::New);
        match level.filter(|_| !finding::is_rejected(entry)) {
            Some(level) => item.annotated(level, finding::title(entry), Some(&entry.file), line),
            None => item,
        }
    }))
}

fn totals(record: &Record) -> Vec<LogLine> {
    let mut lines = Vec::new();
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

/// Counts the masks in the result's text. Masking happens in many places, and none keeps a count.
fn masks(record: &Record) -> usize {
    let Record { kept, minor, discarded, unreviewed, dismissed, coverage, meta, .. } = record;
    let texts = json_line(&(kept, minor, discarded, unreviewed, dismissed, meta));
    let names = coverage.iter().map(|file| file.file.expose());
    names.chain([texts.as_str()]).map(|text| text.matches(MASK).count()).sum()
}

impl LogItem {
    fn new(start: &'static str, text: Phrase) -> Self {
        Self { line: text.log(start), annotation: None }
    }

    fn annotated(
        self,
        level: Level,
        title: Phrase,
        file: Option<&Untrusted>,
        line: Option<u32>,
    ) -> Self {
        let (title, message) = (title.log("quorum: "), self.line.clone());
        let file = file.filter(|file| !file.is_empty()).cloned();
        Self { annotation: Some(Annotation { level, title, file, line, message }), ..self }
    }
}
