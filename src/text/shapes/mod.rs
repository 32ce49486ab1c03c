//! Finds vendors' tokens by their prefix and shape.
//!
//! A match is one run of token characters within a line. Text without a token costs one pass of a
//! prefix search: a kind's pattern is compiled only when its prefix is met before a run that is
//! long enough.

mod checksum;
mod table;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input, MatchKind};
use regex::bytes::{Regex, RegexBuilder};

pub use table::KINDS;

use super::secrets::randomness::is_placeholder;

/// What stands in the place of a secret.
pub const MASK: &str = "[redacted]";
/// No kind has fewer characters after its prefix.
const MIN_TAIL: usize = 16;

/// One vendor's kind of token.
#[derive(Clone, Copy, Debug)]
pub struct TokenKind {
    pub name: &'static str,
    pub prefixes: &'static [&'static str],
    /// The pattern of what follows the prefix. No repeat can run on over later prefixes, so a
    /// search is linear.
    pub tail: &'static str,
    pub secrecy: Secrecy,
    pub checksum: Option<fn(&str) -> bool>,
}

/// How likely a token of this kind in a repository is to be a leaked secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// It has leaked.
    Always,
    /// Some are meant for browsers, or open only a sandbox.
    Often,
    /// Most are samples or have expired. It is masked all the same.
    Seldom,
}

/// Text that has the shape of a token.
#[derive(Clone, Debug)]
pub struct Token {
    pub kind: &'static TokenKind,
    pub range: Range<usize>,
    /// Where the part after the prefix starts.
    pub tail: usize,
    /// It has its kind's length, and the right checksum where its kind has one.
    pub well_formed: bool,
}

impl Token {
    /// Whether it is a working secret for all that one can tell, which the `secret` rule reports.
    /// `text` is what it was found in.
    pub fn has_leaked(&self, text: &str) -> bool {
        // A signed address holds the id of an AWS key, and is made to be shared.
        let is_public =
            self.kind.is_aws_key_id() && text[..self.range.start].ends_with("X-Amz-Credential=");
        // The ids before the secret part of a webhook or an App token may count up by chance.
        let tail = &text[self.tail..self.range.end];
        let secret = tail.rsplit(['/', '.']).next().filter(|last| last.len() >= MIN_TAIL);
        self.well_formed
            && self.kind.secrecy != Secrecy::Seldom
            && !is_placeholder(secret.unwrap_or(tail))
            && !is_public
    }
}

struct Prefixes {
    finder: AhoCorasick,
    /// For each prefix, the place of its kind in [`KINDS`].
    kinds: Vec<usize>,
}

static PREFIXES: LazyLock<Prefixes> = LazyLock::new(|| {
    let all = KINDS.iter().enumerate();
    let (kinds, prefixes): (Vec<_>, Vec<&str>) =
        all.flat_map(|(at, kind)| kind.prefixes.iter().map(move |&prefix| (at, prefix))).unzip();
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::LeftmostLongest)
        .kind(Some(AhoCorasickKind::DFA))
        .build(prefixes);
    Prefixes { finder: finder.expect("the prefixes are fixed"), kinds }
});

static TAILS: [OnceLock<Regex>; KINDS.len()] = [const { OnceLock::new() }; KINDS.len()];

/// Masks every known shape. Borrows exactly when there was none.
pub fn mask(text: &str) -> Cow<'_, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for token in find(text) {
        masked.push_str(&text[done..token.range.start]);
        masked.push_str(MASK);
        done = token.range.end;
    }
    if done == 0 { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[done..]) }
}

/// Every token in `text`, in order.
pub fn find(text: &str) -> impl Iterator<Item = Token> {
    let mut from = 0;
    std::iter::from_fn(move || {
        while text.len() - from > MIN_TAIL {
            let prefix = PREFIXES.finder.find(Input::new(text).range(from..))?;
            let token = token_at(text, prefix.range(), PREFIXES.kinds[prefix.pattern()]);
            from = token.as_ref().map_or(prefix.start() + 1, |token| token.range.end);
            if token.is_some() {
                return token;
            }
        }
        None
    })
}

fn token_at(text: &str, prefix: Range<usize>, kind_at: usize) -> Option<Token> {
    let (kind, bytes) = (&KINDS[kind_at], text.as_bytes());
    // Any other prefix also turns up inside words and encoded data.
    let distinct = prefix.len() >= 4 && matches!(bytes[prefix.end - 1], b'_' | b'-');
    let rest = &bytes[prefix.end..];
    let plausible = rest.get(..MIN_TAIL)?.iter().all(|&byte| is_token_byte(byte));
    if !plausible || !(distinct || starts_a_word(&bytes[..prefix.start])) {
        return None;
    }
    let pattern = TAILS[kind_at].get_or_init(|| {
        let pattern = RegexBuilder::new(&format!("^(?:{})", kind.tail)).unicode(false).build();
        pattern.expect("the patterns are fixed")
    });
    let end = prefix.end + pattern.find(rest)?.end();
    if !distinct && bytes.get(end).is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let excess = bytes[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    let well_formed =
        excess == 0 && kind.checksum.is_none_or(|holds| holds(&text[prefix.start..end]));
    Some(Token { kind, range: prefix.start..end + excess, tail: prefix.end, well_formed })
}

/// An escape such as `\n` or `%3D` ends a word too.
fn starts_a_word(before: &[u8]) -> bool {
    match before {
        [] | [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'9', _] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

/// JSON may escape the slashes of a webhook.
fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || br"_-+/=.~\".contains(&byte)
}
