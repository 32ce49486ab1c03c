//! One way to write what a built-in rule finds: an ast-grep rule from `patterns/`, and what must be
//! true of the value that the matched code is given.

use std::borrow::Cow;
use std::sync::OnceLock;

use ast_grep_config::{DeserializeEnv, RuleCore, SerializableRule, SerializableRuleCore};
use ast_grep_core::matcher::MatcherExt;
use ast_grep_core::replacer::Replacer;
use memchr::memmem;
use serde::Deserialize;

use super::flow::{DataFlow, TracedValue};
use super::search::{CodeMatch, SourceEdit, fingerprint, rows, start};
use super::{SyntaxNode, names, sql};
use crate::report::Severity;
use crate::syntax::{Language, Unparsed};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CodePattern {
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
    when: Vec<ValueCondition>,
    /// From 0.
    #[serde(default)]
    argument: usize,
    /// The condition is about any argument from that one on.
    #[serde(default)]
    or_later: bool,
    /// It is also about an argument that is passed under one of these names.
    #[serde(default)]
    keywords: String,
    /// The code only wraps text for a later call, and is not reported if that call already is.
    #[serde(default)]
    pub is_wrapper: bool,
    at_most: Option<Severity>,
    fix: Option<FixTemplate>,
    #[serde(skip)]
    matcher: OnceLock<RuleCore>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ValueCondition {
    /// It is no constant.
    Variable,
    /// It is a string put together from something that is no constant.
    Built,
    /// The same, and it reads as SQL.
    Sql,
    /// The same, and it reads as a part of a query, such as a comparison or a list of columns.
    Clause,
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
struct FixTemplate {
    with: String,
    caution: String,
}

/// The patterns of a language. They are parsed when its first file is met.
pub fn patterns(language: Language) -> &'static [CodePattern] {
    static PATTERNS: [OnceLock<Vec<CodePattern>>; Language::ALL.len()] =
        [const { OnceLock::new() }; Language::ALL.len()];
    let Some(yaml) = yaml(language) else { return &[] };
    PATTERNS[language as usize].get_or_init(|| {
        let mut patterns: Vec<CodePattern> =
            ast_grep_config::from_str(yaml).expect("the patterns are tested");
        for pattern in &mut patterns {
            for words in [&mut pattern.words].into_iter().chain(&mut pattern.needs) {
                *words = fold_case(language, words).into_owned();
            }
        }
        patterns
    })
}

/// The text in which a pattern's words are searched. PHP ignores the case of a function's name.
pub fn fold_case(language: Language, text: &str) -> Cow<'_, str> {
    if language == Language::Php { text.to_ascii_lowercase().into() } else { text.into() }
}

pub fn has_patterns(language: Language) -> bool {
    yaml(language).is_some()
}

fn yaml(language: Language) -> Option<&'static str> {
    Some(match language {
        Language::Python => include_str!("patterns/python.yml"),
        Language::JavaScript | Language::TypeScript | Language::Tsx => {
            include_str!("patterns/javascript.yml")
        }
        Language::Go => include_str!("patterns/go.yml"),
        Language::Java => include_str!("patterns/java.yml"),
        Language::Ruby => include_str!("patterns/ruby.yml"),
        Language::Php => include_str!("patterns/php.yml"),
        Language::Rust | Language::C => return None,
    })
}

impl CodePattern {
    /// Where the pattern's words stand, in order. Empty if it cannot match this text.
    pub fn word_offsets(&self, text: &str) -> Vec<usize> {
        let mut word_offsets: Vec<_> = find_words(&self.words, text).collect();
        let is_possible = || {
            self.needs.as_ref().is_none_or(|needs| find_words(needs, text).next().is_some())
                && (self.when != [ValueCondition::Sql] || sql::has_keyword(text))
        };
        if word_offsets.is_empty() || !is_possible() {
            return Vec::new();
        }
        word_offsets.sort_unstable();
        word_offsets
    }

    pub fn test<'t>(
        &self,
        language: Language,
        node: SyntaxNode<'t>,
        flow: &DataFlow<'t>,
    ) -> Result<Option<CodeMatch>, Unparsed> {
        if self.value_of.as_ref().is_some_and(|keys| !follows_a_key(&node, keys)) {
            return Ok(None);
        }
        let Some(matched) = self.matcher(language).match_node(node.clone()) else {
            return Ok(None);
        };
        let captured = |name| matched.get_env().get_match(name).cloned();
        let edit = self.fix.as_ref().zip(captured("FIX")).map(|(template, old)| SourceEdit {
            bytes: old.range(),
            text: String::from_utf8_lossy(&template.with.as_str().generate_replacement(&matched))
                .into_owned(),
            caution: template.caution.clone(),
        });
        let found = |rows, fingerprint| CodeMatch {
            rule: self.id.clone(),
            rows,
            start: start(&node),
            fingerprint,
            summary: self.message.clone(),
            at_most: self.at_most,
            scope: names::enclosing_function(&node)
                .map_or(node.range(), |function| names::without_modifiers(&function)),
            edit,
        };
        if self.when.is_empty() {
            let focus = captured("FIX").unwrap_or(node.clone());
            return Ok(Some(found(
                vec![rows(&focus), rows(&node)],
                fingerprint([&*self.message, &node.text()]),
            )));
        }
        let given = names::arguments(&node).into_iter().skip(self.argument);
        let given = given.take(if self.or_later { usize::MAX } else { 1 });
        let is_named = |argument: &SyntaxNode<'_>| {
            let name = argument.field("name").filter(|_| argument.kind() == "keyword_argument");
            name.is_some_and(|name| self.keywords.split(' ').any(|known| known == name.text()))
        };
        let given = given.chain(names::arguments(&node).into_iter().filter(is_named));
        for argument in captured("ARG").map_or_else(|| given.collect(), |argument| vec![argument]) {
            let value = flow.value_of(argument.clone())?;
            if self.when.iter().any(|condition| condition.holds(&value, &node)) {
                let (row, origin) =
                    (node.start_pos().line(), if value.from_request { "request" } else { "" });
                let cited = [rows(&argument), row..=row].into_iter().chain(value.rows);
                // The constant text is left out: rewording a query adds no way into it.
                let fingerprint = fingerprint([&*self.message, &value.variables, origin]);
                return Ok(Some(found(cited.collect(), fingerprint)));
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
            core.get_matcher(DeserializeEnv::new(language)).expect("the patterns are tested")
        })
    }
}

impl ValueCondition {
    fn holds(self, value: &TracedValue, sink: &SyntaxNode<'_>) -> bool {
        match self {
            Self::Variable => value.is_variable,
            Self::Built => value.is_built,
            Self::Sql => value.is_built && sql::reads_as_query(&value.literal),
            Self::Clause => value.is_built && sql::reads_as_clause(&value.literal),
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

fn follows_a_key(node: &SyntaxNode<'_>, keys: &str) -> bool {
    let before = node.get_doc().src[..node.range().start].trim_end().strip_suffix([':', '=']);
    let key = before.map(|before| before.trim_end().trim_end_matches(['"', '\'', ']']));
    key.is_some_and(|key| keys.split_whitespace().any(|known| key.ends_with(known)))
}

fn find_words<'a>(words: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    words.split_whitespace().flat_map(move |word| {
        let is_punctuation = !word.contains(is_word);
        let alone = move |&at: &usize| {
            is_punctuation
                || (!text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
        };
        memmem::find_iter(text.as_bytes(), word).filter(alone)
    })
}
