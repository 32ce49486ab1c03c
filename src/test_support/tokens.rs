//! Secrets that open nothing, built at run time so that no scanner finds them in the repository.

const BASE_62: &str = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// The same for the same seed.
pub fn drawn_from(alphabet: &str, length: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| char::from(alphabet.as_bytes()[random.usize(..alphabet.len())])).collect()
}

pub fn alphanumeric(length: usize, seed: u64) -> String {
    drawn_from(BASE_62, length, seed)
}

pub fn hex(length: usize, seed: u64) -> String {
    drawn_from(&BASE_62[..16], length, seed).to_lowercase()
}

/// With the right checksum, so the `secret` rule reports it.
pub fn github_token(seed: u64) -> String {
    let random = alphanumeric(30, seed);
    let sum = u64::from(crc32fast::hash(random.as_bytes()));
    let digit = |place| char::from(BASE_62.as_bytes()[(sum / 62_u64.pow(place) % 62) as usize]);
    format!("{}_{random}{}", "ghp", (0..6).rev().map(digit).collect::<String>())
}

/// A value that only the name beside it shows to be a secret.
pub fn password(seed: u64) -> String {
    format!("k7Q{}!x9", alphanumeric(16, seed))
}

/// The lines of a PEM file: a header, eight lines of body and a footer.
pub fn private_key(seed: u64) -> Vec<String> {
    let marker = |word| format!("-----{word} RSA {} KEY-----", "PRIVATE");
    let body = (0..8).map(|line| alphanumeric(64, seed * 100 + line));
    [marker("BEGIN")].into_iter().chain(body).chain([marker("END")]).collect()
}
