//! Characters that a reader does not see, or that change how their neighbours are shown.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::fmt::Write;

use icu_properties::props::{
    BidiClass, DefaultIgnorableCodePoint, EmojiModifier, ExtendedPictographic, GeneralCategory,
    Ideographic, Script,
};
use icu_properties::{CodePointMapData, CodePointSetData};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

const ZERO_WIDTH_SPACE: char = '\u{200B}';
const NON_JOINER: char = '\u{200C}';
const JOINER: char = '\u{200D}';
const TEXT_STYLE: char = '\u{FE0E}';
const EMOJI_STYLE: char = '\u{FE0F}';
const KEYCAP: char = '\u{20E3}';
const BLACK_FLAG: char = '\u{1F3F4}';
const TAG_BASE: u32 = 0xE0000;

/// Controls, format, default-ignorable and line separator characters. A tab is not hidden.
pub fn is_hidden(c: char) -> bool {
    if c.is_ascii() {
        return c.is_ascii_control() && c != '\t';
    }
    use GeneralCategory::{Control, Format, LineSeparator, ParagraphSeparator};
    let category = CodePointMapData::<GeneralCategory>::new().get(c);
    matches!(category, Control | Format | LineSeparator | ParagraphSeparator)
        || CodePointSetData::new::<DefaultIgnorableCodePoint>().contains(c)
}

/// Writes every hidden character, line ends included, as `<U+XXXX>`.
pub fn show_hidden(text: &str) -> Cow<'_, str> {
    if !text.chars().any(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_hidden(c) {
            let _ = write!(shown, "<U+{:04X}>", u32::from(c));
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// Drops hidden characters. A line end becomes a space, so that words stay apart.
pub fn remove_hidden(text: &str) -> String {
    text.chars().map(|c| if c == '\n' { ' ' } else { c }).filter(|&c| !is_hidden(c)).collect()
}

/// The first hidden character that has no ordinary use where it stands. Line ends have one, and
/// so do the parts of an emoji and what a script needs for its spelling.
pub fn first_hidden(text: &str) -> Option<char> {
    let mut before = [' '; 2];
    let mut rest = text;
    let has_right_to_left = LazyCell::new(|| text.chars().any(is_right_to_left));
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let next = rest.chars().next().unwrap_or('\n');
        if c == BLACK_FLAG {
            rest = after_flag_tags(rest);
        } else if is_hidden(c)
            && !is_expected(before, c, next)
            && !is_spelling(before, c, next, || *has_right_to_left)
        {
            return Some(c);
        }
        before = [before[1], c];
    }
    None
}

fn is_expected([earlier, last]: [char; 2], c: char, next: char) -> bool {
    let picture = |c| CodePointSetData::new::<ExtendedPictographic>().contains(c);
    let styles = |c| c == EMOJI_STYLE || CodePointSetData::new::<EmojiModifier>().contains(c);
    match c {
        '\n' => true,
        '\r' => next == '\n',
        TEXT_STYLE | EMOJI_STYLE => {
            picture(last) || (next == KEYCAP && matches!(last, '0'..='9' | '#' | '*'))
        }
        // Machine translation leaves two after a space, where they split no word.
        ZERO_WIDTH_SPACE => {
            last == ' ' && next == c || [earlier, last] == [' ', c] && next.is_alphabetic()
        }
        JOINER => picture(next) && (picture(last) || (styles(last) && picture(earlier))),
        _ => false,
    }
}

/// Whether one hidden character is part of how its neighbours are written. A run of them never is.
fn is_spelling(
    [earlier, last]: [char; 2],
    c: char,
    next: char,
    has_right_to_left: impl Fn() -> bool,
) -> bool {
    let script = |c| CodePointMapData::<Script>::new().get(c);
    let letter = if is_combining_mark(last) { earlier } else { last };
    let is_beside =
        |wanted: &dyn Fn(Script) -> bool| wanted(script(letter)) || wanted(script(next));
    !is_hidden(last)
        && match c {
            // Persian and the scripts of India choose letter forms with these.
            NON_JOINER | JOINER => is_beside(&|it| {
                ![
                    Script::Common,
                    Script::Inherited,
                    Script::Unknown,
                    Script::Latin,
                    Script::Greek,
                    Script::Cyrillic,
                    Script::Han,
                ]
                .contains(&it)
            }),
            // Bots break `@name` and `#1` so that nobody is notified. Some scripts mark word ends with it.
            ZERO_WIDTH_SPACE => {
                (matches!(last, '@' | '#') && next.is_alphanumeric())
                    || is_beside(&|it| {
                        [Script::Thai, Script::Lao, Script::Khmer, Script::Myanmar].contains(&it)
                    })
            }
            // Marks of direction, which open nothing and so reorder only their neighbours.
            '\u{200E}' | '\u{200F}' | '\u{61C}' => has_right_to_left(),
            '\u{E0100}'..='\u{E01EF}' => CodePointSetData::new::<Ideographic>().contains(last),
            _ => false,
        }
}

fn is_right_to_left(c: char) -> bool {
    let class = CodePointMapData::<BidiClass>::new().get(c);
    c.is_alphabetic() && (class == BidiClass::RightToLeft || class == BidiClass::ArabicLetter)
}

/// Three flags are spelled with tag characters. Any other run of tags can carry a message.
fn after_flag_tags(text: &str) -> &str {
    let tags = |region: &str| -> String {
        let tag = |c| char::from_u32(TAG_BASE + u32::from(c));
        region.chars().filter_map(tag).collect()
    };
    ["gbeng\x7f", "gbsct\x7f", "gbwls\x7f"]
        .into_iter()
        .find_map(|region| text.strip_prefix(&tags(region)))
        .unwrap_or(text)
}

/// The ASCII character that a tag character stands for. Models read these; people see nothing.
pub fn untagged(c: char) -> Option<char> {
    let ascii = u8::try_from(u32::from(c).checked_sub(TAG_BASE)?).ok()?;
    matches!(ascii, b' '..=b'~').then_some(char::from(ascii))
}

/// The ways a model may read `text`, normalised and in lower case: with its hidden characters
/// removed, and, if it has any, with them read as spaces and tags read as letters.
pub fn readings(text: &str) -> Vec<String> {
    let hides = |c: char| c != '\n' && is_hidden(c);
    let fold = |text: String| {
        if text.is_ascii() {
            return text.to_ascii_lowercase();
        }
        text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase).collect()
    };
    if !text.chars().any(hides) {
        return vec![fold(text.to_owned())];
    }
    let spaced = text.chars().map(|c| if hides(c) { untagged(c).unwrap_or(' ') } else { c });
    vec![fold(text.chars().filter(|&c| !hides(c)).collect()), fold(spaced.collect())]
}
