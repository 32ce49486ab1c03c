//! Lines for a terminal or a CI log. Each starts with fixed words, so none can start a command.

use super::{Untrusted, cut, markers, shapes, show_hidden};

/// The runner cuts an annotation at 4,096 UTF-16 units, and nobody reads a longer log line.
const FIELD_CHARS: usize = 2000;

/// One line of untrusted text that cannot act in a terminal. It must not start a line.
pub fn terminal_text(text: &Untrusted, limit: usize) -> String {
    let masked = shapes::mask(text.expose());
    markers::defuse(&show_hidden(&cut(&masked, limit))).into_owned()
}

/// One line of the log, built from literals, numbers and encoded text.
#[derive(Clone, Debug)]
#[must_use]
pub struct LogLine(String);

impl LogLine {
    pub fn new(words: &'static str) -> Self {
        Self(words.to_owned())
    }

    pub fn words(mut self, words: &'static str) -> Self {
        self.0.push_str(words);
        self
    }

    pub fn number(mut self, number: u64) -> Self {
        self.0.push_str(&number.to_string());
        self
    }

    pub fn text(mut self, text: &Untrusted) -> Self {
        self.0.push_str(&terminal_text(text, FIELD_CHARS));
        self
    }

    /// The line, without a line end.
    pub fn finish(&self) -> String {
        // Two harmless fields can spell a marker together.
        markers::defuse(&self.0).into_owned()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    Error,
    Warning,
    Notice,
}

/// A GitHub Actions annotation, which is the only workflow command that quorum writes.
#[derive(Clone, Debug)]
pub struct Annotation {
    pub level: Level,
    pub title: LogLine,
    pub file: Option<Untrusted>,
    pub line: Option<u32>,
    pub message: LogLine,
}

impl Annotation {
    /// The command, without a line end.
    pub fn finish(&self) -> String {
        let name = match self.level {
            Level::Error => "error",
            Level::Warning => "warning",
            Level::Notice => "notice",
        };
        let mut command = format!("::{name} ");
        if let Some(file) = &self.file {
            command += &format!("file={},", escape_property(&terminal_text(file, FIELD_CHARS)));
            if let Some(line) = self.line {
                command += &format!("line={line},");
            }
        }
        let title = escape_property(&self.title.finish());
        format!("{command}title={title}::{}", escape_data(&self.message.finish()))
    }
}

/// Line ends need no escape here: a `LogLine` shows them as `<U+000A>`.
fn escape_data(text: &str) -> String {
    text.replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape_data(text).replace(':', "%3A").replace(',', "%2C")
}
