//! GitLab's Code Quality report.

use serde_json::{Value, json};

use super::finding::{by_severity, is_rejected};
use super::phrase::Phrase;
use super::sarif::{check_name, current_line, description, inert, path};
use crate::report::{Confidence, Entry, Gap, Record, Severity};
use crate::text::{Digest, Untrusted, json_pretty};

/// Kept and unreviewed findings. The format has no other place for a gap or an error, and an
/// empty list reads as a clean review, so those are entries too.
pub fn codequality(record: &Record) -> String {
    let findings = by_severity(&record.kept).into_iter().chain(&record.unreviewed).map(finding);
    let gaps = record.meta.incomplete.iter().map(gap);
    let error = record.meta.error.iter().map(|error| {
        let text = inert(&Phrase::new("The review failed: ").prose(error));
        issue("error", &Digest::default().short_hex(), "blocker", &text, &Untrusted::default(), 1)
    });
    json_pretty(&findings.chain(gaps).chain(error).collect::<Vec<_>>()) + "\n"
}

fn finding(entry: &Entry) -> Value {
    let severity = match (entry.shown_severity(), entry.confidence) {
        _ if entry.blocking => "blocker",
        _ if is_rejected(entry) => "info",
        (Some(Severity::Critical | Severity::High), _) => "critical",
        (Some(Severity::Medium), _) | (None, Some(Confidence::High)) => "major",
        (Some(Severity::Low), _) | (None, Some(_)) => "minor",
        (None, None) => "info",
    };
    issue(
        &check_name(entry),
        entry.id.expose(),
        severity,
        &description(entry),
        &entry.file,
        current_line(entry),
    )
}

fn gap(gap: &Gap) -> Value {
    let (name, file) =
        (format!("gap/{}", gap.reason.as_str()), gap.file.clone().unwrap_or_default());
    let profile = gap.profile.as_ref().map_or("", Untrusted::expose);
    let id = Digest::default().fields([name.as_str(), profile, file.expose()]).short_hex();
    let text = inert(&Phrase::new("Not reviewed: ").prose(&gap.detail));
    issue(&name, &id, "major", &text, &file, 1)
}

fn issue(name: &str, id: &str, severity: &str, text: &str, file: &Untrusted, line: u32) -> Value {
    json!({
        "check_name": name,
        "fingerprint": id,
        "severity": severity,
        "description": text,
        "location": { "path": path(file), "lines": { "begin": line } },
    })
}
