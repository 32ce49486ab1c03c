//! Generated values that are assigned to a name such as `password`, or stand in an address.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, Match};
use regex::Regex;

use super::literal::{QuoteTracker, STATIC, is_literal};
use super::randomness::{
    generated_runs, has_words, is_placeholder, looks_generated, looks_generated_with_marks,
};

const LENGTHS: Range<usize> = 12..257;
/// How far after the name its value may start.
const MAX_DISTANCE: usize = 48;
const ADDRESS: &str = "://";
/// These end a value, unless quotes or the end of its line show where it ends.
const BRACKETS: [char; 11] = ['(', ')', '[', ']', '{', '}', '<', '>', ';', ',', '|'];
/// Variables, paths and references start with these.
const LEADING_MARKS: [char; 5] = ['$', '%', '/', '.', '@'];

/// What may follow a name without making it the name of something else, as `_url` or `_hash` does.
const SUFFIXES: [&str; 8] = ["", "s", "key", "keybase", "accesskey", "value", "string", "prod"];

static NAMES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let names = [
        ADDRESS,
        "password",
        "passwd",
        "passphrase",
        "pass",
        "pwd",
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

/// What leads from a name to its quoted value, where that is more than an operator.
static OTHER_LEADS: LazyLock<Regex> = LazyLock::new(|| {
    let leads = [
        // A declaration in Go, C or C#.
        r"( string|\[[0-9]*\]| \{ get; [a-z]+; \}) = @?| = @",
        // A default for a variable of the environment.
        r#"['"]?[\])]? (\|\||\?\?|or) "#,
        // A setter, a macro and an XML setting.
        r#"\(| +|" value="#,
    ];
    Regex::new(&format!(r#"^({})["']"#, leads.join("|"))).expect("the pattern is fixed")
});

#[derive(Clone)]
pub struct Password {
    pub range: Range<usize>,
    /// It stands in a quoted literal that has no interpolation, so none of it is code.
    pub is_literal: bool,
    /// It looks generated and its name says what it is. Any other is masked and not reported.
    pub is_certain: bool,
}

/// Finds each password in a line. One may be found more than once.
pub fn find(line: &str) -> impl Iterator<Item = Password> {
    let mut quotes = QuoteTracker::default();
    // `PublicKeyToken` and the like name something that is meant to be seen.
    let is_public = |name: &Match| line[..name.start()].ends_with("PublicKey");
    NAMES.find_overlapping_iter(line).filter(move |name| !is_public(name)).filter_map(move |name| {
        let value = value_after(line, name);
        let certain = value.clone().and_then(|value| {
            let is_secret = |range: &Range<usize>| is_secret(&line[range.clone()]);
            let is_code = line[value.end..].starts_with(['(', '[', '{']);
            match delimited(line, name, value.start) {
                Some(whole) if is_secret(&whole) && !ends_a_statement(line, &whole) => Some(whole),
                // The start alone shows it to be a password, and the rest must not stay in view.
                whole if !is_code && is_secret(&value) => {
                    let rest = whole.and_then(|whole| line.get(value.end..whole.end));
                    let more = rest.unwrap_or_default().trim_end_matches([';', ',']).len();
                    Some(value.start..value.end + more)
                }
                _ => None,
            }
        });
        let is_certain = certain.is_some();
        let range = certain.or_else(|| literal_near(line, name, value.map(|value| value.start)))?;
        let is_literal = is_literal(line, &range, &mut quotes);
        // No finding tells of an uncertain one, so a literal that reads as code keeps its words.
        let is_password = is_certain || is_literal;
        let is_literal = is_literal && (is_certain || !has_words(&line[range.clone()]));
        is_password.then_some(Password { range, is_literal, is_certain })
    })
}

/// A quoted value that may be a password: the name's own, if it is more than words, or a generated
/// one shortly after the name, as in `password_admin = Secret("VALUE")`.
fn literal_near(line: &str, name: Match, own_start: Option<usize>) -> Option<Range<usize>> {
    let near = &line[name.end()..line.floor_char_boundary(name.end() + MAX_DISTANCE)];
    let starts = near.match_indices(['"', '\'']).map(|(at, _)| name.end() + at + 1);
    starts.filter_map(|start| delimited(line, name, start)).find(|range| {
        let value = &line[range.clone()];
        let is_random = || {
            let random: usize = generated_runs(value).iter().map(Range::len).sum();
            LENGTHS.contains(&value.len()) && random * 2 > value.len() && !is_placeholder(value)
        };
        &line[name.range()] != ADDRESS
            && !value.contains('\\')
            && (is_secret(value) || own_start == Some(range.start) && is_random())
    })
}

/// Finds the passwords in a line of a file of logins, where they need not look generated. Plain
/// words, and what follows a shell's `&` or `$`, are left out, since they may be code.
pub fn in_credential_file(line: &str) -> impl Iterator<Item = Range<usize>> {
    let named = NAMES.find_overlapping_iter(line).filter_map(|name| {
        // `.netrc` has only a space between the two.
        let start = name.end() + 1;
        let after_space = || line[name.end()..].starts_with(' ').then(|| plain_value(line, start));
        value_after(line, name).or_else(after_space)
    });
    // `.pgpass` has it as the fifth field.
    let fifth = line.splitn(5, ':').nth(4).map(|field| plain_value(line, line.len() - field.len()));
    let values = named.chain(fifth.filter(|field| field.end == line.len()));
    values.filter_map(|Range { start, end }| {
        let value = line[start..end].split(['&', '$']).next()?;
        let is_words = value.split(['!', '=']).all(|word| {
            word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_.-/".contains(&byte))
        });
        let has_letter = value.bytes().any(|byte| byte.is_ascii_alphabetic());
        (has_letter && !is_words).then_some(start..start + value.len())
    })
}

fn is_secret(value: &str) -> bool {
    let has_marks = value.starts_with(LEADING_MARKS) || value.contains(BRACKETS);
    LENGTHS.contains(&value.len())
        && !value.contains(ADDRESS)
        && !is_path(value)
        && !is_member(value)
        && (!has_marks && looks_generated(value) || looks_generated_with_marks(value))
        && !is_placeholder(value)
        && !is_hashed_or_encrypted(value)
        && (has_marks
            || value.contains(['!', '#', '$', '%', '&', '*', '@', '^'])
            || !generated_runs(value).is_empty())
}

/// `/api/v2/OAuth2` or `./certs/Key_2X9R.p8`: it starts with a folder that is a word.
fn is_path(value: &str) -> bool {
    let below = value.trim_start_matches(['.', '~']).strip_prefix('/');
    below.and_then(|rest| rest.split_once('/')).is_some_and(|(folder, _)| {
        folder.len() > 2 && folder.bytes().all(|byte| byte.is_ascii_lowercase())
    })
}

/// `*config.MaxTokens` or `&user.token`: names and dots, behind at most one operator.
fn is_member(value: &str) -> bool {
    let names = value.strip_prefix(['*', '&', '!', '@', '$']).unwrap_or(value);
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_')
            && generated_runs(name).is_empty()
    };
    names.split('.').all(is_name)
}

/// `$2b$12$...` and `$argon2id$...` as crypt writes them, or wrapped as `ENC(...)` or `{cipher}...`.
fn is_hashed_or_encrypted(value: &str) -> bool {
    let scheme = |open: char, close: char| {
        Some(value.strip_prefix(open)?.split_once(close)?).filter(|(name, rest)| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
                && rest.len() >= 20
                && rest
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"$./+=,".contains(&byte))
        })
    };
    value.starts_with("ENC(")
        || value.starts_with("ENC[")
        || scheme('$', '$').or(scheme('{', '}')).is_some()
}

