//! One way to write what a built-in rule finds: an ast-grep rule from `shapes/`, and what must be
//! true of the value that the matched code is given.

use std::sync::OnceLock;

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRule, SerializableRuleCore};
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::replacer::Replacer;
use memchr::memmem;
use serde::Deserialize;

use super::flow::{Flow, Value};
use super::reading::{Edit, Found, identity, rows};
use super::{Node, names};
use crate::report::Severity;
use crate::syntax::{Language, Unparsed};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Shape {
    pub id: String,
    message: String,
    /// Matching code holds one of these words.
    words: String,
    /// Its file, or its hunk, holds one of these too.
    needs: Option<String>,
    rule: SerializableRule,
    /// The matched node follows one of these keys and a `:` or `=`. That is read from the text,
    /// because a hunk from the middle of a literal does not parse as its entries.
    value_of: Option<String>,
    /// One of these is true of `$ARG`, or else of the call's argument.
    #[serde(default)]
    when: Vec<Condition>,
    /// From 0.
    #[serde(default)]
    argument: usize,
    /// The condition is about any argument from that one on.
    #[serde(default)]
    or_later: bool,
    at_most: Option<Severity>,
    fix: Option<Remedy>,
    #[serde(skip)]
    matcher: OnceLock<RuleCore>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Condition {
    /// It is no constant.
    Variable,
    /// It is a string put together from something that is no constant.
    Built,
    /// The same, and it reads as SQL.
    Sql,
    /// The same, and it holds a tag or an attribute.
    Markup,
    /// It comes from an HTTP request.
    Request,
    /// It is markup put together from an HTTP request.
    Html,
    /// It comes from an HTTP request, and its function never checks where it leads.
    Path,
}

/// Replaces `$FIX`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Remedy {
    with: String,
    caution: String,
}

/// Read when the first file of the language is met.
pub fn shapes(language: Language) -> &'static [Shape] {
    static SHAPES: [OnceLock<Vec<Shape>>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    let yaml = match language {
        Language::Python => include_str!("shapes/python.yml"),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            include_str!("shapes/javascript.yml")
        }
        Language::Go => include_str!("shapes/go.yml"),
        Language::Java => include_str!("shapes/java.yml"),
        Language::Rust | Language::Ruby | Language::Php | Language::C => return &[],
    };
    SHAPES[language as usize]
        .get_or_init(|| ast_grep_config::from_str(yaml).expect("the shapes are tested"))
}

impl Shape {
    /// Where the shape's words stand, in order. Empty if it cannot match this text.
    pub fn places(&self, text: &str) -> Vec<usize> {
        let mut places: Vec<_> = word_places(&self.words, text).collect();
        let is_possible = || {
            self.needs.as_ref().is_none_or(|needs| word_places(needs, text).next().is_some())
                && (self.when != [Condition::Sql] || names::has_sql_word(text))
        };
        if places.is_empty() || !is_possible() {
            return Vec::new();
        }
        places.sort_unstable();
        places
    }

    pub fn test<'t>(
        &self,
        language: Language,
        node: Node<'t>,
        flow: &Flow<'t>,
    ) -> Result<Option<Found>, Unparsed> {
        if self.value_of.as_ref().is_some_and(|keys| !follows_a_key(&node, keys)) {
            return Ok(None);
        }
        let Some(matched) = self.matcher(language).match_node(node.clone()) else {
            return Ok(None);
        };
        let captured = |name| matched.get_env().get_match(name).cloned();
        let edit = self.fix.as_ref().zip(captured("FIX")).map(|(remedy, old)| Edit {
            bytes: old.range(),
            text: String::from_utf8_lossy(&remedy.with.as_str().generate_replacement(&matched))
                .into_owned(),
            caution: remedy.caution.clone(),
        });
        let found = |rows, identity| Found {
            rule: self.id.clone(),
            rows,
            identity,
            summary: self.message.clone(),
            at_most: self.at_most,
            edit,
        };
        if self.when.is_empty() {
            let focus = captured("FIX").unwrap_or(node.clone());
            return Ok(Some(found(
                vec![rows(&focus), rows(&node)],
                identity([&*self.message, &node.text()]),
            )));
        }
        let given = names::arguments(&node).into_iter().skip(self.argument);
        let given = given.take(if self.or_later { usize::MAX } else { 1 });
        for argument in captured("ARG").map_or_else(|| given.collect(), |argument| vec![argument]) {
            let value = flow.value_of(argument.clone())?;
            if self.when.iter().any(|condition| condition.holds(&value, &node)) {
                let (start, origin) =
                    (node.start_pos().line(), if value.from_request { "request" } else { "" });
                let places = [rows(&argument), start..=start].into_iter().chain(value.rows);
                let identity =
                    identity([&*self.message, &argument.text(), &value.variables, origin]);
                return Ok(Some(found(places.collect(), identity)));
            }
        }
        Ok(None)
    }

    fn matcher(&self, language: Language) -> &RuleCore {
        self.matcher.get_or_init(|| {
            let core = SerializableRuleCore {
                rule: self.rule.clone(),
                constraints: None,
                utils: None,
                transform: None,
            };
            core.get_matcher(DeserializeEnv::new(language)).expect("the shapes are tested")
        })
    }
}

impl Condition {
    fn holds(self, value: &Value, sink: &Node<'_>) -> bool {
        match self {
            Self::Variable => value.is_variable,
            Self::Built => value.is_built,
            Self::Sql => value.is_built && names::reads_as_sql(&value.literal),
            Self::Markup => {
                value.is_built
                    && (names::reads_as_html(&value.literal) || value.literal.contains("=\""))
            }
            Self::Request => value.from_request,
            Self::Html => {
                value.is_built && value.from_request && names::reads_as_html(&value.literal)
            }
            Self::Path => value.from_request && !names::has_a_path_check(sink),
        }
    }
}

fn follows_a_key(node: &Node<'_>, keys: &str) -> bool {
    let before = node.get_doc().src[..node.range().start].trim_end().strip_suffix([':', '=']);
    let key = before.map(|before| before.trim_end().trim_end_matches(['"', '\'', ']']));
    key.is_some_and(|key| keys.split_whitespace().any(|known| key.ends_with(known)))
}

fn word_places<'a>(words: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    words.split_whitespace().flat_map(move |word| {
        let alone = move |&at: &usize| {
            !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word)
        };
        memmem::find_iter(text.as_bytes(), word).filter(alone)
    })
}
