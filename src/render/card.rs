//! One finding in Markdown: in full, as a row of a table, and as an inline comment.

use super::phrase::{Phrase, unwrapped};
use super::{evidence, wording};
use crate::report::{Entry, Fix};
use crate::text::{Markdown, Untrusted};

/// Where a report is read, which decides the advice that it can give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// Maintainers can answer with a command.
    PullRequest,
    Elsewhere,
}

/// The body of an inline comment. The forge shows the code, and a suggestion can follow.
pub fn finding_comment(entry: &Entry) -> Markdown {
    let mut body = Markdown::default();
    body.markup(if entry.blocking { "🛑 **Blocking:** " } else { "🔸 **Not blocking:** " });
    body.append(&wording::title(entry).markdown()).markup("\n\n");
    body.append(&claim(entry)).append(&grounds(entry));
    if let Some(fix) = &entry.fix {
        body.append(&caution(fix));
    }
    body.markup("If this is wrong, a maintainer can comment: ");
    body.code(&dismiss_line(entry)).markup("\n\n");
    body
}

pub(super) fn card(entry: &Entry, setting: Setting) -> Markdown {
    let mut card = Markdown::default();
    card.markup(if entry.blocking { "### 🛑 " } else { "#### 🔸 " });
    card.append(&wording::title(entry).words(" in ").then(wording::place(entry)).markdown());
    card.markup("\n\n").append(&claim(entry));
    if let Some(code) = code(entry) {
        card.diff(&code);
    }
    card.append(&grounds(entry));
    if let Some(fix) = &entry.fix {
        card.markup("**A fix:** replace line ").number(fix.start_line.into());
        if fix.end_line > fix.start_line {
            card.markup(" to ").number(fix.end_line.into());
        }
        let added: Vec<_> =
            fix.replacement.expose().lines().map(|line| format!("+ {line}")).collect();
        card.markup(" with").diff(&added.join("\n").into()).append(&caution(fix));
    }
    if setting == Setting::PullRequest && entry.blocking {
        card.markup("To dismiss: ").code(&dismiss_line(entry)).markup("\n\n");
    }
    card
}

pub(super) const TABLE: &str = "| Finding | Where | Claim | Grounds |\n|---|---|---|---|\n";

pub(super) fn row(entry: &Entry, setting: Setting) -> Markdown {
    let grounds = match &entry.dismissal {
        Some(by) => Phrase::new("dismissed ").then(wording::dismissal(by)),
        None if setting == Setting::PullRequest && entry.blocking => {
            wording::grounds(entry).words("; to dismiss: ").text(&dismiss_line(entry))
        }
        None => wording::grounds(entry),
    };
    let claim = Phrase::default().short(&unwrapped(&entry.summary), 300);
    let cells =
        Phrase::joined([wording::title(entry), wording::place(entry), claim, grounds], " | ");
    Phrase::new("| ").then(cells).words(" |\n").cell()
}

fn dismiss_line(entry: &Entry) -> Untrusted {
    format!("/quorum dismiss {} REASON", entry.id.expose()).into()
}

fn claim(entry: &Entry) -> Markdown {
    let mut claim = Phrase::new("**Problem:** ").prose(&entry.summary).words("\n\n");
    if let Some(said) = &entry.instruction {
        let source = claim.words("**It follows an instruction** in ").text(&said.source);
        claim = source.words(": ").text(&said.quote).words("\n\n");
    }
    claim.markdown()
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

fn grounds(entry: &Entry) -> Markdown {
    let mut grounds = wording::source(entry).words(".\n\n");
    if !entry.votes.is_empty() {
        grounds = grounds.words("<details><summary>What each voter said</summary>\n\n");
        for vote in &entry.votes {
            let (answer, words) = match vote.keep {
                Some(true) => ("- **Keep**, on ", &vote.reasoning),
                Some(false) => ("- **Reject**, on ", &vote.reasoning),
                None => ("- **No answer** on ", vote.error.as_ref().unwrap_or(&vote.reasoning)),
            };
            grounds =
                grounds.words(answer).short(&vote.lens, 80).words(": ").prose(words).words("\n");
        }
        grounds = grounds.words("\n</details>\n\n");
    }
    grounds.markdown()
}

fn caution(fix: &Fix) -> Markdown {
    if fix.caution.is_empty() {
        return Markdown::default();
    }
    Phrase::new("Before you apply the fix: ").text(&fix.caution).words("\n\n").markdown()
}
