//! JSON that is inert in a terminal or a CI log, and parses back to the same data.

use std::fmt::Write;

use serde::Serialize;

use super::{is_hidden, markers};

pub fn json_pretty(value: &impl Serialize) -> String {
    inert(serde_json::to_string_pretty(value))
}

pub fn json_line(value: &impl Serialize) -> String {
    inert(serde_json::to_string(value))
}

/// Hidden characters and markers can stand only inside strings, where an escape means the same.
fn inert(json: serde_json::Result<String>) -> String {
    let json = json.expect("our types have string keys and no fallible fields");
    let mut escaped = String::with_capacity(json.len());
    for c in json.chars() {
        if c != '\n' && is_hidden(c) {
            for unit in c.encode_utf16(&mut [0; 2]) {
                let _ = write!(escaped, "\\u{unit:04x}");
            }
        } else {
            escaped.push(c);
        }
    }
    markers::rewritten(&escaped, r"\u005b", r"\u005f").into_owned()
}
