//! The definitions, calls, imports and comments of a file, gathered in one walk of its syntax tree.

use std::ops::Range;
use std::sync::OnceLock;

use tree_sitter::{Node, Tree};

use super::Language;
use super::imports::{self, Import};
use super::lexer::{Span, SpanKind};
use super::roles::{NodeRole, roles};
use super::words::last_word;

/// How many nodes deep a name is looked for, as in `*a.b.c<T>`.
const MAX_NAME_DEPTH: usize = 8;
const MAX_NAME_BYTES: usize = 200;
/// How many definitions around a line are looked at, from the innermost.
const MAX_NESTING: usize = 64;

/// Lists are in the order of the text, so a definition stands before those inside it.
#[derive(Default)]
pub struct Outline {
    pub definitions: Vec<Definition>,
    pub calls: Vec<Call>,
    pub imports: Vec<Import>,
    /// The lines of each import statement.
    pub import_lines: Vec<Range<u32>>,
    /// A JavaScript module's default export. It has no name where it is defined in place.
    pub default_export: Option<Definition>,
    pub(super) spans: Vec<Span>,
    /// For each definition, the last earlier one that is still open on its first line.
    pub(super) parents: OnceLock<Vec<Option<usize>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DefinitionKind {
    Function,
    Type,
    /// A constant or variable outside every function.
    Value,
}

pub struct Definition {
    pub kind: DefinitionKind,
    /// Empty for a function without a name.
    pub name: Box<str>,
    /// Line numbers, from 1.
    pub lines: Range<u32>,
}

impl Definition {
    /// Also where the name has a sigil, as `$price` and `valid?` do.
    pub fn is_named(&self, word: &str) -> bool {
        self.name.len().abs_diff(word.len()) <= 1 && last_word(&self.name) == word
    }
}

pub struct Call {
    pub name: Box<str>,
    /// The `b` of `a.b.c()`. Empty for a plain call.
    pub receiver: Box<str>,
    pub line: u32,
}

impl Outline {
    pub(super) fn read(language: Language, text: &str, tree: &Tree) -> Self {
        let roles = roles(language);
        let mut builder = OutlineBuilder {
            language,
            text,
            outline: Self::default(),
            function_end: 0,
            attributes: None,
        };
        let mut cursor = tree.walk();
        let mut parents: Vec<Node<'_>> = Vec::new();
        loop {
            let node = cursor.node();
            let role = roles.get(usize::from(node.kind_id())).copied().unwrap_or(NodeRole::Other);
            builder.visit(node, role, parents.last().copied());
            if cursor.goto_first_child() {
                parents.push(node);
                continue;
            }
            while !cursor.goto_next_sibling() {
                if !cursor.goto_parent() {
                    // A function in an attribute is met before the one that the attribute starts.
                    builder.outline.definitions.sort_by_key(|found| found.lines.start);
                    return builder.outline;
                }
                parents.pop();
            }
        }
    }

    /// The definitions around a line, the outermost first.
    pub fn enclosing(&self, line: u32) -> impl DoubleEndedIterator<Item = &Definition> + Clone {
        let begun = self.definitions.partition_point(|found| found.lines.start <= line);
        let parents = self.parents.get_or_init(|| self.find_parents());
        let outward = std::iter::successors(begun.checked_sub(1), |&at| parents[at]);
        let outward = outward.take(MAX_NESTING).map(|at| &self.definitions[at]);
        outward.filter(|found| found.lines.contains(&line)).collect::<Vec<_>>().into_iter().rev()
    }

    fn find_parents(&self) -> Vec<Option<usize>> {
        let mut open: Vec<usize> = Vec::new();
        let mut parents = Vec::with_capacity(self.definitions.len());
        for (at, found) in self.definitions.iter().enumerate() {
            while open
                .pop_if(|last| self.definitions[*last].lines.end <= found.lines.start)
                .is_some()
            {}
            parents.push(open.last().copied());
            open.push(at);
        }
        parents
    }

    /// The innermost named function around a line, else the innermost function, else the innermost
    /// definition of any kind.
    pub fn definition_at(&self, line: u32) -> Option<&Definition> {
        let inward = self.enclosing(line);
        let mut functions = inward.clone().filter(|found| found.kind == DefinitionKind::Function);
        let named = functions.clone().rfind(|found| !found.name.is_empty());
        named.or_else(|| functions.next_back()).or_else(|| inward.clone().next_back())
    }

