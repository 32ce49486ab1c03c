//! The formats of lock file, and how a whole file or its hunks become a [`Lockfile`].

use super::hunk::{self, Padding};
use super::package::Lockfile;
use super::{npm, pnpm, toml_lock, yarn};
use crate::rules::data::{DataDocument, DataNode, InvalidAt};
use crate::rules::file_name;
use crate::rules::side::{FileSide, LineRun};

/// A hunk can start inside a string of several lines, so up to this many unchanged lines are
/// dropped from its start to make it parse.
const MAX_DROPPED_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LockFormat {
    Npm,
    Pnpm,
    Yarn,
    Toml,
    GoSum,
}

impl LockFormat {
    pub fn of(path: &str) -> Option<Self> {
        Some(match file_name(path).to_ascii_lowercase().as_str() {
            "package-lock.json" | "npm-shrinkwrap.json" => Self::Npm,
            "pnpm-lock.yaml" => Self::Pnpm,
            "yarn.lock" => Self::Yarn,
            "cargo.lock" | "uv.lock" | "poetry.lock" => Self::Toml,
            "go.sum" | "go.work.sum" => Self::GoSum,
            _ => return None,
        })
    }

    pub fn read(self, side: &FileSide<'_>) -> Lockfile {
        let mut lock = Lockfile::new(side.is_whole());
        for run in side.blocks().iter().filter(|run| !run.lines.is_empty()) {
            lock.hunk = run.hunk;
            let read = if lock.is_whole {
                self.read_lines(run, 0, &mut lock)
            } else {
                self.read_hunk(run, &mut lock)
            };
            if let Err(InvalidAt(line)) = read {
                lock.invalid_line.get_or_insert(line);
            }
        }
        lock.finish()
    }

    fn read_hunk(self, run: &LineRun<'_>, lock: &mut Lockfile) -> Result<(), InvalidAt> {
        let first_added = (0..run.lines.len()).find(|&index| run.added(index).is_some());
        let droppable = first_added.unwrap_or(run.lines.len()).min(MAX_DROPPED_LINES);
        let parses = (0..=droppable).any(|start| self.read_lines(run, start, lock).is_ok());
        match first_added {
            Some(index) if !parses => Err(InvalidAt(run.number(index))),
            _ => Ok(()),
        }
    }

    /// Adds the records of the run's lines from `start` on.
    fn read_lines(
        self,
        run: &LineRun<'_>,
        start: usize,
        lock: &mut Lockfile,
    ) -> Result<(), InvalidAt> {
        let (lines, first_line) = (&run.lines[start..], run.number(start));
        let is_whole = lock.is_whole;
        let parse = |parser: fn(String, u32) -> Result<DataDocument, InvalidAt>,
                     pad: fn(&[&str], u32) -> Padding,
                     lines: &[&str]| {
            let Padding { prefix, suffix } =
                if is_whole { Padding::default() } else { pad(lines, first_line) };
            let body = lines.join("\n");
            let body = if is_whole { &body } else { body.trim_end_matches(',') };
            let document = parser(format!("{prefix}{body}\n{suffix}"), first_line)?;
            // No tool writes an alias or a merge key, and each reads them in its own way.
            let unusual = |node: &DataNode<'_>| document.has_alias() || node.get("<<").is_some();
            let line = document.all().find(unusual).map(DataNode::line);
            line.map_or(Ok(document.skipping(prefix.lines().count())), |line| Err(InvalidAt(line)))
        };
        match self {
            Self::Npm => npm::read(&parse(DataDocument::json, hunk::pad_json, lines)?, lock),
            Self::Pnpm => pnpm::read(&parse(DataDocument::yaml, hunk::pad_yaml, lines)?, lock),
            Self::Toml => toml_lock::read(&parse(DataDocument::toml, hunk::pad_toml, lines)?, lock),
            Self::Yarn => {
                let lines: Vec<_> = lines.iter().map(|line| yarn::as_yaml(line)).collect();
                let lines: Vec<_> = lines.iter().map(AsRef::as_ref).collect();
                return yarn::read(&parse(DataDocument::yaml, hunk::pad_yaml, &lines)?, lock);
            }
            Self::GoSum => {
                return run
                    .numbered_lines()
                    .skip(start)
                    .try_for_each(|(number, line)| read_go_sum(number, line, lock));
            }
        }
        Ok(())
    }
}

/// `module v1.2.3 h1:…` or `module v1.2.3/go.mod h1:…`
fn read_go_sum(number: u32, line: &str, lock: &mut Lockfile) -> Result<(), InvalidAt> {
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [] => {}
        [module, version, hash] => {
            let (version, file) = version.split_once('/').unwrap_or((version, ""));
            let package = lock.open(module, module, number..=number);
            package.version = version.to_owned();
            package.add_hashes(number, file, hash, ':');
        }
        _ => return Err(InvalidAt(number)),
    }
    Ok(())
}
