//! A config's YAML as a tree that knows its lines, read within fixed bounds.
//!
//! Serde stops at its first error. Here the node at fault is set aside and the rest is read again,
//! so one run names every problem.

use std::collections::HashSet;
use std::fmt;

use serde::de::{self, DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_path_to_error::Segment;
use serde_saphyr::{DuplicateKeyPolicy, Spanned, UserMessageFormatter};

use super::Problem;

/// Counted after aliases are expanded.
const MAX_NODES: usize = 20_000;
const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// Each problem costs one more reading.
const MAX_PROBLEMS: usize = 50;
/// What serde expects where a key takes a whole number.
const WHOLE: [&str; 3] = ["usize", "u64", "u32"];

pub struct Document {
    root: Node,
}

struct Node {
    /// Its key, or its index in brackets.
    name: String,
    line: u64,
    set_aside: bool,
    shape: Shape,
}

enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Node>),
}

impl Document {
    pub fn parse(text: &str) -> Result<Self, Problem> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            with_snippet: false,
            reject_unsupported_tags: true,
            duplicate_keys: DuplicateKeyPolicy::PassThrough,
            budget: serde_saphyr::budget! {
                max_nodes: MAX_NODES,
                max_depth: MAX_DEPTH,
                max_total_scalar_bytes: MAX_TEXT_BYTES,
                // The bounds above hold after expansion, so one anchor may be used often.
                enforce_alias_anchor_ratio: false,
            },
        };
        let shape = match serde_saphyr::from_str_with_options(text, options) {
            Ok(Shape::Scalar(Value::Null)) => Shape::Map(Vec::new()),
            Ok(shape @ Shape::Map(_)) => shape,
            Ok(_) => {
                let problem = Problem::new("", "a config is a map of keys, such as `version: 1`");
                return Err(Problem { line: Some(1), ..problem });
            }
            Err(error) => return Err(unreadable(&error)),
        };
        Ok(Self { root: Node::new(String::new(), 1, shape) })
    }

    /// The value of a top-level key.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.root.children().iter().find(|node| node.name == key).map(Node::value)
    }

    /// As much of a `T` as is right, and what is not.
    pub fn read<T: DeserializeOwned + Default>(&mut self, problems: &mut Vec<Problem>) -> T {
        self.root.set_repeats_aside("", problems);
        let mut forgiven = 0;
        while problems.len() < MAX_PROBLEMS && forgiven < MAX_PROBLEMS * 4 {
            let error = match serde_path_to_error::deserialize(self.root.value()) {
                Ok(read) => return read,
                Err(error) => error,
            };
            let (path, node) = self.root.descend(String::new(), error.path().iter());
            let message = error.inner().to_string();
            if let Some(meant) = node.meant(&message) {
                node.shape = Shape::Scalar(meant);
                forgiven += 1;
                continue;
            }
            let lacks = |child: &Node| message == format!("missing field `{}`", child.name);
            let reported = |child: &Node| child.set_aside && !child.is_blank();
            if node.is_blank() && !message.starts_with("unknown field") {
                // A blank value is unset.
                forgiven += 1;
            } else if !node.children().iter().any(|child| reported(child) && lacks(child)) {
                let problem = Problem::new(&path, plainly(&message));
                problems.push(Problem { line: Some(node.line), ..problem });
            }
            node.set_aside = true;
            if path.is_empty() {
                return T::default();
            }
        }
        problems.push(Problem::new("", "there are too many problems or blank values to read on"));
        T::default()
    }

    /// The line of a key, or else of the nearest key above it that the file has.
    pub fn line_of(&self, path: &str) -> Option<u64> {
        self.root.line_below(path)
    }
}

impl Node {
    fn new(name: String, line: u64, shape: Shape) -> Self {
        Self { name, line, set_aside: false, shape }
    }

    fn is_blank(&self) -> bool {
        matches!(self.shape, Shape::Scalar(Value::Null))
    }

    /// What a text that serde refused can only mean: a number in quotes, or a keyword in capitals.
    /// A count with a point stays refused, since `200.000` is two hundred thousand to some.
    fn meant(&self, message: &str) -> Option<Value> {
        let text = match &self.shape {
            Shape::Scalar(Value::String(text)) => text,
            // Only for text does serde list the keywords.
            Shape::Scalar(value) if !value.is_null() && message.ends_with("string or map") => {
                return Some(value.to_string().into());
            }
            _ => return None,
        };
        let word = text.trim().to_lowercase();
        let expected = message.rsplit_once(", expected ")?.1;
        if message.starts_with("unknown variant") {
            (word != *text && expected.contains(&format!("`{word}`"))).then(|| word.into())
        } else if expected == "f64" {
            word.parse().ok().and_then(serde_json::Number::from_f64).map(Value::from)
        } else {
            let is_count = WHOLE.contains(&expected) || expected.starts_with("a nonzero");
            word.parse::<u64>().ok().filter(|_| is_count).map(Value::from)
        }
    }

    fn children(&self) -> &[Node] {
        match &self.shape {
            Shape::Scalar(_) => &[],
            Shape::List(nodes) | Shape::Map(nodes) => nodes,
        }
    }

    fn children_mut(&mut self) -> &mut [Node] {
        match &mut self.shape {
            Shape::Scalar(_) => &mut [],
            Shape::List(nodes) | Shape::Map(nodes) => nodes,
        }
    }

