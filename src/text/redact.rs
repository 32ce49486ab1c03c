//! Masks secrets. An output masks all that may be one. A request to a model masks only what cannot
//! be code: a generated run of token characters, a key's body, or the inside of a plain literal.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::ops::Range;
use std::sync::{Arc, PoisonError, RwLock};

use aho_corasick::{AhoCorasick, MatchKind};

use super::secrets::randomness::generated_runs;
use super::secrets::{FoundSecrets, WrappedPasswords, password, wrapped};
use super::{Untrusted, excerpt, shapes, show_hidden};

/// A shorter value is a dummy such as `none`, and masking it would damage ordinary words.
const MIN_VALUE_BYTES: usize = 8;
/// Limits the values in one automaton, since building it takes fifty times their bytes.
const MAX_AUTOMATON_BYTES: usize = 2 << 20;
/// An excerpt is taken from this much on each side of its focus.
const EXCERPT_REACH: usize = 12 << 10;
/// Secrets are searched this far beyond the excerpt, so that one across its edge is masked.
const EXCERPT_MARGIN: usize = 4 << 10;

/// Who reads the masked text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// People, through a result, a log or a comment.
    Output,
    Model,
    /// A model, for the lines of a file of logins, whose passwords need not look generated.
    ModelOnCredentialFile,
}

/// Clones share their values. [`Redactor::for_review`] makes one that shares only the process's own.
#[derive(Clone, Default)]
pub struct Redactor {
    /// The keys and tokens of this process.
    own: Arc<ValueSet>,
    /// Generated runs of the change, masked for every audience.
    runs: Arc<ValueSet>,
    /// Those of passwords that no finding reports. For a model they are masked in quotes alone.
    unreported: Arc<ValueSet>,
    /// Everything else that the review has met, masked in outputs alone.
    met: Arc<ValueSet>,
    wrapped: Arc<WrappedPasswords>,
}

impl Redactor {
    /// Masks each line of these values from now on. They are the process's own, and trusted.
    pub fn hold<V: AsRef<str>>(&self, values: impl IntoIterator<Item = V>) {
        self.own.add(values);
    }

    /// The redactor of one review, so that what one change holds masks nothing in the next.
    #[must_use]
    pub(crate) fn for_review(&self, secrets: &FoundSecrets) -> Self {
        let wrapped = Arc::new(secrets.wrapped.clone());
        let review = Self { own: self.own.clone(), wrapped, ..Self::default() };
        review.runs.add(&secrets.runs);
        review.unreported.add(&secrets.unreported);
        // Most values are one run, and a second automaton of those would double the memory.
        let runs: HashSet<_> = secrets.runs.iter().collect();
        let others = secrets.values.iter().filter(|value| !runs.contains(value));
        review.met.add(others.chain(&secrets.unreported));
        review
    }

    pub fn redact(&self, text: &Untrusted) -> Untrusted {
        match self.mask(text.expose()) {
            Cow::Borrowed(_) => text.clone(),
            Cow::Owned(masked) => masked.into(),
        }
    }

