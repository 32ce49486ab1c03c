//! Catches a server that cut a prompt and answered all the same, by the size that it reports.
//!
//! A ratio of bytes to tokens would accuse honest servers of cutting indentation and padding. So
//! this counts words and line ends, which tokenizers do not merge with each other.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::model::{Failure, FailureKind, Prompt};

/// No vocabulary holds a longer run of letters as one token, save a few of one repeated letter.
const LONGEST_WORD: u64 = 64;

/// What one server's counts have shown.
#[derive(Default)]
pub struct Cuts {
    /// The count of the last prompt that it cut, which gives its window away. 0 before that.
    window: AtomicU64,
}

impl Cuts {
    pub fn check(&self, prompt: &Prompt, reported: u64) -> Result<(), Failure> {
        let fewest = pieces(prompt.system()) + pieces(prompt.user());
        let window = self.window.load(Ordering::Relaxed);
        // The margin is for a tokenizer that does have some tokens of two words.
        let words = if reported < fewest / 4 * 3 {
            self.window.store(reported, Ordering::Relaxed);
            format!("in a prompt of {fewest} words and lines, so it read only some of it")
        } else if window > 0 && reported.abs_diff(window) <= window / 50 {
            "again, as in a prompt of which it read only some".into()
        } else {
            return Ok(());
        };
        let words = format!("the server counted {reported} tokens {words}");
        Err(Failure::new(FailureKind::TooLarge, words))
    }
}

fn pieces(text: &str) -> u64 {
    let pieces_of = |line: &str| {
        let words = line.split(|c: char| !c.is_alphanumeric());
        let words: u64 = words.map(|word| (word.len() as u64).div_ceil(LONGEST_WORD)).sum();
        words + u64::from(words > 0)
    };
    text.lines().map(pieces_of).sum()
}
