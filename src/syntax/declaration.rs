//! Guesses from one line, with no parser, whether it starts a definition and of which name.

use super::DefinitionKind::{self, Function, Type, Value};
use super::words::{is_constant, is_word_byte, last_word, words};

/// Prose and minified code have more words before their first bracket.
const MAX_TOKENS: usize = 8;

/// The name that a line of code seems to define.
pub fn declared_name(line: &str) -> Option<(&str, DefinitionKind)> {
    let line = line.strip_prefix('\u{FEFF}').unwrap_or(line);
    let code = line.trim_ascii();
    let code = match code.strip_prefix("func (") {
        Some(method) => return named(words(method.split_once(')')?.1).next()?, Function),
        None if code.starts_with("(def") || code.starts_with("#define") => &code[1..],
        None => code,
    };
    if !is_word_byte(*code.as_bytes().first()?) {
        return None;
    }
    let code = code.strip_prefix("pub(").and_then(|it| it.split_once(')')).map_or(code, |it| it.1);
    let end =
        code.bytes().position(|byte| matches!(byte, b'(' | b'=' | b'{' | b'"' | b'\'' | b';'));
    let (head, rest) = code.split_at(end.unwrap_or(code.len()));

    let mut tokens = head.split_ascii_whitespace();
    let (mut first, mut last, mut count) = ("", "", 0);
    while let Some(token) = tokens.next() {
        match keyword(token) {
            _ if count == MAX_TOKENS => return None,
            Some(Keyword::Statement) => return None,
            Some(Keyword::Declares(kind)) => {
                // In `fun <T> first(`, the name follows the type parameters.
                let mut after = tokens.clone().filter(|token| !token.starts_with('<'));
                // C's `struct item *find(` only returns the type.
                let returns = matches!(token, "struct" | "enum") && rest.starts_with('(');
                match (after.next(), after.next()) {
                    (Some(_), Some(_)) if returns => {}
                    (Some(name), _) => return named(last_word(without_parameters(name)), kind),
                    // `name: function (` and `name <- function(`.
                    (None, _) if last.ends_with(':') || last == "<-" => {
                        return named(last_word(first), Function).filter(|_| kind == Function);
                    }
                    (None, _) => {}
                }
            }
            None if token == "::" && count == 1 => return named(last_word(first), Function),
            None => {}
        }
        (first, last, count) = (if count == 0 { token } else { first }, token, count + 1);
    }
    match rest.as_bytes() {
        [b'=', b'=' | b'>' | b'~', ..] => None,
        [b'=', ..] => assigned(head, &rest[1..], !line.starts_with([' ', '\t'])),
        [b'(', ..] if first.ends_with(':') => {
            named(last_word(first), Function).filter(|_| count <= 2 && is_function(rest))
        }
        // A method in the style of C, JavaScript or a shell.
        [b'(', ..] if !last.bytes().any(|byte| matches!(byte, b'.' | b'-' | b',')) => {
            let has_body = match count {
                1 => (rest.ends_with('{') || rest.ends_with("->")) && !is_callback(rest),
                _ => !rest.ends_with(';') || rest.contains('{') || rest.contains("=>"),
            };
            has_body.then(|| named(last_word(without_parameters(last)), Function))?
        }
        _ => None,
    }
}

enum Keyword {
    Declares(DefinitionKind),
    /// What follows it is run, not defined.
    Statement,
}

fn keyword(token: &str) -> Option<Keyword> {
    Some(match token {
        "def" | "defp" | "defn" | "defun" | "defmacro" | "define" | "fn" | "fun" | "func"
        | "function" | "function*" | "FUNCTION" | "Function" | "macro_rules!" | "proc"
        | "procedure" | "PROCEDURE" | "rpc" | "sub" | "Sub" => Keyword::Declares(Function),
        "class" | "contract" | "defmodule" | "enum" | "extension" | "impl" | "interface"
        | "message" | "module" | "namespace" | "object" | "protocol" | "record" | "struct"
        | "trait" | "type" => Keyword::Declares(Type),
        "and" | "assert" | "await" | "case" | "catch" | "defer" | "echo" | "elif" | "else"
        | "elseif" | "elsif" | "for" | "foreach" | "from" | "go" | "if" | "import" | "in"
        | "match" | "new" | "not" | "or" | "raise" | "return" | "switch" | "throw" | "try"
        | "unless" | "using" | "when" | "while" | "with" | "yield" => Keyword::Statement,
        _ => return None,
    })
}

/// A function that is given a name, a constant, or a variable at the top level.
fn assigned<'a>(
    head: &'a str,
    value: &str,
    is_top_level: bool,
) -> Option<(&'a str, DefinitionKind)> {
    let is_function = is_function(value.trim_ascii_start());
    // Nearly every assignment is of a local variable, so that is ruled out first.
    if !is_function && !is_top_level && !head.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return None;
    }
    let target = head.split(':').next()?.trim_ascii_end();
    if !is_word_byte(*target.as_bytes().last()?) {
        return None;
    }
    let name = last_word(target);
    match is_function {
        true => named(name, Function),
        false => named(name, Value).filter(|_| is_top_level || is_constant(name)),
    }
}

fn is_function(value: &str) -> bool {
    let value = value.strip_prefix("async ").unwrap_or(value);
    value.starts_with('(') && value.contains("=>")
        || ["function(", "function ", "lambda ", "func("].iter().any(|it| value.starts_with(it))
}

fn is_callback(arguments: &str) -> bool {
    arguments.contains("=>") || arguments.contains("func") || arguments.ends_with("({")
}

fn without_parameters(name: &str) -> &str {
    let name = name.split(['<', '[']).next().unwrap_or(name);
    name.split_once(':').filter(|(_, after)| after.is_empty()).map_or(name, |(name, _)| name)
}

fn named(name: &str, kind: DefinitionKind) -> Option<(&str, DefinitionKind)> {
    (!name.is_empty()).then_some((name, kind))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_definition_is_named_in_languages_with_and_without_a_grammar() {
        for (line, kind) in [
            ("\u{FEFF}def price(item):", Function),
            ("  def self.price", Function),
            ("  defp price(item) do", Function),
            ("function M.price(item)", Function),
            ("local price = function(item)", Function),
            ("func (s *Shop) price(item Item) int {", Function),
            ("    pub(crate) async fn price<T: Into<u8>>(item: T) {", Function),
            ("    fun <T> Cart.price(item: T): Int = 1", Function),
            ("    public static List<int> price(Item item)", Function),
            ("struct cents *price(struct item *item)", Function),
            ("int Shop::price(Item item) const {", Function),
            ("export const price = async (item: Item) => {", Function),
            ("  price: function (item) {", Function),
            ("  price(item: Item): number {", Function),
            ("price() {", Function),
            ("sub price {", Function),
            ("(defn price [item]", Function),
            ("price <- function(item) {", Function),
            ("price :: Item -> Int", Function),
            ("data class price(val cents: Int)", Type),
            ("class price:", Type),
            ("export const price: number = 3;", Value),
        ] {
            assert_eq!(declared_name(line), Some(("price", kind)), "{line}");
        }
    }

    #[test]
    fn a_use_is_no_definition() {
        for line in [
            "    return price(item)",
            "price(item)",
            "    total = price(item)",
            "    shop.price(item) {",
            "    } else if (price(item)) {",
            "    if price(item) {",
            "  describe('price', () => {",
            "int price(Item item);",
            "from shop import price",
            "total += 1",
            "# def price(item):",
            "    type = kind",
        ] {
            assert_eq!(declared_name(line), None, "{line}");
        }
    }
}
