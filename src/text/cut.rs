//! Shortening that leaves no half of a secret behind, which no mask would recognise.

use std::borrow::Cow;

/// A longer run of token characters is data, and is cut like any text.
const MAX_TOKEN_BYTES: usize = 256;

/// At most `limit` characters, ending in `…` where something was left out.
pub fn cut(text: &str, limit: usize) -> Cow<'_, str> {
    let mut starts = text.char_indices().map(|(at, _)| at);
    match (starts.nth(limit.saturating_sub(1)), starts.next()) {
        (Some(end), Some(_)) => {
            let kept = &text[..end];
            let whole = kept.trim_end_matches(is_token);
            let splits_token = text[end..].starts_with(is_token) && !whole.is_empty();
            let retreat = splits_token && end - whole.len() <= MAX_TOKEN_BYTES;
            Cow::Owned(format!("{}…", if retreat { whole } else { kept }))
        }
        _ => Cow::Borrowed(text),
    }
}

/// Like [`cut`], but keeps the surroundings of the byte offset `focus` in view.
pub fn excerpt(text: &str, focus: usize, limit: usize) -> Cow<'_, str> {
    let start = text.floor_char_boundary(focus.saturating_sub(limit / 3));
    if start == 0 || text.chars().nth(limit).is_none() {
        return cut(text, limit);
    }
    let token_start = text[..start].trim_end_matches(is_token).len();
    let start =
        if start - token_start <= MAX_TOKEN_BYTES.min(limit / 3) { token_start } else { start };
    Cow::Owned(format!("…{}", cut(&text[start..], limit.saturating_sub(1))))
}

/// Whether it can be part of a token or a password: anything but a quote, bracket or separator.
fn is_token(c: char) -> bool {
    c.is_ascii_graphic() && !"\"'`()[]{}<>;,\\|".contains(c)
}
