//! What one family of rules finds in one file. Severity, suppression and bounds are applied later, alike
//! for every rule.

use super::configured::ConfiguredRules;
use crate::diff::{FileDiff, LineKind};
use crate::report::{Fix, Severity};
use crate::syntax::Parsed;
use crate::text::Untrusted;

pub(super) struct Scan<'a> {
    pub file: &'a FileDiff,
    pub parsed: &'a Parsed,
    rules: &'a ConfiguredRules,
    pub(super) hits: Vec<Hit>,
    pub(super) unread: Option<Untrusted>,
    /// The whole file was at hand, but only its hunks could be parsed.
    pub(super) fell_back_to_hunks: bool,
}

impl<'a> Scan<'a> {
    pub fn new(rules: &'a ConfiguredRules, file: &'a FileDiff, parsed: &'a Parsed) -> Self {
        Self { file, parsed, rules, hits: Vec::new(), unread: None, fell_back_to_hunks: false }
    }

    pub fn path(&self) -> &'a str {
        self.file.path().expose()
    }

    /// Only to save work: the hits of a rule that is off are dropped anyway.
    pub fn is_on(&self, rule: &str) -> bool {
        self.rules.severity(rule).is_some()
    }

    pub fn is_suppressed(&self, rule: &str) -> bool {
        self.rules.suppression(rule, self.path()).is_some()
    }

    /// Only to save work: fixes that config does not want are dropped anyway.
    pub fn wants_fixes(&self) -> bool {
        self.rules.settings.suggestions
    }

    pub fn report(&mut self, hit: Hit) {
        self.hits.push(hit);
    }

    /// The file could not be read within a bound. That is a gap, unless every rule of the family
    /// is off or suppressed for this path.
    pub fn unread(&mut self, why: impl Into<Untrusted>) {
        self.unread.get_or_insert(why.into());
    }
}

/// What a rule found. Of several hits of one rule on one line, the most severe is reported.
pub(super) struct Hit {
    pub(super) rule: String,
    pub(super) position: Option<usize>,
    pub(super) focus: usize,
    pub(super) summary: Untrusted,
    pub(super) at_most: Option<Severity>,
    pub(super) fix: Option<Fix>,
    /// See [`moved`](super::moved).
    pub(super) move_key: Option<String>,
}

impl Hit {
    /// On the line at this position among the file's hunks.
    pub fn line(rule: &str, position: usize, summary: impl Into<Untrusted>) -> Self {
        Self { position: Some(position), ..Self::file(rule, summary) }
    }

    pub fn file(rule: &str, summary: impl Into<Untrusted>) -> Self {
        let (rule, summary) = (rule.to_owned(), summary.into());
        Self { rule, position: None, focus: 0, summary, at_most: None, fix: None, move_key: None }
    }

    /// The byte of the line that the evidence must show.
    #[must_use]
    pub fn focus(self, focus: usize) -> Self {
        Self { focus, ..self }
    }

    /// Caps the severity, for a case that is less certain than the rule's others.
    #[must_use]
    pub fn at_most(self, at_most: impl Into<Option<Severity>>) -> Self {
        Self { at_most: at_most.into(), ..self }
    }

    /// The rule must have checked that the fixed file parses and that the rule is then silent. A fix that
    /// replaces a line which the change did not add is dropped.
    #[must_use]
    pub fn fix(self, fix: impl Into<Option<Fix>>) -> Self {
        Self { fix: fix.into(), ..self }
    }
}

pub(super) fn replaces_only_added_lines(fix: &Fix, file: &FileDiff) -> bool {
    (fix.start_line..=fix.end_line).all(|number| {
        file.position_of_new(number).is_some_and(|at| file.line(at).kind == LineKind::Added)
    })
}
