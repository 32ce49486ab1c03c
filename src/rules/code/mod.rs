//! Rules that read code as a tree: the built-in ones and the user's own, both in ast-grep's
//! notation. A file is parsed only if it holds a word that some shape needs.

mod bindings;
mod catalog;
mod custom;
mod flow;
mod names;
mod reading;
mod shape;

use std::time::Instant;

pub(super) use self::custom::Custom;
use self::reading::{Found, Search};
use self::shape::Shape;
use super::{Family, Rule, Scan};
use crate::syntax::{Language, Syntax, Unparsed};

type Node<'t> = ast_grep_core::Node<'t, ast_grep_core::tree_sitter::StrDoc<Language>>;

pub(super) struct UnsafeCode;

impl Family for UnsafeCode {
    fn rules(&self) -> Vec<Rule> {
        catalog::rules()
    }

    fn check(&self, scan: &mut Scan<'_>) {
        for language in reading::languages(scan.file) {
            let shapes = shape::shapes(language).iter().filter(|shape| scan.is_on(&shape.id));
            let search = Shapes { language, shapes: shapes.collect() };
            reading::check(scan, language, &search);
        }
    }

    fn is_for_panel(&self) -> bool {
        true
    }
}

struct Shapes {
    language: Language,
    shapes: Vec<&'static Shape>,
}

impl Search for Shapes {
    fn possible(&self, text: &str) -> impl Iterator<Item = &str> {
        self.shapes.iter().filter(|shape| !shape.places(text).is_empty()).map(|shape| &*shape.id)
    }

    fn find(&self, syntax: &Syntax, deadline: Instant) -> Result<Vec<Found>, Unparsed> {
        let flow = flow::Flow::new(syntax.root());
        let mut found = Vec::new();
        for shape in &self.shapes {
            let places = shape.places(syntax.source());
            // Only a node that holds one of the shape's words can match it.
            let holds_a_word = |node: &Node<'_>| {
                let next = places.partition_point(|&place| place < node.range().start);
                places.get(next).is_some_and(|&place| place < node.range().end)
            };
            let mut nodes = Vec::from_iter(Some(syntax.root()).filter(holds_a_word));
            while let Some(node) = nodes.pop() {
                if Instant::now() > deadline {
                    return Err(Unparsed::TooSlow);
                }
                nodes.extend(node.children().filter(holds_a_word));
                found.extend(shape.test(self.language, node, &flow)?);
            }
        }
        Ok(found)
    }
}
