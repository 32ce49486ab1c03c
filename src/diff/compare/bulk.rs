//! Renames and changes of mode that a change makes in bulk, as `chmod -R` or a move from `.css` to
//! `.scss` does. To read all those files as new would use up the budget on lines that did not change.

use std::collections::HashMap;

use crate::diff::{Mode, kind};
use crate::text::Globs;

/// Up to this many files that go from one extension to another, or keep one, are read as new.
const MAX_READ_ALIKE: usize = 50;

/// The path and mode, before and after, of a file whose bytes stay the same.
pub(in crate::diff) type Move<'a> = [(&'a str, Mode); 2];

/// For each file, whether it is one of a bulk. Files are counted by their two extensions, so an odd
/// one cannot hide among others. One that gets a name that says code, or no extension, is never one.
pub(in crate::diff) fn in_bulk<'a>(
    files: impl Iterator<Item = Option<Move<'a>>>,
    exclude: &Globs,
) -> Vec<bool> {
    let extensions = |[from, to]: Move<'a>| {
        let counts = from.1.is_file()
            && to.1.is_file()
            && !kind::extension(to.0).is_empty()
            && kind::may_start_to_run(from, to)
            && kind::is_plain_rename(exclude, from.0, to.0);
        counts.then(|| (kind::extension(from.0), kind::extension(to.0)))
    };
    let groups: Vec<_> = files.map(|file| file.and_then(extensions)).collect();
    let mut sizes = HashMap::<_, usize>::new();
    groups.iter().flatten().for_each(|&group| *sizes.entry(group).or_default() += 1);
    groups.iter().map(|group| group.is_some_and(|group| sizes[&group] > MAX_READ_ALIKE)).collect()
}
