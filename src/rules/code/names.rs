//! What the names and nodes of each language say about a value. Only code is
//! read here, never a comment, so no comment can make a value look safe.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::SyntaxNode;
use crate::syntax::Language;

/// How much of a function is searched for a check of a path.
const MAX_CHECKED_NODES: usize = 5000;

/// What a call does with the values that it is given.
#[derive(Clone, Copy, PartialEq)]
pub enum CallEffect {
    /// Its result is a number, or was escaped.
    Cleans,
    /// It puts its receiver and its arguments together.
    Combines,
    /// Its result is its receiver or its argument in another form.
    Converts,
    /// Its result is its receiver, in some amount.
    Repeats,
    /// Its result is made of its last argument alone.
    Maps,
    Unknown,
}

pub fn effect(name: &str) -> CallEffect {
    let name = name.to_ascii_lowercase();
    let among = |names: &str| names.split_whitespace().any(|one| one == name);
    let escapes = [
        "escape",
        "quote",
        "sanitiz",
        "sanitis",
        "secure",
        "safe_",
        "safejoin",
        "encodefor",
        "placeholder",
    ];
    if escapes.iter().any(|part| name.contains(part)) && !name.starts_with("un")
        || among(
            "int float bool len number parseint parsefloat parselong parseuint atoi itoa formatint size uuid \
            basename base getname identifier literal encodeuricomponent urlencode forhtml hexdigest format_html \
            to_i to_f integer count intval floatval absint strlen md5 sha1 h e htmlspecialchars htmlentities rawurlencode \
            url_encode esc_html esc_attr esc_url esc_sql table_name primary_key",
        )
    {
        CallEffect::Cleans
    } else if among(
        "format formatted format_map substitute sprintf sprint join concat append replace replaceall resolve joinpath \
        implode str_replace gsub sub",
    ) {
        CallEffect::Combines
    } else if among(
        "str string tostring valueof text sql raw dedent cleandoc strip trim trimspace lower upper tolowercase \
        touppercase encode decode unquote decodeuricomponent stringbuilder stringbuffer path normalize normpath abspath \
        realpath clean split aslist of list tuple sorted _ gettext to_s squish freeze chomp downcase upcase strip_heredoc \
        expand_path dirname ltrim rtrim strtolower strtoupper strval stripslashes urldecode rawurldecode base64_decode decode64",
    ) {
        CallEffect::Converts
    } else if among("repeat str_repeat") {
        CallEffect::Repeats
    } else if among("map fill ncopies array_fill") {
        CallEffect::Maps
    } else {
        CallEffect::Unknown
    }
}

/// A method that adds its argument to the variable that it is called on.
pub fn extends(name: &str) -> bool {
    matches!(name, "append" | "extend" | "push" | "add" | "WriteString")
}

pub fn is_constant(name: &str) -> bool {
    let capitals = name.len() > 1
        && name.contains(|c: char| c.is_ascii_uppercase())
        && !name.contains(char::is_lowercase);
    capitals
        || matches!(
            name,
            "length" | "__dirname" | "__filename" | "__file__" | "__name__" | "__dir__"
        )
}

/// Whether `owner.member` is set by the program and not by its users: where it is installed, or
/// the table of a class.
pub fn is_program_setting(owner: &str, member: &str) -> bool {
    static TABLE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"((^|_)t|T)able(_?([nN]ame|[pP]refix))?$").expect("it is a literal")
    });
    match owner {
        "$this" | "this" | "self" | "cls" | "static" => TABLE.is_match(member),
        "Rails" | "Bundler" => matches!(member, "root" | "env"),
        "RbConfig" | "Gem" => member == "ruby",
        "Dir" => matches!(member, "pwd" | "tmpdir"),
        "sys" => member == "executable",
        "process" => member == "execPath",
        _ => false,
    }
}

/// Whether a callback is the name of a function that cleans, as in `array_map('intval', …)`.
pub fn is_cleaning_callback(callback: &SyntaxNode<'_>) -> bool {
    let text = callback.text();
    let name = text.trim_end_matches("(...)").trim_matches(['"', '\'', '\\']);
    name.chars().all(|c| c.is_ascii_alphanumeric() || "_.".contains(c))
        && effect(name.rsplit('.').next().unwrap_or(name)) == CallEffect::Cleans
}

