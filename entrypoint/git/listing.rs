//! What git lists: the entries that differ, and all those of a commit or of the index.

use quorum::diff::Mode;

use super::process::Git;
use crate::RunError;
use crate::forge::objects::TreeEntry;

/// Renames are paired later, as for a forge. No setting may leave out a submodule.
const RAW: [&str; 6] =
    ["-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none"];
/// The whole repository, from whichever folder of it.
const EVERYTHING: [&str; 2] = ["--", ":(top)"];

/// The side after the change.
#[derive(Clone)]
pub(super) enum NewSide {
    Commit(String),
    Index,
}

impl NewSide {
    pub async fn entries(&self, git: &Git) -> Result<Vec<TreeEntry>, RunError> {
        let output = match self {
            Self::Commit(id) => git.run(&["ls-tree", "-r", "-z", "--full-tree", id]).await?,
            Self::Index => {
                let args = [&["ls-files", "--stage", "-z", "--full-name"][..], &EVERYTHING];
                git.run(&args.concat()).await?
            }
        };
        let output = String::from_utf8_lossy(&output);
        let records = output.split_terminator('\0').map(|record| {
            let (about, path) = record.split_once('\t').ok_or_else(unexpected)?;
            match (self, about.split(' ').collect::<Vec<_>>().as_slice()) {
                (Self::Commit(_), [mode, _, id]) | (Self::Index, [mode, id, "0"]) => {
                    entry(mode, id, path).ok_or_else(unexpected)
                }
                _ => Err(unmerged(path)),
            }
        });
        records.collect()
    }

    /// The entries that differ from those of the commit `base`: before, and after.
    pub async fn differing(&self, base: &str, git: &Git) -> Result<[Vec<TreeEntry>; 2], RunError> {
        let (command, sides) = match self {
            Self::Commit(id) => (&["diff-tree"][..], &[base, id][..]),
            Self::Index => {
                (&["diff-index", "--cached", "--ita-invisible-in-index"][..], &[base][..])
            }
        };
        let output = git.run(&[command, &RAW, sides, &EVERYTHING].concat()).await?;
        let output = String::from_utf8_lossy(&output);
        let mut fields = output.split_terminator('\0');
        let (mut before, mut after) = (Vec::new(), Vec::new());
        while let Some(about) = fields.next() {
            let path = fields.next().ok_or_else(unexpected)?;
            match about.trim_start_matches(':').split(' ').collect::<Vec<_>>().as_slice() {
                [.., "U"] => return Err(unmerged(path)),
                [old_mode, new_mode, old_id, new_id, _] => {
                    before.extend(entry(old_mode, old_id, path));
                    after.extend(entry(new_mode, new_id, path));
                }
                _ => return Err(unexpected()),
            }
        }
        Ok([before, after])
    }
}

/// `None` for the side on which the file does not exist.
fn entry(mode: &str, id: &str, path: &str) -> Option<TreeEntry> {
    Some(TreeEntry { path: path.into(), mode: Mode::from_octal(mode)?, id: id.into(), size: None })
}

fn unmerged(path: &str) -> RunError {
    RunError::refused(format!("the index has a conflict in {path}; resolve it and stage the file"))
}

fn unexpected() -> RunError {
    RunError::failed("git listed the files in a form that quorum does not know")
}