/// The value that a name introduces, up to the first space, quote or bracket.
fn value_after(line: &str, name: Match) -> Option<Range<usize>> {
    let end = line.floor_char_boundary(name.end() + MAX_DISTANCE + LENGTHS.end);
    let rest = &line[name.end()..end];
    match &line[name.range()] {
        ADDRESS => in_address(rest).map(|at| name.end() + at.start..name.end() + at.end),
        word if word.ends_with(' ') => Some(plain_value(line, name.end())),
        word => {
            // `--password VALUE`, and "the password is VALUE"
            let in_words = || rest.strip_prefix(" is ").or(rest.strip_prefix(' '));
            let in_words = || in_words().filter(|_| word.eq_ignore_ascii_case("password"));
            let start = assigned(&line[..name.start()], rest)
                .or_else(|| Some(rest.len() - in_words()?.len()))?;
            Some(plain_value(line, name.end() + start))
        }
    }
}

/// The value at `start` with its brackets, where its end is clear: in quotes, in a tag, in a
/// connection string, or on a line that holds only `NAME=VALUE`.
fn delimited(line: &str, name: Match, start: usize) -> Option<Range<usize>> {
    let is_part = |byte: &u8| byte.is_ascii_graphic() && !b"\"'`\\".contains(byte);
    let end = start + line[start..].bytes().take(LENGTHS.end).take_while(is_part).count();
    let (before, value) = (&line[..name.start()], &line[start..end]);
    let length = match line[..start].chars().next_back()? {
        // An escaped quote is that of JSON inside a string, whose end an escape would hide.
        '"' | '\'' if line[..start - 1].ends_with('\\') => None,
        quote @ ('"' | '\'' | '`') => quoted_length(&line.as_bytes()[start..], quote as u8),
        '>' => value.find("</"),
        '=' if before.ends_with(';') && line[name.start()..].starts_with('P') => value.find(';'),
        _ if before.len() > MAX_DISTANCE => None,
        _ => {
            let key = before.trim_start_matches(['\u{FEFF}', '\t', ' ', '-']);
            let key = ["export ", "ENV ", "ARG "]
                .iter()
                .find_map(|it| key.strip_prefix(it))
                .unwrap_or(key);
            let after = line[end..].trim_start();
            let is_alone =
                key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
                    && (after.is_empty() || after.starts_with('#'));
            is_alone.then_some(value.len())
        }
    };
    Some(start..start + length?)
}

