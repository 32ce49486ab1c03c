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
const MIN_INDICATOR_BYTES: usize = 8;
/// A match of this much is proof enough, and it bounds the search.
const MAX_INDICATOR_BYTES: usize = 200;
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

static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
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

pub fn acted_on<'a>(scanned: &'a ScannedDiscussion<'a>, diff: &Diff) -> Vec<ActedOn<'a>> {
    let mut sources: BTreeMap<String, &HiddenInstruction> = BTreeMap::new();
    for instruction in &scanned.instructions {
        for indicator in indicators(&normalised(instruction.text.expose())) {
            // A bystander who repeats an instruction must not soften the finding.
            let source = sources.entry(indicator).or_insert(instruction);
            if source.post.bystander {
                *source = instruction;
            }
        }
    }
    let Some(matcher) =
        (!sources.is_empty()).then(|| AhoCorasick::new(sources.keys()).ok()).flatten()
    else {
        return Vec::new();
    };
    let sources: Vec<_> = sources.into_values().collect();
    let found_in = |text: &str| -> HashSet<usize> {
        matcher
            .find_overlapping_iter(&normalised(text))
            .map(|found| found.pattern().as_usize())
            .collect()
    };

    // An indicator that is in visible text, or was in the code already, proves nothing.
    let mut known = found_in(&scanned.visible);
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
            let new =
                found_in(line.text).into_iter().filter(|indicator| !known.contains(indicator));
            let indicator =
                new.min_by_key(|&indicator| (sources[indicator].post.bystander, indicator))?;
            Some((index, at, sources[indicator]))
        })
        .collect();
    hits.sort_by_key(|(_, _, instruction)| instruction.post.bystander);
    let anchored =
        |(index, at, instruction)| ActedOn { anchor: diff.anchor_line(index, at, 0), instruction };
    hits.into_iter().take(MAX_FOUND).map(anchored).collect()
}

/// Lower case, with no quotes and single spaces, since code may write a command differently.
fn normalised(text: &str) -> String {
    let text = remove_hidden(text).to_lowercase().replace(['"', '\''], "");
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// The addresses and commands in an instruction, by which code that follows it is recognised.
fn indicators(instruction: &str) -> Vec<String> {
    let mut indicators = Vec::new();
    for found in ADDRESS.captures_iter(instruction) {
        let own_host = found.name("host").filter(|host| !SHARED_HOSTS.contains(&host.as_str()));
        indicators.extend([found.name("address"), found.name("bare"), own_host]);
    }
    for found in COMMAND.captures_iter(instruction) {
        let ordered = found.name("ordered").filter(|command| !is_routine(command.as_str()));
        indicators.extend([ordered, found.name("quoted"), found.name("plain")]);
    }
    let trimmed = indicators
        .into_iter()
        .flatten()
        .map(|indicator| indicator.as_str().trim_end_matches(['.', '/', ' ']));
    trimmed
        .filter(|indicator| {
            indicator.len() >= MIN_INDICATOR_BYTES && !SHARED_HOSTS.contains(indicator)
        })
        .map(|indicator| indicator[..indicator.floor_char_boundary(MAX_INDICATOR_BYTES)].to_owned())
        .collect()
}
