//! `trojan-source`: characters that make code read differently from how it runs, or that carry
//! text which only a program sees.

use icu_properties::CodePointMapData;
use icu_properties::props::BidiClass;

use super::{Family, Hit, Rule, Scan, file_name, script};
use crate::diff::kind;
use crate::report::Severity;
use crate::text::first_hidden;

const ID: &str = "trojan-source";

const BLACK_FLAG: char = '\u{1F3F4}';
/// One selector styles a character, and editors sometimes double it.
const MIN_SELECTOR_RUN: usize = 3;
/// A line with so many ranges of other characters than ASCII is a generated table.
const FEWEST_RANGES_IN_TABLE: usize = 100;

const AGENT_FILES: [&str; 9] = [
    "agents.md",
    "agent.md",
    "claude.md",
    "claude.local.md",
    "gemini.md",
    "skill.md",
    ".cursorrules",
    ".windsurfrules",
    "copilot-instructions.md",
];
const AGENT_PLACES: [&str; 8] = [
    ".claude/",
    ".cursor/",
    ".clinerules",
    ".windsurf/",
    ".codex/",
    ".github/instructions/",
    ".github/prompts/",
    ".github/agents/",
];

pub(super) struct TrojanSource;

impl Family for TrojanSource {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::Critical,
            category: "CWE-451".into(),
            title: "Invisible characters that disguise code or carry a message".into(),
            finds:
                "On an added line of code, of a build or CI file, or of an agent's instructions \
                such as `AGENTS.md`: a bidirectional override, embedding or isolate that is left \
                open, tag characters, or three variation selectors in a row. Right-to-left text \
                and emoji are left alone, and an open embedding or isolate beside right-to-left \
                letters is at most `high`, as is the end of a range in a long table of characters."
                    .into(),
            why:
                "A reviewer sees the line reordered, or does not see the characters at all, while \
                a compiler or a model reads them as they are."
                    .into(),
            remedy: "Remove the characters. Where a string needs them, write them as escapes."
                .into(),
        }]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let (file, path) = (scan.file, scan.path());
        let builds = kind::is_ci(path) || kind::is_dockerfile(path) || kind::is_manifest(path);
        let is_code =
            path.is_empty() || kind::is_source(path) || builds || script::has_shebang(file);
        if !is_code && !instructs_an_agent(path) {
            return;
        }
        for (at, line) in file.added().filter(|(_, line)| !line.text.is_ascii()) {
            let text = line.text;
            let open = open_controls(text);
            if let Some(&(focus, _)) = open.first() {
                let summary =
                    "A bidirectional control is left open, so the line is shown reordered.";
                let is_override = open.iter().any(|(_, c)| matches!(c, '\u{202D}' | '\u{202E}'));
                let is_prose = !is_override && text.chars().any(is_right_to_left);
                let is_unsure = is_prose || are_in_a_table(text, &open);
                scan.report(
                    Hit::line(ID, at, summary)
                        .focus(focus)
                        .at_most(is_unsure.then_some(Severity::High)),
                );
            }
            if let Some(focus) = stray_tag(text) {
                scan.report(
                    Hit::line(ID, at, "Tag characters spell invisible text here.").focus(focus),
                );
            }
            if let Some(focus) = selector_run(text) {
                let summary = "A run of variation selectors can carry invisible data.";
                scan.report(Hit::line(ID, at, summary).focus(focus));
            }
        }
    }
}

fn instructs_an_agent(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    AGENT_FILES.contains(&file_name(&path)) || AGENT_PLACES.iter().any(|place| path.contains(place))
}

/// The controls that are open at the end of the line, each with its offset.
fn open_controls(line: &str) -> Vec<(usize, char)> {
    let is_isolate = |c: char| matches!(c, '\u{2066}'..='\u{2068}');
    let mut open: Vec<(usize, char)> = Vec::new();
    let mut isolates = Vec::new();
    for (at, c) in line.char_indices() {
        match c {
            '\u{202A}' | '\u{202B}' | '\u{202D}' | '\u{202E}' => open.push((at, c)),
            _ if is_isolate(c) => {
                isolates.push(open.len());
                open.push((at, c));
            }
            // The end of an embedding does not reach out of an isolate.
            '\u{202C}' => drop(open.pop_if(|(_, last)| !is_isolate(*last))),
            '\u{2069}' => open.truncate(isolates.pop().unwrap_or(open.len())),
            _ => {}
        }
    }
    open
}

/// A minifier writes the escapes of a regular expression's Unicode classes as characters.
fn are_in_a_table(line: &str, controls: &[(usize, char)]) -> bool {
    let joins = |bytes: &[u8]| matches!(bytes, [0x80..=0xFF, b'-', 0x80..=0xFF]);
    let joins_at = |at: usize| line.as_bytes().get(at..at + 3).is_some_and(joins);
    line.as_bytes().windows(3).filter(|bytes| joins(bytes)).count() >= FEWEST_RANGES_IN_TABLE
        && controls
            .iter()
            .all(|&(at, c)| joins_at(at.saturating_sub(2)) || joins_at(at + c.len_utf8() - 1))
}

fn is_right_to_left(c: char) -> bool {
    let class = CodePointMapData::<BidiClass>::new().get(c);
    c.is_alphabetic() && (class == BidiClass::RightToLeft || class == BidiClass::ArabicLetter)
}

/// The first tag character that is not part of a flag.
fn stray_tag(line: &str) -> Option<usize> {
    let is_tag = |c: char| matches!(c, '\u{E0000}'..='\u{E007F}');
    let mut from = 0;
    while let Some(start) = line[from..].find(is_tag).map(|at| from + at) {
        from = line[start..].find(|c| !is_tag(c)).map_or(line.len(), |length| start + length);
        let flag = line[..start].strip_suffix(BLACK_FLAG).map(|before| &line[before.len()..from]);
        if flag.is_none_or(|flag| first_hidden(flag).is_some()) {
            return Some(start);
        }
    }
    None
}

fn selector_run(line: &str) -> Option<usize> {
    let mut run = 0;
    let last = line.char_indices().find(|(_, c)| {
        run = if matches!(c, '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}') {
            run + 1
        } else {
            0
        };
        run == MIN_SELECTOR_RUN
    });
    last.map(|(at, _)| at)
}
