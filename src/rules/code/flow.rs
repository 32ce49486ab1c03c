//! Where a value comes from, followed back through the variables of its file. It does not look
//! into the functions that the code calls.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::Node;
use super::bindings::{Bindings, Origin};
use super::names::{self, Call, Effect};
use super::reading::rows;
use crate::syntax::Unparsed;

/// The most nodes that one value is made of.
const MAX_STEPS: usize = 50_000;
/// Enough of a variable's text to tell it from another.
const NAMED_CHARS: usize = 80;

#[derive(Default)]
pub struct Value {
    /// Some of it is no constant.
    pub is_variable: bool,
    /// Such a part is put together with others.
    pub is_built: bool,
    pub from_request: bool,
    /// Its constant text, in order.
    pub literal: String,
    /// How its parts that are no constants start, in order.
    pub variables: String,
    /// The rows of its parts that are no constants.
    pub rows: Vec<RangeInclusive<usize>>,
}

pub struct Flow<'t> {
    root: Node<'t>,
    bindings: OnceCell<Bindings<'t>>,
}

/// How a node bears on the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Whole,
    Piece,
    /// The value is a member of it, or what one of its methods returns.
    Owner,
}

impl Part {
    fn combined(self) -> Self {
        if self == Self::Owner { self } else { Self::Piece }
    }
}

impl<'t> Flow<'t> {
    pub fn new(root: Node<'t>) -> Self {
        Self { root, bindings: OnceCell::new() }
    }

    pub fn value_of(&self, node: Node<'t>) -> Result<Value, Unparsed> {
        let mut value = Value::default();
        let mut seen = HashSet::new();
        let mut open = vec![(node, Part::Whole)];
        while let Some((node, part)) = open.pop() {
            if seen.len() > MAX_STEPS {
                return Err(Unparsed::TooDeep);
            }
            if seen.insert((node.node_id(), part)) {
                open.extend(self.follow(&node, part, &mut value).into_iter().rev());
            }
        }
        Ok(value)
    }

