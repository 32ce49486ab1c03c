//! Where a value comes from, followed back through the variables of its file. It does not look
//! into the functions that the code calls.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::bindings::{Bindings, BoundTo};
use super::names::{self, CallEffect, CallExpression};
use super::search::rows;
use super::{SyntaxNode, format_string};
use crate::syntax::{Language, Unparsed};

/// The most nodes that one value is made of.
const MAX_STEPS: usize = 50_000;
/// Enough of a variable's text to tell it from another.
const MAX_NAME_CHARS: usize = 80;

#[derive(Default)]
pub struct TracedValue {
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

pub struct DataFlow<'t> {
    root: SyntaxNode<'t>,
    bindings: OnceCell<Bindings<'t>>,
}

/// What a node contributes to the value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Contribution {
    /// It is the value.
    Whole,
    /// It is joined with other text.
    Piece,
    /// The value is a member of it, or what one of its methods returns.
    Owner,
}

impl Contribution {
    fn combined(self) -> Self {
        if self == Self::Owner { self } else { Self::Piece }
    }
}

impl<'t> DataFlow<'t> {
    pub fn new(root: SyntaxNode<'t>) -> Self {
        Self { root, bindings: OnceCell::new() }
    }

    pub fn value_of(&self, node: SyntaxNode<'t>) -> Result<TracedValue, Unparsed> {
        let mut value = TracedValue::default();
        let mut seen = HashSet::new();
        let mut open = vec![(node, Contribution::Whole)];
        while let Some((node, role)) = open.pop() {
            if seen.len() > MAX_STEPS {
                return Err(Unparsed::TooDeep);
            }
            if seen.insert((node.node_id(), role)) {
                open.extend(self.follow(&node, role, &mut value).into_iter().rev());
            }
        }
        Ok(value)
    }

