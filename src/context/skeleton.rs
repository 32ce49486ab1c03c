//! The unchanged lines that give meaning to a change in a CI file or manifest that is too large to
//! show whole. Its structure is read from indentation, so YAML, JSON, XML and TOML are read alike.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::diff::{FileDiff, LineKind};

/// Of a longer setting, only the key is shown.
const MAX_SETTING_BYTES: usize = 1500;
/// For all top-level keys together, and again for their values.
const MAX_TOP_LEVEL_BYTES: usize = 4000;
/// More siblings than this are entries, such as dependencies, and not settings.
const MAX_SETTINGS: usize = 30;
const LINE_OVERHEAD: usize = 10;

/// A line, with those that are indented under it.
struct IndentedBlock {
    /// Line numbers, from 1.
    lines: Range<u32>,
    parent: Option<usize>,
    children: Vec<usize>,
    is_item: bool,
}

/// The numbers of the new-file lines to show beside the hunks, within `bytes`: the keys above each
/// change, the changed steps, their jobs' settings, and the top-level keys.
pub fn skeleton(file: &FileDiff, text: &str, bytes: usize) -> BTreeSet<u32> {
    let lines: Vec<_> = text.lines().collect();
    let (blocks, mut top_level) = blocks(&lines);
    // JSON and XML wrap everything in one block.
    let mut wrappers = top_level.iter().filter(|&&at| !blocks[at].children.is_empty());
    if let (Some(&only), None) = (wrappers.next(), wrappers.next())
        && lines[blocks[only].lines.start as usize - 1].trim_start().starts_with(['{', '<'])
    {
        top_level.clone_from(&blocks[only].children);
    }

    let mut above = BTreeSet::new();
    for (_, line) in file.lines().filter(|(_, line)| line.kind != LineKind::Context) {
        // A removed line belonged to the block above it.
        let number = line.new - u32::from(line.kind == LineKind::Removed && line.new > 1);
        let mut at = blocks.partition_point(|block| block.lines.start <= number).checked_sub(1);
        while let Some(block) = at.filter(|&block| above.insert(block)) {
            at = blocks[block].parent;
        }
    }
    let key = |at: usize| blocks[at].lines.start..blocks[at].lines.start + 1;
    let mut picker = Picker { lines: &lines, file, picked: BTreeSet::new(), left: bytes };
    above.iter().for_each(|&at| _ = picker.take(key(at), usize::MAX));
    for step in above.iter().map(|&at| &blocks[at]).filter(|block| block.is_item) {
        picker.take(step.lines.clone(), bytes / 4);
    }
    for &at in &above {
        let IndentedBlock { children, parent, lines: own, .. } = &blocks[at];
        let holds_jobs = parent.is_none() && lines[own.start as usize - 1].starts_with("jobs:");
        if holds_jobs || children.len() > MAX_SETTINGS || *children == top_level {
            continue;
        }
        for &setting in children.iter().filter(|&&it| !blocks[it].is_item && !above.contains(&it)) {
            picker.take(key(setting), MAX_SETTING_BYTES);
            picker.take(blocks[setting].lines.clone(), MAX_SETTING_BYTES);
        }
    }
    let mut left = MAX_TOP_LEVEL_BYTES;
    top_level.iter().for_each(|&at| left -= picker.take(key(at), left));
    let mut left = MAX_TOP_LEVEL_BYTES;
    for &at in top_level.iter().filter(|at| !above.contains(at)) {
        left -= picker.take(blocks[at].lines.clone(), left.min(MAX_SETTING_BYTES));
    }
    picker.picked
}

/// Every block in the order of the text, and those at the top level.
fn blocks(lines: &[&str]) -> (Vec<IndentedBlock>, Vec<usize>) {
    let (mut blocks, mut top_level) = (Vec::<IndentedBlock>::new(), Vec::new());
    let mut open: Vec<(usize, usize)> = Vec::new();
    let mut end = 1;
    for (number, line) in (1..).zip(lines) {
        let code = line.trim_start_matches('\u{FEFF}').trim_start();
        if code.is_empty() || code.starts_with('#') {
            continue;
        }
        let indent = line.len() - line.trim_start().len();
        let is_item = code.starts_with("- ") || code.trim_end() == "-";
        // A TOML table or a Dockerfile's stage holds the unindented lines after it. A YAML list
        // may stand at the indent of its key.
        let is_section = indent == 0 && (code.starts_with('[') || code.starts_with("FROM "));
        let depth = if is_section { 0 } else { 2 * indent + 1 + usize::from(is_item) };
        while let Some((_, at)) = open.pop_if(|(outer, _)| *outer >= depth) {
            blocks[at].lines.end = end;
        }
        let (at, parent) = (blocks.len(), open.last().map(|&(_, parent)| parent));
        parent.map_or(&mut top_level, |parent| &mut blocks[parent].children).push(at);
        end = number + 1;
        blocks.push(IndentedBlock { lines: number..end, parent, children: Vec::new(), is_item });
        open.push((depth, at));
    }
    open.into_iter().for_each(|(_, at)| blocks[at].lines.end = end);
    (blocks, top_level)
}

struct Picker<'a> {
    lines: &'a [&'a str],
    file: &'a FileDiff,
    picked: BTreeSet<u32>,
    left: usize,
}

impl Picker<'_> {
    /// Takes all of the lines, or none if they are over `most` bytes. Gives the bytes taken.
    fn take(&mut self, numbers: Range<u32>, most: usize) -> usize {
        let is_missing = |number: &u32| {
            !self.picked.contains(number) && self.file.position_of_new(*number).is_none()
        };
        let (mut missing, mut bytes) = (Vec::new(), 0);
        for number in numbers.filter(is_missing) {
            bytes += self.lines[number as usize - 1].len() + LINE_OVERHEAD;
            if bytes > most.min(self.left) {
                return 0;
            }
            missing.push(number);
        }
        self.left -= bytes;
        self.picked.extend(missing);
        bytes
    }
}
