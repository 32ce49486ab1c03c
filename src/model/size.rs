//! The size guard's count. It assumes no ratio of bytes to tokens, which padding could defeat.

use unicode_normalization::char::{decompose_canonical, decompose_compatible};

/// The most tokens that a byte-level tokenizer can make of `text`: one for each UTF-8 byte, with
/// each code point at the longest of its plain, NFD and NFKD forms. Additive over concatenation.
pub fn token_bound(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(longest_form).sum() }
}

fn longest_form(c: char) -> usize {
    if c.is_ascii() {
        return 1;
    }
    let (mut canonical, mut compatible) = (0, 0);
    decompose_canonical(c, |part| canonical += part.len_utf8());
    decompose_compatible(c, |part| compatible += part.len_utf8());
    c.len_utf8().max(canonical).max(compatible)
}
