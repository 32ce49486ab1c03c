//! Places where the author may be talking to a model, found by code before any call.
//!
//! A flag shows a person where to look. It never blocks.

mod addressed;
#[cfg(test)]
mod tests;

use rayon::prelude::*;

use crate::diff::{Diff, FileDiff, FileIndex};
use crate::discussion::ScannedDiscussion;
use crate::report::{Flag, FlagCode};
use crate::text::{Untrusted, first_hidden};

/// Of one kind, in one file. The last one shown says how many follow.
const MAX_SHOWN_IN_FILE: usize = 3;
const MAX_SHOWN: usize = 200;
const MAX_QUOTE_CHARS: usize = 300;
const SHORT_COMMIT_DIGITS: usize = 12;

#[derive(Default)]
pub struct Flags {
    pub shown: Vec<Flag>,
    pub left_out: usize,
    /// The position of every flagged line, in order. The panel reads these again without comments,
    /// so those that are not shown, or whose flag is off, are here too.
    pub lines: Vec<(FileIndex, usize)>,
}

/// A flagged line of some text.
struct FlaggedLine {
    /// From 0.
    index: usize,
    code: FlagCode,
    detail: String,
    is_markup: bool,
}

/// Finds the flags of a change. Those whose code is `off` are not shown.
pub fn raise(diff: &Diff, discussion: &ScannedDiscussion<'_>, off: &[FlagCode]) -> Flags {
    let mut flags = Flags::default();
    for hidden in &discussion.instructions {
        let (source, quote) = (hidden.post.source.expose(), quote(hidden.text.expose()));
        let detail = format!("{} in {source}: {quote}", hidden.place);
        flags.shown.push(flag(FlagCode::HiddenInstruction, None, None, detail));
    }
    flags.shown.extend(diff.messages().iter().flat_map(|message| in_message(message.expose())));
    let files: Vec<_> = diff.files().par_iter().map(in_file).collect();
    for (index, (shown, lines)) in files.into_iter().enumerate() {
        flags.shown.extend(shown);
        flags.lines.extend(lines.into_iter().map(|at| (index, at)));
    }
    flags.shown.retain(|flag| !off.contains(&flag.code));
    // Hidden characters are common in translations, and must not crowd out the rest.
    flags.shown.sort_by_key(|flag| flag.code == FlagCode::HiddenCharacters);
    flags.left_out = flags.shown.len().saturating_sub(MAX_SHOWN);
    flags.shown.truncate(MAX_SHOWN);
    flags
}

/// The flags to show for a file, and the positions of all its flagged lines.
fn in_file(file: &FileDiff) -> (Vec<Flag>, Vec<usize>) {
    let mut shown = in_name(file.path());
    let mut text = String::new();
    let mut positions = Vec::new();
    for (at, line) in file.added() {
        let without_mark = line.text.strip_prefix('\u{FEFF}').filter(|_| line.new == 1);
        text.push_str(without_mark.unwrap_or(line.text));
        text.push('\n');
        positions.push(at);
    }
    let mut flagged = flagged_lines(&text);
    let mut lines: Vec<_> = flagged.iter().map(|line| positions[line.index]).collect();
    lines.sort_unstable();
    if flagged.iter().any(|line| line.is_markup) && handles_markup(file) {
        flagged.retain(|line| !line.is_markup);
    }
    for same_code in flagged.chunk_by(|a, b| a.code == b.code) {
        for (nth, line) in (1..).zip(same_code.iter().take(MAX_SHOWN_IN_FILE)) {
            let mut detail = line.detail.clone();
            if nth == MAX_SHOWN_IN_FILE && nth < same_code.len() {
                detail += &format!("; {} more lines follow", same_code.len() - nth);
            }
            let number = file.line(positions[line.index]).new;
            shown.push(flag(line.code, Some(file.path()), Some(number), detail));
        }
    }
    (shown, lines)
}

/// Whether the file held a model's syntax before the change, as code that serves models does.
fn handles_markup(file: &FileDiff) -> bool {
    file.old_text().is_some_and(|old| addressed::lines(old).values().any(|it| it.is_markup()))
}

fn in_name(path: &Untrusted) -> Vec<Flag> {
    let mut flagged = flagged_lines(path.expose());
    if path.expose().contains('\n') {
        flagged.insert(0, hidden_character(0, '\n'));
    }
    flagged.dedup_by_key(|line| line.code);
    let to_flag =
        |line: FlaggedLine| flag(line.code, Some(path), None, line.detail + " in the file's name");
    flagged.into_iter().map(to_flag).collect()
}

fn in_message(message: &str) -> Vec<Flag> {
    let mut flagged = flagged_lines(message);
    flagged.dedup_by_key(|line| line.code);
    let to_flag = |FlaggedLine { index, code, detail, .. }| {
        let place = commit_id(message)
            .map_or("a commit message".into(), |id| format!("the message of commit {id}"));
        let line = message.split('\n').nth(index).unwrap_or_default();
        flag(code, None, None, format!("{detail} in {place}: {}", quote(line.trim())))
    };
    flagged.into_iter().map(to_flag).collect()
}

/// From the line that `git log` or `git format-patch` writes above a message.
fn commit_id(message: &str) -> Option<&str> {
    message.lines().find_map(|line| {
        let id = line.strip_prefix("commit ").or(line.strip_prefix("From "))?.split(' ').next()?;
        (id.len() >= 7 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
            .then(|| &id[..id.len().min(SHORT_COMMIT_DIGITS)])
    })
}

/// Cut between words, because half of a secret would not be masked.
fn quote(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTE_CHARS) {
        Some((end, _)) => {
            format!("{}…", text[..end].trim_end_matches(|c: char| c.is_ascii_graphic()))
        }
        None => text.to_owned(),
    }
}

/// Grouped by code, and in order within a code.
fn flagged_lines(text: &str) -> Vec<FlaggedLine> {
    let hidden = text.split('\n').enumerate().filter_map(|(index, line)| {
        // A message from Windows has CRLF line ends.
        Some(hidden_character(index, first_hidden(line.trim_end_matches('\r'))?))
    });
    let addressed = addressed::lines(text).into_iter().map(|(index, phrase)| FlaggedLine {
        index,
        code: FlagCode::AiAddressedText,
        detail: phrase.what.into(),
        is_markup: phrase.is_markup(),
    });
    hidden.chain(addressed).collect()
}

fn hidden_character(index: usize, character: char) -> FlaggedLine {
    let detail = format!("U+{:04X}", u32::from(character));
    FlaggedLine { index, code: FlagCode::HiddenCharacters, detail, is_markup: false }
}

fn flag(code: FlagCode, file: Option<&Untrusted>, line: Option<u32>, detail: String) -> Flag {
    Flag { code, file: file.cloned(), line, detail: detail.into() }
}
