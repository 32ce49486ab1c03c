//! The checksums that vendors put into tokens. Each takes a token that has its kind's shape.

use crc32fast::hash as crc32;

const BASE_36: &[u8] = b"0123456789abcdefghijklmnopqrstuvwxyz";
const BASE_62: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// GitHub and npm: the last six characters are the CRC-32 of the thirty before them.
pub(super) fn base_62_crc(token: &str) -> bool {
    let (random, sum) = token.as_bytes()[token.len() - 36..].split_at(30);
    value(sum, BASE_62) == Some(crc32(random).into())
}

/// The long form of a GitHub App's token ends in a JWT, and has no sum.
pub(super) fn github_app(token: &str) -> bool {
    token.contains('.') || base_62_crc(token)
}

/// GitLab's routable tokens end in the CRC-32 of all the rest. Older ones have no dot and no sum.
pub(super) fn gitlab(token: &str) -> bool {
    let (rest, sum) = token.as_bytes().split_at(token.len() - 7);
    !token.contains('.') || value(sum, BASE_36) == Some(crc32(rest).into())
}

/// Grafana: after the last `_`, the CRC-32 of what stands before it, low byte first.
pub(super) fn grafana(token: &str) -> bool {
    token
        .rsplit_once('_')
        .is_some_and(|(rest, sum)| hex::encode(crc32(rest.as_bytes()).to_le_bytes()) == sum)
}

fn value(digits: &[u8], alphabet: &[u8]) -> Option<u64> {
    digits.iter().try_fold(0, |value, digit| {
        let digit = alphabet.iter().position(|known| known == digit)?;
        Some(value * alphabet.len() as u64 + digit as u64)
    })
}