/// The bytes before the closing quote. A space, or an escape such as `\d` or `\u`, shows that
/// it is prose or a pattern.
fn quoted_length(text: &[u8], quote: u8) -> Option<usize> {
    let mut at = 0;
    while at < LENGTHS.end {
        at += match text.get(at..)? {
            [byte, ..] if *byte == quote => return Some(at),
            [b'\\', b'\\' | b'"' | b'\'', ..] => 2,
            [byte, ..] if byte.is_ascii_graphic() && *byte != b'\\' => 1,
            _ => return None,
        };
    }
    None
}

/// Whether a value with no quote or tag after it ends as a statement or a last argument does.
fn ends_a_statement(line: &str, value: &Range<usize>) -> bool {
    let text = &line[value.clone()];
    let count = |bracket| text.trim_end_matches(['(', '{']).matches(bracket).count();
    let is_paired = [('(', ')'), ('[', ']'), ('{', '}')].iter().all(|&(a, b)| count(a) == count(b));
    text.ends_with([')', ']', ';', ',', '(', '{'])
        && (is_paired || text.trim_end_matches([',', ';']).ends_with("))"))
        && !line[value.end..].starts_with(['"', '\'', '`', '<', ';'])
}

/// `user:PASSWORD@host`
fn in_address(rest: &str) -> Option<Range<usize>> {
    let authority = rest[..rest.bytes().take_while(is_plain).count()].split('/').next()?;
    let (user, password) = authority.rsplit_once('@')?.0.split_once(':')?;
    Some(user.len() + 1..user.len() + 1 + password.len())
}

/// Where the value starts in `_key"] = "VALUE"`, `: str = 'VALUE'`, `=VALUE`, `", "DEFAULT")` or
/// `>VALUE</`. `before` is the line up to the name.
fn assigned(before: &str, rest: &str) -> Option<usize> {
    let after_name =
        rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "_-".contains(c));
    let suffix = &rest[..rest.len() - after_name.len()];
    let suffix: String = suffix.chars().filter(char::is_ascii_alphabetic).collect();
    SUFFIXES.iter().find(|known| known.eq_ignore_ascii_case(&suffix))?;
    // A call, a space and an attribute lead to many other values too.
    let is_meant = |lead: &str| match lead.trim_end_matches(['"', '\'']).trim() {
        "(" => before.ends_with("set"),
        "" => before.starts_with("#define "),
        "\" value=" => before.rsplit_once('"').is_some_and(|(start, _)| start.ends_with("key=")),
        _ => true,
    };
    if let Some(lead) = OTHER_LEADS.find(after_name).filter(|lead| is_meant(lead.as_str())) {
        return Some(rest.len() - after_name.len() + lead.end());
    }
    let operator = after_name.trim_start_matches(['"', '\'', '\\', '*', ']', ' ', '\t']);
    let is_default = after_name.starts_with(['"', '\'']) && operator.starts_with(',');
    let is_assigned = is_default || after_name.starts_with('>') || operator.starts_with([':', '=']);
    let mut value =
        operator.get(1..).filter(|_| is_assigned)?.trim_start_matches(['=', '>', ' ', '\t']);
    // The end of `**Password:**`, and the escape of a quote in embedded JSON.
    value = value.strip_prefix("** ").unwrap_or(value).trim_start_matches('\\');
    if let Some((kind, after)) = value.split_once(" = ")
        && kind.len() <= 16
        && !kind.trim_start_matches(STATIC).contains(['"', '\''])
    {
        value = after;
    }
    let prefixed = value.strip_prefix(['b', 'r']).filter(|rest| rest.starts_with(['"', '\'']));
    let value = prefixed.unwrap_or(value).trim_start_matches(['"', '\'', '`']);
    Some(rest.len() - value.len()).filter(|&start| start <= MAX_DISTANCE)
}

fn plain_value(line: &str, start: usize) -> Range<usize> {
    start..start + line[start..].bytes().take(LENGTHS.end).take_while(is_plain).count()
}

fn is_plain(byte: &u8) -> bool {
    byte.is_ascii_graphic() && !b"\"'`\\".contains(byte) && !BRACKETS.contains(&char::from(*byte))
}
