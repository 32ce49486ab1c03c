//! Reads the three kinds of reply. Fields that a release added may be missing, so that a model
//! which answers in an earlier form keeps working.

mod object;
#[cfg(test)]
mod tests;
mod thoughts;

use serde_json::{Map, Value};

pub use object::ReplyError;
use object::the_object;

use crate::report::{Grade, Severity};

/// A finder's entry, before it is checked against the diff.
#[derive(Clone, PartialEq, Eq)]
pub struct FinderEntry {
    pub file: String,
    pub line: i64,
    pub category: String,
    pub quote: String,
    pub title: String,
    pub summary: String,
    pub advice: String,
    pub look_up: Vec<String>,
    pub severity: Option<Severity>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VoteReply {
    pub keep: bool,
    pub explanation: String,
    pub grade: Grade,
}

/// One item for each entry of the list: `None` where it misses the schema.
pub fn findings(reply: &str) -> Result<Vec<Option<FinderEntry>>, ReplyError> {
    list(reply, "findings", |entry| {
        let text = |key| Some(entry.get(key)?.as_str()?.to_owned());
        let names = entry.get("lookUp").and_then(Value::as_array).into_iter().flatten();
        Some(FinderEntry {
            file: text("file")?,
            line: entry.get("line")?.as_i64()?,
            category: text("category")?,
            quote: text("quote")?,
            title: text("title").unwrap_or_default(),
            summary: text("summary").filter(|summary| !summary.trim().is_empty())?,
            advice: text("advice").unwrap_or_default(),
            look_up: names.filter_map(Value::as_str).map(String::from).collect(),
            severity: severity(entry),
        })
    })
}

/// The quote of each entry: `None` where it misses the schema.
pub fn instructions(reply: &str) -> Result<Vec<Option<String>>, ReplyError> {
    list(reply, "instructions", |entry| Some(entry.get("quote")?.as_str()?.to_owned()))
}

/// A part of the grade that is missing or unreadable counts as the strictest.
pub fn vote(reply: &str) -> Result<VoteReply, ReplyError> {
    let object = the_object(reply)?;
    let read = |vote: &Map<String, Value>| {
        let says = |key| vote.get(key).and_then(Value::as_bool);
        let strictest = Grade::STRICTEST;
        Some(VoteReply {
            keep: says("keep")?,
            explanation: vote.get("explanation").or(vote.get("reasoning"))?.as_str()?.to_owned(),
            grade: Grade {
                severity: severity(vote).unwrap_or(strictest.severity),
                introduced: says("introduced").unwrap_or(strictest.introduced),
                weakens: says("weakens").unwrap_or(strictest.weakens),
            },
        })
    };
    flat(&object).and_then(read).ok_or(ReplyError::WrongShape)
}

fn severity(object: &Map<String, Value>) -> Option<Severity> {
    serde_json::from_value(object.get("severity")?.as_str()?.trim().to_lowercase().into()).ok()
}

fn list<T>(
    reply: &str,
    key: &str,
    read: impl Fn(&Map<String, Value>) -> Option<T>,
) -> Result<Vec<Option<T>>, ReplyError> {
    let object = the_object(reply)?;
    let only_key = object.as_object().filter(|object| object.len() == 1);
    let entries =
        only_key.and_then(|object| object.get(key)?.as_array()).ok_or(ReplyError::WrongShape)?;
    Ok(entries.iter().map(|entry| flat(entry).and_then(&read)).collect())
}

/// The entry, unless something is nested in it: that could be another finding, which would go
/// unread. `lookUp` is a list, as `advice` is at times, and a grade of the wrong type only counts as unreadable.
fn flat(value: &Value) -> Option<&Map<String, Value>> {
    let is_nested = |value: &Value| value.is_object() || value.is_array();
    let is_flat = |(key, value): (&String, &Value)| match (key.as_str(), value) {
        ("lookUp" | "advice", Value::Array(items)) => !items.iter().any(is_nested),
        ("severity" | "introduced" | "weakens", _) => true,
        _ => !is_nested(value),
    };
    value.as_object().filter(|object| object.iter().all(is_flat))
}
