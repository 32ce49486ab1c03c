//! Places where the author may be talking to a model, found by code before any call.
//!
//! A flag shows a person where to look. It never blocks.

mod addressed;

use rayon::prelude::*;

use crate::diff::{Diff, FileDiff, FileIndex};
use crate::discussion::ScannedDiscussion;
use crate::report::{Flag, FlagCode};
use crate::text::{Untrusted, cut, first_hidden};

/// Of one kind, in one file. The last one shown says how many follow.
const SHOWN_IN_A_FILE: usize = 3;
const SHOWN_IN_ALL: usize = 200;
const QUOTE_CHARS: usize = 300;

#[derive(Default)]
pub struct Flags {
    pub shown: Vec<Flag>,
    pub left_out: usize,
    /// The position of every flagged line, shown or not, in order.
    pub lines: Vec<(FileIndex, usize)>,
}

/// The line within the text, the kind of flag, and its detail.
type Sign = (usize, FlagCode, String);

pub fn raise(diff: &Diff, discussion: &ScannedDiscussion<'_>) -> Flags {
    let mut flags = Flags::default();
    for hidden in &discussion.instructions {
        let (source, quote) = (hidden.post.source.expose(), cut(hidden.text.expose(), QUOTE_CHARS));
        let detail = format!("{} in {source}: {quote}", hidden.place);
        flags.shown.push(flag(FlagCode::HiddenInstruction, None, None, detail));
    }
    for message in diff.messages() {
        flags.shown.extend(outside_code(message, None, "a commit message"));
    }
    let files: Vec<_> = diff.files().par_iter().map(in_file).collect();
    for (index, (shown, lines)) in files.into_iter().enumerate() {
        flags.shown.extend(shown);
        flags.lines.extend(lines.into_iter().map(|at| (index, at)));
    }
    // Hidden characters are common in translations, and must not crowd out the rest.
    flags.shown.sort_by_key(|flag| flag.code == FlagCode::HiddenCharacters);
    flags.left_out = flags.shown.len().saturating_sub(SHOWN_IN_ALL);
    flags.shown.truncate(SHOWN_IN_ALL);
    flags
}

fn in_file(file: &FileDiff) -> (Vec<Flag>, Vec<usize>) {
    let mut shown = outside_code(file.path(), Some(file.path()), "the file's name");
    let mut text = String::new();
    let mut positions = Vec::new();
    for (at, line) in file.added() {
        let marked = line.text.strip_prefix('\u{FEFF}').filter(|_| line.new == 1);
        text.push_str(marked.unwrap_or(line.text));
        text.push('\n');
        positions.push(at);
    }
    let signs = signs(&text);
    for kind in signs.chunk_by(|a, b| a.1 == b.1) {
        for (nth, (line, code, detail)) in kind.iter().take(SHOWN_IN_A_FILE).enumerate() {
            let detail = match kind.len() - nth - 1 {
                more if more > 0 && nth + 1 == SHOWN_IN_A_FILE => {
                    format!("{detail}; {more} more lines follow")
                }
                _ => detail.clone(),
            };
            shown.push(flag(
                *code,
                Some(file.path()),
                Some(file.line(positions[*line]).new),
                detail,
            ));
        }
    }
    let mut lines: Vec<_> = signs.iter().map(|(line, ..)| positions[*line]).collect();
    lines.sort_unstable();
    (shown, lines)
}

fn outside_code(text: &Untrusted, file: Option<&Untrusted>, place: &str) -> Vec<Flag> {
    let mut signs = signs(text.expose());
    if file.is_some() && text.expose().contains('\n') {
        signs.insert(0, (0, FlagCode::HiddenCharacters, "U+000A".into()));
    }
    signs.dedup_by_key(|(_, code, _)| *code);
    signs
        .into_iter()
        .map(|(_, code, detail)| flag(code, file, None, format!("{detail} in {place}")))
        .collect()
}

/// Grouped by kind, and in order within a kind.
fn signs(text: &str) -> Vec<Sign> {
    let hidden = text.split('\n').enumerate().filter_map(|(line, text)| {
        let found = first_hidden(text)?;
        Some((line, FlagCode::HiddenCharacters, format!("U+{:04X}", u32::from(found))))
    });
    let addressed = addressed::lines(text).into_iter();
    hidden
        .chain(addressed.map(|(line, what)| (line, FlagCode::AiAddressedText, what.into())))
        .collect()
}

fn flag(code: FlagCode, file: Option<&Untrusted>, line: Option<u32>, detail: String) -> Flag {
    Flag { code, file: file.cloned(), line, detail: detail.into() }
}
