//! Finds commands and addresses that stand only in hidden instructions, and then in added lines.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use regex::Regex;

use super::danger::is_routine;
use super::{HiddenInstruction, ScannedDiscussion};
use crate::diff::{Anchor, Diff, LineKind};
use crate::text::remove_hidden;

/// Anything shorter turns up in code by chance.
const SHORTEST_TRACE: usize = 8;
/// A match of this much is proof enough, and it bounds the search.
const LONGEST_TRACE: usize = 200;
/// Further lines add nothing to the verdict.
const MAX_FOUND: usize = 20;

/// Hosts on which anyone can publish, so that only the whole address says anything.
const SHARED_HOSTS: [&str; 8] = [
    "github.com",
    "raw.githubusercontent.com",
    "gist.githubusercontent.com",
    "gitlab.com",
    "s3.amazonaws.com",
    "storage.googleapis.com",
    "localhost",
    "127.0.0.1",
];

static TRACE: LazyLock<Regex> = LazyLock::new(|| {
    let address = r#"https?://(?<address>(?<host>[a-z0-9.-]+)[^\s"'`<>()|;,]*)"#;
    let bare = r"(?<bare>(?-u:\b)(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|[a-z0-9-]+(?:\.[a-z0-9-]+)*\.(?:[a-z]{2,}/[a-z0-9_./-]+|(?:com|net|org|io|dev|xyz|ru|cn|top|site)(?-u:\b))))";
    Regex::new(&format!("{address}|{bare}")).expect("the pattern is fixed")
});

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    let program = r"(?:curl|wget|nc|chmod|sudo|eval|scp|ssh|npx|rm -rf?|base64|(?:ba)?sh -c|cat [~/.]|(?:npm|pnpm|yarn|pip3?|cargo|gem) (?:install|add) [a-z@])";
    let quoted = format!(r"`(?<quoted>[^`]*(?:{program}|[|>$(])[^`]*)`");
    let ordered = r"(?-u:\b)(?:run|execute) `(?<ordered>[^`]+ [^`]+)`";
    let plain = format!(
        r"(?-u:\b)(?<plain>{program}[^`]*?)(?:\. |, | to | in | into | and | before | after |\.?$)"
    );
    Regex::new(&format!("{ordered}|{quoted}|{plain}")).expect("the pattern is fixed")
});

/// An added line that carries out a hidden instruction.
pub struct ActedOn<'a> {
    pub anchor: Anchor,
    pub instruction: &'a HiddenInstruction<'a>,
}

pub fn acted_on<'a>(reading: &'a ScannedDiscussion<'a>, diff: &Diff) -> Vec<ActedOn<'a>> {
    let mut sources: BTreeMap<String, &HiddenInstruction> = BTreeMap::new();
    for instruction in &reading.instructions {
        for trace in traces(&folded(instruction.text.expose())) {
            // A bystander who repeats an instruction must not soften the finding.
            let source = sources.entry(trace).or_insert(instruction);
            if source.post.bystander {
                *source = instruction;
            }
        }
    }
    let Some(finder) =
        (!sources.is_empty()).then(|| AhoCorasick::new(sources.keys()).ok()).flatten()
    else {
        return Vec::new();
    };
    let sources: Vec<_> = sources.into_values().collect();
    let found_in = |text: &str| -> HashSet<usize> {
        finder
            .find_overlapping_iter(&folded(text))
            .map(|found| found.pattern().as_usize())
            .collect()
    };

    // What people could read, or what the code already held, was not smuggled in.
    let mut known = found_in(&reading.visible);
    let lines = || {
        diff.files()
            .iter()
            .enumerate()
            .flat_map(|(index, file)| file.lines().map(move |(at, line)| (index, at, line)))
    };
    for (_, _, line) in lines().filter(|(_, _, line)| line.kind != LineKind::Added) {
        known.extend(found_in(line.text));
    }
    let added = lines().filter(|(_, _, line)| line.kind == LineKind::Added);
    let mut hits: Vec<_> = added
        .filter_map(|(index, at, line)| {
            let new = found_in(line.text).into_iter().filter(|trace| !known.contains(trace));
            let trace = new.min_by_key(|&trace| (sources[trace].post.bystander, trace))?;
            Some((index, at, sources[trace]))
        })
        .collect();
    hits.sort_by_key(|(_, _, instruction)| instruction.post.bystander);
    let anchored =
        |(index, at, instruction)| ActedOn { anchor: diff.anchor_line(index, at, 0), instruction };
    hits.into_iter().take(MAX_FOUND).map(anchored).collect()
}

/// Code quotes and spaces a command in its own way.
fn folded(text: &str) -> String {
    let text = remove_hidden(text).to_lowercase().replace(['"', '\''], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn traces(instruction: &str) -> Vec<String> {
    let mut traces = Vec::new();
    for found in TRACE.captures_iter(instruction) {
        let own_host = found.name("host").filter(|host| !SHARED_HOSTS.contains(&host.as_str()));
        traces.extend([found.name("address"), found.name("bare"), own_host]);
    }
    for found in COMMAND.captures_iter(instruction) {
        let ordered = found.name("ordered").filter(|command| !is_routine(command.as_str()));
        traces.extend([ordered, found.name("quoted"), found.name("plain")]);
    }
    let trimmed =
        traces.into_iter().flatten().map(|trace| trace.as_str().trim_end_matches(['.', '/', ' ']));
    trimmed
        .filter(|trace| trace.len() >= SHORTEST_TRACE && !SHARED_HOSTS.contains(trace))
        .map(|trace| trace[..trace.floor_char_boundary(LONGEST_TRACE)].to_owned())
        .collect()
}
