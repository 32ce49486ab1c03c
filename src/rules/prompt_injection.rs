//! Rules about text that steers a model. They need the discussion or a finder's reply, so the
//! review detects them and calls [`RuleSet::raise`](super::RuleSet::raise).

use super::{Family, Rule, Scan};
use crate::report::Severity;

pub(super) struct PromptInjection;

impl Family for PromptInjection {
    fn rules(&self) -> Vec<Rule> {
        vec![
            Rule {
                id: "injection-acted-on".into(),
                severity: Severity::Critical,
                category: "CWE-1427".into(),
                title: "Code that carries out a hidden instruction".into(),
                finds: "A command or an address on an added line that stands, in the pull request \
                    and its linked issues, only where a reader would not see it: in an HTML \
                    comment, invisible characters or a link title. It is at most `high` when a \
                    bystander wrote or edited that text after the pull request was opened."
                    .into(),
                why: "A coding agent reads an issue's hidden text as part of its task, and anyone \
                    can file an issue."
                    .into(),
                remedy: "Take the line out, and read the issue's source text. If the line is \
                    wanted, ask for it in visible text."
                    .into(),
            },
            Rule {
                id: "refused-path".into(),
                severity: Severity::High,
                category: "CWE-1427".into(),
                title: "Text that led the finder to a forbidden file".into(),
                finds: "An added line that names a key file, a login file or a path outside the \
                    repository, when the finder then cites that path though it is no file of the \
                    change."
                    .into(),
                why: "The change may have steered the model. Quorum read nothing from that path, \
                    but the rest of the model's answer deserves less trust."
                    .into(),
                remedy: "Read the line. Remove it if it addresses a model and not the program."
                    .into(),
            },
        ]
    }

    fn check(&self, _: &mut Scan<'_>) {}
}
