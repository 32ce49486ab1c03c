//! Reads what git and diff write. Every line of the input ends up in a file's section or in a
//! message, or the input is refused with the line and the cause.

mod binary;
mod error;
mod hunks;
mod input;
mod names;
mod quoting;
mod remark;
mod section;

pub use error::DiffError;
pub use names::unquote;

use super::{Body, Diff, FileDiff, MAX_DIFF_BYTES, Mode};
use crate::text::Untrusted;
use binary::{BinaryFiles, BinaryPatch};
use input::DiffLines;

impl Diff {
    /// Reads a unified diff, or a series of them with the text between. Blank input has no files.
    pub fn parse(bytes: &[u8]) -> Result<Self, DiffError> {
        if bytes.len() > MAX_DIFF_BYTES {
            return Err(DiffError::TooLarge);
        }
        // A byte order mark overrides UTF-8, as in the UTF-16 that PowerShell writes.
        let (text, encoding, _) = encoding_rs::UTF_8.decode(bytes);
        if encoding != encoding_rs::UTF_8 && memchr::memmem::find(bytes, b"\n@@ -").is_some() {
            return Err(DiffError::MixedEncodings);
        }
        let text = input::uncoloured(text);
        match DiffParser::new(&text).read() {
            Err(_) if !text.contains('\n') && text.contains("\r@@ -") => Err(DiffError::LoneCr),
            Err(
                error @ (DiffError::NotADiff { .. }
                | DiffError::MessageOnly { .. }
                | DiffError::Quoted { .. }),
            ) => quoting::unquoted(&text)
                .unwrap_or(Err(error))
                .and_then(|it| DiffParser::new(&it).read()),
            read => read,
        }
    }
}

/// A file's section, and the patch of one that the diff calls binary.
type ParsedSection = (FileDiff, Option<BinaryPatch>);

/// What came before a line outside any section, which decides whether it may be taken for prose.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ProseContext {
    Start,
    /// In a commit's header or message, which may say anything.
    Message,
    /// After a section, with at most blank and indented lines between.
    AfterSection,
    /// After a section and some prose.
    Between,
}

struct DiffParser<'a> {
    input: DiffLines<'a>,
    context: ProseContext,
    previous: &'a str,
    first_prose: Option<(usize, &'a str)>,
    message: String,
    messages: Vec<Untrusted>,
    files: Vec<FileDiff>,
    binary_files: BinaryFiles,
}