/// Whether `owner.member` is something that the sender of an HTTP request chose.
pub fn is_request_input(owner: &str, member: &str) -> bool {
    let inputs = match owner {
        "request" | "req" | "Request" | "ctx" => {
            "args form values json data files cookies headers GET POST FILES COOKIES META body query params query_params \
             path_params match_info get_json url originalUrl path param URL Form PostForm Header FormValue PostFormValue \
             PathValue Param Query getParameter getParameterValues getHeader getQueryString getPathInfo getRequestURI"
        }
        "r" => "URL Form PostForm FormValue PostFormValue PathValue",
        "c" => "Param Query QueryParam DefaultQuery PostForm FormValue",
        "mux" | "chi" => "Vars URLParam",
        "$request" | "Input" => {
            "input get query post all request cookie cookies header getParam getParams getQuery getQueryParam \
             getQueryParams getParsedBody getParsedBodyParam getContent"
        }
        "location" => "hash search href",
        _ => "",
    };
    inputs.split_whitespace().any(|input| input == member)
}

/// Whether a variable that the file never sets holds what the sender of an HTTP request chose.
pub fn is_request_variable(node: &SyntaxNode<'_>) -> bool {
    match *node.lang() {
        Language::Ruby => matches!(&*node.text(), "params" | "cookies"),
        Language::Php => matches!(&*node.text(), "$_GET" | "$_POST" | "$_REQUEST" | "$_COOKIE"),
        _ => false,
    }
}

/// For an entry of PHP's `$_SERVER` or `$_FILES`, whether the sender chose it and not the server.
pub fn is_request_entry(subscript: &SyntaxNode<'_>) -> Option<bool> {
    let text = subscript.text();
    let chosen =
        ["HTTP_", "REQUEST_URI", "QUERY_STRING", "PHP_SELF", "PATH_INFO", "'name'", "\"name\""];
    (text.starts_with("$_SERVER[") || text.starts_with("$_FILES["))
        .then(|| chosen.iter().any(|key| text.contains(key)))
}

/// Whether the compiler or the runtime lets a parameter hold only a number or a truth value.
pub fn is_numeric_parameter(parameter: &SyntaxNode<'_>) -> bool {
    let is_enforced = matches!(*parameter.lang(), Language::Go | Language::Java | Language::Php);
    is_enforced
        && parameter.field("type").is_some_and(|name| {
            let name = name.text();
            let name = name.trim_start_matches('?').trim_end_matches(|c: char| c.is_ascii_digit());
            matches!(
                name,
                "int"
                    | "uint"
                    | "long"
                    | "short"
                    | "float"
                    | "double"
                    | "bool"
                    | "boolean"
                    | "Integer"
                    | "Long"
            )
        })
}

/// Whether a framework fills the parameter from an HTTP request.
pub fn is_request_parameter(function: &SyntaxNode<'_>, parameter: &SyntaxNode<'_>) -> bool {
    let annotated = parameter
        .dfs()
        .filter(|node| node.kind().ends_with("annotation"))
        .filter_map(|node| node.field("name"));
    let marks = ["RequestParam", "PathVariable", "RequestHeader", "QueryParam", "PathParam"];
    let is_route = |decorator: SyntaxNode<'_>| {
        let name =
            decorator.child(1).and_then(|call| CallExpression::of(&call)).map(|call| call.name);
        name.is_some_and(|name| {
            matches!(&*name, "route" | "get" | "post" | "put" | "patch" | "delete")
        })
    };
    let routed = function.parent().is_some_and(|parent| {
        parent.kind() == "decorated_definition" && parent.children().any(is_route)
    });
    routed || annotated.into_iter().any(|name| marks.contains(&&*name.text()))
}

pub fn is_function(node: &SyntaxNode<'_>) -> bool {
    matches!(
        &*node.kind(),
        "function_definition"
            | "lambda"
            | "function_declaration"
            | "function_expression"
            | "arrow_function"
            | "generator_function_declaration"
            | "method_definition"
            | "method_declaration"
            | "func_literal"
            | "constructor_declaration"
            | "lambda_expression"
            | "method"
            | "singleton_method"
            | "anonymous_function"
    )
}

