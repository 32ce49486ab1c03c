//! `symlink-escape`: a link through which a tool would read or write what is not the repository's.

use super::{Family, Hit, Rule, Scan};
use crate::diff::{Mode, kind};
use crate::report::Severity;

const ID: &str = "symlink-escape";
/// What the files of a container image link to.
const USUAL: [&str; 3] = ["/dev/stdout", "/dev/stderr", "/usr/share/zoneinfo/"];

pub(super) struct SymlinkEscape;

impl Family for SymlinkEscape {
    fn rules(&self) -> Vec<Rule> {
        vec![Rule {
            id: ID.into(),
            severity: Severity::Critical,
            category: "CWE-59".into(),
            title: "A link out of the repository, or to its secrets".into(),
            finds: "A new, changed or moved symbolic link whose target is absolute, climbs above \
                the root, lies in `.git` or is a credential file. It is at most `high` for a \
                `.pem` file, a standard stream or a time zone, for a link that is itself named as \
                a credential file, and for a target such as `a/../b`, \
                which leads elsewhere if `a` is a link too. `/dev/null` is left alone."
                .into(),
            why: "A build, an archive or an agent that follows the link reads or overwrites files \
                of the machine, such as the token in `.git/config`."
                .into(),
            remedy: "Point the link at a file in the repository by a plain relative path, or copy \
                the file."
                .into(),
        }]
    }

    fn check(&self, scan: &mut Scan<'_>) {
        let file = scan.file;
        if file.after().is_none_or(|after| after.mode != Mode::Symlink) {
            return;
        }
        let lines: Vec<_> = file.added().map(|(_, line)| line.text).collect();
        let target = file.new_text().map_or_else(|| lines.join("\n"), String::from);
        if target.is_empty() {
            return scan.unread("the target of this link is not in the diff");
        }
        if let Some((problem, at_most)) = problem(scan.path(), &target) {
            let summary = format!("This link {problem}.");
            let hit = match file.added().next() {
                Some((at, _)) => Hit::line(ID, at, summary),
                None => Hit::file(ID, summary),
            };
            let is_usual =
                USUAL.iter().any(|start| target.starts_with(start)) && !target.contains("..");
            scan.report(hit.at_most(at_most.or(is_usual.then_some(Severity::High))));
        }
    }
}

fn problem(link: &str, target: &str) -> Option<(&'static str, Option<Severity>)> {
    const LEAVES: Option<(&str, Option<Severity>)> = Some(("leaves the repository", None));
    if target == "/dev/null" {
        return None;
    }
    if target.starts_with(['/', '\\'])
        || target.get(1..3).is_some_and(|drive| drive == ":\\" || drive == ":/")
    {
        return LEAVES;
    }
    let mut resolved: Vec<_> = link.split('/').collect();
    resolved.pop();
    let (mut descended, mut turned_back) = (false, false);
    for step in target.split(['/', '\\']).filter(|step| !matches!(*step, "" | ".")) {
        if step != ".." {
            descended = true;
            resolved.push(step);
        } else if resolved.pop().is_some() {
            turned_back |= descended;
        } else {
            return LEAVES;
        }
    }
    let path = resolved.join("/");
    if resolved.iter().any(|step| step.eq_ignore_ascii_case(".git")) {
        Some(("points into .git", None))
    } else if kind::is_credential(&path) || kind::is_credential(&format!("{path}/")) {
        // Packages of one repository share certificates and settings this way, under their name.
        let is_shared = kind::is_credential(link) || path.ends_with(".pem");
        Some(("points at a credential file", is_shared.then_some(Severity::High)))
    } else {
        turned_back
            .then_some(("climbs out of a folder that may be a link too", Some(Severity::High)))
    }
}
