//! A config's YAML as a tree that knows its lines, read within fixed bounds.
//!
//! Figment reads the tree into the config's types, and stops at its first error. The node at fault
//! is then converted or removed and the tree is read again, so one run names every problem.

use std::collections::HashSet;
use std::fmt;

use figment::Figment;
use figment::error::{Actual, Kind};
use figment::providers::Serialized;
use serde::de::{DeserializeOwned, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};
use serde_saphyr::{DuplicateKeyPolicy, Spanned, UserMessageFormatter};

use super::Problem;

/// Counted after aliases are expanded.
const MAX_NODES: usize = 20_000;
const MAX_TEXT_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 32;
/// Limits the problems that are reported, since the tree is read again after each.
const MAX_PROBLEMS: usize = 50;
/// Limits the blank and converted values, each of which also takes another reading.
const MAX_CORRECTIONS: usize = 200;

/// A value of the config, with its line. The root stands for the whole file.
#[derive(Default)]
pub struct ConfigNode {
    /// Its key, or its index in brackets.
    name: String,
    line: u64,
    /// A scalar, or an empty list or map whose entries are in `children`.
    value: Value,
    children: Vec<ConfigNode>,
}

impl ConfigNode {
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
        let root: Self = serde_saphyr::from_str_with_options(text, options)
            .map_err(|error| syntax_problem(&error))?;
        if !root.value.is_object() && !root.value.is_null() {
            return Err(Problem::new("", "a config is a map of keys, such as `version: 1`").at(1));
        }
        Ok(Self { line: 1, value: json!({}), ..root })
    }

    /// The value of one of its keys.
    pub fn get(&self, key: &str) -> Option<Value> {
        self.children.iter().find(|node| node.name == key).map(Self::to_json)
    }

    /// Reads the valid keys into a `T`. Each of the others is removed, and adds a problem.
    pub fn read<T: DeserializeOwned + Default>(&mut self, problems: &mut Vec<Problem>) -> T {
        self.remove_repeated_keys("", problems);
        let mut attempts = 0;
        while problems.len() < MAX_PROBLEMS && attempts < MAX_CORRECTIONS + problems.len() {
            attempts += 1;
            match Figment::from(Serialized::defaults(self.to_json())).extract() {
                Ok(read) => return read,
                Err(error) if self.correct("", &error.path, &error.kind, problems) => {}
                Err(_) => return T::default(),
            }
        }
        problems.push(Problem::new("", "there are too many problems or blank values to read on"));
        T::default()
    }

    /// The line of a key, or else of the nearest key above it that the file has.
    pub fn line_of(&self, path: &str) -> Option<u64> {
        self.children.iter().find_map(|node| {
            let rest = path.strip_prefix(&node.name)?;
            let rest = rest
                .strip_prefix('.')
                .or((rest.is_empty() || rest.starts_with('[')).then_some(rest))?;
            node.line_of(rest).or(Some(node.line))
        })
    }

    fn to_json(&self) -> Value {
        let children = self.children.iter();
        match &self.value {
            Value::Array(_) => children.map(Self::to_json).collect(),
            Value::Object(_) => children.map(|node| (node.name.clone(), node.to_json())).collect(),
            scalar => scalar.clone(),
        }
    }

    fn path_below(&self, parent: &str) -> String {
        let dot = if parent.is_empty() || self.name.starts_with('[') { "" } else { "." };
        format!("{parent}{dot}{}", quorum::text::cut(&self.name, 100))
    }

    /// Converts or removes the node that `steps` lead to. False if this node has to be removed.
    fn correct(
        &mut self,
        path: &str,
        steps: &[String],
        error: &Kind,
        problems: &mut Vec<Problem>,
    ) -> bool {
        let child = steps.first().and_then(|step| match self.value {
            Value::Array(_) => step.parse().ok().filter(|at| *at < self.children.len()),
            _ => self.children.iter().position(|node| node.name == *step),
        });
        // A keyword that is written as a map's key is reported at that map.
        let is_keyword = matches!(error, Kind::UnknownVariant(word, _) if steps == std::slice::from_ref(word)
            && child.is_some_and(|at| self.children[at].value != **word));
        if let Some(at) = child.filter(|_| !is_keyword) {
            let path = self.children[at].path_below(path);
            if !self.children[at].correct(&path, &steps[1..], error, problems) {
                self.children.remove(at);
            }
            return true;
        }
        if let Some(value) = converted(&self.value, error) {
            self.value = value;
            return true;
        }
        let is_reported = match error {
            Kind::UnknownField(..) => true,
            // A key that was removed has been reported already.
            Kind::MissingField(key) => {
                !problems.iter().any(|it| it.path == format!("{path}.{key}"))
            }
            // A blank value is unset.
            _ => !self.value.is_null(),
        };
        problems.extend(is_reported.then(|| Problem::new(path, describe(error)).at(self.line)));
        false
    }

    fn remove_repeated_keys(&mut self, path: &str, problems: &mut Vec<Problem>) {
        // Figment reads one key of an enum's map, and would ignore the others.
        if self.children.len() > 1 && self.get("minVotes").is_some() {
            problems.push(Problem::new(path, "minVotes must be the only key here").at(self.line));
            self.children.retain(|node| node.name == "minVotes");
        }
        let mut seen = HashSet::new();
        self.children.retain_mut(|node| {
            let (path, is_first) = (node.path_below(path), seen.insert(node.name.clone()));
            if is_first {
                node.remove_repeated_keys(&path, problems);
            } else if problems.len() < MAX_PROBLEMS {
                let problem = Problem::new(path, "this key is repeated; keep one of them");
                problems.push(problem.at(node.line));
            }
            is_first
        });
    }
}