    /// Notes what the node itself adds to the value, and gives the nodes that it is made of.
    fn follow(
        &self,
        node: &SyntaxNode<'t>,
        role: Contribution,
        value: &mut TracedValue,
    ) -> Vec<(SyntaxNode<'t>, Contribution)> {
        let each =
            |nodes: Vec<SyntaxNode<'t>>, role| nodes.into_iter().map(|node| (node, role)).collect();
        let fields = |fields: &[&str], role| {
            each(fields.iter().filter_map(|name| node.field(name)).collect(), role)
        };
        if let Some(call) = CallExpression::of(node) {
            return follow_call(self, node, call, role, value);
        }
        if let Some((owner, member)) = names::member(node) {
            let owner_name = names::last_name(&owner);
            let from_request = names::is_request_input(&owner_name, &member.text());
            // WordPress keeps its table names in `$wpdb`.
            let is_fixed = owner_name == "$wpdb"
                || names::is_constant(&member.text())
                || names::is_program_setting(&owner_name, &member.text());
            if is_fixed && !from_request {
                return Vec::new();
            }
            value.add_variable(node, role, from_request);
            return vec![(owner, Contribution::Owner)];
        }
        match &*node.kind() {
            "identifier"
            | "shorthand_property_identifier"
            | "variable_name"
            | "instance_variable" => self.follow_variable(node, role, value),
            "string_content"
            | "string_fragment"
            | "heredoc_content"
            | "nowdoc_string"
            | "multiline_string_fragment"
            | "interpreted_string_literal_content"
            | "raw_string_literal_content" => {
                if role != Contribution::Owner {
                    value.literal += &node.text();
                    value.literal.push(' ');
                }
                Vec::new()
            }
            "interpolation"
                if node
                    .field("format_specifier")
                    .is_some_and(|it| format_string::is_numeric_specifier(&it.text())) =>
            {
                Vec::new()
            }
            "heredoc_beginning" => each(Vec::from_iter(self.bindings().heredoc_body(node)), role),
            "interpolation" | "template_substitution" => {
                each(Vec::from_iter(names::parts(node).into_iter().next()), role.combined())
            }
            "binary_operator" | "binary_expression" | "boolean_operator" | "binary" => {
                match node.field("operator").map(|operator| operator.text()).as_deref() {
                    Some("%") => {
                        let (Some(format), Some(values)) =
                            (node.field("left"), node.field("right"))
                        else {
                            return Vec::new();
                        };
                        let is_list = matches!(&*values.kind(), "tuple" | "array");
                        let values = if is_list { names::parts(&values) } else { vec![values] };
                        each(self.formatted([vec![format], values].concat()), role.combined())
                    }
                    Some("+" | "/" | ".") => fields(&["left", "right"], role.combined()),
                    Some("<<") if node.kind() == "binary" => {
                        fields(&["left", "right"], role.combined())
                    }
                    Some("or" | "||" | "??") => fields(&["left", "right"], role),
                    Some("and" | "&&") => fields(&["right"], role),
                    _ => Vec::new(),
                }
            }
            "ternary_expression" | "conditional" => fields(&["consequence", "alternative"], role),
            "conditional_expression" if *node.lang() == Language::Php => fields(
                &[if node.field("body").is_some() { "body" } else { "condition" }, "alternative"],
                role,
            ),
            "cast_expression"
                if node
                    .field("type")
                    .is_some_and(|it| matches!(&*it.text(), "int" | "float" | "bool")) =>
            {
                Vec::new()
            }
            "array_creation_expression" if *node.lang() == Language::Php => {
                each(names::parts(node), role)
            }
            "block" | "do_block" if *node.lang() == Language::Ruby => each(
                Vec::from_iter(node.field("body").and_then(|body| names::parts(&body).pop())),
                role,
            ),
            "conditional_expression" => {
                each(names::parts(node).into_iter().step_by(2).collect(), role)
            }
            "keyword_argument" | "pair" | "cast_expression" | "array_creation_expression" => {
                fields(&["value"], role)
            }
            "type_conversion_expression" => fields(&["operand"], role),
            "generator_expression"
            | "list_comprehension"
            | "arrow_function"
            | "composite_literal" => fields(&["body"], role),
            "as_expression" | "satisfies_expression" => each(Vec::from_iter(node.child(0)), role),
            "subscript_expression" if names::is_request_entry(node).is_some() => {
                if names::is_request_entry(node) == Some(true) {
                    value.add_variable(node, role, true);
                }
                Vec::new()
            }
            // A constant table yields a constant, whatever the key.
            "subscript"
            | "subscript_expression"
            | "index_expression"
            | "array_access"
            | "element_reference" => each(Vec::from_iter(node.child(0)), role),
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
            | "chained_string"
            | "parenthesized_statements"
            | "subshell"
            | "heredoc"
            | "nowdoc"
            | "nowdoc_body"
            | "array_element_initializer"
            | "sequence_expression"
            | "variadic_argument" => each(names::parts(node), role),
            // Go's `Fprintf(w, format, values…)`, and PHP's strings, which hold variables directly.
            "argument_list" | "encapsed_string" | "heredoc_body" | "shell_command_expression" => {
                each(names::parts(node), role.combined())
            }
            "statement_block" => {
                value.add_variable(node, role, false);
                Vec::new()
            }
            _ => Vec::new(),
        }
    }

    fn bindings(&self) -> &Bindings<'t> {
        self.bindings.get_or_init(|| Bindings::read(&self.root))
    }

    /// A format string and its values, without the values that it writes as numbers.
    fn formatted(&self, mut nodes: Vec<SyntaxNode<'t>>) -> Vec<SyntaxNode<'t>> {
        let Some(mut format) = nodes.first().cloned() else { return nodes };
        if let [BoundTo::Assigned(literal)] =
            &self.bindings().origins(&format.text(), format.range().start)[..]
        {
            format = literal.clone();
        }
        if let Some(numeric) = format_string::numeric_values(&format.text(), nodes.len() - 1) {
            let mut is_numeric = std::iter::once(false).chain(numeric);
            nodes.retain(|_| is_numeric.next() != Some(true));
        }
        nodes
    }

    fn follow_variable(
        &self,
        node: &SyntaxNode<'t>,
        role: Contribution,
        value: &mut TracedValue,
    ) -> Vec<(SyntaxNode<'t>, Contribution)> {
        let origins = self.bindings().origins(&node.text(), node.range().start);
        let extended = |origin: &BoundTo<'_>| matches!(origin, BoundTo::Extended(_));
        let role = if origins.iter().any(extended) { role.combined() } else { role };
        if origins.iter().all(extended) {
            let from_request = names::is_request_variable(node);
            // In Ruby a name that is never set may be a call, such as `quoted_table_name`.
            let is_clean_call =
                *node.lang() == Language::Ruby && node.text().ends_with("table_name");
            if from_request || !(names::is_constant(&node.text()) || is_clean_call) {
                value.add_variable(node, role, from_request);
            }
        }
        let mut sources = Vec::new();
        for origin in origins {
            match origin {
                BoundTo::Assigned(source) | BoundTo::Extended(source) => {
                    sources.push((source, role))
                }
                BoundTo::Parameter { from_request } => value.add_variable(node, role, from_request),
                BoundTo::Empty => {}
            }
        }
        sources
    }
}

