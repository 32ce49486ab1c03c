//! Diffs that others made: the Git project's test patches, and two releases of Django.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use quorum::text::{Redactor, is_hidden};
use serde_json::{Value, json};

use crate::setup::required;
use crate::support::model::{Call, FakeModel};
use crate::support::run::quorum;

/// Git takes the quotes of this name for its own quoting, and drops what follows them.
const MISREAD_BY_GIT: (&str, &str) = ("t4135/diff-with quote.diff", "\"postimage\".txt");

#[test]
#[ignore = "needs the test data in LIVE_SHARED"]
fn coverage_agrees_with_git_on_its_own_test_patches_and_the_rest_is_refused_with_a_cause() {
    let shared = required("LIVE_SHARED");
    let folder = Path::new(&shared).join("git-patches");
    let expected: BTreeMap<String, Value> =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let mut agreed = 0;

    for (name, mut by_git) in expected {
        let path = folder.join(&name);
        let is_combined = fs::read_to_string(&path).unwrap().contains("\n@@@ ");
        let ran = quorum().arg(&path).run();
        println!("{name}");

        if is_combined {
            ran.exits(2).logs("starts a combined diff");
        } else if by_git["refused"].is_string() {
            ran.exits(2).logs("the input is not a diff");
        } else {
            if name == MISREAD_BY_GIT.0 {
                by_git["files"][0]["path"] = MISREAD_BY_GIT.1.into();
            }
            let result = ran.exits(0).json();
            let files = result["coverage"].as_array().unwrap().iter().map(|file| {
                json!({ "path": file["file"], "added": file["added"], "removed": file["removed"] })
            });
            assert_eq!(files.collect::<Value>(), by_git["files"]);
            agreed += 1;
        }
    }

    assert!(agreed >= 40, "only {agreed} patches were compared");
}

/// The path, number and text of each added line, found without quorum's reader.
fn added_lines(diff: &str) -> Vec<(&str, u32, &str)> {
    let (mut added, mut path, mut next) = (Vec::new(), "", None);
    for line in diff.lines() {
        if line.starts_with("diff --git ") {
            next = None;
        } else if let Some((_, new)) = line.strip_prefix("@@ ").and_then(|it| it.split_once('+')) {
            next = new.split([',', ' ']).next().unwrap().parse().ok();
        } else if let Some(number) = next.as_mut() {
            added.extend(line.strip_prefix('+').map(|text| (path, *number, text)));
            *number += u32::from(line.starts_with(['+', ' ']));
        } else if let Some(name) = line.strip_prefix("+++ b/") {
            path = name.trim_end();
        }
    }
    added
}

/// A line as a model is shown it.
fn show_hidden(line: &str) -> String {
    let shown = |c| if is_hidden(c) { format!("<U+{:04X}>", u32::from(c)) } else { c.to_string() };
    line.chars().map(shown).collect()
}

/// Whether the pieces, which may overlap and are marked where they are cut, hold all of `line`.
fn cover(pieces: &[String], line: &str) -> bool {
    if pieces.iter().any(|piece| piece == line) {
        return true;
    }
    let uncut = |piece: &'_ String| {
        let piece = piece.strip_prefix("...").unwrap_or(piece);
        piece.strip_suffix("...").unwrap_or(piece).to_owned()
    };
    let found = pieces.iter().map(uncut).filter_map(|it| Some((line.find(&it)?, it.len())));
    let mut found: Vec<_> = found.collect();
    found.sort_unstable();
    let reach = |end: usize, (start, length)| (start <= end).then_some(end.max(start + length));
    found.into_iter().try_fold(0, reach) == Some(line.len())
}

#[test]
#[ignore = "needs the test data in LIVE_SHARED"]
fn no_silent_gap_every_added_line_of_a_django_upgrade_reaches_the_finder() {
    let corpus = required("LIVE_CORPUS");
    let diff = fs::read_to_string(Path::new(&corpus).join("django-7555/change.diff")).unwrap();
    let model = FakeModel::quiet();

    let review = quorum().envs(model.env()).args(["--profile", "security"]).stdin(&diff);
    // A vendored table of Unicode ranges holds a bidirectional control, which would block.
    let config = "maxReviewTokens: 20000000\nrules: { blockingSeverity: none }";
    let result = review.config(config).run().exits(0).json();

    let mut seen: HashMap<_, Vec<_>> = HashMap::new();
    for line in model.finder_calls().iter().flat_map(Call::added_lines) {
        seen.entry((line.file, line.number.unwrap())).or_default().push(line.text);
    }
    let (added, redactor) = (added_lines(&diff), Redactor::default());
    for &(path, number, text) in &added {
        let pieces = seen.get(&(path.to_owned(), number));
        let masked = redactor.mask(text);
        assert!(pieces.is_some_and(|it| cover(it, &show_hidden(&masked))), "{path}:{number}");
    }
    assert_eq!(seen.len(), added.len());
    assert!(added.len() > 20_000 && added.iter().any(|(.., text)| text.len() > 65_536));
    assert_eq!(result["meta"]["incomplete"], json!([]));
}
