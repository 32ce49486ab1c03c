//! The shapes of vendor tokens.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"gh[pousr]_[A-Za-z0-9]{36}|AKIA[A-Z2-7]{16}").expect("the pattern is fixed")
});

/// Masks every known shape. Borrows exactly when there was none.
pub fn mask(text: &str) -> Cow<'_, str> {
    TOKEN.replace_all(text, super::MASK)
}
