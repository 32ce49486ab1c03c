//! The path patterns of a config.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// Path patterns from trusted config, matched from the repository's root. `*` stops at `/`.
#[derive(Clone, Debug, Default)]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct GlobError(#[from] globset::Error);

impl Globs {
    pub fn new<P: AsRef<str>>(patterns: impl IntoIterator<Item = P>) -> Result<Self, GlobError> {
        let patterns: Vec<_> = patterns.into_iter().map(|p| rooted(p.as_ref())).collect();
        let mut set = GlobSetBuilder::new();
        for pattern in &patterns {
            set.add(GlobBuilder::new(pattern).literal_separator(true).build()?);
        }
        Ok(Self { set: set.build()?, patterns })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.set.is_match(path)
    }

    /// The patterns that match `path`.
    pub fn matching(&self, path: &str) -> impl Iterator<Item = &str> {
        self.set.matches(path).into_iter().map(|at| self.patterns[at].as_str())
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }
}

/// People write `./vendor/`, `/vendor/` and `vendor/**` for the same folder.
fn rooted(pattern: &str) -> String {
    let pattern = pattern.trim().trim_start_matches("./").trim_start_matches('/');
    if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.to_owned() }
}
