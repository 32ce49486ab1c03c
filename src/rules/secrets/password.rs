//! Generated values that are assigned to a name such as `password`, or stand in an address.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::randomness::{is_placeholder, looks_generated};

const LENGTHS: Range<usize> = 12..257;
/// How far after the name its value may start.
const REACH: usize = 48;
const ADDRESS: &str = "://";

/// What may follow a name without making it the name of something else, as `_url` or `_hash` does.
const SUFFIXES: [&str; 8] = ["", "s", "key", "keybase", "accesskey", "value", "string", "prod"];

static NAMES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let names = [
        ADDRESS,
        "password",
        "passwd",
        "passphrase",
        "_pass",
        "_pwd",
        "secret",
        "token",
        "apikey",
        "api_key",
        "api-key",
        "accesskey",
        "access_key",
        "accountkey",
        "privatekey",
        "private_key",
        "auth_key",
        "signing_key",
        "encryption_key",
        "credential",
        "bearer ",
    ];
    AhoCorasick::builder().ascii_case_insensitive(true).build(names).expect("the names are fixed")
});

/// The place of each such value in a line. None holds a space, a quote or a bracket, so masking
/// one cannot hide a statement.
pub(super) fn find(line: &str) -> impl Iterator<Item = Range<usize>> {
    NAMES.find_overlapping_iter(line).filter_map(|name| {
        let rest = &line[name.end()..line.floor_char_boundary(name.end() + REACH + LENGTHS.end)];
        let value = match &line[name.range()] {
            ADDRESS => in_address(rest),
            word if word.ends_with(' ') => Some(0..value_length(rest)),
            _ => assigned(rest),
        }?;
        let text = &rest[value.clone()];
        let is_secret = LENGTHS.contains(&text.len())
            && !text.starts_with(['$', '%', '/', '.', '@'])
            && !text.contains(ADDRESS)
            && looks_generated(text)
            && !is_placeholder(text);
        is_secret.then(|| name.end() + value.start..name.end() + value.end)
    })
}

/// In a file of logins a password need not look generated. A plain word is left, since masking
/// it would take that word out of the code too.
pub(super) fn in_credential_file(line: &str) -> impl Iterator<Item = &str> {
    NAMES.find_overlapping_iter(line).filter_map(|name| {
        let rest = &line[name.end()..line.floor_char_boundary(name.end() + REACH + LENGTHS.end)];
        // `.netrc` has only a space between the two.
        let after_space = rest.starts_with(' ').then(|| 1..1 + value_length(&rest[1..]));
        let value = if &line[name.range()] == ADDRESS {
            in_address(rest)
        } else {
            assigned(rest).or(after_space)
        };
        let value = &rest[value?];
        let is_word =
            value.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.-/$".contains(&byte));
        (!is_word && value.bytes().any(|byte| byte.is_ascii_alphabetic())).then_some(value)
    })
}

/// `user:PASSWORD@host`
fn in_address(rest: &str) -> Option<Range<usize>> {
    let authority = rest[..value_length(rest)].split('/').next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    Some(user.len() + 1..user.len() + 1 + password.len())
}

/// `_key"] = "VALUE"`, `: str = 'VALUE'`, `=VALUE`
fn assigned(rest: &str) -> Option<Range<usize>> {
    let after_name =
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    let suffix = &rest[..rest.len() - after_name.len()];
    let suffix: String = suffix.chars().filter(char::is_ascii_alphabetic).collect();
    SUFFIXES.iter().find(|known| known.eq_ignore_ascii_case(&suffix))?;
    let operator = after_name.trim_start_matches(['"', '\'', ']', ' ', '\t']);
    let mut value = operator.strip_prefix([':', '='])?.trim_start_matches(['=', '>', ' ', '\t']);
    if let Some((kind, after)) = value.split_once(" = ")
        && kind.len() <= 16
        && !kind.contains(['"', '\''])
    {
        value = after;
    }
    let value = value.strip_prefix("b\"").or(value.strip_prefix("b'")).unwrap_or(value);
    let value = value.trim_start_matches(['"', '\'', '`']);
    let (start, length) = (rest.len() - value.len(), value_length(value));
    let is_code = value[length..].starts_with(['(', '[', '{']);
    (start <= REACH && !is_code).then_some(start..start + length)
}

fn value_length(text: &str) -> usize {
    let is_part = |byte: &u8| byte.is_ascii_graphic() && !b"\"'`()[]{}<>;,\\|".contains(byte);
    text.bytes().take_while(is_part).count()
}
