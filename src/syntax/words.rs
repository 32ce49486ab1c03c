//! Identifiers as plain text, in any language.

use std::ops::Range;

/// Every byte outside ASCII counts, so a word never ends inside a character.
const WORD_BYTES: [bool; 256] = {
    let mut table = [true; 256];
    let mut byte = 0;
    while byte < 128_u8 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    table
};

pub(super) fn is_word_byte(byte: u8) -> bool {
    WORD_BYTES[usize::from(byte)]
}

/// The bytes of each identifier. A word that starts with a digit is none.
pub fn word_ranges(text: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = text.as_bytes();
    let mut at = start_after_bom(text);
    std::iter::from_fn(move || {
        loop {
            let start = at + bytes[at..].iter().position(|&byte| is_word_byte(byte))?;
            let length = bytes[start..].iter().position(|&byte| !is_word_byte(byte));
            at = length.map_or(bytes.len(), |length| start + length);
            if !bytes[start].is_ascii_digit() {
                return Some(start..at);
            }
        }
    })
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    word_ranges(text).map(|bytes| &text[bytes])
}

/// The identifier that a name is searched by: `valid` for `valid?`, and `b` for `a.b`.
pub fn last_word(name: &str) -> &str {
    let bytes = name.as_bytes();
    let end = bytes.iter().rposition(|&byte| is_word_byte(byte)).map_or(0, |last| last + 1);
    let start = bytes[..end].iter().rposition(|&byte| !is_word_byte(byte)).map_or(0, |at| at + 1);
    Some(&name[start..end])
        .filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()))
        .unwrap_or("")
}

/// The offset of each place where `word` stands as a whole word.
pub fn find_word<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let (bytes, first) = (text.as_bytes(), start_after_bom(text));
    memchr::memmem::find_iter(bytes, word.as_bytes()).filter(move |&at| {
        !word.is_empty()
            && (at <= first || !is_word_byte(bytes[at - 1]))
            && bytes.get(at + word.len()).is_none_or(|&after| !is_word_byte(after))
    })
}

/// Whether a name is written like `MAX_SIZE`.
pub fn is_constant(name: &str) -> bool {
    name.len() > 1 && name.starts_with(char::is_uppercase) && !name.contains(char::is_lowercase)
}

fn start_after_bom(text: &str) -> usize {
    text.len() - text.strip_prefix('\u{FEFF}').unwrap_or(text).len()
}
