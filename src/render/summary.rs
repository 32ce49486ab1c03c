//! The result in Markdown. It leads with the verdict and with who can do what about it.

use std::cmp::Reverse;

use super::card::{self, Setting};
use super::causes::{Cause, causes, gates};
use super::page::{self, Rank, Section};
use super::phrase::Phrase;
use super::wording;
use crate::report::{Entry, GapReason, Outcome, Record};
use crate::text::Markdown;

/// The runner drops a summary above 1 MiB whole.
const JOB_SUMMARY_BYTES: usize = 1_000_000;
/// Further findings of a kind get a row of a table each.
const CARDS: usize = 10;
/// Lines of an error. The log holds them all.
const ERRORS: usize = 60;

/// The summary comment of a pull request, in at most `byte_limit` bytes.
pub fn markdown(record: &Record, byte_limit: usize) -> Markdown {
    let line = all_is_well(record).filter(|line| line.len() <= byte_limit);
    line.unwrap_or_else(|| body(record, Setting::PullRequest, byte_limit))
}

/// The whole report, which ends with the result itself where that fits.
pub fn job_summary(record: &Record) -> Markdown {
    let setting = match record.meta.pull_request {
        Some(_) => Setting::PullRequest,
        None => Setting::Elsewhere,
    };
    let mut summary = body(record, setting, JOB_SUMMARY_BYTES);
    let mut result = Markdown::default();
    result.markup("<details><summary>The result as JSON</summary>").json(record);
    result.markup("</details>\n");
    if summary.len() + result.len() <= JOB_SUMMARY_BYTES {
        summary.append(&result);
    }
    summary
}

/// One line, for a pass that leaves a maintainer nothing to look at.
pub fn all_is_well(record: &Record) -> Option<Markdown> {
    let meta = &record.meta;
    let findings = record.kept.len() + record.unreviewed.len() + record.dismissed.len();
    let remarks = meta.incomplete.len() + meta.flags.len() + meta.notices.len();
    (record.outcome == Outcome::Pass && findings + remarks == 0).then(|| {
        let verdict = Phrase::new("✅ **Quorum:** ").then(wording::headline(record));
        verdict.words(" · ").then(wording::scope(record)).words("\n").markdown()
    })
}

fn body(record: &Record, setting: Setting, limit: usize) -> Markdown {
    let page = page::fit(&sections(record, setting, CARDS), limit);
    if page.cut_at.is_some_and(|rank| rank <= Rank::Cause) {
        return page::fit(&sections(record, setting, 0), limit).body;
    }
    page.body
}

fn sections(record: &Record, setting: Setting, cards: usize) -> Vec<Section> {
    let mut sections = vec![Section::single(Rank::Verdict, verdict(record))];
    sections.push(Section::single(Rank::Cause, next_steps(record, setting)));
    let notices = record.meta.notices.iter().map(|notice| Phrase::default().text(notice));
    sections.push(list(Rank::Finding, "**Take note:**\n\n", notices));
    sections.extend(blocking(record, setting, cards));
    let causes = causes(record);
    sections.push(Section::new(Rank::Cause, words("### Not reviewed\n\n"), causes.iter().map(gap)));
    let unjudged = "### Not judged\n\nVotes that failed could have kept these claims.\n\n";
    sections.push(table(Rank::Cause, unjudged, record.unreviewed.iter(), setting));
    sections.extend(advice(record, setting));
    let flags = "### Worth a look\n\nThis text may be meant for an AI, or hidden from you. It does not block.\n\n";
    sections.push(list(Rank::Finding, flags, record.meta.flags.iter().map(wording::flag)));
    sections.push(table(Rank::Finding, "### Dismissed\n\n", record.dismissed.iter(), setting));
    sections.extend(details(record, setting));
    sections
}

fn verdict(record: &Record) -> Markdown {
    let sign = match record.outcome {
        Outcome::Pass => "## ✅ ",
        Outcome::Blocked => "## ❌ ",
        Outcome::Incomplete => "## 🚧 ",
        Outcome::Error => "## ❗ ",
    };
    let mut verdict = Phrase::new(sign).then(wording::headline(record)).words("\n\n");
    if !record.coverage.is_empty() {
        let scope = verdict.words("**Quorum** · ").then(wording::scope(record));
        verdict = scope.words(" · ").then(wording::coverage(record)).words("\n\n");
    }
    verdict.markdown()
}