/// In Ruby a route or a task is a `do` block, so that counts where there is no method.
pub fn enclosing_function<'t>(node: &SyntaxNode<'t>) -> Option<SyntaxNode<'t>> {
    node.ancestors()
        .find(is_function)
        .or_else(|| node.ancestors().find(|outer| outer.kind() == "do_block"))
}

/// The bytes of a function from its parameters on. Its name and visibility often change when it
/// moves to another file.
pub fn without_modifiers(function: &SyntaxNode<'_>) -> Range<usize> {
    let start = function.field("parameters").or_else(|| function.field("body"));
    start.map_or(function.range().start, |start| start.range().start)..function.range().end
}

/// Whether the function around `sink` asks where a path leads.
pub fn has_a_path_check(sink: &SyntaxNode<'_>) -> bool {
    let checks = "startswith startsWith HasPrefix is_relative_to relative_to commonpath IsLocal start_with? str_starts_with '..' \"..\"";
    let scope = enclosing_function(sink).unwrap_or_else(|| sink.root().root());
    let mut short = scope
        .dfs()
        .take(MAX_CHECKED_NODES)
        .filter(|node| node.range().len() < 20 && !node.is_extra());
    short.any(|node| checks.split(' ').any(|check| check == node.text()))
}

pub fn reads_as_html(literal: &str) -> bool {
    let opens = |rest: &str| {
        rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/') && rest.contains('>')
    };
    literal.split('<').skip(1).any(opens)
}

/// `owner.member` in any of the languages.
pub fn member<'t>(node: &SyntaxNode<'t>) -> Option<(SyntaxNode<'t>, SyntaxNode<'t>)> {
    let (owner, member) = match &*node.kind() {
        "attribute" => ("object", "attribute"),
        "member_expression" => ("object", "property"),
        "selector_expression" => ("operand", "field"),
        "field_access" => ("object", "field"),
        "method_invocation"
        | "member_access_expression"
        | "nullsafe_member_access_expression"
        | "member_call_expression"
        | "nullsafe_member_call_expression" => ("object", "name"),
        "scoped_call_expression" => ("scope", "name"),
        "call" => ("receiver", "method"),
        _ => return None,
    };
    node.field(owner).zip(node.field(member))
}

/// The `b` of `a.b`, or the `a` of `a`.
pub fn last_name(node: &SyntaxNode<'_>) -> String {
    let last = member(node).map_or(node.clone(), |(_, member)| member);
    if last.is_named_leaf() || last.kind() == "variable_name" {
        last.text().into_owned()
    } else {
        String::new()
    }
}

pub struct CallExpression<'t> {
    pub receiver: Option<SyntaxNode<'t>>,
    pub name: String,
}

impl<'t> CallExpression<'t> {
    pub fn of(node: &SyntaxNode<'t>) -> Option<Self> {
        let callee = match &*node.kind() {
            "call" if node.field("receiver").is_some() => node.clone(),
            "call" | "call_expression" | "function_call_expression" => {
                node.field("function").or_else(|| node.field("method"))?
            }
            "member_call_expression"
            | "nullsafe_member_call_expression"
            | "scoped_call_expression" => node.clone(),
            "new_expression" => node.field("constructor")?,
            "object_creation_expression" => node.field("type")?,
            "method_invocation" if node.field("object").is_none() => node.field("name")?,
            "method_invocation" => node.clone(),
            _ => return None,
        };
        Some(Self { receiver: member(&callee).map(|(owner, _)| owner), name: last_name(&callee) })
    }
}

/// A call's arguments. A tagged template has none: its tag is given the values apart from the text.
pub fn arguments<'t>(call: &SyntaxNode<'t>) -> Vec<SyntaxNode<'t>> {
    match call.field("arguments") {
        Some(list) if list.kind() == "generator_expression" => vec![list],
        Some(list) if list.kind() != "template_string" => {
            // PHP wraps each value in a node of its own.
            let value = |node: SyntaxNode<'t>| {
                if node.kind() == "argument" { parts(&node).pop() } else { Some(node) }
            };
            parts(&list).into_iter().filter_map(value).collect()
        }
        _ => Vec::new(),
    }
}

pub fn parts<'t>(node: &SyntaxNode<'t>) -> Vec<SyntaxNode<'t>> {
    node.named_children().filter(|child| !child.kind().ends_with("comment")).collect()
}
