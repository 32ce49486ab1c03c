//! Tells a generated value from a word, a name or a placeholder.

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
pub(super) fn is_placeholder(value: &str) -> bool {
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

/// Shannon's, in bits for each byte.
fn entropy(value: &str) -> f64 {
    let mut counts = [0u32; 256];
    value.bytes().for_each(|byte| counts[usize::from(byte)] += 1);
    let shares = counts.iter().filter(|&&n| n > 0).map(|&n| f64::from(n) / value.len() as f64);
    shares.map(|share| -share * share.log2()).sum()
}