fn follow_call<'t>(
    flow: &DataFlow<'t>,
    node: &SyntaxNode<'t>,
    call: CallExpression<'t>,
    role: Contribution,
    value: &mut TracedValue,
) -> Vec<(SyntaxNode<'t>, Contribution)> {
    let mut arguments = names::arguments(node);
    let owner = call.receiver.as_ref().map(names::last_name).unwrap_or_default();
    let from_request = names::is_request_input(&owner, &call.name);
    // In `os.path.join(…)` or `String.format(…)`, the receiver is no value.
    let modules = "path posixpath filepath fmt util strings String MessageFormat textwrap inspect sql sa sqlalchemy \
        shlex parse Paths Path pathlib Arrays List File Base64 Arel DB db";
    let is_module =
        modules.split_whitespace().any(|module| module == owner) && !arguments.is_empty();
    let receiver = call.receiver.filter(|_| !is_module);
    let is_composer =
        receiver.as_ref().and_then(CallExpression::of).is_some_and(|inner| inner.name == "SQL");
    let is_map = matches!(&*call.name.to_ascii_lowercase(), "map" | "array_map");
    let callback = arguments.first().filter(|_| is_map).cloned();
    let (sources, role) = match names::effect(&call.name) {
        _ if from_request => {
            value.add_variable(node, role, true);
            return Vec::new();
        }
        // psycopg's `SQL(…).format(…)` quotes what it is given.
        _ if is_composer => (Vec::from_iter(receiver), role),
        CallEffect::Cleans => return Vec::new(),
        _ if names::is_program_setting(&owner, &call.name) => return Vec::new(),
        _ if callback.as_ref().is_some_and(names::is_cleaning_callback) => return Vec::new(),
        _ if callback.as_ref().is_some_and(|it| it.kind() == "arrow_function") => {
            (Vec::from_iter(callback), role)
        }
        CallEffect::Combines
            if matches!(&*call.name, "Sprintf" | "sprintf" | "format" | "formatted") =>
        {
            (flow.formatted(receiver.into_iter().chain(arguments).collect()), role.combined())
        }
        CallEffect::Maps if node.field("block").is_some() => {
            (Vec::from_iter(node.field("block")), role)
        }
        CallEffect::Combines => (receiver.into_iter().chain(arguments).collect(), role.combined()),
        CallEffect::Converts if receiver.is_some() => (Vec::from_iter(receiver), role),
        CallEffect::Converts => (arguments, role),
        CallEffect::Repeats => (Vec::from_iter(receiver.or(arguments.into_iter().next())), role),
        CallEffect::Maps
            if call.name == "map" && arguments.len() == 1 && !arguments[0].is_leaf() =>
        {
            (arguments, role)
        }
        CallEffect::Maps if call.name != "map" => (Vec::from_iter(arguments.pop()), role),
        CallEffect::Unknown if call.name == "get" && matches!(&*owner, "Paths") => {
            (arguments, role.combined())
        }
        CallEffect::Maps | CallEffect::Unknown => {
            value.add_variable(node, role, false);
            (Vec::from_iter(receiver), Contribution::Owner)
        }
    };
    sources.into_iter().map(|source| (source, role)).collect()
}

impl TracedValue {
    fn add_variable(&mut self, node: &SyntaxNode<'_>, role: Contribution, from_request: bool) {
        self.from_request |= from_request;
        self.is_variable |= role != Contribution::Owner;
        self.is_built |= role == Contribution::Piece;
        if role != Contribution::Owner || from_request {
            self.rows.push(rows(node));
            let text = node.text();
            self.variables
                .extend(text.chars().filter(|c| c.is_alphanumeric()).take(MAX_NAME_CHARS));
        }
    }
}