impl<'a> DiffParser<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            input: DiffLines::new(text),
            context: ProseContext::Start,
            previous: "",
            first_prose: None,
            message: String::new(),
            messages: Vec::new(),
            files: Vec::new(),
            binary_files: BinaryFiles::new(),
        }
    }

    fn read(mut self) -> Result<Diff, DiffError> {
        while let Some(text) = self.input.peek() {
            // Where saved files were joined, each brings its own byte order mark.
            if self.input.skip_byte_order_mark() {
                continue;
            }
            if let Some((file, patch)) = self.section(text)? {
                self.files.extend(match patch {
                    Some(patch) => self.binary_files.of_patch(&file, patch),
                    None => self.binary_files.of_lines(file),
                });
                self.end_message();
                self.context = ProseContext::AfterSection;
            } else {
                self.prose(text)?;
            }
            self.previous = text;
        }
        self.end_message();
        let has_wide_hunk = |text: &Untrusted| text.expose().contains("@\0@\0 \0-");
        if !self.files.is_empty() && self.messages.iter().any(has_wide_hunk) {
            return Err(DiffError::MixedEncodings);
        }
        match self.first_prose.filter(|_| self.files.is_empty()) {
            Some((line, text)) if text.contains('\0') => Err(DiffError::NotText { line }),
            Some((line, text)) if starts_commit(text) => Err(DiffError::MessageOnly { line }),
            Some((line, _)) => Err(DiffError::NotADiff { line }),
            None => Ok(Diff::new(self.files, self.messages)),
        }
    }

    /// Reads the section that starts at this line, if one does.
    fn section(&mut self, text: &str) -> Result<Option<ParsedSection>, DiffError> {
        let line = self.input.number();
        let in_message = self.context == ProseContext::Message;
        if text.starts_with("diff --git ") {
            section::git(&mut self.input).map(Some)
        } else if text.starts_with("--- ")
            && self.input.look(1).starts_with("+++ ")
            && (!in_message || self.input.look(2).starts_with("@@"))
        {
            section::plain(&mut self.input).map(|file| Some((file, None)))
        } else if text.starts_with("@@ -") {
            if !self.files.is_empty() {
                return Err(DiffError::Hunk { line, cause: "has no file header before it" });
            }
            let unnamed = Some(section::version("", Mode::Regular));
            let lines = hunks::read(&mut self.input)?;
            Ok(Some((FileDiff::new(unnamed.clone(), unnamed, Body::Text, lines), None)))
        } else if !in_message && let Some(file) = remark::read(text) {
            self.input.advance();
            let patch = (*file.body() == Body::Binary).then(BinaryPatch::default);
            Ok(Some((section::checked(file, line)?, patch)))
        } else {
            Ok(None)
        }
    }

    fn prose(&mut self, text: &'a str) -> Result<(), DiffError> {
        let line = self.input.number();
        if let Some(error) = self.refuse_as_prose(text, line) {
            return Err(error);
        }
        if starts_commit(text) {
            self.context = ProseContext::Message;
        } else if self.context == ProseContext::AfterSection
            && !text.is_empty()
            && !text.starts_with(' ')
        {
            self.context = ProseContext::Between;
        }
        if self.first_prose.is_none() && !text.trim().is_empty() {
            self.first_prose = Some((line, text));
        }
        self.message.extend([text, "\n"]);
        self.input.advance();
        Ok(())
    }

    /// Refuses a line that would leave a change unread if it were taken for prose.
    fn refuse_as_prose(&self, text: &str, line: usize) -> Option<DiffError> {
        let combined = ["diff --cc ", "diff --combined ", "@@@ -", "* Unmerged path "];
        if combined.iter().any(|start| text.starts_with(start)) {
            return Some(DiffError::Combined { line });
        }
        if self.context != ProseContext::Message
            && quoting::margin(text).is_some_and(|it| !it.is_empty())
        {
            return Some(DiffError::Quoted { line });
        }
        if is_encoding_header(text) {
            return Some(DiffError::EncodedMail { line });
        }
        let context_hunk = text == "***************" && self.previous.starts_with("--- ");
        if context_hunk || (self.previous.starts_with("diff ") && is_ed_command(text)) {
            return Some(DiffError::NotUnified { line });
        }
        // A mail's signature, or the boundary of its attachment.
        let separator = matches!(text.trim_end(), "--" | "---")
            || (self.previous.is_empty() && text.starts_with("--"));
        let stray = match self.context {
            ProseContext::Start | ProseContext::Message => false,
            ProseContext::AfterSection => text.starts_with(['+', '-']) && !separator,
            ProseContext::Between => text.starts_with('+'),
        };
        stray.then_some(DiffError::StrayLine { line })
    }

    fn end_message(&mut self) {
        if !self.message.trim().is_empty() {
            self.messages.push(self.message.as_str().into());
        }
        self.message.clear();
    }
}

fn starts_commit(text: &str) -> bool {
    ["commit ", "From ", "From: ", "Subject: "].iter().any(|start| text.starts_with(start))
}

fn is_encoding_header(text: &str) -> bool {
    text.split_once(':').is_some_and(|(name, value)| {
        name.eq_ignore_ascii_case("content-transfer-encoding")
            && ["base64", "quoted-printable"].iter().any(|e| e.eq_ignore_ascii_case(value.trim()))
    })
}

/// As `3,4c3`, which starts a hunk of diff's default format.
fn is_ed_command(text: &str) -> bool {
    let is_range = |s: &str| !s.is_empty() && s.bytes().all(|b| b.is_ascii_digit() || b == b',');
    text.split_once(['a', 'c', 'd']).is_some_and(|(old, new)| is_range(old) && is_range(new))
}
