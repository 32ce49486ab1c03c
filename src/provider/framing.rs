//! Splits a response body into JSON events. The bytes decide the framing, not the request or the
//! content type, since some gateways always stream and others never do.
//!
//! It reads server-sent events, one object on each line, one JSON value, and a list of events.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::model::{Failure, FailureKind};

/// Room for the longest reply that is parsed, a million characters, with every one escaped.
pub(super) const MAX_EVENT_BYTES: usize = 8 << 20;

const SSE_FIELDS: [&[u8]; 5] = [b"data:", b"event:", b"id:", b"retry:", b":"];

#[derive(Default)]
pub(super) struct EventDecoder {
    framing: Framing,
    /// The line that has not ended yet.
    line: Vec<u8>,
    /// The JSON text that has not been parsed yet.
    data: Vec<u8>,
    events: usize,
    saw_sse_data: bool,
    saw_done: bool,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Framing {
    #[default]
    Unknown,
    /// Server-sent events, or one object on each line.
    Lines,
    /// JSON that can be parsed only once the body has ended.
    Whole,
}

impl EventDecoder {
    /// The events that `chunk` completes.
    pub fn push(&mut self, chunk: &[u8]) -> Result<Vec<Value>, Failure> {
        let mut events = Vec::new();
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if self.line.len() + self.data.len() > MAX_EVENT_BYTES {
                return Err(Failure::new(FailureKind::Rejected, "the server sent more than 8 MiB"));
            }
            if piece.ends_with(b"\n") && !self.saw_done {
                self.end_line(&mut events)?;
            }
        }
        Ok(events)
    }

    /// The events that the end of the body completes.
    pub fn finish(&mut self) -> Result<Vec<Value>, Failure> {
        let mut events = Vec::new();
        self.end_line(&mut events)?;
        self.parse_data(&mut events)?;
        if self.events == 0 {
            return Err(Failure::new(FailureKind::Outage, "the server sent an empty body"));
        }
        Ok(events)
    }

    pub fn is_stream(&self) -> bool {
        self.saw_sse_data || self.events > 1
    }

    /// Whether OpenAI's `data: [DONE]` has come.
    pub fn saw_done(&self) -> bool {
        self.saw_done
    }

    fn end_line(&mut self, events: &mut Vec<Value>) -> Result<(), Failure> {
        let line = std::mem::take(&mut self.line);
        let text = line.trim_ascii();
        if self.framing == Framing::Unknown && !text.is_empty() {
            let is_event = SSE_FIELDS.iter().any(|field| text.starts_with(field))
                || (text.starts_with(b"{") && serde_json::from_slice::<IgnoredAny>(text).is_ok());
            self.framing = if is_event { Framing::Lines } else { Framing::Whole };
        }
        if self.framing == Framing::Whole {
            self.data.extend_from_slice(&line);
            return Ok(());
        }
        if let Some(data) = text.strip_prefix(b"data:") {
            self.saw_sse_data = true;
            if data.trim_ascii() != b"[DONE]" {
                self.data.extend_from_slice(data);
                return Ok(());
            }
            self.saw_done = true;
        } else if text.starts_with(b"{") {
            self.data.extend_from_slice(text);
        } else if !text.is_empty() {
            return Ok(());
        }
        self.parse_data(events)
    }

    fn parse_data(&mut self, events: &mut Vec<Value>) -> Result<(), Failure> {
        let known = events.len();
        for value in Deserializer::from_slice(&std::mem::take(&mut self.data)).into_iter() {
            match value {
                Ok(Value::Array(list)) => events.extend(list),
                Ok(event) => events.push(event),
                // Where no length was stated, a connection that broke looks like the body's end.
                Err(error) if error.is_eof() || self.is_stream() => {
                    return Err(Failure::new(FailureKind::Outage, "the server's answer broke off"));
                }
                Err(_) => {
                    let failure =
                        Failure::new(FailureKind::Rejected, "the server's answer is not JSON");
                    return Err(failure.with_advice("check baseUrl and protocol"));
                }
            }
        }
        self.events += events.len() - known;
        Ok(())
    }
}