    /// Whether the byte at this offset is in a comment or a docstring.
    pub fn is_comment(&self, at: usize) -> bool {
        let span = self.spans.get(self.spans.partition_point(|span| span.bytes.end <= at));
        span.is_some_and(|span| span.kind == SpanKind::Comment && span.bytes.contains(&at))
    }
}

struct OutlineBuilder<'a> {
    language: Language,
    text: &'a str,
    outline: Outline,
    /// The byte at which the last outermost function ends.
    function_end: usize,
    /// The first line and the last byte of the latest run of attributes and comments.
    attributes: Option<(u32, usize)>,
}

impl<'a> OutlineBuilder<'a> {
    fn visit(&mut self, node: Node<'_>, role: NodeRole, parent: Option<Node<'_>>) {
        if self.language == Language::Rust || self.language.is_ecmascript() {
            self.note_attribute(node);
        }
        if matches!(role, NodeRole::Binding | NodeRole::Import) && self.language.is_ecmascript() {
            self.default_export(node);
        }
        let imports_before = self.outline.imports.len();
        match role {
            NodeRole::Other => {}
            NodeRole::Comment => self.span(node, SpanKind::Comment),
            NodeRole::Text => {
                let alone = |parent: Node<'_>| {
                    parent.kind() == "expression_statement" && parent.child_count() == 1
                };
                // An f-string runs code, wherever it stands.
                let docstring = self.language == Language::Python
                    && parent.is_some_and(alone)
                    && self
                        .source(node)
                        .trim_start_matches(['r', 'R', 'u'])
                        .starts_with(['"', '\'']);
                self.span(node, if docstring { SpanKind::Comment } else { SpanKind::Text });
            }
            NodeRole::Function => {
                self.function_end = self.function_end.max(node.end_byte());
                self.function(node, parent);
            }
            NodeRole::Type => self.define(DefinitionKind::Type, self.declared(node), node, parent),
            NodeRole::Binding
                if node.start_byte() >= self.function_end && node.kind() != "pair" =>
            {
                self.define(DefinitionKind::Value, self.declared(node), node, None);
            }
            NodeRole::Binding => {}
            NodeRole::Call => self.call(node, parent),
            NodeRole::Tokens => self.calls_among(node),
            NodeRole::Import => {
                imports::read(self.language, self.text, node, &mut self.outline.imports)
            }
        }
        // A Rust call by its whole path counts as an import, but is no statement of one.
        let is_path = role == NodeRole::Call && self.language == Language::Rust;
        if self.outline.imports.len() > imports_before && !is_path {
            self.outline.import_lines.push(lines(node));
        }
    }

    fn span(&mut self, node: Node<'_>, kind: SpanKind) {
        let bytes = node.byte_range();
        let follows = self.outline.spans.last().is_none_or(|last| last.bytes.end <= bytes.start);
        if follows && self.text.get(bytes.clone()).is_some() {
            self.outline.spans.push(Span { kind, bytes });
        }
    }

    fn function(&mut self, node: Node<'_>, parent: Option<Node<'_>>) {
        let role = |node: &Node<'_>| roles(self.language).get(usize::from(node.kind_id())).copied();
        let binding = parent.filter(|parent| role(parent) == Some(NodeRole::Binding));
        let name = binding.map_or_else(|| self.declared(node), |binding| self.declared(binding));
        if binding.is_some() {
            self.outline
                .definitions
                .pop_if(|last| last.kind == DefinitionKind::Value && *last.name == *name);
        }
        if !name.is_empty() || node.start_position().row < node.end_position().row {
            self.define(DefinitionKind::Function, name, binding.unwrap_or(node), parent);
        }
    }

    fn define(
        &mut self,
        kind: DefinitionKind,
        name: &str,
        node: Node<'_>,
        parent: Option<Node<'_>>,
    ) {
        // A decorator often is the route, or the check of who may call it.
        let whole = parent.filter(|parent| parent.kind() == "decorated_definition").unwrap_or(node);
        let mut lines = lines(whole);
        lines.start = self.attributes_before(whole).unwrap_or(lines.start);
        self.outline.definitions.push(Definition { kind, name: name.into(), lines });
    }

    /// Remembers attributes and decorators, which Rust and TypeScript put before a definition's node.
    fn note_attribute(&mut self, node: Node<'_>) {
        let first = match node.kind() {
            "attribute_item" | "decorator" => {
                self.attributes_before(node).or(Some(lines(node).start))
            }
            "comment" | "line_comment" | "block_comment" => self.attributes_before(node),
            _ => None,
        };
        self.attributes = first.map(|line| (line, node.end_byte())).or(self.attributes);
    }

    fn attributes_before(&self, node: Node<'_>) -> Option<u32> {
        let (line, end) = self.attributes?;
        self.text.get(end..node.start_byte())?.chars().all(char::is_whitespace).then_some(line)
    }

    /// `export default …` or `module.exports = …`.
    fn default_export(&mut self, node: Node<'_>) {
        let is_default = node.kind() == "export_statement"
            && node.child(1).is_some_and(|word| word.kind() == "default");
        let is_module =
            field(node, &["left"]).is_some_and(|to| self.source(to) == "module.exports");
        if let Some(value) =
            field(node, &["declaration", "value", "right"]).filter(|_| is_default || is_module)
        {
            let name = if value.kind() == "identifier" { self.last_name(value) } else { "" };
            self.outline.default_export = Some(Definition {
                kind: DefinitionKind::Value,
                name: name.into(),
                lines: lines(node),
            });
        }
    }

    /// Finds the calls in a Rust macro's arguments, as in `format!("{}", text::clean(a))`.
    fn calls_among(&mut self, tokens: Node<'_>) {
        let mut before: [Option<Node<'_>>; 3] = [None; 3];
        for token in tokens.children(&mut tokens.walk()) {
            if let [receiver, separator, Some(name)] = before
                && name.kind() == "identifier"
                && token.kind() == "token_tree"
                && self.source(token).starts_with('(')
            {
                let joined = separator.is_some_and(|it| matches!(self.source(it), "::" | "."));
                let receiver = receiver.filter(|_| joined).map_or("", |node| self.last_name(node));
                let (name, line) = (self.last_name(name).into(), lines(name).start);
                self.outline.calls.push(Call { name, receiver: receiver.into(), line });
            }
            before = [before[1], before[2], Some(token)];
        }
    }

    fn call(&mut self, node: Node<'_>, parent: Option<Node<'_>>) {
        let callee = field(node, &["function", "name", "method", "constructor", "macro", "type"])
            .or_else(|| node.named_child(0).filter(|child| child.kind() != "call"));
        let Some(callee) = callee else { return };
        let name = self.last_name(callee);
        let receivers = ["object", "receiver", "scope", "operand", "value", "path"];
        let receiver = field(callee, &receivers).or_else(|| field(node, &receivers));
        let receiver = receiver.map_or("", |receiver| self.last_name(receiver));
        if matches!(name, "require" | "require_relative" | "import") && receiver.is_empty() {
            self.outline.imports.extend(imports::required(self.text, name, node, parent));
        } else if !name.is_empty() {
            // In Rust a whole path takes the place of an import.
            let path = self.source(callee);
            let is_path = ["crate::", "super::"].iter().any(|root| path.starts_with(root));
            if is_path && callee.kind() == "scoped_identifier" && path.len() <= MAX_NAME_BYTES {
                self.outline.imports.push(Import::qualified(path));
            }
            let line = callee.end_position().row as u32 + 1;
            self.outline.calls.push(Call { name: name.into(), receiver: receiver.into(), line });
        }
    }

    fn declared(&self, node: Node<'_>) -> &'a str {
        let name = field(node, &["name", "declarator", "left", "key", "property"]);
        name.map_or("", |name| self.last_name(name))
    }

    /// The `c` of `a.b.c`, `a::c`, `c<T>` or `*c(int)`.
    fn last_name(&self, mut node: Node<'_>) -> &'a str {
        for _ in 0..MAX_NAME_DEPTH {
            if node.named_child_count() == 0 {
                return Some(self.source(node))
                    .filter(|name| name.len() <= MAX_NAME_BYTES)
                    .unwrap_or("");
            }
            let inner = [
                "attribute",
                "property",
                "field",
                "name",
                "declarator",
                "function",
                "constructor",
                "type",
            ];
            let wrapper = matches!(node.kind(), "qualified_name" | "variable_name");
            let last = || node.named_child(node.named_child_count() as u32 - 1).filter(|_| wrapper);
            match field(node, &inner).or_else(last) {
                Some(inner) => node = inner,
                None => break,
            }
        }
        ""
    }

    fn source(&self, node: Node<'_>) -> &'a str {
        self.text.get(node.byte_range()).unwrap_or_default()
    }
}

fn lines(node: Node<'_>) -> Range<u32> {
    let end = node.end_position();
    let last = end.row + usize::from(end.column > 0);
    node.start_position().row as u32 + 1..last as u32 + 1
}

fn field<'t>(node: Node<'t>, names: &[&str]) -> Option<Node<'t>> {
    names.iter().find_map(|name| node.child_by_field_name(name))
}
