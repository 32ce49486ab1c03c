//! The body of an inline comment. The forge shows the code above it.

use super::card::{self, DISMISS_OFFER};
use super::causes::failed_votes;
use super::page::{self, Priority, Section};
use super::phrase::Phrase;
use super::{finding, wording};
use crate::report::Entry;
use crate::text::{Markdown, Untrusted};

/// Leaves room for a marker and a suggestion under GitHub's limit.
const MAX_BYTES: usize = 55_000;
const BLOCKING: &str = "🛑 **Blocking:** ";
const NOT_BLOCKING: &str = "🔸 **Not blocking:** ";
const FIXED: &str = "✅ **Fixed** as of ";
const OUTDATED: &str = "**Outdated:** the finding stands on new code as of ";

/// Why a comment no longer stands for a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resolution {
    Fixed,
    Outdated,
}

/// One comment for kept or dismissed findings on the same lines. A suggestion can follow it.
pub fn inline_comment(entries: &[&Entry]) -> Markdown {
    let sorted = finding::by_severity(entries.iter().copied());
    let parts = sorted.iter().enumerate().map(|(index, entry)| {
        let mut part = Markdown::default();
        part.markup(if index == 0 { "" } else { "---\n\n" }).append(&one_finding(entry));
        part
    });
    let failures = failed_votes(entries.iter().copied(), &[]).into_iter();
    let failures = failures.map(|it| Phrase::new("**Votes:** ").then(it).words("\n\n").markdown());
    let sections = [
        Section::new(Priority::Finding, Markdown::default(), parts),
        Section::new(Priority::Detail, Markdown::default(), failures),
    ];
    page::fit(&sections, MAX_BYTES).body
}

/// The text of an earlier comment under a note, without what is no longer true: its label, its
/// dismiss line and any earlier note.
pub fn resolved_comment(earlier: &str, how: Resolution, head: &Untrusted) -> String {
    let note = Phrase::new(if how == Resolution::Fixed { FIXED } else { OUTDATED });
    let is_stale =
        |line: &str| [FIXED, OUTDATED, DISMISS_OFFER].iter().any(|it| line.starts_with(it));
    let mut text = String::new();
    for line in earlier.lines().filter(|line| !is_stale(line)) {
        let unlabelled = line.strip_prefix(BLOCKING).or(line.strip_prefix(NOT_BLOCKING));
        // Without its label, the line must still not start a command.
        text.extend([
            if unlabelled.is_some() { "It was: " } else { "" },
            unlabelled.unwrap_or(line),
            "\n",
        ]);
    }
    format!("{}\n\n{}\n", note.text(head).markdown().as_str(), text.trim_matches('\n'))
}

fn one_finding(entry: &Entry) -> Markdown {
    let status = match &entry.dismissal {
        Some(dismissal) => Phrase::new("**Dismissed** ").then(wording::dismissal(dismissal)),
        None => Phrase::new(if entry.blocking { BLOCKING } else { NOT_BLOCKING })
            .then(finding::status(entry).unwrap_or(Phrase::new("not graded"))),
    };
    let heading = Phrase::new("#### ").then(finding::title(entry)).words("\n\n");
    let mut text = heading.then(status).words("\n\n").markdown();
    text.append(&card::explanation(entry)).append(&card::source_and_votes(entry));
    if entry.dismissal.is_none() {
        text.append(&finding::fix(entry).map(card::caution).unwrap_or_default());
        text.append(&card::dismiss_offer(entry));
    }
    text
}
