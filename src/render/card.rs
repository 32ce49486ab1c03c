//! One finding in Markdown: as a full card, as an item of a list, and the parts of both.

use super::phrase::Phrase;
use super::{evidence, finding, wording};
use crate::report::{Entry, Fix};
use crate::text::{Markdown, Untrusted};

pub(super) const DISMISS_OFFER: &str = "If this is wrong, a maintainer can comment: ";
/// Of a blocking finding's problem in a list, so that many of them fit into one comment.
const BRIEF_CHARS: usize = 300;

/// Where a report is read, which decides whether it offers commands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ReadIn {
    /// Maintainers can answer with a command.
    PullRequest,
    Elsewhere,
}

/// A blocking finding in full.
pub(super) fn card(entry: &Entry, read_in: ReadIn) -> Markdown {
    let heading = Phrase::new("### 🛑 ").then(finding::title(entry)).words("\n\n");
    let place = [Some(finding::place(entry)), finding::status(entry)];
    let mut card = heading.then(Phrase::joined(place.into_iter().flatten(), " · ")).markdown();
    card.markup("\n\n").append(&explanation(entry)).append(&code_votes_and_fix(entry));
    if read_in == ReadIn::PullRequest {
        card.append(&dismiss_offer(entry));
    }
    card
}

/// What [`list_item`] leaves out.
pub(super) fn supplement(entry: &Entry) -> Markdown {
    let heading = Phrase::new("#### ").then(finding::title(entry)).words(" in ");
    let mut card = heading.then(finding::place(entry)).words("\n\n").markdown();
    card.append(&instruction(entry)).append(&code_votes_and_fix(entry));
    card
}

pub(super) fn list_item(entry: &Entry, read_in: ReadIn) -> Markdown {
    let mut item = Phrase::new("- **").then(finding::title(entry)).words("** in ");
    item = item.then(finding::place(entry));
    for fact in finding::facts(entry) {
        item = item.words(" · ").then(fact);
    }
    if let Some(dismissal) = &entry.dismissal {
        item = item.words(" · dismissed ").then(wording::dismissal(dismissal));
    }
    item = item.words("\n\n  ");
    item = match entry.blocking {
        true => item.short_prose(&entry.summary, BRIEF_CHARS),
        false => item.prose(&entry.summary),
    };
    if let Some(advice) = finding::advice(entry) {
        item = item.words(" **What to do:** ").then(advice);
    }
    item = item.words("\n\n").then(history(entry, "  "));
    if read_in == ReadIn::PullRequest && entry.blocking {
        item = item.words("  To dismiss: ").text(&dismiss_command(entry)).words("\n\n");
    }
    item.markdown()
}

/// The problem and what to do.
pub(super) fn explanation(entry: &Entry) -> Markdown {
    let mut text = Phrase::new("**Problem:** ").prose(&entry.summary).words("\n\n").markdown();
    text.append(&instruction(entry));
    if let Some(advice) = finding::advice(entry) {
        text.append(&Phrase::new("**What to do:** ").then(advice).words("\n\n").markdown());
    }
    text
}

/// Who raised the finding, and each vote. Why a vote failed is left to the caller, to say once.
pub(super) fn source_and_votes(entry: &Entry) -> Markdown {
    let mut text = finding::source(entry).words(".\n\n");
    if !entry.votes.is_empty() {
        text = text.words("<details><summary>What each voter said</summary>\n\n");
        for vote in &entry.votes {
            text = text.words(match vote.keep {
                Some(true) => "- **Keep**, on ",
                Some(false) => "- **Reject**, on ",
                None => "- **No answer** on ",
            });
            text = text.then(finding::vote(vote)).words("\n");
        }
        text = text.words("\n</details>\n\n");
    }
    text.markdown()
}

pub(super) fn caution(fix: &Fix) -> Markdown {
    if fix.caution.is_empty() {
        return Markdown::default();
    }
    Phrase::new("Before you apply the fix: ").prose(&fix.caution).words("\n\n").markdown()
}

pub(super) fn dismiss_offer(entry: &Entry) -> Markdown {
    let mut offer = Phrase::new(DISMISS_OFFER).text(&dismiss_command(entry));
    if entry.dispute.is_none() {
        let dispute = format!("/quorum dispute {} REASON", entry.id.expose());
        offer = offer.words(". The author can ask the panel to answer: ").text(&dispute.into());
    }
    history(entry, "").then(offer).words("\n\n").markdown()
}

/// A paragraph each for an expired dismissal and for the answer to a dispute.
fn history(entry: &Entry, indent: &'static str) -> Phrase {
    let mut text = Phrase::default();
    if let Some(dismissal) = &entry.expired_dismissal {
        text = text
            .words(indent)
            .words("**A dismissal has expired,** because the code changed. It was ");
        text = text.then(wording::dismissal(dismissal)).words("\n\n");
    }
    if let Some(dispute) = &entry.dispute {
        text = text
            .words(indent)
            .words("**Disputed** by ")
            .text(&dispute.by)
            .words(". With that argument, ");
        text =
            text.number(dispute.kept_votes as u64).words(" of ").number(dispute.total_votes as u64);
        text = text.words(" voters keep it: ").prose(&dispute.answer).words("\n\n");
    }
    text
}

fn dismiss_command(entry: &Entry) -> Untrusted {
    format!("/quorum dismiss {} REASON", entry.id.expose()).into()
}

/// The quote is the author's, so it stays in a span and never reads as quorum's own words.
fn instruction(entry: &Entry) -> Markdown {
    let Some(said) = &entry.instruction else { return Markdown::default() };
    let source = Phrase::new("**It follows an instruction** in ").prose(&said.source);
    source.words(": ").text(&said.quote).words("\n\n").markdown()
}

fn code_votes_and_fix(entry: &Entry) -> Markdown {
    let mut text = Markdown::default();
    if let Some(code) = code(entry) {
        text.diff(&code);
    }
    text.append(&source_and_votes(entry));
    if let Some(fix) = finding::fix(entry) {
        text.markup("**A fix:** replace line ").number(fix.start_line.into());
        if fix.end_line > fix.start_line {
            text.markup(" to ").number(fix.end_line.into());
        }
        let added: Vec<_> =
            fix.replacement.expose().lines().map(|line| format!("+ {line}")).collect();
        text.markup(" with").diff(&added.join("\n").into()).append(&caution(fix));
    }
    text
}

fn code(entry: &Entry) -> Option<Untrusted> {
    let rows = evidence::rows(entry);
    let width = rows.iter().filter_map(|row| row.number).max()?.to_string().len();
    let lines = rows.iter().map(|row| {
        let number = row.number.map(|number| number.to_string()).unwrap_or_default();
        let pointer = if row.cited { '>' } else { '|' };
        format!("{} {number:>width$} {pointer} {}", row.sign, row.text)
    });
    Some(lines.collect::<Vec<_>>().join("\n").into())
}
