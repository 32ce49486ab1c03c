//! A JSON, TOML or YAML text as one kind of tree, whose nodes know their lines.
//!
//! Duplicate keys are kept. A YAML alias shares its anchor's node and is never expanded.

mod json;
mod toml_tree;
mod yaml;

use std::ops::Range;

/// A whole file, or consecutive lines of a hunk.
pub(super) struct DataDocument {
    pub text: String,
    first_line: u32,
    /// Lines at the start of `text` that are not the file's.
    prefix_lines: usize,
    line_starts: Vec<usize>,
    tree: DataTree,
}

/// What a parser builds. A parent comes before its children.
#[derive(Default)]
struct DataTree {
    nodes: Vec<StoredNode>,
    roots: Vec<usize>,
    has_alias: bool,
}

struct StoredNode {
    value: DataValue,
    bytes: Range<usize>,
}

enum DataValue {
    Scalar(String),
    List(Vec<usize>),
    /// Keys and values in turn.
    Map(Vec<usize>),
}

#[derive(Clone, Copy)]
pub(super) struct DataNode<'a> {
    pub document: &'a DataDocument,
    pub id: usize,
}

/// The number of the line at which a text stops parsing.
pub(super) struct InvalidAt(pub u32);

impl DataTree {
    fn add(&mut self, parent: Option<usize>, value: DataValue, bytes: Range<usize>) -> usize {
        self.nodes.push(StoredNode { value, bytes });
        self.attach(parent, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    fn attach(&mut self, parent: Option<usize>, child: usize) {
        match parent.map(|parent| &mut self.nodes[parent].value) {
            Some(DataValue::List(children) | DataValue::Map(children)) => children.push(child),
            _ => self.roots.push(child),
        }
    }

    /// Makes each list and map end where its last child does.
    fn extend_containers(&mut self) {
        for id in (0..self.nodes.len()).rev() {
            if let DataValue::List(children) | DataValue::Map(children) = &self.nodes[id].value {
                let ends = children.iter().chain([&id]).map(|&child| self.nodes[child].bytes.end);
                self.nodes[id].bytes.end = ends.max().unwrap_or_default();
            }
        }
    }
}

impl DataDocument {
    pub fn json(text: String, first_line: u32) -> Result<Self, InvalidAt> {
        Self::new(json::parse(&text), text, first_line)
    }

    pub fn toml(text: String, first_line: u32) -> Result<Self, InvalidAt> {
        Self::new(toml_tree::parse(&text), text, first_line)
    }

    pub fn yaml(text: String, first_line: u32) -> Result<Self, InvalidAt> {
        Self::new(yaml::parse(&text), text, first_line)
    }

    /// The error of `tree` is a line of `text`, from 1.
    fn new(
        tree: Result<DataTree, usize>,
        text: String,
        first_line: u32,
    ) -> Result<Self, InvalidAt> {
        let invalid = |line: usize| InvalidAt(first_line.saturating_add(line.max(1) as u32 - 1));
        let mut tree = tree.map_err(invalid)?;
        tree.extend_containers();
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(ends).collect();
        Ok(Self { text, first_line, prefix_lines: 0, line_starts, tree })
    }

    /// Leaves lines that were put before a hunk, to make it parse, out of the line numbers.
    #[must_use]
    pub fn skipping(self, prefix_lines: usize) -> Self {
        Self { prefix_lines, ..self }
    }

    pub fn has_alias(&self) -> bool {
        self.tree.has_alias
    }

    pub fn root(&self) -> Option<DataNode<'_>> {
        self.roots().next()
    }

    /// One for each document of a YAML stream.
    pub fn roots(&self) -> impl Iterator<Item = DataNode<'_>> {
        self.tree.roots.iter().map(|&id| DataNode { document: self, id })
    }

    /// Every node once.
    pub fn all(&self) -> impl Iterator<Item = DataNode<'_>> {
        (0..self.tree.nodes.len()).map(|id| DataNode { document: self, id })
    }

    pub fn line_at(&self, byte: usize) -> u32 {
        let index = self.line_starts.partition_point(|&start| start <= byte) - 1;
        self.first_line.saturating_add(index.saturating_sub(self.prefix_lines) as u32)
    }

    /// The bytes of a line, without its end.
    pub fn line_bytes(&self, number: u32) -> Range<usize> {
        let index = (number - self.first_line) as usize + self.prefix_lines;
        self.line_starts[index]
            ..self.line_starts.get(index + 1).map_or(self.text.len(), |at| at - 1)
    }

    pub fn line_text(&self, number: u32) -> &str {
        &self.text[self.line_bytes(number)]
    }
}

impl<'a> DataNode<'a> {
    pub fn as_str(self) -> Option<&'a str> {
        match &self.data().value {
            DataValue::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_map(self) -> bool {
        matches!(self.data().value, DataValue::Map(_))
    }

    /// Empty unless this is a list.
    pub fn items(self) -> impl Iterator<Item = DataNode<'a>> {
        let items = if let DataValue::List(items) = &self.data().value { &items[..] } else { &[] };
        items.iter().map(move |&id| DataNode { id, ..self })
    }

    /// Keys and their values. Empty unless this is a map.
    pub fn entries(self) -> impl Iterator<Item = (DataNode<'a>, DataNode<'a>)> {
        let all = if let DataValue::Map(all) = &self.data().value { &all[..] } else { &[] };
        all.chunks_exact(2)
            .map(move |pair| (DataNode { id: pair[0], ..self }, DataNode { id: pair[1], ..self }))
    }

    /// The first key of this name, in any case: GitHub ignores the case of an action's inputs.
    pub fn entry(self, name: &str) -> Option<(DataNode<'a>, DataNode<'a>)> {
        self.entries()
            .find(|(key, _)| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(name)))
    }

    /// The entries whose keys are scalars, each as the key's text, the key and the value.
    pub fn named(self) -> impl Iterator<Item = (&'a str, DataNode<'a>, DataNode<'a>)> {
        self.entries().filter_map(|(key, value)| Some((key.as_str()?, key, value)))
    }

    pub fn get(self, name: &str) -> Option<DataNode<'a>> {
        Some(self.entry(name)?.1)
    }

    pub fn text_of(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// Of a scalar, where it is written. A list or a map ends with its last scalar.
    pub fn bytes(self) -> Range<usize> {
        self.data().bytes.clone()
    }

    /// A scalar as it is written.
    pub fn source(self) -> &'a str {
        self.document.text.get(self.bytes()).unwrap_or_default()
    }

    pub fn line(self) -> u32 {
        self.document.line_at(self.bytes().start)
    }

    pub fn last_line(self) -> u32 {
        self.document.line_at(self.bytes().end.saturating_sub(1).max(self.bytes().start))
    }

    fn data(self) -> &'a StoredNode {
        &self.document.tree.nodes[self.id]
    }
}