fn next_steps(record: &Record, setting: Setting) -> Markdown {
    let causes = causes(record);
    let gating = causes.iter().filter(|cause| cause.gating);
    // A failed finder is what makes the outcome an error.
    let cause = gating.min_by_key(|cause| cause.reason != GapReason::ResearchFailed);
    let head = record.meta.head.as_ref().filter(|_| setting == Setting::PullRequest);
    let mut steps = Markdown::default();
    if let Some(accepted) = &record.meta.accepted {
        steps.append(&wording::acceptance(accepted).words("\n\n").markdown());
    }
    let is_open = cause.is_some()
        || record.unreviewed.iter().any(|entry| gates(record, entry.profile.as_ref()));
    match (record.outcome, setting) {
        (Outcome::Pass, _) => {
            steps.markup(match all_is_well(record) {
                Some(_) => "Nothing to fix or to waive.\n\n",
                None => "Nothing blocks this change. Read what follows before you merge it.\n\n",
            });
            return steps;
        }
        (Outcome::Blocked, Setting::PullRequest) => steps.markup(
            "- **Author:** fix what is marked 🛑 below, and push.\n\
             - **Maintainer:** if a finding is wrong, post the `dismiss` line under it as a comment.\n",
        ),
        (Outcome::Blocked, Setting::Elsewhere) => {
            steps.markup("- **To pass:** fix what is marked 🛑 below.\n")
        }
        _ if is_open => {
            let (what, remedy) = cause.map_or(("A claim was left unjudged", "Run the review again"), |cause| {
                (cause.what(), cause.remedy())
            });
            let detail = cause.map(|cause| Phrase::new(": ").then(cause.detail()));
            let why = Phrase::new("- **Why:** ").words(what).then(detail.unwrap_or_default());
            steps.append(&why.words("\n").markdown());
            steps.markup("- **To finish the review:** ").markup(remedy).markup(".\n")
        }
        _ => {
            steps.markup(match record.exit_code {
                2 => "Nothing is known about the change. Correct this, and run the review again:\n\n",
                _ => "Nothing is known about the change. Run the review again; it stopped here:\n\n",
            });
            // A block would scroll sideways, and hide the end of each line.
            for line in record.meta.error.iter().flat_map(|it| it.expose().lines()).take(ERRORS) {
                steps.markup("- ").code(&line.into()).markup("\n");
            }
            steps.markup("\n");
            return steps;
        }
    };
    match head.filter(|_| is_open && record.meta.accepted.is_none()) {
        Some(head) => steps
            .markup(
                "- **Maintainer:** to waive what was not reviewed, read it yourself and comment:\n  - ",
            )
            .code(&format!("/quorum accept {} REASON", head.expose()).into())
            .markup("\n\n"),
        None => steps.markup("\n"),
    };
    steps
}

fn blocking(record: &Record, setting: Setting, cards: usize) -> [Section; 2] {
    let blocking: Vec<_> = record.kept.iter().filter(|entry| entry.blocking).collect();
    let (first, further) = blocking.split_at(blocking.len().min(cards));
    let further_title =
        if first.is_empty() { "### 🛑 Blocking\n\n" } else { "### 🛑 Also blocking\n\n" };
    let cards = first.iter().map(|entry| card::card(entry, setting));
    [
        Section::new(Rank::Cause, Markdown::default(), cards),
        table(Rank::Cause, further_title, further.iter().copied(), setting),
    ]
}

fn advice(record: &Record, setting: Setting) -> [Section; 2] {
    let advice: Vec<_> = record.kept.iter().filter(|entry| !entry.blocking).collect();
    let title = match record.outcome {
        Outcome::Pass | Outcome::Blocked => "### Not blocking\n\n",
        Outcome::Incomplete | Outcome::Error => "### Not blocking so far\n\n",
    };
    let cards = advice.iter().map(|entry| card::card(entry, setting));
    [
        table(Rank::Finding, title, advice.iter().copied(), setting),
        Section::new(Rank::Detail, Markdown::default(), cards)
            .collapsed(&words("Their code, votes and fixes")),
    ]
}

fn gap(cause: &Cause) -> Markdown {
    let what = Phrase::new("- **").words(cause.what()).words("** (`").words(cause.reason.as_str());
    let what = what.words("`)\n  - Where: ").then(cause.extent());
    let detail = what.words("\n  - Detail: ").then(cause.detail());
    detail.words("\n  - Remedy: ").words(cause.remedy()).words(".\n").markdown()
}

fn details(record: &Record, setting: Setting) -> Vec<Section> {
    if record.coverage.is_empty() {
        return Vec::new();
    }
    let mut files: Vec<_> = record.coverage.iter().collect();
    files.sort_by_key(|file| Reverse(file.status));
    let rows = files.iter().map(|file| {
        let row = Phrase::new("| ").then(wording::path(&file.file, None)).words(" | ");
        let row =
            row.words(wording::status_words(file.status)).words(" | ").number(file.added as u64);
        row.words(" | ").number(file.removed as u64).words(" |\n").cell()
    });
    let columns = words("| File | Status | Added | Removed |\n|---|---|--:|--:|\n");
    let usage = Phrase::new("Quorum ")
        .short(&record.meta.version, 40)
        .words(" used ")
        .then(wording::usage(record));
    let method = Phrase::joined(wording::method(record).into_iter().chain([usage]), ". ");
    vec![
        Section::single(
            Rank::Detail,
            Phrase::new("---\n\n").then(method).words(".\n\n").markdown(),
        ),
        table(Rank::Detail, "", record.discarded.iter(), setting)
            .collapsed(&words("Claims that the panel discarded")),
        Section::new(Rank::Detail, columns, rows).collapsed(&words("Coverage of each file")),
    ]
}

fn table<'r>(
    rank: Rank,
    title: &'static str,
    entries: impl ExactSizeIterator<Item = &'r Entry>,
    setting: Setting,
) -> Section {
    let opening = Phrase::new(title).words(card::TABLE).markdown();
    Section::new(rank, opening, entries.map(|entry| card::row(entry, setting)))
}

fn list(rank: Rank, title: &'static str, items: impl ExactSizeIterator<Item = Phrase>) -> Section {
    let item = |item| Phrase::new("- ").then(item).words("\n").markdown();
    Section::new(rank, words(title), items.map(item))
}

fn words(words: &'static str) -> Markdown {
    Phrase::new(words).markdown()
}
