//! YAML as nodes that know their lines. An alias shares its anchor's node and is never expanded.

use std::collections::HashMap;
use std::ops::Range;

use serde_saphyr::granit_parser::{Event, Parser, Span};

/// One YAML text: a whole file, or consecutive lines of a hunk.
pub(super) struct Document {
    pub text: String,
    first_line: u32,
    line_starts: Vec<usize>,
    nodes: Vec<Data>,
}

struct Data {
    value: Value,
    bytes: Range<usize>,
}

enum Value {
    Scalar(String),
    List(Vec<usize>),
    /// Keys and values in turn.
    Map(Vec<usize>),
}

#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    pub document: &'a Document,
    pub id: usize,
}

/// The number of the line at which the text stops being YAML.
pub(super) struct Invalid(pub u32);

impl Document {
    pub fn parse(text: String, first_line: u32) -> Result<Self, Invalid> {
        let ends = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(ends).collect();
        let nodes = nodes(&text).map_err(|line| Invalid(first_line.saturating_add(line) - 1))?;
        Ok(Self { text, first_line, line_starts, nodes })
    }

    pub fn root(&self) -> Option<Node<'_>> {
        self.all().next()
    }

    /// Every node once, in the order of the text.
    pub fn all(&self) -> impl Iterator<Item = Node<'_>> {
        (0..self.nodes.len()).map(|id| Node { document: self, id })
    }

    pub fn line_at(&self, byte: usize) -> u32 {
        let index = self.line_starts.partition_point(|&start| start <= byte) - 1;
        self.first_line.saturating_add(index as u32)
    }

    /// The bytes of a line, without its end.
    pub fn line_bytes(&self, number: u32) -> Range<usize> {
        let index = (number - self.first_line) as usize;
        self.line_starts[index]
            ..self.line_starts.get(index + 1).map_or(self.text.len(), |at| at - 1)
    }

    pub fn line_text(&self, number: u32) -> &str {
        &self.text[self.line_bytes(number)]
    }
}

fn nodes(text: &str) -> Result<Vec<Data>, u32> {
    let mut nodes: Vec<Data> = Vec::new();
    let (mut open, mut anchors) = (Vec::<usize>::new(), HashMap::new());
    let bytes = |span: Span| {
        let start = span.start.byte_offset().unwrap_or(0);
        start..span.end.byte_offset().unwrap_or(0).max(start)
    };
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| error.marker().line().max(1) as u32)?;
        let parent = open.last().copied();
        let value = match &event {
            Event::Scalar { value, .. } => Some(Value::Scalar(value.to_string())),
            Event::SequenceStart { .. } => Some(Value::List(Vec::new())),
            Event::MappingStart { .. } => Some(Value::Map(Vec::new())),
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                open.pop();
                None
            }
            _ => None,
        };
        let child = match value {
            Some(value) => {
                let id = nodes.len();
                open.extend((!matches!(value, Value::Scalar(_))).then_some(id));
                anchors.extend(event.anchor_id().map(|anchor| (anchor, id)));
                nodes.push(Data { value, bytes: bytes(span) });
                Some(id)
            }
            None => event.alias_id().and_then(|anchor| anchors.get(&anchor).copied()),
        };
        if let Some((child, parent)) = child.zip(parent)
            && let Value::List(children) | Value::Map(children) = &mut nodes[parent].value
        {
            children.push(child);
        }
    }
    Ok(nodes)
}

impl<'a> Node<'a> {
    pub fn as_str(self) -> Option<&'a str> {
        match &self.data().value {
            Value::Scalar(text) => Some(text),
            _ => None,
        }
    }

    pub fn is_map(self) -> bool {
        matches!(self.data().value, Value::Map(_))
    }

    /// Empty unless this is a list.
    pub fn items(self) -> impl Iterator<Item = Node<'a>> {
        let items = if let Value::List(items) = &self.data().value { &items[..] } else { &[] };
        items.iter().map(move |&id| Node { id, ..self })
    }

    /// Keys and their values. Empty unless this is a map.
    pub fn entries(self) -> impl Iterator<Item = (Node<'a>, Node<'a>)> {
        let all = if let Value::Map(all) = &self.data().value { &all[..] } else { &[] };
        all.chunks_exact(2)
            .map(move |pair| (Node { id: pair[0], ..self }, Node { id: pair[1], ..self }))
    }

    /// The runner ignores the case of an action's inputs, and no other key has a twin.
    pub fn entry(self, name: &str) -> Option<(Node<'a>, Node<'a>)> {
        self.entries()
            .find(|(key, _)| key.as_str().is_some_and(|key| key.eq_ignore_ascii_case(name)))
    }

    pub fn get(self, name: &str) -> Option<Node<'a>> {
        Some(self.entry(name)?.1)
    }

    pub fn text_of(self, name: &str) -> Option<&'a str> {
        self.get(name)?.as_str()
    }

    /// Of a scalar, where it is written. Of anything else, only the start is right.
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

    fn data(self) -> &'a Data {
        &self.document.nodes[self.id]
    }
}
