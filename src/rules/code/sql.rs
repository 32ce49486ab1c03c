//! Whether the constant text of a string reads as SQL.

use std::sync::LazyLock;

use regex::Regex;

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is a literal")
}

/// A cheap test of a whole file, which passes wherever [`reads_as_query`] can.
pub fn has_keyword(text: &str) -> bool {
    static WORDS: LazyLock<Regex> = LazyLock::new(|| {
        pattern(
            r"(?i-u)select\s|insert\s|update\s|delete\s|\stable\s|drop\s|copy\s|where\s|order\s+by",
        )
    });
    WORDS.is_match(text)
}

pub fn reads_as_query(literal: &str) -> bool {
    static QUERY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(concat!(
            r"(?is-u)\b(select\s(?u:.)*\bfrom\b|insert\s+(\w+\s+){0,2}into\b|update\s(?u:.)*\bset\b|delete\s+from\b",
            r"|(drop|create|alter|truncate)\s+(table|database)\b|where\s(?u:.)*([=<>]|\blike\b|\bin\b)|order\s+by\b",
            r"|copy\s(?u:.)*\b(to|from)\s+(stdout|stdin|program|'))"
        ))
    });
    QUERY.is_match(literal) && !reads_as_english(literal)
}

pub fn reads_as_clause(literal: &str) -> bool {
    static CLAUSE: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?i-u)[=<>,]|\b(i?like|as|between|distinct|asc|desc|is\s+(not|null))\s|\bin\s*\(")
    });
    // `a->b` is a path into a JSON column.
    reads_as_query(literal)
        || (CLAUSE.is_match(&literal.replace("->", "")) && !reads_as_english(literal))
}

/// A prompt or a message can hold SQL's keywords too: "Select the best answer from …".
fn reads_as_english(literal: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [
            r"(?s)'[^']*'|--[^\n]*|/\*.*?\*/",
            r"(?-u)\b(SELECT|INSERT|UPDATE|DELETE|FROM|WHERE|TABLE|COPY|ORDER)\b",
            r"(?i-u)(^|\s)(the|this|these|those|your?|please)\s",
            r"(?i-u)\bselect\s+([a-z]+\s+){2,}from\b",
            r"(?i-u)[=*]|\b(as|distinct|top|case|where|join|limit|order\s+by)\b",
        ]
        .map(pattern)
    });
    let [quote_or_comment, capital_keyword, english_word, words_for_columns, syntax] = &*PATTERNS;
    let text = quote_or_comment.replace_all(literal, " ");
    !capital_keyword.is_match(literal)
        && (english_word.is_match(&text)
            || (words_for_columns.is_match(&text) && !syntax.is_match(&text)))
}
