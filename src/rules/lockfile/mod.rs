//! Lock files: the two rules about them, and their compact form for the finder.

mod compact;
mod format;
mod indented;
mod integrity;
mod npm;
mod package;
mod source;
mod tables;

pub use compact::compact_lockfile;

use super::site::{is_added, report_new};
use super::{Family, Rule, Scan, View};
use crate::diff::Body;
use format::Format;
use package::Lock;

pub(super) struct Lockfiles;

impl Family for Lockfiles {
    fn rules(&self) -> Vec<Rule> {
        vec![source::rule(), integrity::rule()]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        let is_text = file.after().is_some() && *file.body() == Body::Text;
        let Some(format) = Format::of(scan.path()).filter(|_| is_text) else { return };
        let after = format.read(&View::after(file));
        let was_one =
            file.before().is_some_and(|old| Format::of(old.path.expose()) == Some(format));
        let before = if was_one { format.read(&View::before(file)) } else { Lock::default() };
        if let Some(line) = after.irregular.iter().find(|&&line| is_added(file, line)) {
            scan.unread(format!(
                "line {line} is not laid out as the package manager writes it; let that write the file again"
            ));
        }
        let mut sites = source::sites(&before, &after);
        sites.extend(integrity::sites(&before, &after, file.new_text().is_some()));
        report_new(scan, &[], sites);
    }
}
