//! Catches a server that cut a prompt and answered all the same, by the size that it reports.
//!
//! A ratio of bytes to tokens would accuse honest servers of cutting indentation and padding. So
//! this counts words and line ends, which tokenizers do not merge with each other.

use crate::model::{Failure, FailureKind, Prompt};

/// No vocabulary holds a longer run of letters as one token, save a few of one repeated letter.
const LONGEST_WORD: u64 = 64;

pub(super) fn check(prompt: &Prompt, reported: u64) -> Result<(), Failure> {
    let fewest = pieces(prompt.system()) + pieces(prompt.user());
    // The margin is for a tokenizer that does have some tokens of two words.
    if reported >= fewest / 4 * 3 {
        return Ok(());
    }
    let words = format!(
        "the server counted {reported} tokens in a prompt of {fewest} words and lines, \
         so it read only some of it"
    );
    Err(Failure::new(FailureKind::TooLarge, words))
}

fn pieces(text: &str) -> u64 {
    let pieces_of = |line: &str| {
        let words = line.split(|c: char| !c.is_alphanumeric());
        let words: u64 = words.map(|word| (word.len() as u64).div_ceil(LONGEST_WORD)).sum();
        words + u64::from(words > 0)
    };
    text.lines().map(pieces_of).sum()
}
