//! Markdown in which only literals are markup.
//!
//! Untrusted text goes into a code span, a fenced block, or prose that is escaped word by word.

use super::prose::{self, Inline};
use super::{Untrusted, cut, markers, shapes, show_hidden};

const SPAN_CHARS: usize = 1000;
const BLOCK_CHARS: usize = 4000;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Markdown(String);

impl Markdown {
    pub(crate) fn markup(&mut self, literal: &'static str) -> &mut Self {
        self.0.push_str(literal);
        self
    }

    pub fn number(&mut self, number: u64) -> &mut Self {
        self.0.push_str(&number.to_string());
        self
    }

    pub(crate) fn append(&mut self, other: &Markdown) -> &mut Self {
        self.0.push_str(&other.0);
        self
    }

    /// An inline code span. Not for a table cell, or a line that starts with HTML.
    pub fn code(&mut self, text: &Untrusted) -> &mut Self {
        self.span(&one_line(text))
    }

    /// Code in a table cell. A pipe would end the cell even inside a span, so it stands between
    /// two spans as an entity.
    pub fn cell(&mut self, text: &Untrusted) -> &mut Self {
        for (index, part) in one_line(text).split('|').enumerate() {
            if index > 0 {
                self.markup("&#124;");
            }
            if !part.is_empty() {
                self.span(part);
            }
        }
        self
    }

    /// Sentences on one line, with their own code spans. Not for a table cell.
    pub(crate) fn prose(&mut self, text: &Untrusted) -> &mut Self {
        for inline in prose::inlines(&one_line(text)) {
            match inline {
                Inline::Text(escaped) => self.0.push_str(&escaped),
                Inline::Code(code) => _ = self.span(code),
            }
        }
        self
    }

    /// A fenced block at the top level, coloured by `+` and `-`, in which no line starts a command.
    pub fn diff(&mut self, text: &Untrusted) -> &mut Self {
        let masked = shapes::mask(text.expose());
        let mut body = String::new();
        for line in cut(&masked, BLOCK_CHARS).split('\n') {
            let line = show_hidden(line);
            if markers::starts_a_command(&line) {
                body.push('\\');
            }
            body.push_str(&limit_backtick_runs(&markers::defuse(&line)));
            body.push('\n');
        }
        self.fence("diff", &body)
    }

    /// A fenced block of JSON, uncut. No line of JSON can start a command.
    pub fn json(&mut self, value: &impl serde::Serialize) -> &mut Self {
        self.fence("json", &(super::json_line(value).replace('`', r"\u0060") + "\n"))
    }

    /// A block that a forge can apply as it stands. `None` where encoding would change the code.
    pub(crate) fn suggestion(info: &str, code: &Untrusted) -> Option<Self> {
        let code = code.expose();
        let plain_info = info.bytes().all(|b| b.is_ascii_alphanumeric() || b":+-".contains(&b));
        let inert = |line: &str| {
            !markers::starts_a_command(line)
                && limit_backtick_runs(&markers::defuse(&show_hidden(line))) == line
        };
        let exact = code.len() <= BLOCK_CHARS && shapes::mask(code) == code;
        (plain_info && exact && code.split('\n').all(inert)).then(|| {
            let mut block = Self::default();
            block.fence(info, &format!("{code}\n"));
            block
        })
    }

    /// An HTML comment on a line of its own. `payload` is hex, so it cannot end the comment.
    pub fn comment(&mut self, name: &'static str, payload: &[u8]) -> &mut Self {
        self.0.push_str(&format!("<!-- {name} {} -->\n", hex::encode(payload)));
        self
    }

    /// The size in bytes, which is never below the size in characters.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn finish(self) -> String {
        self.0
    }

    fn span(&mut self, line: &str) -> &mut Self {
        if self.0.ends_with(['`', '\\']) {
            self.0.push(' ');
        }
        let ticks = "`".repeat(longest_backtick_run(line) + 1);
        let padded = line.is_empty() || line.starts_with(['`', ' ']) || line.ends_with(['`', ' ']);
        let pad = if padded { " " } else { "" };
        self.0.push_str(&format!("{ticks}{pad}{line}{pad}{ticks}"));
        self
    }

    fn fence(&mut self, info: &str, body: &str) -> &mut Self {
        while !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
        let ticks = "`".repeat(longest_backtick_run(body).max(2) + 1);
        self.0.push_str(&format!("{ticks}{info}\n{body}{ticks}\n\n"));
        self
    }
}

fn one_line(text: &Untrusted) -> String {
    limit_backtick_runs(&super::terminal_text(text, SPAN_CHARS))
}

/// Breaks up long runs of backticks. GitHub's parser caps a delimiter's length, so no longer
/// delimiter could enclose them.
fn limit_backtick_runs(line: &str) -> String {
    line.replace(&"`".repeat(32), &format!("{}<U+0060>", "`".repeat(31)))
}

fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}
