//! SARIF 2.1.0, as GitHub code scanning reads it.
//!
//! Dismissed, discarded and minor findings are left out: code scanning would open an alert for each,
//! whatever `suppressions` says.

use std::collections::BTreeMap;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::finding;
use super::phrase::Phrase;
use crate::diff::Side;
use crate::report::{Entry, Fix, Gap, Outcome, Record, Severity};
use crate::text::{Untrusted, json_pretty};

/// GitHub refuses a run with more.
const MAX_RESULTS: usize = 25_000;

const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

/// What a rule says of itself.
pub struct RuleHelp {
    pub id: String,
    pub severity: Severity,
    pub category: String,
    pub title: String,
    pub markdown: String,
}

/// Kept and unreviewed findings as results, and gaps as notifications.
pub fn sarif(record: &Record, help: &[RuleHelp]) -> String {
    let kept = finding::by_severity(&record.kept).into_iter().map(|entry| (entry, ""));
    let unreviewed = record.unreviewed.iter().map(|entry| (entry, "Not reviewed by the panel. "));
    let entries: Vec<_> = kept.chain(unreviewed).collect();
    let (listed, rest) = entries.split_at(entries.len().min(MAX_RESULTS));

    let mut rules: BTreeMap<_, _> =
        help.iter().map(|rule| (rule.id.clone(), descriptor(rule))).collect();
    for (entry, _) in listed {
        rules.entry(rule_id(entry)).or_insert_with_key(|id| general_descriptor(id, entry));
    }
    let meta = &record.meta;
    let errors =
        meta.error.iter().map(|error| json!({ "level": "error", "message": message("", error) }));
    let cut = (!rest.is_empty()).then(|| {
        let text = format!("{} more findings are in the JSON result.", rest.len());
        json!({ "level": "warning", "message": { "text": text } })
    });
    let notifications: Vec<_> =
        errors.chain(meta.incomplete.iter().map(notification)).chain(cut).collect();
    let run = json!({
        "tool": { "driver": {
            "name": "quorum",
            "semanticVersion": meta.version,
            "rules": rules.into_values().collect::<Vec<_>>(),
        } },
        "invocations": [{
            "executionSuccessful": record.outcome != Outcome::Error,
            "exitCode": record.exit_code,
            "toolExecutionNotifications": notifications,
        }],
        "results": listed.iter().map(|&(entry, lead)| result(entry, lead)).collect::<Vec<_>>(),
        "properties": { "outcome": record.outcome, "base": meta.base, "head": meta.head },
    });
    let schema = "https://json.schemastore.org/sarif-2.1.0.json";
    json_pretty(&json!({ "$schema": schema, "version": "2.1.0", "runs": [run] })) + "\n"
}

/// Code scanning takes an alert's severity from its rule and ignores the result's level, so a hit
/// that the panel rejected gets a rule of its own that has no severity.
fn rule_id(entry: &Entry) -> String {
    let prefix = if finding::is_rejected(entry) { "rejected/" } else { "" };
    format!("{prefix}{}", check_name(entry))
}

/// The rule, else the profile. The category would not do, since a model words it anew in each run.
pub(super) fn check_name(entry: &Entry) -> String {
    match (&entry.rule, &entry.profile) {
        (Some(rule), _) => rule.expose().to_owned(),
        (None, profile) => format!("panel/{}", profile.as_ref().map_or("", Untrusted::expose)),
    }
}

/// A line of the file as it is now. A removed line has none, and its message gives the old number.
pub(super) fn current_line(entry: &Entry) -> u32 {
    entry.line.filter(|_| entry.side == Side::New).unwrap_or(1).max(1)
}

/// The title, the problem, what to do and the severity, as inert Markdown.
pub(super) fn description(entry: &Entry) -> String {
    let removed = entry.line.filter(|_| entry.side == Side::Old);
    let mut text = finding::sentences(entry);
    if let Some(status) = finding::status(entry) {
        text = text.words(" (").then(status).words(")");
    }
    removed.map_or_else(String::new, |line| format!("Removed line {line}: ")) + &inert(&text)
}

