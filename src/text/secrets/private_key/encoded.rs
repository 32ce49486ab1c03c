//! Private keys that are base64 as a whole, as in a Kubernetes Secret or a kubeconfig.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

use super::armoured::{PrivateKey, base64_runs, find_armoured};

/// The smallest key, Ed25519 in PKCS #8, takes 64 characters, and nothing wraps base64 below 60.
const MIN_FIRST_RUN: usize = 60;

/// Finds the keys in consecutive lines. A value goes on over lines that hold only base64.
pub(super) fn find<'a>(lines: &[&'a str]) -> Vec<PrivateKey<'a>> {
    let (mut keys, mut next) = (Vec::new(), 0);
    while let Some(&line) = lines.get(next) {
        let first_line = next;
        next += 1;
        if line.len() < MIN_FIRST_RUN {
            continue;
        }
        for run in base64_runs(line).filter(|run| run.len() >= MIN_FIRST_RUN) {
            // `=` is padding only at the end. Before that it ends a name, as in `KEY=`.
            let name_end = run.trim_end_matches('=').rfind('=').map_or(0, |at| at + 1);
            let mut runs = vec![(first_line, &run[name_end..])];
            let mut goes_on = !run.ends_with('=') && line.trim_end().ends_with(run);
            while let Some(more) = lines.get(next).map(|line| line.trim()).filter(|_| goes_on) {
                if more.is_empty() || base64_runs(more).next() != Some(more) {
                    break;
                }
                runs.push((next, more));
                (next, goes_on) = (next + 1, !more.ends_with('='));
            }
            if holds_key(&runs.iter().map(|(_, run)| *run).collect::<String>()) {
                keys.push(PrivateKey { first_line, runs });
            }
        }
    }
    keys
}

fn holds_key(base64: &str) -> bool {
    // A hunk can end inside the value, so only whole groups of four are decoded.
    let digits = base64.trim_end_matches('=');
    let Ok(bytes) = STANDARD_NO_PAD.decode(&digits[..digits.len() / 4 * 4]) else { return false };
    // A Secret can hold a kubeconfig, whose key is base64 once more.
    let has_key = |text: &str| {
        let lines: Vec<_> = text.lines().collect();
        !find_armoured(&lines).is_empty() || !find(&lines).is_empty()
    };
    is_der_key(&bytes) || str::from_utf8(&bytes).is_ok_and(has_key)
}

/// Whether it is a key in PKCS #8, PKCS #1 or SEC 1: a sequence that opens with a version, where a
/// certificate or a public key opens with another sequence.
fn is_der_key(bytes: &[u8]) -> bool {
    let (length, content) = match bytes {
        [0x30, 0x82, high, low, content @ ..] => (u16::from_be_bytes([*high, *low]), content),
        [0x30, 0x81, length, content @ ..] | [0x30, length, content @ ..] => {
            (u16::from(*length), content)
        }
        _ => return false,
    };
    let is_whole = usize::from(length).abs_diff(content.len()) <= 2;
    is_whole
        && matches!(
            content,
            [2, 1, 0 | 1, 0x30, _, 6, ..]
                | [2, 1, 0, 2, 0x81 | 0x82, ..]
                | [2, 1, 1, 4, 32..=66, ..]
        )
}
