//! Reads a GraphQL query: fields, aliases, arguments, variables and inline fragments.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"]*"|\.\.\.|\$?\w+|[^\s,]"#).expect("a valid pattern"));

pub enum Selection {
    Field { alias: String, name: String, arguments: BTreeMap<String, Value>, inner: Vec<Selection> },
    On { kind: String, inner: Vec<Selection> },
}

/// The operation's top-level selections, with its variables filled in.
pub fn parse(query: &str, variables: &Value) -> Option<Vec<Selection>> {
    assert!(query.starts_with("query"), "quorum sends no mutation");
    let tokens: Vec<_> = TOKEN.find_iter(query).map(|token| token.as_str()).collect();
    let start = tokens.iter().position(|token| *token == "{")?;
    let mut reader = Reader { tokens: &tokens[start..], variables };
    reader.selections().filter(|_| reader.tokens.is_empty())
}

struct Reader<'a> {
    tokens: &'a [&'a str],
    variables: &'a Value,
}

impl Reader<'_> {
    fn next(&mut self) -> Option<String> {
        self.tokens.split_off_first().map(|token| (*token).to_owned())
    }

    fn take(&mut self, token: &str) -> bool {
        self.tokens.first() == Some(&token) && self.next().is_some()
    }

    fn selections(&mut self) -> Option<Vec<Selection>> {
        let mut selections = Vec::new();
        if self.take("{") {
            while !self.take("}") {
                selections.push(self.selection()?);
            }
        }
        Some(selections)
    }

    fn selection(&mut self) -> Option<Selection> {
        if self.take("...") && self.take("on") {
            return Some(Selection::On { kind: self.next()?, inner: self.selections()? });
        }
        let alias = self.next()?;
        let name = if self.take(":") { self.next()? } else { alias.clone() };
        let arguments = if self.take("(") { self.pairs(")")? } else { BTreeMap::new() };
        Some(Selection::Field { alias, name, arguments, inner: self.selections()? })
    }

    fn pairs(&mut self, end: &str) -> Option<BTreeMap<String, Value>> {
        let mut pairs = BTreeMap::new();
        while !self.take(end) {
            let name = self.next()?;
            self.take(":").then_some(())?;
            pairs.insert(name, self.value()?);
        }
        Some(pairs)
    }

    fn value(&mut self) -> Option<Value> {
        if self.take("{") {
            return Some(self.pairs("}")?.into_iter().collect());
        }
        let token = self.next()?;
        Some(match token.strip_prefix('$') {
            Some(variable) => self.variables[variable].clone(),
            None => serde_json::from_str(&token).unwrap_or(Value::String(token)),
        })
    }
}
