//! Who can choose the text of an expression, given one workflow's triggers, `env` and `inputs`.

use std::collections::{HashMap, HashSet};

use super::expression::{self, ControlledBy};
use super::model::Workflow;
use crate::rules::data::DataNode;

pub(super) struct ContextTrust {
    env: HashMap<String, ControlledBy>,
    /// Inputs whose type leaves no room for code.
    typed_inputs: HashSet<String>,
    /// No event that starts the workflow brings a stranger's text.
    only_by_members: bool,
    /// None brings a stranger's branch name.
    has_no_head: bool,
}

impl ContextTrust {
    pub fn of(workflow: &Workflow) -> Self {
        let triggers = workflow.triggers();
        let only_on = |events: &[&str]| {
            workflow.is_whole
                && !triggers.is_empty()
                && triggers.iter().all(|it| events.contains(it))
        };
        let mut trust = Self {
            env: HashMap::new(),
            typed_inputs: HashSet::new(),
            only_by_members: only_on(&["schedule", "workflow_dispatch"]),
            has_no_head: only_on(&["schedule", "workflow_dispatch", "push", "release"]),
        };
        let under = |key| {
            workflow.nodes().filter_map(move |node| node.get(key)).flat_map(DataNode::entries)
        };
        let lower = |name: DataNode<'_>| name.as_str().unwrap_or_default().to_ascii_lowercase();
        for (name, input) in under("inputs") {
            if matches!(input.text_of("type"), Some("boolean" | "number" | "choice")) {
                trust.typed_inputs.insert(lower(name));
            }
        }
        for (name, value) in under("env") {
            let value = value.as_str().unwrap_or_default();
            let controllers = expression::find(value)
                .into_iter()
                .filter_map(|at| trust.least_trusted(&value[at]));
            if let Some((controller, _)) = controllers.max() {
                let known = trust.env.entry(lower(name)).or_insert(controller);
                *known = controller.max(*known);
            }
        }
        trust
    }

    /// The least trusted context of an expression.
    pub fn least_trusted(&self, expression: &str) -> Option<(ControlledBy, String)> {
        let controllers = expression::contexts(expression).into_iter().filter_map(|path| {
            let input = path.strip_prefix("inputs.").or(path.strip_prefix("github.event.inputs."));
            let controller = match (input, path.strip_prefix("env.")) {
                (Some(name), _) => {
                    (!self.typed_inputs.contains(name)).then_some(ControlledBy::Member)
                }
                (_, Some(name)) => self.env.get(name).copied(),
                _ if self.only_by_members || (self.has_no_head && path == "github.head_ref") => {
                    expression::controlled_by(&path).and(Some(ControlledBy::Member))
                }
                _ => expression::controlled_by(&path),
            };
            Some((controller?, path))
        });
        controllers.max()
    }
}
