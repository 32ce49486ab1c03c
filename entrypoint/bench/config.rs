//! The configs that are compared. Each is loaded as a review would load it.

use std::path::{Path, PathBuf};

use quorum::Reviewer;
use quorum::text::{Digest, json_line};

use crate::config::{self, LocalConfig, Overrides};
use crate::{Context, RunError};

pub struct BenchConfig {
    pub name: String,
    pub reviewer: Reviewer,
    /// Changes with any setting, prompt or rule, and with quorum's version.
    pub digest: String,
}

impl BenchConfig {
    pub async fn all(
        paths: &[PathBuf],
        profiles: &[String],
        context: &Context,
    ) -> Result<Vec<Self>, RunError> {
        let overrides = Overrides { profiles: profiles.to_vec(), ..Overrides::default() };
        if paths.is_empty() {
            return Ok(vec![Self::load(None, &overrides, context).await?]);
        }
        let mut all: Vec<Self> = Vec::new();
        for path in paths {
            let next = Self::load(Some(path), &overrides, context).await?;
            if let Some(same) = all.iter().find(|other| other.digest == next.digest) {
                return Err(RunError::refused(format!(
                    "{} and {} come to the same settings; drop one, or unset the QUORUM_* \
                     variables that override both",
                    same.name, next.name
                )));
            }
            all.push(next);
        }
        Ok(all)
    }

    async fn load(
        path: Option<&Path>,
        overrides: &Overrides,
        context: &Context,
    ) -> Result<Self, RunError> {
        let local = LocalConfig::named(path, &context.env)?;
        let file = local.as_ref().map(LocalConfig::file);
        let name = match (path, file) {
            (Some(path), _) => path.display().to_string(),
            (None, Some(file)) => file.name.to_owned(),
            (None, None) => "the environment".to_owned(),
        };
        let resolved = config::load(file, overrides, context).await?;
        let in_force = json_line(&resolved.config);
        let reviewer = resolved.reviewer()?;
        let fields = [env!("CARGO_PKG_VERSION"), &in_force, &json_line(reviewer.digests())];
        Ok(Self { name, digest: Digest::default().fields(fields).short_hex(), reviewer })
    }
}
