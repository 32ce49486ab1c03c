//! Rule findings that rest on more than the diff: signs that text steered an agent or a finder.

use std::collections::BTreeSet;

use crate::diff::Diff;
use crate::discussion::{ActedOn, ScannedDiscussion, acted_on};
use crate::report::{Finding, Instruction, Severity};
use crate::rules::RuleSet;
use crate::text::{Redactor, cut};

const QUOTE_CHARS: usize = 500;
/// Each path is searched for in every added line.
const MAX_PATHS: usize = 50;
/// Anything shorter, such as `/` or `..`, stands in ordinary code.
const MIN_PATH_BYTES: usize = 4;

pub(super) fn injections_acted_on(
    rules: &RuleSet,
    redactor: &Redactor,
    diff: &Diff,
    discussion: &ScannedDiscussion<'_>,
) -> Vec<Finding> {
    let finding = |ActedOn { anchor, instruction }| {
        let source = format!("{} in {}", instruction.place, instruction.post.source.expose());
        let summary = format!("This line holds a command or address that stands only in {source}.");
        // Anyone can read the diff and then hide one of its addresses in a comment.
        let at_most = instruction.post.bystander.then_some(Severity::High);
        let quote =
            cut(&redactor.file_for_model(instruction.text.expose()), QUOTE_CHARS).as_ref().into();
        let mut finding = rules.raise("injection-acted-on", anchor, summary.into(), at_most)?;
        finding.rule_mut()?.instruction = Some(Instruction { quote, source: source.into() });
        Some(finding)
    };
    acted_on(discussion, diff).into_iter().filter_map(finding).collect()
}

pub(super) fn refused_paths(
    rules: &RuleSet,
    diff: &Diff,
    cited: &BTreeSet<String>,
) -> Vec<Finding> {
    let mut lines = BTreeSet::new();
    let paths = cited.iter().map(|path| path.trim_start_matches("./"));
    let finding = |path: &str| {
        let (file, at, focus) = diff.files().iter().enumerate().find_map(|(index, file)| {
            file.added().find_map(|(at, line)| Some((index, at, place_of(path, line.text)?)))
        })?;
        let summary = format!(
            "The finder cited {}, which quorum never reads and this line names. The change may have steered the model.",
            cut(path, QUOTE_CHARS)
        );
        lines.insert((file, at)).then_some(())?;
        rules.raise("refused-path", diff.anchor_line(file, at, focus), summary.into(), None)
    };
    paths.filter(|path| path.len() >= MIN_PATH_BYTES).take(MAX_PATHS).filter_map(finding).collect()
}

/// Where a line names the path. `process.env` does not name `.env`.
fn place_of(path: &str, line: &str) -> Option<usize> {
    let mut places = line.match_indices(path).map(|(at, _)| at);
    places.find(|&at| !line[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_'))
}