    /// Masks text for an output. Borrows exactly when there was nothing to mask.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        replace(text, &self.spans(text, Audience::Output))
    }

    /// One line as a model reads it: masked, and with hidden characters written out.
    pub(crate) fn show<'a>(&self, line: &'a str, audience: Audience) -> Cow<'a, str> {
        match replace(line, &self.spans(line, audience)) {
            Cow::Borrowed(line) => show_hidden(line),
            Cow::Owned(line) => Cow::Owned(show_hidden(&line).into_owned()),
        }
    }

    /// The offset in `line` of an offset in what [`Redactor::show`] makes of it.
    pub(crate) fn unshown_offset(
        &self,
        line: &str,
        audience: Audience,
        shown_offset: usize,
    ) -> usize {
        let mut spans = self.spans(line, audience).into_iter().peekable();
        let (mut at, mut shown) = (0, 0);
        while let Some(c) = line[at..].chars().next().filter(|_| shown < shown_offset) {
            let (end, length) = match spans.next_if(|span| span.start == at) {
                Some(span) => (span.end, shapes::MASK.len()),
                None => (at + c.len_utf8(), show_hidden(c.encode_utf8(&mut [0; 4])).len()),
            };
            (at, shown) = (end, shown + length);
        }
        at
    }

    /// Masks the secrets of a file or a comment in every later output.
    pub(crate) fn mask_in_outputs(&self, text: &str) {
        self.remember(text);
    }

    /// Masks a whole file or comment for a model, and keeps every line in its place. Its secrets
    /// are masked in later outputs, but in no other text for a model: a comment cannot hide code.
    pub(crate) fn file_for_model(&self, text: &str) -> String {
        let own_runs = ValueSet::default();
        let secrets = self.remember(text);
        own_runs.add(secrets.runs.iter().chain(&secrets.unreported));
        let mut spans = self.spans(text, Audience::Model);
        own_runs.find(text, &mut spans);
        replace(text, &merged(spans)).into_owned()
    }

    /// At most `limit` characters of a line, around the byte offset `focus`. It masks first and
    /// cuts afterwards, so no half of a secret is left and no mask moves the focus out of sight.
    pub(crate) fn excerpt(
        &self,
        line: &str,
        focus: usize,
        limit: usize,
        audience: Audience,
    ) -> String {
        let focus = line.floor_char_boundary(focus);
        let within = |reach: usize| {
            line.floor_char_boundary(focus.saturating_sub(reach))
                ..line.floor_char_boundary(focus + reach)
        };
        let (reach, searched) = (within(EXCERPT_REACH), within(EXCERPT_REACH + EXCERPT_MARGIN));
        let spans = self.spans(&line[searched.clone()], audience).into_iter();
        let spans: Vec<_> = spans.map(|span| shifted(span, searched.start)).collect();
        let masked = |part: Range<usize>| {
            let inside = |at: usize| at.clamp(part.start, part.end) - part.start;
            let spans = spans.iter().map(|span| inside(span.start)..inside(span.end));
            let spans: Vec<_> = spans.filter(|span| !span.is_empty()).collect();
            replace(&line[part.clone()], &spans).into_owned()
        };
        let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
        let text =
            [ellipsis(reach.start > 0), &masked(reach.clone()), ellipsis(reach.end < line.len())];
        excerpt(&text.concat(), masked(reach.start..focus).len(), limit).into_owned()
    }

    fn remember(&self, text: &str) -> FoundSecrets {
        let mut secrets = FoundSecrets::default();
        secrets.scan(&text.lines().collect::<Vec<_>>());
        self.met.add(secrets.values.iter().chain(&secrets.runs).chain(&secrets.unreported));
        secrets
    }

    /// What to mask, in order and without overlap. No span holds a line end.
    fn spans(&self, text: &str, audience: Audience) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        self.unreported.find(text, &mut spans);
        spans.retain(|span| {
            let (before, after) = (&text[..span.start], &text[span.end..]);
            before.ends_with(['"', '\'']) || after.starts_with(['"', '\'', '@'])
        });
        self.own.find(text, &mut spans);
        self.runs.find(text, &mut spans);
        if audience == Audience::Output {
            self.met.find(text, &mut spans);
        }
        let mut add = |range: Range<usize>, cannot_be_code: bool| {
            if cannot_be_code || audience == Audience::Output {
                spans.push(range);
            } else {
                let runs = generated_runs(&text[range.clone()]).into_iter();
                spans.extend(runs.map(|run| shifted(run, range.start)));
            }
        };
        for token in shapes::find(text) {
            add(token.range.clone(), token.has_leaked(text));
        }
        let mut start = 0;
        for (line, wrapped) in wrapped::in_lines(text.split('\n')) {
            let wrapped = wrapped.or_else(|| self.wrapped.get(line.trim_end()).cloned());
            for found in password::find(line).chain(wrapped) {
                add(shifted(found.range, start), found.is_literal);
            }
            if audience == Audience::ModelOnCredentialFile {
                password::in_credential_file(line).for_each(|at| add(shifted(at, start), true));
            }
            start += line.len() + 1;
        }
        merged(spans)
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// Exact strings to search for.
#[derive(Default)]
struct ValueSet(RwLock<(HashSet<String>, Vec<AhoCorasick>)>);

impl ValueSet {
    fn add<V: AsRef<str>>(&self, values: impl IntoIterator<Item = V>) {
        let (known, automata) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        let mut new = Vec::new();
        for value in values {
            for line in value.as_ref().lines().map(str::trim) {
                if line.len() >= MIN_VALUE_BYTES && known.insert(line.to_owned()) {
                    new.push(line.to_owned());
                }
            }
        }
        let mut bytes = 0;
        let groups = new.chunk_by(|value, _| {
            bytes = bytes % MAX_AUTOMATON_BYTES + value.len();
            bytes < MAX_AUTOMATON_BYTES
        });
        automata.extend(groups.map(|group| {
            let built = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(group);
            built.expect("a group is far below the automaton's 2 GiB")
        }));
    }

    fn find(&self, text: &str, spans: &mut Vec<Range<usize>>) {
        for automaton in &self.0.read().unwrap_or_else(PoisonError::into_inner).1 {
            spans.extend(automaton.find_iter(text).map(|found| found.range()));
        }
    }
}

fn shifted(range: Range<usize>, by: usize) -> Range<usize> {
    range.start + by..range.end + by
}

/// Sorts spans, and joins those that touch.
fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| {
        let touches = next.start <= kept.end;
        if touches {
            kept.end = kept.end.max(next.end);
        }
        touches
    });
    spans
}

fn replace<'a>(text: &'a str, spans: &[Range<usize>]) -> Cow<'a, str> {
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        masked.push_str(&text[done..span.start]);
        masked.push_str(shapes::MASK);
        done = span.end;
    }
    if spans.is_empty() { Cow::Borrowed(text) } else { Cow::Owned(masked + &text[done..]) }
}
