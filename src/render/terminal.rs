//! The report for a terminal: each finding with its code, as a compiler shows an error.
//!
//! Text is encoded before the layout sees it, and none of it starts a line.

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use super::causes::{Cause, causes, error_lines, failed_votes, notices};
use super::phrase::Phrase;
use super::{evidence, finding, wording};
use crate::diff::Side;
use crate::report::{Entry, Fix, Outcome, Record, Vote};
use crate::text::{Untrusted, terminal_text};

const LINE_CHARS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Off,
    On,
}

pub fn text(record: &Record, colour: Colour) -> String {
    let renderer = if colour == Colour::On { Renderer::styled() } else { Renderer::plain() };
    let (meta, causes) = (&record.meta, causes(record));
    let mut blocks: Vec<Vec<Group>> = Vec::new();
    for entry in finding::by_severity(&record.kept) {
        let level = match entry.blocking {
            true => Level::ERROR.with_name("blocking"),
            false if finding::is_rejected(entry) => Level::NOTE,
            false => Level::WARNING,
        };
        blocks.push(finding_groups(entry, level));
    }
    let unjudged = |entry| finding_groups(entry, Level::WARNING.with_name("unreviewed"));
    blocks.extend(record.unreviewed.iter().map(unjudged));
    blocks.extend(causes.iter().map(|cause| vec![gap(cause, record)]));

    let flags =
        meta.flags.iter().map(|flag| remark(Level::WARNING.with_name("flag"), wording::flag(flag)));
    let minor = record.minor.iter().map(|entry| {
        let text = finding::place(entry).words(": ").then(finding::sentences(entry));
        remark(Level::NOTE.with_name("minor"), text)
    });
    let dismissed = record.dismissed.iter();
    let dismissed = dismissed
        .map(|entry| remark(Level::NOTE.with_name("dismissed"), finding::dismissed(entry)));
    let votes = failed_votes(record.kept.iter().chain(&record.unreviewed), &causes);
    let votes = votes.into_iter().map(|failure| remark(Level::WARNING.with_name("vote"), failure));
    let accepted = meta.accepted.iter().map(|by| remark(Level::NOTE, wording::acceptance(by)));
    let notices = notices(record).into_iter().map(|notice| remark(Level::NOTE, notice));
    let errors = error_lines(record, &causes).into_iter().map(|line| remark(Level::ERROR, line));
    let remarks = minor.chain(flags).chain(dismissed).chain(accepted).chain(notices);
    let remarks = remarks.chain(votes).chain(errors);
    let remarks: String = remarks.map(|remark| renderer.render(&[remark]) + "\n").collect();

    let mut report: String = blocks.iter().map(|groups| renderer.render(groups) + "\n\n").collect();
    if !remarks.is_empty() {
        report += &(remarks + "\n");
    }
    report + &verdict(record, colour)
}

fn verdict(record: &Record, colour: Colour) -> String {
    let style = match record.outcome {
        _ if colour == Colour::Off => Style::new(),
        Outcome::Pass => AnsiColor::BrightGreen.on_default().bold(),
        Outcome::Incomplete => AnsiColor::Yellow.on_default().bold(),
        Outcome::Blocked | Outcome::Error => AnsiColor::BrightRed.on_default().bold(),
    };
    let mut verdict = format!("{style}{}{style:#}\n", wording::headline(record).plain());
    if !record.coverage.is_empty() {
        let coverage = wording::scope(record).words(": ").then(wording::coverage(record));
        let usage = Phrase::new("Used ").then(wording::usage(record));
        for line in [coverage].into_iter().chain(wording::method(record)).chain([usage]) {
            verdict += &format!("  {}\n", line.plain());
        }
    }
    verdict
}

fn remark(level: Level<'static>, words: Phrase) -> Group<'static> {
    Group::with_title(level.secondary_title(words.plain()))
}

fn note(level: Level<'static>, name: &'static str, words: Phrase) -> Element<'static> {
    level.with_name(name).message(words.plain()).into()
}

fn finding_groups(entry: &Entry, level: Level<'static>) -> Vec<Group<'static>> {
    let title = level.primary_title(finding::title(entry).plain());
    let instruction = entry.instruction.iter().map(|said| {
        let words = Phrase::new("in ").text(&said.source).words(": ").text(&said.quote);
        note(Level::NOTE, "instruction", words)
    });
    let group = (title.id(finding::kind(entry).plain()).element(code(entry)))
        .element(note(Level::NOTE, "problem", Phrase::default().prose(&entry.summary)))
        .elements(instruction)
        .elements(finding::advice(entry).map(|advice| note(Level::HELP, "what to do", advice)))
        .elements(finding::status(entry).map(|status| note(Level::NOTE, "grade", status)))
        .element(note(Level::NOTE, "note", finding::source(entry)))
        .elements(entry.votes.iter().map(vote));
    [group].into_iter().chain(finding::fix(entry).map(fix)).collect()
}

fn code(entry: &Entry) -> Element<'static> {
    let path = wording::path(&entry.file, None).plain();
    let mut source = String::new();
    let (mut first, mut cited) = (None, None);
    for row in evidence::rows(entry).iter().filter(|row| row.number.is_some()) {
        first = first.or(row.number);
        let line = terminal_text(&row.text.into(), LINE_CHARS);
        if row.cited {
            let end = line.trim_end().len();
            cited = Some(source.len() + end - line.trim().len()..source.len() + end);
        }
        source += &(line + "\n");
    }
    let (Some(first), Some(cited)) = (first, cited) else { return Origin::path(path).into() };
    let label = (entry.side == Side::Old).then_some("the change removes this line");
    let snippet = Snippet::source(source).path(path).line_start(first as usize).fold(false);
    snippet.annotation(AnnotationKind::Primary.span(cited).label(label)).into()
}

fn vote(vote: &Vote) -> Element<'static> {
    let name = match vote.keep {
        Some(true) => "keep",
        Some(false) => "reject",
        None => "failed",
    };
    note(Level::NOTE, name, finding::vote(vote))
}

fn fix(fix: &Fix) -> Group<'static> {
    let lines = fix.replacement.expose().lines();
    let source: String =
        lines.map(|line| terminal_text(&Untrusted::from(line), LINE_CHARS) + "\n").collect();
    let title = match fix.end_line.saturating_sub(fix.start_line) {
        0 => format!("replace line {} with", fix.start_line),
        _ => format!("replace lines {} to {} with", fix.start_line, fix.end_line),
    };
    let code = Snippet::<annotate_snippets::Annotation>::source(source);
    let caution = Some(&fix.caution).filter(|caution| !caution.is_empty());
    (Level::HELP.secondary_title(title))
        .element(code.line_start(fix.start_line as usize).fold(false))
        .elements(
            caution.map(|caution| note(Level::NOTE, "caution", Phrase::default().text(caution))),
        )
}

fn gap(cause: &Cause, record: &Record) -> Group<'static> {
    let open = cause.gating && record.outcome != Outcome::Pass;
    let level = if open { Level::ERROR } else { Level::WARNING };
    let mut remedy = Phrase::new(cause.remedy());
    if open && cause.reason.is_liftable() && record.meta.pull_request.is_none() {
        remedy = remedy.words(". For a change that you trust, --allow-incomplete lifts this gap");
    }
    level.with_name("gap").primary_title(cause.what()).id(cause.reason.as_str()).elements([
        note(Level::NOTE, "where", cause.extent()),
        note(Level::NOTE, "detail", cause.detail()),
        note(Level::HELP, "help", remedy),
    ])
}
