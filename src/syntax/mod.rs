//! What a text means as code: its language, definitions, calls, imports and comments.
//!
//! The parsers are C programs that read hostile text. Every parse is bounded in size and time,
//! and nothing here recurses over a tree.

mod comments;
mod declaration;
mod fingerprint;
mod fragment;
mod imports;
mod indentation;
mod language;
mod lexer;
mod outline;
mod parsed;
mod roles;
mod style;
#[cfg(test)]
mod tests;
mod words;

pub(crate) use comments::{blank_comments, blank_text};
pub(crate) use declaration::declared_name;
pub(crate) use fingerprint::{code_fingerprint, definition_lines, text_fingerprint};
pub(crate) use fragment::Fragment;
pub(crate) use imports::Import;
pub(crate) use language::Language;
pub(crate) use outline::{Definition, DefinitionKind, Outline};
pub(crate) use parsed::{MAX_PARSE_BYTES, Parsed, Syntax, Unparsed};
pub(crate) use words::{find_word, is_constant, last_word, words};
