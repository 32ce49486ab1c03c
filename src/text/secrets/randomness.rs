//! Tells a generated value from a word, a name or a placeholder.

use std::ops::Range;

/// Beside a generated run this long, shorter ones add little to the secret and may be code.
const LONG_RUN: usize = 16;
const MIN_RUN_BESIDE_A_LONG_ONE: usize = 8;
/// A shorter word turns up in random text by chance.
const MIN_WORD: usize = 4;
/// A longer word that changes case all the time is generated, even with no two capitals in a row.
const MAX_CAMEL_BYTES: usize = 24;
const MIN_GENERATED_BYTES: usize = 12;
const MIN_LOWER_CASE_BYTES: usize = 40;

const PLACEHOLDER_WORDS: [&str; 16] = [
    "example",
    "sample",
    "placeholder",
    "redacted",
    "changeme",
    "change_me",
    "change-me",
    "dummy",
    "your_",
    "your-",
    "insert",
    "replace",
    "notreal",
    "fake_",
    "fake-",
    "xxxxx",
];

/// Whether a person made it up: it says so, repeats itself or counts up.
pub fn is_placeholder(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let bytes = lower.as_bytes();
    let counts_up = |run: &[u8]| run.windows(2).all(|pair| pair[0].wrapping_add(1) == pair[1]);
    let repeats = |run: &[u8]| run.iter().all(|&byte| byte == run[0]);
    // Long tokens encode structures, in which a run of one character is natural.
    let short = bytes.len() <= 100;
    PLACEHOLDER_WORDS.iter().any(|word| lower.contains(word))
        || entropy(value) < 2.5
        || bytes.windows(7).any(|run| counts_up(run) || (short && repeats(run)))
}

/// Whether it mixes letters and digits as a generator does. Names change class only between words.
pub(super) fn looks_generated(value: &str) -> bool {
    let has_digit = value.bytes().any(|byte| byte.is_ascii_digit());
    let pairs = value.as_bytes().windows(2);
    let changes = pairs.filter(|pair| {
        let (a, b) = (pair[0], pair[1]);
        (a.is_ascii_lowercase() && b.is_ascii_uppercase())
            || (a.is_ascii_digit() && b.is_ascii_alphabetic())
            || (a.is_ascii_alphabetic() && b.is_ascii_digit())
            || (has_digit && b"!@#%^&*".contains(&a) != b"!@#%^&*".contains(&b))
    });
    changes.count() * 4 >= value.len() && entropy(value) >= 3.0
}

/// Like [`looks_generated`], for a value with brackets or a leading mark. Paths, templates and
/// patterns have those too, so it must also hold few words.
pub(super) fn looks_generated_with_marks(value: &str) -> bool {
    let bytes = value.as_bytes();
    let class = |byte: &u8| {
        [u8::is_ascii_lowercase, u8::is_ascii_uppercase, u8::is_ascii_digit].map(|is| is(byte))
    };
    let runs = || bytes.chunk_by(|a, b| class(a) == class(b));
    let words = runs().filter(|run| run.len() >= MIN_WORD && run[0].is_ascii_alphabetic());
    let is_dense = runs().count() * 2 >= bytes.len() && entropy(value) >= 3.0;
    // Django's keys have no capitals.
    let is_long = bytes.len() >= MIN_LOWER_CASE_BYTES
        && !value.contains("${")
        && bytes.iter().any(u8::is_ascii_digit);
    let is_mixed = (is_long || bytes.iter().any(u8::is_ascii_uppercase))
        && (is_dense || looks_generated(value));
    let has_long_run = || {
        let mut pieces = value.split(|c: char| !c.is_ascii_alphanumeric());
        pieces.any(|piece| piece.len() >= MIN_GENERATED_BYTES && looks_generated(piece))
    };
    let is_pattern =
        ["a-z", "A-Z", "0-9", "a-f", "(?", "$env:"].iter().any(|sign| value.contains(sign));
    bytes.iter().any(u8::is_ascii_lowercase)
        && words.map(<[u8]>::len).sum::<usize>() * 2 < bytes.len()
        && (is_mixed || has_long_run())
        && !is_pattern
}

/// The parts of a value that a request may mask: runs of token characters, less the words in them.
/// What is left, operators and names, is what could be code.
pub fn generated_runs(value: &str) -> Vec<Range<usize>> {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut runs, mut is_open, mut end) = (Vec::<Range<usize>>::new(), false, 0);
    for piece in value.as_bytes().chunk_by(|a, b| is_word_byte(a) == is_word_byte(b)) {
        let start = end;
        end += piece.len();
        if !is_word_byte(&piece[0]) {
            is_open &= piece.iter().all(|byte| b"+/=-.~".contains(byte));
        } else if is_name(&value[start..end]) {
            is_open &= piece.len() < MIN_WORD || piece[0].is_ascii_digit();
        } else {
            let start = runs.pop_if(|_| is_open).map_or(start, |run| run.start);
            runs.push(start..end);
            is_open = true;
        }
    }
    if runs.iter().any(|run| run.len() >= LONG_RUN) {
        runs.retain(|run| run.len() >= MIN_RUN_BESIDE_A_LONG_ONE);
    }
    runs
}

/// Whether it holds a word or a call, as code would.
pub(super) fn has_words(value: &str) -> bool {
    value.split_inclusive(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|piece| {
        let word = piece.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        is_name(word) && (word.len() >= MIN_WORD || word.len() > 1 && piece.ends_with('('))
    })
}

/// Whether it is written as people write names: in one case or in camel case, with digits last.
fn is_name(word: &str) -> bool {
    let is_mixed = word.bytes().any(|byte| byte.is_ascii_lowercase());
    // Long words show that capitals in a row are an acronym, as in `disableCSRFProtection`.
    let words = word.split(|c: char| !c.is_ascii_lowercase()).filter(|it| it.len() > MIN_WORD);
    let has_acronyms = words.map(str::len).sum::<usize>() * 3 >= word.len() * 2;
    let is_odd = |pair: &[u8]| {
        pair[0].is_ascii_digit() && pair[1].is_ascii_alphabetic()
            || is_mixed && !has_acronyms && pair.iter().all(u8::is_ascii_uppercase)
    };
    !(word.as_bytes().windows(2).any(is_odd)
        || word.len() > MAX_CAMEL_BYTES && looks_generated(word))
}

/// Shannon's, in bits for each byte.
fn entropy(value: &str) -> f64 {
    let mut counts = [0u32; 256];
    value.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&n| n > 0).map(|&n| f64::from(n) / value.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
