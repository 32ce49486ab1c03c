//! The result in Markdown. It leads with the verdict and with who can do what about it.

use std::cmp::Reverse;

use super::card::{self, ReadIn};
use super::causes::{Cause, causes, error_lines, failed_votes, gates, notices, unreviewed_remedy};
use super::page::{self, Priority, Section};
use super::phrase::Phrase;
use super::{finding, wording};
use crate::report::{Entry, Outcome, Record};
use crate::text::Markdown;

/// The runner drops a summary above 1 MiB whole.
const JOB_SUMMARY_BYTES: usize = 1_000_000;
/// Further blocking findings are items of a list.
const MAX_CARDS: usize = 10;
/// The log holds the rest.
const MAX_ERROR_LINES: usize = 60;

/// The summary comment of a pull request, in at most `byte_limit` bytes.
pub fn markdown(record: &Record, byte_limit: usize) -> Markdown {
    let line = one_line_pass(record).filter(|line| line.len() <= byte_limit);
    line.unwrap_or_else(|| body(record, ReadIn::PullRequest, byte_limit))
}

/// The whole report, which ends with the result itself where that fits.
pub fn job_summary(record: &Record) -> Markdown {
    let read_in = match record.meta.pull_request {
        Some(_) => ReadIn::PullRequest,
        None => ReadIn::Elsewhere,
    };
    let mut summary = body(record, read_in, JOB_SUMMARY_BYTES);
    let mut result = Markdown::default();
    result.markup("<details><summary>The result as JSON</summary>").json(record);
    result.markup("</details>\n");
    if summary.len() + result.len() <= JOB_SUMMARY_BYTES {
        summary.append(&result);
    }
    summary
}

/// One line, for a pass that leaves a maintainer nothing to look at.
fn one_line_pass(record: &Record) -> Option<Markdown> {
    let meta = &record.meta;
    let findings =
        record.kept.len() + record.minor.len() + record.unreviewed.len() + record.dismissed.len();
    let remarks = meta.incomplete.len() + meta.flags.len() + meta.notices.len();
    (record.outcome == Outcome::Pass && findings + remarks == 0).then(|| {
        let verdict = Phrase::new("✅ **Quorum:** ").then(wording::headline(record));
        verdict.words(" · ").then(wording::scope(record)).words("\n").markdown()
    })
}

fn body(record: &Record, read_in: ReadIn, limit: usize) -> Markdown {
    let page = page::fit(&sections(record, read_in, MAX_CARDS), limit);
    if page.cut_at.is_some_and(|priority| priority <= Priority::Cause) {
        return page::fit(&sections(record, read_in, 0), limit).body;
    }
    page.body
}

