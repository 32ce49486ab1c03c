//! Uses a server's token counts to detect a prompt or a reply that it cut without saying so.
//!
//! A ratio of bytes to tokens would misjudge prompts that are mostly indentation or padding. So
//! the prompt's lower bound counts words and line ends, which tokenizers do not merge.

use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::IgnoredAny;

use crate::model::{Failure, FailureKind, Prompt};

/// No vocabulary holds a longer run of letters as one token, save a few of one repeated letter.
const MAX_WORD_BYTES: u64 = 64;

/// Compares one server's prompt counts with what it was sent.
#[derive(Default)]
pub struct TruncationCheck {
    /// The count of the last prompt that it cut, which is its real window. 0 before that.
    window: AtomicU64,
}

impl TruncationCheck {
    pub fn check(&self, prompt: &Prompt, reported: u64) -> Result<(), Failure> {
        let fewest = min_tokens(prompt.system()) + min_tokens(prompt.user());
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

/// Ollama's `/v1` reports a prompt that it cut as exactly its window, or as half of it and two more.
/// That shows a cut which is too slight for [`TruncationCheck`].
pub(super) fn check_ollama_window(reported: u64) -> Result<(), Failure> {
    if reported >= 2048 && (reported.is_power_of_two() || (reported - 2).is_power_of_two()) {
        let failure =
            Failure::new(FailureKind::TooLarge, "Ollama's /v1 cut the prompt to its own window");
        return Err(failure.with_advice("use the ollama protocol"));
    }
    Ok(())
}

/// Fails a reply that used its whole cap, whatever stop reason came with it, unless it is one JSON
/// object and nothing else. An object amid other text may be a draft in a thought that was cut off.
pub fn check_reply_cap(text: &str, output_tokens: u64, cap: usize) -> Result<(), Failure> {
    // Servers count the last few tokens differently.
    if output_tokens < (cap - cap / 100) as u64 {
        return Ok(());
    }
    let fenced = text.trim().strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(text, |inside| inside.trim_start_matches("json")).trim();
    if json.starts_with('{') && serde_json::from_str::<IgnoredAny>(json).is_ok() {
        return Ok(());
    }
    Err(Failure::new(FailureKind::CutOff, format!("it used all {cap} tokens of its cap")))
}

fn min_tokens(text: &str) -> u64 {
    let pieces_of = |line: &str| {
        let words = line.split(|c: char| !c.is_alphanumeric());
        let words: u64 = words.map(|word| (word.len() as u64).div_ceil(MAX_WORD_BYTES)).sum();
        words + u64::from(words > 0)
    };
    text.lines().map(pieces_of).sum()
}
