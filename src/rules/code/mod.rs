//! Rules that read code as a tree: the built-in ones and the user's own, both in ast-grep's
//! notation. A file is parsed only if it holds a word that some pattern needs.

mod bindings;
mod catalog;
mod coverage;
mod custom;
mod flow;
mod format_string;
mod names;
mod pattern;
mod php;
mod search;
mod sql;

use std::collections::HashSet;
use std::time::Instant;

pub use self::coverage::languages_without_rules;
pub(super) use self::custom::CustomFamily;
use self::pattern::CodePattern;
use self::search::{CodeMatch, CodeSearch};
use super::{Family, Rule, Scan};
use crate::diff::Side;
use crate::syntax::{Language, Syntax, Unparsed};

type SyntaxNode<'t> = ast_grep_core::Node<'t, ast_grep_core::tree_sitter::StrDoc<Language>>;

pub(super) struct UnsafeCode;

impl Family for UnsafeCode {
    fn rules(&self) -> Vec<Rule> {
        catalog::rules()
    }

    fn check(&self, scan: &mut Scan<'_>) {
        for language in search::languages(scan.file) {
            let patterns = PatternSearch::new(scan, language);
            search::check(scan, language, &patterns);
        }
    }

    fn move_keys(&self, scan: &Scan<'_>, side: Side) -> Vec<String> {
        let keys =
            |language| search::move_keys(scan, language, &PatternSearch::new(scan, language), side);
        Language::of(scan.file).map(keys).unwrap_or_default()
    }

    fn is_for_panel(&self) -> bool {
        true
    }
}

struct PatternSearch {
    language: Language,
    patterns: Vec<&'static CodePattern>,
}

impl PatternSearch {
    fn new(scan: &Scan<'_>, language: Language) -> Self {
        let patterns = pattern::patterns(language).iter().filter(|pattern| scan.is_on(&pattern.id));
        Self { language, patterns: patterns.collect() }
    }
}

impl CodeSearch for PatternSearch {
    fn possible(&self, text: &str) -> impl Iterator<Item = &str> {
        let text = pattern::fold_case(self.language, text);
        self.patterns
            .iter()
            .filter(move |pattern| !pattern.word_offsets(&text).is_empty())
            .map(|pattern| &*pattern.id)
    }

    fn find(&self, syntax: &Syntax, deadline: Instant) -> Result<Vec<CodeMatch>, Unparsed> {
        let flow = flow::DataFlow::new(syntax.root());
        let text = pattern::fold_case(self.language, syntax.source());
        let mut found = Vec::<CodeMatch>::new();
        for pattern in &self.patterns {
            let offsets = pattern.word_offsets(&text);
            let outer = found.iter().filter(|it| pattern.is_wrapper && it.rule == pattern.id);
            let reported: HashSet<_> = outer.flat_map(|it| it.rows.clone()).collect();
            let is_new =
                |it: &CodeMatch| it.rows.last().is_none_or(|rows| !reported.contains(rows));
            // Only a node that holds one of the pattern's words can match it.
            let holds_a_word = |node: &SyntaxNode<'_>| {
                let next = offsets.partition_point(|&offset| offset < node.range().start);
                offsets.get(next).is_some_and(|&offset| offset < node.range().end)
            };
            let mut nodes = Vec::from_iter(Some(syntax.root()).filter(holds_a_word));
            while let Some(node) = nodes.pop() {
                if Instant::now() > deadline {
                    return Err(Unparsed::TooSlow);
                }
                nodes.extend(node.children().filter(holds_a_word));
                found.extend(pattern.test(self.language, node, &flow)?.filter(is_new));
            }
        }
        Ok(found)
    }
}
