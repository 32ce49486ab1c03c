//! Every parse goes through here, so each is bounded and its outline is cached.
//!
//! A tree takes some thirty times the memory of its text, so only its [`Outline`] is kept. The
//! rules, which need the tree itself, run first and leave the outline behind for everyone else.

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use ast_grep_core::AstGrep;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::{Language, Outline};
use crate::text::Untrusted;

pub const MAX_PARSE_BYTES: usize = 1 << 20;
/// The tree of dense code takes 300 times its size, so larger texts are parsed one at a time.
const LARGE_BYTES: usize = 128 << 10;
pub const TIME_FOR_A_FILE: Duration = Duration::from_secs(5);
/// Many files, each just inside its own bound, must not add up to hours.
const TIME_FOR_A_REVIEW: Duration = Duration::from_secs(120);
/// The parser's stack takes hundreds of bytes for each open bracket.
const MAX_OPEN_BRACKETS: usize = 20_000;

/// A tree that ast-grep can search.
pub type Syntax = AstGrep<StrDoc<Language>>;

/// Why a text was not read as code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unparsed {
    #[error("it is over {MAX_PARSE_BYTES} bytes")]
    TooLarge,
    #[error("it is nested too deeply")]
    TooDeep,
    #[error("it takes over {} seconds", TIME_FOR_A_FILE.as_secs())]
    TooSlow,
    #[error("the change as a whole takes over {} seconds", TIME_FOR_A_REVIEW.as_secs())]
    OutOfTime,
}

/// A cache of the outlines of one review's texts, with the time that parsing them has taken.
#[derive(Default)]
pub struct Parsed {
    /// By the address of the text, which the slot keeps alive.
    slots: Mutex<HashMap<(Language, usize), Arc<Slot>>>,
    spent_micros: AtomicU64,
    large: Mutex<()>,
}

struct Slot {
    _text: Untrusted,
    outline: OnceLock<Result<Arc<Outline>, Unparsed>>,
}

impl Parsed {
    pub(crate) fn outline(
        &self,
        language: Language,
        text: &Untrusted,
    ) -> Result<Arc<Outline>, Unparsed> {
        let read = || {
            let tree = self.parse(language, text.expose())?;
            Ok(Arc::new(Outline::read(language, text.expose(), &tree)))
        };
        let outline = &self.slot(language, text).outline;
        let known = outline.get().cloned();
        known.unwrap_or_else(|| self.in_turn(text.expose(), |_| outline.get_or_init(read).clone()))
    }

    /// Runs work that holds a tree of this text, for large texts one at a time to bound memory.
    /// The work is told whether the text is large.
    pub(crate) fn in_turn<T: Send>(&self, text: &str, work: impl FnOnce(bool) -> T + Send) -> T {
        if text.len() <= LARGE_BYTES {
            return work(false);
        }
        let _turn = self.large.lock().unwrap_or_else(PoisonError::into_inner);
        // glibc reuses a thread's freed memory only in that thread or after it ends, hence a new one.
        let done = thread::scope(|scope| scope.spawn(|| work(true)).join());
        done.unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Parses a whole file, and caches its outline.
    pub fn file(&self, language: Language, text: &Untrusted) -> Result<Syntax, Unparsed> {
        let syntax = self.scratch(language, text.expose());
        self.slot(language, text).outline.get_or_init(|| {
            let tree = &syntax.as_ref().map_err(|&why| why)?.root().get_doc().tree;
            Ok(Arc::new(Outline::read(language, text.expose(), tree)))
        });
        syntax
    }

    /// Parses a text, and caches nothing.
    pub fn scratch(&self, language: Language, text: &str) -> Result<Syntax, Unparsed> {
        let tree = self.parse(language, text)?;
        Ok(AstGrep::doc(StrDoc { src: text.to_owned(), lang: language, tree }))
    }

    /// Runs work on one file, and counts its time against the review's. It is given its deadline.
    pub(crate) fn in_time<T>(
        &self,
        work: impl FnOnce(Instant) -> Result<T, Unparsed>,
    ) -> Result<T, Unparsed> {
        if Duration::from_micros(self.spent_micros.load(Ordering::Relaxed)) > TIME_FOR_A_REVIEW {
            return Err(Unparsed::OutOfTime);
        }
        let start = Instant::now();
        let result = work(start + TIME_FOR_A_FILE);
        self.spent_micros.fetch_add(start.elapsed().as_micros() as u64, Ordering::Relaxed);
        result
    }

    fn slot(&self, language: Language, text: &Untrusted) -> Arc<Slot> {
        let mut slots = self.slots.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Arc::new(Slot { _text: text.clone(), outline: OnceLock::new() });
        slots.entry((language, text.expose().as_ptr().addr())).or_insert_with(new).clone()
    }

    fn parse(&self, language: Language, text: &str) -> Result<Tree, Unparsed> {
        if text.len() > MAX_PARSE_BYTES {
            return Err(Unparsed::TooLarge);
        }
        if most_open_brackets(text) > MAX_OPEN_BRACKETS {
            return Err(Unparsed::TooDeep);
        }
        let mut parser = Parser::new();
        parser.set_language(&language.get_ts_language()).expect("the grammars are pinned");
        self.in_time(|deadline| {
            let mut progress = |_: &ParseState| match Instant::now() < deadline {
                true => ControlFlow::Continue(()),
                false => ControlFlow::Break(()),
            };
            let options = ParseOptions::new().progress_callback(&mut progress);
            let mut read = |at: usize, _| text.as_bytes().get(at..).unwrap_or_default();
            parser.parse_with_options(&mut read, None, Some(options)).ok_or(Unparsed::TooSlow)
        })
    }
}

fn most_open_brackets(text: &str) -> usize {
    let depths = text.bytes().scan(0_usize, |open, byte| {
        match byte {
            b'(' | b'[' | b'{' => *open += 1,
            b')' | b']' | b'}' => *open = open.saturating_sub(1),
            _ => {}
        }
        Some(*open)
    });
    depths.max().unwrap_or(0)
}
