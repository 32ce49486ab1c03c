//! A rule's description, and the trait that a family of rules implements.

use super::Scan;
use crate::diff::Side;
use crate::report::Severity;

/// A rule's entry in `quorum rules`, the rules page and SARIF. The texts are Markdown sentences.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    pub id: String,
    /// The default, which config can change.
    pub severity: Severity,
    /// A CWE such as `CWE-89`.
    pub category: String,
    /// One line.
    pub title: String,
    pub finds: String,
    pub why: String,
    pub remedy: String,
}

impl Rule {
    /// What it finds, why that matters and how to fix it, as three paragraphs of Markdown.
    pub fn help(&self) -> String {
        let parts = [("Finds", &self.finds), ("Why", &self.why), ("Fix", &self.remedy)];
        let stated = parts.iter().filter(|(_, text)| !text.is_empty());
        stated.map(|(lead, text)| format!("**{lead}.** {text}")).collect::<Vec<_>>().join("\n\n")
    }
}

/// Rules that check a file together, so that it is parsed once for all of them.
pub(super) trait Family: Send + Sync {
    fn rules(&self) -> Vec<Rule>;

    /// Reports what the change to one file introduces. It is called for every file, binary,
    /// deleted and excluded ones too.
    fn check(&self, scan: &mut Scan<'_>);

    /// The [move key](super::moved) of each occurrence on one side of the file, for rules that
    /// leave moved code alone.
    fn move_keys(&self, _: &Scan<'_>, _: Side) -> Vec<String> {
        Vec::new()
    }

    /// Whether hits in tests, fixtures and examples are at most `low`.
    fn is_lowered_in_tests(&self) -> bool {
        true
    }

    /// Whether the panel is asked about hits that do not block by themselves.
    fn is_for_panel(&self) -> bool {
        false
    }
}
