//! As much of a workflow or an action as is at hand. A hunk starts and ends anywhere, so it is cut
//! into pieces that are YAML by themselves; the lines that fit no piece are kept unparsed.

use std::collections::HashSet;

use crate::rules::data::{DataDocument, DataNode, InvalidAt};
use crate::rules::side::{FileSide, LineRun};

/// Aliases let a small file name one large node many times, and each mention is read.
const MAX_ALIAS_WORK: usize = 50_000_000;

#[derive(Default)]
pub(super) struct Workflow {
    pub documents: Vec<DataDocument>,
    /// Lines inside something whose start no hunk shows, with their numbers.
    pub unparsed_lines: Vec<(u32, String)>,
    pub is_whole: bool,
}

pub(super) struct WorkflowJob<'a> {
    /// `None` where a hunk shows steps without their job.
    pub node: Option<DataNode<'a>>,
    pub steps: Vec<DataNode<'a>>,
}

impl Workflow {
    pub fn whole(text: String) -> Result<Self, InvalidAt> {
        let documents = vec![DataDocument::yaml(text, 1)?];
        Ok(Self { documents, unparsed_lines: Vec::new(), is_whole: true })
    }

    pub fn pieces(side: &FileSide<'_>) -> Self {
        let mut workflow = Self::default();
        side.blocks().iter().for_each(|block| workflow.add_pieces(block));
        workflow
    }

    /// Whether following every alias stays cheap.
    pub fn is_bounded(&self) -> bool {
        let work = |document: &DataDocument| {
            let mentions: usize =
                document.all().map(|n| n.items().count() + 2 * n.entries().count()).sum();
            (mentions + 1).saturating_sub(document.all().count()) * document.text.len()
        };
        self.documents.iter().map(work).sum::<usize>() <= MAX_ALIAS_WORK
    }

    fn add_pieces(&mut self, block: &LineRun<'_>) {
        let lines = &block.lines;
        let mut start = 0;
        while start < lines.len() {
            let Some(depth) = indent(lines[start]) else {
                self.unparsed_lines.push((block.number(start), lines[start].to_owned()));
                start += 1;
                continue;
            };
            let is_item = |line: &str| line.trim_start().starts_with("- ");
            let in_list = is_item(lines[start]);
            let ends = |line: &&str| {
                indent(line)
                    .is_some_and(|at| at < depth || (at == depth && in_list && !is_item(line)))
            };
            let end =
                lines[start..].iter().position(ends).map_or(lines.len(), |count| start + count);
            let piece = (in_list || key_of(lines[start]).is_some())
                .then(|| {
                    DataDocument::yaml(lines[start..end].join("\n") + "\n", block.number(start))
                        .ok()
                })
                .flatten();
            match piece {
                Some(document) => self.documents.push(document),
                None => self
                    .unparsed_lines
                    .extend((start..end).map(|at| (block.number(at), lines[at].to_owned()))),
            }
            start = end;
        }
    }

    pub fn nodes(&self) -> impl Iterator<Item = DataNode<'_>> {
        self.documents.iter().flat_map(DataDocument::all)
    }

    /// The events that start the workflow, where they are in view.
    pub fn triggers(&self) -> Vec<&str> {
        let mut triggers = Vec::new();
        for root in self.documents.iter().filter_map(DataDocument::root) {
            // A hunk can start below `on`.
            let Some(on) = root.get("on").or((!self.is_whole).then_some(root)) else { continue };
            let names = on.items().chain(on.entries().map(|(key, _)| key)).chain([on]);
            triggers.extend(names.filter_map(DataNode::as_str));
        }
        triggers
    }

    pub fn jobs(&self) -> Vec<WorkflowJob<'_>> {
        let mut jobs = Vec::new();
        for document in &self.documents {
            let Some(root) = document.root() else { continue };
            let job_nodes: Vec<_> = if self.is_whole {
                let named = root.get("jobs").into_iter().flat_map(DataNode::entries);
                named.map(|(_, job)| job).chain(root.get("runs")).collect()
            } else {
                document.all().filter(|node| node.get("steps").is_some()).collect()
            };
            if !self.is_whole && root.get("steps").is_none() {
                let steps = root.items().chain([root]).filter(|step| step.is_map());
                jobs.push(WorkflowJob { node: None, steps: steps.collect() });
            }
            let mut seen = HashSet::new();
            jobs.extend(job_nodes.into_iter().filter(|job| seen.insert(job.id)).map(|job| {
                WorkflowJob {
                    node: Some(job),
                    steps: job.get("steps").into_iter().flat_map(DataNode::items).collect(),
                }
            }));
        }
        jobs
    }
}

/// `None` for a blank line or a comment.
fn indent(line: &str) -> Option<usize> {
    let rest = line.trim_start();
    (!rest.is_empty() && !rest.starts_with('#')).then(|| line.len() - rest.len())
}

/// The plain key that a line starts with.
pub(super) fn key_of(line: &str) -> Option<&str> {
    let (key, rest) = line.trim_start().trim_start_matches("- ").split_once(':')?;
    let key = key.trim_matches(['"', '\'']);
    let plain = key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    (plain && !key.is_empty() && (rest.is_empty() || rest.starts_with(' '))).then_some(key)
}