    /// Notes what the node itself adds to the value, and gives the nodes that it is made of.
    fn follow(&self, node: &Node<'t>, part: Part, value: &mut Value) -> Vec<(Node<'t>, Part)> {
        let each =
            |nodes: Vec<Node<'t>>, part| nodes.into_iter().map(|node| (node, part)).collect();
        let fields = |fields: &[&str], part| {
            each(fields.iter().filter_map(|name| node.field(name)).collect(), part)
        };
        if let Some(call) = Call::of(node) {
            return follow_call(node, call, part, value);
        }
        if let Some((owner, member)) = names::member(node) {
            let from_request = names::is_request_input(&names::last_name(&owner), &member.text());
            if !from_request && names::is_constant(&member.text()) {
                return Vec::new();
            }
            value.add_variable(node, part, from_request);
            return vec![(owner, Part::Owner)];
        }
        match &*node.kind() {
            "identifier" | "shorthand_property_identifier" => {
                self.follow_variable(node, part, value)
            }
            "string_content"
            | "string_fragment"
            | "multiline_string_fragment"
            | "interpreted_string_literal_content"
            | "raw_string_literal_content" => {
                if part != Part::Owner {
                    value.literal += &node.text();
                    value.literal.push(' ');
                }
                Vec::new()
            }
            "interpolation" | "template_substitution" => {
                each(Vec::from_iter(names::parts(node).into_iter().next()), part.combined())
            }
            "binary_operator" | "binary_expression" | "boolean_operator" => {
                match node.field("operator").map(|operator| operator.text()).as_deref() {
                    Some("+" | "%" | "/") => fields(&["left", "right"], part.combined()),
                    Some("or" | "||" | "??") => fields(&["left", "right"], part),
                    Some("and" | "&&") => fields(&["right"], part),
                    _ => Vec::new(),
                }
            }
            "ternary_expression" => fields(&["consequence", "alternative"], part),
            "conditional_expression" => {
                each(names::parts(node).into_iter().step_by(2).collect(), part)
            }
            "keyword_argument" | "pair" | "cast_expression" | "array_creation_expression" => {
                fields(&["value"], part)
            }
            "type_conversion_expression" => fields(&["operand"], part),
            "generator_expression"
            | "list_comprehension"
            | "arrow_function"
            | "composite_literal" => fields(&["body"], part),
            "as_expression" | "satisfies_expression" => each(Vec::from_iter(node.child(0)), part),
            // A constant table yields a constant, whatever the key.
            "subscript" | "subscript_expression" | "index_expression" | "array_access" => {
                each(Vec::from_iter(node.child(0)), part)
            }
            "string"
            | "concatenated_string"
            | "template_string"
            | "string_literal"
            | "interpreted_string_literal"
            | "raw_string_literal"
            | "parenthesized_expression"
            | "await"
            | "await_expression"
            | "non_null_expression"
            | "tuple"
            | "list"
            | "array"
            | "dictionary"
            | "object"
            | "expression_list"
            | "array_initializer"
            | "literal_value"
            | "literal_element"
            | "list_splat"
            | "dictionary_splat"
            | "spread_element"
            | "variadic_argument" => each(names::parts(node), part),
            // Go's `Fprintf(w, format, values…)`.
            "argument_list" => each(names::parts(node), part.combined()),
            "statement_block" => {
                value.add_variable(node, part, false);
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn follow_variable(
        &self,
        node: &Node<'t>,
        part: Part,
        value: &mut Value,
    ) -> Vec<(Node<'t>, Part)> {
        let bindings = self.bindings.get_or_init(|| Bindings::read(&self.root));
        let origins = bindings.origins(&node.text(), node.range().start);
        let extended = |origin: &Origin<'_>| matches!(origin, Origin::Extended(_));
        let part = if origins.iter().any(extended) { part.combined() } else { part };
        if origins.iter().all(extended) && !names::is_constant(&node.text()) {
            value.add_variable(node, part, false);
        }
        let mut sources = Vec::new();
        for origin in origins {
            match origin {
                Origin::Assigned(source) | Origin::Extended(source) => sources.push((source, part)),
                Origin::Parameter { from_request } => value.add_variable(node, part, from_request),
                Origin::Empty => {}
            }
        }
        sources
    }
}

fn follow_call<'t>(
    node: &Node<'t>,
    call: Call<'t>,
    part: Part,
    value: &mut Value,
) -> Vec<(Node<'t>, Part)> {
    let mut arguments = names::arguments(node);
    let owner = call.receiver.as_ref().map(names::last_name).unwrap_or_default();
    let from_request = names::is_request_input(&owner, &call.name);
    // In `os.path.join(…)` or `String.format(…)`, the receiver is no value.
    let modules = "path posixpath filepath fmt util strings String MessageFormat textwrap inspect sql sa sqlalchemy \
        shlex parse Paths Path pathlib Arrays List";
    let is_module =
        modules.split_whitespace().any(|module| module == owner) && !arguments.is_empty();
    let receiver = call.receiver.filter(|_| !is_module);
    let is_composer = receiver.as_ref().and_then(Call::of).is_some_and(|inner| inner.name == "SQL");
    let (sources, part) = match names::effect(&call.name) {
        _ if from_request => {
            value.add_variable(node, part, true);
            return Vec::new();
        }
        // psycopg's `SQL(…).format(…)` quotes what it is given.
        _ if is_composer => (Vec::from_iter(receiver), part),
        Effect::Cleans => return Vec::new(),
        Effect::Combines => (receiver.into_iter().chain(arguments).collect(), part.combined()),
        Effect::Converts if receiver.is_some() => (Vec::from_iter(receiver), part),
        Effect::Converts => (arguments, part),
        Effect::Repeats => (Vec::from_iter(receiver.or(arguments.into_iter().next())), part),
        Effect::Maps if call.name == "map" && arguments.len() == 1 && !arguments[0].is_leaf() => {
            (arguments, part)
        }
        Effect::Maps if call.name != "map" => (Vec::from_iter(arguments.pop()), part),
        Effect::Unknown if call.name == "get" && matches!(&*owner, "Paths") => {
            (arguments, part.combined())
        }
        Effect::Maps | Effect::Unknown => {
            value.add_variable(node, part, false);
            (Vec::from_iter(receiver), Part::Owner)
        }
    };
    sources.into_iter().map(|source| (source, part)).collect()
}

impl Value {
    fn add_variable(&mut self, node: &Node<'_>, part: Part, from_request: bool) {
        self.from_request |= from_request;
        self.is_variable |= part != Part::Owner;
        self.is_built |= part == Part::Piece;
        if part != Part::Owner || from_request {
            self.rows.push(rows(node));
            let text = node.text();
            self.variables.extend(text.chars().filter(|c| c.is_alphanumeric()).take(NAMED_CHARS));
        }
    }
}
