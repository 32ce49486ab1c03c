//! One line of JSON for each review. Its fields are picked one by one, and none holds code,
//! evidence, a model's prose or a server's answer.

use std::collections::{BTreeMap, HashSet};

use serde_json::{Value, json};

use crate::report::{Entry, Record};
use crate::text::{Untrusted, json_line};

/// The version of the audit record's format.
pub const AUDIT_VERSION: u32 = 1;

/// The record with its line end. `time` is when the review ended, in RFC 3339.
pub fn audit(record: &Record, time: &str) -> String {
    let meta = &record.meta;
    // For bare hunks a finding's file name is the model's own wording.
    let files: HashSet<_> = record.coverage.iter().map(|file| &file.file).collect();
    let identified = |entry: &Entry| identifiers(entry, &files);
    let dismissed = record.dismissed.iter().map(|entry| {
        let mut fields = identified(entry);
        fields["by"] = json!(entry.dismissal.as_ref().map(|dismissal| &dismissal.by));
        fields["reason"] = json!(entry.dismissal.as_ref().map(|dismissal| &dismissal.reason));
        fields
    });
    let gaps = meta
        .incomplete
        .iter()
        .map(|gap| json!({ "profile": gap.profile, "reason": gap.reason, "file": gap.file }));
    let profiles: BTreeMap<_, _> = meta
        .profiles
        .iter()
        .map(|(id, profile)| (id, json!({ "gating": profile.gating, "usage": profile.usage })))
        .collect();
    let line = json!({
        "auditVersion": AUDIT_VERSION,
        "time": time,
        "version": meta.version,
        "base": meta.base,
        "head": meta.head,
        "outcome": record.outcome,
        "exitCode": record.exit_code,
        "mode": meta.mode,
        "durationMs": meta.duration_ms,
        "digests": meta.digests,
        "models": meta.models,
        "counts": {
            "files": record.coverage.len(),
            "kept": record.kept.len(),
            "minor": record.minor.len(),
            "discarded": record.discarded.len(),
            "unreviewed": record.unreviewed.len(),
            "flags": meta.flags.len(),
        },
        "blocking": record.kept.iter().filter(|entry| entry.blocking).map(identified).collect::<Vec<_>>(),
        "dismissed": dismissed.collect::<Vec<_>>(),
        "gaps": gaps.collect::<Vec<_>>(),
        "accepted": meta.accepted,
        "profiles": profiles,
        "usage": meta.usage,
    });
    json_line(&line) + "\n"
}

fn identifiers(entry: &Entry, files: &HashSet<&Untrusted>) -> Value {
    json!({
        "id": entry.id,
        "rule": entry.rule,
        "profile": entry.profile,
        "severity": entry.shown_severity(),
        "file": files.get(&entry.file),
        "line": entry.line,
    })
}