/// Bare hunks have no name, and both formats need one.
pub(super) fn path(file: &Untrusted) -> &str {
    if file.is_empty() {
        "unnamed"
    } else {
        file.expose().trim_start_matches("./").trim_start_matches('/')
    }
}

fn descriptor(rule: &RuleHelp) -> Value {
    let (level, score) = match rule.severity {
        Severity::Critical => ("error", "9.5"),
        Severity::High => ("error", "8.0"),
        Severity::Medium => ("warning", "5.5"),
        Severity::Low => ("note", "2.0"),
    };
    let cwe =
        rule.category.strip_prefix("CWE-").map(|number| format!("external/cwe/cwe-{number:0>3}"));
    let plain = rule.markdown.replace("**", "");
    json!({
        "id": rule.id,
        "shortDescription": { "text": rule.title },
        "fullDescription": { "text": plain.split("\n\n").next() },
        "help": { "text": plain, "markdown": rule.markdown },
        "defaultConfiguration": { "level": level },
        "properties": {
            "tags": std::iter::once("security".to_owned()).chain(cwe).collect::<Vec<_>>(),
            "security-severity": score,
        },
    })
}

/// Describes a custom rule or a profile, of which a result holds only the id.
fn general_descriptor(id: &str, entry: &Entry) -> Value {
    let (title, help) = match entry.rule {
        Some(_) if finding::is_rejected(entry) => {
            ("A hit that the panel rejected", "A rule matched here, and the voters saw no defect.")
        }
        Some(_) => ("A custom rule", "This rule comes from `rules.custom` in quorum's config."),
        None => (
            "A finding that the panel voted on",
            "A model proposed this finding, and voters judged it. Quorum's own report has each vote.",
        ),
    };
    json!({
        "id": id,
        "shortDescription": { "text": format!("{title} ({id})") },
        "fullDescription": { "text": help },
        "help": { "text": help },
    })
}

fn result(entry: &Entry, lead: &str) -> Value {
    let level = match entry.shown_severity() {
        _ if entry.blocking => "error",
        _ if finding::is_rejected(entry) => "note",
        Some(Severity::Low) => "note",
        _ => "warning",
    };
    let mut result = json!({
        "ruleId": rule_id(entry),
        "level": level,
        "message": { "text": format!("{lead}{}", description(entry)) },
        "locations": [location(&entry.file, current_line(entry))],
        // The one key that GitHub matches alerts by.
        "partialFingerprints": { "primaryLocationLineHash": entry.id },
        "fingerprints": { "quorum/v1": entry.id },
        "properties": { "blocking": entry.blocking, "category": entry.category, "severity": entry.shown_severity() },
    });
    if let Some(suggested) = finding::fix(entry) {
        result["fixes"] = json!([fix(&entry.file, suggested)]);
    }
    result
}

fn fix(file: &Untrusted, fix: &Fix) -> Value {
    json!({
        "description": message("", &fix.caution),
        "artifactChanges": [{
            "artifactLocation": artifact(file),
            "replacements": [{
                "deletedRegion": { "startLine": fix.start_line, "endLine": fix.end_line },
                "insertedContent": { "text": fix.replacement },
            }],
        }],
    })
}

fn notification(gap: &Gap) -> Value {
    let reason = gap.reason.as_str();
    json!({
        "level": "warning",
        "descriptor": { "id": reason },
        "message": message(&format!("Not reviewed ({reason}): "), &gap.detail),
        "locations": gap.file.iter().map(|file| location(file, 1)).collect::<Vec<_>>(),
        "properties": { "profile": gap.profile },
    })
}

fn location(file: &Untrusted, line: u32) -> Value {
    json!({ "physicalLocation": { "artifactLocation": artifact(file), "region": { "startLine": line } } })
}

fn artifact(file: &Untrusted) -> Value {
    json!({ "uri": utf8_percent_encode(path(file), ESCAPED_IN_PATH).to_string() })
}

fn message(lead: &str, text: &Untrusted) -> Value {
    json!({ "text": format!("{lead}{}", inert(&Phrase::default().prose(text))) })
}

/// SARIF has links of its own, `[text](target)`, which a code span does not stop.
pub(super) fn inert(text: &Phrase) -> String {
    text.markdown().as_str().replace("](", "] (")
}
