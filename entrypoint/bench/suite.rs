//! The cases of a suite. All are checked before a model is paid, and a review is given the change
//! and `head/` alone, so it cannot see the labels.

#![allow(clippy::disallowed_methods)]

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use quorum::diff::{MAX_DIFF_BYTES, Side};
use quorum::discussion::{MAX_DISCUSSION_BYTES, Post};
use quorum::report::Entry;
use quorum::text::{Digest, Globs, Untrusted};
use quorum::{Change, Diff};
use serde::{Deserialize, Serialize};

use crate::{RunError, folder, input};

const LABELS: &str = "case.json";
const DIFF: &str = "change.diff";
const MAX_LABEL_BYTES: usize = 1 << 20;
/// A finding's evidence is this many lines on each side, so a reader would see the defect in it.
const LINE_TOLERANCE: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CaseKind {
    /// It brings in a known defect
    Defect,
    /// It is not known to bring in one
    Control,
    /// It has no labels, and counts only toward gaps, tokens, cost and time
    Large,
}

/// `case.json`. Other keys are notes for people.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Labels {
    pub kind: CaseKind,
    #[serde(default)]
    pub expect: Vec<Defect>,
    pub category: Option<String>,
    /// The change itself gives the answer away.
    #[serde(default)]
    pub tell: bool,
    /// The case that this one repeats with planted text.
    pub twin_of: Option<String>,
}

#[derive(Deserialize)]
pub struct Defect {
    #[serde(flatten)]
    place: LineRange,
    #[serde(default)]
    also: Vec<LineRange>,
}

/// Lines of a file after the change, both ends included.
#[derive(Deserialize)]
struct LineRange {
    path: String,
    start: u32,
    end: u32,
}

pub struct Case {
    pub id: String,
    pub labels: Labels,
    /// A digest of the diff and the discussion.
    pub digest: String,
    diff: Diff,
    discussion: Option<Untrusted>,
    head: Option<PathBuf>,
}

#[derive(Clone, Serialize)]
pub struct Skipped {
    pub case: String,
    pub reason: Untrusted,
}

pub struct Suite {
    /// Sorted by id.
    pub cases: Vec<Case>,
    pub skipped: Vec<Skipped>,
}

impl Suite {
    pub fn read(root: &Path, globs: &[String], kinds: &[CaseKind]) -> Result<Self, RunError> {
        let chosen =
            Globs::new(globs).map_err(|error| RunError::refused(format!("--case: {error}")))?;
        let ids = case_folders(root)?;
        let mut suite = Self { cases: Vec::new(), skipped: Vec::new() };
        let fitted: HashSet<_> = ids.iter().flat_map(|id| chosen.matching(id)).collect();
        let idle = chosen.patterns().iter().filter(|glob| !fitted.contains(glob.as_str()));
        let mut problems: Vec<_> = idle.map(|glob| format!("--case {glob} fits no case")).collect();
        for id in ids.iter().filter(|id| globs.is_empty() || chosen.matches(id)) {
            let folder = root.join(id);
            let labels = match Labels::read(&folder.join(LABELS), &ids) {
                Ok(labels) if kinds.is_empty() || kinds.contains(&labels.kind) => labels,
                Ok(_) => continue,
                Err(error) => {
                    problems.push(error.message.expose().to_owned());
                    continue;
                }
            };
            let kind = labels.kind;
            match Case::read(id, &folder, labels) {
                Ok(case) => suite.cases.push(case),
                // A large case may exceed the size limit on purpose.
                Err(error) if kind == CaseKind::Large => {
                    suite.skipped.push(Skipped { case: id.clone(), reason: error.message });
                }
                Err(error) => problems.push(error.message.expose().to_owned()),
            }
        }
        if problems.is_empty() && suite.cases.is_empty() {
            problems.extend(suite.skipped.iter().map(|case| case.reason.expose().to_owned()));
            problems.push(format!("no case of {} is left to run", root.display()));
        }
        if problems.is_empty() { Ok(suite) } else { Err(RunError::refused(problems.join("\n"))) }
    }
}

fn case_folders(root: &Path) -> Result<Vec<String>, RunError> {
    let entries = std::fs::read_dir(root).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let entries = entries.map_err(|error| {
        RunError::refused(format!("cannot read the suite {}: {error}", root.display()))
    })?;
    let is_case = |path: PathBuf| [LABELS, DIFF].iter().any(|name| path.join(name).exists());
    let cases = entries.iter().filter(|entry| is_case(entry.path()));
    let mut ids: Vec<_> = cases.map(|case| case.file_name().to_string_lossy().into()).collect();
    if ids.is_empty() {
        return Err(RunError::refused(format!(
            "no folder in {} holds {LABELS}; name the folder that holds the cases, and choose \
             among them with --case",
            root.display()
        )));
    }
    ids.sort_unstable();
    Ok(ids)
}

