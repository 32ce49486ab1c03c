//! How each kind of file writes comments and strings, and what its whitespace means.

use super::Language;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// Whitespace only separates tokens.
    Free,
    /// Like `Free`, except that the indentation of a statement matters.
    Indented,
    /// Every line, indentation and gap between words may matter, as in YAML or a shell script.
    Words,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub line_comments: &'static [&'static str],
    pub block_comments: &'static [(&'static str, &'static str)],
    /// Quotes that may stay open past the end of a line.
    pub long_quotes: &'static [&'static str],
    pub docstrings: bool,
    /// An apostrophe may stand alone, as in Rust's `&'a str`.
    pub lifetimes: bool,
    pub layout: Layout,
}

const SLASH_STAR: (&str, &str) = ("/*", "*/");
const MARKUP: (&str, &str) = ("<!--", "-->");
const TRIPLE_QUOTES: &[&str] = &["\"\"\"", "'''"];

const BRACES: Style = Style {
    line_comments: &["//"],
    block_comments: &[SLASH_STAR],
    long_quotes: &["\"\"\"", "`"],
    docstrings: false,
    lifetimes: false,
    layout: Layout::Free,
};

const SCRIPT: Style = Style {
    line_comments: &["#"],
    block_comments: &[],
    long_quotes: &[],
    docstrings: false,
    lifetimes: false,
    layout: Layout::Words,
};

const UNKNOWN: Style = Style {
    line_comments: &["#", "//"],
    block_comments: &[SLASH_STAR, MARKUP],
    long_quotes: TRIPLE_QUOTES,
    docstrings: true,
    lifetimes: false,
    layout: Layout::Words,
};

impl Style {
    pub fn of(language: Option<Language>, path: &str) -> Self {
        match language {
            Some(Language::Python) => Self {
                long_quotes: TRIPLE_QUOTES,
                docstrings: true,
                layout: Layout::Indented,
                ..SCRIPT
            },
            Some(Language::Ruby) => Self { block_comments: &[("=begin", "=end")], ..SCRIPT },
            Some(Language::Php) => Self { line_comments: &["//", "#"], ..BRACES },
            Some(Language::Rust) => Self { lifetimes: true, ..BRACES },
            Some(_) => BRACES,
            None => Self::by_name(&path.to_ascii_lowercase()),
        }
    }

    fn by_name(path: &str) -> Self {
        match path.rsplit(['.', '/']).next().unwrap_or_default() {
            "cc" | "cpp" | "cxx" | "hpp" | "cs" | "kt" | "kts" | "swift" | "dart" | "groovy"
            | "gradle" | "sol" | "zig" | "proto" | "json" | "jsonc" | "m" | "mm" => BRACES,
            "scala" | "css" | "scss" | "less" => Self { layout: Layout::Words, ..BRACES },
            "sh" | "bash" | "zsh" | "yml" | "yaml" | "toml" | "pl" | "r" | "ex" | "exs" | "mk"
            | "makefile" | "dockerfile" | "cmake" => SCRIPT,
            "ps1" | "psm1" => Self { block_comments: &[("<#", "#>")], ..SCRIPT },
            "ini" | "cfg" | "clj" | "el" => Self { line_comments: &["#", ";"], ..SCRIPT },
            "sql" => Self { line_comments: &["--"], block_comments: &[SLASH_STAR], ..SCRIPT },
            "lua" => Self { line_comments: &["--"], block_comments: &[("--[[", "]]")], ..SCRIPT },
            "hs" | "elm" => {
                Self { line_comments: &["--"], block_comments: &[("{-", "-}")], ..SCRIPT }
            }
            "md" | "xml" | "svg" => {
                Self { line_comments: &[], block_comments: &[MARKUP], ..SCRIPT }
            }
            "html" | "htm" | "vue" | "svelte" => {
                Self { line_comments: &["//"], docstrings: false, ..UNKNOWN }
            }
            "erb" | "ejs" => {
                Self { block_comments: &[("<%#", "%>"), SLASH_STAR, MARKUP], ..UNKNOWN }
            }
            _ => UNKNOWN,
        }
    }
}
