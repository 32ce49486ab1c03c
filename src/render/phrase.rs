//! A sentence that every output can show, since it keeps fixed words and untrusted text apart.

use crate::text::{LogLine, Markdown, Untrusted, terminal_text};

const FIGURES: &str = "0123456789.,";

#[derive(Clone, Default)]
#[must_use]
pub(super) struct Phrase(Vec<PhrasePart>);

#[derive(Clone)]
enum PhrasePart {
    Words(&'static str),
    /// A name or a command, which Markdown shows as code.
    Text(Untrusted),
    Prose(Untrusted),
}

impl Phrase {
    pub fn new(words: &'static str) -> Self {
        Self::default().words(words)
    }

    pub fn joined(phrases: impl IntoIterator<Item = Self>, between: &'static str) -> Self {
        phrases.into_iter().reduce(|all, next| all.words(between).then(next)).unwrap_or_default()
    }

    pub fn words(mut self, words: &'static str) -> Self {
        self.0.push(PhrasePart::Words(words));
        self
    }

    pub fn text(mut self, text: &Untrusted) -> Self {
        self.0.push(PhrasePart::Text(text.clone()));
        self
    }

    /// Untrusted text, cut to `limit` characters.
    pub fn short(self, text: &Untrusted, limit: usize) -> Self {
        self.text(&terminal_text(text, limit).into())
    }

    /// Untrusted sentences. Their line breaks become spaces.
    pub fn prose(mut self, text: &Untrusted) -> Self {
        self.0.push(PhrasePart::Prose(unwrapped(text)));
        self
    }

    pub fn short_prose(self, text: &Untrusted, limit: usize) -> Self {
        self.prose(&terminal_text(&unwrapped(text), limit).into())
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// With a comma between thousands.
    pub fn number(self, number: u64) -> Self {
        match number {
            0..1000 => self.figures(&number.to_string()),
            _ => self.number(number / 1000).figures(&format!(",{:03}", number % 1000)),
        }
    }

    pub fn decimal(self, number: f64, places: usize) -> Self {
        self.figures(&format!("{number:.places$}"))
    }

    /// A number, then the words for one or for many.
    pub fn count(self, count: usize, one: &'static str, many: &'static str) -> Self {
        self.number(count as u64).words(" ").words(if count == 1 { one } else { many })
    }

    pub fn log(&self, start: &'static str) -> LogLine {
        self.0.iter().fold(LogLine::new(start), |line, piece| match piece {
            PhrasePart::Words(words) => line.words(words),
            PhrasePart::Text(text) | PhrasePart::Prose(text) => line.text(text),
        })
    }

    /// For a terminal, and never for the start of a line.
    pub fn plain(&self) -> String {
        self.log("").finish()
    }

    pub fn markdown(&self) -> Markdown {
        self.encoded(Markdown::code)
    }

    pub fn cell(&self) -> Markdown {
        self.encoded(Markdown::cell)
    }

    fn encoded(
        &self,
        span: for<'m> fn(&'m mut Markdown, &Untrusted) -> &'m mut Markdown,
    ) -> Markdown {
        let mut markdown = Markdown::default();
        for piece in &self.0 {
            match piece {
                PhrasePart::Words(words) => markdown.markup(words),
                PhrasePart::Text(text) => span(&mut markdown, text),
                PhrasePart::Prose(text) => markdown.prose(text),
            };
        }
        markdown
    }

    /// Adds digits as literals, since `words` takes nothing else.
    fn figures(self, figures: &str) -> Self {
        let places = figures.chars().filter_map(|figure| FIGURES.find(figure));
        places.fold(self, |phrase, at| phrase.words(&FIGURES[at..=at]))
    }
}

/// The text on one line.
fn unwrapped(text: &Untrusted) -> Untrusted {
    let lines: Vec<_> = text.expose().lines().filter(|line| !line.is_empty()).collect();
    lines.join(" ").into()
}