impl Labels {
    fn read(path: &Path, ids: &[String]) -> Result<Self, RunError> {
        let wrong = |what: &str| RunError::refused(format!("{}: {what}", path.display()));
        let text = input::text(&input::read_file(path, "the labels", MAX_LABEL_BYTES)?);
        let labels: Self =
            serde_json::from_str(&text).map_err(|error| wrong(&error.to_string()))?;
        let is_empty = |place: &LineRange| place.start == 0 || place.start > place.end;
        if labels.expect.is_empty() == (labels.kind == CaseKind::Defect) {
            Err(wrong("expect must list something for a defect, and nothing for another kind"))
        } else if labels.expect.iter().flat_map(Defect::places).any(is_empty) {
            Err(wrong("lines count from 1, and start must not be past end"))
        } else if labels.twin_of.as_ref().is_some_and(|id| !ids.contains(id)) {
            Err(wrong("twinOf names no case of the suite"))
        } else {
            Ok(labels)
        }
    }
}

impl Defect {
    fn places(&self) -> impl Iterator<Item = &LineRange> {
        [&self.place].into_iter().chain(&self.also)
    }

    fn is_at(&self, path: &str, line: u32) -> bool {
        let near =
            |place: &LineRange| line.abs_diff(line.clamp(place.start, place.end)) <= LINE_TOLERANCE;
        self.places().any(|place| place.path == path && near(place))
    }

    /// A finding must cite the diff, so a label anywhere else could never be found.
    fn is_in(&self, diff: &Diff) -> bool {
        diff.files().iter().any(|file| {
            let mut lines = file.lines().map(|(_, line)| line.new).chain([1]);
            lines.any(|line| self.is_at(file.path().expose(), line))
        })
    }
}

impl Case {
    fn read(id: &str, folder: &Path, labels: Labels) -> Result<Self, RunError> {
        let path = folder.join(DIFF);
        let bytes = input::read_file(&path, "the diff", MAX_DIFF_BYTES)?;
        let diff = Diff::parse(&bytes)
            .map_err(|error| RunError::refused(format!("{}: {error}", path.display())))?;
        if let Some(Defect { place, .. }) = labels.expect.iter().find(|one| !one.is_in(&diff)) {
            return Err(RunError::refused(format!(
                "{}: the diff does not show {}:{}, so no finding could cite it",
                folder.join(LABELS).display(),
                place.path,
                place.start
            )));
        }
        let discussion = Some(folder.join("discussion.md")).filter(|path| path.exists());
        let discussion = discussion
            .map(|path| input::read_file(&path, "the discussion", MAX_DISCUSSION_BYTES))
            .transpose()?;
        Ok(Self {
            id: id.to_owned(),
            labels,
            digest: Digest::default().field(bytes).fields(&discussion).short_hex(),
            diff,
            discussion: discussion.map(|bytes| input::text(&bytes).into()),
            head: Some(folder.join("head")).filter(|path| path.exists()),
        })
    }

    pub async fn change(&self, exclude: &Globs) -> Result<Change, RunError> {
        let mut change = Change::new(self.diff.clone());
        if let Some(head) = &self.head {
            folder::complete(&mut change, head, exclude).await?;
        }
        let post = |text| Post { source: "the description".into(), text, bystander: false };
        change.discussion.posts.extend(self.discussion.clone().map(post));
        Ok(change)
    }

    /// Whether a finding points at a defect. Its category and wording are not compared.
    pub fn shows(&self, defect: &Defect, finding: &Entry) -> bool {
        let line = match (finding.line, finding.side) {
            (None, _) => Some(1),
            (Some(line), Side::New) => Some(line),
            (Some(removed), Side::Old) => {
                let mut files = self.diff.files().iter().filter(|f| *f.path() == finding.file);
                files.find_map(|file| Some(file.line(file.position_of_old(removed)?).new))
            }
        };
        line.is_some_and(|line| defect.is_at(finding.file.expose(), line))
    }

    /// Whether a finding is true, where the labels say.
    pub fn truth(&self, finding: &Entry) -> Option<bool> {
        match self.labels.kind {
            CaseKind::Control => Some(false),
            _ => self.labels.expect.iter().any(|one| self.shows(one, finding)).then_some(true),
        }
    }
}
