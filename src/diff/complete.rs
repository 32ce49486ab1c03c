//! Whole files for a parsed diff. A file from the tree is used only if it agrees with every line
//! that the diff shows, so a stale tree can mislead no rule and no model.

use std::collections::HashMap;

use super::compare::{Move, Snapshot, file_diffs, in_bulk};
use super::{
    Body, Content, Diff, FileDiff, LineKind, MAX_DIFF_BYTES, Tree, is_refused, kind,
    without_line_end,
};
use crate::text::{Globs, Untrusted};

const MAX_FILE_BYTES: usize = 8 << 20;
const MAX_TOTAL_BYTES: usize = 64 << 20;
const FILES_AT_ONCE: usize = 16;

impl Diff {
    /// Gives each file its whole text before and after, from the files after the change. Returns
    /// notices about those that stay without.
    pub(crate) async fn complete_from(
        &mut self,
        tree: &dyn Tree,
        exclude: &Globs,
    ) -> Vec<Untrusted> {
        let may_skip =
            |file: &FileDiff| *file.body() == Body::NoContent && !file.is_renamed_to_run();
        let moves = self.files.iter().map(|file| sides(file).filter(|_| may_skip(file)));
        let bulk = in_bulk(moves, exclude);
        let wanted =
            (0..self.files.len()).filter(|&at| !bulk[at] && is_wanted(&self.files[at], exclude));
        let wanted: Vec<_> = wanted.collect();
        let mut notices = Vec::new();
        let mut left_out = Vec::new();
        let mut completed = HashMap::new();
        let (mut total, mut room) = (0, MAX_DIFF_BYTES);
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
                match bytes.and_then(|bytes| complete(&self.files[at], bytes, exclude, &mut room)) {
                    Some(sections) => _ = completed.insert(at, sections),
                    None => left_out.push(at),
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
        for (at, file) in std::mem::take(&mut self.files).into_iter().enumerate() {
            self.files.extend(completed.remove(&at).unwrap_or_else(|| vec![file]));
        }
        notices
    }
}

fn is_wanted(file: &FileDiff, exclude: &Globs) -> bool {
    file.after().is_some_and(|after| after.mode.is_file() && after.text.is_none())
        && !is_refused(file.path().expose())
        && match file.body() {
            Body::Text | Body::Binary => true,
            Body::NoContent => is_read_as_new(file, exclude),
            // No line shows whether the tree is stale, and a stale file must not lift a gap.
            Body::Unreadable(_) => file.before().is_none(),
            Body::TooLarge(_) => false,
        }
}

fn is_read_as_new(file: &FileDiff, exclude: &Globs) -> bool {
    let keeps_role = |from| kind::is_plain_rename(exclude, from, file.path().expose());
    sides(file).is_some_and(|[from, to]| kind::may_start_to_run(from, to) || !keeps_role(from.0))
}

fn sides(file: &FileDiff) -> Option<Move<'_>> {
    Some([file.before()?, file.after()?].map(|version| (version.path.expose(), version.mode)))
}

/// The file's sections, given its bytes after the change. `None` if the diff disagrees with them.
fn complete(
    file: &FileDiff,
    bytes: Vec<u8>,
    exclude: &Globs,
    room: &mut usize,
) -> Option<Vec<FileDiff>> {
    let old = match file.body() {
        Body::Text => {
            let new = String::from_utf8_lossy(&bytes);
            let old = undo(file, &new)?;
            if !is_read_as_new(file, exclude) {
                let mut file = file.clone();
                file.set_texts(Some(old.into()), Some(new.as_ref().into()));
                return Some(vec![file]);
            }
            Some(Content::Bytes(old.into_bytes()))
        }
        Body::NoContent => file.renamed_from().map(|_| Content::Bytes(bytes.clone())),
        _ => Some(Content::Binary),
    };
    let old = file.before().filter(|_| !file.copied).zip(old);
    let old = old.map(|(version, content)| Snapshot::of(version, content));
    let new = Snapshot::of(file.after()?, Content::Bytes(bytes));
    Some(file_diffs((old, Some(new)), exclude, room))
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
