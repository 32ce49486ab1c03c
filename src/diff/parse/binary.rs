//! Binary files in a diff. `git diff --binary` and `--text` carry their bytes, which are then
//! classified like a blob's. Without the bytes, the name and the mode decide.

use std::io::Read;

use super::input::DiffLines;
use crate::diff::compare::{Snapshot, file_diffs};
use crate::diff::{Content, FileDiff, LineKind, MAX_DIFF_BYTES, Version};
use crate::text::Globs;

const MAX_INFLATED_BYTES: usize = 64 << 20;
const BASE_85: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";

/// What a diff carries of a binary file: each version in full, compressed, or nothing.
#[derive(Default)]
pub(super) struct BinaryPatch {
    old: Option<Vec<u8>>,
    new: Option<Vec<u8>>,
}

impl BinaryPatch {
    /// Reads either form of a binary section, if one stands here.
    pub fn read(input: &mut DiffLines<'_>) -> Option<Self> {
        if input.take("GIT binary patch").is_none() {
            return input.take("Binary files ").map(|_| Self::default());
        }
        let new = read_literal(input);
        Some(Self { new, old: read_literal(input) })
    }
}

/// Reads one version. `None` for a delta, which means nothing without the other version's blob.
fn read_literal(input: &mut DiffLines<'_>) -> Option<Vec<u8>> {
    let mut compressed = input.take("literal ").map(|_| Vec::new());
    if compressed.is_none() {
        input.take("delta ")?;
    }
    // Base 85 has no space, and every header has one.
    let is_data = |line: &&str| line.starts_with(char::is_alphabetic) && !line.contains(' ');
    while let Some(line) = input.peek().filter(is_data) {
        compressed = compressed.and_then(|mut all| decode_line(line, &mut all).map(|()| all));
        input.advance();
    }
    if input.peek() == Some("") {
        input.advance();
    }
    compressed
}

/// A letter gives the count of bytes, and each five digits after it give four of them.
fn decode_line(line: &str, bytes: &mut Vec<u8>) -> Option<()> {
    let digit = |byte: u8| memchr::memchr(byte, BASE_85);
    let (&letter, digits) = line.as_bytes().split_first()?;
    let end = bytes.len() + digit(letter)?.checked_sub(9)?;
    for group in digits.chunks(5) {
        let number = group.iter().try_fold(0, |sum, &byte| Some(sum * 85 + digit(byte)? as u64))?;
        bytes.extend(u32::try_from(number).ok()?.to_be_bytes());
    }
    bytes.truncate(end);
    Some(())
}

/// Turns the binary files of one diff into sections, within limits for all of them together.
pub(super) struct BinaryFiles {
    inflated_room: usize,
    diff_room: usize,
}

impl BinaryFiles {
    pub fn new() -> Self {
        Self { inflated_room: MAX_INFLATED_BYTES, diff_room: MAX_DIFF_BYTES }
    }

    /// The sections of a file that the diff calls binary.
    pub fn of_patch(&mut self, file: &FileDiff, patch: BinaryPatch) -> Vec<FileDiff> {
        let old = file.before().filter(|_| !file.copied).map(|old| self.snapshot(old, patch.old));
        let new = file.after().map(|new| self.snapshot(new, patch.new));
        file_diffs((old, new), &Globs::default(), &mut self.diff_room)
    }

    /// Classifies a file whose lines hold a NUL. Any other is kept as it is.
    pub fn of_lines(&mut self, file: FileDiff) -> Vec<FileDiff> {
        if !file.lines().any(|(_, line)| line.text.contains('\0')) {
            return vec![file];
        }
        let is_deleted = file.after().is_none();
        let lines = file.lines().filter(|(_, line)| is_deleted || line.kind != LineKind::Removed);
        let text: String = lines.flat_map(|(_, line)| [line.text, "\n"]).collect();
        // Each byte that was not UTF-8 has become U+FFFD, and must count as invalid again.
        let bytes = text.split('\u{fffd}').map(str::as_bytes).collect::<Vec<_>>().join(&0xff);
        let pair = match (file.before(), file.after()) {
            (Some(old), None) => (Some(Snapshot::of(old, Content::Bytes(bytes))), None),
            (None, Some(new)) => (None, Some(Snapshot::of(new, Content::Bytes(bytes)))),
            // Hunks are only part of a file, so they can make it a gap but never plain data.
            (Some(old), Some(new)) => match Content::of_bytes(new.path.expose(), new.mode, bytes) {
                code @ Content::BinaryCode(_) => {
                    (Some(Snapshot::of(old, Content::Binary)), Some(Snapshot::of(new, code)))
                }
                _ => return vec![file],
            },
            (None, None) => return vec![file],
        };
        file_diffs(pair, &Globs::default(), &mut self.diff_room)
    }

    fn snapshot(&mut self, version: &Version, compressed: Option<Vec<u8>>) -> Snapshot {
        let (path, mode) = (version.path.expose(), version.mode);
        let Some(compressed) = compressed else {
            return Snapshot::of(version, Content::of_name(path, mode));
        };
        let mut bytes = Vec::new();
        let mut inflated =
            flate2::read::ZlibDecoder::new(&*compressed).take(self.inflated_room as u64);
        let is_intact = inflated.read_to_end(&mut bytes).is_ok();
        self.inflated_room -= bytes.len();
        let content = if self.inflated_room == 0 {
            let limit = MAX_INFLATED_BYTES >> 20;
            Content::TooLarge(format!("the diff's binary patches hold over {limit} MiB").into())
        } else if is_intact {
            Content::Bytes(bytes)
        } else {
            Content::of_name(path, mode)
        };
        Snapshot::of(version, content)
    }
}
