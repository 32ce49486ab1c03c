//! The import statements of every language, in one form.

use tree_sitter::Node;

use super::Language;

/// A longer statement is not read: `use a::{b::{…}}` repeats its prefix for every name.
const MAX_STATEMENT_BYTES: usize = 4096;

/// One name that a statement brings in, or a whole module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Import {
    /// As it is written, such as `..util`, `./util`, `crate::util::clean` or `util.h`.
    pub module: String,
    /// What the module calls it. Empty for the module itself.
    pub name: String,
    /// What the importing file calls it. Empty where every name is brought in.
    pub local: String,
}

impl Import {
    fn new(module: &str, name: &str, local: &str) -> Self {
        Self { module: module.into(), name: name.into(), local: local.into() }
    }

    /// A path such as `a.b.C` or `a::b as c`, whose last word is the name.
    pub(super) fn qualified(path: &str) -> Self {
        let (path, alias) = renamed(path, " as ");
        let last = path.rsplit(['.', ':', '\\']).next().unwrap_or_default();
        match last {
            "*" | "self" => {
                let module = path[..path.len() - last.len()].trim_end_matches(['.', ':']);
                let local = module.rsplit(':').next().filter(|_| last == "self");
                Self::new(module, "", local.unwrap_or_default())
            }
            _ => Self::new(path, last, if alias == path { last } else { alias }),
        }
    }
}

pub fn read(language: Language, text: &str, node: Node<'_>, imports: &mut Vec<Import>) {
    let source = |node: Node<'_>| text.get(node.byte_range()).unwrap_or_default();
    let field = |name| node.child_by_field_name(name).map(source);
    let statement = source(node).trim().trim_end_matches(';');
    if statement.len() > MAX_STATEMENT_BYTES {
        return;
    }
    match language {
        Language::Python => {
            let mut cursor = node.walk();
            let names = node.children_by_field_name("name", &mut cursor);
            let names = names.map(|name| renamed(source(name), " as "));
            match field("module_name") {
                Some(module) if statement.ends_with('*') => {
                    imports.push(Import::new(module, "", ""))
                }
                Some(module) => {
                    imports.extend(names.map(|(name, local)| Import::new(module, name, local)))
                }
                None => imports.extend(names.map(|(module, local)| {
                    Import::new(module, "", local.rsplit('.').next().unwrap_or(local))
                })),
            }
        }
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            if let Some(module) = field("source") {
                let clause = statement.get("import".len()..).unwrap_or_default();
                let clause = clause.rsplit_once("from").filter(|(_, rest)| rest.contains(module));
                let clause = clause.map_or("", |(clause, _)| clause);
                imports.extend(bindings(unquoted(module), clause, " as "));
            }
        }
        Language::Go => {
            let module = unquoted(field("path").unwrap_or_default());
            let local = field("name").or_else(|| module.rsplit('/').next()).unwrap_or_default();
            imports.push(Import::new(module, "", local.trim_matches('.')));
        }
        Language::Java => {
            imports.extend(statement.split_whitespace().last().map(Import::qualified))
        }
        Language::Rust => match (field("argument"), field("name")) {
            (Some(tree), _) => imports.extend(flattened(tree)),
            (_, Some(name)) if field("body").is_none() => {
                imports.push(Import::new(&format!("self::{name}"), "", name));
            }
            _ => {}
        },
        Language::Php => match statement.strip_prefix("use ") {
            Some(tree) => imports.extend(flattened(tree.trim_start_matches("function "))),
            None => imports.extend(last_quoted(statement).map(|path| Import::new(path, "", ""))),
        },
        Language::C => {
            imports.extend(field("path").map(|path| Import::new(unquoted(path), "", "")))
        }
        Language::Ruby => {}
    }
}

/// `require("x")` in JavaScript, and `require` or `require_relative` in Ruby.
pub fn required(
    text: &str,
    function: &str,
    call: Node<'_>,
    parent: Option<Node<'_>>,
) -> Vec<Import> {
    let source = |node: Node<'_>| {
        text.get(node.byte_range()).filter(|source| source.len() <= MAX_STATEMENT_BYTES)
    };
    let Some(module) = source(call).and_then(last_quoted) else { return Vec::new() };
    if function == "require_relative" {
        return vec![Import::new(&format!("./{module}"), "", "")];
    }
    let pattern = parent.and_then(|parent| parent.child_by_field_name("name")).and_then(source);
    bindings(module, pattern.unwrap_or_default(), ":")
}

/// The names of `a, { b as c }`, `* as a` or `{ b: c }`.
fn bindings(module: &str, clause: &str, rename: &str) -> Vec<Import> {
    let (whole, named) = clause.split_once('{').unwrap_or((clause, ""));
    let named = named.split([',', '}']).map(|name| renamed(name, rename));
    let named = named.filter(|(name, _)| !name.is_empty());
    let mut imports: Vec<_> = named.map(|(name, local)| Import::new(module, name, local)).collect();
    let local = whole.split([' ', ',', '*']).rfind(|word| !word.trim().is_empty());
    if local.is_some() || imports.is_empty() {
        imports.push(Import::new(module, "", local.unwrap_or_default()));
    }
    imports
}

/// The paths of `a::{b, c::{d as e}}`.
fn flattened(tree: &str) -> Vec<Import> {
    let mut prefixes = Vec::new();
    let mut imports = Vec::new();
    for piece in tree.split_inclusive(['{', '}', ',']) {
        let words = piece.trim_end_matches(['{', '}', ',']).trim();
        if piece.ends_with('{') {
            prefixes.push(words);
        } else if !words.is_empty() {
            imports.push(Import::qualified(&(prefixes.concat() + words)));
        }
        if piece.ends_with('}') {
            prefixes.pop();
        }
    }
    imports
}

fn renamed<'t>(words: &'t str, separator: &str) -> (&'t str, &'t str) {
    let (name, local) = words.split_once(separator).unwrap_or((words, words));
    (name.trim(), local.trim())
}

fn unquoted(text: &str) -> &str {
    text.trim_matches(['"', '\'', '`', '<', '>'])
}

fn last_quoted(text: &str) -> Option<&str> {
    let mut pieces = text.rsplit(['"', '\'']).skip(1);
    pieces.next().filter(|_| pieces.next().is_some())
}
