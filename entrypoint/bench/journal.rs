//! Finished reviews, one JSON line each. The file is only ever appended to, and holds no score, so
//! corrected labels are scored again without a call.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use quorum::Record;
use quorum::text::{LogLine, json_line};
use serde::{Deserialize, Serialize};

use super::config::BenchConfig;
use super::suite::Case;
use crate::{Output, RunError, input};

const VERSION: u32 = 1;
const MAX_BYTES: usize = 512 << 20;
const LINE_START: &str = r#"{"journalVersion":"#;

/// Identifies a review. One whose key is in the journal is not run again.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ReviewKey {
    settings: String,
    change: String,
    case: String,
    trial: u32,
}

impl ReviewKey {
    pub fn new(config: &BenchConfig, case: &Case, trial: u32) -> Self {
        let (settings, change) = (config.digest.clone(), case.digest.clone());
        Self { settings, change, case: case.id.clone(), trial }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct JournalLine {
    journal_version: u32,
    /// The config's name. It is no part of the key, since a config may be renamed between runs.
    config: String,
    #[serde(flatten)]
    key: ReviewKey,
    result: Record,
}

#[derive(Default)]
pub struct Journal {
    path: Option<PathBuf>,
    records: HashMap<ReviewKey, Record>,
    ends_inside_a_line: bool,
}

impl Journal {
    /// Without a path, nothing outlives the run.
    pub fn open(path: Option<&Path>, output: &Output) -> Result<Self, RunError> {
        let Some(path) = path else { return Ok(Self::default()) };
        output.reserve_file(path)?;
        let text = input::text(&input::read_file(path, "the journal", MAX_BYTES)?);
        let mut records = HashMap::new();
        let mut cut_short = Vec::new();
        for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()) {
            let is_ours = line.starts_with(LINE_START) || LINE_START.starts_with(line);
            match serde_json::from_str::<JournalLine>(line) {
                Ok(line) if line.journal_version == VERSION => {
                    records.insert(line.key, line.result);
                }
                Err(error) if error.is_eof() && is_ours => cut_short.push(number),
                _ => {
                    return Err(RunError::refused(format!(
                        "line {number} of {} is no line of a version {VERSION} journal; remove \
                         it, or name another file",
                        path.display()
                    )));
                }
            }
        }
        for number in cut_short {
            let note = LogLine::new("note: line ").number(number);
            output.log(note.words(" of the journal was cut short, and is passed over"));
        }
        let ends_inside_a_line = !text.is_empty() && !text.ends_with('\n');
        Ok(Self { path: Some(path.to_owned()), records, ends_inside_a_line })
    }

    pub fn get(&self, key: &ReviewKey) -> Option<&Record> {
        self.records.get(key)
    }

    pub fn add(
        &mut self,
        config: &BenchConfig,
        case: &Case,
        trial: u32,
        result: Record,
        output: &Output,
    ) -> Result<(), RunError> {
        let key = ReviewKey::new(config, case, trial);
        let config = output.redactor().mask(&config.name).into_owned();
        let line = JournalLine { journal_version: VERSION, config, key, result };
        if let Some(path) = &self.path {
            let lead = if std::mem::take(&mut self.ends_inside_a_line) { "\n" } else { "" };
            output.append_file(path, &format!("{lead}{}\n", json_line(&line)))?;
        }
        self.records.insert(line.key, line.result);
        Ok(())
    }
}