    fn value(&self) -> Value {
        let children = self.children().iter().filter(|node| !node.set_aside);
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(_) => children.map(Node::value).collect(),
            Shape::Map(_) => children.map(|node| (node.name.clone(), node.value())).collect(),
        }
    }

    fn path_below(&self, parent: &str) -> String {
        let dot = if parent.is_empty() || self.name.starts_with('[') { "" } else { "." };
        format!("{parent}{dot}{}", quorum::text::cut(&self.name, 100))
    }

    fn line_below(&self, path: &str) -> Option<u64> {
        self.children().iter().find_map(|node| {
            let rest = path.strip_prefix(&node.name)?;
            let rest = rest
                .strip_prefix('.')
                .or((rest.is_empty() || rest.starts_with('[')).then_some(rest))?;
            node.line_below(rest).or(Some(node.line))
        })
    }

    fn descend<'s>(
        &mut self,
        path: String,
        mut steps: impl Iterator<Item = &'s Segment>,
    ) -> (String, &mut Node) {
        let mut children = self.children().iter().enumerate().filter(|(_, node)| !node.set_aside);
        let next = match steps.next() {
            Some(Segment::Seq { index }) => children.nth(*index),
            Some(Segment::Map { key } | Segment::Enum { variant: key }) => {
                children.find(|(_, node)| node.name == *key)
            }
            _ => None,
        };
        match next.map(|(at, node)| (at, node.path_below(&path))) {
            Some((at, path)) => self.children_mut()[at].descend(path, steps),
            None => (path, self),
        }
    }

    fn set_repeats_aside(&mut self, path: &str, problems: &mut Vec<Problem>) {
        let mut seen = HashSet::new();
        for node in self.children_mut() {
            let path = node.path_below(path);
            if seen.insert(node.name.clone()) {
                node.set_repeats_aside(&path, problems);
            } else if problems.len() < MAX_PROBLEMS {
                node.set_aside = true;
                let problem = Problem::new(path, "this key is repeated; keep one of them");
                problems.push(Problem { line: Some(node.line), ..problem });
            }
        }
    }
}

fn unreadable(error: &serde_saphyr::Error) -> Problem {
    let message = match error.budget_breach() {
        Some(_) => format!(
            "with its aliases expanded, a config may hold {MAX_NODES} values and {} MiB of text, \
             nested {MAX_DEPTH} deep; simplify it",
            MAX_TEXT_BYTES >> 20
        ),
        None => {
            let why = error.render_with_formatter(&UserMessageFormatter);
            let is_alias = why.starts_with("reference to unknown value");
            let advice = if is_alias { "; put a value that starts with * in quotes" } else { "" };
            format!("this is not valid YAML: {why}{advice}")
        }
    };
    Problem { line: Some(error.location().map_or(1, |at| at.line())), ..Problem::new("", message) }
}

/// Serde's message, in the words of someone who writes YAML.
fn plainly(message: &str) -> String {
    if let Some(rest) = message.strip_prefix("unknown field `") {
        let (key, known) = rest.rsplit_once("`, expected ").unwrap_or((rest, ""));
        let letters =
            |key: &str| key.replace(['-', '_', ' '], "").trim_end_matches('s').to_lowercase();
        let known: Vec<_> = known.split('`').skip(1).step_by(2).collect();
        return match known.iter().find(|known| letters(known) == letters(key)) {
            Some(meant) => format!("unknown key; did you mean {meant}?"),
            None => format!("unknown key; the keys here are {}", known.join(", ")),
        };
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        return message.replace("missing field", "it needs the key");
    };
    let expected = match expected {
        "a string" if found.contains('`') => "text in quotes",
        "a string" => "text",
        _ if WHOLE.contains(&expected) => "a whole number, 0 or more",
        "f64" | "f32" => "a number",
        "a boolean" => "true or false",
        "a sequence" => "a list, such as [a, b]",
        _ if expected.starts_with("a nonzero") => "a whole number above 0",
        _ if expected.starts_with("struct ") => "a map of keys",
        _ => expected,
    };
    let found = found.trim_start_matches("invalid type: ").trim_start_matches("invalid value: ");
    let found = found.trim_start_matches("unknown variant ").replace("sequence", "a list");
    format!("expected {expected}, but found {}", quorum::text::cut(&found, 80))
}

impl<'de> Deserialize<'de> for Shape {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ShapeVisitor)
    }
}

struct ShapeVisitor;

impl<'de> Visitor<'de> for ShapeVisitor {
    type Value = Shape;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, true, false, a list or a map")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Shape, E> {
        Ok(Shape::Scalar(Value::Null))
    }

    fn visit_none<E: de::Error>(self) -> Result<Shape, E> {
        self.visit_unit()
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Shape, E> {
        Ok(Shape::Scalar(value.into()))
    }

    fn visit_i64<E: de::Error>(self, value: i64) -> Result<Shape, E> {
        Ok(Shape::Scalar(value.into()))
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<Shape, E> {
        Ok(Shape::Scalar(value.into()))
    }

    fn visit_f64<E: de::Error>(self, value: f64) -> Result<Shape, E> {
        Ok(Shape::Scalar(value.into()))
    }

    fn visit_str<E: de::Error>(self, value: &str) -> Result<Shape, E> {
        Ok(Shape::Scalar(value.into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Shape, A::Error> {
        let mut nodes = Vec::new();
        while let Some(item) = items.next_element::<Spanned<Shape>>()? {
            nodes.push(Node::new(format!("[{}]", nodes.len()), item.referenced.line(), item.value));
        }
        Ok(Shape::List(nodes))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Shape, A::Error> {
        let mut nodes = Vec::new();
        while let Some((key, shape)) = entries.next_entry::<Spanned<String>, Shape>()? {
            nodes.push(Node::new(key.value, key.referenced.line(), shape));
        }
        Ok(Shape::Map(nodes))
    }
}
