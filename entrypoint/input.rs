//! Reads what the user names, and never more of it than its limit.

#![allow(clippy::disallowed_methods)]

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, absolute};

use crate::RunError;

/// A file of at most `limit` bytes. `what` names it in an error, as in "the config".
pub fn read_file(path: &Path, what: &str, limit: usize) -> Result<Vec<u8>, RunError> {
    let what = format!("{what} {}", path.display());
    bounded(File::open(path), &what, limit)
}

/// Like [`read_file`], but `-` is standard input.
pub fn read_file_or_stdin(path: &Path, what: &str, limit: usize) -> Result<Vec<u8>, RunError> {
    if path == Path::new("-") {
        bounded(Ok(io::stdin()), &format!("{what} on standard input"), limit)
    } else {
        read_file(path, what, limit)
    }
}

pub fn is_missing(path: &Path) -> bool {
    matches!(path.try_exists(), Ok(false))
}

pub fn stdin_is_terminal() -> bool {
    io::stdin().is_terminal()
}

/// UTF-8, or the UTF-16 that a byte order mark announces, with LF line ends.
pub fn text(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n")
}

/// Like [`text`], for a file that a person wrote, where a lost letter would change what it says.
pub fn exact_text(bytes: &[u8]) -> Result<String, String> {
    let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    match text.find(|c| c == '\0' || (is_damaged && c == char::REPLACEMENT_CHARACTER)) {
        None => Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        Some(at) => {
            let line = text[..at].matches('\n').count() + 1;
            Err(format!("line {line} is not UTF-8 text; save the file as UTF-8"))
        }
    }
}

/// Whether writing to one path would change the file at the other.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    match (one.metadata(), other.metadata()) {
        (Ok(a), Ok(b)) => a.is_file() && (a.dev(), a.ino()) == (b.dev(), b.ino()),
        _ => absolute(one).ok() == absolute(other).ok(),
    }
}

fn bounded(source: io::Result<impl Read>, what: &str, limit: usize) -> Result<Vec<u8>, RunError> {
    let mut bytes = Vec::new();
    source
        .and_then(|source| source.take(limit as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| RunError::refused(format!("cannot read {what}: {error}")))?;
    if bytes.len() > limit {
        let size = match limit % (1 << 20) {
            0 => format!("{} MiB", limit >> 20),
            _ => format!("{limit} bytes"),
        };
        return Err(RunError::refused(format!("{what} is over the limit of {size}; split it")));
    }
    Ok(bytes)
}