fn syntax_problem(error: &serde_saphyr::Error) -> Problem {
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
    Problem::new("", message).at(error.location().map_or(1, |at| at.line()))
}

/// Converts a refused value that has one possible meaning: a quoted number, or a keyword in capitals.
///
/// Figment's own lossy mode would also take `no` for false, and round `"0.3"` to 32 bits. A count
/// with a point stays refused, since `200.000` is two hundred thousand to some.
fn converted(found: &Value, error: &Kind) -> Option<Value> {
    match error {
        Kind::UnknownVariant(word, keywords) if found.is_string() => {
            keywords.iter().find(|it| it.eq_ignore_ascii_case(word.trim())).map(|&it| it.into())
        }
        Kind::InvalidType(Actual::Str(text), expected) if is_count(expected) => {
            text.trim().parse::<u64>().ok().map(Value::from)
        }
        Kind::InvalidType(Actual::Str(text), expected) if expected == "f64" => {
            serde_json::Number::from_f64(text.trim().parse().ok()?).map(Value::from)
        }
        // As text it is refused with a list of the keywords.
        Kind::InvalidType(_, expected)
            if expected.starts_with("enum ") && (found.is_boolean() || found.is_number()) =>
        {
            Some(found.to_string().into())
        }
        _ => None,
    }
}

fn is_count(type_name: &str) -> bool {
    ["usize", "u64", "u32"].iter().any(|name| type_name.ends_with(name))
}

/// An error in the words of someone who writes YAML.
fn describe(error: &Kind) -> String {
    let (found, expected) = match error {
        Kind::UnknownField(key, known) => {
            let letters =
                |key: &str| key.replace(['-', '_', ' '], "").trim_end_matches('s').to_lowercase();
            return match known.iter().find(|known| letters(known) == letters(key)) {
                Some(meant) => format!("unknown key; did you mean {meant}?"),
                None => format!("unknown key; the keys here are {}", known.join(", ")),
            };
        }
        Kind::MissingField(key) => return format!("it needs the key `{key}`"),
        Kind::UnknownVariant(word, keywords) => {
            (format!("`{word}`"), format!("one of `{}`", keywords.join("`, `")))
        }
        Kind::InvalidType(found, type_name) | Kind::InvalidValue(found, type_name) => {
            let expected = match type_name.as_str() {
                "a string" if matches!(found, Actual::Seq | Actual::Map) => "text",
                "a string" => "text in quotes",
                "f64" => "a number",
                "a boolean" => "true or false",
                "a sequence" => "a list, such as [a, b]",
                name if name.starts_with("a nonzero") => "a whole number above 0",
                name if is_count(name) => "a whole number, 0 or more",
                name if name.starts_with("struct ") => "a map of keys",
                name if name.starts_with("enum") => "one keyword",
                name => name,
            };
            let found = match found {
                Actual::Seq => "a list".into(),
                Actual::Unsigned(number) => format!("`{number}`"),
                Actual::Signed(number) => format!("`{number}`"),
                other => other.to_string(),
            };
            (found, expected.into())
        }
        Kind::InvalidLength(..) => ("a list".into(), "a map of keys".into()),
        other => return other.to_string(),
    };
    format!("expected {expected}, but found {}", quorum::text::cut(&found, 80))
}

impl<'de> Deserialize<'de> for ConfigNode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// Fills in a node's value and children. Its parent adds the name and the line.
impl<'de> Visitor<'de> for ConfigNode {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, a number, true, false, a list or a map")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_none<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Self, E> {
        Ok(Self { value: value.into(), ..self })
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Ok(Self { value: value.into(), ..self })
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        Ok(Self { value: value.into(), ..self })
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        Ok(Self { value: value.into(), ..self })
    }

    fn visit_str<E>(self, value: &str) -> Result<Self, E> {
        Ok(Self { value: value.into(), ..self })
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(item) = items.next_element::<Spanned<Self>>()? {
            let name = format!("[{}]", self.children.len());
            self.children.push(Self { name, line: item.referenced.line(), ..item.value });
        }
        Ok(Self { value: json!([]), ..self })
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some((key, node)) = entries.next_entry::<Spanned<String>, Self>()? {
            self.children.push(Self { name: key.value, line: key.referenced.line(), ..node });
        }
        Ok(Self { value: json!({}), ..self })
    }
}
