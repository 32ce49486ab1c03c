//! Names that added lines bring in without calling them, such as a guard that is passed by name.

use std::collections::HashSet;

use super::selection::Relation;
use super::symbols::{FileFocus, MAX_NAMES, Symbol};
use crate::syntax::{DefinitionKind, Parsed, declared_name, last_word, words};

/// A longer line is data or generated code.
const MAX_LINE_BYTES: usize = 400;

impl FileFocus {
    /// Those that take the place of another name come first. `removed` are the removed lines.
    pub fn mentioned(&self, parsed: &Parsed, removed: &[&str]) -> Vec<Symbol> {
        let (outline, text) = (self.source.outline(parsed), self.source.lines());
        let (imports, statements) = (self.source.imports(parsed), self.source.import_lines(parsed));
        let mut names = self.redirected(parsed, removed);
        let mut seen: HashSet<_> = removed.iter().flat_map(|line| words(line)).collect();
        let is_replacing = |line: &u32| self.replacing.binary_search(line).is_ok();
        let others = self.calling.iter().filter(|&line| !is_replacing(line));
        for &line in self.replacing.iter().chain(others) {
            let code = text.line(line);
            if names.len() >= MAX_NAMES {
                break;
            }
            if code.len() > MAX_LINE_BYTES || statements.iter().any(|it| it.contains(&line)) {
                continue;
            }
            let function = outline.definition_at(line);
            let signature = function
                .filter(|it| it.kind == DefinitionKind::Function && it.lines.start != line)
                .map(|it| text.line(it.lines.start))
                .filter(|it| it.len() <= MAX_LINE_BYTES);
            seen.extend(declared_name(code).map(|(name, _)| name));
            for word in words(code) {
                let at = word.as_ptr().addr() - code.as_ptr().addr();
                let (before, after) = (&code[..at], &code[at + word.len()..]);
                let is_quoted = ['"', '\''].iter().any(|&it| before.matches(it).count() % 2 == 1);
                let is_receiver = [".", "::", "->"].iter().any(|it| after.starts_with(it));
                let is_key = after.starts_with(": ");
                if is_quoted || is_receiver || is_key || after.starts_with('(') {
                    continue;
                }
                let receiver = [".", "::", "->"].iter().find_map(|it| before.strip_suffix(it));
                let owner = receiver.map_or("", last_word);
                let is_local =
                    owner.is_empty() && signature.is_some_and(|it| words(it).any(|it| it == word));
                if is_local
                    || outline.is_comment(text.start_of(line) + at)
                    || !seen.insert(word)
                    || is_assignment(after)
                {
                    continue;
                }
                let name = self.name(word, owner, Relation::Mentioned, line);
                // `user.name` is a field of some value.
                if matches!(owner, "" | "self" | "this")
                    || name.is_distinctive()
                    || imports.iter().any(|import| import.local == owner)
                {
                    names.push(name);
                }
            }
        }
        names
    }

    /// What the file takes from an import that now names another module.
    fn redirected(&self, parsed: &Parsed, removed: &[&str]) -> Vec<Symbol> {
        let statements = self.source.import_lines(parsed);
        let lines =
            self.replacing.iter().filter(|&line| statements.iter().any(|it| it.contains(line)));
        let mut lines = lines.take(MAX_NAMES).peekable();
        if lines.peek().is_none() {
            return Vec::new();
        }
        let old_modules: HashSet<_> =
            removed.iter().flat_map(|line| line.split([' ', '"', '\'', ';', '\r'])).collect();
        let calls = &self.source.outline(parsed).calls;
        let mut names = Vec::new();
        for &line in lines {
            let written: HashSet<_> = words(self.source.lines().line(line)).collect();
            let imports = self.source.imports(parsed).iter().filter(|import| {
                !import.local.is_empty()
                    && !old_modules.contains(import.module.as_str())
                    && words(&import.module).all(|word| written.contains(word))
            });
            for import in imports.take(MAX_NAMES.saturating_sub(names.len())) {
                names.push(self.name(&import.local, "", Relation::Mentioned, line));
                let members = calls.iter().filter(|call| *call.receiver == *import.local);
                let member = |name: &str| self.name(name, &import.local, Relation::Mentioned, line);
                names.extend(members.take(MAX_NAMES).map(|call| member(&call.name)));
            }
        }
        names
    }
}

fn is_assignment(after_name: &str) -> bool {
    let after = after_name.trim_start();
    after.starts_with(":=") || after.starts_with('=') && !after.starts_with("==")
}
