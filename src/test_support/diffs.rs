//! Changes for a test to read.

use std::fmt::Write;

use crate::diff::{Body, Content, Diff, LineKind, Mode, Snapshot};
use crate::text::{Digest, Globs};

pub fn snapshot(path: &str, mode: Mode, text: &str) -> Snapshot {
    let blob = Digest::default().field(text).hex();
    Snapshot { path: path.into(), mode, blob, content: Content::Bytes(text.into()) }
}

/// A change to one file, with both texts at hand.
pub fn change(path: &str, old: Option<&str>, new: Option<&str>) -> Diff {
    let side = |text| snapshot(path, Mode::Regular, text);
    Diff::compare(vec![(old.map(side), new.map(side))], &Globs::default())
}

/// The same change as git would print it, and so without the whole texts.
pub fn hunks_of(diff: &Diff) -> Diff {
    let Some(file) = diff.files().first() else { return diff.clone() };
    let path = file.path().expose();
    let mode = match file.after().map(|after| after.mode) {
        Some(Mode::Symlink) => "120000",
        Some(Mode::Executable) => "100755",
        _ => "100644",
    };
    let (header, old) = match file.before() {
        Some(_) => (format!("index 1111111..2222222 {mode}"), format!("a/{path}")),
        None => (format!("new file mode {mode}"), "/dev/null".to_owned()),
    };
    let mut text = format!("diff --git a/{path} b/{path}\n{header}\n");
    match file.body() {
        Body::Binary => writeln!(text, "Binary files {old} and b/{path} differ").unwrap(),
        Body::Text => writeln!(text, "--- {old}\n+++ b/{path}").unwrap(),
        _ => return diff.clone(),
    }
    for hunk in file.hunks() {
        let lines: Vec<_> = hunk.lines.clone().map(|at| file.line(at)).collect();
        let range = |start: u32, other| {
            let count = lines.iter().filter(|line| line.kind != other).count();
            format!("{},{count}", if count == 0 { start.saturating_sub(1) } else { start })
        };
        let (old, new) =
            (range(lines[0].old, LineKind::Added), range(lines[0].new, LineKind::Removed));
        writeln!(text, "@@ -{old} +{new} @@").unwrap();
        lines.iter().for_each(|line| writeln!(text, "{}{}", line.kind.sign(), line.text).unwrap());
    }
    Diff::parse(text.as_bytes()).unwrap()
}
