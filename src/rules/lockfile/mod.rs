//! Lock files: the two rules about them, and their compact form for the finder.

mod compact;
mod format;
mod hunk;
mod integrity;
mod npm;
mod package;
mod pnpm;
mod source;
mod toml_lock;
mod yarn;

pub use compact::compact_lockfile;

use super::occurrence::report_new;
use super::{Family, FileSide, Rule, Scan};
use crate::diff::Body;
use format::LockFormat;
use package::Lockfile;

pub(super) struct LockfileRules;

impl Family for LockfileRules {
    fn rules(&self) -> Vec<Rule> {
        vec![source::rule(), integrity::rule()]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        let is_text = file.after().is_some() && *file.body() == Body::Text;
        let Some(format) = LockFormat::of(scan.path()).filter(|_| is_text) else { return };
        let after = format.read(&FileSide::after(file));
        if let Some(line) = after.invalid_line {
            scan.unread(format!(
                "line {line} is not as the package manager writes it; let that write the file again"
            ));
        }
        let was_one =
            file.before().is_some_and(|old| LockFormat::of(old.path.expose()) == Some(format));
        let before =
            if was_one { format.read(&FileSide::before(file)) } else { Lockfile::default() };
        let mut occurrences = source::occurrences(&before, &after);
        occurrences.extend(integrity::occurrences(&before, &after));
        report_new(scan, &[], occurrences);
    }
}
