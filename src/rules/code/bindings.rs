//! Which assignments can have given a variable its value, within one file.

use std::collections::HashMap;
use std::ops::Range;

use super::SyntaxNode;
use super::names::{self, CallExpression};

/// A name that is bound more often than this is followed through its latest bindings only.
const MAX_BINDINGS_TRIED: usize = 64;

/// Code that may not run, beside the kinds that end in `block` or `_case`.
const BRANCHES: [&str; 7] = [
    "if_statement",
    "compound_statement",
    "case_statement",
    "then",
    "else",
    "if_modifier",
    "unless_modifier",
];

pub struct Bindings<'t> {
    by_name: HashMap<String, Vec<VariableBinding<'t>>>,
    /// Ruby's heredocs: the byte of each `<<~NAME`, and the bodies in the same order.
    heredoc_starts: Vec<usize>,
    heredoc_bodies: Vec<SyntaxNode<'t>>,
}

struct VariableBinding<'t> {
    /// The byte from which it holds.
    from: usize,
    /// The function that it stands in, or the whole file.
    scope: Range<usize>,
    /// The block that it stands in. From there on, inside it, no earlier value is left.
    block: Range<usize>,
    origin: BoundTo<'t>,
}

#[derive(Clone)]
pub enum BoundTo<'t> {
    Assigned(SyntaxNode<'t>),
    /// `+=`, `append` and the like.
    Extended(SyntaxNode<'t>),
    /// A declaration without a value, or a parameter that can only be a number.
    Empty,
    Parameter {
        from_request: bool,
    },
}

impl<'t> Bindings<'t> {
    pub fn read(root: &SyntaxNode<'t>) -> Self {
        let mut bindings: HashMap<String, Vec<VariableBinding<'t>>> = HashMap::new();
        let (mut heredoc_starts, mut heredoc_bodies) = (Vec::new(), Vec::new());
        let file = 0..usize::MAX;
        let (mut scopes, mut blocks) = (vec![file.clone()], vec![file]);
        for node in root.dfs().filter(SyntaxNode::is_named) {
            for open in [&mut scopes, &mut blocks] {
                while open.pop_if(|last| last.end <= node.range().start).is_some() {}
            }
            let kind = node.kind();
            if names::is_function(&node) {
                scopes.push(node.range());
                blocks.push(node.range());
            } else if kind.ends_with("block")
                || kind.ends_with("_case")
                || BRANCHES.contains(&&*kind)
            {
                blocks.push(node.range());
            } else if kind == "heredoc_beginning" {
                heredoc_starts.push(node.range().start);
            } else if kind == "heredoc_body" {
                heredoc_bodies.push(node.clone());
            }
            for (target, from, origin) in bound_by(&node) {
                // A constant of a Go package holds above its declaration too.
                let from = if kind == "const_spec" && scopes.len() == 1 { 0 } else { from };
                let innermost = |open: &[Range<usize>]| open.last().cloned().unwrap_or_default();
                let (scope, block) = (innermost(&scopes), innermost(&blocks));
                bindings.entry(target.text().into_owned()).or_default().push(VariableBinding {
                    from,
                    scope,
                    block,
                    origin,
                });
            }
        }
        bindings.values_mut().for_each(|list| list.sort_by_key(|binding| binding.from));
        Self { by_name: bindings, heredoc_starts, heredoc_bodies }
    }

    pub fn heredoc_body(&self, start: &SyntaxNode<'_>) -> Option<SyntaxNode<'t>> {
        self.heredoc_bodies
            .get(self.heredoc_starts.binary_search(&start.range().start).ok()?)
            .cloned()
    }

    /// What the variable at `at` can hold, the earliest first.
    pub fn origins(&self, name: &str, at: usize) -> Vec<BoundTo<'t>> {
        let all = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        let earlier = all[..all.partition_point(|binding| binding.from <= at)].iter().rev();
        let mut origins = Vec::new();
        for binding in
            earlier.filter(|binding| binding.scope.contains(&at)).take(MAX_BINDINGS_TRIED)
        {
            origins.push(binding.origin.clone());
            if binding.block.contains(&at) && !matches!(binding.origin, BoundTo::Extended(_)) {
                break;
            }
        }
        origins.reverse();
        origins
    }
}

/// The variables that a node binds, the byte from which it does, and to what.
fn bound_by<'t>(node: &SyntaxNode<'t>) -> Vec<(SyntaxNode<'t>, usize, BoundTo<'t>)> {
    if names::is_function(node) {
        let list = node
            .field("parameters")
            .map(|list| if list.is_leaf() { vec![list] } else { names::parts(&list) });
        let parameters = list.unwrap_or_else(|| Vec::from_iter(node.field("parameter")));
        let bound = parameters.iter().flat_map(|parameter| {
            let origin = match names::is_numeric_parameter(parameter) {
                true => BoundTo::Empty,
                false => BoundTo::Parameter {
                    from_request: names::is_request_parameter(node, parameter),
                },
            };
            let pattern = parameter.field("pattern").or_else(|| parameter.field("left"));
            let named: Vec<_> = parameter.field_children("name").collect();
            let targets = if named.is_empty() {
                variables(&pattern.unwrap_or(parameter.clone()))
            } else {
                named
            };
            targets.into_iter().map(move |target| (target, parameter.range().end, origin.clone()))
        });
        return bound.collect();
    }
    let (left, right) = match &*node.kind() {
        "assignment"
        | "augmented_assignment"
        | "operator_assignment"
        | "assignment_expression"
        | "augmented_assignment_expression"
        | "assignment_statement"
        | "short_var_declaration"
        | "for_statement"
        | "for_in_statement"
        | "range_clause" => ("left", "right"),
        "variable_declarator"
        | "var_spec"
        | "const_spec"
        | "named_expression"
        | "enhanced_for_statement" => ("name", "value"),
        _ => return Vec::from_iter(extended_by(node)),
    };
    let Some(left) = node.field(left) else { return Vec::new() };
    // PHP's `$parts[] = $x`.
    let appended = left
        .child(0)
        .filter(|_| left.kind() == "subscript_expression" && names::parts(&left).len() == 1);
    let targets = variables(appended.as_ref().unwrap_or(&left));
    let Some(right) = node.field(right) else {
        return targets
            .into_iter()
            .map(|target| (target, node.range().end, BoundTo::Empty))
            .collect();
    };
    let values = if right.kind() == "expression_list" { names::parts(&right) } else { Vec::new() };
    let extends = appended.is_some()
        || node
            .field("operator")
            .is_some_and(|operator| matches!(&*operator.text(), "+=" | "%=" | ".="));
    let paired = values.len() == targets.len();
    let bound = targets.into_iter().enumerate().map(|(at, target)| {
        let value = if paired { values[at].clone() } else { right.clone() };
        (
            target,
            right.range().end,
            if extends { BoundTo::Extended(value) } else { BoundTo::Assigned(value) },
        )
    });
    bound.collect()
}