fn sections(record: &Record, read_in: ReadIn, cards: usize) -> Vec<Section> {
    let causes = causes(record);
    let (blocking, advisory): (Vec<_>, Vec<_>) =
        finding::by_severity(&record.kept).into_iter().partition(|entry| entry.blocking);
    let votes = failed_votes(record.kept.iter().chain(&record.unreviewed), &causes);
    let notices = notices(record).into_iter();
    let mut sections = vec![
        Section::single(Priority::Verdict, verdict(record)),
        Section::single(Priority::Cause, next_steps(record, &causes, read_in)),
        list(Priority::Cause, "**Votes:**\n\n", votes.into_iter()),
        list(Priority::Finding, "**Take note:**\n\n", notices),
    ];
    sections.extend(blocking_sections(&blocking, read_in, cards));
    // Without a verdict, the next steps explain the first cause.
    let explains_first = matches!(record.outcome, Outcome::Incomplete | Outcome::Error);
    let gaps = causes.iter().enumerate();
    let gaps = gaps.map(|(index, cause)| gap(cause, explains_first && index == 0 && cause.gating));
    sections.push(Section::new(Priority::Cause, words("### Not reviewed\n\n"), gaps));
    let unjudged = "### Not judged\n\nVotes that failed could have kept these claims.\n\n";
    sections.push(findings(Priority::Cause, unjudged, &record.unreviewed, read_in));
    sections.extend(advisory_sections(record, &advisory, read_in));
    let minor = findings(Priority::Detail, "", &record.minor, read_in);
    sections.push(minor.collapsed(&words("Minor remarks, which got no vote")));
    let flags = "### Worth a look\n\nThis text may be meant for an AI, or hidden from you. It does not block.\n\n";
    sections.push(list(Priority::Finding, flags, record.meta.flags.iter().map(wording::flag)));
    sections.push(findings(Priority::Finding, "### Dismissed\n\n", &record.dismissed, read_in));
    sections.extend(details(record, read_in));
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

fn next_steps(record: &Record, causes: &[Cause<'_>], read_in: ReadIn) -> Markdown {
    let cause = causes.first().filter(|cause| cause.gating);
    let head = record.meta.head.as_ref().filter(|_| read_in == ReadIn::PullRequest);
    let mut steps = Markdown::default();
    if let Some(accepted) = &record.meta.accepted {
        steps.append(&wording::acceptance(accepted).words("\n\n").markdown());
    }
    let is_open = cause.is_some()
        || record.unreviewed.iter().any(|entry| gates(record, entry.profile.as_ref()));
    match (record.outcome, read_in) {
        (Outcome::Pass, _) => {
            steps.markup(match one_line_pass(record) {
                Some(_) => "Nothing to fix or to waive.\n\n",
                None => "Nothing blocks this change. Read what follows before you merge it.\n\n",
            });
            return steps;
        }
        (Outcome::Blocked, ReadIn::PullRequest) => steps.markup(
            "- **Author:** fix what is marked 🛑 below, and push.\n\
             - **Maintainer:** if a finding is wrong, post the `dismiss` line under it as a comment.\n",
        ),
        (Outcome::Blocked, ReadIn::Elsewhere) => {
            steps.markup("- **To pass:** fix what is marked 🛑 below.\n")
        }
        _ if is_open => {
            let (what, remedy) = cause.map_or(("A claim was left unjudged", unreviewed_remedy(record)), |cause| {
                (cause.what(), cause.remedy())
            });
            let detail = cause.map(|cause| Phrase::new(": ").then(cause.detail()));
            let why = Phrase::new("- **Why:** ").words(what).then(detail.unwrap_or_default());
            steps.append(&why.words("\n").markdown());
            steps.markup("- **To finish the review:** ").markup(remedy).markup(".\n")
        }
        _ => {
            steps.markup(match record.exit_code {
                2 => "Nothing is known about the change. Correct this first:\n\n",
                _ => "Nothing is known about the change. The review stopped here:\n\n",
            });
            // A block would scroll sideways, and hide the end of each line.
            for line in error_lines(record, &[]).into_iter().take(MAX_ERROR_LINES) {
                steps.append(&Phrase::new("- ").then(line).words("\n").markdown());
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

fn blocking_sections(blocking: &[&Entry], read_in: ReadIn, cards: usize) -> [Section; 2] {
    let (first, further) = blocking.split_at(blocking.len().min(cards));
    let further_title =
        if first.is_empty() { "### 🛑 Blocking\n\n" } else { "### 🛑 Also blocking\n\n" };
    let cards = first.iter().map(|entry| card::card(entry, read_in));
    [
        Section::new(Priority::Cause, Markdown::default(), cards),
        findings(Priority::Cause, further_title, further.iter().copied(), read_in),
    ]
}

fn advisory_sections(record: &Record, advisory: &[&Entry], read_in: ReadIn) -> [Section; 2] {
    let title = match record.outcome {
        Outcome::Pass | Outcome::Blocked => "### Not blocking\n\n",
        Outcome::Incomplete | Outcome::Error => "### Not blocking so far\n\n",
    };
    let supplements = advisory.iter().map(|entry| card::supplement(entry));
    [
        findings(Priority::Finding, title, advisory.iter().copied(), read_in),
        Section::new(Priority::Detail, Markdown::default(), supplements)
            .collapsed(&words("Their code, votes and fixes")),
    ]
}

fn gap(cause: &Cause, is_explained_above: bool) -> Markdown {
    let what = Phrase::new("- **").words(cause.what()).words("** (`").words(cause.reason.as_str());
    let mut gap = what.words("`)\n  - Where: ").then(cause.extent());
    if !is_explained_above {
        gap = gap.words("\n  - Detail: ").then(cause.detail());
        gap = gap.words("\n  - Remedy: ").words(cause.remedy()).words(".");
    }
    gap.words("\n").markdown()
}

fn details(record: &Record, read_in: ReadIn) -> Vec<Section> {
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
            Priority::Detail,
            Phrase::new("---\n\n").then(method).words(".\n\n").markdown(),
        ),
        findings(Priority::Detail, "", &record.discarded, read_in)
            .collapsed(&words("Claims that the panel discarded")),
        Section::new(Priority::Detail, columns, rows).collapsed(&words("Coverage of each file")),
    ]
}

fn findings<'r>(
    priority: Priority,
    title: &'static str,
    entries: impl IntoIterator<Item = &'r Entry>,
    read_in: ReadIn,
) -> Section {
    let entries = finding::by_severity(entries).into_iter();
    Section::new(priority, words(title), entries.map(|entry| card::list_item(entry, read_in)))
}

fn list(
    priority: Priority,
    title: &'static str,
    items: impl ExactSizeIterator<Item = Phrase>,
) -> Section {
    let item = |item| Phrase::new("- ").then(item).words("\n").markdown();
    Section::new(priority, words(title), items.map(item))
}

fn words(words: &'static str) -> Markdown {
    Phrase::new(words).markdown()
}
