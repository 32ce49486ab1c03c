//! One whole file that related code may come from. What is derived from it is made on first use.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::index::FileId;
use super::paths::is_prose;
use crate::diff::{FileDiff, is_refused};
use crate::syntax::{
    DefinitionKind, Import, Language, MAX_PARSE_BYTES, Outline, Parsed, blank_text,
};
use crate::text::{Redactor, Untrusted};

/// A smaller file is always parsed.
const CHEAP_TO_PARSE_BYTES: usize = 8 << 10;

pub(super) struct SourceFile {
    pub path: Untrusted,
    pub text: Untrusted,
    pub language: Option<Language>,
    /// Most of it is added lines, which the diff shows. A parse would cost much and add little.
    is_mostly_new: bool,
    outline: OnceLock<(Arc<Outline>, bool)>,
    header: OnceLock<Arc<Outline>>,
    lines: OnceLock<NumberedText>,
    /// Masked, with and without comments.
    for_model: [OnceLock<NumberedText>; 2],
    /// The files of each import, in the order of [`SourceFile::imports`].
    pub imported: OnceLock<Vec<Vec<FileId>>>,
    /// What other packages of a workspace call the package of this file.
    pub package: OnceLock<Option<String>>,
}

/// A text whose lines are found by number.
pub(super) struct NumberedText {
    text: Untrusted,
    /// Line `n` is the bytes from `ends[n - 1]` to `ends[n]`. A text can have millions, and is
    /// capped far below 4 GiB.
    ends: Vec<u32>,
}

impl SourceFile {
    pub fn new(path: Untrusted, text: Untrusted) -> Self {
        Self {
            language: Language::detect(path.expose(), text.expose()),
            path,
            text,
            is_mostly_new: false,
            outline: OnceLock::new(),
            header: OnceLock::new(),
            lines: OnceLock::new(),
            for_model: Default::default(),
            imported: OnceLock::new(),
            package: OnceLock::new(),
        }
    }

    /// The file after the change. It is empty if it was deleted, is a link or is not at hand.
    /// `None` for a credential file: neither a change to one nor a rename opens the rest of it.
    pub fn changed(file: &FileDiff) -> Option<Self> {
        let mut paths = [file.path()].into_iter().chain(file.renamed_from());
        if paths.any(|path| is_refused(path.expose())) {
            return None;
        }
        let after = file.after().filter(|after| after.mode.is_file());
        let text = after.and_then(|after| after.text.clone()).unwrap_or_default();
        let added: usize = file.added().map(|(_, line)| line.text.len() + 1).sum();
        let bytes = text.expose().len();
        let is_mostly_new = bytes > CHEAP_TO_PARSE_BYTES && added > bytes / 2;
        Some(Self { is_mostly_new, ..Self::new(file.path().clone(), text) })
    }

    /// From a parser where there is one, and else guessed from indentation.
    pub fn outline(&self, parsed: &Parsed) -> &Outline {
        &self.outline_and_origin(parsed).0
    }

    pub fn is_parsed(&self, parsed: &Parsed) -> bool {
        self.outline_and_origin(parsed).1
    }

    pub fn imports(&self, parsed: &Parsed) -> &[Import] {
        &self.with_imports(parsed).imports
    }

    pub fn import_lines(&self, parsed: &Parsed) -> &[Range<u32>] {
        &self.with_imports(parsed).import_lines
    }

    pub fn lines(&self) -> &NumberedText {
        self.lines.get_or_init(|| NumberedText::new(self.text.clone()))
    }

    /// The whole file is masked before any of it is cut out, since a snippet can start inside a key.
    pub fn for_model(
        &self,
        parsed: &Parsed,
        redactor: &Redactor,
        without_comments: bool,
    ) -> &NumberedText {
        self.for_model[usize::from(without_comments)].get_or_init(|| {
            let path = self.path.expose();
            let masked = redactor.file_for_model(self.text.expose());
            // An outline is cached by the text's address, so the same text is not parsed again.
            let masked =
                if masked == self.text.expose() { self.text.clone() } else { masked.into() };
            NumberedText::new(match without_comments {
                true => blank_text(parsed, path, &masked).into(),
                false => masked,
            })
        })
    }

    fn outline_and_origin(&self, parsed: &Parsed) -> &(Arc<Outline>, bool) {
        self.outline.get_or_init(|| {
            let (path, text) = (self.path.expose(), self.text.expose());
            let language = self.language.filter(|_| !self.is_mostly_new);
            match language.and_then(|language| parsed.outline(language, &self.text).ok()) {
                Some(outline) => (outline, true),
                None if is_prose(path) || text.len() > MAX_PARSE_BYTES => (Arc::default(), false),
                None => (Arc::new(Outline::guess(self.language, path, text)), false),
            }
        })
    }

    /// Of a file that was not parsed, the lines above its first function or type are.
    fn with_imports(&self, parsed: &Parsed) -> &Outline {
        let outline = self.outline(parsed);
        let Some(language) = self.language.filter(|_| !self.is_parsed(parsed)) else {
            return outline;
        };
        self.header.get_or_init(|| {
            let first = outline.definitions.iter().find(|it| it.kind != DefinitionKind::Value);
            let header = self.lines().text_of(1..first.map_or(u32::MAX, |it| it.lines.start));
            let header = &header[..header.floor_char_boundary(CHEAP_TO_PARSE_BYTES)];
            parsed.outline(language, &header.into()).unwrap_or_default()
        })
    }
}

impl NumberedText {
    fn new(text: Untrusted) -> Self {
        let bytes = text.expose().as_bytes();
        let breaks = || memchr::memchr_iter(b'\n', bytes);
        let mut ends = Vec::with_capacity(breaks().count() + 2);
        ends.push(0);
        ends.extend(breaks().map(|at| at as u32 + 1));
        if ends.last() != Some(&(bytes.len() as u32)) {
            ends.push(bytes.len() as u32);
        }
        Self { text, ends }
    }

    /// Those of `lines` that the text has.
    pub fn clamp(&self, lines: Range<u32>) -> Range<u32> {
        let end = lines.end.clamp(1, self.ends.len() as u32);
        lines.start.clamp(1, end)..end
    }

    /// With their line ends.
    pub fn text_of(&self, lines: Range<u32>) -> &str {
        let Range { start, end } = self.clamp(lines);
        &self.text.expose()[self.start_of(start)..self.start_of(end)]
    }

    pub fn line(&self, number: u32) -> &str {
        self.text_of(number..number.saturating_add(1))
    }

    /// The offset of a line's first byte.
    pub fn start_of(&self, number: u32) -> usize {
        self.ends[self.clamp(number..number).start as usize - 1] as usize
    }

    /// The number of the line that holds the byte at this offset.
    pub fn line_at(&self, at: usize) -> u32 {
        self.ends.partition_point(|&end| end as usize <= at) as u32
    }
}