/// `parts.append(x)`, `builder.append(x).append(y)`, and Ruby's `text << x`.
fn extended_by<'t>(node: &SyntaxNode<'t>) -> Option<(SyntaxNode<'t>, usize, BoundTo<'t>)> {
    if node.kind() == "binary" && node.field("operator")?.text() == "<<" {
        let target = node.field("left").filter(|target| target.kind() == "identifier")?;
        return Some((target, node.range().end, BoundTo::Extended(node.field("right")?)));
    }
    let extending = |node: &SyntaxNode<'t>| {
        CallExpression::of(node).filter(|call| names::extends(&call.name))?.receiver
    };
    let chain = std::iter::successors(extending(node), extending);
    let target =
        chain.take(MAX_BINDINGS_TRIED).last().filter(|target| target.kind() == "identifier")?;
    Some((target, node.range().end, BoundTo::Extended(names::arguments(node).into_iter().next()?)))
}

/// The variables in `a`, `a, b` or `{ a, b: [c] }`. Writing to `a.b` or `a[0]` binds none.
fn variables<'t>(target: &SyntaxNode<'t>) -> Vec<SyntaxNode<'t>> {
    let (mut found, mut open) = (Vec::new(), vec![target.clone()]);
    while let Some(node) = open.pop() {
        match &*node.kind() {
            "identifier"
            | "shorthand_property_identifier_pattern"
            | "variable_name"
            | "instance_variable" => found.push(node.clone()),
            kind if kind.contains("pattern")
                || matches!(
                    kind,
                    "expression_list" | "typed_parameter" | "left_assignment_list" | "list_literal"
                ) =>
            {
                open.extend(names::parts(&node).into_iter().rev());
            }
            _ => {}
        }
    }
    found
}
