//! Collects the secrets of a change, so that they are masked wherever else they stand.

use rayon::prelude::*;

use crate::diff::{Diff, FileDiff, LineKind, kind};
use crate::text::FoundSecrets;

/// Reads both sides of each file and every line at hand, since related code and evidence show
/// unchanged lines too.
pub(super) fn of(diff: &Diff) -> FoundSecrets {
    diff.files().par_iter().map(of_file).reduce(FoundSecrets::default, FoundSecrets::merged)
}

fn of_file(file: &FileDiff) -> FoundSecrets {
    let mut secrets = FoundSecrets::default();
    let mut scan = |lines: Vec<&str>, is_inside_file: bool| {
        secrets.scan(&lines);
        if is_inside_file {
            secrets.scan_hunk(&lines);
        }
        if kind::is_credential(file.path().expose()) {
            secrets.scan_credential_file(&lines);
        }
    };
    let old = file.removed().next().map(|_| (file.old_text(), LineKind::Added));
    for (text, other_side) in [(file.new_text(), LineKind::Removed)].into_iter().chain(old) {
        if let Some(text) = text {
            scan(text.lines().collect(), false);
            continue;
        }
        for hunk in file.hunks() {
            let lines = hunk.lines.clone().map(|at| file.line(at));
            let has_context = lines.clone().any(|line| line.kind == LineKind::Context);
            scan(
                lines.filter(|line| line.kind != other_side).map(|line| line.text).collect(),
                has_context,
            );
        }
    }
    secrets.scan_added(file.added().map(|(at, line)| (file.text_above(at), line.text)));
    secrets
}
