//! Generated values that are assigned to a name such as `password`, or stand in an address.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::randomness::{is_placeholder, looks_generated};

const LENGTHS: Range<usize> = 12..257;
/// How far after the name its value may start.
const REACH: usize = 48;
const ADDRESS: &str = "://";
/// What a value may hold only between quotes.
const PUNCTUATION: [char; 7] = ['(', ')', '<', '>', ';', ',', '|'];
const SHORTEST_PUNCTUATED: usize = 20;
const AWS_SECRET_LENGTH: usize = 40;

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
        "_pw",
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

/// The place of each such value in a line.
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

/// What looks quoted may be code between two strings. So only the generated pieces between its
/// brackets are masked, and a mask cannot hide a call.
pub(super) fn maskable(value: &str) -> impl Iterator<Item = &str> {
    let is_whole = !value.contains(PUNCTUATION);
    value.split(PUNCTUATION).filter(move |piece| is_whole || looks_generated(piece))
}

/// The secret half of an AWS key has no prefix, and stands within two lines of its id.
pub(super) fn beside_aws_ids<'a>(lines: &[&'a str]) -> Vec<&'a str> {
    let has_id = |line: &str| line.contains("AKIA") || line.contains("ASIA");
    let ids = (0..lines.len()).filter(|&at| has_id(lines[at]));
    let near = ids.flat_map(|at| &lines[at.saturating_sub(2)..lines.len().min(at + 3)]);
    let runs =
        near.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && !"+/".contains(c)));
    runs.filter(|run| run.len() == AWS_SECRET_LENGTH && looks_generated(run)).collect()
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.-/$".contains(&byte))
}

/// In a file of logins a password need not look generated. A plain word is left, since masking
/// it would take that word out of the code too.
pub(super) fn in_credential_file(line: &str) -> impl Iterator<Item = &str> {
    let named = NAMES.find_overlapping_iter(line).filter_map(|name| {
        let rest = &line[name.end()..line.floor_char_boundary(name.end() + REACH + LENGTHS.end)];
        // `.netrc` has only a space between the two.
        let after_space = rest.starts_with(' ').then(|| 1..1 + value_length(&rest[1..]));
        let value = if &line[name.range()] == ADDRESS {
            in_address(rest)
        } else {
            assigned(rest).or(after_space)
        };
        Some(&rest[value?])
    });
    // `.pgpass` has it as the fifth field.
    let fifth = line.splitn(5, ':').nth(4).filter(|field| value_length(field) == field.len());
    let values = named.chain(fifth).flat_map(maskable);
    values.filter(|value| !is_word(value) && value.bytes().any(|byte| byte.is_ascii_alphabetic()))
}

/// `user:PASSWORD@host`
fn in_address(rest: &str) -> Option<Range<usize>> {
    let authority = rest[..value_length(rest)].split('/').next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    Some(user.len() + 1..user.len() + 1 + password.len())
}

/// `_key"] = "VALUE"`, `: str = 'VALUE'`, `=VALUE`, `", "DEFAULT")`, `>VALUE</`
fn assigned(rest: &str) -> Option<Range<usize>> {
    let after_name =
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    let suffix = &rest[..rest.len() - after_name.len()];
    let suffix: String = suffix.chars().filter(char::is_ascii_alphabetic).collect();
    SUFFIXES.iter().find(|known| known.eq_ignore_ascii_case(&suffix))?;
    let operator = after_name.trim_start_matches(['"', '\'', ']', ' ', '\t']);
    let is_default = after_name.starts_with(['"', '\'']) && operator.starts_with(',');
    let is_assigned = is_default || after_name.starts_with('>') || operator.starts_with([':', '=']);
    let mut value =
        operator.get(1..).filter(|_| is_assigned)?.trim_start_matches(['=', '>', ' ', '\t']);
    if let Some((kind, after)) = value.split_once(" = ")
        && kind.len() <= 16
        && !kind.contains(['"', '\''])
    {
        value = after;
    }
    let value = value.strip_prefix("b\"").or(value.strip_prefix("b'")).unwrap_or(value);
    let quoted = quoted_length(value);
    let value = value.trim_start_matches(['"', '\'', '`']);
    let (start, length) = (rest.len() - value.len(), quoted.unwrap_or_else(|| value_length(value)));
    let is_code = value[length..].starts_with(['(', '[', '{']);
    (start <= REACH && !is_code).then_some(start..start + length)
}

fn quoted_length(text: &str) -> Option<usize> {
    let quote = text.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    let (value, _) = text[1..].split_once(quote)?;
    let is_plain = value.split(PUNCTUATION).all(|piece| value_length(piece) == piece.len());
    (is_plain && value.len() >= SHORTEST_PUNCTUATED).then_some(value.len())
}

fn value_length(text: &str) -> usize {
    let is_part = |byte: &u8| byte.is_ascii_graphic() && !b"\"'`()[]{}<>;,\\|".contains(byte);
    text.bytes().take_while(is_part).count()
}
