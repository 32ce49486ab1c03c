//! The diffs that GitLab shows of a version, within its default limits, and the positions in them.

use serde_json::{Value, json};

use super::state::Version;
use crate::support::repo::Repo;

const MAX_FILES: usize = 1000;
const MAX_PATCH_BYTES: usize = 200 << 10;

pub struct FileDiff {
    pub old_path: String,
    pub new_path: String,
    hunks: String,
}

pub fn diffs(repo: &Repo, version: &Version) -> Vec<FileDiff> {
    let ends = [version.base.as_deref().unwrap_or(&version.start), &version.head];
    let diff = |more: &[&str]| repo.git(&[&["diff", "--find-renames"], more, &ends].concat());
    let (names, patch) = (diff(&["--name-status", "-z"]), format!("\n{}", diff(&[])));
    let (mut names, mut sections) = (names.split_terminator('\0'), patch.split("\ndiff --git "));
    sections.next();
    let mut files = Vec::new();
    while let Some(status) = names.next().filter(|_| files.len() < MAX_FILES) {
        let old_path = names.next().unwrap();
        let new_path = if status.starts_with('R') { names.next().unwrap() } else { old_path };
        // Git shows a change of type as a deletion and an addition.
        let section = sections.nth(usize::from(status == "T")).unwrap();
        let hunks = section.find("\n@@ ").map_or("", |at| &section[at + 1..]).to_owned();
        files.push(FileDiff { old_path: old_path.into(), new_path: new_path.into(), hunks });
    }
    files
}

impl FileDiff {
    pub fn is_too_large(&self) -> bool {
        self.hunks.len() >= MAX_PATCH_BYTES
    }

    pub fn is_collapsed(&self) -> bool {
        self.hunks.len() >= MAX_PATCH_BYTES / 10 && !self.is_too_large()
    }

    pub fn json(&self) -> Value {
        let (collapsed, too_large) = (self.is_collapsed(), self.is_too_large());
        json!({
            "old_path": self.old_path,
            "new_path": self.new_path,
            "diff": if collapsed || too_large { "" } else { &self.hunks },
            "collapsed": collapsed,
            "too_large": too_large,
        })
    }

    /// Both paths must be the file's. An added or a removed line has one number, and any other both.
    pub fn holds(&self, position: &Value) -> bool {
        let wanted = (position["old_line"].as_u64(), position["new_line"].as_u64());
        let (mut old, mut new) = (0, 0);
        let mut numbers = self.hunks.split('\n').filter_map(|line| {
            let (in_old, in_new) = match line.bytes().next()? {
                b'@' => {
                    let start = |at| line.split(' ').nth(at)?[1..].split(',').next()?.parse().ok();
                    (old, new) = (start(1)?, start(2)?);
                    return None;
                }
                b'\\' => return None,
                sign => (sign != b'+', sign != b'-'),
            };
            let here = (in_old.then_some(old), in_new.then_some(new));
            (old, new) = (old + u64::from(in_old), new + u64::from(in_new));
            Some(here)
        });
        let is_here =
            position["old_path"] == self.old_path && position["new_path"] == self.new_path;
        is_here && !self.is_too_large() && numbers.any(|line| line == wanted)
    }
}
