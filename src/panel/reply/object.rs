//! A reply holds exactly one JSON object. Nothing is repaired, because a repair can lose a finding.

use std::fmt;

use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::thoughts::without_thoughts;

const MAX_REPLY_CHARS: usize = 1_000_000;
const MAX_GROUPS: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReplyError {
    #[error("the reply is empty")]
    Empty,
    #[error("the reply is over {MAX_REPLY_CHARS} characters")]
    TooLong,
    #[error("the reply has over {MAX_GROUPS} groups in braces")]
    TooManyGroups,
    #[error("the reply holds no JSON object")]
    NoObject,
    #[error("the reply's JSON is damaged, unfinished or repeats a key")]
    Damaged,
    #[error("the reply holds two different JSON objects")]
    TwoObjects,
    #[error("the reply goes on with JSON after its object")]
    Trailing,
    #[error("the reply's object does not have the keys that were asked for")]
    WrongShape,
}

pub(super) fn the_object(reply: &str) -> Result<Value, ReplyError> {
    if reply.len() > MAX_REPLY_CHARS && reply.chars().nth(MAX_REPLY_CHARS).is_some() {
        return Err(ReplyError::TooLong);
    }
    if reply.trim().is_empty() {
        return Err(ReplyError::Empty);
    }
    let answer = without_thoughts(reply);
    let mut rest = answer.as_str();
    let mut found: Option<Value> = None;
    for _ in 0..=MAX_GROUPS {
        rest = if found.is_some() { past_prose(rest) } else { at_next_brace(rest) };
        if rest.is_empty() {
            return found.ok_or(ReplyError::NoObject);
        }
        let inside = rest.strip_prefix('{').map(str::trim_start);
        if inside.is_some_and(|inside| inside.is_empty() || inside.starts_with('"')) {
            let (object, after) = parse(rest)?;
            if *found.get_or_insert_with(|| object.clone()) != object {
                return Err(ReplyError::TwoObjects);
            }
            rest = after;
        } else if found.is_some() {
            return Err(ReplyError::Trailing);
        } else {
            rest = past_group(rest).ok_or(ReplyError::Damaged)?;
        }
    }
    Err(ReplyError::TooManyGroups)
}

fn at_next_brace(text: &str) -> &str {
    text.find('{').map_or("", |at| &text[at..])
}

/// A quote, brace or bracket after the object may be the rest of one that closed too early.
fn past_prose(text: &str) -> &str {
    text.find(['"', '{', '}', '[', ']']).map_or("", |at| &text[at..])
}

/// Past braces that belong to prose.
fn past_group(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(&text[end + 1..])
}

fn parse(text: &str) -> Result<(Value, &str), ReplyError> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<NoRepeatedKeys>();
    values.next().and_then(Result::ok).ok_or(ReplyError::Damaged)?;
    let (json, after) = text.split_at(values.byte_offset());
    Ok((serde_json::from_str(json).map_err(|_| ReplyError::Damaged)?, after))
}

/// `Value` keeps the last of two equal keys, which would let a second `findings` empty the first.
struct NoRepeatedKeys;

impl<'de> Deserialize<'de> for NoRepeatedKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self)
    }
}

impl<'de> Visitor<'de> for NoRepeatedKeys {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let mut keys = std::collections::HashSet::new();
        while let Some((key, Self)) = map.next_entry::<String, Self>()? {
            if !keys.insert(key) {
                return Err(de::Error::custom("a key is repeated"));
            }
        }
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self, A::Error> {
        while items.next_element::<Self>()?.is_some() {}
        Ok(self)
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_bool<E>(self, _: bool) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_i64<E>(self, _: i64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_u64<E>(self, _: u64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_f64<E>(self, _: f64) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }
}
