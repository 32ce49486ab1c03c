//! `pipe-to-shell`: a download that is run unseen.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use super::occurrence::{Occurrence, report_new};
use super::{Family, FileSide, Rule, Scan, script};
use crate::diff::Side;
use crate::report::Severity;

const ID: &str = "pipe-to-shell";

const DOWNLOADERS: [&str; 7] =
    ["curl", "wget", "iwr", "irm", "invoke-web", "invoke-rest", "downloadstring"];

static RUNS_A_DOWNLOAD: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
        (?: \b(?:curl|wget)\s (?:[^|;&]|&[^&]|[^|]\|[^|])*? [^|]\|\s*
            (?:(?:sudo|env)\s+(?:-[\w-]+\s+)*)? (?:\w+=\S*\s+)* (?:/[\w/]+/)?
            (?: (?:ba|z|da|k|a)?sh(?:\s|$|["');]) | (?:python[\d.]*|perl|ruby|node|php)\s*(?:$|-\s|-$|--\s|["');&]) )
        | (?:\b(?:ba|z|da|k)?sh\s+(?:-\w+\s+)*|\beval\s+|\bsource\s+|(?:^|\s)\.\s+) (?:<\s*)? ["']?(?:\$\(|<\(|`)\s*(?:curl|wget)\s
        | \b(?:iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b[^|]*\|\s*(?:iex|invoke-expression)\b
        | \b(?:iex|invoke-expression)\b[^|;]*\b(?:iwr|irm|invoke-webrequest|invoke-restmethod|downloadstring)\b )"#;
    RegexBuilder::new(pattern).unicode(false).build().expect("the pattern is fixed")
});

pub(super) struct PipeToShell;

impl Family for PipeToShell {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::High,
            category: "CWE-494".into(),
            title: "A download that is run without a check".into(),
            finds: "In a CI file, a Dockerfile, a Makefile or a script: `curl` or `wget` piped to \
                a shell or an interpreter, `sh -c \"$(curl …)\"`, `bash <(curl …)`, and \
                PowerShell's `irm … | iex`. Comments and printed advice are left alone."
                .into(),
            why: "Whoever controls the server, today or later, runs code in the build, and no \
                review sees that code."
                .into(),
            remedy: "Download a fixed version to a file, compare its SHA-256 with one in the \
                repository, and then run it."
                .into(),
        }]
    }

    fn move_keys(&self, scan: &Scan<'_>, side: Side) -> Vec<String> {
        if !script::holds_commands(scan.file) {
            return Vec::new();
        }
        let side = if side == Side::New {
            FileSide::after(scan.file)
        } else {
            FileSide::before(scan.file)
        };
        occurrences(&side).into_iter().filter_map(|occurrence| occurrence.move_key).collect()
    }

    fn check(&self, scan: &mut Scan<'_>) {
        if script::holds_commands(scan.file) && scan.file.after().is_some() {
            let after = occurrences(&FileSide::after(scan.file));
            if !after.is_empty() {
                report_new(scan, &occurrences(&FileSide::before(scan.file)), after);
            }
        }
    }
}

fn occurrences(side: &FileSide<'_>) -> Vec<Occurrence> {
    let mut occurrences = Vec::new();
    for block in side.blocks() {
        let (mut command, mut starts) = (String::new(), Vec::new());
        for (index, line) in block.lines.iter().map(|line| line.trim()).enumerate() {
            if !line.starts_with('#') {
                starts.push((command.len(), index));
                command.push_str(&line.trim_end_matches('\\').to_ascii_lowercase());
            }
            if line.ends_with(['\\', '|']) && index + 1 < block.lines.len() {
                continue;
            }
            if DOWNLOADERS.iter().any(|name| command.contains(name)) && !is_advice(&command) {
                for found in RUNS_A_DOWNLOAD.find_iter(command.as_bytes()) {
                    let index =
                        starts[starts.partition_point(|&(at, _)| at <= found.start()) - 1].1;
                    let words = String::from_utf8_lossy(found.as_bytes());
                    let words: String = words.split_whitespace().collect();
                    let summary = "A download is run without any check of what it holds.";
                    let move_key = Some(format!("{ID} {words}"));
                    occurrences.push(Occurrence {
                        move_key,
                        ..Occurrence::new(ID, block.number(index), words, summary)
                    });
                }
            }
            command.clear();
            starts.clear();
        }
    }
    occurrences
}

/// `echo "Install it with: curl … | sh"`
fn is_advice(command: &str) -> bool {
    let Some(("echo" | "@echo" | "printf" | "write-host", text)) = command.split_once(' ') else {
        return false;
    };
    let text = text.trim_end_matches(" >&2");
    let quoted = ['"', '\''].into_iter().find_map(|quote| {
        text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains(quote))
    });
    quoted.is_some_and(|inner| !inner.contains("$(") && !inner.contains('`'))
}
