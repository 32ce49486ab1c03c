//! The languages whose grammars are linked in. ast-grep panics on any other, so no name reaches
//! it except through this enum.

use std::borrow::Cow;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc, TSLanguage};
use ast_grep_core::{Pattern, PatternError};
use ast_grep_language::SupportLang;
use serde::{Deserialize, Deserializer};

use crate::diff::FileDiff;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Tsx,
    Go,
    Java,
    Rust,
    Ruby,
    Php,
    C,
}

impl Language {
    pub const ALL: [Self; 10] = [
        Self::Python,
        Self::JavaScript,
        Self::TypeScript,
        Self::Tsx,
        Self::Go,
        Self::Java,
        Self::Rust,
        Self::Ruby,
        Self::Php,
        Self::C,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Python => "python",
            Self::JavaScript => "javascript",
            Self::TypeScript => "typescript",
            Self::Tsx => "tsx",
            Self::Go => "go",
            Self::Java => "java",
            Self::Rust => "rust",
            Self::Ruby => "ruby",
            Self::Php => "php",
            Self::C => "c",
        }
    }

    /// By the file's extension, or else by the interpreter on its first line.
    pub fn detect(path: &str, text: &str) -> Option<Self> {
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        Self::from_extension(extension).or_else(|| Self::from_shebang(text))
    }

    pub fn of(file: &FileDiff) -> Option<Self> {
        let shown = || file.position_of_new(1).map(|at| file.line(at).text);
        Self::detect(file.path().expose(), file.new_text().or_else(shown).unwrap_or_default())
    }

    /// JavaScript and its typed dialects, which import each other.
    pub fn is_ecmascript(self) -> bool {
        matches!(self, Self::JavaScript | Self::TypeScript | Self::Tsx)
    }

    fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "py" | "pyi" | "pyw" => Self::Python,
            "js" | "jsx" | "mjs" | "cjs" => Self::JavaScript,
            "ts" | "mts" | "cts" => Self::TypeScript,
            "tsx" => Self::Tsx,
            "go" => Self::Go,
            "java" => Self::Java,
            "rs" => Self::Rust,
            "rb" | "rake" | "gemspec" => Self::Ruby,
            "php" | "phtml" => Self::Php,
            "c" | "h" => Self::C,
            _ => return None,
        })
    }

    fn from_shebang(text: &str) -> Option<Self> {
        let line = text.trim_start_matches('\u{FEFF}').strip_prefix("#!")?.lines().next()?;
        line.split([' ', '/']).find_map(|word| {
            match word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.') {
                "python" => Some(Self::Python),
                "node" => Some(Self::JavaScript),
                "ruby" => Some(Self::Ruby),
                "php" => Some(Self::Php),
                _ => None,
            }
        })
    }

    fn grammar(self) -> &'static SupportLang {
        match self {
            Self::Python => &SupportLang::Python,
            Self::JavaScript => &SupportLang::JavaScript,
            Self::TypeScript => &SupportLang::TypeScript,
            Self::Tsx => &SupportLang::Tsx,
            Self::Go => &SupportLang::Go,
            Self::Java => &SupportLang::Java,
            Self::Rust => &SupportLang::Rust,
            Self::Ruby => &SupportLang::Ruby,
            Self::Php => &SupportLang::Php,
            Self::C => &SupportLang::C,
        }
    }
}

impl<'de> Deserialize<'de> for Language {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?.trim().to_ascii_lowercase();
        let name = if name == "golang" { "go" } else { &name };
        let named = Self::ALL.into_iter().find(|language| language.name() == name);
        named.or_else(|| Self::from_extension(name)).ok_or_else(|| {
            let known = Self::ALL.map(Self::name).join(", ");
            serde::de::Error::custom(format!("no grammar for `{name}`; use one of {known}"))
        })
    }
}

impl ast_grep_core::Language for Language {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        self.grammar().pre_process_pattern(query)
    }

    fn expando_char(&self) -> char {
        self.grammar().expando_char()
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.grammar().kind_to_id(kind)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.grammar().field_to_id(field)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, *self))
    }
}

impl LanguageExt for Language {
    fn get_ts_language(&self) -> TSLanguage {
        self.grammar().get_ts_language()
    }
}
