//! One thing that is wrong with a config, and where it stands.

use std::fmt;

/// One thing that is wrong in the configuration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// A key such as `profiles.naming.lenses[0].id`. Empty where the message names its own place.
    pub path: String,
    pub line: Option<u64>,
    /// What is wrong, and what to do.
    pub message: String,
}

impl Problem {
    /// Its line is looked up later, from the path.
    pub fn new(path: impl Into<String>, message: impl Into<String>) -> Self {
        Self { path: path.into(), line: None, message: message.into() }
    }

    pub(super) fn at(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Whether this problem may exist only because the value at `cause` was removed.
    pub(super) fn may_follow_from(&self, cause: &Problem) -> bool {
        let entry =
            |path: &'_ str| path.split(['.', '[']).take(2).map(String::from).collect::<Vec<_>>();
        let (mine, theirs) = (entry(&self.path), entry(&cause.path));
        let models = |path: &[String]| ["providers", "roles"].contains(&path[0].as_str());
        let names_another = self.path.is_empty() || self.path.ends_with(".extends");
        cause.path.is_empty()
            || (mine.starts_with(&theirs) && !self.is_independent_of(cause))
            || (models(&theirs)
                && (models(&mine) || names_another || self.path.ends_with(".provider")))
            || (theirs[0] == "profiles"
                && theirs.len() == cause.path.split('.').count()
                && names_another)
    }

    /// Whether both are in one section but cannot affect each other: the severities of two rules,
    /// or two keys of a profile of which this one does not depend on the other.
    fn is_independent_of(&self, cause: &Problem) -> bool {
        if [self, cause].iter().all(|problem| problem.path.starts_with("rules.severity.")) {
            return self.path != cause.path;
        }
        let keys = [&self.path, &cause.path]
            .map(|path| path.strip_prefix("profiles.")?.split(['.', '[']).nth(1));
        matches!(keys, [Some(mine), Some(theirs)]
            if mine != theirs && !["lenses", "extends"].contains(&theirs))
    }

    /// One line, as a compiler writes it: `quorum.yml:4: maxFindings: ...`.
    pub fn in_file(&self, name: &str) -> String {
        match self.line {
            Some(line) => format!("{name}:{line}: {self}"),
            None => self.to_string(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let colon = if self.path.is_empty() { "" } else { ": " };
        write!(f, "{}{colon}{}", self.path.replace('\n', " "), self.message.replace('\n', " "))
    }
}
