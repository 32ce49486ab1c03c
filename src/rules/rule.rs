//! A rule's description.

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
