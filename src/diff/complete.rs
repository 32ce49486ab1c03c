//! Whole files for a parsed diff. A file from the tree is used only if it agrees with every line
//! that the diff shows, so a stale tree can mislead no rule and no model.

use super::compare::Section;
use super::{
    Body, Diff, FileDiff, LineKind, MAX_DIFF_BYTES, Tree, Version, is_refused, kind,
    without_line_end,
};
use crate::text::{Globs, Untrusted};

const MAX_FILE_BYTES: usize = 8 << 20;
const MAX_TOTAL_BYTES: usize = 64 << 20;
const FILES_AT_ONCE: usize = 16;

impl Diff {
    /// Gives each file its whole text before and after, from the files after the change. Returns
    /// notices about those that stay without.
    #[doc(hidden)]
    pub async fn complete_from(&mut self, tree: &dyn Tree, exclude: &Globs) -> Vec<Untrusted> {
        let wanted = (0..self.files.len()).filter(|&at| is_wanted(&self.files[at], exclude));
        let wanted: Vec<_> = wanted.collect();
        let mut notices = Vec::new();
        let mut left_out = Vec::new();
        let mut total = 0;
        for batch in wanted.chunks(FILES_AT_ONCE) {
            if total > MAX_TOTAL_BYTES {
                notices.push("Only the first 64 MiB of changed files were read whole.".into());
                break;
            }
            let paths = batch.iter().map(|&at| self.files[at].path().expose().to_owned());
            let contents = match tree.read(&paths.collect::<Vec<_>>(), MAX_FILE_BYTES).await {
                Ok(contents) => contents,
                Err(error) => {
                    notices.push(format!("The tree was not read: {}", error.0.expose()).into());
                    break;
                }
            };
            for (&at, bytes) in batch.iter().zip(contents) {
                total += bytes.as_ref().map_or(0, Vec::len);
                if bytes.and_then(|bytes| complete(&mut self.files[at], &bytes)).is_none() {
                    left_out.push(at);
                }
            }
        }
        if let Some(&first) = left_out.first() {
            let (count, path) = (left_out.len(), self.files[first].path().expose());
            let notice = format!(
                "The tree should hold the files after the change. Missing there, over 8 MiB or \
                 unlike the diff, and so read from the diff alone: {count}, starting with {path}"
            );
            notices.push(notice.into());
        }
        self.read_whole_where_needed(exclude);
        notices
    }

    /// Shows every line of a file that has a new role, or that the diff called binary.
    fn read_whole_where_needed(&mut self, exclude: &Globs) {
        let mut room = MAX_DIFF_BYTES;
        let mut whole = |old, new| Section::of_texts(old, new).within(&mut room);
        for file in std::mem::take(&mut self.files) {
            if file.new_text().is_none() || !(changes_role(&file, exclude) || is_withheld(&file)) {
                self.files.push(file);
                continue;
            }
            if !file.copied && file.before().is_some() {
                self.files.push(whole(file.before().cloned(), None));
            }
            self.files.push(whole(None, file.after().cloned()));
        }
    }
}

fn is_wanted(file: &FileDiff, exclude: &Globs) -> bool {
    let path = file.path().expose();
    file.after().is_some_and(|after| after.mode.is_file())
        && !is_refused(path)
        && match file.body() {
            Body::Text => true,
            Body::NoContent => changes_role(file, exclude),
            _ => is_withheld(file),
        }
}

fn changes_role(file: &FileDiff, exclude: &Globs) -> bool {
    file.renamed_from()
        .is_some_and(|from| !kind::is_plain_rename(exclude, from.expose(), file.path().expose()))
}

/// An added file of which the diff shows nothing. Of a changed one, the tree lacks the old side.
fn is_withheld(file: &FileDiff) -> bool {
    file.before().is_none() && matches!(file.body(), Body::Binary | Body::Unreadable(_))
}

fn complete(file: &mut FileDiff, bytes: &[u8]) -> Option<()> {
    if is_withheld(file) {
        let mut after: Version = file.after()?.clone();
        let body = match after.fill(bytes) {
            Body::Binary => Body::Binary,
            _ => file.body().clone(),
        };
        *file = FileDiff::new(None, Some(after), body, Default::default());
        return Some(());
    }
    let new = String::from_utf8_lossy(bytes);
    let old = undo(file, &new)?;
    file.set_texts(Some(old.into()), Some(new.as_ref().into()));
    Some(())
}

/// The text before the change, if the hunks agree with `new`.
fn undo(file: &FileDiff, new: &str) -> Option<String> {
    let mut rest = new.split_inclusive('\n').peekable();
    let line_end =
        if rest.peek().is_some_and(|line| line.ends_with("\r\n")) { "\r\n" } else { "\n" };
    let mut old = String::new();
    let (mut old_number, mut new_number) = (1, 1);
    for (_, line) in file.lines() {
        while new_number < line.new {
            old.push_str(rest.next()?);
            (old_number, new_number) = (old_number + 1, new_number + 1);
        }
        if old_number != line.old {
            return None;
        }
        if line.kind != LineKind::Removed {
            rest.next().filter(|text| without_line_end(text) == line.text)?;
            new_number += 1;
        }
        if line.kind != LineKind::Added {
            old.extend([line.text, line_end]);
            old_number += 1;
        }
    }
    old.extend(rest);
    (file.before().is_some() || old.is_empty()).then_some(old)
}
