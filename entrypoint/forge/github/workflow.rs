//! A workflow's file on a trusted branch, read for the events that start it.

use serde::Deserialize;
use serde_json::Value;

use super::files::GitHubBranchFiles;
use crate::RunError;
use crate::config::TrustedFiles;

#[derive(Deserialize)]
struct Triggers {
    on: Value,
}

pub struct WorkflowFile {
    /// An event's name, a list of names, or a map with names as its keys.
    on: Value,
    /// Whether it uses values that GitHub withholds from a fork's run.
    pub uses_secrets: bool,
}

impl WorkflowFile {
    /// The file on each of these branches that has a valid one.
    pub async fn read(branches: &[GitHubBranchFiles], path: &str) -> Result<Vec<Self>, RunError> {
        let mut files = Vec::new();
        for branch in branches {
            let Some(bytes) = branch.read(path).await? else { continue };
            let text = String::from_utf8_lossy(&bytes);
            if let Ok(Triggers { on }) = serde_saphyr::from_str(&text) {
                let uses_secrets = text.contains("secrets") || text.contains("vars.");
                files.push(Self { on, uses_secrets });
            }
        }
        Ok(files)
    }

    pub fn runs_on(&self, event: &str) -> bool {
        match &self.on {
            Value::Array(events) => events.iter().any(|name| name == event),
            Value::Object(events) => events.contains_key(event),
            name => name == event,
        }
    }
}
